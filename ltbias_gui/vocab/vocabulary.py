"""The one interface that every tokenizer is used through."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

END = 2**30
"""Far past any id."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Tokens are bytes; they become text only for display."""

    key: str
    """What profiles store: a family id, or an id made from the fingerprint."""
    label: str
    family: str | None
    fingerprint: str
    """A hash of the id-to-bytes table."""
    tokens: Sequence[bytes] = field(repr=False)
    """By id, with real spaces and real bytes. A special token holds its name; a gap is empty."""
    special: frozenset[int] = field(repr=False)
    """Control, reserved, padding and unused ids: all that is not ordinary text."""
    encode_many: Callable[[Sequence[str]], list[list[int]]] = field(repr=False)
    """Each text as a continuation: no start token, no dummy space, never a special token."""
    encode_words: Callable[[Sequence[str]], Sequence[int]] = field(repr=False)
    """The same for a whole word list, in one list with `END` after each word. Any other number
    past the vocabulary's end stands for nothing."""
    dummy_space: bool = False
    """Servers put a space before any text that they tokenize, as SentencePiece does."""

    def encode(self, text: str) -> list[int]:
        return self.encode_many((text,))[0]

    def special_id(self, name: str) -> int | None:
        """The special token of exactly this name, such as `<|eot_id|>`."""
        return self._special_ids.get(name)

    @cached_property
    def _special_ids(self) -> dict[str, int]:
        return {self.piece(token): token for token in sorted(self.special) if self.tokens[token]}

    def __len__(self) -> int:
        return len(self.tokens)

    def bytes_of(self, token: int) -> bytes | None:
        """None if this vocabulary has no such id."""
        return (self.tokens[token] or None) if 0 <= token < len(self.tokens) else None

    def piece(self, token: int) -> str:
        """The token as text. Bytes that are only part of a character read like `\\xe2`."""
        return (self.bytes_of(token) or b"").decode(errors="backslashreplace")

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(self.bytes_of(token) or b"" for token in ids).decode(errors="replace")
