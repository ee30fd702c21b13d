"""From overlapping runs to a list in which each cliché appears once, and whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, islice, pairwise

import numpy as np

from ltbias_gui.mining.corpus import LONGEST, Corpus, Ints
from ltbias_gui.mining.language import UNSPACED, language_of
from ltbias_gui.mining.scoring import Scored, shortlist
from ltbias_gui.mining.values import Finding, Kind, Message
from ltbias_gui.mining.wordings import OVERLAP_SHARE, with_wordings
from ltbias_gui.mining.words import ARTICLES, BREAK, NEVER_FIRST, NEVER_LAST, rough_stem, terms_of
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.text.words import fold

_TURNS = (Kind.PHRASE,) * 3 + (Kind.WORD,) + (Kind.PHRASE,) * 4 + (Kind.WORD, Kind.NAME)
"""The kinds take turns, because their baselines differ and so their scores don't compare."""
_UNSPACED_TURNS = (Kind.PHRASE, Kind.PHRASE, Kind.WORD) * 3 + (Kind.NAME,)
"""A word of two letters is seldom a cliché by itself."""
_SHORTLIST_PER_RESULT = 20
_SHORTLIST_PER_IGNORED = 4
_LEAST_SHORTLIST = 4000
_RESULTS_PER_SPARE = 3
_LEAST_SPARE = 10
_MOST_NAMES = 200
_WHOLE_SHARE = 0.5
_REPEAT_SHARE = 0.9
_LONGEST_REPEAT = 300

Stems = tuple[str, ...]


def mine(
    messages: Sequence[Message],
    *,
    language: str = "",
    top: int = 100,
    ignored: Collection[str] = (),
    cast: Collection[str] = (),
    progress: Progress = quiet,
) -> list[Finding]:
    """The most over-used phrases, words and names, best first.

    Nothing in `ignored` is offered, nor its variants and fragments. Nor are the names in `cast`
    and those of the characters who speak.
    """

    def stage(start: float, end: float) -> Progress:
        return lambda done, step: progress(start + (done or 0) * (end - start), step)

    progress(0, "Reading words")
    corpus = Corpus(messages, stage(0, 0.4))
    if top < 1 or not corpus.words:
        return []
    names = {*cast, *(message.character for message in messages)}
    size = max(_LEAST_SHORTLIST, _SHORTLIST_PER_RESULT * top)
    size += _SHORTLIST_PER_IGNORED * len(ignored)
    language = language or language_of(messages)
    runs = _whole(shortlist(corpus, language, names, size, stage(0.4, 0.7)))
    chooser, turns = _Chooser(corpus, ignored), _TURNS
    if language in UNSPACED:
        runs, turns = _without_cast(corpus, runs, names), _UNSPACED_TURNS
        chooser.keep_clear_of([run for run in runs if run.kind is Kind.NAME][:_MOST_NAMES])
        runs = [run for run in runs if run.kind is not Kind.NAME or run.may_be_stock_name]
    spare = top // _RESULTS_PER_SPARE + _LEAST_SPARE  # some turn out to be wordings of others
    chosen = [
        Finding(_spelling(corpus, run, positions), run.kind, run.ratio)
        for run, positions in islice(chooser.in_turns(runs, turns), top + spare)
    ]
    chosen = [found for found in chosen if found.kind is not Kind.NAME or _is_a_name(found.text)]
    return with_wordings(chosen, messages, language, stage(0.7, 1))[:top]


def _is_a_name(text: str) -> bool:
    """An abbreviation such as "LEDs" has capitals too."""
    return not text[:2].isupper()


def _without_cast(corpus: Corpus, runs: list[Scored], cast: Collection[str]) -> list[Scored]:
    """Where no capital marks a name, any two of its letters in a row give it away."""
    pairs = {pair for name in cast for pair in pairwise(terms_of(name))}
    return [run for run in runs if pairs.isdisjoint(pairwise(corpus.terms[t] for t in run.terms))]


def _parts(length: int) -> Iterator[slice]:
    for start in range(length):
        for end in range(start + 1, min(length, start + LONGEST) + 1):
            yield slice(start, end)


def _whole(runs: list[Scored]) -> list[Scored]:
    """Each run gives its place to the longest one that most of its occurrences are part of."""
    wholes = {run.terms: run for run in runs}
    counts = {run.terms: run.count for run in runs}
    for run in sorted(runs, key=lambda run: (len(run.terms), run.count)):
        for part in _parts(len(run.terms)):
            inner = run.terms[part]
            if inner in counts and run.count > _WHOLE_SHARE * counts[inner]:
                wholes[inner] = run
    return list(dict.fromkeys(wholes[run.terms] for run in runs))


