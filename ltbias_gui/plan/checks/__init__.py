"""Every way in which a plan can miss what the user meant. Each check yields problems."""

from __future__ import annotations

from ltbias_gui.plan.checks import boosts, damage, gaps, upkeep
from ltbias_gui.plan.problem import Problem
from ltbias_gui.plan.result import Plan


def find_problems(plan: Plan) -> list[Problem]:
    checks = (*damage.CHECKS, *boosts.CHECKS, *gaps.CHECKS, *upkeep.CHECKS)
    return [problem for check in checks for problem in check(plan)]
