"""What the steps of one planning run share."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ltbias_gui.backends import Abilities
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.protection import Protection
from ltbias_gui.plan.result import Form, Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.strings import StringBans
from ltbias_gui.plan.targets import NO_VOCABULARY, Spelling, Stem, Target, Targets
from ltbias_gui.profile import STRING_BAN_BIAS, Entry, Profile
from ltbias_gui.text.cast import PERSONA_PACK
from ltbias_gui.text.spellings import main_language
from ltbias_gui.vocab.vocabulary import Vocabulary

PACK_SOURCES = frozenset(
    ("roleplay-cliches", "stock-names", "assistant-speak", "chinese-cliches", PERSONA_PACK)
)
"""The packs that list words. The user did not choose their rows one by one."""

_T = TypeVar("_T", int, str)


class Besides(NamedTuple):
    """What is done for the list besides biasing it."""

    not_asked: frozenset[str] = frozenset()
    """The keys of the entries that prompt text has no room or no words for."""
    repairs: bool = False
    not_repaired: frozenset[str] = frozenset()
    """The keys of the patterns that SillyTavern's page can't run."""
    named: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """By entry key: the wordings that prompt text names."""


class Setting(NamedTuple):
    profile: Profile
    vocabulary: Vocabulary
    abilities: Abilities
    lexicon: Lexicon
    targets: Targets
    string_bans: StringBans
    protection: Protection
    foreign: Collection[str]
    """The keys of id entries whose ids mean other tokens in this vocabulary."""
    languages: tuple[str, ...]
    """Those that the list is in."""
    besides: Besides
    tuned: bool
    """The rates come in part from the user's own chats."""

    @property
    def has_ids(self) -> bool:
        return self.abilities.takes_ids and self.vocabulary is not NO_VOCABULARY

    @property
    def language(self) -> str:
        return main_language(self.lexicon.languages)

    def target_of(self, entry: Entry) -> Target:
        if entry.key in self.foreign:
            return Target.blocked(entry.text, Skip.FOREIGN_ID)
        return self.targets.of(entry)

    def is_spared(self, entry: Entry, sent: int | str) -> bool:
        """Whether the id or string would stop a wording that the user took out of the entry."""
        if not entry.spared:
            return False
        spared = Protection(entry.spared, self.vocabulary)
        hit = spared.hit_by_string(sent) if isinstance(sent, str) else spared.hit_by_token(sent)
        return any(hit)


class Slot(NamedTuple):
    """A spelling, and the form that records what is decided for it."""

    stem: Stem
    spelling: Spelling
    form: Form

    @property
    def is_usual(self) -> bool:
        return self.spelling is self.stem.spellings[0]


@dataclass
class Draft:
    """An entry while it is being planned."""

    entry: Entry
    target: Target
    behind_relay: bool
    slots: list[Slot] = field(init=False)
    strings: list[str] = field(default_factory=list)
    refused_string: Form | None = None
    weaker: bool = False
    """A token that it needs goes out with another entry's milder bias."""

    def __post_init__(self) -> None:
        self.slots = [
            Slot(stem, each, Form(each.text, each.ids, Route.SKIPPED, share=each.share))
            for stem in self.target.stems
            for each in stem.spellings
        ]

    @property
    def forms(self) -> Iterator[Form]:
        return (slot.form for slot in self.slots)

    @property
    def is_ban(self) -> bool:
        return self.entry.bias <= STRING_BAN_BIAS

    @property
    def suits_relay(self) -> bool:
        return self.entry.bias < 0 and self.target.is_text

    @property
    def for_relay(self) -> bool:
        return self.behind_relay and self.suits_relay

    @property
    def is_typed(self) -> bool:
        return not self.entry.source and not self.entry.origin

    @property
    def is_from_pack(self) -> bool:
        return self.entry.source in PACK_SOURCES


class Worth(NamedTuple):
    """What decides whether an id or string stays under a cap, weightiest first."""

    insisted: bool = False
    typed: bool = False
    gain: float = 0.0


def most_valuable(worths: Mapping[_T, Worth], cap: int | None, least: Worth) -> list[_T]:
    """The best `cap` keys that are worth at least `least`, in order."""
    keys = sorted(key for key in worths if worths[key] >= least)
    return sorted(keys, key=worths.__getitem__, reverse=True)[:cap]
