"""Entries that don't work here: one problem for each cause, with what would make them work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.checks.common import about, names, setting_all, switching_off
from ltbias_gui.plan.problem import PROMPT_TEXT, RELAY, Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan, Plan, Skip, Status
from ltbias_gui.plan.routing import Routing
from ltbias_gui.profile import BAN, STRING_BAN_BIAS, Entry, Mode
from ltbias_gui.text import expressions, patterns
from ltbias_gui.text.wording import counted, quoted

_CAPS = (Skip.OVER_CAP, Skip.OVER_STRING_CAP)
_TOLD_ELSEWHERE = (
    *_CAPS,
    Skip.OVERRIDDEN,
    Skip.OPPOSED,
    Skip.NO_SUCH_ID,
    Skip.FOREIGN_ID,
    Skip.NO_TOKENIZER,
    Skip.UNKNOWN_COST,
    Skip.BAD_PATTERN,
)


def shortfalls(routing: Routing, *, relay: bool) -> Iterator[Problem]:
    """`relay` says whether the user could put the relay in front of the destination."""
    plan = routing.plan
    mistyped = [*_bad_patterns(plan), *_taken_literally(plan)]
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
        yield about(mild, "string-ban-offer", Severity.WARNING, message, fix)
    offered = {planned.entry.key for planned in mild}
    if lost := [planned for planned in lost if planned.entry.key not in offered]:
        yield _skipped(plan, lost, relay=relay)
    yield from _over_cap(plan, relay=relay)


def _would_work_as_a_ban(routing: Routing, entry: Entry) -> bool:
    if not routing.plan.abilities.strings or not STRING_BAN_BIAS < entry.bias < 0:
        return False
    (planned,) = routing.with_entry(replace(entry, bias=BAN)).plan.entries
    return planned.status is Status.WORKS and not planned.forms[0].token


def _cure(entries: list[EntryPlan], *, relay: bool) -> Fix:
    return RELAY if relay and any(p.relay_would_help for p in entries) else PROMPT_TEXT


def _skipped(plan: Plan, lost: list[EntryPlan], *, relay: bool) -> Problem:
    fix = _cure(lost, relay=relay)
    if plan.abilities.strings_ignored:
        message = (
            f"The server can't rewind {plan.profile.model or 'this model'}, so it ignores string "
            f"bans, and {names(lost)} can still be written."
        )
        return about(lost, "strings-ignored", Severity.WARNING, message, fix)
    reason, count = Counter(planned.reason for planned in lost).most_common(1)[0]
    example = next(planned for planned in lost if planned.reason is reason)
    because = f"because {reason}"
    if count < len(lost):
        because = f"mostly for the same reason as {names([example])}: {reason}"
    message = f"Nothing reaches the usual form of {names(lost)}, {because}."
    return about(lost, "skipped", Severity.WARNING, message, fix)


def _over_cap(plan: Plan, *, relay: bool) -> Iterator[Problem]:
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
        severity = Severity.WARNING if lost else Severity.INFO
        yield about(lost or cut, "over-cap", severity, message, _cure(cut, relay=relay))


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
        yield about(bad, "bad-pattern", Severity.WARNING, message, switching_off(bad))


def _taken_literally(plan: Plan) -> Iterator[Problem]:
    texts = [p for p in plan.entries if p.entry.mode in (Mode.WORD, Mode.EXACT)]
    meant = {p.entry.key: pattern for p in texts if (pattern := patterns.offered(p.entry.text))}
    if found := [planned for planned in texts if planned.entry.key in meant]:
        message = (
            f"{names(found)} is matched letter for letter, and no model writes that. As the "
            f"pattern {quoted(meant.values())}, each gap stands for one to five words."
        )
        yield about(found, "literal-pattern", Severity.WARNING, message, _as_patterns(meant))
    words = [planned for planned in texts if planned.entry.mode is Mode.WORD]
    if found := [planned for planned in words if expressions.looks_like_regex(planned.entry.text)]:
        written = {planned.entry.key: _between_slashes(planned.entry.text) for planned in found}
        valid = not any(map(_refusal, written.values()))
        message = f"{names(found)} looks like a regular expression, but is matched as plain text."
        fix = _as_patterns(written) if valid else switching_off(found)
        yield about(found, "regex", Severity.WARNING, message, fix)


def _between_slashes(text: str) -> str:
    return text if expressions.is_expression(text) else f"/{text.strip()}/i"


def _as_patterns(texts: dict[str, str]) -> Fix:
    changes = {key: {"text": text, "mode": Mode.PATTERN} for key, text in texts.items()}
    return Fix(f"Make {counted(len(texts), 'pattern')}", changes=changes)
