"""Linked profiles: one list for several models.

Each file holds the whole list, so that any of them can be shared, deleted or lost by itself. What
changed in one of them, through ltbias or by hand, is carried over to the others.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.store.reconcile import reconcile

_NOTHING = Profile("Shared list", key="")


class Member(NamedTuple):
    agreed: Profile
    """As ltbias last wrote it, in step with the others."""
    now: Profile


class _Alike:
    """Holds each entry that has the key or the word of one of these."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._marks = {mark for entry in entries for mark in (entry.key, entry.identity)}

    def __contains__(self, entry: Entry) -> bool:
        return bool(self._marks) and (entry.key in self._marks or entry.identity in self._marks)


def is_shared(entry: Entry) -> bool:
    """Ids mean something else to another model, so they always stay with their own."""
    return not entry.own and entry.mode is not Mode.IDS


def unlinked(profile: Profile) -> Profile:
    """With the list as it is now, no longer following the others."""
    entries = tuple(replace(e, own=False) if e.own else e for e in profile.entries)
    return replace(profile, entries=entries, shared_list="")


def newcomer(profile: Profile, past: Iterable[Profile]) -> Member:
    """A file that ltbias has never written here, such as an old backup.

    Only what no `past` version of the list has held is news. The rest may have been deleted since.
    """
    keys, protected, includes = set[str](), set[str](), set[str]()
    for version in past:
        if version.shared_list == profile.shared_list:
            keys.update(entry.key for entry in version.entries)
            protected.update(version.protected)
            includes.update(version.includes)
    known = replace(
        profile,
        entries=tuple(entry for entry in profile.entries if entry.key in keys),
        protected=tuple(word for word in profile.protected if word in protected),
        includes=tuple(key for key in profile.includes if key in includes),
    )
    return Member(known, profile)


def in_step(members: Sequence[Member]) -> list[Profile]:
    """Each profile with the changes of all. The one that ltbias wrote last comes first."""
    shared = _last_agreed([member.agreed for member in members])
    for agreed, now in reversed(members):
        if agreed != now:
            shared = _with_changes(shared, agreed, now)
    return [_following(member.now, shared) for member in members]


def _exceptions(profile: Profile) -> _Alike:
    return _Alike(entry for entry in profile.entries if not is_shared(entry))


def _shared_part(profile: Profile) -> Profile:
    return _with_list(_NOTHING, filter(is_shared, profile.entries), profile)


def _with_list(profile: Profile, entries: Iterable[Entry], source: Profile) -> Profile:
    """With these entries, and all else that belongs to the list as `source` has it."""
    return replace(
        profile,
        entries=tuple(entries),
        protected=source.protected,
        includes=source.includes,
        imports=source.imports,
    )


def _last_agreed(profiles: Sequence[Profile]) -> Profile:
    """The first profile's shared entries. Where it has an exception, the next one supplies it."""
    if not profiles:
        return _NOTHING
    first, *rest = profiles
    shared, exceptions = _shared_part(first), _exceptions(first)
    if len(shared.entries) == len(first.entries):
        return shared
    hidden = (entry for entry in _last_agreed(rest).entries if entry in exceptions)
    return shared.with_entries((*shared.entries, *hidden))


def _with_changes(shared: Profile, agreed: Profile, now: Profile) -> Profile:
    """Making an exception takes nothing from the others. Sharing it again sets theirs to it."""
    after, exceptions, earlier = _shared_part(now), _exceptions(now), _exceptions(agreed)
    kept = [e for e in agreed.entries if is_shared(e) and e not in exceptions]
    rejoined = _Alike(entry for entry in after.entries if entry in earlier)
    kept += [entry for entry in shared.entries if entry in rejoined]
    return reconcile(_shared_part(agreed).with_entries(kept), after, shared)


def _following(profile: Profile, shared: Profile) -> Profile:
    """With the shared list in place of its own copy of it, and its rows in their order."""
    exceptions = _exceptions(profile)
    waiting = {entry.key: entry for entry in shared.entries if entry not in exceptions}
    rows = [waiting.pop(e.key, None) if is_shared(e) else e for e in profile.entries]
    return _with_list(profile, (*filter(None, rows), *waiting.values()), shared)
