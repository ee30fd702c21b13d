"""What a reader understood, for the user to look at before anything changes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from ltbias_gui.profile import Entry, Profile

OWN_PROFILE, OWN_CSV = "ltbias profile", "ltbias CSV"


class Numbers(StrEnum):
    """What a number beside a phrase means."""

    BIAS = "bias"
    MULTIPLIER = "multiplier"
    COUNT = "count"
    PENALTY = "penalty"

    @property
    def label(self) -> str:
        return {
            Numbers.BIAS: "biases (−5 makes a phrase rarer, +5 commoner)",
            Numbers.MULTIPLIER: "probability multipliers (0.1 makes a phrase ten times rarer)",
            Numbers.COUNT: "counts or scores (every phrase gets the same bias)",
            Numbers.PENALTY: "penalties (5 means a bias of −5)",
        }[self]


@dataclass(frozen=True)
class Choices:
    """The user's answers. Where one is None, the reader takes the likeliest and says so."""

    bias: float | None = None
    """For rows that have none."""
    numbers: Numbers | None = None
    commas: bool | None = None
    """Whether the commas in a line separate entries."""
    encoding: str | None = None
    inflect: bool | None = None
    """Whether the rows cover their wordings."""


@dataclass(frozen=True)  # with slots, it would be slow to pickle for the window
class ImportRow:
    entry: Entry
    place: str
    written: str = ""
    """What the file has, if the entry was split off, trimmed or rewritten."""
    doubt: str = ""
    """Why it is left out unless the user ticks it."""
    number: float | None = None
    """What stood beside it, if that need not be a bias."""
    line: int = 0
    """In the source text; 0 if it isn't known."""


class Group(NamedTuple):
    """One list, table or key of the file."""

    name: str
    rows: tuple[ImportRow, ...]
    doubt: str = ""


@dataclass(frozen=True)
class Reading:
    kind: str
    """The format in plain words, such as "SillyTavern bias preset"."""
    groups: tuple[Group, ...] = ()
    notes: tuple[str, ...] = ()
    """What was assumed, changed or left out; for a file with no rows, why."""
    numbers: Numbers | None = None
    """How the numbers were read; None if there are none, or the format leaves no choice."""
    question: str = ""
    """Set if the numbers could mean something else."""
    commas: bool | None = None
    """Whether lines were split at commas; None if no line could be."""
    encoding: str = ""
    """The legacy encoding that was taken, if any."""
    profile: Profile | None = None
    model: str = ""
    text: str = ""
    """The source, to show beside the rows."""

    @property
    def is_own(self) -> bool:
        return self.kind in (OWN_PROFILE, OWN_CSV)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """The rows that are beyond doubt, repeats and zeros too."""
        sure = (group for group in self.groups if not group.doubt)
        return tuple(row.entry for group in sure for row in group.rows if not row.doubt)

    @cached_property
    def unsure_entries(self) -> tuple[Entry, ...]:
        return tuple(row.entry for g in self.groups for row in g.rows if g.doubt or row.doubt)
