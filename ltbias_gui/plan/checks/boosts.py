"""Positive biases: loops, and fixed sets of answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ltbias_gui.plan.checks.common import error, names, setting_all, tip, warning
from ltbias_gui.plan.problem import TEST_SERVER, Problem
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Route
from ltbias_gui.profile import bias_label
from ltbias_gui.text.wording import quoted

_LOOPS_FROM = 8.0
_GENTLE = 3.0


def loops(routing: Routing) -> Iterator[Problem]:
    plan = routing.plan
    strong = [p for p in plan.entries if p.entry.bias >= _LOOPS_FROM and p.tokens]
    if strong := [planned for planned in strong if planned.entry.text not in plan.labels]:
        message = (
            f"A bias is added at every step, so with a boost this strong the model is likely to "
            f"write {names(strong)} over and over."
        )
        fix = setting_all(f"Lower to {bias_label(_GENTLE)}", strong, bias=_GENTLE)
        yield warning("boost-loops", strong, message, fix)


def answer_set(routing: Routing) -> Iterator[Problem]:
    labels = [p for p in routing.plan.entries if p.entry.text in routing.plan.labels and p.tokens]
    if not labels:
        return
    uses = Counter(token for planned in labels for token in planned.tokens)
    shared = [planned for planned in labels if any(uses[token] > 1 for token in planned.tokens)]
    cut = [p for p in labels if p.forms[0].route is Route.FIRST and p not in shared]
    if shared:
        message = (
            f"The answers {names(shared)} start with the same token, so a bias can't tell them "
            "apart. Reword them so that each starts differently."
        )
        fix = setting_all("Keep only the first", shared[1:], enabled=False)
        yield error("labels-share-token", shared, message, fix)
    if cut:
        pieces = quoted(routing.setting.vocabulary.piece(planned.tokens[0]) for planned in cut)
        message = (
            f"{names(cut)} is more than one token, so the answer will read only {pieces}. That "
            "tells the answers apart; for whole words, choose shorter ones."
        )
        yield warning("label-not-one-token", cut, message, TEST_SERVER)
    message = (
        f"{names(labels)} at +100 act as a fixed set of answers. Set max_tokens to 1 and read the "
        "answer from its first token; with more, the model repeats them. Structured output (a JSON "
        "schema or a grammar) is the stricter tool."
    )
    yield tip("labels", labels, message, TEST_SERVER)


CHECKS = (answer_set, loops)
