"""How often each surface form (" word", " Word", "Word", "—word") is written, per 10,000 words."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, compress, count, repeat
from operator import eq

import numpy as np
from numpy.typing import NDArray

from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.text import english
from ltbias_gui.text.inflections import german_nouns
from ltbias_gui.text.languages import BY_SCRIPT, running_text, word_list
from ltbias_gui.text.words import capitalised, is_unspaced

_EVERYDAY_WORDS = 3000

_ENGLISH_WORDS = 50_000
_OTHER_WORDS = 80_000
"""More, since most languages have more forms for each word."""
_FICTION_SHARE = 0.65
"""In English, the weight of counts from fiction against wordfreq's general ones."""
_RAREST = 0.0003
_RAREST_EVERYDAY = 0.05

# wordfreq ignores case, so its counts are spread over " word", " Word", "Word" and "word".
_LOWER_CASE = (0.9, 0.06, 0.03, 0.01)
_MAYBE_A_NAME = (0.35, 0.52, 0.12, 0.01)
_UNTOLD = (0.75, 0.17, 0.06, 0.02)
_MAYBE_A_NOUN = (0.5, 0.43, 0.06, 0.01)
_NOUN = (0.0, 0.93, 0.07, 0.0)
_NOUNS_TOLD = 10_000


def surface_rates(
    languages: Iterable[dict[str, float]], chats: ChatCounts | None
) -> dict[str, float]:
    """A reply is in one language, so each form has the highest of its rates in any of them."""
    rates: dict[str, float] = {}
    for each in languages:
        higher = {text: rates[text] for text in rates if rates[text] > each.get(text, 0)}
        rates = each | higher if higher else each
    if rates and chats and chats.words:
        rates = {text: rate * (1 - chats.share) for text, rate in rates.items()}
        for text, uses in chats.surfaces.items():
            rates[text] = rates.get(text, 0) + uses * 1e4 / chats.words * chats.share
    return rates


def everyday_words(language: str) -> list[str]:
    commonest = word_list(language, 2 * _EVERYDAY_WORDS, small=True)
    words = [word for word in commonest if word[0].isalpha()]
    twins = sum("ß" in word for word in words[:_EVERYDAY_WORDS])
    words = words[: _EVERYDAY_WORDS + twins]
    if language != "en":
        return words
    # The list also has scraps such as the "et" of "et al.".
    return [word for word in words if len(word) > 2 or english.word_rate(word) > 0.1]


def everyday_in_fiction(rates: dict[str, float]) -> list[str]:
    """The same by the English `rates`, in which stories are counted, and without names."""
    spaced = [text for text, rate in rates.items() if rate > _RAREST_EVERYDAY and text[0] == " "]
    ranked = sorted(spaced, key=rates.__getitem__, reverse=True)
    return [text[1:] for text in ranked[:_EVERYDAY_WORDS] if text.islower()]


def rates_in(language: str) -> dict[str, float]:
    rates = _general_rates(language, 1 - _FICTION_SHARE if language == "en" else 1)
    if language in BY_SCRIPT["CJK"]:
        return rates  # their running text has no words; see `Lexicon.in_running_text`
    for text, rate in running_text(language).items():
        general = rates.get(text, 0)
        # Outside English, too little fiction to say that a word is rare, only that it is common.
        rates[text] = _FICTION_SHARE * rate + general if language == "en" else max(rate, general)
    return rates


def _general_rates(language: str, weight: float) -> dict[str, float]:
    listed = word_list(language, _ENGLISH_WORDS if language == "en" else _OTHER_WORDS)
    words = [word for word in listed if word[0].isalpha()]
    capitals = list(map(capitalised, words))
    shares = _case_shares(language, words)
    for place in compress(count(), map(eq, words, capitals)):  # a script without capitals
        spaced, bare = shares[place, :2].sum(), shares[place, 2:].sum()
        shares[place] = (0, 0, 0, 1) if is_unspaced(words[place]) else (spaced, 0, 0, bare)
    rates = (shares * np.array([listed[word] for word in words])[:, None]).ravel()
    forms = zip(map(" ".__add__, words), map(" ".__add__, capitals), capitals, words, strict=True)
    kept = rates >= _RAREST
    surfaces = compress(chain.from_iterable(forms), kept.tolist())
    return dict(zip(surfaces, (weight * rates[kept]).tolist(), strict=True))


def _case_shares(language: str, words: list[str]) -> NDArray[np.float64]:
    """A row for each word, with the shares of its four forms."""
    cases, otherwise = {}, _UNTOLD
    if language == "en":
        cases, otherwise = dict.fromkeys(english.dictionary_words(), _LOWER_CASE), _MAYBE_A_NAME
    elif language == "de":
        common = words[:_NOUNS_TOLD]
        nouns = {
            w: _NOUN if always else _MAYBE_A_NOUN for w, always in german_nouns(common).items()
        }
        cases, otherwise = dict.fromkeys(common, _UNTOLD) | nouns, _MAYBE_A_NOUN
    rows = map(cases.get, words, repeat(otherwise))
    return np.fromiter(chain.from_iterable(rows), np.float64, 4 * len(words)).reshape(-1, 4)
