"""Which kind of tokenizer file a path holds, told by content."""

from __future__ import annotations

import codecs
import io
import json
import lzma
import re
import struct
from pathlib import Path
from typing import IO, Any

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.vocab.sources import lists
from ltbias_gui.vocab.sources.found import Found, UnusableError
from ltbias_gui.vocab.sources.gguf import read_gguf
from ltbias_gui.vocab.sources.locate import KINDS
from ltbias_gui.vocab.sources.tokenizer_json import read_tokenizer_json

MAX_FILE = 100_000_000

_RANK_LINE = re.compile(rb"[A-Za-z0-9+/]+=* \d+\r?\n")
_PIECE = re.compile(rb"\n.\n", re.DOTALL)
_MALFORMED = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    EOFError,
    struct.error,
    lzma.LZMAError,
)
"""What the readers raise when a field is missing or of the wrong type."""


def read_file(path: Path, shown_as: str = "") -> Found:
    name = shown_as or path
    try:
        with path.open("rb") as file:
            packed = file.read(6) == b"\xfd7zXZ\0"
            file.seek(0)
            return _read(io.BufferedReader(lzma.LZMAFile(file)) if packed else file)
    except OSError as error:
        raise LtbiasError(f"Can't read {name}: {cause(error)}.") from error
    except UnusableError as error:
        raise LtbiasError(f"{name} {error}.") from error
    except _MALFORMED as error:
        raise LtbiasError(f"{name} is damaged or cut short. Download it again.") from error


def _read(file: IO[bytes]) -> Found:
    start = file.read(1024)
    file.seek(0)
    if start.startswith(b"GGUF"):
        return read_gguf(file)
    if start.startswith(b"version https://git-lfs"):
        raise UnusableError("is only a Git LFS pointer. Download the real file")
    if _RANK_LINE.match(start.removeprefix(codecs.BOM_UTF8)):
        return lists.read_tiktoken(_all(file).removeprefix(codecs.BOM_UTF8))
    if start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        return _read_json(json.loads(_all(file)))
    if _PIECE.match(start):
        return lists.read_sentencepiece(_all(file))
    raise UnusableError(f"is {'not a tokenizer' if start else 'empty'}. ltbias reads {KINDS}")


def _all(file: IO[bytes]) -> bytes:
    content = file.read(MAX_FILE + 1)
    if len(content) > MAX_FILE:
        raise UnusableError(f"is larger than any tokenizer (over {MAX_FILE // 1_000_000} MB)")
    return content


def _read_json(document: dict[str, Any]) -> Found:
    if isinstance(document.get("model"), dict) and "vocab" in document["model"]:
        return read_tokenizer_json(document)
    if "config" in document and "vocab" in document:
        return lists.read_tekken(document)
    raise UnusableError(f"is JSON, but not a whole tokenizer. ltbias reads {KINDS}")
