"""One run of the planner: give every form of every entry a route."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from ltbias_gui.backends import Abilities, StringRule
from ltbias_gui.plan.candidates import FLOOR, Candidate, Option, Shape
from ltbias_gui.plan.ledger import BENEFIT_OF_DOUBT, Ledger
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.protection import Protection
from ltbias_gui.plan.result import EntryPlan, Form, Route, Skip
from ltbias_gui.plan.strings import StringMatcher, as_matched, strings_for
from ltbias_gui.profile import STRING_BAN_BIAS, Aim, Entry, Mode
from ltbias_gui.text.words import is_unspaced
from ltbias_gui.vocab.vocabulary import Vocabulary

_T = TypeVar("_T", int, str)

_BOOST_RATIO = {Route.WHOLE: 0.5, Route.FIRST: 0.1}
"""The most other words that a boosted token may bring along for each use of the entry."""
_WANTED = (None, Skip.NOT_FOR_BOOST, Skip.COSTLY)
_TICKED_VALUE = 1.0


@dataclass(frozen=True)
class Setting:
    """All that a run needs besides the entries."""

    vocabulary: Vocabulary
    lexicon: Lexicon
    matcher: StringMatcher
    protection: Protection
    abilities: Abilities
    aim: Aim
    tuned: bool
    """The rates come in part from the user's own chats."""


@dataclass
class _Work:
    entry: Entry
    shape: Shape
    ticks: dict[int, bool]
    strings: list[str] = field(default_factory=list)
    refused_string: Form | None = None
    forms: list[Form] = field(default_factory=list)
    weighed: list[Form] = field(default_factory=list)
    """The forms whose token still has to pass the ledger."""


