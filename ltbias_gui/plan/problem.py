"""A problem with a profile, and the edit that fixes it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from ltbias_gui.profile import Entry, Override, Profile, new_key


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Action(StrEnum):
    """A fix that is no edit: the window opens the place where it is done."""

    PROMPT_TEXT = "prompt-text"
    TEST_SERVER = "test-server"
    IDENTIFY = "identify"
    DOWNLOAD = "download"
    NAME_IDS = "name-ids"
    RELAY = "relay"
    PROBLEMS = "problems"
    TIDY = "tidy"
    REPAIR = "repair"


@dataclass(frozen=True)
class Fix:
    """An edit described as data, so that it can be applied to the profile as it is by then."""

    label: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """New values for the profile's fields."""
    changes: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """New values for entries' fields, by entry key."""
    overrides: tuple[tuple[str, Override], ...] = ()
    remove: tuple[str, ...] = ()
    add: tuple[Entry, ...] = ()
    action: Action | None = None

    def apply(self, profile: Profile, inherited: tuple[Entry, ...] = ()) -> Profile:
        """An inherited entry is changed by giving the profile its own, nearer, copy."""
        overrides = defaultdict(list)
        for key, override in self.overrides:
            overrides[key].append(override)
        gone = set(self.remove)

        def fixed(entry: Entry) -> Entry:
            if entry.key in self.changes:
                entry = entry.changed(self.changes[entry.key])
            return overridden(entry, *overrides[entry.key]) if entry.key in overrides else entry

        entries = [fixed(entry) for entry in profile.entries if entry.key not in gone]
        for entry in inherited:
            if (
                own := replace(entry, enabled=False) if entry.key in gone else fixed(entry)
            ) != entry:
                entries.append(replace(own, key=new_key()))
        return replace(profile, entries=(*entries, *self.add), **self.settings)


def overridden(entry: Entry, *overrides: Override) -> Entry:
    changed = {override.token for override in overrides}
    kept = (override for override in entry.overrides if override.token not in changed)
    return replace(entry, overrides=(*kept, *dict.fromkeys(overrides)))


RELAY = Fix("Set up the relay…", action=Action.RELAY)
LINK = Fix("Link SillyTavern…", action=Action.RELAY)
REPAIR = Fix("Turn on repair…", action=Action.REPAIR)
PROMPT_TEXT = Fix("Get prompt text", action=Action.PROMPT_TEXT)
TEST_SERVER = Fix("Test on my server", action=Action.TEST_SERVER)


class Problem(NamedTuple):
    code: str
    severity: Severity
    message: str
    fix: Fix
    entries: tuple[str, ...] = ()
    """The keys of the entries that it is about."""
