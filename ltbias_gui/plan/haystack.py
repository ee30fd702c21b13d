"""Which of many byte strings hold another, found with one search instead of one for each."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate


class Haystack:
    def __init__(self, items: Iterable[bytes]) -> None:
        listed = list(items)
        self._joined = b"".join(listed)
        self._ends = list(accumulate(map(len, listed)))

    def holding(self, needle: bytes) -> Iterator[int]:
        """The items' numbers, in order."""
        found = self._joined.find(needle) if needle else -1
        while found >= 0:
            number = bisect_right(self._ends, found)
            inside = found + len(needle) <= self._ends[number]
            if inside:
                yield number
            found = self._joined.find(needle, self._ends[number] if inside else found + 1)
