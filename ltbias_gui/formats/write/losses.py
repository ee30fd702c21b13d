"""What an export leaves out, entry by entry."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ltbias_gui.plan.result import Plan, Skip, Status


class Loss(NamedTuple):
    entry: str
    """Its text."""
    status: Status
    """`NO_EFFECT` if it is left out, `PARTLY` if only some of it is."""
    reason: str
    """A clause that can follow "because"."""


def loss(reason: str, texts: Iterable[str]) -> tuple[Loss, ...]:
    return tuple(Loss(text, Status.NO_EFFECT, reason) for text in texts)


def partial_loss(reason: str, texts: Iterable[str]) -> tuple[Loss, ...]:
    return tuple(Loss(text, Status.PARTLY, reason) for text in texts)


def plan_losses(plan: Plan) -> tuple[Loss, ...]:
    abilities = plan.abilities
    caps: dict[Skip | None, str] = {
        Skip.OVER_CAP: f"it is over the limit of {abilities.max_ids} ids",
        Skip.OVER_STRING_CAP: f"it is over the limit of {abilities.max_strings} string bans",
    }
    if abilities.max_string_tokens:
        caps[Skip.OVER_STRING_CAP] += f" or {abilities.max_string_tokens} tokens in them"
    return tuple(
        Loss(planned.entry.text, planned.status, caps.get(planned.reason, planned.reason or ""))
        for planned in plan.entries
        if planned.status is not Status.WORKS
    )


def worst_first(losses: Iterable[Loss]) -> tuple[Loss, ...]:
    """Each entry once, under its worst loss."""
    worst: dict[str, Loss] = {}
    for each in sorted(losses, key=lambda each: each.status is Status.PARTLY):
        worst.setdefault(each.entry, each)
    return tuple(worst.values())
