"""Scores every repeated run against human prose and keeps the best of each kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ltbias_gui.mining.baseline import Baseline
from ltbias_gui.mining.corpus import Corpus, Flags, Floats
from ltbias_gui.mining.language import UNSPACED
from ltbias_gui.mining.repeats import Repeats, repeats
from ltbias_gui.mining.values import LEAST_COUNT, Kind
from ltbias_gui.mining.words import (
    ARTICLES,
    COMMA,
    LETTERS_OF_A_PHRASE,
    NEVER_FIRST,
    NEVER_LAST,
    PRONOUN,
    terms_of,
)
from ltbias_gui.progress import Progress
from ltbias_gui.text import english
from ltbias_gui.text.kinds import TELLING, kind_of
from ltbias_gui.text.words import is_unspaced, script

MAX_WORDS = 9
LEAST_RATIO = 4.0
_WORDS_PER_REQUIRED_HIT = 400_000
LEAST_EVIDENCE = 13.0
"""A log likelihood ratio. It is high because so many runs are tried."""
_NAME_CHATS = 3
_LEAST_EVENNESS = 0.6
"""For a name that other models are not known to invent."""
_CAST_SHARE = 0.5
_CAST_CHAT_SHARE = 0.8
_CAST_SHARE_IF_IN_MOST_CHATS = 0.15
_EVERYDAY = 1e-5
_SMALL_WORD = 1e-3
_ONE_WEIGHTY_WORD = 0.7
_UNFAMILIAR = 0.6
_ONLY_A_NOUN = 0.7
_LONGEST_WORD = 30
_UNKNOWN = 3e-7


@dataclass(frozen=True, slots=True)
class Scored:
    terms: tuple[int, ...]
    kind: Kind
    count: int
    ratio: float
    score: float
    may_be_stock_name: bool


def shortlist(
    corpus: Corpus, language: str, cast: Collection[str], size: int, progress: Progress
) -> list[Scored]:
    """Up to `size` runs of each kind, best first. They still overlap each other."""
    judge = _Judge(corpus, language, cast)
    least = max(LEAST_COUNT, corpus.words // _WORDS_PER_REQUIRED_HIT)
    best: dict[Kind, list[Scored]] = defaultdict(list)
    for runs in repeats(corpus, least, progress):
        human = judge.baseline.rates(runs)
        ratios = runs.counts / corpus.words / np.maximum(human, judge.baseline.faintest)
        plain = _scores(runs, human * corpus.words)
        habits = plain * _evenness(corpus, runs) ** 2 * judge.manner(runs)
        stock = _may_be_stock_names(corpus, judge.baseline, runs)
        for kind, fits in judge.kinds(runs).items():
            scores = plain if kind is Kind.NAME else habits
            columns = (runs.terms, runs.counts, ratios, scores, stock)
            kept = best[kind]
            bar = kept[-1].score if len(kept) == size else 0
            rows = np.flatnonzero(fits & (scores > bar))
            rows = rows[np.argsort(-scores[rows], kind="stable")[:size]]
            for terms, *figures in zip(*(column[rows].tolist() for column in columns), strict=True):
                kept.append(Scored(tuple(terms), kind, *figures))
            kept.sort(key=lambda run: -run.score)
            del kept[size:]
    return sorted((run for kept in best.values() for run in kept), key=lambda run: -run.score)


def _scores(runs: Repeats, expected: Floats) -> Floats:
    """log(over-use) × log(spread), or 0 where chance could explain the count."""
    counted = runs.counts * runs.spread / runs.passages
    log_ratio = np.log(counted / expected)
    standard_error = 1 / np.sqrt(runs.spread)
    scores = (log_ratio - standard_error - np.log(LEAST_RATIO)) * np.log(runs.spread)
    return np.where((runs.spread >= 2) & (counted * log_ratio >= LEAST_EVIDENCE), scores, 0)


def _evenness(corpus: Corpus, runs: Repeats) -> Floats:
    """How far a run reaches, as a share of how far it would if it fell by chance."""
    shares, times = np.unique(corpus.story_sizes / corpus.story_sizes.sum(), return_counts=True)
    passages, slots = np.unique(runs.passages, return_inverse=True)
    by_chance = (1 - (1 - shares) ** passages[:, None]) @ (shares * times)
    evenness: Floats = np.minimum(runs.reach / by_chance[slots], 1)
    return evenness


def _may_be_stock_names(corpus: Corpus, baseline: Baseline, runs: Repeats) -> Flags:
    """A name that is in one chat, or on every page, is the cast's even if nobody listed it."""
    in_most_chats = runs.chats >= _CAST_CHAT_SHARE * corpus.chats
    cast_share = np.where(in_most_chats, _CAST_SHARE_IF_IN_MOST_CHATS, _CAST_SHARE)
    scattered = np.minimum(runs.chats, runs.stories) >= _NAME_CHATS
    scattered &= baseline.are_habits(runs) | (_evenness(corpus, runs) >= _LEAST_EVENNESS)
    return scattered & (runs.passages < cast_share * len(corpus.starts))


