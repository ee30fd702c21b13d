"""From a file or a paste to a profile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import Numbers, Reading, merge, read_file, read_text
from ltbias_gui.profile import MAX_NAME, Entry, Profile
from ltbias_gui.text.languages import guess_language

if TYPE_CHECKING:
    from ltbias_gui.library.workspace import Workspace


def read(workspace: Workspace, source: Path | str, bias: float, numbers: Numbers | None) -> Reading:
    """A path is a file; a string is pasted text."""
    if isinstance(source, Path):
        return read_file(source, bias=bias, numbers=numbers)
    return read_text(source, bias=bias, numbers=numbers)


def chosen_entries(reading: Reading, names: Sequence[str]) -> tuple[Entry, ...]:
    """The rows of the named lists; of all lists if none is named."""
    known = [found.name for found in reading.lists]
    if unknown := [name for name in names if name not in known]:
        raise LtbiasError(f"There is no list “{unknown[0]}”. The lists are: {', '.join(known)}.")
    lists = [found for found in reading.lists if not names or found.name in names]
    return tuple(entry for found in lists for entry in found.entries)


def new_profile(
    reading: Reading, entries: Sequence[Entry], name: str, like: Profile | None = None
) -> Profile:
    """A shared ltbias profile comes in whole. Any other list gets the model of `like`."""
    name = name.strip()[:MAX_NAME] or "Imported"
    if reading.profile:
        return replace(reading.profile, name=name, last_export=None)
    merged = merge((), entries).entries
    language = guess_language(entry.text for entry in merged)
    made = Profile(name, model=reading.model, language=language, entries=merged)
    if like is None:
        return made
    return replace(
        made,
        model=like.model,
        model_vocabulary=like.model_vocabulary,
        tokenizer=like.tokenizer,
        destination=like.destination,
    )
