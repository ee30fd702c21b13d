"""A lexicon as it is cached. The columns are read in place, so loading one takes no time.

Words are numbered commonest first. A pair is a word and one of its tokens.
"""

from __future__ import annotations

import msgspec

LAYOUT = 10
"""Raise it with any change to the tables, or to how they are worked out."""


class LexiconTables(msgspec.Struct):
    spellings: memoryview
    """A line for each word, as it is usually written."""
    are_names: memoryview
    """By word: whether that is with a capital."""
    everyday_words: frozenset[str]

    # Each for a `SortedTable`. Several values have spaces between them.
    numbers: memoryview
    """By folded word."""
    everyday_tokens: memoryview
    wrapped: memoryview
    shouted: memoryview

    # Columns of 32-bit whole numbers.
    word_pairs: memoryview
    """By word: where its pairs begin."""
    pair_word: memoryview
    pair_token: memoryview
    by_token: memoryview
    """The pairs in the order of their tokens."""
    token_pairs: memoryview
    """By token: where its pairs begin in `by_token`."""

    # Columns of doubles.
    word_rate: memoryview
    pair_anywhere: memoryview
    pair_at_start: memoryview
    token_anywhere: memoryview
    token_at_start: memoryview
