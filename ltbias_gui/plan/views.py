"""A plan put into words, as small plain values that the window and the command line show."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

import msgspec

from ltbias_gui.plan.problem import Fix
from ltbias_gui.plan.statuses import Route, Status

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
    """The token that an override of this form is about."""
    string: str
    reason: str
    collateral: tuple[Hit, ...]
    rate: float | None
    safe: tuple[str, ...]
    """Words that start with the same letters, but with another token."""
    locked: bool
    """An override would change nothing."""


class EntryView(NamedTuple):
    key: str
    text: str
    forms: tuple[FormView, ...]
    hidden: int
    """How many more forms there are than `forms` holds."""
    status: Status
    sentence: str
    """Whether it is stopped, how, and what goes with it."""
    innocent: tuple[Hit, ...]
    """The other words that are hit by what goes out, commonest first."""
    offers: tuple[Fix, ...]
    """What would make it work."""
    examples: tuple[str, ...]
    """For a pattern: texts that it matches."""
    would_hit: tuple[Hit, ...] = ()
    """Where no id goes out: the other words that a plain bias on its tokens would have hit."""
    warning: str = ""
    """Says so if it is everyday language."""


class Row(msgspec.Struct, frozen=True, gc=False):
    """An entry's line in the table. Thousands come from the worker, and these unpickle quickest."""

    text: str
    status: Status = Status.OFF
    note: str = "off"
    """The status in a few words, such as "needs the relay"."""
    collateral: str = ""
    """A few of the other words that its tokens and strings hit, or "unknown"."""
    rate: float = 0.0
    pieces: tuple[str, ...] = ()
    """The first tokens of its usual form, with visible spaces; none without a tokenizer."""
    biased: tuple[int, ...] = ()
    """The places in `pieces` that get a bias."""
    would_hit: str = ""
    """Where no id goes out: a few of the words that a plain bias on it would have hit."""
    everyday: bool = False
    """It suppresses everyday language."""
    reach: float | None = None
    """For a phrase with wordings: about how much of its use is in those that go out."""


class Mark(StrEnum):
    MEANT = "hit as meant"
    COLLATERAL = "collateral"
    SLIPS = "slips through"


class Span(NamedTuple):
    start: int
    end: int
    mark: Mark
    why: str
