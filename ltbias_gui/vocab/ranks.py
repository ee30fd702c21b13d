"""A byte-level vocabulary's ids by their content, which are also its order of merging."""

from __future__ import annotations

from array import array
from pathlib import Path
from zlib import crc32

from ltbias_gui.files import read_cache, write_cache
from ltbias_gui.vocab.table import MAX_TOKENS, TokenTable

NO_RANK = 2 * MAX_TOKENS
_FREE = -1


def all_ranks(table: TokenTable) -> dict[bytes, int]:
    ordinary = list(table.tokens)
    for token in table.special:
        ordinary[token] = b""
    ranks = dict(zip(ordinary, range(len(ordinary)), strict=True))
    ranks.pop(b"", None)
    # tiktoken panics on a byte without a token, so those get ids past the end.
    for byte in range(256):
        ranks.setdefault(bytes([byte]), len(table.tokens) + byte)
    return ranks


class StoredRanks(dict[bytes, int]):
    """The same as they are asked for, from a hash table in the cache: making `all_ranks` takes
    longer than merging a whole list's words. What is no token has `NO_RANK`."""

    def __init__(self, table: TokenTable, cache: Path | None) -> None:
        self._tokens = table.tokens
        if stored := cache and read_cache(cache):
            self._slots = array("i", stored)
        else:
            self._slots = _hashed(table)
            if cache:
                write_cache(cache, self._slots.tobytes())

    def __missing__(self, content: bytes) -> int:
        slots, tokens = self._slots, self._tokens
        slot = crc32(content) % len(slots)
        while (token := slots[slot]) != _FREE and tokens[token] != content:
            slot -= 1
        if token == _FREE:
            token = len(tokens) + content[0] if len(content) == 1 else NO_RANK
        self[content] = token
        return token


def _hashed(table: TokenTable) -> array[int]:
    """Each id is in the slot of its content, or else the first free one before that."""
    slots = array("i", [_FREE]) * (2 * len(table.tokens) + 1)
    for content, token in all_ranks(table).items():
        if token < len(table.tokens):
            slot = crc32(content) % len(slots)
            while slots[slot] != _FREE:
                slot -= 1
            slots[slot] = token
    return slots
