"""Protected words, which no negative bias or string ban may touch.

A word is tokenized only once a token's letters are found in it, so thousands cost little.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ltbias_gui.plan.haystack import Haystack
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.words import capitalised, fold, words_of
from ltbias_gui.vocab.vocabulary import Vocabulary

_BEFORE = (" ", "", '"', "“", "*", "—", "-", "(")
_AFTER = ("", "'s", "’s")


class Protection:
    def __init__(self, words: Iterable[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._words = [word.strip() for word in words if word.strip()]
        self._written = Haystack(" ".join(["", *_cases(word)]).encode() for word in self._words)
        self._folded = Haystack(f" {fold(word)} ".encode() for word in self._words)
        self._tokens: dict[str, set[int]] = {}
        self._by_name = defaultdict(list)
        for word in self._words:
            for name in {fold(word), *words_of(word)}:
                self._by_name[name].append(word)

    def named_by(self, entry: Entry) -> list[str]:
        """The protected words that the entry names outright, in whole or by one of their words."""
        return [] if entry.mode is Mode.IDS else self._by_name.get(fold(entry.text.strip()), [])

    def hit_by_token(self, token: int, entry: Entry | None = None) -> Iterator[str]:
        letters = _within_a_word(self._vocabulary.tokens[token])
        for word in self._unnamed(self._written, letters, entry):
            if word not in self._tokens:
                self._tokens[word] = _tokens_within(word, self._vocabulary)
            if token in self._tokens[word]:
                yield word

    def hit_by_string(self, string: str, entry: Entry | None = None) -> Iterator[str]:
        return self._unnamed(self._folded, fold(string).encode(), entry)

    def _unnamed(self, haystack: Haystack, needle: bytes, entry: Entry | None) -> Iterator[str]:
        words = (self._words[number] for number in haystack.holding(needle))
        return (word for word in words if not entry or word not in self.named_by(entry))


def _cases(word: str) -> set[str]:
    cases = (word, capitalised(word))
    return {*cases, *(unicodedata.normalize("NFC", text) for text in cases)}


def _within_a_word(token: bytes) -> bytes:
    """The token without the punctuation that may be joined to a word."""
    for before in _BEFORE[2:]:
        if token.startswith(before.encode()) and token != before.encode():
            token = token.removeprefix(before.encode())
    for after in _AFTER:
        token = token.removesuffix(after.encode()) or token
    return token


def _tokens_within(word: str, vocabulary: Vocabulary) -> set[int]:
    """Every token that overlaps the word, as typed or capitalised, wherever it may stand."""
    found: set[int] = set()
    for text in _cases(word):
        found.update(vocabulary.encode(text), vocabulary.encode(" " + text))
        for before in _BEFORE:
            start = len(before.encode())
            end = start + len(text.encode())
            for ids in vocabulary.encode_many([before + text + after for after in _AFTER]):
                offset = 0
                for token in ids:
                    size = len(vocabulary.tokens[token])
                    if offset < end and offset + size > start:
                        found.add(token)
                    offset += size
    return found
