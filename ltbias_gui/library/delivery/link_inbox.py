"""Taking in what SillyTavern's page hands over: bans from the chat, and how its replies went."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import editing, profiles
from ltbias_gui.link import handover
from ltbias_gui.link.handover import ChatBan, LinkedReply
from ltbias_gui.profile import Profile
from ltbias_gui.text import typed

Edit = Callable[[str, Callable[[Profile], Profile], str], bool]
"""Takes a label, a change and a profile's key, and tells whether the change is stored."""


def users(library: Library) -> list[Path]:
    """The linked user folders."""
    return list(map(Path, library.settings.get("links", dict[str, object])))


def folders(library: Library) -> list[Path]:
    """Where the page's files appear."""
    return [user / handover.FOLDER for user in users(library)]


def replies(library: Library) -> list[LinkedReply]:
    """The last replies in the linked SillyTavern, oldest first."""
    found = (reply for user in users(library) for reply in handover.replies(user))
    return sorted(found, key=lambda reply: reply.time)


def take_bans(library: Library, edit: Edit | None = None) -> list[str]:
    """Put each waiting ban into its profile, and return a sentence about each.

    A ban that can't be stored goes on waiting. The page learns that the others count when the link
    is next refreshed, so that must follow.
    """
    edit = edit or partial(_store, library)
    said = []
    for user in users(library):
        for path, ban in handover.bans(user).items():
            if not (ban.stored or ban.refusal):
                with suppress(LtbiasError):  # its profile can't be read just now, or a disk is full
                    said += _take(library, path, ban, edit)
    return said


def _take(library: Library, path: Path, ban: ChatBan, edit: Edit) -> list[str]:
    profile = library.profiles.get(ban.profile)
    try:
        if profile is None:
            raise LtbiasError(f"Its profile, “{library.name_of(ban.profile)}”, has been deleted.")
        entries = typed.of_command(ban.text) if ban.typed else [typed.of_prose(ban.text)]
        change = partial(editing.listing, entries=entries, weighted=entries, inflect=True)
        change(profile)
    except LtbiasError as error:
        refusal = f"“{ban.text[:60]}” was not banned. {error}"
        handover.answer(path, ban, refusal)
        return [refusal]
    if not edit(f"Ban “{ban.text}”", change, profile.key):
        return []
    handover.answer(path, ban)
    return [f"Banned “{ban.text}” in “{profile.name}”, from SillyTavern."]


def _store(library: Library, _: str, change: Callable[[Profile], Profile], key: str) -> bool:
    if profile := library.profiles.get(key):
        profiles.save(library, profile, change(profile))
    return profile is not None
