"""What a running relay reports. This module is light, so the window can import it."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct


class Outcome(StrEnum):
    STOPPED = "stopped"
    ALLOWED = "allowed"
    """A mild entry, which its odds let through."""
    GAVE_UP = "gave-up"
    """The rewinds were used up."""
    MISSED = "missed"
    """The reply could not be rewound."""

    @property
    def label(self) -> str:
        return {
            Outcome.STOPPED: "Stopped",
            Outcome.ALLOWED: "Let through, as its strength allows now and then",
            Outcome.GAVE_UP: "Let through after too many rewinds",
            Outcome.MISSED: "Let through, since this reply can't be rewound",
        }[self]


class _Event(Struct, frozen=True, tag_field="event", tag=str.lower):
    pass


class Listening(_Event, frozen=True):
    address: str


class Serving(_Event, frozen=True):
    """How things stand. It is sent again whenever that changes."""

    backend: str = ""
    """Empty while the server is unknown."""
    model: str = ""
    rewinds: bool = False
    problems: tuple[str, ...] = ()


class Caught(_Event, frozen=True):
    entry: str
    outcome: Outcome
    seconds: float
    """What the rewind added to the reply's time."""
    before: str = ""
    """This and the next two are chat text, which is for the screen alone."""
    written: str = ""
    instead: str = ""


class Replied(_Event, frozen=True):
    seconds: float
    rewinds: int
    seconds_lost: float


Event = Listening | Serving | Caught | Replied
Report = Callable[[Event], object]
