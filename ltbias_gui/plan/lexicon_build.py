"""Tokenize a language's words once, into the tables that `Lexicon` reads."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np

from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.lexicon_tables import LexiconTables
from ltbias_gui.plan.surface_rates import (
    everyday_in_fiction,
    everyday_words,
    rates_in,
    surface_rates,
)
from ltbias_gui.text.sorted_table import sorted_lines
from ltbias_gui.text.words import WORD, capitalised, fold, is_unspaced
from ltbias_gui.vocab.vocabulary import END, Vocabulary

_WRAPPED = re.compile(rf"[\W_]*({WORD.pattern})[\W_]*")
_SHORTEST_WITH_CAPITAL = 4


def build_tables(
    vocabulary: Vocabulary, languages: Sequence[str], chats: ChatCounts | None
) -> LexiconTables:
    by_language = {language: rates_in(language) for language in languages}
    rates = surface_rates(by_language.values(), chats)
    everyday = {word: language for language in languages for word in everyday_words(language)}
    in_fiction = dict.fromkeys(everyday_in_fiction(by_language.get("en", {})), "en")
    surfaces = list(rates)
    rate = np.fromiter(rates.values(), np.float64, len(surfaces))
    bare = [surface if surface[0].isalpha() else surface[1:] for surface in surfaces]
    firsts = list(map(itemgetter(0), surfaces))
    word, spellings, word_rate = _group_by_word(bare, rate)

    ids = np.asarray(vocabulary.encode_words(surfaces), np.int64)
    is_token = ids < len(vocabulary)
    token, surface = ids[is_token], np.cumsum(ids == END)[is_token]
    counts = np.bincount(surface, minlength=len(surfaces))

    # A token that holds only the space or punctuation before a word is no part of the word.
    size = np.fromiter(map(len, vocabulary.tokens), np.int64, len(vocabulary))[token]
    ends = np.concatenate([[0], np.cumsum(size)])
    end = ends[1:] - ends[np.cumsum(counts) - counts][surface]
    leads = {first: 0 if first.isalpha() else len(first.encode()) for first in set(firsts)}
    lead = np.fromiter(map(leads.__getitem__, firsts), np.int64, len(surfaces))
    inside = end > lead[surface]
    starts = (end - size <= lead[surface])[inside]
    token, surface = token[inside], surface[inside]

    pairs, pair = np.unique(word[surface] * len(vocabulary) + token, return_inverse=True)
    pair_word, pair_token = np.divmod(pairs, len(vocabulary))
    anywhere = np.bincount(pair, rate[surface], len(pairs))
    at_start = np.bincount(pair, rate[surface] * starts, len(pairs))
    by_token = np.lexsort((-anywhere, pair_token))
    folded = fold("\n".join(spellings)).splitlines()
    texts = _odd_tokens(vocabulary)
    return LexiconTables(
        spellings=memoryview("\n".join(spellings).encode()),
        are_names=memoryview(bytes(spelling[:1].isupper() for spelling in spellings)),
        everyday_words=frozenset(everyday),
        numbers=_rows(zip(folded, count())),
        everyday_tokens=_lists(_everyday_tokens(vocabulary, in_fiction | everyday, rates)),
        wrapped=_lists(_wrapped_words(texts)),
        shouted=_rows(
            (text, 1) for text in texts.values() if text.isupper() and WORD.fullmatch(text)
        ),
        word_pairs=_ints(np.searchsorted(pair_word, np.arange(len(spellings) + 1))),
        pair_word=_ints(pair_word),
        pair_token=_ints(pair_token),
        by_token=_ints(by_token),
        token_pairs=_ints(np.searchsorted(pair_token[by_token], np.arange(len(vocabulary) + 1))),
        word_rate=_floats(word_rate),
        pair_anywhere=_floats(anywhere),
        pair_at_start=_floats(at_start),
        token_anywhere=_floats(np.bincount(pair_token, anywhere, len(vocabulary))),
        token_at_start=_floats(np.bincount(pair_token, at_start, len(vocabulary))),
    )


def _group_by_word(bare: list[str], rate: Any) -> tuple[Any, list[str], Any]:
    """Number the words, commonest first, each shown in its commonest spelling."""
    numbers: dict[str, int] = {}
    folded = fold("\n".join(bare)).split("\n")
    # A word's first number is the place of its first surface.
    places = np.fromiter(map(numbers.setdefault, folded, count()), np.int64, len(bare))
    word = (np.cumsum(places == np.arange(len(bare))) - 1)[places]
    order = np.argsort(-rate, kind="stable")
    commonest = np.full(len(numbers), len(bare))
    np.minimum.at(commonest, word[order], np.arange(len(bare)))
    word_rate = np.bincount(word, rate)
    ranking = np.lexsort((commonest, -word_rate))
    spellings = [bare[index] for index in order[commonest[ranking]].tolist()]
    return np.argsort(ranking)[word], spellings, word_rate[ranking]


def _everyday_tokens(
    vocabulary: Vocabulary, words: dict[str, str], rates: dict[str, float]
) -> dict[int, list[str]]:
    """The tokens of each word in a sentence, and any that is the word with a capital."""
    found = defaultdict(list)
    spelt = [
        (word if is_unspaced(word) else " " + word, " " + capitalised(word), capitalised(word))
        for word in words
    ]
    texts = list(chain.from_iterable(spelt))
    encoded = dict(zip(texts, vocabulary.encode_many(texts), strict=True))
    for (word, language), (lower, *capitals) in zip(words.items(), spelt, strict=True):
        tokens = list(encoded[lower]) if lower in rates else []  # not a German noun
        for text in capitals if word not in capitals else ():
            usual = rates.get(text, 0) > rates.get(lower, 0) * (0.8 if language == "de" else 1.4)
            long_enough = len(word) >= _SHORTEST_WITH_CAPITAL or lower not in rates
            if long_enough and (usual or len(encoded[text]) == 1):
                tokens += encoded[text]
        for token in set(tokens):
            found[token].append(word)
    return dict(found)


def _odd_tokens(vocabulary: Vocabulary) -> dict[int, str]:
    """The text of each token that is not just English letters, or is in capitals."""
    return {
        token: letters.decode(errors="replace")
        for token, content in enumerate(vocabulary.tokens)
        if not (letters := content.removeprefix(b" ")).isalpha() or letters.isupper()
        if token not in vocabulary.special
    }


def _wrapped_words(texts: dict[int, str]) -> dict[str, list[int]]:
    """Tokens such as `"Oh` and `—the`, by the word that they hold."""
    found = defaultdict(list)
    for token, text in texts.items():
        match = not text.isalpha() and "\ufffd" not in text and _WRAPPED.fullmatch(text)
        if match and match[1] != text:
            found[fold(match[1])].append(token)
    return dict(found)


def _rows(rows: Iterable[tuple[object, object]]) -> memoryview:
    return memoryview(sorted_lines(rows))


def _lists(lists: dict[Any, list[Any]]) -> memoryview:
    return _rows((key, " ".join(map(str, values))) for key, values in lists.items())


def _ints(values: Any) -> memoryview:
    return memoryview(np.asarray(values, np.int32).tobytes())


def _floats(values: Any) -> memoryview:
    return memoryview(np.asarray(values, np.float64).tobytes())
