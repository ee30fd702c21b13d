"""The mine and packs commands."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from ltbias_gui.cli.arguments import (
    Command,
    count,
    option,
    repeated,
)
from ltbias_gui.cli.common import answer, open_workspace, say, stored
from ltbias_gui.library import mining
from ltbias_gui.mining import packs


def mine(args: Namespace) -> None:
    workspace = open_workspace()
    if args.ignore:
        mining.ignore(workspace.library, args.ignore)
    profile = stored(workspace, args.tune) if args.tune else None
    request = mining.Request(args.paths, args.top, args.by_model, args.character, bool(profile))
    found = mining.mine(workspace, request, profile)
    say(*found.chats.notes)
    if profile and found.counts:
        workspace.library.profiles.save(profile, replace(profile, chat_counts=found.counts))
    data = {
        "candidates": [asdict(candidate) for candidate in found.candidates],
        "replies": found.replies,
        "skipped": found.chats.skipped,
    }
    lines = (f"{c.count:>6,} {c.ratio:>7,.0f}×  {c.kind:<6}  {c.text}" for c in found.candidates)
    answer(args, data, lines)


def list_packs(args: Namespace) -> None:
    lines = (f"{pack.id}\n  {pack.description}" for pack in packs.packs())
    answer(args, {"packs": [asdict(pack) for pack in packs.packs()]}, lines)


COMMANDS = (
    Command(
        "mine",
        mine,
        "find clichés in chats",
        (
            option("paths", "chats, text or folders", nargs="+", type=Path, metavar="PATH"),
            option("--top", type=count, default=100),
            option("--by-model", "only this model's replies", default="", metavar="NAME"),
            option("--character", "only this character's replies", default="", metavar="NAME"),
            option("--tune", "let these chats tune this profile's plan", metavar="PROFILE"),
            repeated("--ignore", "TEXT", "never offer this again"),
        ),
    ),
    Command("packs", list_packs, "list the starter packs"),
)
