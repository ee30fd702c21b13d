"""Text to ids, by tiktoken, sentencepiece or tokenizers. Each starts when it is first used."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, compress, count, pairwise
from typing import TYPE_CHECKING

from ltbias_gui.vocab.piece_model import model_from_table
from ltbias_gui.vocab.splits import SPLITS
from ltbias_gui.vocab.table import MAX_TOKENS, Algorithm, TokenTable
from ltbias_gui.vocab.vocabulary import Encoder

if TYPE_CHECKING:
    import regex
    import tiktoken

_LONGEST_PIECE = 20_000
"""Merging is quadratic, so an unbroken run that is longer than this is cut."""
_BEFORE_TIKTOKEN = 60_000
"""Characters, which take about as long to merge in Python as tiktoken takes to start."""
_LONGEST_BY_HAND = 100
_CAPITALS, _SMALL = "A-ZÀ-ÖØ-Þ", "a-zß-öø-ÿ"
_ONE_PIECE = re.compile(f" ?(?:[{_CAPITALS}]?[{_SMALL}]{{1,99}}|[{_CAPITALS}]{{1,99}})").fullmatch
"""No family splits such a word."""
_BETWEEN_WORDS, _NO_TOKEN = "\n", 2 * MAX_TOKENS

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
        if self._characters < _BEFORE_TIKTOKEN:
            merge = self._merge
            return [merge(t) if _ONE_PIECE(t) else self._encode(t, merge) for t in texts]
        are_words = list(map(bool, map(_ONE_PIECE, texts)))
        words = self._merge_together(list(compress(texts, are_words)))
        return [
            next(words) if is_word else self._encode(text, self._tiktoken.encode_ordinary)
            for text, is_word in zip(texts, are_words, strict=True)
        ]

    def _merge_together(self, words: list[str]) -> Iterator[list[int]]:
        """In one call, since a call takes tiktoken as long as a word does."""
        ids = self._tiktoken.encode(_BETWEEN_WORDS.join(words), allowed_special="all")
        gaps = compress(count(), map(_NO_TOKEN.__eq__, ids))
        return (ids[gap + 1 : end] for gap, end in pairwise([-1, *gaps, len(ids)]))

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
            return self._tiktoken.encode_ordinary(piece)
        parts = [content[at : at + 1] for at in range(len(content))]
        joined = [ranks.get(content[at : at + 2], _NO_TOKEN) for at in range(len(content) - 1)]
        while (lowest := min(joined)) < _NO_TOKEN:
            at = joined.index(lowest)
            parts[at] += parts.pop(at + 1)
            del joined[at]
            if at:
                joined[at - 1] = ranks.get(parts[at - 1] + parts[at], _NO_TOKEN)
            if at < len(joined):
                joined[at] = ranks.get(parts[at] + parts[at + 1], _NO_TOKEN)
        return [ranks[part] for part in parts]

    @cached_property
    def _splitters(self) -> list[regex.Pattern[str]]:
        import regex  # noqa: PLC0415 (heavy)

        return [regex.compile(f"({pattern})") for pattern in SPLITS[self._recipe.splits]]

    @cached_property
    def _tiktoken(self) -> tiktoken.Encoding:
        import tiktoken  # noqa: PLC0415 (heavy)

        between = {_BETWEEN_WORDS: _NO_TOKEN}
        return tiktoken.Encoding(
            "", pat_str=r"(?s).+", mergeable_ranks=self._ranks, special_tokens=between
        )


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
