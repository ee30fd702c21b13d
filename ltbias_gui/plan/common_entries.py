"""Suppressed entries that are everyday language, such as "I", "But" and "more".

They have no collateral, since they hit just what they name, and yet they change every paragraph.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import takewhile

from ltbias_gui.plan import human_fiction
from ltbias_gui.plan.result import EntryPlan, Plan, Skip
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import languages, patterns, spellings
from ltbias_gui.text.wording import quoted, rate_text
from ltbias_gui.text.words import WORD, fold

COMMON = 4.0
"""Uses in 10,000 words from which an entry is everyday language: about once in eight pages."""


def among(entries: Iterable[Entry], language: str = languages.AUTO) -> dict[str, float]:
    """By key, commonest first: the uses per 10,000 words of those that are. It needs no plan."""
    suppressed = [entry for entry in entries if entry.bias < 0]
    if language == languages.AUTO:
        language = spellings.main_language(languages.detect(entry.text for entry in suppressed))
    rates = {entry.key: sum(_uses(entry, language).values()) for entry in suppressed}
    return {key: rates[key] for key in sorted(rates, key=lambda key: -rates[key]) if rates[key]}


def in_plan(plan: Plan, planned: EntryPlan) -> dict[str, float]:
    """The everyday writing that the entry suppresses, with the rate of each way to write it."""
    entry = planned.entry
    if entry.bias >= 0:
        return {}
    if entry.mode is Mode.IDS and plan.vocabulary:
        pieces = map(plan.vocabulary.piece, planned.tokens)
        found = {p: _uses(Entry(p, mode=Mode.EXACT), plan.language).get(p) for p in pieces}
        return {piece: rate for piece, rate in found.items() if rate}
    return _uses(entry, plan.language)


def cost(plan: Plan) -> float:
    """How many words in 10,000 of ordinary writing the plan changes by such entries."""
    changed: dict[str, float] = {}
    for planned in plan.entries:
        if planned.status is Status.NO_EFFECT or planned.reason is Skip.ONLY_ASKED:
            continue
        reached = {form.text for form in planned.forms if not form.reason}
        by_text = planned.watched or planned.repaired or planned.strings or planned.regex
        for written, rate in in_plan(plan, planned).items():
            if by_text or written in reached:
                share = -math.expm1(planned.entry.bias)
                changed[written] = max(changed.get(written, 0), rate * share)
    return sum(changed.values(), 0.0)


def warning(rates: Mapping[str, float]) -> str:
    """For entries' texts with their rates, commonest first."""
    names = quoted((patterns.title(text.strip()) for text in rates), 8)
    text, rate = next(iter(rates.items()))
    uses = f"{rate_text(rate)} times in 10,000 words"
    if len(rates) == 1:
        fact = f"{names} is everyday language: people write it {uses}."
    else:
        fact = f"{names} are everyday language: people write “{text.strip()}” {uses}."
    return f"{fact} Suppressing such words bends ordinary sentences."


def _uses(entry: Entry, language: str) -> dict[str, float]:
    """Nothing unless it is everyday language. Punctuation is a matter of taste."""
    if entry.mode is Mode.IDS or not WORD.search(entry.text):
        return {}
    return _look_up(entry.text, entry.mode, entry.inflect, entry.spared, language)


@lru_cache(maxsize=12_000)
def _look_up(
    text: str, mode: Mode, inflect: bool, spared: tuple[str, ...], language: str
) -> dict[str, float]:
    entry, word = Entry(text, mode=mode, inflect=inflect, spared=spared), fold(text.strip())
    if human_fiction.at_most(entry) >= COMMON and not human_fiction.is_name(word):
        found = human_fiction.uses(entry, language) or {}
        if sum(found.values()) >= COMMON:
            return found
    rate = _commonest(language).get(word) if language != "en" else None
    return {f" {word}": rate} if rate else {}


@cache
def _commonest(language: str) -> dict[str, float]:
    rates = languages.word_list(language, round(1e4 / COMMON), small=True)
    return dict(takewhile(lambda row: row[1] >= COMMON, rates.items()))
