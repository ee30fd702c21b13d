"""A phrase as the matcher follows it: steps from word to word, and what may stand between them.

What may stand between is a regular expression over the letters of `kinds`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from ltbias_gui.text.cast import MACRO, Cast
from ltbias_gui.text.kinds import MARKS, TELLING
from ltbias_gui.text.patterns import ANY_ENDING, GAP, MOST_GAP_WORDS
from ltbias_gui.text.units import Units

STEM = "*"
"""After a form: the word may go on."""
ANY_WORD = r"[^-,.Qq#sz\n ]"
_MARKS = "[-,Qqs]{0,4}"


class Gap(NamedTuple):
    source: str
    reach: int = 0
    """The most units that it can take."""


class Step(NamedTuple):
    gap: Gap
    forms: tuple[str, ...]
    """Any one of these comes next. Without any, the phrase ends with the gap's last unit."""


class Phrase(NamedTuple):
    steps: tuple[Step, ...]
    needs: str = ""
    """What must stand before the first step."""
    lead: str = ""
    """What belongs to the match if it stands there."""

    def with_cast(self, cast: Cast) -> Phrase:
        steps: list[Step] = []
        for step in self.steps:
            if step.forms and MACRO.match(step.forms[0]):
                first, *rest = as_written(cast.fill(step.forms[0])).steps
                steps += first._replace(gap=step.gap), *rest
            else:
                steps.append(step)
        return self._replace(steps=tuple(steps))


JOINED = Gap("")
SPACED = Gap(r"[ \n]+")
WIDE = Gap(rf"{_MARKS}(?:(?:{ANY_WORD}|zz?){_MARKS}){{1,{MOST_GAP_WORDS}}}", 4 * MOST_GAP_WORDS)
"""A pattern's star. Two letters of Chinese count as a word."""
ONE_WORD = rf"(?:{ANY_WORD}|z){_MARKS}"
"""Enough for a star at either end."""


class Typed(NamedTuple):
    """A unit of an entry. A pattern's gap is one without a word."""

    word: str
    kind: str = "*"
    spaced: bool = True
    capital: bool = False


def typed_units(text: str, *, is_pattern: bool = False) -> Iterator[Typed]:
    for number, part in enumerate(re.split(GAP, text) if is_pattern else [text]):
        if number:
            yield Typed("")
        pieces = part.split(ANY_ENDING) if is_pattern else [part]
        for left, piece in enumerate(pieces, 1 - len(pieces)):
            units = Units(piece)
            for index, word in enumerate(units.words):
                is_stem = left < 0 and index == len(units.words) - 1
                yield Typed(
                    word + STEM if is_stem else word,
                    "w" if is_stem else units.kind(index),
                    bool(units.spaces[index]),
                    units.written(index)[0].isupper(),
                )


def without_outer_marks(units: list[Typed]) -> list[Typed]:
    words = [index for index, unit in enumerate(units) if unit.kind not in MARKS]
    return units[words[0] : words[-1] + 1]


def as_written(text: str, *, is_pattern: bool = False) -> Phrase:
    """Case, the kind of apostrophe and the amount of white space make no difference."""
    steps: list[Step] = []
    lead, gaps = "", 0
    for unit in typed_units(text, is_pattern=is_pattern):
        if not unit.word:
            gaps += 1
            continue
        if not steps:
            gap, lead = JOINED, ONE_WORD * gaps
        elif gaps:
            gap = Gap(WIDE.source * gaps, WIDE.reach * gaps)
        else:
            gap = SPACED if unit.spaced else JOINED
        steps.append(Step(gap, (unit.word,)))
        gaps = 0
    if gaps:
        steps.append(Step(Gap(_MARKS + ONE_WORD * gaps, WIDE.reach), ()))
    return Phrase(tuple(steps), lead, lead)


def running_on(phrase: Phrase) -> Phrase:
    """The same, with a last word that may have been cut short."""
    *steps, last = phrase.steps
    if not last.forms or MACRO.match(last.forms[0]):
        return phrase
    forms = tuple(form if is_stem(form) else form + STEM for form in last.forms)
    return phrase._replace(steps=(*steps, last._replace(forms=forms)))


def is_stem(form: str) -> bool:
    return len(form) > 1 and form.endswith(STEM)


def names_in(cast: Cast) -> Iterator[str]:
    """Each name, and each word of it by which someone may be called: "Mara" in "Mara Voss"."""
    for name in cast.names:
        yield name.strip()
        units = Units(name)
        for index, word in enumerate(units.words):
            if len(word) > 1 and units.kind(index) in TELLING:
                yield units.written(index)


@cache
def _compiled(source: str) -> regex.Pattern[str]:
    return regex.compile(source)


@lru_cache(maxsize=2**16)
def fits(source: str, kinds: str) -> bool:
    return bool(_compiled(source).fullmatch(kinds))


@lru_cache(maxsize=2**12)
def may_grow(source: str, kinds: str) -> bool:
    """Whether the gap has room for another unit, of any kind."""
    gap = _compiled(source)
    return any(gap.fullmatch(kinds + kind, partial=True) for kind in "aedphsnblkxiotmcrjgwNz,-Qq")


@lru_cache(maxsize=2**16)
def ending(source: str, kinds: str) -> int | None:
    """How many of the last kinds it takes at most; None if it doesn't fit there."""
    found = _compiled(rf"(?:{source})\Z").search(kinds)
    return len(found[0]) if found else None
