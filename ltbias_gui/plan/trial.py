"""Try a plan on a piece of text: what is hit as meant, what as collateral, what slips through."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from ltbias_gui.backends import StringRule
from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.result import IDS_MISS, EntryPlan, Plan, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.views import Mark, Span
from ltbias_gui.profile import Entry, Mode, bias_label
from ltbias_gui.text import patterns
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.wording import quoted
from ltbias_gui.text.words import WORD, fold, is_unspaced, visible
from ltbias_gui.vocab.vocabulary import Vocabulary

MAX_CHARACTERS = 2**20
_RESYNC_BYTES = 16


class _Place(NamedTuple):
    """Where a biased token or a banned string occurs."""

    start: int
    end: int
    owners: list[EntryPlan]
    bias: float
    """What goes out, which may not be what each owner asks for."""
    what: str
    meant: bool = False
    """The token is never written without its entry, like "—the" for a dash."""

    @property
    def why(self) -> str:
        names = quoted(patterns.title(owner.entry.text) for owner in self.owners)
        return f"{names} at {bias_label(self.bias)}: {self.what}"


def try_on(routing: Routing, text: str) -> list[Span]:
    """Marked stretches in order, none overlapping. Offsets count code points."""
    if len(text) > MAX_CHARACTERS:
        raise LtbiasError(f"Try at most {MAX_CHARACTERS:,} characters at a time.")
    places = sorted(_places(routing, text), key=lambda place: place[:2])
    spans = sorted(
        _listed_uses(routing.plan, text, places),
        key=lambda span: (span.mark is Mark.SLIPS, span.start - span.end),
    )
    words = [match.span() for match in WORD.finditer(text)]
    starts, ends = [start for start, _ in words], [end for _, end in words]
    for place in places:
        touched = words[bisect_right(ends, place.start) : bisect_left(starts, place.end)]
        start, end = place.start, place.end
        if touched and not is_unspaced(text[start:end]):
            start, end = touched[0][0], touched[-1][1]
        start += len(text[start:end]) - len(text[start:end].lstrip(" ") or text[start:end])
        whole_token = (place.end == end and place.start >= start - 1) or not touched
        named = any(
            not owner.stems and (whole_token or owner.entry.mode is Mode.CONTAINING)
            for owner in place.owners
        )
        meant = place.meant or named or fold(text[start:end]) in routing.ledger
        spans.append(Span(start, end, Mark.MEANT if meant else Mark.COLLATERAL, place.why))
    return sorted(_first_come(spans, len(text)))


def _first_come(spans: list[Span], length: int) -> Iterator[Span]:
    taken = bytearray(length)
    for span in spans:
        if span.start < span.end and not any(taken[span.start : span.end]):
            taken[span.start : span.end] = b"\x01" * (span.end - span.start)
            yield span


def _listed_uses(plan: Plan, text: str, places: list[_Place]) -> Iterator[Span]:
    """Each place where an entry, or an inflection that it leaves out, is written."""
    by_offset = {at: place for place in reversed(places) for at in range(place.start, place.end)}
    entries = [planned.entry for planned in plan.entries]
    wider = [replace(entry, inflect=True) for entry in entries if _may_inflect(entry)]
    for match in Matcher(entries, plan.profile.protected, plan.language).find(text):
        start, end, planned = match.start, match.end, plan.by_key[match.entry.key]
        place = next((by_offset[at] for at in range(start, end) if at in by_offset), None)
        if place is None and (what := _found_by(planned, text[start:end])):
            place = _Place(start, end, [planned], planned.entry.bias, what)
        if place:
            yield Span(start, end, Mark.MEANT, place.why)
        else:
            yield Span(start, end, Mark.SLIPS, _why_not(planned, text[start:end]))
    for start, end, entry in Matcher(wider, plan.profile.protected, "en").find(text):
        if not any(at in by_offset for at in range(start, end)):
            why = f"“{entry.text}”: its other endings are not covered"
            if fold(text[start:end]) != fold(entry.text.strip()):
                yield Span(start, end, Mark.SLIPS, why)


def _found_by(planned: EntryPlan, written: str) -> str:
    """What catches a match that holds no biased token or banned string."""
    if planned.watched or planned.repaired:
        return "the relay" if planned.watched else "repair"
    entry = planned.entry
    as_typed = planned.regex and (
        not entry.inflect or Matcher([replace(entry, inflect=False)]).find(written)
    )
    return "the server's regular expression" if as_typed else ""


def _may_inflect(entry: Entry) -> bool:
    return entry.mode is Mode.WORD and not entry.inflect and bool(WORD.fullmatch(entry.text))


def _why_not(planned: EntryPlan, written: str) -> str:
    name = f"“{patterns.title(planned.entry.text)}”"
    if planned.status is Status.NO_EFFECT or planned.reason is Skip.ONLY_ASKED:
        return f"{name}: not stopped here, because {planned.reason}"
    if planned.reach is not None or planned.reason is Skip.OTHER_WORDINGS:
        return f"{name}: this wording is not among those that go out"
    for form in planned.forms:
        if form.text.strip() == written and form.reason:
            reason = planned.reason if form is planned.forms[0] else form.reason
            return f"{name}: this form gets through, because {reason}"
    return f"{name}: written like this, it uses none of the biased tokens"


def _places(routing: Routing, text: str) -> Iterator[_Place]:
    plan = routing.plan
    owners: defaultdict[int | str, list[EntryPlan]] = defaultdict(list)
    for planned in plan.entries:
        for token in () if planned.reason in IDS_MISS else planned.tokens:
            owners[token].append(planned)
        for string in planned.strings:
            owners[string].append(planned)
    if plan.vocabulary and plan.biases:
        for token, start, end in token_spans(plan.vocabulary, text):
            if token in owners:
                what = f"token {visible(plan.vocabulary.piece(token))} ({token})"
                meant = routing.ledger.is_meant(token)
                yield _Place(start, end, owners[token], plan.biases[token], what, meant)
        for token in plan.vocabulary.special.intersection(owners):
            name, what = plan.vocabulary.piece(token), f"special token {token}"
            for start in _find_all(name, text):
                yield _Place(start, start + len(name), owners[token], plan.biases[token], what)
    if rule := plan.abilities.strings:
        compared = rule.fold(text.replace("İ", "I") if rule is StringRule.SUBSTRING else text)
        for string in plan.strings:
            for start in _find_all(rule.fold(string), compared):
                end = min(len(text), start + len(string))
                spaced = text[start - 1 : start] == " "
                written = text[start - 1 : end] if spaced else text[start:end]
                if routing.setting.string_bans.stops(string, written, rule):
                    bias = owners[string][0].entry.bias  # antislop's strings have weights
                    yield _Place(start, end, owners[string], bias, f"string ban “{string}”")


def _find_all(needle: str, text: str) -> Iterator[int]:
    start = text.find(needle)
    while start >= 0:
        yield start
        start = text.find(needle, start + len(needle))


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
