"""The strip at the top of the window for trouble with the user's files, and for refused edits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Banner, column


class Alerts(QWidget):
    def __init__(self, session: Session, save_copy: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._save_copy = session, save_copy
        self._dismissed: set[str] = set()
        self.unsaved, self.unreadable, self.refusal = Banner(), Banner(), Banner()
        self.setLayout(column(self.unsaved, self.unreadable, self.refusal))
        session.save_state_changed.connect(self._show_unsaved)
        session.listed.connect(self._show_unreadable)
        session.refused.connect(partial(self.tell, "error"))
        session.undo_stack.indexChanged.connect(self._dismiss)
        self._show_unreadable()

    def tell(self, tone: str, text: str) -> None:
        self.refusal.say(tone, text, ("Dismiss", self._dismiss))
        self._fit()

    def _dismiss(self) -> None:
        self.refusal.clear()
        self._fit()

    def _fit(self) -> None:
        self.setVisible(any(b.text() for b in (self.unsaved, self.unreadable, self.refusal)))

    def _show_unsaved(self) -> None:
        session = self._session
        if session.unsaved:
            text = f"Your changes are still in this window, but not saved. {session.save_error}"
            self.unsaved.say(
                "error",
                text,
                ("Try again", session.retry_saving),
                ("Save a copy…", self._save_copy),
            )
        else:
            self.unsaved.clear()
        self._fit()

    def _show_unreadable(self) -> None:
        waiting = (
            bad for bad in self._session.listing.unreadable if bad.key not in self._dismissed
        )
        if (bad := next(waiting, None)) is None:
            self.unreadable.clear()
        elif not bad.damaged:
            self.unreadable.say("warning", bad.message, ("Dismiss", partial(self._skip, bad.key)))
        else:
            actions = [("Set it aside", partial(self._recover, bad.key, False))]
            if self._session.library.profiles.history.latest_readable(bad.key):
                actions.insert(0, ("Restore from backup", partial(self._recover, bad.key, True)))
            self.unreadable.say("error", f"A profile is damaged. {bad.message}", *actions)
        self._fit()

    def _skip(self, key: str) -> None:
        self._dismissed.add(key)
        self._show_unreadable()

    def _recover(self, key: str, restore: bool) -> None:
        try:
            aside, _ = self._session.library.profiles.recover(key, restore=restore)
        except LtbiasError as error:
            self.tell("error", str(error))
            return
        self._session.reload()
        self._session.open(key)
        self.tell("ok", f"{'Restored. ' * restore}The damaged file is kept as {aside}.")
