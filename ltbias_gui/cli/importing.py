"""The import command."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ltbias_gui.cli.arguments import INFLECT, NAME, PLANNING, READING, Command, option, switch
from ltbias_gui.cli.common import open_workspace, say, store, stored, tokenizer_key, with_flags
from ltbias_gui.cli.import_source import choices_of, say_how_read
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.lists import import_preview, import_updates, importing
from ltbias_gui.library.lists.import_updates import ListUpdate, RowState
from ltbias_gui.library.models import models
from ltbias_gui.profile import Entry, bias_label
from ltbias_gui.text.wording import counted


def import_file(args: Namespace) -> None:
    workspace = open_workspace()
    before = stored(workspace, args.into) if args.into else None
    found = import_preview.read_for(workspace, args.file, choices_of(args), before)
    reading = found.reading
    say_how_read(args, reading)
    entries = importing.chosen_entries(reading, args.list)
    if not entries and not reading.profile:
        raise LtbiasError(f"{args.file} has no entries, so nothing was imported.")
    entries = importing.tagged(entries, args.tag)
    name = importing.name_for(reading, args.file) if args.name is None else args.name
    profile = before or importing.empty_profile(reading, name)
    update = found.compare(profile, entries)
    states = [RowState.NEW, RowState.CHANGED, *([RowState.GONE] if args.remove_gone else [])]
    if reading.profile and not before:
        profile = profile.with_entries(entries)
    else:
        profile = update.apply(profile, update.keys(*states))
    profile = with_flags(workspace, args, profile)
    if args.ids_from:
        key = tokenizer_key(workspace, args.ids_from)
        profile = models.naming_ids(workspace, profile, key).apply(profile)
    if before or not reading.profile:
        _say_changes(args, update, entries)
    if warning := found.warning(row.entry for row in update.having(RowState.NEW)):
        say(f"common-entry: {warning}")
    for other in () if before else workspace.library.profiles.listing().profiles:
        if import_updates.earlier_import(other, entries, found.record.source):
            say(f"“{other.name}” has an earlier import of this list. --into brings it up to date.")
    store(workspace, args, before, profile)


def _say_changes(args: Namespace, update: ListUpdate, entries: tuple[Entry, ...]) -> None:
    if repeats := len(entries) - len(import_updates.without_repeats(entries)):
        say(f"Left out {counted(repeats, 'repeat')}. Of each, the last one that is on counts.")
    if update.earlier:
        say(f"Since the last import: {update.summary}.")
    for state, entry, mine, _ in update.rows:
        if mine and state in (RowState.CHANGED, RowState.YOURS):
            say(f"{state}: {_described(mine)}; the list has {_described(entry)}")
        elif update.earlier and state in (RowState.NEW, RowState.GONE):
            say(f"{state}: {_described(entry)}")
    if update.having(RowState.GONE) and not args.remove_gone:
        say("What is gone from the list stays in the profile, unless you add --remove-gone.")


def _described(entry: Entry) -> str:
    return f"“{entry.text}” " + (f"at {bias_label(entry.bias)}" if entry.enabled else "off")


COMMANDS = (
    Command(
        "import",
        import_file,
        "make a profile of a file, or bring one up to date with it",
        (
            option("file", type=Path),
            NAME,
            option("--into", "merge into this profile", metavar="PROFILE"),
            switch("--remove-gone", "remove the rows that the list no longer has"),
            option("--ids-from", "turn bare ids into text with this tokenizer", metavar="T"),
            INFLECT,
            *READING,
            *PLANNING,
        ),
    ),
)
