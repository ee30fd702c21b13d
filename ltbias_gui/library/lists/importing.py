"""From a file or a paste to entries and profiles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import Choices, Group, ImportRow, Reading
from ltbias_gui.library.lists.import_merging import merge
from ltbias_gui.profile import MAX_NAME, Entry, Mode, Profile
from ltbias_gui.text.wording import quoted

PASTED = "Pasted list"
_NAMES_SHOWN = 30


def read(source: Path | str, choices: Choices) -> Reading:
    """A path is a file; a string is pasted text."""
    from ltbias_gui.formats.read import reader  # noqa: PLC0415 (seam)

    if isinstance(source, Path):
        return reader.read_file(source, choices)
    return reader.read_text(source, choices=choices)


def read_job(workspace: object, source: Path | str, choices: Choices) -> Reading:
    """For the preview, whose rows already have their source, also as a tag."""
    reading, groups = read(source, choices), []
    for group in reading.groups:
        entries = (row.entry for row in group.rows)
        tagged = labelled(reading, entries, source, [source_tag(reading, source)])
        rows = (replace(row, entry=entry) for row, entry in zip(group.rows, tagged, strict=True))
        groups.append(group._replace(rows=tuple(rows)))
    return replace(reading, groups=tuple(groups))


def name_for(reading: Reading, source: Path | str) -> str:
    if reading.profile:
        return reading.profile.name
    return _printable(source.stem) if isinstance(source, Path) else PASTED


def source_tag(reading: Reading, source: Path | str) -> str:
    """The file's name. What ltbias wrote comes back as it was."""
    return name_for(reading, source) if isinstance(source, Path) and not reading.is_own else ""


def rows_of(group: Group) -> list[ImportRow]:
    """What the user gets by picking a group: all but the rows with a doubt of their own."""
    return [row for row in group.rows if not row.doubt]


def chosen_entries(reading: Reading, names: Sequence[str]) -> tuple[Entry, ...]:
    """The named lists, doubtful or not; with no names, all that is beyond doubt."""
    known = [group.name for group in reading.groups]
    if unknown := [name for name in names if name not in known]:
        raise LtbiasError(f"There is no list “{unknown[0]}”. It has {list_names(reading.groups)}.")
    groups = [group for group in reading.groups if group.name in names]
    return tuple(row.entry for g in groups for row in rows_of(g)) if names else reading.entries


def list_names(groups: Iterable[Group]) -> str:
    return quoted((group.name for group in groups), _NAMES_SHOWN) or "no lists"


def labelled(
    reading: Reading,
    entries: Iterable[Entry],
    source: Path | str,
    tags: Iterable[str] = (),
    *,
    inflect: bool = False,
) -> tuple[Entry, ...]:
    """With their source, and the tags and inflections that the user asked for."""
    name = _printable(source.name) if isinstance(source, Path) else PASTED
    added = [tag.strip() for tag in tags if tag.strip()]
    return tuple(
        replace(
            entry,
            source=entry.source if reading.is_own else name,
            tags=tuple(dict.fromkeys((*entry.tags, *added))),
            inflect=entry.inflect or (inflect and entry.mode is Mode.WORD),
        )
        for entry in entries
    )


def new_profile(
    reading: Reading, entries: Sequence[Entry], name: str, like: Profile | None = None
) -> Profile:
    """A shared ltbias profile keeps its settings. Any other list gets the model of `like`."""
    name = " ".join(name.split())[:MAX_NAME] or "Imported"
    if reading.profile:
        return replace(
            reading.profile, name=name, entries=tuple(entries), last_export=None, shared_list=""
        )
    made = Profile(name, model=reading.model, entries=merge((), entries).entries)
    if like is None:
        return made
    return replace(
        made,
        model=like.model,
        model_vocabulary=like.model_vocabulary,
        tokenizer=like.tokenizer,
        destination=like.destination,
    )


def as_profile(reading: Reading, path: Path, names: Sequence[str] = ()) -> Profile:
    """A file that stands where a profile's name could."""
    entries = chosen_entries(reading, names)
    if not entries and not reading.profile:
        raise LtbiasError(f"{path} has no entries.")
    return new_profile(reading, labelled(reading, entries, path), name_for(reading, path))


def _printable(name: str) -> str:
    """A file's name need not be Unicode."""
    return name.encode(errors="replace").decode()
