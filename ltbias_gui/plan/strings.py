"""String bans: which to send for an entry, and what they stop under a backend's rules."""

from __future__ import annotations

from collections.abc import Container
from functools import lru_cache
from itertools import islice

from ltbias_gui.backends import StringRule
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.views import Hit
from ltbias_gui.text import english
from ltbias_gui.text.words import (
    WORD,
    apostrophe_variants,
    capitalised,
    fold,
    is_unspaced,
    words_of,
)
from ltbias_gui.vocab.vocabulary import Vocabulary

_KOBOLD_SHORT_BYTES = 12
_MOST_HITS = 200
_MOST_ENDINGS = 8


def strings_for(stem: str, rule: StringRule) -> list[str]:
    """The fewest strings that match the stem in either case and with either apostrophe."""
    found: dict[str, str] = {}
    for text in apostrophe_variants(stem.strip() if rule.by_tokens else stem):
        for cased in (text, capitalised(text), text[:1].lower() + text[1:]):
            found.setdefault(rule.fold(cased), cased)
    return list(found.values())


class StringBans:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._matches = lru_cache(maxsize=50_000)(self._find_matches)
        self._ending_with = lru_cache(maxsize=5_000)(self._find_ending_with)

    def stops(self, string: str, text: str, rule: StringRule) -> bool:
        """Whether the backend keeps the model from writing `text`."""
        if rule is StringRule.VLLM:
            return text.strip() == string and self._vocabulary.encode(text) in self._sequences(
                string
            )
        if rule.by_tokens:
            return text.strip() == string
        needle = rule.fold(string)
        if needle in rule.fold(text) and self.is_trap(string, rule):
            pieces = map(self._vocabulary.piece, self._vocabulary.encode(text))
            return any(needle in rule.fold(piece) for piece in pieces)
        return needle in rule.fold(text)

    def _sequences(self, string: str) -> list[list[int]]:
        """The tokens that vLLM bans for a string. Without a tokenizer, none are known."""
        bare, spaced = self._as_prompt(string), self._as_prompt(" " + string)
        if not bare:
            return []
        return [bare, spaced] if len(spaced) == len(bare) and spaced[0] != bare[0] else [bare]

    def is_trap(self, string: str, rule: StringRule) -> bool:
        """Whether KoboldCpp takes the string for a token, and bans all tokens that hold it."""
        if rule is not StringRule.KOBOLD or len(string.encode()) >= _KOBOLD_SHORT_BYTES:
            return False
        return len(self._as_prompt(rule.fold(string))) == 1

    def _as_prompt(self, text: str) -> list[int]:
        return self._vocabulary.encode(" " + text if self._vocabulary.dummy_space else text)

    def ends_other_words(self, phrase: str) -> bool:
        """Whether its first word is also the end of an everyday one."""
        first = words_of(phrase)[:1] if not is_unspaced(phrase) else []
        longer = (other for word in first for other in self._ending_with(word))
        return not self._lexicon.everyday_words.isdisjoint(longer)

    def trapped_tokens(self, string: str) -> list[int]:
        needle = string.encode().lower()
        tokens = enumerate(self._vocabulary.tokens)
        found = [token for token, content in tokens if needle in content.lower()]
        return sorted(found, key=lambda token: -self._lexicon.anywhere[token])

    def collateral(self, string: str, rule: StringRule, own: Container[str] = ()) -> list[Hit]:
        """Other words and phrases that the ban also stops, commonest first."""
        if rule.by_tokens:
            return []
        return [hit for hit in self._matches(fold(string)) if fold(hit.word) not in own]

    def _find_matches(self, string: str) -> list[Hit]:
        words = words_of(string)
        if not words or string.strip() != string.strip(" "):
            return []
        open_start, open_end = string.startswith(words[0]), string.endswith(words[-1])
        if WORD.fullmatch(string.strip(" ")):
            found = self._lexicon.spelt_with(words[0], start=not open_start, end=not open_end)
            return [Hit(*hit) for hit in islice(found, _MOST_HITS) if fold(hit[0]) != words[0]]
        if "en" not in self._lexicon.languages or not 1 < len(words) <= english.LONGEST_PHRASE:
            return []
        hits = []
        if open_end:
            relatives = english.relatives(words[-1])
            longer = english.phrase_extensions(words)
            hits += [Hit(text, rate) for text, rate in longer if text.split()[-1] not in relatives]
        for word in self._ending_with(words[0]) if open_start else ():
            if rate := english.phrase_rate([word, *words[1:]]):
                hits.append(Hit(" ".join([word, *words[1:]]), rate))
        return sorted(hits, key=lambda hit: -(hit.rate or 0))

    def _find_ending_with(self, word: str) -> list[str]:
        found = islice(self._lexicon.spelt_with(word, start=False, end=True), _MOST_ENDINGS)
        return [other for spelling, _ in found if (other := fold(spelling)) != word]
