"""Messages as one array of token numbers."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ltbias_gui.mining.stories import stories
from ltbias_gui.mining.values import Message
from ltbias_gui.mining.words import BREAK, COMMA, DEFINITE, ENDINGS, TOKEN, spell, term_of
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.text.words import fold

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LONGEST = 18
"""Tokens in a phrase: words, commas and endings, or the letters of a script without spaces."""
_PASSAGE_CHARACTERS = (600, 12_000)
_PASSAGES_WANTED = 60
_CHUNK = 1 << 20
_CUTS = (re.compile(r"\n"), re.compile(r"[.!?] |[。！？]"), re.compile(r"\s"))


class Corpus:
    """A passage is a message, or a part of a long one. Passages of one chat lie together."""

    def __init__(self, messages: Sequence[Message], progress: Progress = quiet) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        gap = numbers["\n"]
        written = array("i", [gap])
        starts, chats = [], []
        for chat, text, start, end in _passages(messages, progress):
            starts.append(len(written))
            chats.append(chat)
            written.extend(map(numbers.__getitem__, TOKEN.findall(text, start, end)))
            written.append(gap)
        written.extend([gap] * LONGEST)

        terms: dict[str, int] = defaultdict(count().__next__)
        self._spellings = list(numbers)
        self._written = np.frombuffer(written, np.int32)
        self._term_of = np.array([terms[term_of(token)] for token in numbers], np.int32)
        self.terms = list(terms)
        """What the tokens are counted as. The break is number 0."""
        digests = b"".join(blake2b(term.encode(), digest_size=8).digest() for term in terms)
        self.hashes = np.frombuffer(digests, "<u8")
        self.tokens = np.concatenate([self._term_of[part] for part in _chunks(self._written)])
        self.counts = sum(
            (np.bincount(part, minlength=len(terms)) for part in _chunks(self.tokens)),
            np.zeros(len(terms), np.int64),
        )
        self.is_word = ~self.flags(lambda term: term in (BREAK, COMMA) or term in ENDINGS)
        self.words = int(self.counts[self.is_word].sum())
        self.starts = np.array(starts, np.int64)
        self.chat_of = np.array(chats, np.int64)
        """By passage."""
        sizes = np.diff(self.starts, append=len(written) - LONGEST)
        self.chats = len(set(chats))
        self.capitals, inside = self._capitals()
        """By term: how often it has a capital."""
        self.is_name = self.is_word & (inside > self.counts - self.capitals)
        characters = {message.chat: message.character for message in messages}
        self.story_of = stories(self.chat_of, sizes, list(characters.values()), self._mentions())
        self.story_sizes = np.bincount(self.story_of, sizes)

    def flags(self, test: Callable[[str], bool]) -> Flags:
        return np.fromiter(map(test, self.terms), np.bool_, len(self.terms))

    def passage_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.starts, positions, "right") - 1

    def _capitals(self) -> tuple[Floats, Floats]:
        """By term: how often it has a capital at all, and how often in mid-sentence."""
        is_capital = np.array([token[0].isupper() for token in self._spellings])
        anywhere, inside = np.zeros((2, len(self.terms)))
        for start in range(0, len(self.tokens), _CHUNK):
            at = start + np.flatnonzero(is_capital[self._written[start : start + _CHUNK]])
            anywhere += np.bincount(self.tokens[at], minlength=len(self.terms))
            inside += np.bincount(self.tokens[at[self.tokens[at - 1] > 0]], minlength=len(inside))
        return anywhere, inside

    def _mentions(self) -> Ints:
        """The chat and the term of each name, without the surname that may follow it."""
        named = np.concatenate([self.is_name[part] for part in _chunks(self.tokens)])
        at = np.flatnonzero(named[1:] & ~named[:-1]) + 1
        return np.column_stack((self.chat_of[self.passage_at(at)], self.tokens[at]))

    def definite_shares(self) -> Floats:
        """By term: how often it stands as in "the doorframe" or "her old mug", with no "of"."""
        points = np.array([fold(token) in DEFINITE for token in self._spellings])
        is_of = self.flags("of".__eq__)
        definite = np.zeros(len(self.terms))
        for start in range(2, len(self.tokens) - 1, _CHUNK):
            at = np.arange(start, min(start + _CHUNK, len(self.tokens) - 1))
            pointed = points[self._written[at - 1]] | points[self._written[at - 2]]
            at = at[pointed & ~is_of[self.tokens[at + 1]]]
            definite += np.bincount(self.tokens[at], minlength=len(definite))
        return definite / np.maximum(self.counts, 1)

    def forms(self) -> list[set[str]]:
        """By term: the folded words that were counted as it."""
        forms: list[set[str]] = [set() for _ in self.terms]
        for token, term in zip(self._spellings, self._term_of.tolist(), strict=True):
            forms[term].add(fold(token))
        return forms

    def find(self, phrase: Sequence[int]) -> Ints:
        """Where a run of terms starts."""
        rarest = min(range(len(phrase)), key=lambda index: self.counts[phrase[index]])
        positions = np.flatnonzero(self.tokens == phrase[rarest]) - rarest
        for offset, term in enumerate(phrase):
            positions = positions[self.tokens[positions + offset] == term]
        return positions

    def spellings(self, positions: Ints, length: int) -> dict[str, int]:
        """The literal texts at these places, with their counts."""
        rows = self._written[positions[:, None] + np.arange(length)]
        distinct, counts = np.unique(rows, axis=0, return_counts=True)
        return {
            spell([self._spellings[number] for number in row]): times
            for row, times in zip(distinct.tolist(), counts.tolist(), strict=True)
        }


def _chunks(numbers: NDArray[np.int32]) -> Iterator[NDArray[np.int32]]:
    """numpy widens an index array to 64 bits, which for the whole corpus would triple its size."""
    return (numbers[start : start + _CHUNK] for start in range(0, len(numbers), _CHUNK))


def _passages(
    messages: Sequence[Message], progress: Progress
) -> Iterator[tuple[int, str, int, int]]:
    """Little text is cut finer, so that even a single story has a spread to measure."""
    by_chat = defaultdict(list)
    for message in messages:
        by_chat[message.chat].append(message.text)
    total = sum(len(message.text) for message in messages)
    size = int(np.clip(total // _PASSAGES_WANTED, *_PASSAGE_CHARACTERS))
    done = reported = 0
    for chat, texts in enumerate(by_chat.values()):
        for text in texts:
            start = 0
            while start < len(text):
                end = _cut(text, start + size, size)
                yield chat, text, start, end
                done += end - start
                start = end
                if done - reported > _CHUNK:
                    reported = done
                    progress(done / total, "Reading words")


def _cut(text: str, earliest: int, slack: int) -> int:
    if len(text) <= earliest + slack // 2:
        return len(text)
    for pattern in _CUTS:
        if found := pattern.search(text, earliest, earliest + slack):
            return found.end()
    return earliest
