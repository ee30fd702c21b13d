"""Say what an export leaves out, in lines that a person can read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from ltbias_gui.plan.result import Plan, Skip

_EXAMPLES = 8


def loss(what: str, texts: Iterable[str], limit: int | None = None) -> tuple[str, ...]:
    """One line that names each text, or no line if there are none."""
    names = list(dict.fromkeys(texts))
    if not names:
        return ()
    listed = ", ".join(_quoted(name) for name in names[:limit])
    more = f" and {len(names) - limit:,} more" if limit and len(names) > limit else ""
    return (f"{what}: {listed}{more}.",)


def partial_loss(what: str, texts: Iterable[str]) -> tuple[str, ...]:
    """Like `loss`, for entries that still go out: a few examples are enough."""
    return loss(what, texts, _EXAMPLES)


def plan_losses(plan: Plan) -> tuple[str, ...]:
    """Whole entries come first, and every one of them is named."""
    entries: dict[str, list[str]] = defaultdict(list)
    named = set()
    forms: dict[str, list[str]] = defaultdict(list)
    caps: dict[str, str] = {
        Skip.OVER_CAP: f"over the limit of {plan.abilities.max_ids} ids",
        Skip.OVER_STRING_CAP: f"over the limit of {plan.abilities.max_strings} string bans",
    }
    # An entry may have several reasons. It is named once, under the cap if that is one of them.
    for item in sorted(plan.left_out, key=lambda item: item.reason not in caps):
        reason = caps.get(item.reason, item.reason)
        if not item.whole:
            forms[reason] += (re.sub("^ ", "␣", form) for form in item.forms)
        elif item.entry not in named:
            named.add(item.entry)
            entries[reason].append(item.entry)
    lines: list[str] = []
    for reason, texts in entries.items():
        lines += loss(f"Left out ({reason})", texts)
    for reason, texts in forms.items():
        lines += partial_loss(f"Some spellings left out ({reason})", texts)
    return tuple(lines)


def _quoted(text: str) -> str:
    return "“" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + "”"
