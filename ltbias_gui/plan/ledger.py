"""Each token's gain and cost under one profile, and how much cost an aim accepts.

`docs/how-bias-works.md` says how the constants were chosen.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ltbias_gui.plan.candidates import Option
from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.result import Route, Skip
from ltbias_gui.profile import Aim
from ltbias_gui.text.words import fold
from ltbias_gui.vocab.vocabulary import Vocabulary


class Allowance(NamedTuple):
    ratio: float
    """The most other words that a token may hit for each use of a listed one."""
    budget: float
    """The most other words per 10,000 for the whole profile."""


ALLOWANCES = {
    Aim.CAREFUL: Allowance(0.5, 1.0),
    Aim.BALANCED: Allowance(2.0, 6.0),
    Aim.STRONG: Allowance(15.0, 30.0),
}
BENEFIT_OF_DOUBT = 0.03
"""Uses per 10,000 words that any entry is assumed to have when its cost is judged, since whoever
lists a word has been seeing it. It does not move the entry up when the budget is tight."""

_USUAL_GAIN = 50.0
"""Budgets suit lists worth up to this many words in 10,000. They grow in step with a list that
the user's chats show to be worth more."""
_MID_WORD_WEIGHT = 2.0
"""A hit in mid-word makes the model misspell, which is worse than making it pick another word."""
_UNSEEN = 0.04
"""A piece also starts words and names that no list knows, at about this rate."""
_BARGAIN = 0.05
"""Tokens with a ratio this good go out even when the budget is spent."""
_NEGLIGIBLE = 0.0005
_KEY_WORD_SHARE = 0.7
"""How much of a phrase's expected use counts as its key word's gain, and at most how much of the
word's use. Below 1, because phrases overlap and their rates are rougher than those of words."""


class Ledger:
    """A ledger with a `parent` prices one more entry against an existing plan, leaving it as is."""

    def __init__(
        self, vocabulary: Vocabulary, lexicon: Lexicon, aim: Aim, parent: Ledger | None = None
    ) -> None:
        self.allowance: Allowance = parent.allowance if parent else ALLOWANCES[aim]
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._parent = parent
        self._own: set[str] = set()
        self._whole: set[int] = set()
        self._gain: defaultdict[int, float] = defaultdict(float)
        self._doubt: dict[int, float] = {}
        self._spared: defaultdict[int, float] = defaultdict(float)
        self._spared_at_start: defaultdict[int, float] = defaultdict(float)
        self._credited: defaultdict[tuple[str, int], float] = defaultdict(float)
        self._spending: list[tuple[float, float]] = [(-math.inf, 0.0)]

    def __contains__(self, word: object) -> bool:
        """Whether the folded word is one that the profile means to hit, or a relative of one."""
        return word in self._own or (self._parent is not None and word in self._parent)

    def add_own(self, words: Iterable[str]) -> None:
        for word in sorted(word for word in words if word not in self):
            self._own.add(word)
            for token, anywhere, at_start in self._lexicon.tokens_of(word):
                self._spared[token] += anywhere
                self._spared_at_start[token] += at_start

    def add_gain(self, option: Option, share: float, known_rate: float) -> None:
        token = option.token
        self._doubt[token] = max(self._doubt.get(token, 0.0), share)
        piece = fold(self._vocabulary.piece(token).strip())
        if option.route is Route.WHOLE or piece == option.word or piece in self:
            self._whole.add(token)
        if not option.word:
            self._gain[token] += option.gain + known_rate
        elif option.word not in self:
            uses = sum(rate for t, _, rate in self._lexicon.tokens_of(option.word) if t == token)
            left = _KEY_WORD_SHARE * uses - self._credited[option.word, token]
            credit = min(_KEY_WORD_SHARE * option.gain, left)
            for account in (self._gain, self._spared, self._spared_at_start):
                account[token] += credit
            self._credited[option.word, token] += credit

    def widen_for(self, gain: float) -> None:
        scale = max(1.0, gain / _USUAL_GAIN)
        self.allowance = self.allowance._replace(budget=self.allowance.budget * scale)

    def gain(self, token: int) -> float:
        return self._gain.get(token, 0.0) + (self._parent.gain(token) if self._parent else 0.0)

    def cost(self, token: int) -> float:
        """Other words per 10,000 that contain the token."""
        base = self._parent.cost(token) if self._parent else self._lexicon.anywhere[token]
        return max(0.0, base - self._spared.get(token, 0.0))

    def judge(self, tokens: Iterable[int]) -> dict[int, Skip | None]:
        """Accept tokens, best buy first, while each is worth its harm and the budget lasts."""
        verdicts: dict[int, Skip | None] = {}
        harms = {token: self._harm(token) for token in tokens}
        ratios = ((harm / max(self.gain(t), _NEGLIGIBLE), t) for t, harm in harms.items())
        spent, (limit, budget) = 0.0, self.allowance
        for ratio, token in sorted(ratios):
            cost = self.cost(token)
            if harms[token] > limit * (self.gain(token) + BENEFIT_OF_DOUBT * self._doubt[token]):
                verdicts[token] = Skip.COSTLY if cost >= _UNSEEN else Skip.RARE
            elif ratio > _BARGAIN and self._spent_before(ratio) + spent + cost > budget:
                verdicts[token] = Skip.BUDGET
            else:
                verdicts[token] = None
                spent += cost
                self._spending.append((ratio, spent))
        return verdicts

    def _harm(self, token: int) -> float:
        cost = self.cost(token)
        harm = cost + (_MID_WORD_WEIGHT - 1) * max(0.0, cost - self._cost_at_start(token))
        if token not in self._whole:
            return harm + _UNSEEN
        return harm if cost >= _NEGLIGIBLE else 0.0

    def _cost_at_start(self, token: int) -> float:
        base = self._parent._cost_at_start(token) if self._parent else self._lexicon.at_start[token]
        return max(0.0, base - self._spared_at_start.get(token, 0.0))

    def _spent_before(self, ratio: float) -> float:
        """What the parent spends on tokens that are better buys."""
        if self._parent is None:
            return 0.0
        spending = self._parent._spending
        return spending[bisect_right(spending, (ratio, math.inf)) - 1][1]
