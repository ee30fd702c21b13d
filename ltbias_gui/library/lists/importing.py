"""From a file or a paste to entries and profiles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import Choices, Group, ImportRow, Reading
from ltbias_gui.library.lists import import_updates
from ltbias_gui.library.lists.import_updates import PASTED
from ltbias_gui.profile import MAX_NAME, Entry, Profile
from ltbias_gui.text.typed import can_inflect
from ltbias_gui.text.wording import quoted

_NAMES_SHOWN = 30


def read(source: Path | str, choices: Choices) -> Reading:
    """A path is a file; a string is pasted text. The rows get their source."""
    from ltbias_gui.formats.read import reader  # noqa: PLC0415 (seam)

    if isinstance(source, Path):
        reading = reader.read_file(source, choices)
    else:
        reading = reader.read_text(source, choices=choices)
    name = source_name(source)

    def labelled(row: ImportRow) -> ImportRow:
        entry = row.entry
        inflect = entry.inflect or bool(choices.inflect and can_inflect(entry))
        fields = {"source": entry.source if reading.is_own else name, "inflect": inflect}
        return replace(row, entry=entry.changed(fields))

    groups = (group._replace(rows=tuple(map(labelled, group.rows))) for group in reading.groups)
    return replace(reading, groups=tuple(groups))


def name_for(reading: Reading, source: Path | str) -> str:
    if reading.profile:
        return reading.profile.name
    name = _printable(source.stem) if isinstance(source, Path) else PASTED
    return " ".join(name.split())[:MAX_NAME] or "Imported"


def chosen_entries(reading: Reading, names: Sequence[str]) -> tuple[Entry, ...]:
    """The named lists, doubtful or not; with no names, all that is beyond doubt."""
    known = [group.name for group in reading.groups]
    if unknown := [name for name in names if name not in known]:
        raise LtbiasError(f"There is no list “{unknown[0]}”. It has {list_names(reading.groups)}.")
    rows = (row for group in reading.groups if group.name in names for row in group.rows)
    return tuple(row.entry for row in rows if not row.doubt) if names else reading.entries


def list_names(groups: Iterable[Group]) -> str:
    return quoted(dict.fromkeys(group.name for group in groups), _NAMES_SHOWN) or "no lists"


def tagged(entries: Iterable[Entry], tags: Iterable[str]) -> tuple[Entry, ...]:
    if not (added := [tag.strip() for tag in tags if tag.strip()]):
        return tuple(entries)
    return tuple(replace(e, tags=tuple(dict.fromkeys((*e.tags, *added)))) for e in entries)


def empty_profile(reading: Reading, name: str, like: Profile | None = None) -> Profile:
    """A shared ltbias profile keeps its settings. Any other list gets the set-up of `like`."""
    if reading.profile:
        return replace(reading.profile, name=name, entries=(), last_export=None, shared_list="")
    if like is None:
        return Profile(name, model=reading.model)
    model = ("model", "model_vocabulary", "model_architecture", "tokenizer")
    fields = (*model, "destination", "aim", "max_ids", "max_strings", "persona")
    return Profile(name, **{field: getattr(like, field) for field in fields})


def as_profile(reading: Reading, path: Path, names: Sequence[str] = ()) -> Profile:
    """A file that stands where a profile's name could."""
    entries = chosen_entries(reading, names)
    if not entries and not reading.profile:
        raise LtbiasError(f"{path} has no entries.")
    kept = entries if reading.profile else import_updates.without_repeats(entries)
    return empty_profile(reading, name_for(reading, path)).with_entries(kept)


def source_name(source: Path | str) -> str:
    return _printable(source.name) if isinstance(source, Path) else PASTED


def _printable(name: str) -> str:
    """A file's name need not be Unicode."""
    return name.encode(errors="replace").decode()
