"""What goes into mining and what comes out."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

EXAMPLES = 3
LEAST_COUNT = 3
_CONTEXT = 160
_SENTENCE_END = re.compile(
    r"""(?<!\b[MD]r)(?<!\bMrs)(?<!\bMs)[.!?…]["”’'*_)]*(?= +["“‘'*_(]*[^\sa-z])"""
    r"|[。！？][”」』]?|(?=\n)"
)


class Kind(StrEnum):
    PHRASE = "phrase"
    WORD = "word"
    NAME = "name"
    CONSTRUCTION = "construction"
    """A sentence shape, such as "not *, but"."""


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

    @classmethod
    def at(cls, text: str, start: int, end: int) -> Example:
        """The sentence around a match. One that is a whole sentence gets the one before it."""
        firsts, last = [max(0, start - _CONTEXT)], end + _CONTEXT
        for stop in _SENTENCE_END.finditer(text, firsts[0], last):
            if stop.end() <= start:
                firsts.append(stop.end())
            elif stop.end() >= end:
                last = stop.end()
                break
        is_whole = not any(map(str.isalnum, text[firsts[-1] : start] + text[end:last]))
        first = firsts[-2:][0] if is_whole else firsts[-1]
        before, after = text[first:start].rpartition("\n")[2], text[end:last]
        if len(before) == _CONTEXT:
            before = "…" + before.split(" ", 1)[-1]
        if len(after) == _CONTEXT:
            after = after.rsplit(" ", 1)[0] + "…"
        return cls(before.lstrip(), text[start:end], after.rstrip())


@dataclass(frozen=True, slots=True)
class Finding:
    text: str
    """The commonest spelling, just as it occurs; for a construction, its pattern."""
    kind: Kind
    ratio: float
    """How many times commoner it is here than in human prose."""
    count: int = 0
    """Of all its wordings together: what its entry would catch."""
    chats: int = 0
    variants: tuple[str, ...] = ()
    """`text`, then its other wordings, the commonest first."""
    examples: tuple[Example, ...] = ()
