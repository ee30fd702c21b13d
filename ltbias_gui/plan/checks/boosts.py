"""Positive biases: loops, and fixed sets of answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ltbias_gui.plan.checks.common import about, names, setting_all, tick
from ltbias_gui.plan.problem import Action, Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan, Plan
from ltbias_gui.profile import FORCE, Mode, bias_label

_LOOPS_FROM = 8.0
_GENTLE = 3.0


def _labels(plan: Plan) -> list[EntryPlan]:
    """Two or more forced entries can only be meant as a set of answers."""
    forced = [p for p in plan.entries if p.entry.bias == FORCE and p.forms[0].ids]
    forced = [planned for planned in forced if planned.entry.mode is not Mode.CONTAINING]
    return forced if len(forced) > 1 else []


def loops(plan: Plan) -> Iterator[Problem]:
    labels = {planned.entry.key for planned in _labels(plan)}
    strong = [p for p in plan.entries if p.entry.bias >= _LOOPS_FROM and p.tokens]
    if strong := [planned for planned in strong if planned.entry.key not in labels]:
        yield about(
            strong,
            "boost-loops",
            Severity.WARNING,
            f"A bias is added at every step, so with a boost this strong the model is likely to "
            f"write {names(strong)} over and over.",
            setting_all(f"Lower to {bias_label(_GENTLE)}", strong, bias=_GENTLE),
        )


def answer_set(plan: Plan) -> Iterator[Problem]:
    labels = _labels(plan)
    if not labels:
        return
    firsts = [_first_token(plan, planned) for planned in labels]
    uses = Counter(firsts)
    shared = [planned for planned, first in zip(labels, firsts, strict=True) if uses[first] > 1]
    unsent = [
        (planned, first)
        for planned, first in zip(labels, firsts, strict=True)
        if uses[first] == 1 and first not in planned.tokens
    ]
    if shared:
        yield about(
            shared,
            "labels-share-token",
            Severity.ERROR,
            f"The answers {names(shared)} start with the same token, so a bias can't tell them "
            "apart. Reword them so that each starts differently.",
            setting_all("Keep only the first", shared[1:], enabled=False),
        )
    if unsent:
        owners = [planned for planned, _ in unsent]
        yield about(
            owners,
            "label-not-one-token",
            Severity.WARNING,
            f"{names(owners)} starts with a piece that other words share, so it is not boosted. "
            "For a one-token answer that piece is enough.",
            Fix(
                "Boost the first piece", ticks=tuple(tick(plan, *item, on=True) for item in unsent)
            ),
        )
    yield about(
        labels,
        "labels",
        Severity.INFO,
        f"{names(labels)} at +100 act as a fixed set of answers. Set max_tokens to 1 and read the "
        "answer from its first token; with more, the model repeats them. Structured output (a JSON "
        "schema or a grammar) is the stricter tool.",
        Fix("Test on my server", action=Action.TEST_SERVER),
    )


def _first_token(plan: Plan, planned: EntryPlan) -> int:
    ids = planned.forms[0].ids
    return next((token for token in ids if plan.vocabulary.tokens[token].strip()), ids[0])


CHECKS = (answer_set, loops)
