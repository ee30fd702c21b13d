"""The relay's process. It runs whenever anything would use it, and comes back if it dies."""

from __future__ import annotations

import msgspec
from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.delivery.activity import Activity
from ltbias_gui.library.library import Library
from ltbias_gui.relay.events import Event, Listening

_EVENT = msgspec.json.Decoder(Event)
_FIRST_PAUSE_MS, _LONGEST_PAUSE_MS = 2000, 300_000
_DIED = "The relay stopped unexpectedly, so phrases are not being rewound."


class RelayProcess(QObject):
    changed = Signal()
    began_listening = Signal()

    def __init__(self, library: Library, activity: Activity, parent: QObject) -> None:
        super().__init__(parent)
        self._library, self._activity = library, activity
        self.process: QProcess | None = None
        self._port = 0
        self._again = QTimer(self, singleShot=True, interval=_FIRST_PAUSE_MS // 2)
        self._again.timeout.connect(self.restart)

    def follow(self) -> None:
        """Start or end it, as the settings now ask."""
        is_begun = self.process or self._again.isActive()
        if not relaying.wanted(self._library):
            if is_begun:
                self.stop()
                self.changed.emit()
        elif self._port != relaying.by_hand(self._library).port or not is_begun:
            self.restart()

    def plan_ahead(self) -> None:
        if self.process:
            self.process.write(b"\n")

    def restart(self) -> None:
        self.stop()
        self._port = relaying.by_hand(self._library).port
        process = self.process = QProcess(self)
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._died)
        process.errorOccurred.connect(self._died)
        program, *arguments = relaying.command()
        process.start(program, arguments)
        self.changed.emit()

    def stop(self, failure: str = "") -> None:
        process, self.process = self.process, None
        self._again.stop()
        self._activity.relay_ended(failure)
        if process:
            process.blockSignals(True)
            process.closeWriteChannel()
            if not process.waitForFinished(2000):
                process.kill()
                process.waitForFinished(2000)
            process.deleteLater()

    def _read(self) -> None:
        while self.process and self.process.canReadLine():
            self._activity.hear(event := _EVENT.decode(self.process.readLine().data()))
            if isinstance(event, Listening):
                self.began_listening.emit()
        self.changed.emit()

    def _died(self) -> None:
        if self.process:
            said = bytes(self.process.readAllStandardError().data()).decode(errors="replace")
            self.stop(said.rpartition("ltbias: ")[2].strip() if "ltbias: " in said else _DIED)
            self._again.start(min(2 * self._again.interval(), _LONGEST_PAUSE_MS))
            self.changed.emit()
