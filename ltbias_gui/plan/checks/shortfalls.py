"""Entries that don't work here: one problem for each cause, with what would make them work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.checks.common import names, setting_all, switching_off, tip, warning
from ltbias_gui.plan.draft import PACK_SOURCES
from ltbias_gui.plan.problem import PROMPT_TEXT, Fix, Problem
from ltbias_gui.plan.result import IDS_MISS, EntryPlan, Plan, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import BAN, STRING_BAN_BIAS, Entry, Mode
from ltbias_gui.text import expressions, patterns, shorthand

_CAPS = (Skip.OVER_CAP, Skip.OVER_STRING_CAP)
_TOLD_ELSEWHERE = (
    *_CAPS,
    Skip.OVERRIDDEN,
    Skip.OPPOSED,
    Skip.NO_SUCH_ID,
    Skip.FOREIGN_ID,
    Skip.NO_TOKENIZER,
    *IDS_MISS,
    Skip.UNKNOWN_COST,
    Skip.BAD_PATTERN,
    Skip.NOT_ASKED,
)


def shortfalls(routing: Routing, *, relay: Fix | None) -> Iterator[Problem]:
    """`relay` puts the relay in front of the destination, where the user could do that."""
    plan = routing.plan
    mistyped = [*_bad_patterns(plan), *_unmarked_patterns(plan)]
    yield from mistyped
    told = {key for problem in mistyped for key in problem.entries}
    lost = [
        planned
        for planned in plan.entries
        if planned.forms[0].reason and planned.status is not Status.WORKS
        if planned.reason not in _TOLD_ELSEWHERE and planned.entry.key not in told
    ]
    if mild := [planned for planned in lost if _would_work_as_a_ban(routing, planned.entry)]:
        message = (
            f"No token can carry a mild bias for {names(mild)} without hitting other words. "
            "Your server can ban them as text, which stops them completely."
        )
        fix = setting_all("Ban them", mild, bias=BAN)
        yield warning("string-ban-offer", mild, message, fix)
    offered = {planned.entry.key for planned in mild}
    if lost := [planned for planned in lost if planned.entry.key not in offered]:
        yield _skipped(plan, lost, relay=relay)
    yield from _over_cap(plan, relay=relay)


def _would_work_as_a_ban(routing: Routing, entry: Entry) -> bool:
    if entry.source in PACK_SOURCES:
        return False  # it is mild because stories need it now and then
    if not routing.plan.abilities.strings or not STRING_BAN_BIAS < entry.bias < 0:
        return False
    planned = routing.if_it_works(replace(entry, bias=BAN))
    return planned is not None and not planned.forms[0].token


def _cure(entries: list[EntryPlan], *, relay: Fix | None) -> Fix:
    return relay if relay and any(p.relay_would_help for p in entries) else PROMPT_TEXT


def _skipped(plan: Plan, lost: list[EntryPlan], *, relay: Fix | None) -> Problem:
    fix = _cure(lost, relay=relay)
    ((reason, _),) = Counter(planned.reason for planned in lost).most_common(1)
    if reason is Skip.NO_REWIND:
        message = (
            f"The server can't rewind {plan.profile.model or 'this model'}, so it ignores string "
            f"bans, and {names(lost)} can still be written."
        )
        return warning("strings-ignored", lost, message, fix)
    example = names([next(planned for planned in lost if planned.reason is reason)])
    message = f"{example} gets through, because {reason}."
    if len(lost) > 1:
        message = f"{len(lost):,} entries fall short here. For example, {message}"
    return warning("skipped", lost, message, fix)


def _over_cap(plan: Plan, *, relay: Fix | None) -> Iterator[Problem]:
    caps = (plan.abilities.max_ids, plan.abilities.max_strings)
    for reason, cap, unit in zip(_CAPS, caps, ("ids", "string bans"), strict=True):
        cut = [p for p in plan.entries if any(form.reason is reason for form in p.forms)]
        if not cut:
            continue
        lost = [planned for planned in cut if planned.reason is reason]
        message = f"At most {cap:,} {unit} can go out, so the most valuable are kept. "
        if lost:
            message += f"That is not enough for {names(lost)}."
        else:
            message += f"Only rarer forms of {names(cut)} are left out."
        yield (warning if lost else tip)("over-cap", lost or cut, message, _cure(cut, relay=relay))


def _refusal(text: str) -> str:
    try:
        patterns.check(text)
    except LtbiasError as error:
        return str(error)
    return ""


def _bad_patterns(plan: Plan) -> Iterator[Problem]:
    if bad := [planned for planned in plan.entries if planned.reason is Skip.BAD_PATTERN]:
        message = _refusal(bad[0].entry.text) or f"{names(bad[:1])} is too slow."
        if len(bad) > 1:
            message += f" {names(bad[1:])} can't be used either."
        yield warning("bad-pattern", bad, message, switching_off(bad))


def _unmarked_patterns(plan: Plan) -> Iterator[Problem]:
    """Stored words that would be read as a pattern if they were typed today."""
    meant = {
        planned.entry.key: text
        for planned in plan.entries
        if planned.entry.mode is Mode.WORD and (text := _as_pattern(planned.entry.text.strip()))
    }
    if found := [plan.by_key[key] for key in meant]:
        regex = all(map(expressions.is_expression, meant.values()))
        message = f"No model writes {names(found)} letter for letter. Is it meant as a pattern?"
        first = meant[found[0].entry.key]
        label = f"Make it the pattern “{first}”" if len(found) == 1 else "Make them patterns"
        changes = {key: {"text": text, "mode": Mode.PATTERN} for key, text in meant.items()}
        code = "regex" if regex else "literal-pattern"
        yield warning(code, found, message, Fix(label, changes=changes))


def _as_pattern(text: str) -> str:
    try:
        pattern, is_pattern = shorthand.resolved(text)
    except LtbiasError:
        return ""
    return pattern if is_pattern else ""
