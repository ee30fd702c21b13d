"""One rotating file of faults. Nothing logged may hold a key or chat text."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from ltbias_gui.files import Home

_MOST_BYTES = 500_000
_file: Path | None = None


def path(home: Home) -> Path:
    return home.data / "errors.log"


def start(home: Home) -> None:
    """Call once in each process. Until then, what is logged goes to standard error."""
    global _file
    _file = path(home)
    with suppress(OSError):
        home.data.mkdir(parents=True, exist_ok=True)


def fault(what: str, error: BaseException) -> None:
    """Where it happened and its type, but not its message, which may quote anything."""
    warn(f"{what}\n{''.join(_frames(error)).rstrip()}")


def warn(text: str) -> None:
    """The file is opened for each record, since several processes share it and few ever write."""
    import logging.handlers  # noqa: PLC0415 (heavy)

    if _file is None:
        print(text, file=sys.stderr)
        return
    logging.raiseExceptions = False  # a log that can't be written is not worth a traceback
    handler = logging.handlers.RotatingFileHandler(
        _file, "a", _MOST_BYTES, 2, "utf-8", delay=True, errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    with suppress(OSError), closing(handler):
        handler.handle(logging.makeLogRecord({"msg": text}))


def fault_message(home: Home) -> str:
    return f"Something went wrong inside ltbias. The details are in {path(home)}."


def _frames(error: BaseException | None) -> Iterator[str]:
    import traceback  # noqa: PLC0415 (heavy)

    if error is not None:
        yield from _frames(error.__cause__ or error.__context__)
        yield from traceback.format_tb(error.__traceback__)
        yield f"{type(error).__qualname__}\n"
