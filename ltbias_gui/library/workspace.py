"""Plans for profiles. It keeps the last planner and plan, so the next answer is quick."""

from __future__ import annotations

from functools import lru_cache

from ltbias_gui.backends import Abilities
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import ONLY_ASKING
from ltbias_gui.library import chat_counts, tokenizer_match
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.plan.draft import Besides
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.planner import Planner
from ltbias_gui.plan.result import Plan
from ltbias_gui.plan.routing import Routing
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.vocab import Vocabulary, compare


class Workspace:
    def __init__(self, library: Library, progress: Progress = quiet) -> None:
        self.library = library
        self.progress = progress
        self._planner = Planner(None, library.home)
        self._route = lru_cache(maxsize=1)(self._route_anew)

    def has_tokenizer(self, profile: Profile) -> bool:
        key = self.library.target(profile).vocabulary
        return key is not None and self.library.vocabularies.available(key)

    def vocabulary(self, profile: Profile) -> Vocabulary:
        target = self.library.target(profile)
        if target.vocabulary is None:
            raise LtbiasError(tokenizer_match.without_plan(profile, target).message)
        return self.library.vocabularies.load(target.vocabulary)

    def plan(self, profile: Profile, abilities: Abilities | None = None) -> Plan:
        """For the profile's destination, unless told other abilities. It needs no tokenizer."""
        return self.routing(profile, abilities).plan

    def only_asks(self, profile: Profile) -> bool:
        """Whether no bias, string ban or rewind can reach the profile's model, so that prompt
        text and repair are all that there is."""
        destination, model = destination_of(profile), self.library.target(profile).model
        server = destination.server
        if not destination.needs_plan:
            return destination.abilities.prompts
        if destination.ignores_bias:
            return not server or server.paid
        if model.takes_bias:
            return False
        # DeepSeek's API takes no bias, but unlike Claude or GPT-5 its models run elsewhere too.
        is_open = model.family not in (None, "o200k")
        return not (is_open and (destination.abilities.rewinds or (server and server.port)))

    def routing(
        self, profile: Profile, abilities: Abilities | None = None, besides: Besides | None = None
    ) -> Routing:
        """The plan with its workings, for what explains or checks it."""
        vocabulary = self.vocabulary(profile) if self.has_tokenizer(profile) else None
        if abilities is None:
            asks = self.only_asks(profile)
            abilities = ONLY_ASKING if asks else destination_of(profile).abilities
        return self._route(
            self.library.resolved(profile),
            vocabulary,
            abilities.for_profile(profile, self.library.target(profile).model.architecture),
            chat_counts.load(self.library.home, profile.chat_counts),
            besides or Besides(),
        )

    def _route_anew(
        self,
        profile: Profile,
        vocabulary: Vocabulary | None,
        abilities: Abilities,
        chats: ChatCounts | None,
        besides: Besides,
    ) -> Routing:
        if self._planner.vocabulary is not vocabulary:
            self._planner = Planner(vocabulary, self.library.home)
        foreign = self._foreign(profile, vocabulary) if vocabulary else ()
        routing = self._planner.route(
            profile, abilities, chats=chats, foreign=foreign, besides=besides
        )
        routing.plan = self._as_received(routing.plan)
        return routing

    def _as_received(self, plan: Plan) -> Plan:
        """No entry works by ids that the model refuses, or takes for other tokens."""
        model, server = self.library.target(plan.profile).model, destination_of(plan.profile).server
        wrong, vocabularies = set(plan.biases), self.library.vocabularies
        is_local = server and server.port and not self.only_asks(plan.profile)
        if not (model.takes_bias or is_local or plan.abilities.prompts):
            return plan.refused()
        if (
            not plan.vocabulary
            or self.verdict(plan.profile, plan).match is not TokenizerMatch.MISMATCH
        ):
            return plan
        if model.vocabulary and vocabularies.available(model.vocabulary):
            theirs = vocabularies.load(model.vocabulary)
            wrong = {found.token for found in compare(plan.biases, plan.vocabulary, theirs)}
        return plan.missing_with(wrong)

    def verdict(self, profile: Profile, plan: Plan) -> tokenizer_match.Verdict:
        """Whether the plan's ids mean the same on the profile's model."""
        return tokenizer_match.judge(self.library, self.library.target(profile), plan)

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
