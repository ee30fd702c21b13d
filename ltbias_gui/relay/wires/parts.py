"""A server's answer in neutral terms. A wire format turns its frames into these, and back."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

Json = dict[str, Any]

STOP, LENGTH = "stop", "length"


class Frame(NamedTuple):
    """One server-sent event, or one line of JSON."""

    data: Json | None
    """None for what is not JSON, such as a comment."""
    raw: bytes = b""
    """As it came. Of a frame that was taken apart, the last part has all of it."""
    name: str = ""
    """The event's."""


class PartKind(Enum):
    TEXT = auto()
    THOUGHT = auto()
    CALL = auto()
    """Of a tool. The text is over, and can't be taken up again."""
    CLOSING = auto()
    """It ends the text or the reply, so it must wait until no rewind can follow."""
    FAILURE = auto()
    KEEP_ALIVE = auto()
    OTHER = auto()


class Part(NamedTuple):
    kind: PartKind
    frame: Frame
    text: str = ""
    """Of the reply, or of the thought."""
    field: str = ""
    """For a thought: where a chat message keeps it."""
    reason: str = ""
    """`STOP` or `LENGTH`, if this part says that the reply has ended."""


class Usage(NamedTuple):
    prompt: int
    completion: int


def text_in(parts: Iterable[Part]) -> str:
    return "".join(part.text for part in parts if part.kind is PartKind.TEXT)


def reason_in(parts: Iterable[Part]) -> str:
    return next((part.reason for part in parts if part.reason), "")
