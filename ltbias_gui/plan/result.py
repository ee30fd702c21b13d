"""What a profile comes to. Preview, checks, export and the live test all read this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from ltbias_gui.plan.abilities import Abilities
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.vocab.vocabulary import Vocabulary


class Route(StrEnum):
    WHOLE = "whole token"
    FIRST = "first piece"
    KEY = "key word"
    STRING = "string ban"
    SKIPPED = "skipped"


@dataclass(slots=True)
class Form:
    """One way to write an entry, and how the plan handles it."""

    text: str
    ids: tuple[int, ...]
    route: Route
    token: int | None = None
    """The id that carries the bias, or that would have if the form is skipped."""
    reason: str = ""
    """Why it is skipped."""


@dataclass(frozen=True, slots=True)
class EntryPlan:
    entry: Entry
    forms: tuple[Form, ...]
    tokens: tuple[int, ...]
    """The ids that go out for this entry."""
    strings: tuple[str, ...]
    """The string bans that go out for this entry."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    entry: str
    """The entry's text."""
    forms: tuple[str, ...]
    reason: str
    whole: bool
    """Nothing at all goes out for this entry."""


@dataclass(frozen=True, eq=False)
class Plan:
    profile: Profile
    vocabulary: Vocabulary
    abilities: Abilities
    entries: tuple[EntryPlan, ...]
    """The entries that are switched on and have a bias, in the profile's order."""
    biases: Mapping[int, float]
    """One value for each id, most valuable first, already cut to the destination's cap."""
    strings: tuple[str, ...]
    """String bans, most valuable first, already cut to the destination's cap."""
    left_out: tuple[LeftOut, ...]
    collateral: float | None
    """Other words hit per 10,000; None without a word list for the profile's language."""
