"""Makes the set-up line follow the linked SillyTavern, by edits that can be undone."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer

from ltbias_gui.gui.live import Live
from ltbias_gui.gui.session import Session
from ltbias_gui.library.delivery import linking
from ltbias_gui.library.delivery.following import Played, followers
from ltbias_gui.library.library import destination_of
from ltbias_gui.link.folder import read_connection
from ltbias_gui.profile import Profile
from ltbias_gui.store.reconcile import reconcile

_LOOK_MS = 1000


class Follower(QObject):
    """Each change there is followed once, so that what the user then sets here stays."""

    def __init__(self, session: Session, live: Live) -> None:
        super().__init__(session)
        self._session, self._live = session, live
        self._settings_time = 0
        timer = QTimer(self, interval=_LOOK_MS)
        timer.timeout.connect(self.look)
        session.closed.connect(timer.stop)
        timer.start()

    def look(self) -> None:
        if self._session.profile is None or not (folder := linking.folder(self._session.library)):
            return
        if last := self._live.last:
            self._follow("message", Played(last.connection, last.model, last.profile))
        with suppress(OSError):
            if (time := (folder / "settings.json").stat().st_mtime_ns) != self._settings_time:
                self._settings_time = time
                connection, _, model = read_connection(folder)
                self._follow("settings", Played(connection, model))

    def _follow(self, source: str, played: Played) -> None:
        session, seen = self._session, "\n".join(played)
        followed = session.library.settings.get("followed", dict[str, str])
        if followed.get(source) == seen:
            return
        session.remember(followed=followed | {source: seen})
        for after in followers(session.library, played):
            if before := session.find(after.key):
                session.edit("Follow SillyTavern", partial(reconcile, before, after), after.key)
                session.noted.emit(_news(after))


def _news(profile: Profile) -> str:
    played = " on ".join(filter(None, (profile.model, destination_of(profile).choice)))
    return f"“{profile.name}” follows SillyTavern to {played}."
