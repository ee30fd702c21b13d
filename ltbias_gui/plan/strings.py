"""String bans: which to send for an entry, and what else they match under a backend's rules."""

from __future__ import annotations

from collections.abc import Container
from functools import lru_cache
from itertools import islice

from ltbias_gui.backends import StringRule
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.views import Hit
from ltbias_gui.text import english
from ltbias_gui.text.words import WORD, apostrophe_variants, capitalised, fold, words_of
from ltbias_gui.vocab.vocabulary import Vocabulary

_KOBOLD_SHORT_BYTES = 12
_MOST_HITS = 200
_MOST_ENDINGS = 8


def strings_for(stems: list[str], rule: StringRule) -> list[str]:
    """The fewest strings that match every stem, in either case and with either apostrophe."""
    found: dict[str, str] = {}
    for stem in stems:
        for text in apostrophe_variants(stem.strip() if rule is StringRule.SEQUENCE else stem):
            for cased in (text, capitalised(text), text[:1].lower() + text[1:]):
                found.setdefault(as_matched(cased, rule), cased)
    if rule is StringRule.SEQUENCE:
        return list(found.values())
    return [text for key, text in found.items() if not any(k in key for k in found if k != key)]


def as_matched(text: str, rule: StringRule) -> str:
    """The text as the backend compares it."""
    if rule is StringRule.KOBOLD:
        return text.encode().lower().decode()
    return text.lower() if rule is StringRule.SUBSTRING else text


class StringMatcher:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon, language: str) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._language = language
        self._matches = lru_cache(maxsize=50_000)(self._find_matches)
        self._ending_with = lru_cache(maxsize=5_000)(self._find_ending_with)

    def is_trap(self, string: str, rule: StringRule) -> bool:
        """Whether KoboldCpp takes the string for a token, and bans all tokens that hold it."""
        if rule is not StringRule.KOBOLD or len(string.encode()) >= _KOBOLD_SHORT_BYTES:
            return False
        return len(self._vocabulary.encode(as_matched(string, rule))) == 1

    def trapped_tokens(self, string: str) -> list[int]:
        needle = string.encode().lower()
        tokens = enumerate(self._vocabulary.tokens)
        found = [token for token, content in tokens if needle in content.lower()]
        return sorted(found, key=lambda token: -self._lexicon.anywhere[token])

    def collateral(self, string: str, rule: StringRule, own: Container[str]) -> list[Hit]:
        """Other words and phrases that the ban also stops, commonest first."""
        if rule is StringRule.SEQUENCE:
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
        if self._language != "en" or not 1 < len(words) <= english.LONGEST_PHRASE:
            return []
        hits = []
        if open_end:
            kin = english.relatives(words[-1])
            longer = english.phrase_extensions(words)
            hits += [Hit(text, rate) for text, rate in longer if text.split()[-1] not in kin]
        for word in self._ending_with(words[0]) if open_start else ():
            if rate := english.phrase_rate([word, *words[1:]]):
                hits.append(Hit(" ".join([word, *words[1:]]), rate))
        return sorted(hits, key=lambda hit: -(hit.rate or 0))

    def _find_ending_with(self, word: str) -> list[str]:
        found = islice(self._lexicon.spelt_with(word, start=False, end=True), _MOST_ENDINGS)
        return [other for spelling, _ in found if (other := fold(spelling)) != word]
