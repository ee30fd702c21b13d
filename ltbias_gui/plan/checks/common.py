"""Pieces that the checks share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ltbias_gui.plan.problem import Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan
from ltbias_gui.plan.routing import Routing
from ltbias_gui.profile import Override
from ltbias_gui.text import patterns
from ltbias_gui.text.wording import counted, quoted


def _about(
    severity: Severity, code: str, entries: Sequence[EntryPlan], message: str, fix: Fix
) -> Problem:
    return Problem(code, severity, message, fix, keys(entries))


error = partial(_about, Severity.ERROR)
warning = partial(_about, Severity.WARNING)
tip = partial(_about, Severity.INFO)


def keys(entries: Iterable[EntryPlan]) -> tuple[str, ...]:
    return tuple(planned.entry.key for planned in entries)


def names(entries: Iterable[EntryPlan]) -> str:
    return quoted(patterns.title(planned.entry.text) for planned in entries)


def setting_all(label: str, entries: Iterable[EntryPlan], **fields: Any) -> Fix:
    return Fix(label, changes=dict.fromkeys(keys(entries), fields))


def switching_off(entries: Sequence[EntryPlan]) -> Fix:
    label = f"Switch off {counted(len(entries), 'entry', 'entries')}"
    return setting_all(label, entries, enabled=False)


def sparing(routing: Routing, label: str, tokens: Iterable[tuple[EntryPlan, int]]) -> Fix:
    piece = routing.setting.vocabulary.piece
    overrides = ((p.entry.key, Override(token, piece(token), on=False)) for p, token in tokens)
    return Fix(label, overrides=tuple(overrides))
