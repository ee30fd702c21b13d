"""Standard logging, to one rotating file. Nothing logged may hold a key or chat text."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ltbias_gui.files import Home

_MOST_BYTES = 500_000


class _Formatter(logging.Formatter):
    def formatException(self, details: Any) -> str:
        """Where it happened and its type, but not its message, which may quote anything."""
        return "".join(_frames(details[1])).rstrip()


class _Handler(logging.Handler):
    """Opens the file for each record, since several processes share it and few ever write."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file

    def emit(self, record: logging.LogRecord) -> None:
        from logging.handlers import RotatingFileHandler  # noqa: PLC0415 (heavy)

        handler = RotatingFileHandler(
            self._file, "a", _MOST_BYTES, 2, "utf-8", delay=True, errors="backslashreplace"
        )
        handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        with suppress(OSError), closing(handler):
            handler.emit(record)


def _frames(error: BaseException | None) -> Iterator[str]:
    if error is not None:
        yield from _frames(error.__cause__ or error.__context__)
        yield from traceback.format_tb(error.__traceback__)
        yield f"{type(error).__qualname__}\n"


def path(home: Home) -> Path:
    return home.data / "errors.log"


def start(home: Home) -> None:
    """Call once in each process. The file appears with its first record."""
    with suppress(OSError):
        home.data.mkdir(parents=True, exist_ok=True)
    logging.getLogger(__package__).handlers = [_Handler(path(home))]
    logging.raiseExceptions = False  # a log that can't be written is not worth a traceback


def fault_message(home: Home) -> str:
    return f"Something went wrong inside ltbias. The details are in {path(home)}."
