"""Making, changing, deleting and getting back profiles, for the window and the command line."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library import upkeep
from ltbias_gui.library.library import Library
from ltbias_gui.profile import MAX_NAME, Profile, folded_name, new_key
from ltbias_gui.store.profiles import Conflict
from ltbias_gui.text.wording import quoted


def named(library: Library, name: str) -> Profile:
    if profile := library.profiles.named(name):
        return profile
    unreadable = "".join(f" {bad.message}" for bad in library.profiles.listing().unreadable)
    raise LtbiasError(f"There is no profile or file called “{name}”.{unreadable}")


def create(library: Library, profile: Profile) -> Profile:
    """A new profile that stands alone, whatever it was copied or imported from."""
    created = library.profiles.create(replace(unlinked(profile), last_export=None))
    library.on_change()
    return created


def create_linked(library: Library, original: Profile, copy: Profile) -> Profile:
    """A profile that shares the list of `original`. `copy` is that, set up for another model."""
    known = {entry.key for entry in original.entries}  # the rest were ids, and are now text
    original = library.profiles.get(original.key) or original
    if not original.shared_list:
        original = library.profiles.save(original, replace(original, shared_list=new_key()))
    entries = tuple(e if e.key in known else replace(e, own=True) for e in copy.entries)
    linked = replace(copy, entries=entries, shared_list=original.shared_list, last_export=None)
    created = library.profiles.create(linked)
    library.on_change()
    return created


def unlinked(profile: Profile) -> Profile:
    """With the list as it is now, no longer following the others."""
    entries = tuple(replace(e, own=False) if e.own else e for e in profile.entries)
    return replace(profile, entries=entries, shared_list="")


def name_for_model(original: Profile, model: str) -> str:
    """“Noir (Gemma)”, also for a copy of “Noir (Llama)”."""
    name = original.name.removesuffix(f" ({original.model})")
    return f"{name} ({model})"[:MAX_NAME]


def save(library: Library, before: Profile, after: Profile) -> Profile:
    """Store the edit from `before` to `after`. The result holds other writers' edits too."""
    saved = library.profiles.save(before, after)
    if before.chat_counts != saved.chat_counts:
        upkeep.release_counts(library, before.chat_counts)
    library.on_change()
    return saved


def delete(library: Library, profile: Profile) -> str:
    """Returns what that means for the other profiles, if anything."""
    consequence = deleting_affects(library, profile)
    library.profiles.delete(profile.key)
    upkeep.release_counts(library, profile.chat_counts)
    library.on_change()
    return consequence


def deleting_affects(library: Library, profile: Profile) -> str:
    users = [
        other.name
        for other in library.profiles.listing().profiles
        if other.key != profile.key and profile.key in dict(library.included(other))
    ]
    if not users:
        return ""
    return f"“{profile.name}” is included by {quoted(users)}, which will go without its entries."


def bring_back(library: Library, key: str, last_seen: Profile | None = None) -> Profile:
    """A profile that was deleted, or whose file is gone."""
    profile = library.profiles.bring_back(key, last_seen)
    library.on_change()
    return profile


def gone(library: Library) -> list[Profile]:
    """What can be brought back: the deleted, latest first, then those whose file has vanished."""
    return library.profiles.deleted() + library.profiles.vanished()


def recover(
    library: Library, key: str, *, restore: bool, last_seen: Profile | None = None
) -> tuple[Profile | None, str]:
    """Set a damaged file aside and, if asked, put its last good version in its place.

    Returns that version, and a sentence that says where the damaged file is.
    """
    store = library.profiles
    backup = (last_seen or store.history.latest_readable(key)) if restore else None
    aside = store.recover(key, backup)
    library.on_change()
    return store.get(key), f"The damaged file is kept as {aside}."


def restore_named(library: Library, name: str) -> tuple[Profile, str]:
    """A damaged profile, by its key or name, or else the one of that name that went last."""
    store, wanted = library.profiles, folded_name(name)
    for bad in store.listing().unreadable:
        backup = store.history.latest_readable(bad.key)
        if bad.damaged and (bad.key == name or (backup and folded_name(backup.name) == wanted)):
            restored, note = recover(library, bad.key, restore=True)
            if restored is None:
                raise LtbiasError(f"There is no earlier version. {note}")
            return restored, note
    for profile in gone(library):
        if folded_name(profile.name) == wanted:
            return bring_back(library, profile.key), ""
    raise LtbiasError(f"There is no deleted or damaged profile called “{name}”.")


def describe_conflict(conflict: Conflict) -> str:
    return f"“{conflict.original.name}” has a conflicting copy, {conflict.path.name}."


def merge_conflict(library: Library, conflict: Conflict) -> tuple[Profile, Path]:
    """One profile with all that either file holds. Returns it, and where the copy is kept."""
    merged = library.profiles.settle(conflict, merge=True)
    library.on_change()
    return merged


def keep_both(library: Library, conflict: Conflict) -> tuple[Profile, Path]:
    """The copy as a profile of its own. Returns that, and where its file is kept."""
    separate = create(library, conflict.copy)
    return separate, library.profiles.settle(conflict, merge=False)[1]
