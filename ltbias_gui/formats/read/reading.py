"""What a reader understood, for the user to look at before anything changes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from ltbias_gui.profile import DEFAULT_BIAS, Entry, Profile


class Numbers(StrEnum):
    """What a number beside a phrase means."""

    BIAS = "bias"
    MULTIPLIER = "multiplier"
    COUNT = "count"
    PENALTY = "penalty"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Numbers.BIAS: "Biases (−5 makes a phrase rarer, +5 commoner)",
    Numbers.MULTIPLIER: "Probability multipliers (0.1 makes a phrase ten times rarer)",
    Numbers.COUNT: "Counts or scores (every phrase gets the same bias)",
    Numbers.PENALTY: "Penalties (5 means a bias of −5)",
}


@dataclass(frozen=True)
class Choices:
    """The user's answers. Where one is None, the reader takes the likeliest and says so."""

    bias: float = DEFAULT_BIAS
    """For rows that have none."""
    numbers: Numbers | None = None
    commas: bool | None = None
    """Whether the commas in a line separate entries."""
    encoding: str | None = None


@dataclass(frozen=True)
class ReadList:
    name: str
    """As the file calls it; empty if it has no name there."""
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Reading:
    kind: str
    """The format in plain words, such as "SillyTavern bias preset"."""
    lists: tuple[ReadList, ...] = ()
    notes: tuple[str, ...] = ()
    """What was assumed, clamped or left out; for a file with no entries, why."""
    numbers: Numbers | None = None
    """How the numbers were read; None if there are none, or the format leaves no choice."""
    question: str = ""
    """Set if the numbers could mean something else: ask, and read again with `numbers=`."""
    profile: Profile | None = None
    model: str = ""

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Every row of every list, repeats and zeros too, in file order."""
        return tuple(entry for found in self.lists for entry in found.entries)
