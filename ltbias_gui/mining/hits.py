"""How often a profile's entries occur in the chats."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ltbias_gui.mining.values import Message
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.text.languages import AUTO
from ltbias_gui.text.matcher import Matcher, outermost
from ltbias_gui.text.words import count_words


class Tally(NamedTuple):
    """Of one reply."""

    model: str
    time: datetime | None
    cliches: int
    """Stretches that are an enabled entry with a negative bias."""
    words: int


@dataclass(frozen=True, slots=True)
class EntryUses:
    hits: dict[str, int]
    """By entry key. Entries of token ids are absent."""
    replies: tuple[Tally, ...]

    @property
    def words(self) -> int:
        return sum(reply.words for reply in self.replies)


def count_hits(
    messages: Sequence[Message],
    entries: Sequence[Entry],
    protected: Iterable[str] = (),
    language: str = AUTO,
    progress: Progress = quiet,
) -> EntryUses:
    matcher = Matcher(entries, protected, language)
    hits = {entry.key: 0 for entry in entries if entry.mode is not Mode.IDS}
    replies = []
    for done, message in enumerate(messages):
        progress(done / len(messages), "Counting")
        matches = matcher.find(message.text)
        for match in matches:
            hits[match.entry.key] += 1
        cliches = list(outermost(m for m in matches if m.entry.enabled and m.entry.bias < 0))
        replies.append(Tally(message.model, message.time, len(cliches), count_words(message.text)))
    return EntryUses(hits, tuple(replies))
