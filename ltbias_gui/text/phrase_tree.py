"""Whole-word search for any number of phrases at once, in text that may still be growing."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import Generic, TypeVar

import regex

from ltbias_gui.text.patterns import GAP, MOST_GAP_WORDS
from ltbias_gui.text.words import UNSPACED_LETTERS, fold

_T = TypeVar("_T")

_SINGLY = f"{UNSPACED_LETTERS}\uac00-\ud7af"
"""Letters that are matched one by one. Korean is spaced, but its endings join the word."""
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_SINGLY}]]"
_ENDING = rf"'(?:s|d|ll|re|ve|m)(?!{_LETTER})"
_ELISION = rf"(?:[cdjlmnst]|(?:jus|lors|puis)?qu|un|(?:a|da|de|ne|su)ll)'(?={_LETTER}{{2}}|[ayà])"
_UNIT = regex.compile(rf"{_ENDING}|{_ELISION}|{_LETTER}+(?:(?!{_ENDING})'{_LETTER}+)*|\S", regex.V1)
"""So "Elara's" holds "Elara" and "l'amour" holds "amour", but "won't" doesn't hold "won"."""
_UNFINISHED = regex.compile(rf"(?:{_LETTER}|')+\Z", regex.V1 | regex.REVERSE)
_LONGEST_WORD = 100
_IS_LETTER = regex.compile(_LETTER, regex.V1).match
_IS_SINGLE = regex.compile(f"[{_SINGLY}]").match
_SENTENCE_ENDS = frozenset(".!?。！？")


class _Node(Generic[_T]):
    def __init__(self) -> None:
        self.next: dict[str, _Node[_T]] = {}
        """By unit, which starts with a space if there is white space before it."""
        self.cut_short: dict[str, list[_T]] = {}
        """The values of phrases that end on any unit which begins with the key."""
        self.after_gap: _Node[_T] | None = None
        self.values: list[_T] = []

    @cached_property
    def _units(self) -> list[str]:
        return sorted((*self.next, *self.cut_short))

    def running_on(self, unit: str) -> Iterator[_T]:
        for length in range(1, len(unit) + 1) if self.cut_short else ():
            yield from self.cut_short.get(unit[:length], ())

    def may_take(self, begun: str) -> bool:
        """Whether a unit that has begun like this could lead on from here."""
        if self.after_gap or any(self.running_on(begun)):
            return True
        index = bisect_left(self._units, begun)
        if index < len(self._units) and self._units[index].startswith(begun):
            return True
        cuts = (apostrophe.span() for apostrophe in re.finditer("'", begun))
        return any(begun[:cut] in self.next for span in cuts for cut in span)


class PhraseTree(Generic[_T]):
    """Case, the kind of apostrophe and the amount of white space make no difference."""

    def __init__(self) -> None:
        self._root: _Node[_T] = _Node()

    def add(self, phrase: str, value: _T, *, gaps: bool = False, runs_on: bool = False) -> None:
        """With `runs_on`, the last word may be cut short."""
        node = before = self._root
        key = ""
        phrase = _plain(phrase).strip()
        for number, part in enumerate(GAP.split(phrase) if gaps else [phrase]):
            if number:
                node.after_gap = node.after_gap or _Node()
                node = node.after_gap
            for unit in _UNIT.finditer(part):
                before, key = node, _key(part, unit)
                node = node.next.get(key) or node.next.setdefault(key, _Node())
        (before.cut_short.setdefault(key, []) if runs_on else node.values).append(value)

    def search(
        self, text: str, start: int, *, final: bool
    ) -> tuple[list[tuple[int, int, _T]], int]:
        """What begins at or after `start`, and where the first undecided phrase begins."""
        offset = max(0, start - _LONGEST_WORD)  # `start` may be inside a word
        walk = _Walk[_T](_plain(text[offset:]), final)
        found, undecided = walk.all(self._root, start - offset)
        return [(a + offset, b + offset, value) for a, b, value in found], undecided + offset


class _Walk(Generic[_T]):
    """One text, up to the word that is still being written."""

    def __init__(self, text: str, final: bool) -> None:
        self._text, self._final = text, final
        last = None if final else _UNFINISHED.match(text, max(0, len(text) - _LONGEST_WORD))
        self._end = last.start() if last else len(text)
        self._ran_out = False

    def all(self, root: _Node[_T], start: int) -> tuple[list[tuple[int, int, _T]], int]:
        found: list[tuple[int, int, _T]] = []
        any_word = root.after_gap or root.cut_short
        for unit in _UNIT.finditer(self._text, 0, self._end):
            if (any_word or unit[0] in root.next) and (begin := unit.start()) >= start:
                found += ((begin, end, value) for end, value in self._first(root, unit))
                if self._ran_out:
                    return found, begin
        # An apostrophe may yet turn out to end a unit, so that another begins after it.
        cuts = (cut for mark in re.finditer("'", self._text[self._end :]) for cut in mark.span())
        for begin in (self._end, *(self._end + cut for cut in cuts)):
            if start <= begin < len(self._text) and root.may_take(self._text[begin:]):
                return found, begin
        return found, len(self._text)

    def _first(self, root: _Node[_T], unit: regex.Match[str]) -> Iterator[tuple[int, _T]]:
        yield from ((unit.end(), value) for value in root.running_on(unit[0]))
        if node := root.next.get(unit[0]):
            yield from self._from(node, unit.end())
        if root.after_gap and unit[0][0].isalnum():  # one word is enough for a leading gap
            yield from self._from(root.after_gap, unit.end())

    def _from(self, node: _Node[_T] | None, place: int) -> Iterator[tuple[int, _T]]:
        while node:
            yield from ((place, value) for value in node.values)
            if node.after_gap:
                yield from self._across(node.after_gap, place)
            unit = _UNIT.search(self._text, place, self._end)
            if unit is None:
                begun = re.sub(r"\s+", " ", self._text[place:])
                self._ran_out |= not self._final and node.may_take(begun)
                return
            key, place = _key(self._text, unit), unit.end()
            yield from ((place, value) for value in node.running_on(key))
            node = node.next.get(key)

    def _across(self, node: _Node[_T], place: int) -> Iterator[tuple[int, _T]]:
        """Try to go on after each word of a gap. Two letters of Chinese count as a word."""
        words = 0.0
        for unit in _UNIT.finditer(self._text, place, self._end):
            words += 1 if _IS_LETTER(unit[0]) else 0.5 if _IS_SINGLE(unit[0]) else 0
            ended = unit[0] in _SENTENCE_ENDS or "\n" in self._text[place : unit.start()]
            if ended or words > MOST_GAP_WORDS:
                return
            place = unit.end()
            if words:
                yield from self._from(node, place)
                if not node.next and not node.after_gap:  # nor does a trailing gap need more
                    return
        self._ran_out |= not self._final and "\n" not in self._text[place:]


def _plain(text: str) -> str:
    return fold(text).replace("ς", "σ")


def _key(text: str, unit: regex.Match[str]) -> str:
    spaced = unit.start() and text[unit.start() - 1].isspace()
    return f" {unit[0]}" if spaced else unit[0]
