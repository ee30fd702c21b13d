"""SentencePiece's model file: the little of its protocol buffer that ltbias reads and writes."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator

from ltbias_gui.vocab.table import TokenTable, ids_in

NORMAL, UNKNOWN, CONTROL, USER, UNUSED, BYTE = range(1, 7)
"""The kinds of piece. GGUF numbers its tokens' types alike."""

Piece = tuple[bytes, float, int]
"""Its text as the file has it, its score and its kind."""

SPACE = "▁".encode()
AS_CONTINUATION = b"\x1a\x04\x18\x00\x20\x00"
"""Appended to a model, it turns off the dummy space and the squeezing of spaces."""

_FLOAT = struct.Struct("<f")
_WIDTHS = {1: 8, 5: 4}


def read_pieces(model: bytes) -> list[Piece]:
    """Raises ValueError or IndexError if `model` is cut short or something else."""
    pieces, parts = [], set()
    for number, value in _fields(model):
        parts.add(number)
        if number == 1:
            piece = dict(_fields(value))
            score = _FLOAT.unpack(piece[2])[0] if 2 in piece else 0.0
            pieces.append((piece[1], score, piece.get(3, b"\x01")[0]))
    if not parts >= {1, 2, 3}:
        raise ValueError("pieces, trainer settings or normaliser missing")
    return pieces


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(message):
        tag, start = _read_number(message, at)
        if tag & 7 == 2:
            size, start = _read_number(message, start)
            at = start + size
        else:
            at = start + _WIDTHS[tag & 7] if tag & 7 else _read_number(message, start)[1]
        if at > len(message):
            raise ValueError("cut short")
        yield tag >> 3, message[start:at]


def _read_number(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        value |= (message[at] & 0x7F) << shift
        at += 1
        if message[at - 1] < 0x80:
            return value, at
    raise ValueError("not a number")


def _sized(tag: bytes, content: bytes) -> bytes:
    size = len(content)
    while size >= 0x80:
        tag += b"%c" % (size & 0x7F | 0x80)
        size >>= 7
    return b"%b%c%b" % (tag, size, content)


def write_model(pieces: Iterable[Piece], *, byte_fallback: bool, unigram: bool = False) -> bytes:
    model = bytearray()
    for text, score, kind in pieces:
        model += _sized(b"\n", b"%b\x15%b\x18%c" % (_sized(b"\n", text), _FLOAT.pack(score), kind))
    trainer = b"\x18%c\x98\x02%c" % (1 if unigram else 2, byte_fallback)
    return bytes(model) + _sized(b"\x12", trainer) + AS_CONTINUATION


def model_from_table(table: TokenTable) -> bytes:
    """The model that a "pieces" recipe stands for."""
    recipe = table.recipe
    whole = set(ids_in(recipe.whole))
    unknown = min(table.special)

    def piece(token: int, text: bytes) -> Piece:
        if token in table.special:
            return b"<\t%d>" % token, 0, UNKNOWN if token == unknown else CONTROL
        if 0 <= token - recipe.first_byte < 256:
            return b"<0x%02X>" % text[0], 0, BYTE
        score = -1e9 if recipe.spaces_last and not text.strip(b" ") else -token
        return text.replace(b" ", SPACE), score, USER if token in whole else NORMAL

    return write_model((piece(*each) for each in enumerate(table.tokens)), byte_fallback=True)
