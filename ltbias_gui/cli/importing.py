"""The import command."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ltbias_gui.cli.arguments import NAME, PLANNING, READING, Command, option
from ltbias_gui.cli.common import open_workspace, say, store, stored, tokenizer_key, with_flags
from ltbias_gui.cli.import_source import read_aloud
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.lists import importing
from ltbias_gui.library.lists.import_merging import merge
from ltbias_gui.library.models import models
from ltbias_gui.profile import bias_label
from ltbias_gui.text.wording import counted


def import_file(args: Namespace) -> None:
    workspace = open_workspace()
    reading = read_aloud(args, args.file)
    entries = importing.chosen_entries(reading, args.list)
    if not entries and not reading.profile:
        raise LtbiasError(f"{args.file} has no entries, so nothing was imported.")
    tags = [importing.source_tag(reading, args.file), *args.tag]
    entries = importing.labelled(reading, entries, args.file, tags)
    before = stored(workspace, args.into) if args.into else None
    merged = merge(before.entries if before else (), entries)
    if before:
        profile = before.with_entries(merged.entries)
    else:
        profile = importing.new_profile(reading, entries, importing.name_for(reading, args.file))
        profile = profile if args.name is None else replace(profile, name=args.name)
    profile = with_flags(workspace, args, profile)
    if args.ids_from:
        profile = models.naming_ids(
            workspace, profile, tokenizer_key(workspace, args.ids_from)
        ).apply(profile)
    if merged.duplicates and not reading.profile:
        say(f"Left out {counted(len(merged.duplicates), 'repeat')}.")
    for conflict in merged.conflicts if before or not reading.profile else ():
        kept, other = bias_label(conflict.kept.bias), bias_label(conflict.other.bias)
        say(f"“{conflict.kept.text}” is listed at {kept} and at {other}; kept {kept}.")
    store(workspace, args, before, profile)


COMMANDS = (
    Command(
        "import",
        import_file,
        "make a profile of a file",
        (
            option("file", type=Path),
            NAME,
            option("--into", "merge into this profile", metavar="PROFILE"),
            option("--ids-from", "turn bare ids into text with this tokenizer", metavar="T"),
            *READING,
            *PLANNING,
        ),
    ),
)
