"""Bytes to text and text to JSON, for every file that a user hands over."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable
from typing import Any

from ltbias_gui.errors import LtbiasError

MAX_BYTES = 50_000_000
MAX_DEPTH = 64

_SAMPLE = 65_536
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SIGNATURES = {
    b"PK\x03\x04": "a spreadsheet, document or zip file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich-text document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed file",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NON_ASCII = re.compile("[^\x00-\x7f]")
_LETTER_RUN = re.compile(rb"[\x80-\xff]{4,}|(?:[\x81-\x83][\x40-\xfc]){3,}")
_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def decode_text(content: bytes, source: str) -> str:
    """The text of a file however it was saved, with "\\n" for line ends."""
    return unify_lines(decode(content, source))


def unify_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes, source: str) -> str:
    """Like `decode_text`, with the line ends as they are."""
    for signature, what in _SIGNATURES.items():
        if content.startswith(signature):
            raise LtbiasError(f"{source} is {what}, not text. Save it as CSV or plain text first.")
    encoding = next((name for mark, name in _BOMS if content.startswith(mark)), None)
    if encoding is None and b"\0" in content[:_SAMPLE].rstrip(b"\0"):
        encoding = _byte_order(content[:_SAMPLE], source)
    try:
        text = content.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        if encoding:
            raise LtbiasError(
                f"{source} is damaged or cut short at byte {error.start:,}."
            ) from error
        text = _windows_text(content.removeprefix(codecs.BOM_UTF8), source)
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    sample = text[:_SAMPLE]
    if "\0" in text or len(_CONTROL.findall(sample)) > 2 + len(sample) // 100:
        raise _binary(source)
    return text


def _binary(source: str) -> LtbiasError:
    return LtbiasError(f"{source} is not a text file. Save it as CSV or plain text first.")


def _byte_order(sample: bytes, source: str) -> str:
    """UTF-16 without a mark: the right order is the one that shows line ends and ASCII."""

    def plain_characters(encoding: str) -> int:
        return len(re.findall("[\t\n\r -~]", sample.decode(encoding, "replace")))

    def sense(encoding: str) -> int:
        text = sample.decode(encoding, "replace")
        return plain_characters(encoding) + text.count("\n") + sum(map(str.isprintable, text))

    best = max(("utf-16-le", "utf-16-be"), key=sense)
    has_stray_nul = (
        sample.count(0) * 5 < len(sample) and "\ufffd" not in sample.decode(errors="replace")[:-1]
    )
    if has_stray_nul and sample.count(b"\n") > sample.decode(best, "replace").count("\n"):
        line = sample.count(b"\n", 0, sample.index(0)) + 1
        raise LtbiasError(f"{source}, line {line}: a NUL character is here, so this is not text.")
    if plain_characters(best) * 100 < len(sample):
        raise _binary(source)
    return best


def _windows_text(content: bytes, source: str) -> str:
    """Windows-1252, or UTF-8 with a few such bytes pasted in."""
    mixed = content[:_SAMPLE].decode("utf-8", "surrogateescape")
    stray = len(_STRAY_BYTE.findall(mixed))
    if stray * 2 <= len(_NON_ASCII.findall(mixed)):
        return content.decode("utf-8", "surrogateescape").translate(_WINDOWS)
    text = content.decode("cp1252", "replace")
    # Western text has an accent here and there; other scripts come as runs of high bytes.
    in_runs = sum(len(run) for run in _LETTER_RUN.findall(content[:_SAMPLE]) if len(set(run)) > 2)
    if (in_runs * 2 > stray or "\ufffd" in text) and not _CONTROL.search(mixed):
        raise LtbiasError(
            f"{source} is in a text encoding that ltbias can't tell. Save it as UTF-8 first."
        )
    return text


def too_deep(source: str) -> LtbiasError:
    return LtbiasError(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels.")


def parse_json(
    text: str, source: str, *, objects: Callable[[list[tuple[str, Any]]], Any] | None = None
) -> Any:
    """Strict JSON. `objects` builds each object from its pairs, for callers that need repeats."""
    try:
        document = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=objects)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        why = "it ends too soon" if cut_short else error.msg.removesuffix(" at").lower()
        raise LtbiasError(
            f"{source}, line {error.lineno}, column {error.colno}: this is not valid JSON ({why})."
        ) from error
    except RecursionError as error:
        raise too_deep(source) from error
    except ValueError as error:
        raise LtbiasError(f"{source} holds a number that is too long to read.") from error
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        containers = [node for node in level if isinstance(node, (dict, list))]
        if not containers:
            return document
        level = []
        for node in containers:
            level.extend(node.values() if isinstance(node, dict) else node)
    raise too_deep(source)
