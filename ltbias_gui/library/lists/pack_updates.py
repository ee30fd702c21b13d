"""Adding a starter pack to a profile, and offering its next version."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from ltbias_gui.library.lists.import_updates import ListUpdate, RowState, compare
from ltbias_gui.mining import packs
from ltbias_gui.plan.problem import Fix, Problem, Severity
from ltbias_gui.profile import Entry, ImportedList, ImportedRow, Mode, Profile
from ltbias_gui.text import patterns
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.wording import counted, quoted

_NEWS = (RowState.NEW, RowState.CHANGED, RowState.GONE)


def with_pack(profile: Profile, id: str, *, own: bool = False) -> Profile:
    """With the pack as it is now. Where the profile has it already, the user's edits stay."""
    entries = [replace(entry, own=own) for entry in packs.pack_entries(id, profile.persona)]
    wanted = _NEWS if _holds(profile, id) else (*_NEWS, RowState.DECLINED)
    profile = _with_record(profile, id)
    update = compare(profile, entries, ImportedList(id))
    return update.apply(profile, update.keys(*wanted))


def offers(profile: Profile) -> Iterator[Problem]:
    """One for all the packs that have changed since the profile took them."""
    outdated = {
        pack: update
        for pack in packs.packs()
        if not pack.needs_persona and (update := _update(profile, pack.id)) and update.has_news
    }
    if not outdated:
        return
    updated = profile
    for pack in outdated:
        updated = with_pack(updated, pack.id)
    new, gone = (
        sum(len(update.having(state)) for update in outdated.values())
        for state in (RowState.NEW, RowState.GONE)
    )
    message = (
        f"There is a new version of {quoted(pack.title for pack in outdated)}. It adds "
        f"{counted(new, 'entry', 'entries')} and takes out {gone:,}. Your own edits stay."
    )
    yield Problem("pack-update", Severity.INFO, message, _as_fix(profile, updated))


def _holds(profile: Profile, id: str) -> bool:
    return any(entry.source == id for entry in profile.entries)


def _update(profile: Profile, id: str) -> ListUpdate | None:
    if not _holds(profile, id):
        return None
    return compare(_with_record(profile, id), packs.pack_entries(id), ImportedList(id))


def _with_record(profile: Profile, id: str) -> Profile:
    """Formats 1 and 2 don't say what the pack held, so it is looked up in the earlier versions.

    A row that the user deleted or edited keeps out the rows that have taken its place.
    """
    earlier = packs.earlier_versions(id)
    if not earlier or not _holds(profile, id) or any(id == old.source for old in profile.imports):
        return profile
    held = {entry.identity: entry for entry in profile.entries if entry.source == id}
    current = {entry.identity: entry for entry in packs.pack_entries(id)}
    version = max(
        (tuple(current.values()), *reversed(earlier)),
        key=lambda rows: sum(row.identity in held for row in rows),
    )
    rows, widened = [], []
    for was in version:
        mine, now = held.get(was.identity), current.get(was.identity)
        if now or (mine and _is_as_it_came(mine, was)):
            rows.append(_row(was, mine.key if mine else ""))
        else:
            rows += (_row(entry, "") for entry in _successors(id, was.text, was.mode, was.bias))
        if mine and now and mine.inflect == was.inflect:
            widened.append(replace(mine, inflect=now.inflect))
    # A row that is still there outweighs a deleted one with the same successor.
    record = ImportedList(id, tuple(sorted(rows, key=lambda row: bool(row.key))))
    return replace(profile.updating(widened), imports=(*profile.imports, record))


def _is_as_it_came(mine: Entry, was: Entry) -> bool:
    return replace(mine, key=was.key) == was


def _row(entry: Entry, key: str) -> ImportedRow:
    return ImportedRow(entry.text, entry.mode, entry.bias, entry.enabled, key)


@cache
def _successors(id: str, text: str, mode: Mode, bias: float) -> Sequence[Entry]:
    """Today's rows for the same cliché: those that it catches, and those that catch it."""
    was, found = Entry(text, bias, mode, inflect=True), []
    old = Matcher([was])
    for now in packs.pack_entries(id):
        if (" " in now.text) == (" " in text) and (
            any(map(old.find, _texts(now))) or any(map(Matcher([now]).find, _texts(was)))
        ):
            found.append(now)
    return found


def _texts(entry: Entry) -> Sequence[str]:
    if entry.mode is not Mode.PATTERN:
        return [entry.text]
    pattern = patterns.parse(entry.text)
    return pattern.literals or pattern.examples


def _as_fix(before: Profile, after: Profile) -> Fix:
    old, new = ({entry.key: entry for entry in each.entries} for each in (before, after))
    changes = {
        key: {"bias": entry.bias, "enabled": entry.enabled, "inflect": entry.inflect}
        for key, entry in new.items()
        if entry != old.get(key, entry)
    }
    return Fix(
        "Update",
        settings={"imports": after.imports},
        changes=changes,
        remove=tuple(key for key in old if key not in new),
        add=tuple(entry for key, entry in new.items() if key not in old),
    )
