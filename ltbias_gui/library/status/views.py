"""The values that the window gets about a whole profile. They load without the planner."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ltbias_gui.library.tokenizer_match import Verdict
from ltbias_gui.plan.problem import Fix, Problem, Severity
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.views import Row
from ltbias_gui.text import patterns
from ltbias_gui.text.wording import quoted


class Headline(NamedTuple):
    text: str
    severity: Severity | None
    """None if all is well."""
    fix: Fix | None
    """The one action that would help most."""


class Overview(NamedTuple):
    profile: str
    """Its key."""
    headline: Headline
    counts: dict[Status, int]
    rows: dict[str, Row]
    """By key, for every entry."""
    verdict: Verdict
    problems: tuple[Problem, ...]
    languages: tuple[str, ...]
    planned: bool
    """There is a tokenizer, and so there can be ids."""
    ids: int
    strings: int
    collateral: float | None
    """Innocent words changed in 10,000: those hit along the way, and everyday entries' own."""
    export_is_stale: bool


class OnModel(NamedTuple):
    """What one entry comes to on one of the user's models."""

    profile: str
    """Its name."""
    model: str
    tokenizer: str
    """Its label; empty if there is none."""
    destination: str
    """Its label."""
    row: Row


def setback(before: Mapping[str, Row], after: Mapping[str, Row]) -> str:
    """Names the entries that work less well after an edit; empty if there are none."""
    order = list(Status)
    worse = [
        patterns.title(row.text)
        for key, row in after.items()
        if (old := before.get(key)) and old.status is not row.status and old.text == row.text
        if row.status is not Status.OFF and order.index(row.status) > order.index(old.status)
    ]
    verb = "works" if len(worse) == 1 else "work"
    return f"After this edit, {quoted(worse)} no longer {verb} as before." if worse else ""