class Routing:
    """With a `parent`, routes extra entries as if they joined that run, leaving it unchanged."""

    def __init__(
        self,
        setting: Setting,
        entries: Iterable[tuple[Entry, Shape]],
        parent: Routing | None = None,
    ) -> None:
        self.setting = setting
        self._parent = parent
        self.ledger: Ledger = Ledger(
            setting.vocabulary, setting.lexicon, setting.aim, parent.ledger if parent else None
        )
        self._works = [_Work(entry, shape, self._ticks(entry)) for entry, shape in entries]
        self._string_costs: dict[str, float] = {}
        self._token_values: dict[int, float] = {}
        self._least_string = self._least_token = 0.0

        for work in self._works:
            if work.entry.bias < 0:
                self.ledger.add_own(work.shape.relatives)
        if setting.tuned and not parent:
            self.ledger.widen_for(sum(w.shape.rate for w in self._works if w.entry.bias < 0))
        self.strings = self._choose_strings()
        for work in self._works:
            self._propose_tokens(work)
        verdicts = self.ledger.judge(
            form.token for work in self._works for form in work.weighed if form.token is not None
        )
        for work in self._works:
            self._apply_verdicts(work, verdicts)
        self.biases = self._settle_tokens()
        self.entries = tuple(self._finish(work) for work in self._works)

    @property
    def collateral(self) -> float:
        tokens = sum(self.ledger.cost(token) for token, bias in self.biases.items() if bias < 0)
        return tokens + sum(self._string_costs[string] for string in self.strings)

    def _ticks(self, entry: Entry) -> dict[int, bool]:
        piece = self.setting.vocabulary.piece
        return {tick.token: tick.on for tick in entry.overrides if piece(tick.token) == tick.piece}

    def _choose_strings(self) -> tuple[str, ...]:
        abilities, rule = self.setting.abilities, self.setting.abilities.strings
        if rule is None:
            return ()
        values: dict[str, float] = {}
        spelt: dict[str, str] = {}
        for work in self._works:
            proposed = self._propose_strings(work, rule)
            work.strings = [spelt.setdefault(as_matched(text, rule), text) for text in proposed]
            for number, string in enumerate(work.strings):
                value = work.shape.rate / (number + 1)
                values[string] = max(values.get(string, 0), value)
        floor = self._parent._least_string if self._parent else 0.0
        kept, self._least_string = _most_valuable(values, abilities.max_strings, floor)
        for work in self._works:
            if cut := [string for string in work.strings if string not in kept]:
                work.refused_string = self._refused(cut[0], Skip.OVER_STRING_CAP)
                work.strings = [string for string in work.strings if string in kept]
        return tuple(kept)

    def _propose_strings(self, work: _Work, rule: StringRule) -> list[str]:
        entry, shape = work.entry, work.shape
        was_string = entry.origin == "st-string"
        if entry.bias > STRING_BAN_BIAS or not shape.stems or (shape.as_given and not was_string):
            return []
        if shape.is_word and rule is StringRule.SEQUENCE:
            return []  # blocking a word's last token makes the model misspell it
        if not was_string and all(len(candidate.ids) == 1 for candidate in shape.candidates):
            return []
        weighed = shape.is_word and not was_string
        # A leading space keeps "aria" out of "Maria", at the price of the unspaced forms.
        leads = ("", " ") if weighed and entry.mode is Mode.WORD else ("",)
        for lead in leads:
            strings = [lead + string for string in strings_for(shape.stems, rule)]
            refusals = (self._refusal(work, string, rule, weighed=weighed) for string in strings)
            refusal = next(filter(None, refusals), None)
            if refusal is None:
                work.refused_string = None
                return strings
            work.refused_string = work.refused_string or refusal
        return []

    def _refusal(self, work: _Work, string: str, rule: StringRule, *, weighed: bool) -> Form | None:
        setting = self.setting
        hits = setting.matcher.collateral(string, rule, self.ledger)
        cost = self._string_costs[string] = sum(hit.rate or 0 for hit in hits)
        unsafe = setting.abilities.unsafe_strings
        if unsafe and re.search(unsafe, string):
            return self._refused(string, Skip.UNSAFE_STRING)
        if setting.protection.hit_by_string(string, work.entry):
            return self._refused(string, Skip.PROTECTED)
        if work.entry.origin != "st-string" and setting.matcher.is_trap(string, rule):
            return self._refused(string, Skip.TRAP)
        allowance = self.ledger.allowance
        worth = allowance.ratio * (work.shape.rate + BENEFIT_OF_DOUBT)
        if weighed and cost > min(worth, allowance.budget / 4):
            return self._refused(string, Skip.COSTLY)
        return None

    def _refused(self, string: str, reason: Skip) -> Form:
        rate = self._string_costs[string]
        return Form(string, (), Route.SKIPPED, None, reason, string, rate, share=0)

    def _propose_tokens(self, work: _Work) -> None:
        shape, rule = work.shape, self.setting.abilities.strings
        unspent = dict(shape.starts)
        for candidate in shape.candidates:
            option = self._best_option(candidate)
            form = Form(candidate.text, candidate.ids, Route.SKIPPED, share=candidate.share)
            work.forms.append(form)
            if rule and work.strings:
                form.string = _covering(work.strings, candidate.text, rule)
            # A whole token is biased beside the string: that spares the backend a rewind.
            if form.string and (option is None or option.route is not Route.WHOLE):
                form.route = Route.STRING
            elif option is None:
                form.reason = candidate.blocked
            else:
                form.token, form.reason = option.token, candidate.blocked
                form.route = option.route
                if candidate.blocked is None and work.entry.bias < 0:
                    self.ledger.add_gain(option, candidate.share, unspent.pop(option.token, 0.0))
                    if not shape.as_given:
                        work.weighed.append(form)
                elif candidate.blocked is None and not shape.as_given:
                    form.reason = self._boost_fault(shape, option)
                self._token_values[option.token] = max(
                    self._token_values.get(option.token, 0.0),
                    (
                        max(option.gain, FLOOR * candidate.share)
                        + shape.starts.get(option.token, 0.0)
                    )
                    * _strength(work.entry),
                )

    def _best_option(self, candidate: Candidate) -> Option | None:
        if len(candidate.options) < 2:
            return candidate.options[0] if candidate.options else None
        return min(candidate.options, key=lambda option: self.ledger.cost(option.token))

    def _boost_fault(self, shape: Shape, option: Option) -> Skip | None:
        lexicon, token = self.setting.lexicon, option.token
        own = sum(
            anywhere
            for word in sorted(shape.relatives)
            for other, anywhere, _ in lexicon.tokens_of(word)
            if other == token
        )
        gain = option.gain + shape.starts.get(token, 0.0)
        others = lexicon.anywhere[token] - own
        piece = self.setting.vocabulary.piece(token)
        may_be_mid_word = piece[0] != " " and not piece[0].isupper() and not is_unspaced(piece)
        if option.route is Route.KEY or (shape.is_word and may_be_mid_word):
            return Skip.NOT_FOR_BOOST
        return Skip.NOT_FOR_BOOST if others > _BOOST_RATIO[option.route] * gain else None

    def _apply_verdicts(self, work: _Work, verdicts: dict[int, Skip | None]) -> None:
        for form in work.weighed:
            form.reason = verdicts.get(form.token) if form.token is not None else None
            if form.reason in (Skip.COSTLY, Skip.RARE) and form.route is Route.KEY:
                form.reason = Skip.NO_KEY_WORD
        for form in list(work.forms):
            if work.ticks:
                self._apply_ticks(work, form)
        for form in work.forms:
            if form.token is not None:
                form.reason = self._veto(work.entry, form.token) or form.reason

    def _apply_ticks(self, work: _Work, form: Form) -> None:
        if form.token in work.ticks:
            form.reason = None if work.ticks[form.token] else Skip.UNTICKED
        planned = {other.token for other in work.forms}
        for token in dict.fromkeys(form.ids):
            if work.ticks.get(token):
                self._token_values[token] = max(self._token_values.get(token, 0), _TICKED_VALUE)
                if token not in planned:
                    route = Route.FIRST if token == form.ids[0] else Route.KEY
                    extra = Form(form.text, form.ids, route, token, share=0)
                    work.forms.insert(work.forms.index(form) + 1, extra)

    def _veto(self, entry: Entry, token: int) -> Skip | None:
        """What stops a token even when the user has asked for it."""
        abilities = self.setting.abilities
        if not abilities.takes_ids:
            return Skip.NO_IDS
        if abilities.bans_only and entry.bias > STRING_BAN_BIAS:
            return Skip.BANS_ONLY
        if token in self.setting.vocabulary.special:
            return None if entry.mode is Mode.IDS and abilities.takes_special else Skip.SPECIAL
        if entry.bias < 0 and self.setting.protection.hit_by_token(token, entry):
            return Skip.PROTECTED
        return None

    def _settle_tokens(self) -> dict[int, float]:
        """One value for each token, the stronger; then cut to the cap."""
        abilities = self.setting.abilities
        biases: dict[int, float] = {}
        for work in self._works:
            bias = _rounded(work.entry.bias) if abilities.whole_numbers else work.entry.bias
            for form in work.forms:
                if form.token is not None and form.reason is None:
                    other = biases.get(form.token, 0.0)
                    biases[form.token] = max(bias, other, key=lambda b: (abs(b), -b))
        values = {token: self._token_values[token] for token in biases}
        floor = self._parent._least_token if self._parent else 0.0
        kept, self._least_token = _most_valuable(values, abilities.max_ids, floor)
        return {token: biases[token] for token in kept}

    def _finish(self, work: _Work) -> EntryPlan:
        tokens: dict[int, None] = {}
        for form in work.forms:
            if form.token is not None:
                form.rate = self.ledger.cost(form.token)
                if form.reason is None and form.token not in self.biases:
                    form.reason = Skip.OVER_CAP
                elif (
                    self.biases.get(form.token, 0) * work.entry.bias < 0 and form.reason in _WANTED
                ):
                    form.reason = Skip.OPPOSED
            if form.string and (form.reason or form.token is None):
                form.route, form.token, form.reason = Route.STRING, None, None
                form.rate = self._string_costs[form.string]
            elif form.reason:
                form.route = Route.SKIPPED
            elif form.token is not None:
                tokens[form.token] = None
        refused = work.refused_string
        if refused and (not work.shape.is_word or any(form.reason for form in work.forms)):
            work.forms.append(refused)
        stems = tuple(work.shape.stems)
        return EntryPlan(work.entry, tuple(work.forms), stems, tuple(tokens), tuple(work.strings))


def _covering(strings: list[str], text: str, rule: StringRule) -> str:
    if rule is StringRule.SEQUENCE:
        return text.strip() if text.strip() in strings else ""
    matched = as_matched(text, rule)
    return next((string for string in strings if as_matched(string, rule) in matched), "")


def _most_valuable(
    values: dict[_T, float], cap: int | None, floor: float
) -> tuple[dict[_T, None], float]:
    """The best `cap` keys in order, and the value that a newcomer must beat."""
    ranked = sorted((key for key in values if values[key] >= floor), key=lambda k: (-values[k], k))
    full = cap is not None and len(ranked) >= cap
    return dict.fromkeys(ranked[:cap]), values[ranked[:cap][-1]] if full and cap else 0.0


def _strength(entry: Entry) -> float:
    """How much of the entry's use the bias changes, from 0 to 1."""
    return -math.expm1(-abs(entry.bias))


def _rounded(bias: float) -> float:
    return math.copysign(max(1, math.floor(abs(bias) + 0.5)), bias)
