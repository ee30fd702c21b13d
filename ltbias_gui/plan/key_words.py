"""A phrase's key words: those that are seldom written without it, and so can carry its bias."""

from __future__ import annotations

from collections import defaultdict
from itertools import accumulate

from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.text import english
from ltbias_gui.text.words import WORD, fold, is_unspaced, is_whole_text, words_of
from ltbias_gui.vocab.vocabulary import Vocabulary

_MOST_USES = 0.75
"""The share of a word's uses that a phrase must have to take it as its key word. Well over
half, since the counts are from other stories than the user's."""
_LEAST_EVIDENCE = 0.5
"""The same needs this rate in Chinese and Japanese, of which there is little running text."""


def key_words_of(phrases: list[str], lexicon: Lexicon, chats: ChatCounts | None) -> set[str]:
    """For the wordings of one entry. Chats can only take a key word away."""
    uses: defaultdict[str, float] = defaultdict(float)
    counted: list[str] = []
    for words in map(words_of, sorted(phrases, key=len)):
        rate = english.phrase_rate(words) if words else 0.0
        if rate and not any(shorter in " ".join(words) for shorter in counted):
            counted.append(" ".join(words))
            for word in set(words):
                uses[word] += rate
    found = {word for word in uses if uses[word] >= _MOST_USES * english.word_rate(word)}
    if found and chats and fold(phrases[0]) in chats.hits:
        hits = sum(chats.hits.get(fold(phrase), 0) for phrase in phrases)
        found = {word for word in found if chats.surfaces.get(" " + word, 0) - hits <= max(2, hits)}
    return found - lexicon.everyday_words


def unspaced_key_words(phrase: str, pieces: list[str], lexicon: Lexicon) -> set[str]:
    rate = lexicon.in_running_text(phrase)
    totals = {piece: max(lexicon.in_running_text(piece), lexicon.rate(piece)) for piece in pieces}
    return {piece for piece in pieces if rate >= max(_LEAST_EVIDENCE, _MOST_USES * totals[piece])}


def word_starts(text: str, ids: tuple[int, ...], vocabulary: Vocabulary) -> list[tuple[str, int]]:
    """Each word of a phrase, folded, with the token that begins it."""
    pieces = [vocabulary.tokens[token] for token in ids]
    if is_unspaced(text):
        named = zip(map(vocabulary.piece, ids), ids, strict=True)
        return [(piece, token) for piece, token in named if WORD.fullmatch(piece)]
    ends = list(accumulate(map(len, pieces)))
    spelt = b"".join(pieces).decode(errors="surrogateescape")
    found, index = [], 0
    for match in WORD.finditer(spelt):
        start = len(spelt[: match.start()].encode(errors="surrogateescape"))
        while ends[index] <= start:
            index += 1
        if is_whole_text(pieces[index]):
            found.append((fold(match.group()), ids[index]))
    return found
