"""Protected words, which no negative bias or string ban may touch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.words import capitalised, fold, words_of
from ltbias_gui.vocab.vocabulary import Vocabulary

_BEFORE = (" ", "", '"', "“", "*", "—", "-", "(")
_AFTER = ("", "'s", "’s")


class Protection:
    def __init__(self, words: Iterable[str], vocabulary: Vocabulary) -> None:
        self.words = [word.strip() for word in words if word.strip()]
        self._by_token: defaultdict[int, list[str]] = defaultdict(list)
        for word in self.words:
            for token in _tokens_within(word, vocabulary):
                self._by_token[token].append(word)

    def named_by(self, entry: Entry) -> list[str]:
        """The protected words that the entry names outright, in whole or by one of their words."""
        if entry.mode is Mode.IDS or not self.words:
            return []
        text = fold(entry.text.strip())
        return [word for word in self.words if text == fold(word) or text in words_of(word)]

    def hit_by_token(self, token: int, entry: Entry) -> list[str]:
        words = self._by_token.get(token)
        return self._unnamed(words, entry) if words else []

    def hit_by_string(self, string: str, entry: Entry) -> list[str]:
        needle = fold(string)
        return self._unnamed([w for w in self.words if needle in f" {fold(w)} "], entry)

    def _unnamed(self, words: list[str], entry: Entry) -> list[str]:
        named = self.named_by(entry) if words else []
        return [word for word in words if word not in named]


def _tokens_within(word: str, vocabulary: Vocabulary) -> set[int]:
    """Every token that overlaps the word, as typed or capitalised, wherever it may stand."""
    found: set[int] = set()
    for text in {word, capitalised(word)}:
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
