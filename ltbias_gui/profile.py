"""What the user owns, as immutable values. Token ids are derived from these, never stored."""

from __future__ import annotations

import math
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from ltbias_gui.errors import LtbiasError

BAN = -100.0
FORCE = 100.0
DEFAULT_BIAS = -5.0
STRING_BAN_BIAS = -20.0
"""A string ban is absolute, so only entries at or below this bias become one unasked."""
MAX_TEXT = 500
MAX_NAME = 200
MAX_ENTRIES = 100_000
DEFAULT_DESTINATION = "sillytavern-text/koboldcpp"
CHATS = "chats"
"""The source of entries that were found in the user's chats."""

_IDENTITIES_KEPT = 20_000
"""An edit asks for those of the whole list, several times."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class Mode(StrEnum):
    WORD = "word"
    EXACT = "exact"
    CONTAINING = "containing"
    IDS = "ids"
    PATTERN = "pattern"


class Aim(StrEnum):
    CAREFUL = "careful"
    BALANCED = "balanced"
    STRONG = "strong"


class Origin(StrEnum):
    """What an imported entry was in SillyTavern."""

    NONE = ""
    CHAT_BIAS = "st-chat"
    TEXT_BIAS = "st-text"
    TOKEN_BAN = "st-ban"
    STRING_BAN = "st-string"


def new_key() -> str:
    return os.urandom(6).hex()


@dataclass(frozen=True, slots=True)
class Override:
    """The user's own choice for one token. It holds wherever `token` still means `piece`."""

    token: int
    piece: str
    on: bool


@dataclass(frozen=True)  # with slots, it would be slow to pickle for the worker
class Entry:
    """One row of a profile. It checks itself, so an invalid entry can't exist."""

    text: str
    bias: float = DEFAULT_BIAS
    mode: Mode = Mode.WORD
    enabled: bool = True
    inflect: bool = False
    """It covers a word's endings, and a phrase's wordings."""
    tags: tuple[str, ...] = ()
    note: str = ""
    ids: tuple[int, ...] = ()
    vocabulary: str = ""
    """For `ids`: the key of the vocabulary that they came from; empty if nobody said."""
    sequence: bool = False
    """For `ids`: together they spell one phrase, and are not each a token to bias."""
    overrides: tuple[Override, ...] = ()
    origin: Origin = Origin.NONE
    source: str = ""
    """A pack's id, a file's name or `CHATS`; empty if the user typed it."""
    own: bool = False
    """In a linked profile: it is for this model only, in place of any shared entry like it."""
    spared: tuple[str, ...] = ()
    """Wordings that the user has taken out of the entry, as they were written."""
    narration_only: bool = False
    """It doesn't count inside quotation marks."""
    key: str = field(default_factory=new_key)
    """Stays the same through edits, so that rows and merges can follow the entry."""

    def __post_init__(self) -> None:
        check_bias(self.bias)
        if self.mode is Mode.IDS:
            if not self.ids or min(self.ids) < 0:
                raise LtbiasError("An entry of token ids needs whole numbers from 0 up.")
        elif not (self.text.strip() if self.mode is Mode.WORD else self.text):
            raise LtbiasError("An entry needs a word or phrase.")
        elif len(self.text) > MAX_TEXT:
            raise LtbiasError(f"“{self.text[:30]}…” is longer than {MAX_TEXT} characters.")
        check_unicode(self.text + self.note + self.source + "".join(self.tags + self.spared))

    @classmethod
    def of_ids(
        cls, ids: Iterable[int], bias: float, vocabulary: str = "", *, sequence: bool = False
    ) -> Entry:
        listed = tuple(ids)
        text = str(list(listed))
        return cls(text, bias, Mode.IDS, ids=listed, vocabulary=vocabulary, sequence=sequence)

    def changed(self, fields: dict[str, Any]) -> Entry:
        """As `dataclasses.replace`, which takes too long for every row of a list."""
        assert fields.keys() <= self.__dataclass_fields__.keys()
        entry = object.__new__(Entry)
        object.__setattr__(entry, "__dict__", vars(self) | fields)
        entry.__post_init__()
        return entry

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for two entries that aim at the same thing, whatever their biases."""
        return _identity(self.text, self.mode, self.vocabulary)


class ImportedRow(NamedTuple):
    """A row as its list had it."""

    text: str
    mode: Mode
    bias: float | None
    """None if that isn't known."""
    enabled: bool
    key: str
    """Of the entry that it became; empty if it made none."""


@dataclass(frozen=True, slots=True)
class ImportedList:
    """A list or pack as it last came in, so that its next version shows only what has changed."""

    source: str
    rows: tuple[ImportedRow, ...] = ()
    bias: float = DEFAULT_BIAS
    """This and the rest are the user's answers, with which the next version is read too."""
    inflect: bool = False
    numbers: str = ""
    commas: bool | None = None


