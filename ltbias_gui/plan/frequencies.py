"""How often words and entries are written in the user's own chats."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

_CHAT_PRIOR_WORDS = 10_000
_CHAT_SHARE_LIMIT = 0.7


@dataclass(frozen=True)
class ChatCounts:
    """What the user's own chats say."""

    key: str
    surfaces: Mapping[str, int] = field(compare=False)
    hits: Mapping[str, int] = field(compare=False)
    """By folded entry text."""
    words: int

    @property
    def share(self) -> float:
        """How far to trust these counts over the general ones."""
        return min(_CHAT_SHARE_LIMIT, self.words / (self.words + _CHAT_PRIOR_WORDS))
