"""Whether the linked SillyTavern repairs a profile's replies, and switching that on."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.delivery import link_inbox
from ltbias_gui.library.library import Library
from ltbias_gui.link import handover, installation, repair
from ltbias_gui.link.folder import read_connection
from ltbias_gui.profile import Profile


class RepairTarget(NamedTuple):
    user: Path
    identity: str
    """One of that SillyTavern user's connections."""

    @property
    def label(self) -> str:
        """Such as "Chat Completion: claude"."""
        api, _, source = self.identity.partition("/")
        return f"{api.capitalize()} Completion: {source}"

    @property
    def is_on(self) -> bool:
        return self.identity in repair.switched_on(self.user)

    def switch(self, *, on: bool) -> None:
        repair.switch(self.user, self.identity, on=on)


def target(library: Library, profile_key: str) -> RepairTarget:
    """The connection that last used the profile, or else the one that SillyTavern is set to."""
    users = link_inbox.users(library)
    used = [
        (reply.time, RepairTarget(user, reply.identity))
        for user in users
        for reply in handover.replies(user)
        if reply.profile == profile_key and reply.identity
    ]
    if used:
        return max(used)[1]
    for user in users:
        link = installation.read(user)
        is_carried = link and any(each.key == profile_key for each in link.profiles)
        if is_carried and (identity := read_connection(user).identity):
            return RepairTarget(user, identity)
    raise LtbiasError(
        "Repair needs a linked SillyTavern that may use this profile, and that is set to Text "
        "Completion or Chat Completion."
    )


def is_on(library: Library, profile: Profile) -> bool:
    return is_on_for(library, profile.key)


def is_on_for(library: Library, profile_key: str) -> bool:
    if not switched_on(library):
        return False
    try:
        return target(library, profile_key).is_on
    except LtbiasError:
        return False


def switched_on(library: Library) -> list[RepairTarget]:
    users = link_inbox.users(library)
    return [RepairTarget(user, each) for user in users for each in repair.switched_on(user)]
