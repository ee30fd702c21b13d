"""What the plan leaves out, and the ways around it that remain."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ltbias_gui.plan.checks.common import about, names, setting_all
from ltbias_gui.plan.problem import Action, Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan, Plan, Route, Skip
from ltbias_gui.profile import BAN, STRING_BAN_BIAS, Entry, Mode
from ltbias_gui.text import english
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import WORD, fold, visible

_PROMPT_TEXT = Fix("Get prompt text", action=Action.PROMPT_TEXT)
_CAPS = (Skip.OVER_CAP, Skip.OVER_STRING_CAP)
_TOLD_ELSEWHERE = (*_CAPS, Skip.UNTICKED, Skip.OPPOSED, Skip.NO_SUCH_ID, Skip.FOREIGN_ID)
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
_ENDINGS = re.compile("l?y|ness|ity|ful|less|ment|ous|ive|al|ish|(at|t)?(ed|ing|ion)s?")
_IN_USE = 0.005
_MOST_SEARCHED = 300


def _suppressed_words(plan: Plan) -> list[tuple[EntryPlan, str]]:
    return [
        (planned, fold(planned.stems[0]))
        for planned in plan.entries
        if planned.entry.mode is Mode.WORD and planned.entry.bias < 0
        if planned.stems and WORD.fullmatch(planned.stems[0])
    ]


def _is_reached(plan: Plan, word: str) -> bool:
    uses = plan.routing.setting.lexicon.tokens_of(word)
    return bool(uses) and max(uses, key=lambda use: use[2])[0] in plan.biases


def skipped(plan: Plan) -> Iterator[Problem]:
    lost = [
        planned
        for planned in plan.entries
        if planned.forms[0].reason and planned.forms[0].reason not in _TOLD_ELSEWHERE
    ]
    if plan.abilities.strings:
        mild = [planned for planned in lost if STRING_BAN_BIAS < planned.entry.bias < 0]
        mild = [p for p in mild if p.stems and p.forms[0].reason is not Skip.PROTECTED]
        if mild:
            yield about(
                mild,
                "string-ban-offer",
                Severity.WARNING,
                f"No token can carry a mild bias for {names(mild)} without hitting other words. "
                "Your destination can ban them as strings, which stops them completely.",
                setting_all("Ban as strings", mild, bias=BAN),
            )
        offered = {planned.entry.key for planned in mild}
        lost = [planned for planned in lost if planned.entry.key not in offered]
    for reason in dict.fromkeys(planned.forms[0].reason for planned in lost):
        group = [planned for planned in lost if planned.forms[0].reason is reason]
        yield about(
            group,
            "skipped",
            Severity.WARNING,
            f"The usual form of {names(group)} is skipped, because {reason}.",
            _PROMPT_TEXT,
        )


def over_cap(plan: Plan) -> Iterator[Problem]:
    caps = (plan.abilities.max_ids, plan.abilities.max_strings)
    for reason, cap, unit in zip(_CAPS, caps, ("ids", "string bans"), strict=True):
        cut = [p for p in plan.entries if any(form.reason is reason for form in p.forms)]
        if not cut:
            continue
        lost = [p for p in cut if not p.tokens and not p.strings]
        message = f"The destination takes {cap:,} {unit}, so the most valuable are kept. "
        if lost:
            message += f"Nothing goes out for {names(lost)}."
        else:
            message += f"Only rarer forms of {names(cut)} are left out."
        severity = Severity.WARNING if lost else Severity.INFO
        yield about(lost or cut, "over-cap", severity, message, _PROMPT_TEXT)


def one_spelling(plan: Plan) -> Iterator[Problem]:
    known = plan.routing.setting.lexicon.rate
    exact = [
        planned
        for planned in plan.entries
        if planned.entry.mode is Mode.EXACT and planned.entry.bias < 0 and planned.tokens
        if known(fold(planned.entry.text.strip())) >= _IN_USE
    ]
    if exact:
        word = exact[0].entry.text.strip()
        other = word.lower() if word[0].isupper() else word.capitalize()
        changes = {p.entry.key: {"mode": Mode.WORD, "text": p.entry.text.strip()} for p in exact}
        yield about(
            exact,
            "one-spelling",
            Severity.INFO,
            f"Only one form of {names(exact)} is biased. Others, such as “{other}”, live on.",
            Fix("Cover every form", changes=changes),
        )


def inflections(plan: Plan) -> Iterator[Problem]:
    if plan.profile.language != "en":
        return
    rate = plan.routing.setting.lexicon.rate
    alive = [
        (planned, others)
        for planned, word in _suppressed_words(plan)
        if not planned.entry.inflect and not planned.strings and planned.entry.text[0].islower()
        if (
            others := [
                w
                for w in english.inflections(word)
                if rate(w) >= _IN_USE and not _is_reached(plan, w)
            ]
        )
    ]
    if alive:
        owners = [planned for planned, _ in alive]
        yield about(
            owners,
            "inflections",
            Severity.INFO,
            f"The model can still write {quoted(w for _, words in alive for w in words)}: "
            f"inflections are off for {names(owners)}.",
            setting_all("Tick inflections", owners, inflect=True),
        )


def other_spellings(plan: Plan) -> Iterator[Problem]:
    if plan.profile.language != "en":
        return
    rate = plan.routing.setting.lexicon.rate
    words = _suppressed_words(plan)
    listed = {word for _, word in words}
    found = {
        other: planned
        for planned, word in words
        for pattern, new in _SPELLINGS
        if (other := pattern.sub(new, word)) not in listed
        if rate(other) and not _is_reached(plan, other)
    }
    yield from _offer_entries(found, "other-spelling", "Another spelling gets past the bias on")


def longer_tokens(plan: Plan) -> Iterator[Problem]:
    lexicon, own = plan.routing.setting.lexicon, plan.routing.ledger
    long_words = (
        (p, word) for p, word in _suppressed_words(plan) if len(word) > 4 and not p.strings
    )
    found = {
        other: planned
        for planned, word in islice(long_words, _MOST_SEARCHED)
        for other, rate in islice(lexicon.spelt_with(word, start=True, end=False), 6)
        if rate >= _IN_USE and fold(other) not in own and not _is_reached(plan, fold(other))
        if _ENDINGS.fullmatch(other[len(word) :]) and len(plan.vocabulary.encode(" " + other)) == 1
    }
    yield from _offer_entries(found, "longer-token", "Longer tokens of their own hold the word")


def _offer_entries(found: dict[str, EntryPlan], code: str, lead: str) -> Iterator[Problem]:
    if found:
        added = tuple(Entry(text, planned.entry.bias) for text, planned in found.items())
        owners = list(found.values())
        message = f"{lead} {names(owners)}: the model can still write {quoted(found)}."
        fix = Fix(f"Add {counted(len(added), 'word')}", add=added)
        yield about(owners, code, Severity.INFO, message, fix)


def other_splits(plan: Plan) -> Iterator[Problem]:
    """A model that wants a word badly enough builds it from smaller pieces."""
    for planned, _ in _suppressed_words(plan):
        form = planned.forms[0]
        if planned.strings or form.route is Route.SKIPPED or form.token is None:
            continue
        piece = plan.vocabulary.piece(form.token)
        for cut in range(len(piece) - 1, 2, -1):
            head = plan.vocabulary.encode(form.text[:cut])
            if len(head) == 1 and head[0] not in plan.biases:
                pieces = [*head, *plan.vocabulary.encode(form.text[cut:])]
                split = " + ".join(visible(plan.vocabulary.piece(token)) for token in pieces)
                yield about(
                    [planned],
                    "other-splits",
                    Severity.INFO,
                    f"A model can build a word from other pieces, such as {split}. That is rare, "
                    "and only a string ban rules it out. A comparison shows whether yours does.",
                    Fix("Test on my server", action=Action.TEST_SERVER),
                )
                return


def synonyms(plan: Plan) -> Iterator[Problem]:
    suppressed = [p for p in plan.entries if p.entry.bias < 0 and p.stems]
    if suppressed:
        message = (
            f"A bias stops words, not ideas: in place of {names(suppressed[:2])} the model may "
            "write a synonym or a near miss. Prompt text speaks to the idea."
        )
        yield Problem("synonyms", Severity.INFO, message, _PROMPT_TEXT)


CHECKS = (
    skipped,
    over_cap,
    one_spelling,
    inflections,
    other_spellings,
    longer_tokens,
    other_splits,
    synonyms,
)
