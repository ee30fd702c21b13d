"""What goes into mining and what comes out."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["phrase", "word", "name"]


@dataclass(frozen=True, slots=True)
class Message:
    """One reply, swipe or story that a model wrote."""

    text: str
    chat: str = ""
    """The same for all messages of one chat and its branches."""
    model: str = ""
    character: str = ""
    time: datetime | None = None
    """Local time, without a zone."""


@dataclass(frozen=True, slots=True)
class Example:
    before: str
    match: str
    after: str


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    """The commonest spelling, just as it occurs."""
    kind: Kind
    count: int
    """Of all its variants together, in any case."""
    chats: int
    ratio: float
    """How many times commoner it is here than in human prose."""
    variants: tuple[str, ...]
    """`text`, then the spellings that occur with other pronouns."""
    examples: tuple[Example, ...]


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    rate: float
    """Hits per 10,000 words."""
    words: int


@dataclass(frozen=True, slots=True)
class Usage:
    hits: dict[str, int]
    """By entry key. Entries of token ids are absent."""
    words: int
    by_month: tuple[Point, ...]
    """Oldest first; by week or day where the chats span little time."""
    by_model: tuple[Point, ...]
    """The model that wrote most comes first."""
