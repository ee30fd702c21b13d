"""Over-used sentence shapes, such as "not *, but", which no count of fixed phrases can show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import wordfreq

from ltbias_gui.mining.baseline import stored_table
from ltbias_gui.mining.corpus import Ints
from ltbias_gui.mining.frames import LANGUAGES, LONGEST_SIDE, STOP, Frames, Skeleton
from ltbias_gui.mining.repeats import Hashes
from ltbias_gui.mining.scoring import LEAST_EVIDENCE
from ltbias_gui.mining.values import LEAST_COUNT, Finding, Kind, Message
from ltbias_gui.mining.wordings import OVERLAP_SHARE, with_wordings
from ltbias_gui.mining.words import ARTICLES, COMMA, ENDINGS, PRONOUN, spell, term_of
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.text.words import is_unspaced

MOST_SHAPES = 15
_SAMPLE_CHARACTERS = 5_000_000
_TOKENS_PER_REQUIRED_USE = 50_000
_LEAST_RATIO = 2.0
_LIFT = 3.0
"""How much oftener than by chance the two sides of a frame must come together."""
_TIE = 0.1
"""The share of one side's uses that must have the other."""
_OFTEN_CLOSED, _ALWAYS_CLOSED = 0.3, 0.7
_PARTS, _LEAST_PARTS = 12, 3
"""What stays within one or two twelfths of the text is one character's way of talking."""
_COMMONEST_FILLING = 0.6
_WHOLER = 1.1
"""A longer side wins where it keeps nearly all uses: "*，而是" and not "*，而"."""
_SMALL_WORD = 8e-4
_NEGATIONS = frozenset(("isn't", "wasn't", "aren't", "weren't", "didn't", "doesn't", "never"))
_NEVER_TELLING = ARTICLES | {PRONOUN, STOP, COMMA, "it", "its"}
_CHANCES = 4
"""About how many widths a gap can have before a mark ends it."""


@dataclass(frozen=True)
class _Shape:
    starts: Ints
    closers: Ints
    before: int
    after: int
    ratio: float
    score: float


def over_used(
    messages: Sequence[Message], language: str, progress: Progress = quiet
) -> list[Finding]:
    """The most over-used first. They are sought in a sample, and counted in all the messages."""
    if language not in LANGUAGES or not messages:
        return []
    progress(None, "Looking for sentence shapes")
    step = 1 + sum(len(message.text) for message in messages) // _SAMPLE_CHARACTERS
    skeleton = Skeleton([message.text for message in messages[::step]], language)
    judge = _ShapeJudge(skeleton, language)
    shapes = [shape for frames in skeleton.frames() for shape in judge.shapes(frames)]
    found = [
        Finding(_pattern(skeleton, shape), Kind.CONSTRUCTION, shape.ratio)
        for shape in islice(_apart(shapes), 2 * MOST_SHAPES)
    ]
    return with_wordings(found, messages, language, progress)[:MOST_SHAPES]


