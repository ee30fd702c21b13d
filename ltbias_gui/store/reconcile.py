"""Bring together edits that were made apart: by two writers, or in a sync tool's copy."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, TypeVar

from ltbias_gui.profile import Entry, Profile, new_key

_Value = TypeVar("_Value", Entry, Profile)
_SETS = ("protected", "includes", "characters", "tags", "overrides", "spared")


def reconcile(before: Profile, after: Profile, current: Profile) -> Profile:
    """`current` with the edit that turned `before` into `after`.

    Entries are followed by key and merged field by field. Where both sides set the same field,
    the edit wins, being the later one. An entry that one side changed and the other deleted stays,
    and a word that both sides added is listed once.
    """
    if current == before:
        return after
    old = {entry.key: entry for entry in before.entries}
    new = {entry.key: entry for entry in after.entries}
    present = {entry.key for entry in current.entries}
    added = {e.identity: e for e in after.entries if e.key not in old and e.key not in present}
    entries = []
    for entry in current.entries:
        if entry.key in old and entry.key in new:
            entries.append(_fields(old[entry.key], new[entry.key], entry))
        elif entry.key not in old and (twin := added.pop(entry.identity, None)):
            entries.append(_combined(entry, twin))
            present.add(twin.key)
        elif entry.key in new or entry != old.get(entry.key):
            entries.append(entry)
    shift = max(0, len(current.entries) - len(old))
    for place, entry in enumerate(after.entries):
        if entry.key not in present and entry != old.get(entry.key):
            entries.insert(place + shift, entry)
    return _fields(before, replace(after, entries=before.entries), current).with_entries(entries)


def united(older: Profile, newer: Profile) -> Profile:
    """All that either holds, with the newer one's settings. No common ancestor is known, so
    nothing counts as deleted."""
    theirs = {entry.identity: entry for entry in older.entries}
    keys = {entry.key for entry in newer.entries}
    entries = [_combined(theirs.pop(e.identity, e), e, key=e.key) for e in newer.entries]
    entries += [replace(e, key=new_key()) if e.key in keys else e for e in theirs.values()]
    return replace(
        newer,
        entries=tuple(entries),
        protected=_items((), older.protected, newer.protected),
        includes=_items((), older.includes, newer.includes),
        characters=_items((), older.characters, newer.characters),
        imports=tuple({each.source: each for each in older.imports + newer.imports}.values()),
        persona=newer.persona or older.persona,
    )


def _combined(earlier: Entry, later: Entry, key: str = "") -> Entry:
    """One entry for two of the same word: the later one, with the notes and tags of both."""
    note = later.note if earlier.note in later.note else f"{earlier.note} {later.note}".strip()
    tags = _items((), earlier.tags, later.tags)
    return replace(later, note=note, tags=tags, key=key or earlier.key)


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
    removed, known = set(old) - set(new), {*old, *now}
    return (*(item for item in now if item not in removed), *(i for i in new if i not in known))
