"""Text to ids, by tiktoken, sentencepiece or tokenizers. Each starts when it is first used."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING

from ltbias_gui.vocab.piece_model import model_from_table
from ltbias_gui.vocab.ranks import NO_RANK, StoredRanks, all_ranks
from ltbias_gui.vocab.splits import SPLITS
from ltbias_gui.vocab.table import Algorithm, TokenTable
from ltbias_gui.vocab.vocabulary import END

if TYPE_CHECKING:
    import regex
    import tiktoken

_LONGEST_PIECE = 20_000
"""Merging is quadratic, so an unbroken run that is longer than this is cut."""
_BEFORE_TIKTOKEN = 60_000
"""Characters, which take about as long to merge in Python as tiktoken takes to start."""
_LONGEST_BY_HAND = 100
_CAPITALS, _SMALL = "A-ZÀ-ÖØ-Þ", "a-zß-öø-ÿ"
_WORD = f" ?(?:[{_CAPITALS}]?[{_SMALL}]{{1,99}}|[{_CAPITALS}]{{1,99}})"
"""No family splits such a word."""
_ONE_PIECE = re.compile(_WORD).fullmatch
_SEVERAL_PIECES = f"(?m)^(?!{_WORD}$).+"
_BYTES = [bytes([byte]) for byte in range(256)]
_SEPARATORS = {"\n": END, "\r": END + 1}
"""After a word, and between its pieces."""

_Encode = Callable[[str], list[int]]


def encoder_for(table: TokenTable, cache: Path | None = None) -> Encoder:
    """`cache` is a file in which it may keep an index of this table."""
    return _ByteMerger(table, cache) if table.recipe.kind is Algorithm.BYTES else Encoder(table)


class Encoder:
    """`Vocabulary` says what its two methods give."""

    def __init__(self, table: TokenTable) -> None:
        self._table = table

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        """Without the ids that a library gives for text that has no token."""
        encoded = self._encode_all([t if t.isascii() else _without_surrogates(t) for t in texts])
        if all(map(self._is_text, set(chain.from_iterable(encoded)))):
            return encoded
        return [list(filter(self._is_text, ids)) for ids in encoded]

    def encode_words(self, words: Sequence[str]) -> Sequence[int]:
        return [token for ids in self.encode_many(words) for token in (*ids, END)]

    def _is_text(self, token: int) -> bool:
        return token < len(self._table.tokens) and token not in self._table.special

    def _encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        return list(map(self._library, texts))

    @cached_property
    def _library(self) -> _Encode:
        is_json = self._table.recipe.kind is Algorithm.TOKENIZERS
        return _tokenizers(self._table) if is_json else _sentencepiece(self._table)


def _without_surrogates(text: str) -> str:
    """Halves of a pair are joined; a lone one becomes U+FFFD, as it would on its way out."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _ByteMerger(Encoder):
    """tiktoken takes longer to start than a whole list takes to plan, so a few thousand short
    pieces are merged here. Splitting always is, since tiktoken drops what it doesn't match."""

    def __init__(self, table: TokenTable, cache: Path | None) -> None:
        super().__init__(table)
        self._cache = cache
        self._characters = 0

    def encode_words(self, words: Sequence[str]) -> Sequence[int]:
        """In one call, since a call takes tiktoken as long as a word does."""
        self._characters += _BEFORE_TIKTOKEN
        text = _without_surrogates("\n".join([*words, ""]))
        text = re.sub(_SEVERAL_PIECES, lambda line: "\r".join(self._pieces(line[0])), text)
        ids = self._tiktoken.encode_to_numpy(text, allowed_special="all")
        return ids.data

    def _encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        self._characters += sum(map(len, texts))
        by_hand = self._characters < _BEFORE_TIKTOKEN
        merge = self._merge if by_hand else self._tiktoken.encode_ordinary
        return [
            merge(text) if _ONE_PIECE(text) else [*chain(*map(merge, self._pieces(text)))]
            for text in texts
        ]

    def _pieces(self, text: str) -> list[str]:
        pieces = [unicodedata.normalize("NFC", text) if self._table.recipe.nfc else text]
        for splitter in self._splitters:
            pieces = [part for piece in pieces for part in splitter.split(piece) if part]
        if len(text) <= _LONGEST_PIECE:
            return pieces
        cuts = ((piece, at) for piece in pieces for at in range(0, len(piece), _LONGEST_PIECE))
        return [piece[at : at + _LONGEST_PIECE] for piece, at in cuts]

    def _merge(self, piece: str) -> list[int]:
        """Join the two neighbours that make the lowest id, for as long as any make a token."""
        ranks, content = self._ranks, piece.encode()
        if ranks[content] != NO_RANK:
            return [ranks[content]]
        if len(content) > _LONGEST_BY_HAND:
            return self._tiktoken.encode_ordinary(piece)
        parts = list(map(_BYTES.__getitem__, content))
        joined = [ranks[pair] for pair in map(add, parts, parts[1:])]
        while (lowest := min(joined)) != NO_RANK:
            at = joined.index(lowest)
            parts[at] += parts.pop(at + 1)
            del joined[at]
            if at:
                joined[at - 1] = ranks[parts[at - 1] + parts[at]]
            if at < len(joined):
                joined[at] = ranks[parts[at] + parts[at + 1]]
        return [ranks[part] for part in parts]

    @cached_property
    def _ranks(self) -> StoredRanks:
        return StoredRanks(self._table, self._cache)

    @cached_property
    def _splitters(self) -> list[regex.Pattern[str]]:
        import regex  # noqa: PLC0415 (heavy)

        return [regex.compile(f"({pattern})") for pattern in SPLITS[self._table.recipe.splits]]

    @cached_property
    def _tiktoken(self) -> tiktoken.Encoding:
        import tiktoken  # noqa: PLC0415 (heavy)

        return tiktoken.Encoding(
            "",
            pat_str=r"(?s).+",
            mergeable_ranks=all_ranks(self._table),
            special_tokens=_SEPARATORS,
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
