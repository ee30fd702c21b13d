"""Try a plan on a piece of text: what is hit as meant, what as collateral, what slips through."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ltbias_gui.backends import StringRule
from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.result import EntryPlan, Plan
from ltbias_gui.plan.views import Mark, Span
from ltbias_gui.profile import Mode, bias_label
from ltbias_gui.text import english
from ltbias_gui.text.wording import quoted
from ltbias_gui.text.words import WORD, fold, is_unspaced, visible
from ltbias_gui.vocab.vocabulary import Vocabulary

MAX_CHARACTERS = 50_000
_RESYNC_BYTES = 16


class _Strike(NamedTuple):
    """A place where a biased token or a banned string occurs."""

    start: int
    end: int
    owners: list[EntryPlan]
    what: str


def try_on(plan: Plan, text: str) -> list[Span]:
    """Marked stretches in order, none overlapping. Offsets count code points."""
    if len(text) > MAX_CHARACTERS:
        raise LtbiasError(f"Try at most {MAX_CHARACTERS:,} characters at a time.")
    folded = "".join(fold(character)[0] for character in text)  # keeps the offsets
    words = [match.span() for match in WORD.finditer(text)]
    strikes = sorted(_strikes(plan, text, folded), key=lambda strike: strike[:2])
    by_place = defaultdict(list)
    for strike in strikes:
        for place in range(strike.start, strike.end):
            by_place[place].append(strike)

    spans = []
    for start, end, planned in _listed_uses(plan, folded, words):
        struck = [strike for place in range(start, end) for strike in by_place.get(place, ())]
        if struck:
            spans.append(Span(start, end, Mark.MEANT, _why(struck[0])))
        else:
            spans.append(Span(start, end, Mark.SLIPS, _why_not(planned, text[start:end])))
    spans.sort(key=lambda span: (span.mark is Mark.SLIPS, span.start - span.end))
    starts, ends = [start for start, _ in words], [end for _, end in words]
    for strike in strikes:
        touched = words[bisect_right(ends, strike.start) : bisect_left(starts, strike.end)]
        start, end = strike.start, strike.end
        if touched and not is_unspaced(text[start:end]):
            start, end = touched[0][0], touched[-1][1]
        start += len(text[start:end]) - len(text[start:end].lstrip(" ") or text[start:end])
        exactly = (strike.start, strike.end) == (start, end) or strike.end == end <= start + 1
        meant = folded[start:end] in plan.routing.ledger or any(
            not owner.stems and (owner.entry.mode is Mode.CONTAINING or exactly or not touched)
            for owner in strike.owners
        )
        spans.append(Span(start, end, Mark.MEANT if meant else Mark.COLLATERAL, _why(strike)))
    return sorted(_first_come(spans, len(text)))


def _first_come(spans: list[Span], length: int) -> Iterator[Span]:
    taken = bytearray(length)
    for span in spans:
        if span.start < span.end and not any(taken[span.start : span.end]):
            taken[span.start : span.end] = b"\x01" * (span.end - span.start)
            yield span


def _why(strike: _Strike) -> str:
    entry = strike.owners[0].entry
    return (
        f"{quoted(o.entry.text for o in strike.owners)} at {bias_label(entry.bias)}: {strike.what}"
    )


def _why_not(planned: EntryPlan, written: str) -> str:
    forms = [form for form in planned.forms if form.text.strip() == written and form.reason]
    if forms:
        return f"“{planned.entry.text}”: this form is skipped, because {forms[0].reason}"
    if fold(written) not in [fold(stem.strip()) for stem in planned.stems]:
        return f"“{planned.entry.text}”: its inflections are not ticked"
    return f"“{planned.entry.text}”: written like this, it uses none of the biased tokens"


def _strikes(plan: Plan, text: str, folded: str) -> Iterator[_Strike]:
    owners: defaultdict[int | str, list[EntryPlan]] = defaultdict(list)
    for planned in plan.entries:
        for token in planned.tokens:
            owners[token].append(planned)
        for string in planned.strings:
            owners[string].append(planned)
    for token, start, end in token_spans(plan.vocabulary, text):
        if token in plan.biases:
            what = f"token {visible(plan.vocabulary.piece(token))} ({token})"
            yield _Strike(start, end, owners[token], what)
    cased = plan.abilities.strings is StringRule.SEQUENCE
    for string in plan.strings:
        for start in _find_all(string if cased else fold(string), text if cased else folded):
            end = min(len(text), start + len(string))
            yield _Strike(start, end, owners[string], f"string ban “{string}”")


def _find_all(needle: str, text: str) -> Iterator[int]:
    return (
        (match.start() for match in re.finditer(re.escape(needle), text))
        if needle in text
        else iter(())
    )


def _listed_uses(
    plan: Plan, folded: str, words: list[tuple[int, int]]
) -> Iterator[tuple[int, int, EntryPlan]]:
    """Each place where an entry, or an inflection of it, is written."""
    inside = {place for start, end in words for place in range(start + 1, end)}
    apostrophes = {place for place in inside if folded[place] == "'"}
    for planned in plan.entries:
        stems = [fold(stem.strip(" ")) for stem in planned.stems]
        if stems and plan.profile.language == "en" and planned.entry.mode is Mode.WORD:
            stems += english.inflections(stems[0])
        for stem in filter(None, dict.fromkeys(stems)):
            fragment = is_unspaced(stem) or planned.entry.origin == "st-string"
            for start in _find_all(stem, folded):
                end = start + len(stem)
                if fragment or (start not in inside and (end not in inside or end in apostrophes)):
                    yield start, end, planned


def token_spans(vocabulary: Vocabulary, text: str) -> Iterator[tuple[int, int, int]]:
    """Each token of the text with the characters that it covers.

    A tokenizer may normalise or drop characters, so each token is looked for a little way ahead.
    """
    content = text.encode(errors="replace")
    ends = list(accumulate(len(character.encode(errors="replace")) for character in text))
    offset = 0
    for token in vocabulary.encode(content.decode()):
        piece = vocabulary.tokens[token]
        found = content.find(piece, offset, offset + len(piece) + _RESYNC_BYTES)
        if found >= 0 and piece:
            offset = found + len(piece)
            yield token, bisect_right(ends, found), bisect_left(ends, offset) + 1
        elif len(piece) > 1:
            offset += len(piece) - 1
