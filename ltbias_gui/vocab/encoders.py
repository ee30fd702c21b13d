"""Text to ids, by tiktoken, sentencepiece or tokenizers. Each starts when it is first used."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import regex

from ltbias_gui.vocab.piece_model import model_from_table
from ltbias_gui.vocab.splits import SPLITS
from ltbias_gui.vocab.table import Algorithm, TokenTable
from ltbias_gui.vocab.vocabulary import Encoder

_LONGEST_PIECE = 20_000
"""Merging is quadratic, so an unbroken run that is longer than this is cut."""

_Encode = Callable[[str], list[int]]


def encoder_for(table: TokenTable) -> Encoder:
    size = len(table.tokens)

    @cache
    def started() -> _Encode:
        if table.recipe.kind is Algorithm.BYTES:
            return _tiktoken(table)
        is_json = table.recipe.kind is Algorithm.TOKENIZERS
        return _tokenizers(table) if is_json else _sentencepiece(table)

    def encode_many(texts: Sequence[str]) -> list[list[int]]:
        """Without the ids that a library gives for text that has no token."""
        encoded = map(started(), map(_without_surrogates, texts))
        return [[i for i in ids if i < size and i not in table.special] for ids in encoded]

    return encode_many


def _without_surrogates(text: str) -> str:
    """Halves of a pair are joined; a lone one becomes U+FFFD, as it would on its way out."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _tiktoken(table: TokenTable) -> _Encode:
    """Splitting is done here, since tiktoken takes one pattern and drops what it doesn't match."""
    import tiktoken  # noqa: PLC0415 (heavy)

    ranks = {text: i for i, text in enumerate(table.tokens) if text and i not in table.special}
    # tiktoken panics on a byte without a token, so those get ids past the end.
    for byte in range(256):
        ranks.setdefault(bytes([byte]), len(table.tokens) + byte)
    merger = tiktoken.Encoding("", pat_str=r"[\s\S]+", mergeable_ranks=ranks, special_tokens={})
    splitters = [regex.compile(f"({pattern})") for pattern in SPLITS[table.recipe.splits]]

    def encode(text: str) -> list[int]:
        pieces = [unicodedata.normalize("NFC", text) if table.recipe.nfc else text]
        for splitter in splitters:
            pieces = [part for piece in pieces for part in splitter.split(piece) if part]
        return [
            token
            for piece in pieces
            for start in range(0, len(piece), _LONGEST_PIECE)
            for token in merger.encode_ordinary(piece[start : start + _LONGEST_PIECE])
        ]

    return encode


def _sentencepiece(table: TokenTable) -> _Encode:
    import sentencepiece  # noqa: PLC0415 (heavy)

    model = table.model or model_from_table(table)
    encode: _Encode = sentencepiece.SentencePieceProcessor(model_proto=model).encode
    return encode


def _tokenizers(table: TokenTable) -> _Encode:
    import tokenizers  # noqa: PLC0415 (heavy)

    tokenizer = tokenizers.Tokenizer.from_buffer(table.model)
    tokenizer.encode_special_tokens = True
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids
