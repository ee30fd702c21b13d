"""A plan put into words, as small plain values that the window and the command line show."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from ltbias_gui.plan.problem import Fix
from ltbias_gui.plan.result import Route, Status

NOTABLE_RATE = 0.1
"""Collateral per 10,000 words from which it is flagged and not merely listed."""


class Hit(NamedTuple):
    word: str
    rate: float | None
    """Per 10,000 words; None for a vocabulary token, listed where there is no word list."""


class Chip(NamedTuple):
    token: int
    piece: str
    biased: bool
    shown: str
    """The piece with visible spaces; for part of a character, that character and a sign."""


class FormView(NamedTuple):
    text: str
    chips: tuple[Chip, ...]
    route: Route
    token: int | None
    """The token that a tick on this form stands for."""
    string: str
    reason: str
    advice: str
    collateral: tuple[Hit, ...]
    rate: float | None
    safe: tuple[str, ...]
    """Words that start with the same letters, but with another token."""
    kin: tuple[str, ...]
    """The entry's relatives and other listed words that go with it."""
    locked: bool
    """A tick would change nothing."""


class EntryView(NamedTuple):
    key: str
    text: str
    forms: tuple[FormView, ...]
    hidden: int
    """How many more forms there are than `forms` holds."""
    status: Status
    sentence: str
    """Whether it is stopped, how, and what goes with it."""
    innocent: tuple[Hit, ...] = ()
    """The other words that are hit by what goes out, commonest first."""
    offers: tuple[Fix, ...] = ()
    """What would make it work."""
    examples: tuple[str, ...] = ()
    """For a pattern: texts that it matches."""


class Row(NamedTuple):
    """An entry's line in the table."""

    hits: str
    collateral: str
    rate: float
    landed: float
    """Roughly the share of its uses that the plan reaches."""
    status: Status = Status.OFF
    note: str = "off"
    """The status in a few words, such as "needs the relay"."""
    text: str = ""


class Mark(StrEnum):
    MEANT = "hit as meant"
    COLLATERAL = "collateral"
    SLIPS = "slips through"


class Span(NamedTuple):
    start: int
    end: int
    mark: Mark
    why: str
