"""Clearing away what nothing needs any more, so that the user's folders don't grow for ever."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from ltbias_gui.files import remove_leftovers
from ltbias_gui.library.library import Library

_CACHES_KEPT = {"lexicons": 12, "chat-uses": 3}
_OFFERED_SECONDS = 86_400
"""Counts are stored before the user decides to tune with them, so new ones are left alone."""
_OFFERS_KEPT = 2


def clean(library: Library) -> None:
    """For when a command ends, or the window closes."""
    home = library.home
    with suppress(OSError):
        for root in home:
            for folder in (root, *root.glob("*/"), *root.glob("history/*/")):
                remove_leftovers(folder)
        for name, kept in _CACHES_KEPT.items():
            for path in _newest_first(home.cache / name)[kept:]:
                path.unlink()
        _clean_counts(library)


def _clean_counts(library: Library) -> None:
    paths = _newest_first(library.home.data / "chat-counts")
    used = _counts_in_use(library) if paths else None
    if used is not None:
        for place, path in enumerate(path for path in paths if path.stem not in used):
            if place >= _OFFERS_KEPT or not _is_on_offer(library, path):
                path.unlink()
        kept = {path.stem for path in paths if path.exists()}
        for path in (library.home.cache / "lexicons").glob("*-*"):  # tuned, so with chat words
            if path.name.partition("-")[0] not in kept:
                path.unlink()


def _is_on_offer(library: Library, counts: Path) -> bool:
    """Whether they are new, and no profile has taken them up and dropped them again."""
    made, history = counts.stat().st_mtime, library.profiles.history
    if time.time() - made > _OFFERED_SECONDS:
        return False
    versions = (version for key in history.profile_keys() for version in history.versions(key))
    since = (version.path for version in versions if version.time >= made)
    return not any(f'"{counts.stem}"'.encode() in path.read_bytes() for path in since)


def _counts_in_use(library: Library) -> set[str] | None:
    """None if that can't be told. A profile that is deleted or away may come back, so it counts."""
    store = library.profiles
    listing = store.listing()
    if listing.unreadable:
        return None
    present = [*listing.profiles, *(conflict.copy for conflict in listing.conflicts)]
    return {profile.chat_counts for profile in (*present, *store.gone())}


def _newest_first(folder: Path) -> list[Path]:
    files = (path for path in folder.glob("[!.]*") if path.is_file())
    return sorted(files, key=lambda path: -path.stat().st_mtime)
