"""A profile's earlier versions: what changed in each, naming one, and going back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, pairwise
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.library.profiles.editing import setting_differences
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Entry, Profile, bias_label, folded_name, one_line
from ltbias_gui.store.history import Version
from ltbias_gui.text.wording import counted, listed, quoted


class VersionStep(NamedTuple):
    version: Version
    name: str
    change: str
    """What is new in it, such as "Added “smirk”"."""

    @property
    def saved(self) -> datetime:
        return datetime.fromtimestamp(self.version.time).astimezone()


def steps(library: Library, profile: Profile) -> Iterator[VersionStep]:
    """Newest first, from the profile as it is now. Versions that changed nothing are left out."""
    with suppress(LtbiasError):  # the history can be read even where nothing can be written
        library.profiles.keep_version(profile)
    for newer, older in pairwise(chain(_readable(library, profile), [None])):
        if newer:
            version, content = newer
            change = _change(older[1], content) if older else "First version"
            if change and older and version.from_outside:
                change += " (edited outside ltbias)"
            if change or version.name:
                yield VersionStep(version, version.name, change or "No change")


def all_steps(workspace: Workspace, profile: Profile) -> list[VersionStep]:
    """As a job, since it reads every version."""
    return list(steps(workspace.library, profile))


def step_back(library: Library, profile: Profile, number: int) -> VersionStep:
    """0 is the profile as it is now."""
    place = 0
    for place, step in enumerate(steps(library, profile)):
        if place == number:
            return step
    raise LtbiasError(f"“{profile.name}” has {counted(place, 'earlier version')}.")


def step_named(library: Library, profile: Profile, name: str) -> VersionStep:
    for step in steps(library, profile):
        if step.name and folded_name(step.name) == folded_name(name):
            return step
    raise LtbiasError(f"“{profile.name}” has no version called “{name}”.")


def name_step(step: VersionStep, name: str) -> VersionStep:
    """A named version is kept for good. An empty name takes that back."""
    step.version.rename(one_line(name))
    return step._replace(name=one_line(name))


def restored(profile: Profile, earlier: Profile) -> Profile:
    """Going back changes neither what was last exported nor what the profile is linked with."""
    if not profile.shared_list:
        earlier = profiles.unlinked(earlier)
    return replace(
        earlier, key=profile.key, last_export=profile.last_export, shared_list=profile.shared_list
    )


def _readable(library: Library, profile: Profile) -> Iterator[tuple[Version, Profile]]:
    for version in library.profiles.history.versions(profile.key):
        with suppress(LtbiasError):
            yield version, version.load()


def _change(old: Profile, new: Profile) -> str:
    before = {entry.key: entry for entry in old.entries}
    after = {entry.key: entry for entry in new.entries}
    added = [entry.text for key, entry in after.items() if key not in before]
    removed = [entry.text for key, entry in before.items() if key not in after]
    edited = [(before[key], e) for key, e in after.items() if before.get(key, e) != e]
    settings = [row.what.lower() for row in setting_differences(old, new)]
    if old.includes != new.includes:
        settings.append("included profiles")
    if old.chat_counts != new.chat_counts:
        settings.append("tuning")
    if old.model == new.model and old.model_vocabulary != new.model_vocabulary:
        settings.append("model's tokenizer")

    parts = []
    if old.name != new.name:
        parts.append(f"renamed to “{new.name}”")
    if added:
        parts.append(f"added {quoted(added, 2)}")
    if removed:
        parts.append(f"removed {quoted(removed, 2)}")
    if len(edited) == 1:
        parts.append(_entry_change(*edited[0]))
    elif edited:
        parts.append(f"changed {quoted((entry.text for _, entry in edited), 2)}")
    if settings:
        parts.append(f"changed the {listed(settings)}")
    if old.shared_list != new.shared_list:
        parts.append("linked with another model" if new.shared_list else "unlinked")
    if not parts and old.entries != new.entries:
        parts.append("reordered the entries")
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]


def _entry_change(old: Entry, new: Entry) -> str:
    if old.text != new.text:
        return f"changed “{old.text}” to “{new.text}”"
    if old.enabled != new.enabled:
        return f"switched {'on' if new.enabled else 'off'} “{new.text}”"
    if old.bias != new.bias:
        return f"set “{new.text}” from {bias_label(old.bias)} to {bias_label(new.bias)}"
    return f"changed “{new.text}”"
