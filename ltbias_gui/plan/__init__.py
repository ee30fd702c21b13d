"""Profile plus vocabulary gives ids, string bans, collateral and warnings."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ltbias_gui.plan.planner import Planner

__all__ = ["Planner"]


def __getattr__(name: str) -> object:
    """The window imports this package for its result types, and should not pay for the planner."""
    if name == "Planner":
        from ltbias_gui.plan.planner import Planner

        return Planner
    raise AttributeError(name)
