"""Keeps `Session.evidence` current, in a process of its own, so that typing never waits for it."""

from __future__ import annotations

from PySide6.QtCore import QObject, QTimer

from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.session import Session
from ltbias_gui.library.lists import evidence

_PAUSE_MS = 150
_AGAIN_MS = 60_000
"""The chats grow while the window is open. Only their new replies are read."""


class Counting(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.failure = ""
        self.worker = Worker(session.library.home, self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.count)
        self.is_behind = False
        session.edited.connect(self._wait_for_plan)
        session.reviewed.connect(self.count_soon)
        session.closed.connect(self._timer.stop)

    def count_soon(self) -> None:
        """After the plan, which the user is waiting for."""
        if self._session.overview or self._session.plan_error:
            self.is_behind = True
            self._timer.start(_PAUSE_MS)

    def count(self) -> None:
        if profile := self._session.profile:
            self.worker.run(self._take, self._fail, evidence.evidence, profile)
        self.is_behind = False

    def _wait_for_plan(self) -> None:
        self._timer.stop()
        self.is_behind = False
        self.worker.forget(evidence.evidence)

    def _take(self, found: evidence.Evidence | None, failure: str = "") -> None:
        if (found, failure) != (self._session.evidence, self.failure):
            self._session.evidence, self.failure = found, failure
            self._session.counted.emit()
        if not self._timer.isActive():
            self._timer.start(_AGAIN_MS)

    def _fail(self, failure: str) -> None:
        self._take(None, failure)
