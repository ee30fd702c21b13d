"""Making, changing, deleting and getting back profiles, for the window and the command line."""

from __future__ import annotations

from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.profile import MAX_NAME, Profile, folded_name, new_key
from ltbias_gui.store.profiles import SyncConflict
from ltbias_gui.store.shared_lists import unlinked as unlinked
from ltbias_gui.text.wording import quoted


def named(library: Library, name: str) -> Profile:
    if profile := library.profiles.named(name):
        return profile
    unreadable = "".join(f" {bad.message}" for bad in library.profiles.listing().unreadable)
    raise LtbiasError(f"There is no profile or file called “{name}”.{unreadable}")


def create(library: Library, profile: Profile, linked_to: Profile | None = None) -> Profile:
    """It stands alone, whatever it was copied from, unless it is `linked_to` that."""
    profile = replace(profile, last_export=None)
    if linked_to is None:
        return library.profiles.create(unlinked(profile))
    known = {entry.key for entry in linked_to.entries}  # the rest were ids, and are now text
    entries = tuple(e if e.key in known else replace(e, own=True) for e in profile.entries)
    original = library.profiles.get(linked_to.key) or linked_to
    if not original.shared_list:
        original = library.profiles.save(original, replace(original, shared_list=new_key()))
    linked = replace(profile, entries=entries, shared_list=original.shared_list)
    return library.profiles.create(linked)


def name_for_model(original: Profile, model: str) -> str:
    """“Noir (Gemma)”, also for a copy of “Noir (Llama)”."""
    name = original.name.removesuffix(f" ({original.model})")
    return f"{name} ({model})"[:MAX_NAME]


def save(library: Library, before: Profile, after: Profile) -> Profile:
    """Store the edit from `before` to `after`. The result holds other writers' edits too."""
    return library.profiles.save(before, after)


def delete(library: Library, profile: Profile) -> str:
    """Returns what that means for the profiles that include it, if any do."""
    users = quoted(
        other.name
        for other in library.profiles.listing().profiles
        if profile.key in dict(library.included(other))
    )
    library.profiles.delete(profile.key)
    if not users:
        return ""
    return f"“{profile.name}” is included by {users}, which will go without its entries."


def recover(library: Library, key: str, *, restore: bool) -> tuple[Profile | None, str]:
    """For a damaged file: the restored profile, if any, and a sentence on where the file is."""
    aside = library.profiles.recover(key, restore=restore)
    return library.profiles.get(key), f"The damaged file is kept as {aside}."


def restore_named(library: Library, name: str) -> tuple[Profile, str]:
    """A damaged profile, by its key or name, or else the one of that name that went last."""
    store, wanted = library.profiles, folded_name(name)
    for bad in store.listing().unreadable:
        backup = store.last_good(bad.key)
        if bad.damaged and (bad.key == name or (backup and folded_name(backup.name) == wanted)):
            restored, note = recover(library, bad.key, restore=True)
            if restored is None:
                raise LtbiasError(f"There is no earlier version. {note}")
            return restored, note
    for profile in store.gone():
        if folded_name(profile.name) == wanted:
            return store.bring_back(profile.key), ""
    raise LtbiasError(f"There is no deleted or damaged profile called “{name}”.")


def describe_conflict(conflict: SyncConflict) -> str:
    return f"“{conflict.original.name}” has a conflicting copy, {conflict.path.name}."


def settle(library: Library, conflict: SyncConflict, *, merge: bool) -> tuple[Profile, str]:
    """Merge the copy into the profile, or else make it a profile of its own.

    Returns that profile, and a sentence that says where the copy's file is.
    """
    separate = None if merge else create(library, conflict.copy)
    merged, aside = library.profiles.take_in(conflict, merge=merge)
    return separate or merged, f"The copy's file is kept as {aside}."
