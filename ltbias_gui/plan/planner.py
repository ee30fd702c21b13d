"""The planner for one vocabulary. It keeps what is slow to work out between plans."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache, partial

from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.draft import Besides, Setting
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.protection import Protection
from ltbias_gui.plan.result import Plan
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.strings import StringBans
from ltbias_gui.plan.targets import NO_VOCABULARY, Targets
from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.text import expressions, languages
from ltbias_gui.vocab.vocabulary import Vocabulary


class Planner:
    def __init__(self, vocabulary: Vocabulary | None, home: Home) -> None:
        """Without a vocabulary, everything but ids is planned."""
        self.vocabulary = vocabulary
        self._vocabulary = NO_VOCABULARY if vocabulary is None else vocabulary
        self._home = home
        self._tables = lru_cache(maxsize=2)(self._load_tables)
        self._protection = lru_cache(maxsize=1)(partial(Protection, vocabulary=self._vocabulary))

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
        besides: Besides | None = None,
    ) -> Routing:
        entries = [entry for entry in profile.entries if entry.enabled and entry.bias]
        texts = [entry.text for entry in entries if self._is_in_a_language(entry)]
        codes = languages.detect(texts, profile.language, self._home.cache / "languages")
        setting = Setting(
            profile,
            self._vocabulary,
            abilities,
            *self._tables(languages.with_every_script(codes, texts), chats),
            self._protection(profile.protected),
            foreign,
            languages=codes,
            besides=besides or Besides(),
            tuned=chats is not None,
        )
        return Routing(setting, entries)

    def _load_tables(
        self, codes: tuple[str, ...], chats: ChatCounts | None
    ) -> tuple[Lexicon, Targets, StringBans]:
        vocabulary = self._vocabulary
        lexicon = Lexicon.load(vocabulary, codes, self._home, chats)
        return lexicon, Targets(vocabulary, lexicon, chats), StringBans(vocabulary, lexicon)

    def _is_in_a_language(self, entry: Entry) -> bool:
        text = entry.text.strip()
        if entry.mode is Mode.IDS or expressions.is_expression(text):
            return False
        return self._vocabulary.special_id(text) is None
