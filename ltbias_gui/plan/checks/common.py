"""Pieces that the checks share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ltbias_gui.plan.problem import Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan, Plan
from ltbias_gui.profile import Override
from ltbias_gui.text.wording import quoted


def about(
    entries: Sequence[EntryPlan], code: str, severity: Severity, message: str, fix: Fix
) -> Problem:
    return Problem(code, severity, message, fix, keys(entries))


def keys(entries: Iterable[EntryPlan]) -> tuple[str, ...]:
    return tuple(planned.entry.key for planned in entries)


def names(entries: Iterable[EntryPlan]) -> str:
    return quoted(planned.entry.text for planned in entries)


def setting_all(label: str, entries: Iterable[EntryPlan], **fields: Any) -> Fix:
    return Fix(label, changes=dict.fromkeys(keys(entries), fields))


def tick(plan: Plan, planned: EntryPlan, token: int, *, on: bool) -> tuple[str, Override]:
    return planned.entry.key, Override(token, plan.vocabulary.piece(token), on)