class _ShapeJudge:
    def __init__(self, skeleton: Skeleton, language: str) -> None:
        self._skeleton = skeleton
        self._human = stored_table(language, "frames")
        self._size = int((~skeleton.is_mark).sum())
        self._least = max(LEAST_COUNT, self._size // _TOKENS_PER_REQUIRED_USE)
        self._uses = {n: _times(skeleton.runs(n)) for n in range(1, LONGEST_SIDE + 1)}
        listed = wordfreq.get_frequency_dict(language).items()
        small = {term_of(word) for word, rate in listed if rate > _SMALL_WORD}
        self._small = small | skeleton.links | ENDINGS | _NEGATIONS

    def shapes(self, frames: Frames) -> Iterator[_Shape]:
        order = np.argsort(frames.hashes, kind="stable")
        hashes, firsts, counts = np.unique(
            frames.hashes[order], return_index=True, return_counts=True
        )
        start, closer = frames.starts[order[firsts]], frames.closers[order[firsts]]
        openings, closings = self._uses[frames.before][start], self._uses[frames.after][closer]
        by_chance = _CHANCES * openings * closings / len(self._skeleton.tokens)
        tied = counts >= np.maximum(_LIFT * by_chance, _TIE * np.minimum(openings, closings))
        tied |= counts >= _OFTEN_CLOSED * np.maximum(openings, closings)
        expected = self._human.rates(hashes) * self._size
        ratios = counts / expected
        evidence = counts * np.log(ratios) - counts + expected
        fits = tied | (self._skeleton.tokens[start] == 0)
        fits &= (counts >= self._least) & (ratios >= _LEAST_RATIO) & (evidence >= LEAST_EVIDENCE)
        for row in np.flatnonzero(fits):
            uses = order[firsts[row] : firsts[row] + counts[row]]
            starts, closers = frames.starts[uses], frames.closers[uses]
            parts = np.unique(starts * _PARTS // len(self._skeleton.tokens))
            opening = self._skeleton.terms_at(starts[0], frames.before)
            closing = self._skeleton.terms_at(closers[0], frames.after)
            has_gap = starts[0] + frames.before < closers[0]
            if (
                len(parts) >= _LEAST_PARTS
                and self._is_a_shape(opening, closing, counts[row] / openings[row])
                and not (has_gap and self._is_phrase(starts + frames.before, closers - 1))
            ):
                figures = (
                    float(ratios[row]),
                    float(evidence[row]) * _WHOLER ** (frames.before + frames.after),
                )
                yield _Shape(starts, closers, frames.before, frames.after, *figures)

    def _is_a_shape(self, opening: list[str], closing: list[str], closed: float) -> bool:
        """Its sides are grammar and not subject, and more than the "the" that any sentence has.

        `closed` is the share of the opening's uses that go on to the closing.
        """
        first, last = (set(side) - _NEVER_TELLING for side in (opening, closing))
        weighty = first - self._small
        if not first or closing[-1] == PRONOUN or not weighty.isdisjoint(self._skeleton.names):
            return False
        if opening[0] == STOP:  # a whole sentence, which would be ordinary with a subject
            return opening[1] in ARTICLES or (len(opening) == 2 and not weighty)
        if not last or not last <= self._small | first:
            return False
        if weighty <= last:  # small words only, or one that comes twice: "half *, half"
            return True
        needed = _ALWAYS_CLOSED if opening[-1] in weighty else _OFTEN_CLOSED
        return closing[0] in self._skeleton.links and closed >= needed

    def _is_phrase(self, firsts: Ints, lasts: Ints) -> bool:
        """Whether the gap nearly always begins or ends in one way."""
        commonest = max(np.bincount(self._skeleton.tokens[each]).max() for each in (firsts, lasts))
        return bool(commonest > max(1, _COMMONEST_FILLING * len(firsts)))


def _times(hashes: Hashes) -> Ints:
    _, slots, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return counts[slots]


def _apart(shapes: list[_Shape]) -> Iterator[_Shape]:
    """The best first, without those that are mostly a better one's sentences again."""
    taken: set[int] = set()
    for shape in sorted(shapes, key=lambda shape: -shape.score):
        closers = set(shape.closers.tolist())
        if len(closers & taken) <= OVERLAP_SHARE * len(closers):
            taken |= closers
            yield shape


def _pattern(skeleton: Skeleton, shape: _Shape) -> str:
    def side(starts: Ints, length: int) -> str:
        spellings = Counter(
            spell([_plain(skeleton, at) for at in range(start, start + length)])
            for start in starts.tolist()
        )
        return spellings.most_common(1)[0][0]

    is_sentence = int(skeleton.tokens[shape.starts[0]] == 0)
    opening = side(shape.starts + is_sentence, shape.before - is_sentence)
    closing = side(shape.closers, shape.after)
    if shape.starts[0] + shape.before == shape.closers[0]:
        return opening + ("。" if is_unspaced(opening) else STOP)
    if STOP not in closing and not opening.startswith(("I ", "I'")):
        opening = opening[0].lower() + opening[1:]
    if is_unspaced(opening):
        return f"{opening}*{closing.replace(', ', '，').replace(',', '，').replace('.', '。')}"
    return f"{opening} *{'' if closing[0] in ',.' else ' '}{closing}"


def _plain(skeleton: Skeleton, at: int) -> str:
    term = skeleton.terms[skeleton.tokens[at]]
    return {STOP: STOP, COMMA: ","}.get(term, skeleton.written[at].replace("’", "'"))
