"""What a destination can do, as far as the planner needs to know."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


class StringRule(Enum):
    """How a backend matches a banned string."""

    SUBSTRING = auto()
    """Anywhere in the text, in any case; the backend rewinds and tries again."""
    KOBOLD = auto()
    """A substring, with case ignored for ASCII only. A short string that is one token instead
    bans every token that contains it."""
    SEQUENCE = auto()
    """The exact tokens, case and all; only the last one is blocked. Strings come without a
    leading space, and the destination covers the spaced form too."""


@dataclass(frozen=True)
class Abilities:
    takes_ids: bool = True
    max_ids: int | None = None
    whole_numbers: bool = False
    """The plan rounds biases, never to zero, so that the preview shows what is sent."""
    bans_only: bool = False
    """Ids carry no weight here, so only entries strong enough to be bans go out."""
    takes_special: bool = True
    strings: StringRule | None = None
    max_strings: int | None = None
    unsafe_strings: str = ""
    """A pattern for strings that this destination's file can't carry."""
