"""One writer at a time, across windows and the command line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ltbias_gui.errors import LtbiasError, cause

_WAIT_SECONDS = 10


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its holder dies, so a crash leaves nothing to clean up."""
    from filelock import FileLock, Timeout  # noqa: PLC0415 (slow to load, and reading needs none)

    lock = FileLock(folder / ".lock", timeout=_WAIT_SECONDS)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(poll_interval=0.005)
    except Timeout as error:
        raise LtbiasError(f"Another ltbias is still writing to {folder}. Try again.") from error
    except OSError as error:
        raise LtbiasError(f"Can't write to {folder}: {cause(error)}.") from error
    try:
        yield
    finally:
        lock.release()
