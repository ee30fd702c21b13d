"""Plans for profiles. It keeps the last vocabulary and planner, so the next answer is quick."""

from __future__ import annotations

from dataclasses import replace

from ltbias_gui.backends import Abilities
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import Destination
from ltbias_gui.library import chat_counts, tokenizer_match
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.plan.planner import Planner
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.vocab import Vocabulary, compare


class Workspace:
    def __init__(self, library: Library, progress: Progress = quiet) -> None:
        self.library = library
        self.progress = progress
        self.shown: Plan | None = None
        """The plan that the window shows; previews and the inspector are answered from it."""
        self._planner: Planner | None = None

    @property
    def planner(self) -> Planner:
        assert self._planner, "there is a planner once there is a plan"
        return self._planner

    def can_plan(self, profile: Profile) -> bool:
        key = self.library.target(profile).vocabulary
        return key is not None and self.library.vocabularies.available(key)

    def vocabulary(self, profile: Profile) -> Vocabulary:
        target = self.library.target(profile)
        if target.vocabulary is None:
            raise LtbiasError(tokenizer_match.without_plan(profile, target).message)
        return self.library.vocabularies.load(target.vocabulary)

    def plan(self, profile: Profile, abilities: Abilities | None = None) -> Plan:
        vocabulary = self.vocabulary(profile)
        if self._planner is None or self._planner.vocabulary is not vocabulary:
            self._planner = Planner(vocabulary, self.library.home)
        whole = self.library.resolved(profile)
        return self._planner.plan(
            whole,
            abilities or destination_of(profile).abilities,
            chats=chat_counts.load(self.library.home, profile.chat_counts),
            foreign=self._foreign(whole, vocabulary),
        )

    def plan_for(self, profile: Profile, destination: Destination) -> Plan | None:
        """None for a destination that takes the entries' text."""
        if destination.ignores_bias:
            raise LtbiasError(destination.ignores_bias)
        return (
            self.plan(replace(profile, destination=destination.id))
            if destination.needs_plan
            else None
        )

    def verdict(self, profile: Profile, plan: Plan | None) -> tokenizer_match.Verdict:
        target = self.library.target(profile)
        if plan is None:
            return tokenizer_match.without_plan(profile, target)
        return tokenizer_match.judge(self.library, target, plan)

    def _foreign(self, profile: Profile, vocabulary: Vocabulary) -> set[str]:
        """Keys of the id entries that mean something else here, or whose meaning is lost."""
        vocabularies = self.library.vocabularies
        entries = [e for e in profile.entries if e.mode is Mode.IDS and e.vocabulary]
        found = set()
        for key in {entry.vocabulary for entry in entries} - {vocabulary.key}:
            source = vocabularies.read(key) if vocabularies.available(key) else None
            for entry in entries:
                if entry.vocabulary == key and (
                    not source or compare(entry.ids, source, vocabulary)
                ):
                    found.add(entry.key)
        return found
