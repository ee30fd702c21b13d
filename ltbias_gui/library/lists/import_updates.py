"""What a list or pack would change in a profile, the first time and each time it comes again.

The profile remembers each row as its author had it. So a difference is either the author's,
and is offered, or the user's, and stays.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

from ltbias_gui.profile import Entry, ImportedList, ImportedRow, Profile, identity_of, new_key

PASTED = "Pasted list"
_SURE_OVERLAP = 10
"""Rows that a list of another name must share with an earlier one to be its next version."""


class RowState(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    GONE = "gone"
    """The author took it out, and the user has left it as it was."""
    YOURS = "kept as you have it"
    DECLINED = "left out before"
    """The user removed it, or did not take it."""
    SAME = "listed already"


class RowUpdate(NamedTuple):
    state: RowState
    entry: Entry
    """As the list has it now. For a row that is gone, the profile's entry."""
    mine: Entry | None = None
    was: ImportedRow | None = None


class ListUpdate(NamedTuple):
    record: ImportedList
    """The list's name and how it was read. `apply` fills in the rows, and stores it unless it is
    a short paste, which could not be told again."""
    earlier: ImportedList | None
    rows: tuple[RowUpdate, ...]

    def having(self, *states: RowState) -> list[RowUpdate]:
        return [row for row in self.rows if row.state in states]

    def keys(self, *states: RowState) -> set[str]:
        return {entry.key for state, entry, _, _ in self.rows if state in states}

    @property
    def has_news(self) -> bool:
        return bool(self.having(RowState.NEW, RowState.CHANGED, RowState.GONE))

    @property
    def summary(self) -> str:
        """Such as "2 new, 1 changed, 130 listed already"."""
        counts = Counter(row.state for row in self.rows)
        return ", ".join(f"{counts[state]:,} {state}" for state in RowState if counts[state])

    def apply(self, profile: Profile, taken: Collection[str] | None = None) -> Profile:
        """`taken` has the keys of the rows to add, change or remove; by default, of those that
        are new or changed. The others are remembered as declined."""
        taken = self.keys(RowState.NEW, RowState.CHANGED) if taken is None else taken
        entries, source = {entry.key: entry for entry in profile.entries}, self.record.source
        remembered = []
        for state, entry, mine, was in self.rows:
            key, is_taken = was.key if was else "", entry.key in taken
            if state is RowState.GONE and is_taken:
                entries.pop(key, None)
                continue
            if is_taken and mine is None:
                added = replace(entry, key=new_key()) if entry.key in entries else entry
                key = added.key
                entries[key] = added
            elif is_taken and mine and mine.key in entries:
                fields = _offered(entry, mine, was if state is RowState.CHANGED else None)
                entries[mine.key] = replace(entries[mine.key], **fields)
            if self.earlier and key in entries and entries[key].source == self.earlier.source:
                entries[key] = replace(entries[key], source=source)
            row = ImportedRow(entry.text, entry.mode, entry.bias, entry.enabled, key)
            remembered.append(was if was and state is RowState.GONE else row)
        profile = profile.with_entries(entries.values())
        if source == PASTED and len(remembered) < _SURE_OVERLAP:
            return profile
        replaced = (self.earlier.source,) if self.earlier else ()
        others = (each for each in profile.imports if each.source not in (source, *replaced))
        return replace(profile, imports=(*others, replace(self.record, rows=tuple(remembered))))


def compare(
    profile: Profile, entries: Sequence[Entry], record: ImportedList, unsure: Sequence[Entry] = ()
) -> ListUpdate:
    """`entries` are the list's rows now. Its `unsure` rows count if they were taken before."""
    earlier = earlier_import(profile, entries or unsure, record.source)
    before = {identity_of(row.text, row.mode): row for row in earlier.rows} if earlier else {}
    by_key = {entry.key: entry for entry in profile.entries}
    by_aim = {_aim(entry): entry for entry in profile.entries}
    rows, names = [], set(map(_name, entries if unsure else ()))
    taken_before = (
        entry for entry in unsure if _name(entry) in before and _name(entry) not in names
    )
    for entry in without_repeats([*entries, *taken_before]):
        was = before.pop(_name(entry), None)
        mine = by_key.get(was.key if was else "") or by_aim.get(_aim(entry))
        rows.append(RowUpdate(_state(entry, mine, was), entry, mine, was))
    still_listed = {row.mine.key for row in rows if row.mine}
    for was in before.values():
        mine = by_key.get(was.key)
        if mine and mine.key not in still_listed and _is_untouched(mine, was):
            rows.append(RowUpdate(RowState.GONE, mine, mine, was))
    return ListUpdate(record, earlier, tuple(rows))


def earlier_import(profile: Profile, entries: Sequence[Entry], source: str) -> ImportedList | None:
    """The earlier version of this list. It is told by its rows, since files get renamed."""
    records = (*profile.imports, *_unrecorded(profile, source))
    names = set(map(_name, entries)) if any(record.rows for record in records) else set()
    best, most = None, 0
    for record in records:
        common = len(names & {identity_of(row.text, row.mode) for row in record.rows})
        is_renamed = common >= max(_SURE_OVERLAP, 0.7 * len(record.rows), 0.5 * len(names))
        if common > most and (record.source == source != PASTED or is_renamed):
            best, most = record, common
    return best


def without_repeats(entries: Iterable[Entry]) -> list[Entry]:
    """Among repeated rows the last that is on wins, as in SillyTavern."""
    kept: dict[tuple[object, ...], Entry] = {}
    for entry in entries:
        if kept.setdefault(_aim(entry), entry).enabled <= entry.enabled:
            kept[_aim(entry)] = entry
    return list(kept.values())


def _unrecorded(profile: Profile, source: str) -> list[ImportedList]:
    """Formats 1 and 2 kept only each entry's source, so the author's strengths are unknown."""
    if any(record.source == source for record in profile.imports):
        return []
    entries = (entry for entry in profile.entries if entry.source == source)
    rows = tuple(ImportedRow(e.text, e.mode, None, e.enabled, e.key) for e in entries)
    return [ImportedList(source, rows)]


def _state(entry: Entry, mine: Entry | None, was: ImportedRow | None) -> RowState:
    if mine is None:
        return RowState.DECLINED if was else RowState.NEW
    if was and was.key == mine.key and was.bias is not None and _offered(entry, mine, was):
        return RowState.CHANGED
    is_same = _name(entry) == _name(mine) and not _offered(entry, mine, None)
    return RowState.SAME if is_same else RowState.YOURS


def _offered(entry: Entry, mine: Entry, was: ImportedRow | None) -> dict[str, Any]:
    """The fields in which the list differs from the user's entry. With `was`, only those that
    the user has not set."""
    return {
        name: getattr(entry, name)
        for name in ("bias", "enabled")
        if getattr(entry, name) != getattr(mine, name)
        and (was is None or getattr(was, name) == getattr(mine, name))
    }


def _is_untouched(mine: Entry, was: ImportedRow) -> bool:
    has_choices = mine.overrides or mine.spared or mine.own
    return mine.text == was.text and was.bias in (None, mine.bias) and not has_choices


def _name(entry: Entry) -> tuple[str, ...]:
    return identity_of(entry.text, entry.mode)


def _aim(entry: Entry) -> tuple[object, ...]:
    """The same ids mean one thing as a phrase and another as separate tokens."""
    return (entry.identity, entry.sequence and len(entry.ids) > 1)
