"""The process in which the window has slow work done, so that it never waits for the GIL.

It reads jobs from standard input and answers on standard output, until its input closes. A job
is a function and the arguments that follow the workspace.
"""

from __future__ import annotations

import gc
import os
import pickle
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from ltbias_gui.errors import LtbiasError

HEADER_BYTES = 4
_PROGRESS_SECONDS = 0.05


def command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, "--worker"]
    root = str(Path(__file__).resolve().parents[2])
    start = f"import sys; sys.path.append({root!a}); from {__name__} import serve; serve()"
    return [sys.executable, "-P", "-c", start]


def frame(message: object) -> bytes:
    content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(content).to_bytes(HEADER_BYTES) + content


def serve() -> None:
    from ltbias_gui.library.library import Library
    from ltbias_gui.library.workspace import Workspace

    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library's print must not garble an answer
    reported = 0.0

    def receive() -> Any:
        size = int.from_bytes(jobs.read(HEADER_BYTES))
        return pickle.loads(jobs.read(size)) if size else None

    def send(kind: str, value: object) -> None:
        try:
            answers.write(frame((kind, value)))
            answers.flush()
        except OSError:  # the window is gone
            os._exit(0)

    def progress(done: float | None, step: str) -> None:
        nonlocal reported
        if done is None or time.monotonic() - reported > _PROGRESS_SECONDS:
            reported = time.monotonic()
            send("progress", (done, step))

    gc.set_threshold(50_000)  # a plan makes many small objects, and hardly any cycles
    workspace = Workspace(Library(receive()), progress)
    while job := receive():
        function, arguments = job
        try:
            send("done", function(workspace, *arguments))
        except LtbiasError as error:
            send("failed", str(error))
        except Exception:  # noqa: BLE001 (the window logs it and tells the user)
            send("crashed", traceback.format_exc())
