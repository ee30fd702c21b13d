"""How common a word or phrase is in human prose."""

from __future__ import annotations

import numpy as np
import wordfreq

from ltbias_gui.files import DATA
from ltbias_gui.mining.corpus import Corpus, Floats
from ltbias_gui.mining.repeats import Hashes, Repeats, run_hashes

NOVELS = DATA / "mining" / "novels.npz"
"""Made by resources/make_baseline.py."""

_UNLISTED = (1.0, 1.5, 1.0, 0.5)
"""The count assumed for a run that the novels' table lacks, by its length."""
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
        in_novels = self._in_novels(run_hashes(corpus.hashes[:, None]), 1)
        self._newness = np.maximum(1, self.today / in_novels / 2)

    def rates(self, runs: Repeats) -> Floats:
        """Occurrences per word.

        The novels are a century old, so they alone would make a cliché of every "phone call". A
        phrase is taken to have gained as much as the word in it that has gained most.
        """
        length = runs.terms.shape[1]
        in_novels = self._in_novels(runs.hashes, length)
        if length == 1:
            return (in_novels + self.today[runs.terms[:, 0]]) / 2
        return in_novels * self._newness[runs.terms].max(axis=1)

    def _in_novels(self, hashes: Hashes, length: int) -> Floats:
        at = np.minimum(np.searchsorted(self._hashes, hashes), len(self._hashes) - 1)
        unlisted = _UNLISTED[min(length, len(_UNLISTED)) - 1]
        return np.where(self._hashes[at] == hashes, self._counts[at], unlisted) / self._words


def _frequency(term: str, listed: dict[str, float]) -> float:
    """wordfreq lists no hyphenated words, so these get a small share of their rarest part."""
    if "-" in term:
        return _COMPOUND_SHARE * min(listed.get(part, 0.0) for part in term.split("-"))
    return listed.get(term, 0.0)
