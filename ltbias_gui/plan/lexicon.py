"""Which words of a language use which tokens of a vocabulary, and how often."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterator
from functools import cached_property

import msgspec

from ltbias_gui import __version__
from ltbias_gui.files import Home, read_cache, write_cache
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.haystack import Haystack
from ltbias_gui.plan.lexicon_tables import LAYOUT, LexiconTables
from ltbias_gui.text.languages import BY_SCRIPT, LONGEST_RUN, running_text
from ltbias_gui.text.sorted_table import SortedTable
from ltbias_gui.text.words import fold, script
from ltbias_gui.vocab.vocabulary import Vocabulary


class Lexicon:
    """All rates are per 10,000 words. Words are given folded, and returned as usually written."""

    def __init__(self, tables: LexiconTables, languages: tuple[str, ...]) -> None:
        self.languages = languages
        self._scripts = {name for name in BY_SCRIPT if set(BY_SCRIPT[name]) & set(languages)}
        self.everyday_words = tables.everyday_words
        self.anywhere = tables.token_anywhere.cast("d")
        """By token: the rate of the words that contain it."""
        self.at_start = tables.token_at_start.cast("d")
        """By token: the rate of the words that begin with it."""
        self._written, self._are_names = tables.spellings, tables.are_names
        self._numbers, self._everyday_tokens, self._wrapped, self._shouted = map(
            SortedTable, (tables.numbers, tables.everyday_tokens, tables.wrapped, tables.shouted)
        )
        self._word_rate = tables.word_rate.cast("d")
        self._word_pairs = tables.word_pairs.cast("i")
        self._pair_word = tables.pair_word.cast("i")
        self._pair_token = tables.pair_token.cast("i")
        self._pair_anywhere = tables.pair_anywhere.cast("d")
        self._pair_at_start = tables.pair_at_start.cast("d")
        self._by_token = tables.by_token.cast("i")
        self._token_pairs = tables.token_pairs.cast("i")

    @classmethod
    def load(
        cls,
        vocabulary: Vocabulary,
        languages: tuple[str, ...],
        home: Home,
        chats: ChatCounts | None = None,
    ) -> Lexicon:
        sources = (vocabulary.key, vocabulary.fingerprint, len(vocabulary), sorted(languages))
        makers = (__version__, LAYOUT, sys.byteorder)
        name = hashlib.sha256(repr((sources, makers)).encode()).hexdigest()[:24]
        path = home.cache / "lexicons" / (f"{chats.key}-{name}" if chats else name)
        if stored := read_cache(path):
            return cls(msgspec.msgpack.decode(stored, type=LexiconTables), languages)
        from ltbias_gui.plan.lexicon_build import build_tables  # noqa: PLC0415 (loads numpy)

        tables = build_tables(vocabulary, sorted(languages), chats)
        write_cache(path, msgspec.msgpack.encode(tables))
        return cls(tables, languages)

    @cached_property
    def _spellings(self) -> list[str]:
        return str(self._written, "utf-8").splitlines()

    def _number(self, word: str) -> int | None:
        return int(number) if (number := self._numbers.get(word)) else None

    def covers(self, text: str) -> bool:
        """Whether the word list can speak for this text. Punctuation belongs to no word."""
        name = script(text)
        return not name or name in self._scripts

    def in_running_text(self, text: str) -> float:
        """For Chinese and Japanese, whose tokens span words: how often the characters occur."""
        starts = range(max(1, len(text) - LONGEST_RUN + 1))
        return min(self._runs.get(text[start : start + LONGEST_RUN], 0.0) for start in starts)

    @cached_property
    def _runs(self) -> dict[str, float]:
        runs: dict[str, float] = {}
        for language in set(self.languages).intersection(BY_SCRIPT["CJK"]):
            runs |= {run: max(r, runs.get(run, 0)) for run, r in running_text(language).items()}
        return runs

    def rate(self, word: str) -> float:
        number = self._number(word)
        return 0.0 if number is None else self._word_rate[number]

    def is_name(self, word: str) -> bool:
        number = self._number(word)
        return number is not None and bool(self._are_names[number])

    def tokens_of(self, word: str) -> list[tuple[int, float, float]]:
        """Each token that the word uses, with its rate anywhere in it and at its start."""
        number = self._number(word)
        if number is None:
            return []
        span = slice(self._word_pairs[number], self._word_pairs[number + 1])
        columns = self._pair_token[span], self._pair_anywhere[span], self._pair_at_start[span]
        return list(zip(*columns, strict=True))

    def words_with(self, token: int) -> Iterator[tuple[str, float]]:
        """The words that contain the token, commonest first."""
        for pair in self._by_token[self._token_pairs[token] : self._token_pairs[token + 1]]:
            yield self._spellings[self._pair_word[pair]], self._pair_anywhere[pair]

    def wrapping(self, word: str) -> list[int]:
        """The tokens that hold the word with punctuation attached."""
        return list(map(int, self._wrapped.get(word).split()))

    def is_shouted(self, capitals: str) -> bool:
        """Whether a token spells this word in capitals."""
        return bool(self._shouted.get(capitals))

    def everyday_words_with(self, token: int) -> list[str]:
        """Those that can't be written as usual without the token."""
        return self._everyday_tokens.get(str(token)).split()

    def spelt_with(self, letters: str, *, start: bool, end: bool) -> Iterator[tuple[str, float]]:
        """The words that contain these letters (at their start or end), commonest first."""
        needle = f"\n{letters}" if start else letters
        needle = f"{needle}\n" if end else needle
        for number in self._searchable.holding(needle.encode()) if letters else ():
            yield self._spellings[number], self._word_rate[number]

    @cached_property
    def _searchable(self) -> Haystack:
        return Haystack(
            f"\n{word}\n".encode() for word in fold(str(self._written, "utf-8")).splitlines()
        )
