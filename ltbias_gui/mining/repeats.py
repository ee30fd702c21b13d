"""Counts every run of tokens that repeats, and how widely it is spread."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ltbias_gui.mining.corpus import LONGEST, Corpus, Flags, Floats, Ints
from ltbias_gui.mining.words import NEVER_FIRST
from ltbias_gui.progress import Progress, quiet

Hashes = NDArray[np.uint32]

_BATCH = 400_000
_MIX = np.uint64(0x9E3779B97F4A7C15)
_ALLOWANCE = 2.0


@dataclass(frozen=True)
class Repeats:
    """Runs of one length. Each array has a row for each run."""

    terms: NDArray[np.int32]
    hashes: Hashes
    """The same for the same words in any corpus."""
    counts: Ints
    passages: Ints
    chats: Ints
    stories: Ints
    reach: Floats
    """The share of all text that is in those stories."""
    spread: Floats
    """The passages that hold it, less those by which one story outdoes the others."""


def repeats(corpus: Corpus, least: int, progress: Progress = quiet) -> Iterator[Repeats]:
    """The runs that occur `least` times or more.

    A run is only extended while it is that common, and only a batch of first words is in hand at
    a time, so time and memory follow the size of the text and not the number of distinct runs.
    """
    common = corpus.counts >= least
    common[0] = False
    opens = common & ~corpus.flags(NEVER_FIRST.__contains__)
    batch_of = np.cumsum(corpus.counts * opens) // _BATCH
    batches = np.unique(batch_of[opens])
    for done, batch in enumerate(batches):
        progress(done / len(batches), "Counting phrases")
        low, high = np.flatnonzero(batch_of == batch)[[0, -1]].tolist()
        positions = np.flatnonzero((corpus.tokens >= low) & (corpus.tokens <= high))
        yield from _grow(corpus, positions[opens[corpus.tokens[positions]]], common, least)


def _grow(corpus: Corpus, positions: Ints, common: Flags, least: int) -> Iterator[Repeats]:
    passages = corpus.passage_at(positions)
    by_story = np.argsort(corpus.story_of[passages], kind="stable")
    positions, passages = positions[by_story], passages[by_story]
    runs = np.zeros(len(positions), np.int64)
    for length in range(1, LONGEST + 1):
        last = corpus.tokens[positions + (length - 1)]
        usable = np.flatnonzero(common[last])
        keys = runs[usable] * len(common) + last[usable]
        order = np.argsort(keys, kind="stable")  # keeps each run's places by story
        counts = np.diff(np.flatnonzero(_changes(keys[order])), append=len(keys))
        kept = usable[order[np.repeat(counts >= least, counts)]]
        if not len(kept):
            return
        positions, passages, counts = positions[kept], passages[kept], counts[counts >= least]
        runs = np.repeat(np.arange(len(counts)), counts)
        terms = corpus.tokens[positions[np.cumsum(counts) - 1, None] + np.arange(length)]
        hashes = run_hashes(corpus.hashes[terms])
        yield Repeats(terms, hashes, counts, *_spread(corpus, runs, passages))


def run_hashes(term_hashes: NDArray[np.uint64]) -> Hashes:
    """One number for each row."""
    mixed = np.zeros(len(term_hashes), np.uint64)
    for column in term_hashes.T:
        mixed = (mixed ^ column) * _MIX
    return (mixed >> np.uint64(32)).astype(np.uint32)


def _spread(corpus: Corpus, runs: Ints, passages: Ints) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """A story counts for no more than the rate in all other stories makes plausible.

    That takes its own subject down to about one passage, and leaves a habit of the model alone.
    """
    distinct = _changes(runs) | _changes(passages)
    runs, passages = runs[distinct], passages[distinct]
    in_all = np.bincount(runs)
    chats = np.bincount(runs[_changes(runs) | _changes(corpus.chat_of[passages])])
    stories = corpus.story_of[passages]
    firsts = np.flatnonzero(_changes(runs) | _changes(stories))
    in_story = np.diff(firsts, append=len(runs))
    runs, size = runs[firsts], corpus.story_sizes[stories[firsts]]
    rate_elsewhere = (in_all[runs] - in_story + 0.5) / (corpus.story_sizes.sum() - size + 1)
    counted = np.minimum(in_story, 1 + _ALLOWANCE * size * rate_elsewhere)
    reach = np.bincount(runs, size) / corpus.story_sizes.sum()
    return in_all, chats, np.bincount(runs), reach, np.bincount(runs, counted).astype(np.float64)


def _changes(values: Ints) -> Flags:
    changed = np.ones(len(values), np.bool_)
    changed[1:] = values[1:] != values[:-1]
    return changed
