"""What is left over from another vocabulary."""

from __future__ import annotations

from collections.abc import Iterator

from ltbias_gui.plan.checks.common import error, names, warning
from ltbias_gui.plan.problem import Fix, Problem
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.routing import Routing


def missing_ids(routing: Routing) -> Iterator[Problem]:
    vocabulary = routing.setting.vocabulary
    bad = [
        p for p in routing.plan.entries if any(form.reason is Skip.NO_SUCH_ID for form in p.forms)
    ]
    if bad:
        changes, remove = {}, []
        for planned in bad:
            good = tuple(token for token in planned.entry.ids if vocabulary.bytes_of(token))
            if good and not planned.entry.sequence:
                changes[planned.entry.key] = {"ids": good, "text": str(list(good))}
            else:
                remove.append(planned.entry.key)
        message = (
            f"{vocabulary.label} has ids up to {len(vocabulary) - 1:,}, and {names(bad)} "
            "is not among its tokens. Such ids can stop a server, so they are left out. They "
            "probably come from another model."
        )
        fix = Fix("Remove those ids", changes=changes, remove=tuple(remove))
        yield error("id-out-of-range", bad, message, fix)


def stale_overrides(routing: Routing) -> Iterator[Problem]:
    stale, changes = [], {}
    for planned in routing.plan.entries:
        overrides, piece = planned.entry.overrides, routing.setting.vocabulary.piece
        valid = tuple(each for each in overrides if piece(each.token) == each.piece)
        if routing.plan.vocabulary and valid != overrides:
            stale.append(planned)
            changes[planned.entry.key] = {"overrides": valid}
    if stale:
        message = (
            f"Your ticks on {names(stale)} were made for another vocabulary, so they are not used "
            "here. They apply again if you switch back."
        )
        yield warning("stale-override", stale, message, Fix("Forget those ticks", changes=changes))


CHECKS = (missing_ids, stale_overrides)
