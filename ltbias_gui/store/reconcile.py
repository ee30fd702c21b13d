"""Carry one edit over to a profile that somebody else changed in the meantime."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, TypeVar

from ltbias_gui.profile import Entry, Profile

_Value = TypeVar("_Value", Entry, Profile)
_SETS = ("protected", "includes", "tags", "overrides")


def reconcile(before: Profile, after: Profile, current: Profile) -> Profile:
    """`current` with the edit that turned `before` into `after`.

    Entries are followed by key and merged field by field. Where both sides set the same field,
    the edit wins, being the later one. An entry that one side changed and the other deleted stays.
    """
    if current is before:
        return after
    old = {entry.key: entry for entry in before.entries}
    new = {entry.key: entry for entry in after.entries}
    entries = []
    for entry in current.entries:
        if entry.key in old and entry.key in new:
            entries.append(_fields(old[entry.key], new[entry.key], entry))
        elif entry.key in new or entry != old.get(entry.key):
            entries.append(entry)
    present = {entry.key for entry in current.entries}
    for place, entry in enumerate(after.entries):
        if entry.key not in present and entry != old.get(entry.key):
            entries.insert(place + max(0, len(present) - len(old)), entry)
    return _fields(before, replace(after, entries=before.entries), current).with_entries(entries)


def _fields(before: _Value, after: _Value, current: _Value) -> _Value:
    if before == after:
        return current
    changes: dict[str, Any] = {}
    for name in (item.name for item in fields(current)):
        old, new, now = getattr(before, name), getattr(after, name), getattr(current, name)
        if old != new:
            changes[name] = _items(old, new, now) if name in _SETS and now != old else new
    return replace(current, **changes)


def _items(old: tuple[Any, ...], new: tuple[Any, ...], now: tuple[Any, ...]) -> tuple[Any, ...]:
    kept = [item for item in now if item in new or item not in old]
    return (*kept, *(item for item in new if item not in old and item not in kept))
