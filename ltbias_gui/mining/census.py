"""Where entries occur in chats, kept so that only a new reply or a new entry costs a search.

It holds places and counts, and none of the chats' text.
"""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime

import msgspec

from ltbias_gui.mining.values import Message
from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.progress import Progress
from ltbias_gui.text import spellings
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.words import count_words

Stamp = tuple[int, int]
"""A file's size, and the time of its last change."""
ChatReader = Callable[[str], Sequence[Message]]
"""Gives the replies in the file at a path."""
Place = tuple[int, int, int]
"""The number of a reply, and where a match starts and ends in it."""

_SEARCHES_KEPT = 10_000
"""For other profiles and earlier edits, beside those that were just asked for."""


class CountedReply(msgspec.Struct, array_like=True, frozen=True):
    digest: bytes
    """The same for its copy in a branch."""
    model: str
    time: datetime | None
    words: int


class CountedFile(msgspec.Struct, array_like=True, frozen=True):
    stamp: Stamp
    replies: list[int]


class EntrySearch(msgspec.Struct, array_like=True):
    done: int = 0
    """It has been through the replies below this number."""
    places: list[Place] = msgspec.field(default_factory=list)


class Census(msgspec.Struct):
    replies: dict[int, CountedReply] = msgspec.field(default_factory=dict)
    numbered: int = 0
    """How many numbers have been given out. None is used twice."""
    files: dict[str, CountedFile] = msgspec.field(default_factory=dict)
    searches: dict[bytes, EntrySearch] = msgspec.field(default_factory=dict)
    """By what decides an entry's matches. The one searched for last comes last."""

    def follow(self, stamps: Mapping[str, Stamp], read: ChatReader, progress: Progress) -> bool:
        """Take in the files that are new or changed, and forget those that are gone.

        False if there are none of either.
        """
        if stamps == {path: file.stamp for path, file in self.files.items()}:
            return False
        self.files = {p: file for p, file in self.files.items() if stamps.get(p) == file.stamp}
        numbers = {reply.digest: number for number, reply in self.replies.items()}
        for done, (path, stamp) in enumerate(stamps.items()):
            if path not in self.files:
                progress(done / len(stamps), "Reading your chats")
                self.files[path] = CountedFile(stamp, list(self._number(read(path), numbers)))
        held = {number for file in self.files.values() for number in file.replies}
        self.replies = {number: self.replies[number] for number in sorted(held)}
        for search in self.searches.values():
            search.places = [place for place in search.places if place[0] in held]
        return True

    def search(self, profile: Profile, read: ChatReader, progress: Progress) -> bool:
        """Look for each entry in the replies that it has not seen. False if there are none."""
        language, asked = _questions(profile)
        behind: dict[int, dict[bytes, Entry]] = defaultdict(dict)
        for entry, question in asked:
            search = self.searches[question] = self.searches.pop(question, EntrySearch())
            if search.done < self.numbered:
                behind[search.done][question] = entry
        for done, entries in behind.items():
            matcher = Matcher(entries.values(), profile.protected, language)
            searches = {entry.key: self.searches[question] for question, entry in entries.items()}
            unseen = {number for number in self.replies if number >= done}
            for count, (number, message) in enumerate(self.messages(unseen, read)):
                progress(count / len(unseen), "Counting in your chats")
                for start, end, entry in matcher.find(message.text):
                    searches[entry.key].places.append((number, start, end))
            for search in searches.values():
                search.done = self.numbered
        for question in list(self.searches)[: -len(asked) - _SEARCHES_KEPT]:
            del self.searches[question]
        return bool(behind)

    def places(self, profile: Profile) -> dict[str, list[Place]]:
        """By key, for the entries that have been searched for."""
        return {
            entry.key: self.searches[question].places
            for entry, question in _questions(profile)[1]
            if question in self.searches
        }

    def messages(self, numbers: Collection[int], read: ChatReader) -> Iterator[tuple[int, Message]]:
        """Those replies, each once. Only the files that hold them are read."""
        wanted = {self.replies[number].digest: number for number in numbers}
        for path, file in self.files.items():
            if any(self.replies[number].digest in wanted for number in file.replies):
                for digest, message in _with_digests(read(path)):
                    if digest in wanted:
                        yield wanted.pop(digest), message

    def _number(self, messages: Sequence[Message], numbers: dict[bytes, int]) -> Iterator[int]:
        for digest, message in _with_digests(messages):
            if digest not in numbers:
                reply = CountedReply(digest, message.model, message.time, count_words(message.text))
                numbers[digest], self.replies[self.numbered] = self.numbered, reply
                self.numbered += 1
            yield numbers[digest]


def _with_digests(messages: Sequence[Message]) -> Iterator[tuple[bytes, Message]]:
    """A reply that one file holds twice counts twice."""
    seen: Counter[bytes] = Counter()
    for message in messages:
        digest = _digest(message.character, message.time, message.text)
        seen[digest] += 1
        yield _digest(digest, seen[digest]), message


def _questions(profile: Profile) -> tuple[str, list[tuple[Entry, bytes]]]:
    """The language to match in, and for each entry a digest of all that decides its matches."""
    language = spellings.language_of(profile.entries, profile.language)
    setting = _digest(language, sorted(profile.protected))
    return language, [
        (e, _digest(setting, e.text, e.mode, e.inflect, e.origin, e.spared, e.narration_only))
        for e in profile.entries
        if e.mode is not Mode.IDS
    ]


def _digest(*values: object) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(values), digest_size=10).digest()
