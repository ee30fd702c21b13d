"""How often each surface form (" word", " Word", "Word", "—word") is written, per 10,000 words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ltbias_gui.text import english
from ltbias_gui.text.words import capitalised, is_unspaced

_LIST_SIZE = 50_000
_FICTION_SHARE = 0.65
"""In English, the weight of counts from fiction against wordfreq's general ones."""
_RAREST = 0.0001
_CHAT_PRIOR_WORDS = 10_000
_CHAT_SHARE_LIMIT = 0.7

# wordfreq ignores case, so its counts are spread over " word", " Word", "Word" and "word".
_COMMON_NOUN = (0.9, 0.06, 0.03, 0.01)
_MAYBE_A_NAME = (0.35, 0.52, 0.12, 0.01)
_UNTOLD = (0.75, 0.17, 0.06, 0.02)
_GERMAN = (0.5, 0.43, 0.06, 0.01)


@dataclass(frozen=True)
class ChatCounts:
    """What the user's own chats say."""

    key: str
    surfaces: Mapping[str, int]
    hits: Mapping[str, int]
    """By folded entry text."""
    words: int

    @property
    def share(self) -> float:
        """How far to trust these counts over the general ones."""
        return min(_CHAT_SHARE_LIMIT, self.words / (self.words + _CHAT_PRIOR_WORDS))


def surface_rates(language: str, chats: ChatCounts | None) -> dict[str, float]:
    rates: defaultdict[str, float] = defaultdict(float)
    share = 1 - chats.share if chats else 1.0
    if language == "en":
        for line in english.read_lines(english.FOLDER / "surfaces.tsv.gz"):
            surface, _, rate = line.rpartition("\t")
            rates[surface] = float(rate) * share * _FICTION_SHARE
        share *= 1 - _FICTION_SHARE
    _add_general(rates, language, share)
    if chats and chats.words:
        for surface, count in chats.surfaces.items():
            rates[surface] += count * 1e4 / chats.words * chats.share
    return rates


def _add_general(rates: defaultdict[str, float], language: str, share: float) -> None:
    import wordfreq

    dictionary = english.dictionary_words() if language == "en" else set()
    unlisted = {"en": _MAYBE_A_NAME, "de": _GERMAN}.get(language, _UNTOLD)
    taken = 0
    for centibels, words in enumerate(wordfreq.get_frequency_list(language)):
        rate = 1e4 * share * 10 ** (-centibels / 100)
        for word in words:
            if not word[0].isalpha():
                continue
            if is_unspaced(word):
                rates[word] += rate
                continue
            capital = capitalised(word)
            parts = _COMMON_NOUN if word in dictionary else unlisted
            for surface, part in zip(
                (" " + word, " " + capital, capital, word), parts, strict=True
            ):
                if rate * part >= _RAREST:
                    rates[surface] += rate * part
        taken += len(words)
        if taken >= _LIST_SIZE:
            break
    wordfreq.get_frequency_list.cache_clear()
