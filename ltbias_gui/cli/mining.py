"""The mine and packs commands."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from ltbias_gui.cli.arguments import (
    ENCODING,
    Command,
    count,
    option,
    repeated,
    switch,
)
from ltbias_gui.cli.common import answer, open_workspace, say, stored
from ltbias_gui.library import mining
from ltbias_gui.library.profiles import profiles
from ltbias_gui.mining import packs
from ltbias_gui.mining.values import Finding


def mine(args: Namespace) -> None:
    workspace = open_workspace()
    library = workspace.library
    if args.ignore:
        mining.ignore(library, args.ignore)
    name = args.profile or args.tune
    profile = stored(workspace, name) if name else None
    tuned = stored(workspace, args.tune) if args.tune else None
    request = mining.MiningRequest(
        args.paths, args.top, args.by_model, args.character, args.encoding
    )
    results = mining.search(workspace, request, profile)
    say(*results.chats.notes)
    if results.replies:
        library.settings.set(chats=[str(path.expanduser().resolve()) for path in args.paths])
    if tuned and (counts := mining.count_for_tuning(workspace, request, tuned, results.offered)):
        profiles.save(library, tuned, replace(tuned, chat_counts=counts))

    def fields(found: Finding) -> dict[str, object]:
        if not (row := results.prospects.get(found.text)):
            return asdict(found)
        listed = found.text in results.listed
        return asdict(found) | {"status": row.status, "collateral": row.rate, "listed": listed}

    def line(found: Finding) -> str:
        text = f"{found.count:>6,} {found.ratio:>7,.0f}×  {found.kind:<12}  {found.text}"
        if found.text in results.listed:
            return f"{text}  [already listed]"
        if not (row := results.prospects.get(found.text)):
            return text
        also = f"; also stops {row.collateral}" if row.collateral else ""
        return f"{text}  [{row.note}{also}]"

    data = {
        "candidates": list(map(fields, results.findings)),
        "constructions": list(map(fields, results.constructions)),
        "replies": results.replies,
        "skipped": results.chats.skipped,
    }
    if results.trend:
        data |= {"helps": results.trend.helps, "verdict": results.trend.verdict}
        say(f"Does it help? {results.trend.verdict}")
    answer(args, data, map(line, results.offered))


def list_packs(args: Namespace) -> None:
    listed, lines = [], []
    for pack in packs.packs():
        entries = [entry.text for entry in packs.pack_entries(pack.id, "{persona}")]
        listed.append(asdict(pack) | {"entries": entries})
        lines.append(f"{pack.id}\n  {pack.description}")
        if args.entries:
            lines += (f"    {text}" for text in entries)
    answer(args, {"packs": listed}, lines)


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
            option("--profile", "say what would work there, and if it helps", metavar="PROFILE"),
            option("--tune", "let these chats tune this profile's plan", metavar="PROFILE"),
            repeated("--ignore", "TEXT", "never offer this again"),
            ENCODING,
        ),
    ),
    Command(
        "packs", list_packs, "list the starter packs", (switch("--entries", "and what each holds"),)
    ),
)
