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
    problem: str = ""
    """Why a frontend that was pointed at the usual port by hand won't find it."""


class Serving(_Event, frozen=True):
    """How things stand with one server. It is sent again whenever that changes."""

    backend: str = ""
    """Empty while the server is unknown."""
    model: str = ""
    rewinds: bool = False
    problems: tuple[str, ...] = ()
    server: str = ""
    """Its address."""
    profile: str = ""
    """The key of the profile that it was last asked with."""
    paid: str = ""
    """Why it counts as paid, if it does."""
    down: bool = False


class Caught(_Event, frozen=True):
    entry: str
    outcome: Outcome
    seconds: float
    """What the rewind added to the reply's time."""
    before: str = ""
    """This and the next two are chat text, which is for the screen alone."""
    written: str = ""
    instead: str = ""
    """The words that took its place, up to the end of their clause."""
    key: str = ""
    """The entry's."""
    profile: str = ""
    message: str = ""
    """The extension's id for the request; empty for a frontend that was pointed here by hand."""


class Replied(_Event, frozen=True):
    seconds: float
    rewinds: int
    seconds_lost: float
    stopped: int = 0
    let_through: int = 0
    """Not counting mild entries that their odds allowed."""
    rewindable: bool = True
    error: str = ""
    server: str = ""
    model: str = ""
    profile: str = ""
    message: str = ""


class Unserved(_Event, frozen=True):
    """Text was generated that the relay could not watch."""

    route: str
    why: str
    server: str = ""
    profile: str = ""
    message: str = ""


Event = Listening | Serving | Caught | Replied | Unserved
Report = Callable[[Event], object]
