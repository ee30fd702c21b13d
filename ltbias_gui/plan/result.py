"""What a profile comes to. Preview, checks, exports, the link and the relay all read this."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from ltbias_gui.backends import Abilities
from ltbias_gui.plan.statuses import Route, Status
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.text.spellings import main_language
from ltbias_gui.vocab.vocabulary import Vocabulary


class Skip(StrEnum):
    """Why a form is skipped, or an entry falls short. Each reads on from "because"."""

    COSTLY = "it would hit too many other words"
    EVERYDAY = "it would take an everyday word with it"
    RARE = "this form is too rare to be worth a piece that other words start with"
    USUAL_SKIPPED = "it would hit other words, and the usual form would still get through"
    BUDGET = "the other entries have used up the collateral that this aim allows"
    NO_KEY_WORD = "each of its words is too common to bias alone"
    PROTECTED = "it would hit a protected word"
    SHARED_BYTES = "its token is part of a character, and would break other characters"
    PUNCTUATION = "it starts with a space or punctuation that other text needs"
    UNKNOWN_COST = "there is no word list to tell what else its first piece starts"
    UNKNOWN_WORD = "no word list knows it, and its first piece may start another language's words"
    NOT_FOR_BOOST = "boosting a shared piece would push the model toward other words"
    OVERRIDDEN = "you unticked it"
    OPPOSED = "another entry pushes the same token the opposite way"
    WEAKER = "its token belongs to another entry, whose bias is milder"
    OVER_CAP = "the destination takes no more ids"
    OVER_STRING_CAP = "the destination takes no more string bans"
    UNSAFE_STRING = "the destination's file can't carry this text as a string ban"
    TRAP = "KoboldCpp would take so short a string to mean every token that contains it"
    NO_REWIND = "the server can't rewind this model, and so ignores string bans"
    MID_SENTENCE = "the server's string ban misses it in mid-sentence"
    ONE_SPELLING = "after a space it is another token, which an exact entry leaves alone"
    RUNS_TOGETHER = "its first character can join the one before it in another token"
    NO_IDS = "the destination takes no token biases"
    NO_TOKENIZER = "token ids need the model's tokenizer, which is missing"
    WRONG_TOKENIZER = "its ids are from another tokenizer than the model's"
    MODEL_REFUSES = "this model's API takes no logit bias"
    ONLY_ASKED = "prompt text can only ask the model"
    NOT_ASKED = "prompt text names only the worst clichés that can be put into words"
    BANS_ONLY = "the destination can only ban, and this bias is milder"
    NO_SUCH_ID = "this vocabulary has no such id"
    FOREIGN_ID = "the id comes from another vocabulary, and means something else here"
    SPECIAL = "the destination refuses special tokens"
    NO_TOKEN = "no token of this vocabulary holds this text"
    MACRO = "ltbias can't know what the frontend will put in place of the macro"
    OPEN_PATTERN = "tokens and string bans can't follow a gap or a regular expression"
    NEEDS_CONTEXT = "tokens and string bans can't tell where in a sentence or speech it stands"
    OTHER_WORDINGS = "tokens and string bans can't follow all of its wordings"
    SPARED = "it would hit a wording that you spared"
    FROM_PACK = "it could take a name or word that a story needs, which a pack never does"
    BAD_PATTERN = "the pattern is invalid, too broad or too slow"


TOO_COSTLY = (Skip.COSTLY, Skip.EVERYDAY, Skip.BUDGET, Skip.RARE, Skip.UNKNOWN_WORD, Skip.FROM_PACK)
"""The reasons that are a matter of collateral."""
FINAL = (Skip.NO_IDS, Skip.BANS_ONLY, Skip.SPECIAL, Skip.PROTECTED, Skip.SPARED)
"""What stops a token even when the user insists."""
IDS_MISS = (Skip.WRONG_TOKENIZER, Skip.MODEL_REFUSES)
"""The ids go out, but don't do their job."""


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
    status: Status
    reason: Skip | None
    """The chief reason why it has no effect, or works only partly."""
    forms: tuple[Form, ...]
    """The usual one first."""
    stems: tuple[str, ...]
    """Its text and inflections, or a pattern's phrases; none where it names tokens."""
    tokens: tuple[int, ...]
    """The ids that go out for this entry."""
    strings: tuple[str, ...]
    regex: str
    watched: bool
    """The relay looks out for it."""
    collateral: float | None
    """Other words hit per 10,000; None if no word list can tell."""
    relay_would_help: bool
    """It falls short here, and the relay would make it work."""
    repaired: bool = False
    """It would fall short, but the sentences that hold it are rewritten afterwards."""
    reach: float | None = None
    """For a phrase with wordings: about how much of its use is in those that go out."""


@dataclass(frozen=True, eq=False)
class Plan:
    profile: Profile
    vocabulary: Vocabulary | None
    """Without one there are no ids, but all else is planned."""
    abilities: Abilities
    languages: tuple[str, ...]
    """Those that the list is in, as far as they have word lists."""
    entries: tuple[EntryPlan, ...]
    """The entries that are switched on and have a bias, in the profile's order."""
    biases: Mapping[int, float]
    """One value for each id, most valuable first, already cut to the destination's cap."""
    strings: tuple[str, ...]
    """String bans, most valuable first, already cut to the destination's cap."""
    labels: tuple[str, ...]
    """The forced answers, if the profile is a set of them."""
    collateral: float | None
    """Other words hit per 10,000; None if no word list can tell."""

    @cached_property
    def by_key(self) -> dict[str, EntryPlan]:
        return {planned.entry.key: planned for planned in self.entries}

    @property
    def regexes(self) -> tuple[str, ...]:
        """For the server's own bans, each as `/source/` or `/source/i`."""
        return tuple(dict.fromkeys(planned.regex for planned in self.entries if planned.regex))

    @property
    def watched(self) -> tuple[Entry, ...]:
        """The entries that are left to the relay. A mild one has no ids."""
        return tuple(planned.entry for planned in self.entries if planned.watched)

    @property
    def language(self) -> str:
        """The one that entries are inflected in."""
        return main_language(self.languages)

    def status(self, entry: Entry) -> Status:
        planned = self.by_key.get(entry.key)
        return planned.status if planned else Status.OFF

    def missing_with(self, wrong: Set[int]) -> Plan:
        """With the statuses that follow if these ids mean other tokens to the model."""

        def judged(planned: EntryPlan) -> EntryPlan:
            if planned.strings or planned.watched or wrong.isdisjoint(planned.tokens):
                return planned
            status = Status.NO_EFFECT if wrong >= set(planned.tokens) else Status.PARTLY
            return replace(planned, status=status, reason=Skip.WRONG_TOKENIZER)

        return replace(self, entries=tuple(map(judged, self.entries)))

    def refused(self) -> Plan:
        """With the statuses that follow if the model's API takes neither ids nor strings."""

        def judged(planned: EntryPlan) -> EntryPlan:
            if planned.watched or planned.repaired:
                return planned
            return replace(planned, status=Status.NO_EFFECT, reason=Skip.MODEL_REFUSES, reach=None)

        return replace(self, entries=tuple(map(judged, self.entries)))