def _stems(terms: Sequence[str]) -> Stems:
    core = [term for term in terms if term != BREAK]
    while len(core) > 1 and core[0] in NEVER_FIRST | ARTICLES:
        del core[0]
    while len(core) > 1 and core[-1] in NEVER_LAST:
        del core[-1]
    return tuple(map(rough_stem, core))


class _Chooser:
    def __init__(self, corpus: Corpus, ignored: Collection[str]) -> None:
        self._corpus = corpus
        self._covered = np.zeros(len(corpus.tokens), np.bool_)
        self._named = np.zeros(len(corpus.tokens), np.bool_)
        self._ignored = {_stems(terms_of(text)) for text in ignored}
        self._ignored_parts = {
            stems[part] for stems in self._ignored for part in _parts(len(stems))
        }
        self._taken: set[Stems] = set()
        self._fragments: set[Stems] = set()

    def keep_clear_of(self, names: list[Scored]) -> None:
        """A phrase that holds a name is only that name again."""
        for name in names:
            self._named[self._places(name)] = True

    def _places(self, run: Scored) -> Ints:
        """A row for each occurrence."""
        return self._corpus.find(run.terms)[:, None] + np.arange(len(run.terms))

    def in_turns(self, runs: list[Scored], turns: Sequence[Kind]) -> Iterator[tuple[Scored, Ints]]:
        queues = {kind: self._new([run for run in runs if run.kind is kind]) for kind in set(turns)}
        for kind in cycle(turns):
            if not queues:
                return
            if kind in queues:
                if (found := next(queues[kind], None)) is None:
                    del queues[kind]
                elif not found[2]:  # an ignored run uses its turn, so the rest keep their order
                    yield found[:2]

    def _new(self, runs: list[Scored]) -> Iterator[tuple[Scored, Ints, bool]]:
        """The runs that say something new, each with its places and whether it is ignored."""
        for run in runs:
            stems = _stems([self._corpus.terms[term] for term in run.terms])
            parts = {stems[part] for part in _parts(len(stems))}
            if stems in self._fragments or not parts.isdisjoint(self._taken):
                continue
            places = self._places(run)
            positions = places[:, 0]
            taken = self._covered[places] | (self._named[places] & (run.kind is not Kind.NAME))
            if taken.any(axis=1).mean() > OVERLAP_SHARE:
                continue
            # An ignored run still takes its ground, or its fragments would move up in its place.
            # Two or three letters take none: they are often a piece of several clichés.
            if run.kind is not Kind.WORD or len(run.terms) == 1:
                self._covered[places] = True
                self._cover_repeat(positions, -1)
                self._cover_repeat(places[:, -1], 1)
                self._taken.add(stems)
            self._fragments |= parts
            yield run, positions, self._is_ignored(stems, parts)

    def _is_ignored(self, stems: Stems, parts: set[Stems]) -> bool:
        """Other chats may show more or less of the same phrase. One shared word is not enough."""
        if len(stems) == 1:
            return stems in self._ignored
        longer = (part for part in parts if len(part) > 1)
        return stems in self._ignored_parts or not self._ignored.isdisjoint(longer)

    def _cover_repeat(self, positions: Ints, step: int) -> None:
        """A whole sentence or template that keeps coming back is one finding, not ten."""
        tokens = self._corpus.tokens
        needed = _REPEAT_SHARE * len(positions)
        for _ in range(_LONGEST_REPEAT):
            positions = np.clip(positions + step, 0, len(tokens) - 1)
            beside = tokens[positions]
            positions = positions[beside == np.median(beside)]  # a majority is also the median
            if len(positions) < needed:
                return
            self._covered[positions] = True


def _spelling(corpus: Corpus, run: Scored, positions: Ints) -> str:
    """The commonest wording, with a capital only if it is a name or always has one."""
    spellings = corpus.spellings(positions, len(run.terms))
    totals: Counter[str] = Counter()
    for text, count in spellings.items():
        totals[fold(text)] += count
    commonest = totals.most_common(1)[0][0]
    return max(
        (text for text in spellings if fold(text) == commonest),
        key=lambda text: (text[0].isupper() == (run.kind is Kind.NAME), spellings[text]),
    )