class _Judge:
    """Tells phrases, words and names apart, and all of them from what isn't worth showing."""

    def __init__(self, corpus: Corpus, language: str, cast: Collection[str]) -> None:
        self.baseline = Baseline(corpus, language)
        self._corpus = corpus
        self._by_letters = language in UNSPACED
        self._letters = corpus.flags(is_unspaced)
        self._han = corpus.flags(lambda term: script(term) == "CJK" and term not in NEVER_FIRST)
        self._katakana = corpus.flags(lambda term: script(term).startswith("KATAKANA"))
        self._never_last = corpus.flags(NEVER_LAST.__contains__)
        self._too_long = corpus.flags(lambda term: len(term) > _LONGEST_WORD)
        self._too_short = corpus.flags(lambda term: len(term) < 3)
        self._telling = corpus.is_word & ~corpus.flags((ARTICLES | {PRONOUN}).__contains__)

        self._weighty = self._telling & (self.baseline.today < _SMALL_WORD)
        self._weighty &= corpus.flags(lambda term: bool(term) and kind_of(term) in TELLING)
        grammar = [english.grammar(term) if language == "en" else None for term in corpus.terms]
        is_noun = np.array([bool(each and each.nouns) for each in grammar])
        is_verb = np.array([bool(each and each.verbs) for each in grammar])
        self._style = np.where(is_noun, 1 - corpus.definite_shares(), 1)
        self._style *= np.where(is_noun & ~is_verb, _ONLY_A_NOUN, 1)
        self._also_a_word = corpus.flags(lambda t: language == "en" and english.is_written_small(t))
        self._comma = corpus.flags(COMMA.__eq__)
        self._speaks = corpus.flags(terms_of("said asked").__contains__)
        self._pronoun = corpus.flags(PRONOUN.__eq__)

        lower = corpus.counts - corpus.capitals
        unusual = self.baseline.today < _EVERYDAY
        cast_words = {term for name in cast for term in terms_of(name)}
        listed = corpus.flags(cast_words.__contains__)
        capitalised = corpus.is_name | (unusual & (lower == 0))
        if language == "de":  # where every noun has a capital
            capitalised &= self.baseline.today < _UNKNOWN
        self._name = self._telling & (capitalised | (listed & (corpus.capitals > lower)))
        self._cast = listed & (self._name | unusual)

    def manner(self, runs: Repeats) -> Floats | float:
        """Below 1 for what is likelier to be the story's furniture than a manner of telling it."""
        if self._by_letters:
            return 1.0
        familiar = np.where(self.baseline.are_habits(runs), 1, _UNFAMILIAR)
        if runs.terms.shape[1] == 1:
            return familiar * self._style[runs.terms[:, 0]]
        return familiar * np.where(self._weighty[runs.terms].sum(axis=1) > 1, 1, _ONE_WEIGHTY_WORD)

    def kinds(self, runs: Repeats) -> dict[Kind, Flags]:
        corpus, terms = self._corpus, runs.terms
        if self._by_letters:
            return self._kinds_of_letters(runs)
        unwanted = self._cast | self._too_long | self._letters
        sound = ~self._never_last[terms[:, -1]] & ~unwanted[terms].any(axis=1)
        names = self._name[terms]
        invented = _may_be_stock_names(corpus, self.baseline, runs)
        if terms.shape[1] == 1:
            sound &= ~self._too_short[terms[:, 0]]
            invented &= ~self._also_a_word[terms[:, 0]]  # a ban on "Thief" would cost "thief"
            return {Kind.NAME: sound & names[:, 0] & invented, Kind.WORD: sound & ~names[:, 0]}
        # "Elara said" is only Elara again; a name that hardly occurs elsewhere is part of a phrase.
        sound &= ~(names & (corpus.counts[terms] > 1.5 * runs.counts[:, None])).any(axis=1)
        if terms.shape[1] > 2:  # "said, her voice low" is "voice low" again
            leads_in = self._speaks[terms[:, 0]] | self._pronoun[terms[:, 2]]
            sound &= ~(leads_in & self._comma[terms[:, 1]])
        phrase = (
            (invented | ~names.any(axis=1))
            & ((self._telling[terms] & ~names).sum(axis=1) >= 2)
            & (corpus.is_word[terms].sum(axis=1) <= MAX_WORDS)
        )
        return {Kind.NAME: sound & names.all(axis=1) & invented, Kind.PHRASE: sound & phrase}

    def _kinds_of_letters(self, runs: Repeats) -> dict[Kind, Flags]:
        """No capital marks a name here, but it is katakana or no known word, and soon used again.

        The longer a run, the likelier it is a phrase, so the more often it must come back.
        """
        terms, listed = runs.terms, self.baseline.are_words(runs)
        length = terms.shape[1]
        sound = self._letters[terms].all(axis=1) & ~self._never_last[terms[:, -1]] & (length > 1)
        name = self._katakana[terms].all(axis=1) | (self._han[terms].all(axis=1) & ~listed)
        name &= runs.counts >= max(2, length - 1) * runs.passages
        word = listed & (length < LETTERS_OF_A_PHRASE)
        return {
            Kind.NAME: sound & name,
            Kind.WORD: sound & ~name & word,
            # Two letters that are no word are nearly always a piece of something.
            Kind.PHRASE: sound & ~name & ~word & (length > 2),
        }
