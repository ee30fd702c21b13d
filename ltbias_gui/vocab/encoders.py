"""Text to ids.

tiktoken and sentencepiece take several times longer to start than a profile takes to encode in
Python. So short jobs are merged here, and the library is started when the work will repay it.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, AnyStr

from ltbias_gui.vocab.splits import SPLITS
from ltbias_gui.vocab.table import Table, ids_in
from ltbias_gui.vocab.vocabulary import Encoder

SHORT_JOB = 100_000
"""Characters in one call."""
_SHORT_PIECE = 300
_LONGEST_PIECE = 20_000
"""Merging is quadratic, so an unbroken run that is longer than this is cut."""
_NEVER = 1 << 30
_ONE_PIECE = re.compile(r" ?[A-Za-z][a-z]*").fullmatch
"""No pattern in SPLITS cuts a plain word."""
_SURROGATE = re.compile("[\ud800-\udfff]")


def encoder_for(table: Table) -> Encoder:
    """Costs nothing until it is first called."""
    kinds = {
        "bytes": _Bytes,
        "pieces": _Pieces,
        "tokenizers": _Tokenizers,
        "sentencepiece": _SentencePiece,
    }
    return kinds[table.recipe.kind](table)


def _merge(parts: list[AnyStr], ranks: Mapping[AnyStr, int]) -> list[AnyStr]:
    """Join the neighbours whose join ranks lowest, leftmost first, until no join is a token."""
    rank = ranks.get
    joins = [rank(left + right, _NEVER) for left, right in pairwise(parts)]
    while joins and (best := min(joins)) != _NEVER:
        at = joins.index(best)
        parts[at] += parts.pop(at + 1)
        del joins[at]
        if at:
            joins[at - 1] = rank(parts[at - 1] + parts[at], _NEVER)
        if at < len(joins):
            joins[at] = rank(parts[at] + parts[at + 1], _NEVER)
    return parts


def _without_surrogates(text: str) -> str:
    """Halves of a pair are joined; a lone one becomes U+FFFD, as it would on its way out."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Encoder:
    def __init__(self, table: Table) -> None:
        self.table = table

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        encode = self.short if sum(map(len, texts)) <= SHORT_JOB else self.long
        return [encode(_without_surrogates(text)) for text in texts]

    def short(self, text: str) -> list[int]:
        return self.long(text)

    def long(self, text: str) -> list[int]:
        raise NotImplementedError

    def ordinary(self, ids: list[int]) -> list[int]:
        """Without the "unknown" id that a library gives for text that has no token."""
        special, size = self.table.special, len(self.table.tokens)
        return [token for token in ids if token < size and token not in special]


class _Bytes(_Encoder):
    """Byte-level BPE. Splitting is done here, since tiktoken drops or panics on odd text."""

    @cached_property
    def ranks(self) -> dict[bytes, int]:
        tokens = self.table.tokens.copy()
        for token in self.table.special:
            tokens[token] = b""
        ranks = dict(zip(tokens, range(len(tokens)), strict=True))
        ranks.pop(b"", None)
        return ranks

    @cached_property
    def splitters(self) -> list[Callable[[str], list[str]]]:
        import regex

        return [regex.compile(f"({each})").split for each in SPLITS[self.table.recipe.splits]]

    @cached_property
    def native(self) -> Callable[[str], list[int]]:
        import tiktoken

        size = len(self.table.tokens)
        # tiktoken panics on a byte without a token, so those get ids that are taken out again.
        lacking = {bytes([b]): size + b for b in range(256) if bytes([b]) not in self.ranks}
        ranks = self.ranks | lacking if lacking else self.ranks
        encode = tiktoken.Encoding(
            "", pat_str=r"[\s\S]+", mergeable_ranks=ranks, special_tokens={}
        ).encode_ordinary
        return (lambda piece: [i for i in encode(piece) if i < size]) if lacking else encode

    def pieces(self, text: str) -> list[str]:
        if _ONE_PIECE(text):
            return [text]
        pieces = [unicodedata.normalize("NFC", text) if self.table.recipe.nfc else text]
        for split in self.splitters:
            pieces = [part for piece in pieces for part in split(piece) if part]
        return pieces

    def short(self, text: str) -> list[int]:
        return self.long(text, merge_up_to=_SHORT_PIECE)

    def long(self, text: str, merge_up_to: int = 0) -> list[int]:
        ranks = self.ranks
        ids: list[int] = []
        for piece in self.pieces(text):
            raw = piece.encode()
            if raw in ranks:
                ids.append(ranks[raw])
            elif len(raw) <= merge_up_to:
                parts = _merge([raw[i : i + 1] for i in range(len(raw))], ranks)
                ids += [ranks[part] for part in parts if part in ranks]
            else:
                for start in range(0, len(piece), _LONGEST_PIECE):
                    ids += self.native(piece[start : start + _LONGEST_PIECE])
        return ids


class _SentencePiece(_Encoder):
    def model(self) -> bytes:
        return self.table.model

    @cached_property
    def native(self) -> Any:
        import sentencepiece

        return sentencepiece.SentencePieceProcessor(model_proto=self.model())

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        if sum(map(len, texts)) <= SHORT_JOB:
            return super().__call__(texts)
        batch = self.native.encode([_without_surrogates(text) for text in texts])
        return [self.ordinary(ids) for ids in batch]

    def long(self, text: str) -> list[int]:
        return self.ordinary(self.native.encode(text))


class _Pieces(_SentencePiece):
    """SentencePiece BPE with byte fallback, from the token list alone."""

    def model(self) -> bytes:
        from ltbias_gui.vocab.piece_model import model_from_table

        return model_from_table(self.table)

    @cached_property
    def ids(self) -> dict[bytes, int]:
        tokens, first = self.table.tokens.copy(), self.table.recipe.first_byte
        for token in self.table.special.union(range(first, first + 256)):
            tokens[token] = b""
        return dict(zip(tokens, range(len(tokens)), strict=True))

    @cached_property
    def ranks(self) -> dict[bytes, int]:
        if not self.table.recipe.spaces_last:
            return self.ids
        runs = (b" " * length for length in range(2, 65))
        return self.ids | {run: _NEVER - 1 for run in runs if run in self.ids}

    @cached_property
    def cut_out_whole(self) -> Callable[[str], list[str]]:
        """Its results alternate between text to merge and a whole token."""
        whole = [self.table.tokens[i].decode() for i in ids_in(self.table.recipe.whole)]
        longest_first = sorted(filter(None, whole), key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})").split

    def short(self, text: str) -> list[int]:
        if len(text) > _SHORT_PIECE:
            return self.long(text)
        known, first = self.ids, self.table.recipe.first_byte
        ids: list[int] = []
        for at, run in enumerate(self.cut_out_whole(text.replace("▁", " "))):
            parts = [run.encode()] if at % 2 else _merge([c.encode() for c in run], self.ranks)
            for part in parts:
                ids += [known[part]] if part in known else [first + byte for byte in part]
        return ids


class _Tokenizers(_Encoder):
    @cached_property
    def native(self) -> Any:
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_buffer(self.table.model)
        tokenizer.encode_special_tokens = True
        return tokenizer

    def long(self, text: str) -> list[int]:
        return self.ordinary(self.native.encode(text, add_special_tokens=False).ids)
