"""What ids mean in one vocabulary and another, and which vocabulary a bare list came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from math import exp, log
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.vocab.table import PLACEHOLDER
from ltbias_gui.vocab.vocabularies import Vocabularies
from ltbias_gui.vocab.vocabulary import Vocabulary

_MOST_IDS = 2_000
_SAMPLE = 8
_LEXICON = 50_000
_NEARBY = (-7, -5, -3, 3, 5, 7)
"""Ids this far from a listed one show how its part of a vocabulary reads by chance."""
_SHARES = {"linked": 0.35, "word": 0.45, "other": 0.199, "absent": 0.001}
"""Roughly how a real list reads in its own vocabulary."""


class TokenDifference(NamedTuple):
    token: int
    meant: str
    hits: str | None
    """None if the other vocabulary has no such id."""


class Guess(NamedTuple):
    key: str
    label: str
    score: float
    """From 0 to 1. Ids that read no better than random ones get 0.5."""
    sample: tuple[str, ...]
    """The first few ids, as this vocabulary reads them."""


def compare(ids: Iterable[int], ours: Vocabulary, theirs: Vocabulary) -> list[TokenDifference]:
    """The ids that mean something else in `theirs`, each once, in the order given."""
    differences = []
    for token in dict.fromkeys(ids):
        meant, hits = ours.bytes_of(token), theirs.bytes_of(token)
        # A slot that one copy of a vocabulary leaves unnamed is the same slot in another.
        same_slot = (
            ours.fingerprint == theirs.fingerprint
            and meant
            and hits
            and token in ours.special
            and any(map(PLACEHOLDER.fullmatch, (meant, hits)))
        )
        if meant != hits and not same_slot:
            hit = theirs.piece(token) if hits else None
            differences.append(TokenDifference(token, ours.piece(token), hit))
    return differences


def rank_vocabularies(ids: Sequence[int], vocabularies: Vocabularies) -> list[Guess]:
    """The vocabularies on this machine, best first, by how well `ids` read as English words."""
    if not ids:
        return []
    from wordfreq import top_n_list  # noqa: PLC0415 (heavy)

    words = frozenset(top_n_list("en", _LEXICON))
    ids = ids[:_MOST_IDS]
    guesses = []
    for choice in vocabularies.choices():
        try:
            vocabulary = vocabularies.read(choice.key)
        except LtbiasError:
            continue
        score = 1 / (1 + exp(-_evidence(ids, vocabulary, words)))
        sample = tuple(map(vocabulary.piece, list(dict.fromkeys(ids))[:_SAMPLE]))
        guesses.append(Guess(choice.key, choice.label, score, sample))
    return sorted(guesses, key=lambda guess: -guess.score)


def _evidence(ids: Sequence[int], vocabulary: Vocabulary, words: Container[str]) -> float:
    """The log odds per id that the list was made in this vocabulary, against chance.

    A wrong id is often a word too, above all in an English vocabulary, hence the comparison.
    """
    seen = _readings(ids, vocabulary, words)
    chance = Counter({"linked": 0.2, "word": 1.0, "other": 1.0})
    for step in _NEARBY:
        chance.update(_readings([token + step for token in ids], vocabulary, words))
    total = sum(chance.values()) - chance["absent"]
    odds = {kind: _SHARES[kind] * total / chance[kind] for kind in ("linked", "word", "other")}
    # Most lists have no two ids that belong together, and that must not count against them.
    unlinked = (1 - chance["linked"] / total) / (1 - _SHARES["linked"])
    odds |= {kind: odds[kind] * unlinked for kind in ("word", "other")}
    odds |= {"linked": min(odds["linked"], 20), "absent": _SHARES["absent"]}
    return sum(count * log(odds[kind]) for kind, count in seen.items()) / seen.total()


def _readings(ids: Sequence[int], vocabulary: Vocabulary, words: Container[str]) -> Counter[str]:
    pieces = {token: vocabulary.piece(token) for token in ids}
    linked = _linked(ids, pieces, words)

    def reading(token: int, piece: str) -> str:
        if not piece:
            return "absent"
        if token in linked:
            return "linked"
        starts = piece[0] == " " or piece.istitle()
        return "word" if starts and len(piece) > 2 and _stem(piece) in words else "other"

    return Counter(reading(*each) for each in pieces.items())


def _linked(ids: Sequence[int], pieces: dict[int, str], words: Container[str]) -> set[int]:
    """Ids that belong with others: forms of one word, pieces of one, or holders of one sign."""
    forms = Counter(map(_stem, pieces.values()))
    linked = {token for token, piece in pieces.items() if forms[_stem(piece)] > 1}
    for length in (2, 3, 4):
        for run in zip(*(ids[start:] for start in range(length)), strict=False):
            parts = [pieces[token] for token in run]
            word = "".join(parts).lstrip(" ")
            if len(word) > 4 and all(parts) and word[1:].islower() and word.lower() in words:
                linked.update(run)
    signs = Counter(c for piece in pieces.values() for c in set(piece.strip()) if not c.isalnum())
    for sign, count in signs.items():
        if count > max(3, len(pieces) / 2) and sign != "\\":
            linked.update(token for token, piece in pieces.items() if sign in piece)
    return linked


def _stem(piece: str) -> str:
    return piece.strip().lower() or piece
