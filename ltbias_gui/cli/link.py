"""The link command."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ltbias_gui.cli.arguments import Command, option, switch
from ltbias_gui.cli.common import answer, open_workspace, say, stored
from ltbias_gui.library.delivery import linking
from ltbias_gui.text.wording import quoted


def link(args: Namespace) -> int:
    if args.remove and (args.profiles or not args.path):
        args.usage_error("--remove takes SillyTavern's folder, and no profiles")
    workspace = open_workspace()
    if args.remove:
        folder = linking.unlink(workspace.library, Path(args.path).expanduser())
        answer(args, {"removed": str(folder)}, [f"Removed the link from {folder}."])
        return 0
    if args.path:
        profiles = [stored(workspace, name) for name in args.profiles]
        reports = [linking.link(workspace, Path(args.path).expanduser(), profiles)]
    else:
        reports = linking.refresh(workspace)
    lines = [
        f"Linked to {each.folder}: {quoted(each.profiles) if each.profiles else 'no profile yet'}."
        for each in reports
        if not each.failure
    ]
    for report in reports:
        say(*filter(None, (report.failure, *report.warnings)))
    data = {"links": [each._asdict() | {"folder": str(each.folder)} for each in reports]}
    if args.path:
        lines.append(linking.RELOAD)
    answer(args, data, lines if reports else ["Nothing is linked. Give SillyTavern's folder."])
    return int(any(each.failure for each in reports))


COMMANDS = (
    Command(
        "link",
        link,
        "have SillyTavern apply your profiles at each message",
        (
            option("path", "SillyTavern's folder; without it, update the links", nargs="?"),
            option("profiles", "by default all, future ones too", nargs="*", metavar="profile"),
            switch("--remove", "take the link out of that folder"),
        ),
    ),
)
