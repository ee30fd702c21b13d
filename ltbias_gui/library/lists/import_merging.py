"""Adding imported rows to the entries that a profile has."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ltbias_gui.profile import Entry, new_key


class Conflict(NamedTuple):
    """Two rows aim at the same thing with different biases, or only one of them is on."""

    kept: Entry
    other: Entry


@dataclass(frozen=True)
class MergedEntries:
    entries: tuple[Entry, ...]
    """The result: the existing entries in their order, then the added ones."""
    added: tuple[Entry, ...]
    duplicates: tuple[Entry, ...]
    """Incoming rows that say nothing new."""
    conflicts: tuple[Conflict, ...]


def merge(
    existing: Sequence[Entry], incoming: Sequence[Entry], *, replace: bool = False
) -> MergedEntries:
    """Among `incoming` the last row wins, as in SillyTavern, unless it is switched off.

    An existing entry wins over that row, or with `replace` takes its bias and its switch and
    keeps the rest: its key, tags, note and the user's overrides.
    """
    rivals: dict[tuple[object, ...], list[Entry]] = {}
    for entry in incoming:
        rivals.setdefault(_aim(entry), []).append(entry)
    entries = list(existing)
    places = {_aim(entry): place for place, entry in enumerate(existing)}
    keys = {entry.key for entry in existing}
    duplicates: list[Entry] = []
    conflicts: list[Conflict] = []
    for aim, rows in rivals.items():
        winner = len(rows) - 1
        if not rows[winner].enabled:
            winner = max((n for n, row in enumerate(rows) if row.enabled), default=winner)
        place = places.get(aim)
        if place is None:
            kept = rows.pop(winner)
            if kept.key in keys:  # a shared profile, imported again after an edit
                kept = dataclasses.replace(kept, key=new_key())
            keys.add(kept.key)
            entries.append(kept)
        else:
            kept = old = entries[place]
            if replace and not _agree(old, new := rows[winner]):
                kept = entries[place] = dataclasses.replace(old, bias=new.bias, enabled=new.enabled)
                rows[winner] = old
        for row in rows:
            if _agree(kept, row):
                duplicates.append(row)
            else:
                conflicts.append(Conflict(kept, row))
    added = tuple(entries[len(existing) :])
    return MergedEntries(tuple(entries), added, tuple(duplicates), tuple(conflicts))


def _aim(entry: Entry) -> tuple[object, ...]:
    """The same ids mean one thing as a phrase and another as separate tokens."""
    return (entry.identity, entry.sequence and len(entry.ids) > 1)


def _agree(one: Entry, other: Entry) -> bool:
    return one.bias == other.bias and one.enabled == other.enabled
