"""How often a profile's entries occur in the user's chats, as those are now."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from ltbias_gui import __version__
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_cache, write_cache
from ltbias_gui.formats.chats.folders import find_chats
from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.library.library import Library
from ltbias_gui.mining.census import Census, Stamp
from ltbias_gui.mining.values import Message
from ltbias_gui.profile import Profile
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.vocab import name_key

ENOUGH_WORDS = 20_000
"""In fewer, most clichés are missing by chance."""
MOST_BYTES = 100_000_000
"""Of the newest chat files. Older ones say little about today's model, and cost time."""

_read: dict[str, tuple[Stamp, Sequence[Message]]] = {}
"""By path, so that an entry that is being typed doesn't have every file read again."""


class ChatUses(NamedTuple):
    hits: dict[str, int]
    """By entry key. Entries of token ids are absent."""
    words: int
    """In all the replies; 0 if no chats are known."""


def sources(library: Library) -> list[Path]:
    """The linked SillyTavern's user folders, or else what was last mined."""
    linked = list(library.settings.get("links", dict[str, object]))
    return [Path(path) for path in linked or library.settings.get("chats", list[str])]


def counts(library: Library, profile: Profile, progress: Progress = quiet) -> ChatUses:
    """For all its entries, the included ones too. Only what is new since last time is searched."""
    whole = library.resolved(profile)
    counted = census(library, whole, progress)
    return _uses(counted, whole, set(counted.replies))


def for_ranking(library: Library, profile: Profile, *, fresh: bool = True) -> ChatUses:
    """The same, in the replies of the profile's own model if it has written enough.

    Unless `fresh`, it reads no chat, and the entries that were never counted are absent.
    """
    whole = library.resolved(profile)
    counted = census(library, whole) if fresh else _stored(library)
    models = {reply.model for reply in counted.replies.values()}
    same = {model for model in models if model and name_key(model) == name_key(profile.model)}
    own = _uses(counted, whole, {n for n, r in counted.replies.items() if r.model in same})
    return own if own.words >= ENOUGH_WORDS else _uses(counted, whole, set(counted.replies))


def census(library: Library, whole: Profile, progress: Progress = quiet) -> Census:
    """Up to date for the chats and for a profile that has been resolved."""
    counted = _stored(library)
    chats_changed = counted.follow(_stamps(library), replies_in, progress)
    searched = counted.search(whole, replies_in, progress)
    if chats_changed or searched:
        write_cache(_cache_path(library), msgspec.msgpack.encode(counted))
    return counted


def replies_in(path: str) -> Sequence[Message]:
    """A file that can't be read has none. Mining says why."""
    try:
        stamp = _stamp(Path(path))
        if path not in _read or _read[path][0] != stamp:
            _read[path] = stamp, read_chats([path]).messages
        return _read[path][1]
    except (LtbiasError, OSError):
        return ()


def _uses(counted: Census, whole: Profile, replies: set[int]) -> ChatUses:
    places = counted.places(whole) if replies else {}
    hits = {key: sum(place[0] in replies for place in found) for key, found in places.items()}
    return ChatUses(hits, sum(counted.replies[number].words for number in replies))


def _stored(library: Library) -> Census:
    with suppress(msgspec.DecodeError):
        return msgspec.msgpack.decode(read_cache(_cache_path(library)) or b"", type=Census)
    return Census()


def _cache_path(library: Library) -> Path:
    """Another version may match differently, so it counts again."""
    name = hashlib.sha256(repr((__version__, sources(library))).encode()).hexdigest()[:16]
    return library.home.cache / "chat-uses" / name


def _stamps(library: Library) -> dict[str, Stamp]:
    """A folder that is gone, or has no chats yet, is no fault here."""
    stamps: dict[str, Stamp] = {}
    for source in sources(library):
        with suppress(LtbiasError, OSError):
            stamps |= {str(path): _stamp(path) for path in find_chats([source]).files}
    newest: dict[str, Stamp] = {}
    size = 0
    for path, stamp in sorted(stamps.items(), key=lambda item: -item[1][1]):
        if size < MOST_BYTES:
            newest[path] = stamp
            size += stamp[0]
    return newest


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
