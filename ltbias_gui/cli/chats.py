"""The mine and packs commands."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict, replace

from ltbias_gui.cli.common import answer, open_bench, say, stored
from ltbias_gui.library import curating
from ltbias_gui.mining import packs


def mine(args: Namespace) -> None:
    bench = open_bench()
    if args.ignore:
        curating.ignore(bench.library, args.ignore)
    profile = stored(bench, args.tune) if args.tune else None
    request = curating.Request(args.paths, args.top, args.by_model, args.character, bool(profile))
    found = curating.mine(bench, request, profile)
    say(*found.chats.notes)
    if profile and found.counts:
        bench.library.profiles.save(profile, replace(profile, chat_counts=found.counts))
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
