"""The process in which the window has slow work done, so that it never waits for the GIL.

It reads jobs from standard input and answers on standard output, until its input closes. A job
is a function and the arguments that follow the workspace. A generator answers part by part.
"""

from __future__ import annotations

import os
import pickle
import sys
import time
from collections.abc import Generator
from enum import StrEnum
from pathlib import Path
from typing import Any

from ltbias_gui import WORKER_FLAG, log
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile

HEADER_BYTES = 4
_PROGRESS_SECONDS = 0.05


class Answer(StrEnum):
    """The kind of a message from the worker. The last two carry a sentence for the user."""

    PROGRESS = "progress"
    PART = "part"
    DONE = "done"
    FAILED = "failed"
    CRASHED = "crashed"


class SameProfile:
    """Stands in a job for the profile that was last sent, since a long list is slow to send."""


def own_command(*arguments: str) -> list[str]:
    """How to start this very ltbias again, installed or stand-alone."""
    if getattr(sys, "frozen", False):
        return [sys.executable, *arguments]
    root = str(Path(__file__).resolve().parents[2])
    run = "runpy.run_module('ltbias_gui', run_name='__main__')"
    start = f"import runpy, sys; sys.path.append({root!a}); {run}"
    return [sys.executable, "-P", "-c", start, *arguments]


def command() -> list[str]:
    return own_command(WORKER_FLAG)


def frame(message: object) -> bytes:
    content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(content).to_bytes(HEADER_BYTES) + content


def serve() -> None:
    # A seam: the window imports this module for the protocol, and starts sooner with no planner.
    from ltbias_gui.library.workspace import Workspace  # noqa: PLC0415

    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library's print must not garble an answer
    reported = 0.0

    def receive() -> Any:
        size = int.from_bytes(jobs.read(HEADER_BYTES))
        return pickle.loads(jobs.read(size)) if size else None

    def send(kind: Answer, value: object) -> None:
        try:
            answers.write(frame((kind, value)))
            answers.flush()
        except OSError:  # the window is gone
            os._exit(0)

    def progress(done: float | None, step: str) -> None:
        nonlocal reported
        if done is None or time.monotonic() - reported > _PROGRESS_SECONDS:
            reported = time.monotonic()
            send(Answer.PROGRESS, (done, step))

    library = Library(receive())
    log.start(library.home)
    workspace = Workspace(library, progress)
    profile = None
    while job := receive():
        function, sent = job
        arguments = [profile if each is SameProfile else each for each in sent]
        profile = next((each for each in arguments if isinstance(each, Profile)), profile)
        try:
            result = function(workspace, *arguments)
            if isinstance(result, Generator):
                for part in result:
                    send(Answer.PART, part)
                result = None
            send(Answer.DONE, result)
        except LtbiasError as error:
            send(Answer.FAILED, str(error))
        except Exception as error:  # noqa: BLE001 (logged)
            log.fault(f"The job {function.__qualname__} failed", error)
            send(Answer.CRASHED, log.fault_message(library.home))
