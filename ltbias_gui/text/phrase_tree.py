"""Search for any number of phrases at once, in text that may still be growing."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import compress, count
from typing import Generic, NamedTuple, TypeVar

from ltbias_gui.text.phrases import JOINED, Gap, Phrase, Step, ending, fits, is_stem, may_grow
from ltbias_gui.text.units import Units

_T = TypeVar("_T")
_MOST_REMEMBERED = 200_000


class PhraseHit(NamedTuple, Generic[_T]):
    first: int
    """The index of its first unit."""
    core: int
    """That of its first step, after any lead."""
    last: int
    value: _T


class _Node(Generic[_T]):
    def __init__(self, gap: Gap) -> None:
        self.gap = gap
        """What may stand before the word that leads here."""
        self.ends: list[tuple[Phrase, _T]] = []
        self.further: list[tuple[Phrase, _T]] = []
        """The phrases that go on from here."""
        self.children: dict[Step, _Node[_T]] = {}
        self.by_word: dict[str, list[_Node[_T]]] = {}
        self.by_stem: dict[str, list[_Node[_T]]] = {}
        self.wordless: list[_Node[_T]] = []
        self.reach = 0

    def child(self, step: Step) -> _Node[_T]:
        if known := self.children.get(step):
            return known
        child: _Node[_T] = _Node(step.gap)
        self.children[step] = child
        self.reach = max(self.reach, step.gap.reach)
        for form in step.forms:
            table, key = (self.by_stem, form[:-1]) if is_stem(form) else (self.by_word, form)
            table.setdefault(key, []).append(child)
        if not step.forms:
            self.wordless.append(child)
        return child

    def after(self, word: str) -> list[_Node[_T]]:
        found = self.by_word.get(word, [])
        for length in range(1, len(word) + 1) if self.by_stem else ():
            found = found + self.by_stem.get(word[:length], [])
        return found

    @cached_property
    def gaps(self) -> set[Gap]:
        return {step.gap for step in self.children}

    @cached_property
    def _forms(self) -> list[str]:
        return sorted((*self.by_word, *self.by_stem))

    def may_take(self, begun: str) -> bool:
        """Whether a word that has begun like this could lead on from here."""
        index = bisect_left(self._forms, begun)
        if index < len(self._forms) and self._forms[index].startswith(begun):
            return True
        return any(self.after(begun[:cut]) for cut in _cuts(begun)) or bool(self.after(begun))


class _Openings(dict[str, list[_Node[_T]]]):
    """Where each word of a text leads from the root, worked out once."""

    def __init__(self, root: _Node[_T]) -> None:
        self._root = root

    def __missing__(self, word: str) -> list[_Node[_T]]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return self.setdefault(word, self._root.after(word))


class PhraseTree(Generic[_T]):
    def __init__(self, phrases: Iterable[tuple[Phrase, _T]]) -> None:
        self._root = _Node[_T](JOINED)
        self._openings = _Openings(self._root)
        self._leads: set[str] = set()
        for phrase, value in phrases:
            node = self._root
            for step in phrase.steps:
                node.further.append((phrase, value))
                node = node.child(step)
            node.ends.append((phrase, value))
            if phrase.lead:
                self._leads.add(phrase.lead)

    def __bool__(self) -> bool:
        return bool(self._root.children)

    def search(
        self, units: Units, counts: Callable[[_T, int], bool] = lambda value, place: True
    ) -> tuple[list[PhraseHit[_T]], int | None]:
        """What the text holds, and at which character the first undecided phrase begins.

        A phrase is waited for only if its value `counts` at the character where it begins.
        """
        walk = _Walk(units, counts)
        openings = list(map(self._openings.__getitem__, units.words))
        undecided = len(openings)
        for index in compress(count(), openings):
            for node in openings[index]:
                if walk.follow(node, index, index + 1):
                    undecided = min(undecided, index)
        if units.final:
            return walk.hits, None
        first = undecided - max((_begun(lead, units, undecided) for lead in self._leads), default=0)
        if first < len(openings) or (self._leads and units.unfinished):
            return walk.hits, units.start(first)
        # An apostrophe may yet turn out to end a unit, so that another begins after it.
        for cut in (0, *_cuts(units.unfinished)):
            if units.unfinished[cut:] and self._root.may_take(units.unfinished[cut:]):
                return walk.hits, units.start(first) + cut
        return walk.hits, None


class _Walk(Generic[_T]):
    def __init__(self, units: Units, counts: Callable[[_T, int], bool]) -> None:
        self._units, self._counts = units, counts
        self.hits: list[PhraseHit[_T]] = []

    def follow(self, node: _Node[_T], core: int, place: int) -> bool:
        """Go on at the unit `place`. Says whether the text ran out while a phrase could go on."""
        units = self._units
        for phrase, value in node.ends:
            if self._may_begin(phrase, core):
                first = _lead(phrase.lead, units, core) if phrase.lead else core
                self.hits.append(PhraseHit(first, core, place - 1, value))
        if not node.children:
            return False
        ahead = units.words[place : place + node.reach + 1]
        ran_out = not units.final and len(ahead) <= node.reach and self._waits(node, core, place)
        if node.by_stem or not node.by_word.keys().isdisjoint(ahead):
            for index, word in enumerate(ahead, place):
                if node.by_stem or word in node.by_word:
                    for child in node.after(word):
                        if self._crosses(child.gap, place, index):
                            ran_out |= self.follow(child, core, index + 1)
        for child in node.wordless:
            for index in range(place, min(place + child.gap.reach, len(units.words))):
                if fits(child.gap.source, units.between(place, index + 1).rstrip("\n")):
                    self.follow(child, core, index + 1)
                    break
        return ran_out

    def _may_begin(self, phrase: Phrase, core: int) -> bool:
        return not phrase.needs or ending(phrase.needs, self._units.before(core)) is not None

    def _waits(self, node: _Node[_T], core: int, place: int) -> bool:
        return self._may_go_on(node, place) and any(
            self._may_begin(phrase, core) and self._counts(value, self._units.start(core))
            for phrase, value in node.further
        )

    def _crosses(self, gap: Gap, first: int, last: int) -> bool:
        return last - first <= gap.reach and fits(gap.source, self._units.between(first, last))

    def _may_go_on(self, node: _Node[_T], place: int) -> bool:
        units = self._units
        taken = len(units.words) - place
        kinds, begun = units.between(place, len(units.words)), units.unfinished
        gaps = [gap for gap in node.gaps if taken <= gap.reach]
        if any(taken < gap.reach and may_grow(gap.source, kinds.strip(" ")) for gap in gaps):
            return True
        if begun:
            return node.may_take(begun) and any(fits(gap.source, kinds) for gap in gaps)
        return any(fits(gap.source, kinds) or fits(gap.source, kinds + " ") for gap in gaps)


def _cuts(word: str) -> list[int]:
    return [cut for apostrophe in re.finditer("'", word) for cut in apostrophe.span()]


def _begun(lead: str, units: Units, index: int) -> int:
    """How many of the last units are a lead, or would be with one more word: "a cold,"."""
    kinds = units.before(index)
    return max(ending(lead, kinds) or 0, (ending(lead, kinds + "j") or 1) - 1)


def _lead(source: str, units: Units, index: int) -> int:
    return index - (ending(source, units.before(index)) or 0)
