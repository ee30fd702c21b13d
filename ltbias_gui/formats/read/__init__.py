"""Import: any list that people have, told by its content. `docs/import.md` has the rules."""

from __future__ import annotations

from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.read.merging import Conflict, Merge, merge
from ltbias_gui.formats.read.reading import Numbers, Reading, ReadList
from ltbias_gui.profile import DEFAULT_BIAS, check_bias

__all__ = [
    "Conflict",
    "Merge",
    "Numbers",
    "ReadList",
    "Reading",
    "merge",
    "read_file",
    "read_text",
]


def read_file(
    path: Path | str, *, bias: float = DEFAULT_BIAS, numbers: Numbers | None = None
) -> Reading:
    """`bias` is for rows without a value; `numbers` answers `Reading.question`."""
    from ltbias_gui.formats.read.text import MAX_BYTES, decode

    text = decode(read_bytes(Path(path), MAX_BYTES), str(path))
    return read_text(text, str(path), bias=bias, numbers=numbers)


def read_text(
    text: str,
    source: str = "the pasted text",
    *,
    bias: float = DEFAULT_BIAS,
    numbers: Numbers | None = None,
) -> Reading:
    """Like `read_file`. `source` is what messages call the text."""
    from ltbias_gui.formats.read.draft import Draft
    from ltbias_gui.formats.read.sniff import read_any
    from ltbias_gui.formats.read.text import MAX_BYTES, too_deep

    if len(text) > MAX_BYTES:
        raise LtbiasError(f"{source} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    draft = Draft(source, check_bias(bias), numbers and Numbers(numbers))
    try:
        return read_any(draft, text)
    except RecursionError as error:  # lists inside strings inside lists
        raise too_deep(source) from error
