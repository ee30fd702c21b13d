"""How common a word or phrase is in human prose."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import numpy as np
import wordfreq

from ltbias_gui.mining.corpus import Corpus, Flags, Floats
from ltbias_gui.mining.language import UNSPACED, prose_table
from ltbias_gui.mining.repeats import Hashes, Repeats, run_hashes
from ltbias_gui.mining.words import JOINERS
from ltbias_gui.text.languages import LANGUAGES
from ltbias_gui.text.words import CHARACTERS_PER_WORD

_MOST_UNLISTED = 2.0
"""The highest count expected of a run that the table of prose lacks."""
_RAREST_RUN = 1.3e-8
_RAREST_WORD = 7e-7
_WORDS_WITHOUT_PROSE = 50_000
"""A language without a table is treated as if no run recurred in this many words."""
_AFFINITY = 8.0
"""How much likelier than by chance a word follows another in a phrase that reads naturally."""
_JOINING_RATE = 0.05
"""For pronouns, commas and the like, which the table holds only inside phrases."""
_COMPOUND_SHARE = 0.02
_LISTED_WORDS = 80_000
_LONGEST_LISTED = 6


class _Table:
    """A number for each of some runs."""

    def __init__(self, hashes: Hashes, values: Floats) -> None:
        order = np.argsort(hashes)
        self._hashes = np.append(hashes[order], np.uint32(0))
        self._values = np.append(values[order], 0)

    def get(self, hashes: Hashes, default: Floats | float) -> Floats:
        at = np.searchsorted(self._hashes[:-1], hashes)
        return np.where(self._hashes[at] == hashes, self._values[at], default)


class StoredTable(NamedTuple):
    counts: _Table
    words: int
    """In the prose that was counted."""
    least: float
    """A lower count is not listed."""

    def rates(self, hashes: Hashes) -> Floats:
        """For what is not listed, half of the most that it could be."""
        return self.counts.get(hashes, self.least / 2) / self.words


def stored_table(language: str, name: str) -> StoredTable:
    """`name` is "runs" or "frames" of human prose, or "habits" of models."""
    if prose_table(language).exists():
        with np.load(prose_table(language)) as stored:
            if f"{name}_counts" in stored:
                hashes = np.cumsum(stored[f"{name}_hash_steps"], dtype=np.uint32)
                counts = stored[f"{name}_counts"]
                return StoredTable(_Table(hashes, counts), int(stored["words"]), counts.min())
    return StoredTable(_Table(np.zeros(0, np.uint32), np.zeros(0)), _WORDS_WITHOUT_PROSE, 1)


class Baseline:
    """Rates are per token: a word, or in Chinese and Japanese a letter."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        self._corpus = corpus
        self._prose, self._size, _ = stored_table(language, "runs")
        self._habits = stored_table(language, "habits").counts
        listed = wordfreq.get_frequency_dict(language) if language in LANGUAGES else {}
        self.today = np.array(
            [sum(_frequency(form, listed) for form in forms) for forms in corpus.forms()]
        )
        """By term: its share of present-day text of all kinds."""
        self.faintest = 0.5 / self._size
        """The lowest rate that the prose can vouch for."""
        unlisted = np.minimum(np.maximum(self.today, _RAREST_WORD) * self._size, 1)
        in_prose = self._prose.get(run_hashes(corpus.hashes[:, None]), unlisted) / self._size
        self._word_rates = (in_prose + self.today) / 2
        joins = corpus.flags(JOINERS.__contains__)
        self._chance = np.where(joins, _JOINING_RATE, self._word_rates) * _AFFINITY
        self._newness = np.where(joins, 1, np.maximum(1, self.today / in_prose / 2))
        self._dictionary = _dictionary(corpus, listed) if language in UNSPACED else None

    def rates(self, runs: Repeats) -> Floats:
        """Most of the prose is a century old, and would make a cliché of every "phone call".

        A phrase is taken to have gained as much as the word in it that has gained most.
        """
        if self._dictionary:
            chance = self._by_chance(runs, self._dictionary)
            # Chance makes far too little of a long run, whose words belong together.
            damped = np.sqrt(chance * _RAREST_RUN)
            in_prose = self._prose.get(runs.hashes, 0) / self._size
            return np.maximum(in_prose, np.maximum(chance, damped))
        rates: Floats = self._word_rates[runs.terms[:, 0]]
        if runs.terms.shape[1] > 1:
            expected = self._chance[runs.terms].prod(axis=1) / _AFFINITY * self._size
            expected = np.clip(expected, _RAREST_RUN * self._size, _MOST_UNLISTED)
            in_prose = self._prose.get(runs.hashes, expected) / self._size
            rates = in_prose * self._newness[runs.terms].max(axis=1)
        return rates

    def are_habits(self, runs: Repeats) -> Flags:
        """Whether several models over-use each in stories that have nothing to do with these."""
        return self._habits.get(runs.hashes, 0) > 0

    def are_words(self, runs: Repeats) -> Flags:
        """For runs of letters: whether each is one listed word."""
        assert self._dictionary
        return self._dictionary.get(runs.hashes, 0) > 0

    def _by_chance(self, runs: Repeats, dictionary: _Table) -> Floats:
        """For runs of letters: the rate of their likeliest reading as words."""
        letters = self._corpus.hashes[runs.terms]
        best = [np.ones(len(letters))]
        for end in range(1, letters.shape[1] + 1):
            readings = [best[end - 1] * self._word_rates[runs.terms[:, end - 1]]]
            for start in range(max(0, end - _LONGEST_LISTED), end - 1):
                readings.append(best[start] * dictionary.get(run_hashes(letters[:, start:end]), 0))
            best.append(np.max(readings, axis=0) * _AFFINITY)
        return best[-1] / _AFFINITY


def _dictionary(corpus: Corpus, listed: dict[str, float]) -> _Table:
    """The commonest words that can be spelt with the corpus's letters."""
    numbers = {term: number for number, term in enumerate(corpus.terms)}
    by_length = defaultdict(list)
    for word in islice(listed, _LISTED_WORDS):
        if all(letter in numbers for letter in word):
            by_length[len(word)].append(word)
    hashes, rates = [np.zeros(0, np.uint32)], []
    for words in by_length.values():
        hashes.append(run_hashes(corpus.hashes[[[numbers[c] for c in word] for word in words]]))
        rates += [listed[word] / CHARACTERS_PER_WORD for word in words]
    return _Table(np.concatenate(hashes), np.array(rates))


def _frequency(term: str, listed: dict[str, float]) -> float:
    """wordfreq lists neither "well-lit" nor "l'eau", so these go by their parts."""
    if (term := term.casefold()) in listed:
        return listed[term]
    if "-" in term:
        return _COMPOUND_SHARE * min(_frequency(part, listed) for part in term.split("-"))
    return listed.get(term.rpartition("'")[2], 0.0)
