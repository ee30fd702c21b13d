"""How common a word or phrase is in human prose."""

from __future__ import annotations

import numpy as np
import wordfreq

from ltbias_gui.files import DATA
from ltbias_gui.mining.corpus import Corpus, Floats
from ltbias_gui.mining.repeats import Hashes, Repeats, run_hashes
from ltbias_gui.mining.words import NEVER_FIRST

NOVELS = DATA / "mining" / "novels.npz"
"""Made by resources/make_baseline.py."""

_UNLISTED = (0.02, 2.0)
"""Bounds on the count expected of a run that the novels' table lacks."""
_AFFINITY = 8.0
"""How much likelier than by chance a word follows another in a phrase that reads naturally."""
_JOINING_RATE = 0.05
"""For pronouns, commas and the like, which the table holds only inside phrases."""
_COMPOUND_SHARE = 0.02


class Baseline:
    def __init__(self, corpus: Corpus) -> None:
        with np.load(NOVELS) as novels:
            self._hashes = np.cumsum(novels["hash_steps"], dtype=np.uint32)
            self._counts = novels["counts"]
            self._words = int(novels["words"])
        listed = wordfreq.get_frequency_dict("en")
        self.today = np.array([_frequency(term, listed) for term in corpus.terms])
        """By term: its share of present-day English of all kinds."""
        self.faintest = 0.5 / self._words
        """The lowest rate that the novels can vouch for."""
        in_novels = self._in_novels(run_hashes(corpus.hashes[:, None]), 1.0)
        self._word_rates = (in_novels + self.today) / 2
        joins = corpus.flags(NEVER_FIRST.__contains__)
        self._chance = np.where(joins, _JOINING_RATE, self._word_rates) * _AFFINITY
        self._newness = np.where(joins, 1, np.maximum(1, self.today / in_novels / 2))

    def rates(self, runs: Repeats) -> Floats:
        """Occurrences per word.

        The novels are a century old, so they alone would make a cliché of every "phone call". A
        phrase is taken to have gained as much as the word in it that has gained most.
        """
        rates: Floats = self._word_rates[runs.terms[:, 0]]
        if runs.terms.shape[1] > 1:
            expected = self._chance[runs.terms].prod(axis=1) / _AFFINITY * self._words
            in_novels = self._in_novels(runs.hashes, np.clip(expected, *_UNLISTED))
            rates = in_novels * self._newness[runs.terms].max(axis=1)
        return rates

    def _in_novels(self, hashes: Hashes, unlisted: Floats | float) -> Floats:
        at = np.minimum(np.searchsorted(self._hashes, hashes), len(self._hashes) - 1)
        return np.where(self._hashes[at] == hashes, self._counts[at], unlisted) / self._words


def _frequency(term: str, listed: dict[str, float]) -> float:
    """wordfreq lists no hyphenated words, so these get a small share of their rarest part."""
    if "-" in term:
        return _COMPOUND_SHARE * min(listed.get(part, 0.0) for part in term.split("-"))
    return listed.get(term, 0.0)
