"""Reading a list from a file, for every command that takes one."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import Choices, Numbers, Reading
from ltbias_gui.library.lists import importing
from ltbias_gui.profile import Entry, Profile


def choices_of(args: Namespace) -> Choices:
    flags = vars(args)
    commas = {"split": True, "keep": False}.get(flags.get("commas") or "")
    numbers = Numbers(flags["numbers"]) if flags.get("numbers") else None
    inflect = flags.get("inflect") or None
    return Choices(flags.get("bias"), numbers, commas, flags.get("encoding"), inflect)


def say_how_read(args: Namespace, reading: Reading) -> None:
    """Prints what was assumed, with the flags that would change it."""
    choices = choices_of(args)
    lines = list(reading.notes)
    if reading.encoding and not choices.encoding:
        lines.append("If its letters look wrong, name another encoding with --encoding.")
    if reading.question and reading.numbers:
        lines.append("If the numbers mean something else, say so with --numbers.")
    if reading.commas and choices.commas is None:
        lines.append("Lines were split at their commas. To keep each whole, add --commas keep.")
    elif reading.commas is False and choices.commas is None:
        lines.append("Lines with commas were kept whole. To split them, add --commas split.")
    if not vars(args).get("list") and (
        doubtful := [g for g in reading.groups if g.doubt and g.name]
    ):
        lines.append(f"--list NAME takes one that was left out: {importing.list_names(doubtful)}.")
    for line in lines:
        print(line, file=sys.stderr)


def file_profile(args: Namespace, path: Path) -> tuple[Profile, bool]:
    """The file as a profile that is not stored, and whether it was one already."""
    reading = importing.read(path, choices_of(args))
    say_how_read(args, reading)
    return importing.as_profile(reading, path, getattr(args, "list", ())), bool(reading.profile)


def file_entries(args: Namespace, path: Path) -> tuple[Entry, ...]:
    """Every row that is beyond doubt, repeats too."""
    reading = importing.read(path, choices_of(args))
    say_how_read(args, reading)
    entries = importing.chosen_entries(reading, args.list)
    if reading.groups and not entries:
        raise LtbiasError(f"Nothing in {path} is clearly a list of phrases.")
    return importing.tagged(entries, args.tag)
