"""The tidy command."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ltbias_gui.cli.arguments import ENCODING, PROFILE, Command, choice, option, switch
from ltbias_gui.cli.common import answer, open_workspace, say, stored
from ltbias_gui.library.profiles import profiles, tidying
from ltbias_gui.library.profiles.tidying import Reason
from ltbias_gui.text.wording import counted, quoted


def tidy(args: Namespace) -> None:
    workspace = open_workspace()
    profile = stored(workspace, args.profile)
    review = tidying.review(workspace, profile, args.chats, args.encoding)
    say(*review.notes)
    found = [each for each in review.suggestions if not args.only or each.reason in args.only]
    after = tidying.tidied(profile, found if args.only else tidying.safe(found))
    lines = [f"{quoted((e.text for e in each.entries), 2)}. {each.outcome}" for each in found]
    change = f"{counted(len(profile.entries), 'entry', 'entries')} to {len(after.entries):,}"
    if not found:
        lines = ["There is nothing to tidy."]
    elif args.apply:
        profiles.save(workspace.library, profile, after)
        lines.append(f"Saved “{profile.name}”, from {change}.")
    else:
        lines.append(f"Nothing was changed. With --apply it goes from {change}.")
    if not args.only and Reason.UNUSED in tidying.by_reason(found):
        lines.append("Entries that aren't in your chats are switched off only with --only unused.")
    data = [
        {
            "code": each.reason,
            "entries": [entry.text for entry in each.entries],
            "instead": each.instead.text if each.instead else None,
        }
        for each in found
    ]
    answer(args, {"suggestions": data, "applied": args.apply and bool(found)}, lines)


COMMANDS = (
    Command(
        "tidy",
        tidy,
        "find repeats, redundant entries and variants",
        (
            PROFILE,
            switch("--apply", "make the changes"),
            choice("--only", Reason, "only this kind", action="append", default=[]),
            option("--chats", "to find what never occurs", type=Path, action="append", default=[]),
            ENCODING,
        ),
    ),
)
