"""Keeps the link's file in step with the profiles, and takes in the bans made in the chat."""

from __future__ import annotations

from PySide6.QtCore import QObject, QTimer, Signal

from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.session import Change, Session
from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.workspace import Workspace

_PAUSE_MS = 200
_RETRY_MS = 5000
_IDLE_MS = 60_000


class LinkKeeper(QObject):
    """A worker of its own plans for the link, so that the window's answers don't wait for it."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._worker = Worker(session.library.home, self)
        self._links = linking.links(session.library)
        self.is_current = True
        """No edit is waiting to be written, though the last try may have failed."""
        self.failure = ""
        self._next = QTimer(self, singleShot=True)
        self._next.timeout.connect(self._write)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(self._worker.reset)  # gives its memory back
        session.listed.connect(self.refresh)
        session.edited.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        self._links = linking.links(self._session.library)
        self._worker.forget(linking.refresh)
        self.is_current = not self._links
        if self._links:
            self._next.start(_PAUSE_MS)
        else:
            self._next.stop()
            self.failure = ""
        self.changed.emit()

    def look(self) -> None:
        """For what happens outside the window: a ban in the chat, or a link made by a command."""
        library = self._session.library
        if said := link_inbox.take_bans(library, self._store):
            self._session.announced.emit(" ".join(said))
        if said or linking.links(library) != self._links:
            self.refresh()

    def close(self) -> None:
        """The last edit must reach SillyTavern, however soon after it the window closes."""
        self._next.stop()
        self._worker.stop()
        if not self.is_current or self.failure:
            linking.refresh(Workspace(self._session.library))
            self.is_current = True

    def _store(self, label: str, change: Change, key: str) -> bool:
        session = self._session
        return session.edit(label, change, key) and key not in session.unsaved

    def _write(self) -> None:
        self._idle.stop()
        self._worker.run(self._written, self._finished, linking.refresh)

    def _written(self, reports: list[linking.LinkReport]) -> None:
        self._finished(" ".join(report.failure for report in reports if report.failure))

    def _finished(self, failure: str) -> None:
        self.is_current, self.failure = True, failure
        if failure:
            self._next.start(_RETRY_MS)
        else:
            self._idle.start()
        self.changed.emit()
