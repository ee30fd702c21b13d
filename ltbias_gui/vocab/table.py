"""A vocabulary as plain data: what readers make, the disk holds and encoders are built from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

Spans = tuple[tuple[int, int], ...]
"""Ids as runs: each from its first id up to, but without, its second."""

MAX_TOKENS = 2_000_000

PLACEHOLDER = re.compile(
    rb"[<\[].*(reserved|unused|pad|dummy|extra|place.{0,3}holder|special|control|_doc)"
    rb"[a-z_\x80-\xff]*\d+.{0,5}",
    re.IGNORECASE,
)
"""The name of a slot that a maker left free."""


class Algorithm(StrEnum):
    """The first two merge in the order of the ids; the others run the table's own `model`."""

    BYTES = "bytes"
    PIECES = "pieces"
    TOKENIZERS = "tokenizers"
    SENTENCEPIECE = "sentencepiece"


class Recipe(msgspec.Struct, frozen=True):
    """How text becomes ids."""

    kind: Algorithm
    splits: str = ""
    """bytes: a name in `splits.SPLITS`."""
    nfc: bool = False
    """bytes: accents are composed first."""
    first_byte: int = 0
    """pieces: the id of byte 0, which the other 255 follow."""
    whole: Spans = ()
    """pieces: tokens that are cut out of the text before any merging."""
    spaces_last: bool = False
    """pieces: runs of spaces merge after all else, whatever their ids."""


class _Layout(msgspec.Struct):
    """The first line of a packed table."""

    recipe: Recipe
    special: Spans
    model: int
    """Its length in bytes."""
    joint: str


@dataclass(frozen=True)
class TokenTable:
    tokens: list[bytes] = field(repr=False)
    special: frozenset[int] = field(repr=False)
    recipe: Recipe
    model: bytes = field(default=b"", repr=False)

    def core(self) -> Spans:
        """The ids that tell one family from another: finetunes rewrite the rest."""
        others = self.special.union(ids_in(self.recipe.whole))
        return spans_of(i for i in range(len(self.tokens)) if i not in others)

    def pack(self) -> bytes:
        """A line of JSON, the model, then the tokens, joined so that one split reads them."""
        text = b"".join(self.tokens)
        # Two different bytes, so that a token's end and the joint can't add up to a joint.
        pairs = (bytes((a, b)) for a in range(0xC0, 0x100) for b in range(0xC1, 0x100) if a != b)
        joint = next(pair for pair in pairs if pair not in text)
        layout = _Layout(self.recipe, spans_of(sorted(self.special)), len(self.model), joint.hex())
        # Spaced, since an added vocabulary's key is a hash of these bytes and must not change.
        line = msgspec.json.format(msgspec.json.encode(layout), indent=0)
        return line + b"\n" + self.model + joint.join(self.tokens)

    @classmethod
    def unpack(cls, packed: bytes) -> TokenTable:
        start = packed.index(b"\n") + 1
        layout = msgspec.json.decode(packed[:start], type=_Layout)
        return cls(
            tokens=packed[start + layout.model :].split(bytes.fromhex(layout.joint)),
            special=frozenset(ids_in(layout.special)),
            recipe=layout.recipe,
            model=packed[start : start + layout.model],
        )


def spans_of(ascending: Iterable[int]) -> Spans:
    runs: list[list[int]] = []
    for token in ascending:
        if runs and runs[-1][1] == token:
            runs[-1][1] += 1
        else:
            runs.append([token, token + 1])
    return tuple((start, stop) for start, stop in runs)


def ids_in(spans: Spans) -> Iterable[int]:
    return (token for start, stop in spans for token in range(start, stop))


def fingerprint(tokens: Sequence[bytes], spans: Spans) -> str:
    """A hash of the bytes at these ids."""
    import hashlib  # noqa: PLC0415 (heavy)

    digest = hashlib.sha256()
    for start, stop in spans:
        digest.update(b"%d-%d:" % (start, stop) + b"\xc0\xc1".join(tokens[start:stop]))
    return digest.hexdigest()[:32]
