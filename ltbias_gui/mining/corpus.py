"""Messages as one array of token numbers, with the way back to their text."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from ltbias_gui.mining.values import Example, Message
from ltbias_gui.mining.words import BREAK, COMMA, ENDINGS, TOKEN, spell, term_of
from ltbias_gui.progress import Progress, quiet

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LONGEST = 18
"""Tokens in a phrase: words, commas and endings, or the letters of a script without spaces."""
_PASSAGE_CHARACTERS = (600, 12_000)
_PASSAGES_WANTED = 60
_LONE_SHARE = 0.8
_SCENES = 6
_CHUNK = 1 << 20
_CUTS = (re.compile(r"\n"), re.compile(r"[.!?] |[。！？]"), re.compile(r"\s"))


class Corpus:
    """A passage is a message, or a part of a long one. Passages of one chat lie together."""

    def __init__(self, messages: Sequence[Message], progress: Progress = quiet) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        gap = numbers["\n"]
        written = array("i", [gap])
        starts, chats = [], []
        self._passages: list[tuple[str, int, int]] = []
        for chat, text, start, end in _passages(messages, progress):
            self._passages.append((text, start, end))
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
        self.story_of = _stories(self.chat_of, sizes)
        self.story_sizes = np.bincount(self.story_of, sizes)

    def flags(self, test: Callable[[str], bool]) -> Flags:
        return np.fromiter(map(test, self.terms), np.bool_, len(self.terms))

    def passage_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.starts, positions, "right") - 1

    def capitals(self) -> tuple[Floats, Floats]:
        """By term: how often it has a capital at all, and how often in mid-sentence."""
        is_capital = np.array([token[0].isupper() for token in self._spellings])
        anywhere, inside = np.zeros((2, len(self.terms)))
        for start in range(0, len(self.tokens), _CHUNK):
            at = start + np.flatnonzero(is_capital[self._written[start : start + _CHUNK]])
            anywhere += np.bincount(self.tokens[at], minlength=len(self.terms))
            inside += np.bincount(self.tokens[at[self.tokens[at - 1] > 0]], minlength=len(inside))
        return anywhere, inside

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

    def example(self, position: int, length: int) -> Example:
        passage = int(np.searchsorted(self.starts, position, "right")) - 1
        text, *span = self._passages[passage]
        skipped = position - int(self.starts[passage])
        tokens = list(islice(TOKEN.finditer(text, *span), skipped, skipped + length))
        return Example.at(text, tokens[0].start(), tokens[-1].end())


def _chunks(numbers: NDArray[np.int32]) -> Iterator[NDArray[np.int32]]:
    """numpy widens an index array to 64 bits, which for the whole corpus would triple its size."""
    return (numbers[start : start + _CHUNK] for start in range(0, len(numbers), _CHUNK))


def _stories(chat_of: Ints, sizes: Ints) -> Ints:
    """By passage, the stretch of text that may have a subject of its own.

    That is its chat, unless one chat is nearly all there is: then its scenes can be compared only
    with each other.
    """
    stories = chat_of * _SCENES
    for chat in np.flatnonzero(np.bincount(chat_of, sizes) > _LONE_SHARE * sizes.sum()):
        inside = np.flatnonzero(chat_of == chat)
        stories[inside] += np.arange(len(inside)) * _SCENES // len(inside)
    return stories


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
