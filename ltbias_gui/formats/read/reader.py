"""Any list that people have, told by its content. `docs/import.md` has the rules."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ltbias_gui.files import read_bytes
from ltbias_gui.formats import read
from ltbias_gui.formats.read.reading import Choices, Reading
from ltbias_gui.formats.read.syntax import MAX_BYTES
from ltbias_gui.text.decoding import decode


def read_file(path: Path, choices: Choices | None = None) -> Reading:
    choices = choices or Choices()
    decoded = decode(read_bytes(path, MAX_BYTES), str(path), choices.encoding)
    reading = read_text(decoded.text, str(path), choices)
    return replace(reading, notes=(*filter(None, [decoded.notice]), *reading.notes))


def read_text(
    text: str, source: str = "the pasted text", choices: Choices | None = None
) -> Reading:
    """`source` is what messages call the text."""
    choices = choices or Choices()
    return read.read_text(text, source, bias=choices.bias, numbers=choices.numbers)
