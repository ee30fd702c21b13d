"""Counts frames: a few words, a gap, and then a mark or a linking word, as in "not *, but"."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import count, product

import numpy as np

from ltbias_gui.mining.corpus import Flags, Ints
from ltbias_gui.mining.repeats import Hashes, run_hashes
from ltbias_gui.mining.words import BREAK, COMMA, TOKEN, term_of
from ltbias_gui.text.english_wordings import MOST_SENTENCE_WORDS
from ltbias_gui.text.patterns import MOST_GAP_WORDS

STOP = "."
"""A sentence's end. It also stands before a paragraph and a quotation."""
LONGEST_SIDE = 3
_PADDING = 2 * LONGEST_SIDE + MOST_SENTENCE_WORDS
_LINKS = {
    "en": "and but or nor yet so than as that which who when until like itself",
    "de": "und aber oder sondern noch als wie dass",
    "es": "y pero o sino ni que como",
    "fr": "et mais ou ni que qui comme",
    "ru": "и но а или ни чем как что",
    "zh": "而 却 又 也 但 般 似 的",
}
LANGUAGES = tuple(_LINKS)
"""Japanese is missing for lack of human prose to compare it with."""


@dataclass(frozen=True)
class Frames:
    """Those with so many tokens on each side of the gap. An array has a row for each use."""

    before: int
    after: int
    starts: Ints
    closers: Ints
    """Where the part after the gap begins."""
    hashes: Hashes


class Skeleton:
    """Text as token numbers. Unlike a `Corpus`, it tells a sentence's end from other marks."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self.written = [STOP] * _PADDING
        terms = [STOP] * _PADDING
        known: dict[str, str | None] = {}
        for text in texts:
            for token in (*TOKEN.findall(text), STOP):
                term = known[token] if token in known else known.setdefault(token, _term(token))
                if term is not None and (term != STOP or terms[-1] != STOP):
                    self.written.append(token)
                    terms.append(term)
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.tokens = np.array([numbers[term] for term in terms + [STOP] * _PADDING])
        self.terms = list(numbers)
        """The stop is number 0."""
        digests = b"".join(blake2b(term.encode(), digest_size=8).digest() for term in numbers)
        self._hashes = np.frombuffer(digests, "<u8")[self.tokens]
        self.is_mark = self._where(STOP, COMMA, BREAK)
        self.names = set(terms) - {t for token, t in known.items() if not token[0].isupper()}
        """The terms that always have a capital."""
        self.links = set(map(term_of, _LINKS[language].split()))
        self._closes = self._where(STOP, COMMA, *self.links)

    def frames(self) -> Iterator[Frames]:
        is_stop = self.tokens == 0
        starts, closers = self._gaps(is_stop)
        for before, after in product(range(1, LONGEST_SIDE + 1), repeat=2):
            opening = starts[:, None] - np.arange(before, 0, -1)
            closing = closers[:, None] + np.arange(after)
            sound = ~self.is_mark[np.hstack((opening[:, 1:], closing[:, 1:]))].any(axis=1)
            is_inside = ~self.is_mark[opening[:, 0]] & ~self.is_mark[closing[:, -1]]
            is_inside &= starts < closers
            # A whole sentence is one word and a gap, as "Not *." is, or just two: "A pause."
            is_sentence = is_stop[opening[:, 0]] & is_stop[closers] & (after == 1)
            is_sentence &= before == np.where(starts < closers, 2, 3)
            sound &= is_inside | is_sentence
            sides = np.hstack((self._hashes[opening[sound]], self._hashes[closing[sound]]))
            sides[:, before - 1] += np.uint64(1)  # marks the gap
            yield Frames(before, after, opening[sound, 0], closers[sound], run_hashes(sides))

    def terms_at(self, start: int, length: int) -> list[str]:
        return [self.terms[token] for token in self.tokens[start : start + length]]

    def runs(self, length: int) -> Hashes:
        """By position: the run of that length which starts there."""
        return run_hashes(np.lib.stride_tricks.sliding_window_view(self._hashes, length))

    def _gaps(self, is_stop: Flags) -> tuple[Ints, Ints]:
        """Where each stretch of words that a closer ends begins, and where that closer is."""
        closers = np.flatnonzero(self._closes[:-_PADDING])
        closers = closers[closers >= _PADDING]
        stops = closers[is_stop[closers]]
        starts, ends = [stops], [stops]
        for width in range(1, MOST_SENTENCE_WORDS + 1):
            closers = closers[~self.is_mark[closers - width]]
            if width > MOST_GAP_WORDS:
                closers = closers[is_stop[closers]]
            starts.append(closers - width)
            ends.append(closers)
        return np.concatenate(starts), np.concatenate(ends)

    def _where(self, *terms: str) -> Flags:
        return np.isin(self.tokens, [n for n, term in enumerate(self.terms) if term in terms])


def _term(token: str) -> str | None:
    """None for the marks of emphasis, which a frame runs through."""
    if term := term_of(token):
        return term
    marks = token.strip("*_ ")
    if marks in (",", "，"):
        return COMMA
    if any(mark in marks for mark in '.!?。！？\n"“”«»') and not marks[0].isalnum():
        return STOP
    return BREAK if marks else None
