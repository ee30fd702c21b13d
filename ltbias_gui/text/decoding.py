"""Bytes to text, for every file that a user hands over."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError

LEGACY_ENCODINGS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GBK)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


class Decoded(NamedTuple):
    text: str
    """With its line ends as they were."""
    encoding: str
    notice: str = ""
    """Names the legacy encoding that was guessed. Show it, since a short text can fool chardet."""


def decode(content: bytes, source: str, encoding: str | None = None) -> Decoded:
    """`source` is what messages call the file; `encoding` is the user's own choice."""
    import chardet  # noqa: PLC0415 (heavy)

    taken = encoding or chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings={*_UNICODE, *LEGACY_ENCODINGS},
        compat_names=False,
    ).get("encoding")
    if taken is None:
        raise LtbiasError(
            f"{source} is not a text file. Save a spreadsheet or document as CSV or plain text."
        )
    name = LEGACY_ENCODINGS.get(taken := codec_name(taken))
    try:
        text = content.decode(taken).removeprefix("\ufeff")
    except UnicodeError as error:
        place = f" at byte {error.start:,}" if isinstance(error, UnicodeDecodeError) else ""
        raise LtbiasError(
            f"{source} can't be read as {name or taken}{place}: it is damaged, cut short, or in "
            "another encoding."
        ) from error
    is_guess = name and not encoding and not text.isascii()
    return Decoded(text, taken, f"{source} was read as {name}." if is_guess else "")


def codec_name(encoding: str) -> str:
    """Python's name for an encoding that the user typed, such as cp1250 for Windows-1250."""
    try:
        "".encode(encoding)  # unlike the lookup, this refuses codecs that aren't for text
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise LtbiasError(
            f"“{encoding}” is no text encoding. Try utf-8, cp1252, cp1250, cp1251, gbk or cp932."
        ) from None


def unify_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
