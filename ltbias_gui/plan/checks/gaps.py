"""The ways around a ban that remain."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ltbias_gui.plan import listed_wordings
from ltbias_gui.plan.checks.common import names, setting_all, tip
from ltbias_gui.plan.draft import PACK_SOURCES
from ltbias_gui.plan.problem import Fix, Problem
from ltbias_gui.plan.result import EntryPlan
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.targets import ENDINGS
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english
from ltbias_gui.text.inflections import is_inflected
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import WORD, fold

_SPELLINGS = [
    (re.compile(old), new)
    for old, new in (
        (r"(?<=\w\w\w)our", "or"), (r"(?<=\w\w\w)is(?=e|ing|ation)", "iz"), ("grey", "gray"),
        (r"(?<=\w\w[tb])re$", "er"), (r"(?<=\w\w\we)ll(?=ed|ing|er)", "l"), ("^scep", "skep"),
        (r"(?<=\w\w\w)or", "our"), (r"(?<=\w\w\w)iz(?=e|ing|ation)", "is"), ("gray", "grey"),
        (r"(?<=\w\w[tb])er$", "re"), (r"(?<=\w\w\we)l(?=ed|ing|er)", "ll"), ("^skep", "scep"),
        ("wards$", "ward"), ("ward$", "wards"), ("(?<=mid|ong)st$", ""), ("é", "e"), ("ç", "c"),
    )
]  # fmt: skip
_IN_USE = 0.005
_MOST_SEARCHED = 300


def _suppressed_words(routing: Routing) -> list[tuple[EntryPlan, str]]:
    return [
        (planned, fold(planned.stems[0]))
        for planned in routing.plan.entries
        if planned.entry.mode is Mode.WORD and planned.entry.bias < 0
        if planned.status is not Status.NO_EFFECT
        and planned.entry.source not in PACK_SOURCES
        and not routing.plan.abilities.prompts
        and planned.stems
        and WORD.fullmatch(planned.stems[0])
    ]


def _is_reached(routing: Routing, word: str) -> bool:
    uses = routing.setting.lexicon.tokens_of(word)
    return bool(uses) and max(uses, key=lambda use: use[2])[0] in routing.plan.biases


def one_spelling(routing: Routing) -> Iterator[Problem]:
    known = routing.setting.lexicon.rate
    exact = [
        planned
        for planned in routing.plan.entries
        if planned.entry.mode is Mode.EXACT and planned.entry.bias < 0 and planned.tokens
        if known(fold(planned.entry.text.strip())) >= _IN_USE
    ]
    if exact:
        word = exact[0].entry.text.strip()
        other = word.lower() if word[0].isupper() else word.capitalize()
        changes = {p.entry.key: {"mode": Mode.WORD, "text": p.entry.text.strip()} for p in exact}
        message = f"Only one form of {names(exact)} is biased. Others, such as “{other}”, live on."
        yield tip("one-spelling", exact, message, Fix("Cover every form", changes=changes))


def inflections(routing: Routing) -> Iterator[Problem]:
    if "en" not in routing.plan.languages:
        return
    rate = routing.setting.lexicon.rate
    alive = [
        (planned, others)
        for planned, word in _suppressed_words(routing)
        if not planned.entry.inflect and not planned.strings and planned.entry.text[0].islower()
        if (
            others := [
                w
                for w in english.inflections(word)
                if rate(w) >= _IN_USE and not _is_reached(routing, w)
            ]
        )
    ]
    if alive:
        owners = [planned for planned, _ in alive]
        message = (
            f"The model can still write {quoted(w for _, words in alive for w in words)}: "
            f"other endings are not covered for {names(owners)}."
        )
        fix = setting_all("Cover their endings", owners, inflect=True)
        yield tip("inflections", owners, message, fix)


def other_spellings(routing: Routing) -> Iterator[Problem]:
    if "en" not in routing.plan.languages:
        return
    rate = routing.setting.lexicon.rate
    words = _suppressed_words(routing)
    listed = {word for _, word in words}
    found = {
        other: planned
        for planned, word in words
        for pattern, new in _SPELLINGS
        if (other := pattern.sub(new, word)) not in listed
        if rate(other) and not _is_reached(routing, other)
    }
    yield from _offer_entries(found, "other-spelling", "Another spelling gets past the bias on")


def longer_tokens(routing: Routing) -> Iterator[Problem]:
    lexicon, own = routing.setting.lexicon, routing.ledger
    long_words = (
        (p, word) for p, word in _suppressed_words(routing) if len(word) > 4 and not p.strings
    )
    found = {
        other: planned
        for planned, word in islice(long_words, _MOST_SEARCHED)
        for other, rate in islice(lexicon.spelt_with(word, start=True, end=False), 6)
        if rate >= _IN_USE and fold(other) not in own and not _is_reached(routing, fold(other))
        if ENDINGS.fullmatch(other[len(word) :])
        and len(routing.setting.vocabulary.encode(" " + other)) == 1
    }
    yield from _offer_entries(found, "longer-token", "Longer tokens of their own hold the word")


def _offer_entries(found: dict[str, EntryPlan], code: str, lead: str) -> Iterator[Problem]:
    if found:
        added = tuple(Entry(text, planned.entry.bias) for text, planned in found.items())
        owners = list(found.values())
        message = f"{lead} {names(owners)}: the model can still write {quoted(found)}."
        fix = Fix(f"Add {counted(len(added), 'word')}", add=added)
        yield tip(code, owners, message, fix)


def not_inflected(routing: Routing) -> Iterator[Problem]:
    plan = routing.plan
    plain = [
        planned
        for planned in plan.entries
        if planned.entry.inflect and planned.entry.mode is Mode.WORD and len(planned.stems) == 1
        if not is_inflected(planned.entry.text, plan.language)
        if not listed_wordings.varies(planned.entry, plan.language)
    ]
    if plain:
        message = (
            f"ltbias can't inflect the language of {names(plain)}. List the other forms, or use "
            "a pattern."
        )
        fix = setting_all("Match them as typed", plain, inflect=False)
        yield tip("not-inflected", plain, message, fix)


CHECKS = (one_spelling, inflections, other_spellings, longer_tokens, not_inflected)
