"""The one way that the window gets slow work done: a worker process, which Cancel simply ends."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from ltbias_gui.files import Home
from ltbias_gui.library import worker
from ltbias_gui.library.worker import Answer
from ltbias_gui.profile import Profile

_P = ParamSpec("_P")
_R = TypeVar("_R")


@dataclass
class _Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    each: Callable[[Any], object] | None = None
    wanted: bool = True


class Worker(QObject):
    """Runs jobs in order. A new job replaces any unfinished one of the same function, so a stale
    answer is never delivered.

    With a long list, packing a job, unpacking an answer and showing it each take a while. So each
    gets its own turn of the event loop, and keys are handled in between.
    """

    progressed = Signal(object, str)
    idle = Signal()

    def __init__(self, home: Home, parent: QObject) -> None:
        super().__init__(parent)
        self._home = home
        self._process: QProcess | None = None
        self._received = bytearray()
        self._waiting: list[_Job] = []
        self._running: _Job | None = None
        self._profile: Profile | None = None
        """The last one that the process was sent."""
        self._answer: tuple[Answer, Any] | None = None
        self._turn = QTimer(self, singleShot=True, interval=0)
        self._turn.timeout.connect(self._take_turn)

    @property
    def busy(self) -> bool:
        return bool(self._running or self._waiting)

    def run(
        self,
        done: Callable[[_R], object],
        failed: Callable[[str], object],
        function: Callable[Concatenate[Any, _P], _R],
        /,
        *arguments: _P.args,
        **unused: _P.kwargs,
    ) -> None:
        assert not unused, "jobs take their arguments by position"
        self._queue(_Job(function, arguments, done, failed))

    def stream(
        self,
        each: Callable[[_R], object],
        failed: Callable[[str], object],
        function: Callable[Concatenate[Any, _P], Iterator[_R]],
        /,
        *arguments: _P.args,
        **unused: _P.kwargs,
    ) -> None:
        """For a generator, whose parts are delivered as they come."""
        assert not unused, "jobs take their arguments by position"
        self._queue(_Job(function, arguments, lambda _: None, failed, each))

    def forget(self, function: Callable[..., Any]) -> None:
        self._waiting = [job for job in self._waiting if job.function is not function]
        if self._running and self._running.function is function:
            self._running.wanted = False

    def reset(self) -> None:
        """Drop all jobs and end the process, without waiting. The next job starts a new one."""
        process, self._process = self._process, None
        self._waiting, self._running, self._profile, self._answer = [], None, None, None
        self._received.clear()
        if process:
            process.readyReadStandardOutput.disconnect(self._read)
            process.finished.disconnect(self._died)
            process.errorOccurred.disconnect(self._died)
            process.finished.connect(process.deleteLater)
            if process.state() == QProcess.ProcessState.NotRunning:
                process.deleteLater()
            process.kill()
        self.idle.emit()

    def stop(self) -> None:
        """Reset, and wait until the processes are gone, as Qt wants before it deletes them."""
        self.reset()
        for process in self.findChildren(QProcess):
            process.waitForFinished(2000)

    def _queue(self, job: _Job) -> None:
        self.forget(job.function)
        self._waiting.append(job)
        self._turn.start()

    def _take_turn(self) -> None:
        start = worker.HEADER_BYTES
        end = start + int.from_bytes(self._received[:start])
        if answer := self._answer:
            self._answer = None
            self._turn.start()
            self._deliver(*answer)
        elif len(self._received) >= end:
            content = self._received[start:end]
            del self._received[:end]
            self._answer = pickle.loads(content)
            self._turn.start()
        elif self._running is None and self._waiting:
            job = self._running = self._waiting.pop(0)
            process = self.start()
            if self._process:
                process.write(worker.frame((job.function, self._shortened(job.arguments))))
        elif self._running is None:
            self.idle.emit()

    def _shortened(self, arguments: tuple[Any, ...]) -> list[Any]:
        known = self._profile
        self._profile = next((each for each in arguments if isinstance(each, Profile)), known)
        return [worker.SameProfile if known and each == known else each for each in arguments]

    def start(self) -> QProcess:
        """The first job does this, unless it has been done ahead of it."""
        if self._process:
            return self._process
        process = self._process = QProcess(self)
        process.setStandardErrorFile(QProcess.nullDevice())
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._died)
        process.errorOccurred.connect(self._died)
        program, *arguments = worker.command()
        process.start(program, arguments)
        if self._process:
            process.write(worker.frame(self._home))
        return process

    def _read(self) -> None:
        if self._process:
            self._received += self._process.readAllStandardOutput().data()
            self._turn.start()

    def _deliver(self, kind: Answer, value: Any) -> None:
        job = self._running
        if kind is Answer.PROGRESS:
            self.progressed.emit(*value)
        elif kind is Answer.PART:
            if job and job.wanted and job.each:
                job.each(value)
        else:
            self._running = None
            if job and job.wanted:
                (job.done if kind is Answer.DONE else job.failed)(value)

    def _died(self) -> None:
        jobs = [job for job in (self._running, *self._waiting) if job and job.wanted]
        self.stop()
        for job in jobs:
            job.failed("The work stopped unexpectedly, perhaps for lack of memory. Try again.")