@dataclass(frozen=True, slots=True)
class LastExport:
    """Enough to repeat an export, and to tell when it is out of date."""

    destination: str
    path: str
    """Empty for the clipboard."""
    merge_path: str
    digest: str
    time: str
    tags: tuple[str, ...] = ()
    """Only entries with one of these went out; empty for all."""
    profile_destination: str = ""
    """The profile's own destination at the time."""


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    model: str = ""
    model_vocabulary: str = ""
    """The vocabulary that the model's file or server proved; empty to go by its name."""
    model_architecture: str = ""
    """What the model's file said, such as "recurrent"; empty to go by its name."""
    tokenizer: str = ""
    """The vocabulary that the user picked instead; empty to follow the model."""
    destination: str = DEFAULT_DESTINATION
    aim: Aim = Aim.BALANCED
    language: str = "auto"
    """A language's code, or `languages.AUTO` to tell it from the entries."""
    entries: tuple[Entry, ...] = field(default=(), hash=False)
    protected: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    """Keys of the profiles whose entries this one also uses, nearest first."""
    shared_list: str = ""
    """Linked profiles have the same value here, and the store keeps their lists in step."""
    chat_counts: str = ""
    """The key of the stored counts from the user's chats that tune the plan, if any."""
    max_ids: int | None = None
    """The user's own cap, where it is below the destination's."""
    max_strings: int | None = None
    persona: str = ""
    """The character that the user plays, for "Don't speak for me"."""
    characters: tuple[str, ...] = ()
    """In SillyTavern, the link uses this profile for chats with these."""
    imports: tuple[ImportedList, ...] = field(default=(), hash=False)
    last_export: LastExport | None = None
    key: str = field(default_factory=new_key)

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise LtbiasError("A profile needs a name.")
        if len(self.name) > MAX_NAME:
            raise LtbiasError(f"A profile's name can have at most {MAX_NAME} characters.")
        if len(self.entries) > MAX_ENTRIES:
            raise LtbiasError(f"A profile can hold at most {MAX_ENTRIES:,} entries.")
        if any(cap is not None and cap < 1 for cap in (self.max_ids, self.max_strings)):
            raise LtbiasError("A limit on ids or strings must be a whole number from 1 up.")
        for text in (self.name, self.model, self.persona, *self.protected, *self.characters):
            check_unicode(text)

    def with_entries(self, entries: Iterable[Entry]) -> Profile:
        return replace(self, entries=tuple(entries))

    def updating(self, changed: Iterable[Entry]) -> Profile:
        """With each entry swapped for the changed one that has its key."""
        by_key = {entry.key: entry for entry in changed}
        if not by_key:
            return self
        return self.with_entries(by_key.get(entry.key, entry) for entry in self.entries)

    def without(self, keys: Iterable[str]) -> Profile:
        gone = set(keys)
        return self.with_entries(entry for entry in self.entries if entry.key not in gone)


@lru_cache(_IDENTITIES_KEPT)
def _identity(text: str, mode: Mode, vocabulary: str) -> tuple[str, ...]:
    name = identity_of(text, mode)
    return name if mode is Mode.WORD else (*name, vocabulary)


def identity_of(text: str, mode: Mode) -> tuple[str, ...]:
    if mode is Mode.WORD:
        text = unicodedata.normalize("NFC", text.strip().lower()).replace("’", "'")
    return (mode, text)


def one_line(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", name).strip()


def folded_name(name: str) -> str:
    """Equal for two names that read the same, whatever their case or Unicode form."""
    return unicodedata.normalize("NFC", one_line(name).casefold())


def check_bias(bias: float) -> float:
    if not BAN <= bias <= FORCE:  # also false for NaN
        raise LtbiasError(f"A bias must be a number from −100 to 100, not {bias}.")
    return bias


def check_unicode(text: str) -> None:
    if _SURROGATE.search(text):
        raise LtbiasError(f"{text[:40]!a} holds a broken character.")


def parse_bias(text: str) -> float:
    """A bias as people type it: "-5", "−2,5", "ban"."""
    cleaned = text.strip().lower().replace("−", "-").replace("–", "-").replace(",", ".")
    if cleaned == "ban":
        return BAN
    try:
        return check_bias(float(cleaned))
    except ValueError:
        raise LtbiasError(f"A bias must be a number from −100 to 100, not “{text}”.") from None


def bias_label(bias: float) -> str:
    return "ban" if bias == BAN else f"{bias:+g}".replace("-", "−") if bias else "0"


def bias_meaning(bias: float) -> str:
    """What the number does to a token's odds, such as "odds ÷ 150"."""
    if not bias:
        return "no effect"
    if abs(bias) >= -STRING_BAN_BIAS:
        return "never written" if bias < 0 else "forced"
    factor = math.exp(abs(bias))
    rounded = float(f"{factor:.{3 if factor < 1.1 else 2}g}")
    return f"odds {'÷' if bias < 0 else '×'} {rounded:,.10g}"
