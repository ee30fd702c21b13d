"""One window for each data folder. A second start asks the first to come forward, and ends."""

from __future__ import annotations

import sys
import time
from contextlib import suppress

from PySide6.QtCore import QFileSystemWatcher, QLockFile, QObject, Signal

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import Home

_PATIENCE_SECONDS = 10
_ANY_PROCESS = -1


class Instance(QObject):
    called = Signal()
    """ltbias was started again."""

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._folder = home.cache / "window"
        self._call = self._folder / "call"
        self._lock = QLockFile(str(self._folder / "lock"))
        self._lock.setStaleLockTime(0)  # it is stale only once its process is gone

    def claim(self) -> bool:
        """False if another window has come forward instead. One that is closing is waited for."""
        with suppress(OSError):  # a folder that can't be written must not keep the window shut
            self._folder.mkdir(parents=True, exist_ok=True)
            if self._is_taken() and self._call_first():
                return False
            QFileSystemWatcher([str(self._folder)], self).directoryChanged.connect(self._answer)
            self._answer()
        return True

    def release(self) -> None:
        self._lock.unlock()

    def _is_taken(self) -> bool:
        return (
            not self._lock.tryLock(0) and self._lock.error() is QLockFile.LockError.LockFailedError
        )

    def _call_first(self) -> bool:
        if sys.platform == "win32":  # or the first window could only blink in the taskbar
            import ctypes  # noqa: PLC0415 (heavy)

            ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
        self._call.touch()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._is_taken():
            if time.monotonic() > deadline:
                self._call.unlink(missing_ok=True)
                raise LtbiasError("ltbias is running already, but its window doesn't answer.")
            time.sleep(0.05)
            if not self._call.exists():
                return True
        return False

    def _answer(self) -> None:
        with suppress(OSError):
            self._call.unlink()
            self.called.emit()
