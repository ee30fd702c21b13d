"""The user's profiles, settings and vocabularies, and the quick questions about them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ltbias_gui import log
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import Home
from ltbias_gui.formats.destinations import DESTINATIONS, Destination
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.store.profiles import ProfileStore
from ltbias_gui.store.settings import Settings
from ltbias_gui.store.user_files import UserFiles
from ltbias_gui.vocab import Architecture, Identity, Vocabularies, name_key


class ModelTarget(NamedTuple):
    model: Identity
    vocabulary: str | None
    """The key of the vocabulary that ids are taken from: the user's pick, or else the model's."""


class Inheritance(NamedTuple):
    entries: tuple[Entry, ...]
    sources: dict[str, str]
    """By entry key: the name of the profile that it comes from."""
    protected: tuple[str, ...]
    missing: tuple[str, ...]
    """Keys of included profiles that are gone or can't be read."""


NOTHING_INHERITED = Inheritance((), {}, (), ())


class Library:
    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home.default()
        self.profiles = ProfileStore(self.home.data, lambda: self.on_change())
        self.settings = Settings(self.home.data, lambda text: self.announce(text))
        self.user_files = UserFiles(self.home.data)
        self.vocabularies = Vocabularies(self.home)
        self.announce: Callable[[str], object] = log.warn
        """Tells the user of something that was done to their files along the way."""
        self.on_change: Callable[[], object] = lambda: None
        """Called after any profile is stored, for what follows them, such as the link."""

    def identify(self, name: str) -> Identity:
        return self.vocabularies.identify(name, self._taught())

    def teach(self, name: str, vocabulary: str | None) -> None:
        """Remember which vocabulary models of this name have; None forgets it."""
        if not name_key(name):
            raise LtbiasError("Type the model's name first.")
        self.settings.add("taught", {name_key(name): vocabulary})

    def target(self, profile: Profile) -> ModelTarget:
        model = self.vocabularies.identify(profile.model, self._taught(), profile.model_vocabulary)
        if profile.model_architecture in list(Architecture):
            model = replace(model, architecture=Architecture(profile.model_architecture))
        return ModelTarget(model, profile.tokenizer or model.vocabulary)

    def inheritance(self, profile: Profile) -> Inheritance:
        """What the included profiles add. The nearer entry wins, even if it is switched off."""
        if not profile.includes:
            return NOTHING_INHERITED
        entries: list[Entry] = []
        sources: dict[str, str] = {}
        protected: list[str] = []
        missing = []
        taken = {entry.identity for entry in profile.entries}
        for key, included in self.included(profile):
            if included is None:
                missing.append(key)
                continue
            protected += included.protected
            fresh = [entry for entry in included.entries if entry.identity not in taken]
            taken.update(entry.identity for entry in fresh)
            for entry in fresh:
                entries.append(replace(entry, key=f"{key}/{entry.key}", own=False))
                sources[entries[-1].key] = included.name
        return Inheritance(tuple(entries), sources, tuple(protected), tuple(missing))

    def resolved(self, profile: Profile) -> Profile:
        """The profile with all that it includes written out."""
        if not profile.includes:
            return profile
        inherited = self.inheritance(profile)
        protected = tuple(dict.fromkeys(profile.protected + inherited.protected))
        entries = profile.entries + inherited.entries
        return replace(profile, entries=entries, protected=protected, includes=())

    def missing_includes(self, profile: Profile) -> list[str]:
        """A sentence for each included profile that is gone or can't be read."""
        return [
            f"“{profile.name}” includes “{self.name_of(key)}”, which is missing or can't be read, "
            "so those entries are left out."
            for key, included in self.included(profile)
            if included is None
        ]

    def name_of(self, key: str) -> str:
        """A profile's name, even after it is gone."""
        profile = self.profiles.listing().find(key) or self.profiles.last_good(key)
        return profile.name if profile else key

    def included(self, profile: Profile) -> Iterator[tuple[str, Profile | None]]:
        """Nearest first, and each once, so that profiles may include each other."""
        waiting = list(profile.includes)
        seen = {profile.key}
        for key in waiting:
            if key not in seen:
                seen.add(key)
                try:
                    included = self.profiles.get(key)
                except LtbiasError:
                    included = None
                waiting += included.includes if included else ()
                yield key, included

    def _taught(self) -> dict[str, str]:
        return self.settings.get("taught", dict[str, str])


def destination_of(profile: Profile) -> Destination:
    """A destination from a later ltbias is planned as plain ids."""
    return DESTINATIONS.get(profile.destination) or DESTINATIONS["logit-bias"]
