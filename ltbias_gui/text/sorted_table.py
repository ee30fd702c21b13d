"""Sorted `key<tab>value` lines, searched in place.

A dict, or even a list of the lines, would take longer to build than a whole plan takes.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

_BLOCK = 1000
"""The index holds one line for this many bytes."""
_KEYS_KEPT = 20_000


def sorted_lines(rows: Iterable[tuple[object, object]]) -> bytes:
    """What a `SortedTable` of these keys and values is made from."""
    return "".join(sorted(f"{key}\t{value}\n" for key, value in rows)).encode()


class SortedTable:
    def __init__(self, lines: bytes | memoryview) -> None:
        """In UTF-8, each with its line end."""
        self._text = text = b"\n" + lines
        ends = [text.rindex(b"\n", 0, at + 1) for at in range(0, len(lines), _BLOCK)]
        self._firsts = [text[end + 1 : text.index(b"\n", end + 1)] for end in ends]
        self._bounds = [0, *ends, len(lines)]
        self.get = lru_cache(_KEYS_KEPT)(self._value)
        """A key's value; empty if there is no such line."""

    def _value(self, key: str) -> str:
        start = self._find(_utf8(key + "\t"))
        return self._line(start).partition("\t")[2] if start else ""

    def starting(self, prefix: str) -> Iterator[tuple[str, str]]:
        """The keys and values of the lines that begin so."""
        text, wanted = self._text, _utf8(prefix)
        start = self._find(wanted)
        while 0 < start < len(text) and text.startswith(wanted, start):
            key, _, value = self._line(start).partition("\t")
            yield key, value
            start = text.index(b"\n", start) + 1

    def keys(self) -> list[str]:
        return [line.partition("\t")[0] for line in self._text.decode().split("\n")[1:-1]]

    def _find(self, prefix: bytes) -> int:
        """Where the first line with the prefix begins; 0 if there is none."""
        block = bisect_left(self._firsts, prefix)
        start, end = self._bounds[block], self._bounds[block + 1] + len(prefix) + 1
        return 0 if b"\n" in prefix else self._text.find(b"\n" + prefix, start, end) + 1

    def _line(self, start: int) -> str:
        return self._text[start : self._text.index(b"\n", start)].decode()


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
