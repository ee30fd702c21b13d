"""The file that the extension reads at each send. It holds finished plans, so the script has none.

The script reads these very fields: raise `FORMAT` here and in link.js when one changes. A page that
still runs an older script then asks to be reloaded.
"""

from __future__ import annotations

import msgspec

FORMAT = 2


class _Part(msgspec.Struct, frozen=True, rename="camel"):
    pass


class NameRule(_Part, frozen=True):
    sizes: list[str]
    owners: list[str]
    names: list[list[str]]
    """Regular expressions. All of any one list must match."""
    tokenizer: str
    takes_bias: bool


class NameSection(_Part, frozen=True):
    api_only: bool
    groups: list[list[NameRule]]


class Names(_Part, frozen=True):
    patterns: dict[str, str]
    sections: list[NameSection]
    taught: dict[str, str]


class Additions(_Part, frozen=True):
    """What one plan adds to a request, most valuable first."""

    ids: tuple[tuple[int, float], ...]
    strings: tuple[str, ...]
    field: str
    """The request's field for the strings."""
    max_ids: int | None
    max_strings: int | None
    thinned: tuple[str, ...]
    """The keys of the mild entries whose odds these ids lower."""


class LinkedProfile(_Part, frozen=True):
    key: str
    name: str
    digest: str
    """Of all that went into the rest, which is made again only if this changes."""
    model: str
    """As `name_key` gives it."""
    any_model: bool
    """It also serves other models that have its tokenizer."""
    characters: tuple[str, ...]
    tokenizer: str
    """Equal for two vocabularies with the same ids; empty if there is none."""
    tokenizer_label: str
    probe: list[int]
    fits_model: bool
    """False if the user picked a tokenizer that the profile's own model doesn't have."""
    plans: list[Additions]
    pieces: dict[int, str]
    """The bytes of each id in `plans`, one character for each."""
    plan_for: dict[str, int]
    """By connection: a place in `plans`. A connection that takes no bias is absent."""
    prompt: list[tuple[str, tuple[str, ...]]]
    """For a model that takes no bias: the beginnings of sentences, and the phrases that follow."""
    persona: str
    """Whom "Don't speak for me" is for. The next two fields are empty without one."""
    persona_prompt: str
    stop: str
    marks: msgspec.Raw
    """The matcher's table, for marks.js."""
    warnings: list[str]


class LinkFile(_Part, frozen=True):
    format: int
    profiles: list[LinkedProfile]
    """Of two that suit equally, the first is used."""
    probe: str
    tokenizing: tuple[str, ...]
    behind_custom: tuple[str, ...]
    takes_stop: str
    relay: dict[str, object]
    """The fields of the relay's `RelayContact`."""
    names: Names
