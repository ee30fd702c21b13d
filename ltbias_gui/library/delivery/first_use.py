"""When each profile took effect, which “Does it help?” marks in the user's chats."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.chats.dates import parse_time
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile


def note_use(library: Library, profile: Profile) -> None:
    """To call whenever a profile is exported, linked or relayed. The first time is kept."""
    if profile.key not in library.settings.get("in_use", dict[str, str]):
        since = in_use_since(library, profile) or datetime.now()
        with suppress(LtbiasError):  # not worth failing an export for
            library.settings.add("in_use", {profile.key: since.astimezone().isoformat()})


def in_use_since(library: Library, profile: Profile) -> datetime | None:
    """In local time. A profile with no such note goes by its last export."""
    noted = library.settings.get("in_use", dict[str, str]).get(profile.key)
    return parse_time(noted or (profile.last_export and profile.last_export.time))
