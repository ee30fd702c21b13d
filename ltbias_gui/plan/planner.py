"""The planner for one vocabulary. It keeps what is slow to work out between plans."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.draft import Setting
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.protection import Protection
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.strings import StringBans
from ltbias_gui.plan.targets import NO_VOCABULARY, Target, Targets
from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.text import expressions, languages
from ltbias_gui.vocab.vocabulary import Vocabulary

_SPARE_TARGETS = 1000


class _Tables:
    """All that depends on the languages and chats, but not on the rest of a profile."""

    def __init__(
        self, vocabulary: Vocabulary, codes: tuple[str, ...], home: Home, chats: ChatCounts | None
    ) -> None:
        self.lexicon = Lexicon.load(vocabulary, codes, home, chats)
        self.string_bans = StringBans(vocabulary, self.lexicon)
        self._targets = Targets(vocabulary, self.lexicon, chats)
        self._known: dict[tuple[object, ...], Target] = {}

    def target_of(self, entry: Entry) -> Target:
        key = (entry.text, entry.mode, entry.inflect, entry.ids, entry.sequence)
        self._known[key] = self._known.pop(key, None) or self._targets.of(entry)
        return self._known[key]

    def keep_latest(self, count: int) -> None:
        self._known = dict(list(self._known.items())[-count:])


class Planner:
    def __init__(self, vocabulary: Vocabulary | None, home: Home) -> None:
        """Without a vocabulary, everything but ids is planned."""
        self.vocabulary = vocabulary
        used = self._vocabulary = NO_VOCABULARY if vocabulary is None else vocabulary
        self._home = home
        self._tables = lru_cache(maxsize=2)(lambda codes, chats: _Tables(used, codes, home, chats))
        self._protection = lru_cache(maxsize=1)(lambda words: Protection(words, used))

    def plan(
        self, profile: Profile, abilities: Abilities, *, chats: ChatCounts | None = None
    ) -> Plan:
        return self.route(profile, abilities, chats=chats).plan

    def route(
        self,
        profile: Profile,
        abilities: Abilities,
        *,
        chats: ChatCounts | None = None,
        foreign: Collection[str] = (),
    ) -> Routing:
        """`foreign` has the keys of id entries whose ids mean other tokens in this vocabulary."""
        entries = [entry for entry in profile.entries if entry.enabled and entry.bias]
        texts = [entry.text for entry in entries if self._is_in_a_language(entry)]
        codes = languages.detect(texts, profile.language, self._home.cache / "languages")
        tables = self._tables(codes, chats)

        def target_of(entry: Entry) -> Target:
            if entry.key in foreign:
                return Target.blocked(entry.text, Skip.FOREIGN_ID)
            return tables.target_of(entry)

        setting = Setting(
            profile,
            self._vocabulary,
            abilities,
            tables.lexicon,
            target_of,
            tables.string_bans,
            self._protection(profile.protected),
            tuned=chats is not None,
        )
        routing = Routing(setting, entries)
        tables.keep_latest(len(entries) + _SPARE_TARGETS)
        return routing

    def _is_in_a_language(self, entry: Entry) -> bool:
        text = entry.text.strip()
        if entry.mode is Mode.IDS or expressions.is_expression(text):
            return False
        return self._vocabulary.special_id(text) is None
