"""Text to ids, by tiktoken, sentencepiece or tokenizers. Each starts when it is first used."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import chain
from operator import add

import regex

from ltbias_gui.vocab.piece_model import model_from_table
from ltbias_gui.vocab.splits import SPLITS
from ltbias_gui.vocab.table import Algorithm, TokenTable
from ltbias_gui.vocab.vocabulary import Encoder

_LONGEST_PIECE = 20_000
"""Merging is quadratic, so an unbroken run that is longer than this is cut."""
_BEFORE_TIKTOKEN = 60_000
"""Characters, which take about as long to merge in Python as tiktoken takes to start."""
_LONGEST_BY_HAND = 100
_ONE_PIECE = re.compile(" ?([A-Za-z][a-z]{0,99}|[A-Z]{1,99})").fullmatch
"""No family splits such a word."""

_Encode = Callable[[str], list[int]]


def encoder_for(table: TokenTable) -> Encoder:
    @cache
    def started() -> Encoder:
        if table.recipe.kind is Algorithm.BYTES:
            return _ByteMerger(table).encode_many
        is_json = table.recipe.kind is Algorithm.TOKENIZERS
        encode = _tokenizers(table) if is_json else _sentencepiece(table)
        return lambda texts: list(map(encode, texts))

    def encode_many(texts: Sequence[str]) -> list[list[int]]:
        """Without the ids that a library gives for text that has no token."""
        encoded = started()([t if t.isascii() else _without_surrogates(t) for t in texts])
        if all(map(is_text, set(chain.from_iterable(encoded)))):
            return encoded
        return [list(filter(is_text, ids)) for ids in encoded]

    def is_text(token: int) -> bool:
        return token < len(table.tokens) and token not in table.special

    return encode_many


def _without_surrogates(text: str) -> str:
    """Halves of a pair are joined; a lone one becomes U+FFFD, as it would on its way out."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _ByteMerger:
    """tiktoken takes longer to start than a whole list takes to plan, so a few thousand short
    pieces are merged here. Splitting always is, since tiktoken drops what it doesn't match."""

    def __init__(self, table: TokenTable) -> None:
        self._recipe = table.recipe
        ordinary = list(table.tokens)
        for token in table.special:
            ordinary[token] = b""
        self._ranks = dict(zip(ordinary, range(len(ordinary)), strict=True))
        self._ranks.pop(b"", None)
        # tiktoken panics on a byte without a token, so those get ids past the end.
        for byte in range(256):
            self._ranks.setdefault(bytes([byte]), len(table.tokens) + byte)
        self._characters = 0

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        self._characters += sum(map(len, texts))
        merge = self._merge if self._characters < _BEFORE_TIKTOKEN else self._tiktoken
        return [merge(text) if _ONE_PIECE(text) else self._encode(text, merge) for text in texts]

    def _encode(self, text: str, merge: _Encode) -> list[int]:
        pieces = [unicodedata.normalize("NFC", text) if self._recipe.nfc else text]
        for splitter in self._splitters:
            pieces = [part for piece in pieces for part in splitter.split(piece) if part]
        return [
            token
            for piece in pieces
            for start in range(0, len(piece), _LONGEST_PIECE)
            for token in merge(piece[start : start + _LONGEST_PIECE])
        ]

    def _merge(self, piece: str) -> list[int]:
        """Join the two neighbours that make the lowest id, for as long as any make a token."""
        ranks, content = self._ranks, piece.encode()
        if content in ranks:
            return [ranks[content]]
        if len(content) > _LONGEST_BY_HAND:
            return self._tiktoken(piece)
        parts = [content[at : at + 1] for at in range(len(content))]
        while joined := [
            (ranks[pair], at) for at, pair in enumerate(map(add, parts, parts[1:])) if pair in ranks
        ]:
            _, at = min(joined)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [ranks[part] for part in parts]

    @cached_property
    def _splitters(self) -> list[regex.Pattern[str]]:
        return [regex.compile(f"({pattern})") for pattern in SPLITS[self._recipe.splits]]

    @cached_property
    def _tiktoken(self) -> _Encode:
        import tiktoken  # noqa: PLC0415 (heavy)

        merger = tiktoken.Encoding(
            "", pat_str=r"(?s).+", mergeable_ranks=self._ranks, special_tokens={}
        )
        return merger.encode_ordinary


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
