"""Reading a list from a file, for every command that takes one."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.formats.read.reading import Choices
from ltbias_gui.library import importing
from ltbias_gui.profile import DEFAULT_BIAS, Entry, Profile


def file_profile(args: Namespace, path: Path) -> tuple[Profile, bool]:
    """The file as a profile that is not stored, and whether it was one already."""
    numbers, encoding = getattr(args, "numbers", None), getattr(args, "encoding", None)
    reading = read_file(path, Choices(getattr(args, "bias", DEFAULT_BIAS), numbers, None, encoding))
    for note in reading.notes:
        print(note, file=sys.stderr)
    entries = importing.chosen_entries(reading, getattr(args, "list", ()))
    if not entries and not reading.profile:
        raise LtbiasError(f"{path} has no entries.")
    name = reading.profile.name if reading.profile else path.stem
    return importing.new_profile(reading, entries, name), bool(reading.profile)


def file_entries(args: Namespace, path: Path) -> tuple[Entry, ...]:
    """Its rows as `import` would add them, with their source and tags."""
    return file_profile(args, path)[0].entries
