"""Each token's gain and cost under one profile, and how much cost an aim accepts."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ltbias_gui.plan.candidates import Option
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.result import Skip
from ltbias_gui.profile import Aim


class Allowance(NamedTuple):
    ratio: float
    """The most other words that a token may hit for each use of a listed one."""
    budget: float
    """The most other words per 10,000 for the whole profile."""


ALLOWANCES = {
    Aim.CAREFUL: Allowance(0.5, 1.0),
    Aim.BALANCED: Allowance(2.0, 4.0),
    Aim.STRONG: Allowance(12.0, 28.0),
}
"""Chosen on held-out parts of the training prose; `docs/how-bias-works.md` has the method."""

_MID_WORD_WEIGHT = 2.0
"""A hit in mid-word makes the model misspell, which is worse than making it pick another word."""
_BARGAIN = 0.05
"""Tokens with a ratio this good go out even when the budget is spent."""
_NEGLIGIBLE = 0.0005
_KEY_WORD_SHARE = 0.9
"""At most this much of a key word's use is credited to the listed phrases."""


class Ledger:
    """A ledger with a `parent` prices one more entry against an existing plan, leaving it as is."""

    def __init__(self, lexicon: Lexicon, aim: Aim, parent: Ledger | None = None) -> None:
        self.allowance = ALLOWANCES[aim]
        self.own: set[str] = set()
        self._lexicon = lexicon
        self._parent = parent
        self._gain: defaultdict[int, float] = defaultdict(float)
        self._spared: defaultdict[int, float] = defaultdict(float)
        self._spared_at_start: defaultdict[int, float] = defaultdict(float)
        self._credited: defaultdict[tuple[str, int], float] = defaultdict(float)
        self._over_budget_from: float = parent._over_budget_from if parent else math.inf

    def __contains__(self, word: object) -> bool:
        return word in self.own or (self._parent is not None and word in self._parent)

    def add_own(self, words: Iterable[str]) -> None:
        """Hitting these words is no longer a cost."""
        for word in sorted(word for word in words if word not in self):
            self.own.add(word)
            for token, anywhere, at_start in self._lexicon.tokens_of(word):
                self._spared[token] += anywhere
                self._spared_at_start[token] += at_start

    def add_gain(self, option: Option, known_rate: float = 0.0) -> None:
        self._gain[option.token] += option.gain + known_rate
        if option.word and option.word not in self:
            uses = self._lexicon.tokens_of(option.word)
            limit = _KEY_WORD_SHARE * sum(start for t, _, start in uses if t == option.token)
            credit = min(option.gain, limit - self._credited[option.word, option.token])
            self._credited[option.word, option.token] += credit
            self._spared[option.token] += credit
            self._spared_at_start[option.token] += credit

    def gain(self, token: int) -> float:
        return self._gain.get(token, 0.0) + (self._parent.gain(token) if self._parent else 0.0)

    def cost(self, token: int) -> float:
        """Other words per 10,000 that contain the token."""
        base = self._parent.cost(token) if self._parent else self._lexicon.anywhere[token]
        return max(0.0, base - self._spared.get(token, 0.0))

    def _cost_at_start(self, token: int) -> float:
        base = self._parent._cost_at_start(token) if self._parent else self._lexicon.at_start[token]
        return max(0.0, base - self._spared_at_start.get(token, 0.0))

    def ratio(self, token: int) -> float:
        cost = self.cost(token)
        if cost < _NEGLIGIBLE:
            return 0.0
        mid_word = max(0.0, cost - self._cost_at_start(token))
        return (cost + (_MID_WORD_WEIGHT - 1) * mid_word) / (self.gain(token) or _NEGLIGIBLE)

    def judge(self, tokens: Iterable[int]) -> dict[int, Skip | None]:
        """Accept tokens, best ratio first, until the ratio or the total is too high."""
        verdicts: dict[int, Skip | None] = {}
        spent = 0.0
        for ratio, token in sorted((self.ratio(token), token) for token in set(tokens)):
            spent += self.cost(token)
            if ratio > self.allowance.ratio:
                verdicts[token] = Skip.COSTLY
            elif ratio > _BARGAIN and (
                spent > self.allowance.budget or ratio >= self._over_budget_from
            ):
                verdicts[token] = Skip.BUDGET
                self._over_budget_from = min(self._over_budget_from, ratio)
            else:
                verdicts[token] = None
        return verdicts
