"""What a profile comes to. Preview, checks, export and the live test all read this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from ltbias_gui.backends import Abilities
from ltbias_gui.profile import STRING_BAN_BIAS, Entry, Profile
from ltbias_gui.vocab.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ltbias_gui.plan.routing import Routing


class Status(StrEnum):
    """Best first."""

    WORKS = "works"
    PARTLY = "partly"
    NO_EFFECT = "no-effect"
    OFF = "off"

    @property
    def label(self) -> str:
        return self.replace("-", " ")


class Route(StrEnum):
    WHOLE = "whole token"
    FIRST = "first piece"
    KEY = "key word"
    STRING = "string ban"
    REGEX = "regular expression"
    RELAY = "relay"
    PROMPT = "prompt text"
    SKIPPED = "skipped"


class Skip(StrEnum):
    """Why a form is skipped."""

    COSTLY = "it would hit too many other words"
    RARE = "this form is too rare to be worth a piece that other words start with"
    BUDGET = "the other entries have used up the collateral that this aim allows"
    NO_KEY_WORD = "each of its words is too common to bias alone"
    PROTECTED = "it would hit a protected word"
    SHARED_BYTES = "its token is part of a character, and would break other characters"
    PUNCTUATION = "it starts with a space or punctuation that other text needs"
    UNKNOWN_COST = "there is no word list to tell what else its first piece starts"
    NOT_FOR_BOOST = "boosting a shared piece would push the model toward other words"
    UNTICKED = "you unticked it"
    OPPOSED = "another entry pushes the same token the opposite way"
    OVER_CAP = "the destination takes no more ids"
    OVER_STRING_CAP = "the destination takes no more string bans"
    UNSAFE_STRING = "the destination's file can't carry this text as a string ban"
    TRAP = "KoboldCpp would take so short a string to mean every token that contains it"
    NO_IDS = "the destination takes no token biases"
    BANS_ONLY = "the destination can only ban, and this bias is milder"
    NO_SUCH_ID = "this vocabulary has no such id"
    FOREIGN_ID = "the id comes from another vocabulary, and means something else here"
    SPECIAL = "the destination refuses special tokens"
    NO_TOKEN = "no token of this vocabulary holds this text"
    MACRO = "ltbias can't know what the frontend will put in place of the macro"


@dataclass(slots=True)
class Form:
    """One way to write an entry, and how the plan handles it."""

    text: str
    ids: tuple[int, ...]
    route: Route
    token: int | None = None
    """The id that carries the bias, or that would have if the form is skipped."""
    reason: Skip | None = None
    string: str = ""
    """The string ban that covers it, or that would have if the form is skipped."""
    rate: float = 0.0
    """Other words per 10,000 that its token or string hits, or would have."""
    share: float = 1.0
    """Roughly how much of the entry's use takes this form."""


@dataclass(frozen=True, slots=True)
class EntryPlan:
    entry: Entry
    forms: tuple[Form, ...]
    stems: tuple[str, ...]
    """Its text and inflections; none for ids and containing entries."""
    tokens: tuple[int, ...]
    """The ids that go out for this entry."""
    strings: tuple[str, ...]
    """The string bans that go out for this entry."""

    @property
    def reason(self) -> Skip | None:
        """The chief reason why it doesn't work, or only partly."""
        return self.forms[0].reason

    @property
    def status(self) -> Status:
        if self.reason is None:
            return Status.WORKS
        return Status.PARTLY if self.tokens or self.strings else Status.NO_EFFECT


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
    routing: Routing
    """The run that made it, which can say more about each decision."""
    regexes: tuple[str, ...] = ()
    """For the server's own bans, each as `/source/` or `/source/i`."""
    labels: tuple[str, ...] = ()
    """The forced answers, if the profile is a set of them."""

    @property
    def language(self) -> str:
        return self.profile.language

    @property
    def watched(self) -> tuple[Entry, ...]:
        """The entries that are left to the relay."""
        entries = (p.entry for p in self.entries if p.entry.bias <= STRING_BAN_BIAS or not p.tokens)
        return tuple(e for e in entries if self.abilities.rewinds and e.bias < 0 and not e.ids)

    def status(self, entry: Entry) -> Status:
        planned = self.by_key.get(entry.key)
        return planned.status if planned else Status.OFF

    @cached_property
    def by_key(self) -> dict[str, EntryPlan]:
        return {planned.entry.key: planned for planned in self.entries}
