"""How many entries work in an export, and what it leaves out, entry by entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.plan.statuses import Status
from ltbias_gui.text import patterns
from ltbias_gui.text.wording import counted


class Loss(NamedTuple):
    entry: str
    """Its text."""
    status: Status
    """`NO_EFFECT` if it is left out, `PARTLY` if only some of it is."""
    reason: str
    """A clause that can follow "because"."""

    @property
    def title(self) -> str:
        return patterns.title(self.entry).replace("\n", "↵")


class ExportOutcome(NamedTuple):
    working: int
    total: int
    losses: tuple[Loss, ...]
    """The worst first."""

    @property
    def share(self) -> str:
        return f"{self.working:,} of {self.total:,}"


def loss(reason: str, texts: Iterable[str]) -> tuple[Loss, ...]:
    return tuple(Loss(text, Status.NO_EFFECT, reason) for text in texts)


def partial_loss(reason: str, texts: Iterable[str]) -> tuple[Loss, ...]:
    return tuple(Loss(text, Status.PARTLY, reason) for text in texts)


def outcome_of_plan(plan: Plan) -> ExportOutcome:
    abilities = plan.abilities
    caps: dict[Skip | None, str] = {
        Skip.OVER_CAP: counted(abilities.max_ids or 0, "id"),
        Skip.OVER_STRING_CAP: counted(abilities.max_strings or 0, "string ban"),
    }
    if abilities.max_string_tokens:
        caps[Skip.OVER_STRING_CAP] += f" or {abilities.max_string_tokens:,} tokens in them"
    reasons = {skip: f"it is over the limit of {cap}" for skip, cap in caps.items()}
    losses = [
        Loss(planned.entry.text, planned.status, reasons.get(planned.reason, planned.reason or ""))
        for planned in plan.entries
        if planned.status is not Status.WORKS
    ]
    return ExportOutcome(len(plan.entries) - len(losses), len(plan.entries), _worst_first(losses))


def outcome_of_text(total: int, losses: Iterable[Loss]) -> ExportOutcome:
    """Without a plan, an entry counts if any of it goes out, and only its worst loss shows."""
    worst: dict[str, Loss] = {}
    for each in _worst_first(losses):
        worst.setdefault(each.entry, each)
    left_out = sum(each.status is Status.NO_EFFECT for each in worst.values())
    return ExportOutcome(total - left_out, total, tuple(worst.values()))


def _worst_first(losses: Iterable[Loss]) -> tuple[Loss, ...]:
    """Then by reason, the commonest first."""
    listed = list(losses)
    times = Counter(each.reason for each in listed)
    return tuple(sorted(listed, key=lambda e: (e.status is Status.PARTLY, -times[e.reason])))
