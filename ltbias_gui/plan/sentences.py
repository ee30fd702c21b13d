"""An entry's status in words: a few for its row, and one true sentence for the inspector."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ltbias_gui.plan.result import EntryPlan, Skip
from ltbias_gui.plan.statuses import Route, Status
from ltbias_gui.plan.views import Hit
from ltbias_gui.profile import STRING_BAN_BIAS
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import visible

_NOTES = {
    Skip.PROTECTED: "protected word",
    Skip.OVERRIDDEN: "unticked",
    Skip.OPPOSED: "opposed",
    Skip.OVER_CAP: "over the limit",
    Skip.OVER_STRING_CAP: "over the limit",
    Skip.NO_TOKENIZER: "needs tokenizer",
    Skip.WRONG_TOKENIZER: "wrong tokenizer",
    Skip.NOT_ASKED: "not in the prompt",
    Skip.BAD_PATTERN: "bad pattern",
}
"""Causes that the user would look into before turning to the relay."""


def note(planned: EntryPlan, *, relay: bool) -> str:
    if planned.reason is Skip.ONLY_ASKED:
        return "asked for in the prompt"
    if planned.repaired:
        return "repaired afterwards"
    if planned.reason is Skip.OTHER_WORDINGS and planned.reach:
        return f"{_percent(planned.reach)} of uses"
    if planned.status is not Status.NO_EFFECT:
        return planned.status.label
    if planned.reason in _NOTES:
        return _NOTES[planned.reason]
    return "needs the relay" if relay and planned.relay_would_help else planned.status.label


def outcome(
    planned: EntryPlan,
    piece: Callable[[int], str],
    because: str,
    innocent: Sequence[Hit],
    *,
    relay: bool,
) -> str:
    """Whether it is stopped, how, and what goes with it."""
    effect = _effect(planned.entry.bias)
    cure = " The relay would do it." if relay and planned.relay_would_help else ""
    if planned.status is Status.NO_EFFECT:
        return f"Not {effect} here, because {because}.{cure}"
    if planned.reason is Skip.ONLY_ASKED:
        asked = "Asked for in the prompt text, which the model may or may not heed."
        return f"{asked}{_about_reach(planned, 'The wordings that it names')}"
    if planned.repaired:
        return "Repaired afterwards: your model is asked to rewrite each sentence that holds it."
    how = _how(planned, piece)
    if planned.collateral is None:
        beside = "What else goes with it is unknown."
    elif innocent:
        words = [hit.word for hit in innocent]
        beside = f"So {'is' if len(words) == 1 else 'are'} {quoted(words[:3], 3)}"
        beside += ", among others." if len(words) > 3 else "."
    else:
        beside = "No other word goes with it."
    beside += _about_reach(planned, "The wordings that go out")
    if planned.status is Status.WORKS:
        return f"{effect.capitalize()} by {how}. {beside}"
    if planned.reason is Skip.OTHER_WORDINGS:
        return f"Partly {effect}, by {how}. {beside} Other wordings get through.{cure}"
    missed = next((form.text for form in planned.forms if form.reason and form.share), "")
    subject = f"“{visible(missed)}” is left out" if missed else "It falls short"
    return f"Partly {effect}, by {how}. {beside} {subject}, because {because}.{cure}"


def _about_reach(planned: EntryPlan, subject: str) -> str:
    return f" {subject} are {_percent(planned.reach)} of its uses." if planned.reach else ""


def _percent(share: float) -> str:
    """An estimate, so to the nearest twentieth."""
    return f"about {max(1, round(share * 20)) * 5}%"


def _effect(bias: float) -> str:
    if abs(bias) >= -STRING_BAN_BIAS:
        return "stopped" if bias < 0 else "forced"
    return "made rarer" if bias < 0 else "made commoner"


def _how(planned: EntryPlan, piece: Callable[[int], str]) -> str:
    form = next((form for form in planned.forms if not form.reason), None)
    if form is None or form.route is Route.STRING:
        others = (
            f" and {len(planned.strings) - 1:,} more"
            if planned.reach and planned.strings[1:]
            else ""
        )
        return f"the server's string ban “{form.string if form else planned.strings[0]}”{others}"
    if form.token is None:
        return "the relay" if form.route is Route.RELAY else "the server's regular expression"
    if not planned.stems and len(planned.tokens) > 1:
        return counted(len(planned.tokens), "token")
    name = "token" if form.route is Route.WHOLE else form.route
    backed = " and the relay" if planned.watched else ""
    return f"its {name} {visible(piece(form.token))}{backed}"
