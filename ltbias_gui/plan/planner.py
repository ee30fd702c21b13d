"""The planner for one vocabulary. It keeps what is slow to work out between plans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.candidates import Candidate, Shape, Shaper
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.protection import Protection
from ltbias_gui.plan.result import EntryPlan, LeftOut, Plan, Skip
from ltbias_gui.plan.routing import Routing, Setting
from ltbias_gui.plan.strings import StringMatcher
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.vocab.vocabulary import Vocabulary

_ShapeKey = tuple[object, ...]


@dataclass
class _Language:
    key: tuple[str, str]
    lexicon: Lexicon
    shaper: Shaper
    matcher: StringMatcher
    shapes: dict[_ShapeKey, Shape]


class Planner:
    def __init__(self, vocabulary: Vocabulary, home: Home) -> None:
        self.vocabulary = vocabulary
        self._home = home
        self._language: _Language | None = None

    def plan(
        self,
        profile: Profile,
        abilities: Abilities,
        *,
        chats: ChatCounts | None = None,
        foreign: Collection[str] = (),
    ) -> Plan:
        """`foreign` has the keys of id entries whose ids mean other tokens in this vocabulary."""
        language = self._prepare(profile.language, chats)
        known, language.shapes = language.shapes, {}
        shaped = []
        for entry in profile.entries:
            if entry.enabled and entry.bias:
                key = _shape_key(entry)
                shape = language.shapes.get(key) or known.get(key) or language.shaper.shape(entry)
                language.shapes[key] = shape
                shaped.append((entry, _foreign(entry) if entry.key in foreign else shape))
        protection = Protection(profile.protected, self.vocabulary)
        setting = Setting(
            self.vocabulary,
            language.lexicon,
            language.matcher,
            protection,
            abilities,
            profile.aim,
            tuned=bool(chats),
        )
        routing = Routing(setting, shaped)
        return Plan(
            profile=profile,
            vocabulary=self.vocabulary,
            abilities=abilities,
            entries=routing.entries,
            biases=routing.biases,
            strings=routing.strings,
            left_out=tuple(loss for entry in routing.entries for loss in _losses(entry)),
            collateral=None if language.lexicon.is_empty else routing.collateral,
            routing=routing,
        )

    def preview(self, entry: Entry, plan: Plan) -> Plan:
        """What `entry` would come to if it joined `plan`, in time that doesn't grow with it."""
        assert self._language
        shaped = [(entry, self._language.shaper.shape(entry))]
        routing = Routing(plan.routing.setting, shaped, plan.routing)
        return replace(
            plan,
            entries=routing.entries,
            biases=routing.biases,
            strings=routing.strings,
            routing=routing,
        )

    def _prepare(self, language: str, chats: ChatCounts | None) -> _Language:
        key = (language, chats.key if chats else "")
        if self._language is None or self._language.key != key:
            lexicon = Lexicon.load(self.vocabulary, language, self._home, chats)
            shaper = Shaper(self.vocabulary, lexicon, language, chats)
            matcher = StringMatcher(self.vocabulary, lexicon, language)
            self._language = _Language(key, lexicon, shaper, matcher, {})
        return self._language


def _shape_key(entry: Entry) -> _ShapeKey:
    return (entry.text, entry.mode, entry.inflect, entry.ids, entry.sequence)


def _foreign(entry: Entry) -> Shape:
    return Shape([], candidates=[Candidate(entry.text, (), 1, (), Skip.FOREIGN_ID)])


def _losses(planned: EntryPlan) -> Iterator[LeftOut]:
    by_reason = defaultdict(list)
    for form in planned.forms:
        if form.reason and (form.share or form.reason is not Skip.COSTLY):
            by_reason[form.reason].append(form.text)
    for reason, texts in by_reason.items():
        whole = not planned.tokens and not planned.strings
        yield LeftOut(planned.entry.text, tuple(texts), reason.value, whole)
