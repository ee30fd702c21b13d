"""Each token's gain and collateral under one profile, and how much collateral an aim accepts.

`docs/how-bias-works.md` says how the constants were chosen.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ltbias_gui.plan.lexicon import Lexicon
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.targets import Spelling, Target
from ltbias_gui.profile import Aim
from ltbias_gui.text import english
from ltbias_gui.text.languages import has_running_text
from ltbias_gui.text.words import fold, is_unspaced
from ltbias_gui.vocab.vocabulary import Vocabulary


class Allowance(NamedTuple):
    ratio: float
    """The most other words that a token may hit for each use of a listed one."""
    budget: float
    """The most other words per 10,000 for the whole profile."""
    spares_everyday_words: bool = True


ALLOWANCES = {
    Aim.CAREFUL: Allowance(0.5, 1.0),
    Aim.BALANCED: Allowance(2.0, 6.0),
    Aim.STRONG: Allowance(15.0, 30.0, spares_everyday_words=False),
}
BENEFIT_OF_DOUBT = 0.03
"""Uses per 10,000 words that any entry is assumed to have when its collateral is judged, since
whoever lists a word has been seeing it. It does not move the entry up when the budget is tight."""
_DOUBT_OUTSIDE_ENGLISH = 0.4
"""The same where there are no counts from models' prose: about a listed English word's rate."""
_TYPED_WORD, _ALL_TYPED = 1.0, 10.0
"""A word that the user troubles to type is common in their chats, so it is assumed to have the
first rate. A long list says less about each word, so together they have at most the second."""
NEGLIGIBLE = 0.0005

_USUAL_GAIN = 50.0
"""Budgets suit lists worth up to this many words in 10,000. They grow in step with a list that
the user's chats show to be worth more."""
_MID_WORD_WEIGHT = 2.0
"""A hit in mid-word makes the model misspell, which is worse than making it pick another word."""
_UNSEEN = 0.04
"""A piece also starts words and names that no list knows, at about this rate."""
_UNSEEN_OUTSIDE_ENGLISH = 0.1
_UNSEEN_WITHOUT_SPACES = 0.3
"""The least collateral of a piece in languages whose tables are from far less fiction."""
_WITHOUT_FICTION = 3.0
"""Words that begin like a cliché are about this much commoner in fiction than wordfreq says."""
_BARGAIN = 0.05
_NEARLY_FREE = 0.015
"""Tokens with a ratio that good, or this little collateral, go out even if the budget is spent."""
_KEY_WORD_SHARE = 0.7
"""How much of a phrase's expected use counts as its key word's gain, and at most how much of the
word's use. Below 1, because phrases overlap and their rates are rougher than those of words."""


class Ledger:
    """A ledger with a `parent` prices one more entry against an existing plan, leaving it as is."""

    def __init__(
        self, vocabulary: Vocabulary, lexicon: Lexicon, aim: Aim, typed: int, parent: Ledger | None
    ) -> None:
        """`typed` is the number of words that the user typed."""
        self.allowance: Allowance = parent.allowance if parent else ALLOWANCES[aim]
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._parent = parent
        self._knows_fiction = all(map(has_running_text, lexicon.languages))
        self._typed: int = typed + (parent._typed if parent else 0)
        self._own: set[str] = set()
        self._named: set[str] = set()
        self._meant: set[int] = set()
        self._whole: set[int] = set()
        self._usual: set[int] = set()
        self._gain: defaultdict[int, float] = defaultdict(float)
        self._doubt: dict[int, float] = {}
        self._floor: dict[int, float] = {}
        self._spared: defaultdict[int, float] = defaultdict(float)
        self._spared_at_start: defaultdict[int, float] = defaultdict(float)
        self._credited: defaultdict[tuple[str, int], float] = defaultdict(float)
        self._spending: list[tuple[tuple[bool, float], float]] = [((False, -math.inf), 0.0)]
        """The collateral so far after each token that was taken, in the order of taking."""

    def __contains__(self, word: object) -> bool:
        """Whether the folded word is one that the profile means to hit, or a relative of one."""
        return word in self._own or (self._parent is not None and word in self._parent)

    def names(self, word: str) -> bool:
        """Whether an entry suppresses this very word."""
        return word in self._named or (self._parent is not None and self._parent.names(word))

    def is_meant(self, token: int) -> bool:
        return token in self._meant or (self._parent is not None and self._parent.is_meant(token))

    def add_target(self, target: Target) -> None:
        self._named.update(fold(stem.text.strip()) for stem in target.stems)
        self._meant |= target.meant
        for word in sorted(word for word in target.relatives if word not in self):
            self._own.add(word)
            for token, anywhere, at_start in self._lexicon.tokens_of(word):
                self._spared[token] += anywhere
                self._spared_at_start[token] += at_start

    def add_gain(self, spelling: Spelling, known_rate: float, *, usual: bool, typed: bool) -> None:
        choice, text = spelling.choice, spelling.text
        assert choice
        token, word = choice.token, choice.key_word
        in_english = self._lexicon.languages == ("en",) or english.knows(fold(text.strip()))
        doubt = BENEFIT_OF_DOUBT if in_english or word else _DOUBT_OUTSIDE_ENGLISH
        if typed and usual and not word and text.islower():  # a name's piece begins other names
            doubt = max(doubt, min(_TYPED_WORD, _ALL_TYPED / max(self._typed, 1)))
        self._doubt[token] = max(self._doubt.get(token, 0.0), doubt * spelling.share)
        if usual:
            self._usual.add(token)
        piece = fold(self._vocabulary.piece(token).strip())
        if choice.route is Route.WHOLE or piece == word or piece in self:
            self._whole.add(token)
        if is_unspaced(piece):
            self._gain[token] += choice.gain
            others = self._lexicon.in_running_text(piece) - self._gain[token]
            self._floor[token] = max(others, _UNSEEN_WITHOUT_SPACES)
        elif not word:
            self._gain[token] += choice.gain + known_rate
            if token not in self._whole and not in_english and token not in self._floor:
                likely = self.collateral(token) * (1 if self._knows_fiction else _WITHOUT_FICTION)
                self._floor[token] = max(likely, _UNSEEN_OUTSIDE_ENGLISH)
        else:
            uses = sum(rate for other, _, rate in self._lexicon.tokens_of(word) if other == token)
            left = _KEY_WORD_SHARE * uses - self._credited[word, token]
            credit = min(_KEY_WORD_SHARE * choice.gain, left)
            for account in (self._gain, self._spared, self._spared_at_start):
                account[token] += credit
            self._credited[word, token] += credit

    def widen_for(self, gain: float) -> None:
        scale = max(1.0, gain / _USUAL_GAIN)
        self.allowance = self.allowance._replace(budget=self.allowance.budget * scale)

    def gain(self, token: int) -> float:
        return self._gain.get(token, 0.0) + (self._parent.gain(token) if self._parent else 0.0)

    def collateral(self, token: int) -> float:
        """Other words per 10,000 that contain the token."""
        if token in self._meant:
            return 0.0
        base = self._parent.collateral(token) if self._parent else self._lexicon.anywhere[token]
        return max(base - self._spared.get(token, 0.0), self._floor.get(token, 0.0))

    def everyday_words(self, token: int) -> list[str]:
        """Those that the token would take along, if the aim spares them. A word that is common
        only in stories may still go with a listed relative, as "flicker" with "flickered", or as
        a key word."""
        lexicon = self._lexicon
        words = lexicon.everyday_words_with(token) if self.allowance.spares_everyday_words else ()
        return [
            word
            for word in words
            if not self.names(word)
            if word in lexicon.everyday_words
            or not (word in self or (word, token) in self._credited)
        ]

    def fault(self, token: int) -> Skip | None:
        """Why the token is not worth its collateral, whatever the budget."""
        collateral = self.collateral(token)
        worth = self.allowance.ratio * (self.gain(token) + self._doubt[token])
        if not self._is_nearly_free(token) and self._weighted(token) > worth:
            return Skip.COSTLY if collateral >= _UNSEEN else Skip.RARE
        return Skip.EVERYDAY if self.everyday_words(token) else None

    def over_budget(self, typed: Mapping[int, bool]) -> set[int]:
        """Takes the tokens that the user's typed entries want and then the rest, each best buy
        first, and returns those for which the budget doesn't last."""
        refused, spent = set(), 0.0
        for order, token in sorted(((not typed[t], self._ratio(t)), t) for t in typed):
            collateral = self.collateral(token)
            cheap = order[1] <= _BARGAIN or self._is_nearly_free(token)
            if cheap or self._spent_before(order) + spent + collateral <= self.allowance.budget:
                spent += collateral
                self._spending.append((order, spent))
            else:
                refused.add(token)
        return refused

    def _is_nearly_free(self, token: int) -> bool:
        """A very short piece, or a rare spelling's, mostly starts names that no list knows."""
        telling = token in self._usual and len(self._vocabulary.tokens[token].strip()) > 2
        return (telling or token in self._whole) and self.collateral(token) <= _NEARLY_FREE

    def _ratio(self, token: int) -> float:
        return self._weighted(token) / max(self.gain(token), NEGLIGIBLE)

    def _weighted(self, token: int) -> float:
        """The collateral, with more for hits in mid-word and for words that no list knows."""
        collateral = self.collateral(token)
        mid_word = max(0.0, collateral - self._collateral_at_start(token))
        if token in self._floor:
            return collateral
        weighted = collateral + (_MID_WORD_WEIGHT - 1) * mid_word
        if token not in self._whole:
            return weighted + _UNSEEN
        return weighted if collateral >= NEGLIGIBLE else 0.0

    def _collateral_at_start(self, token: int) -> float:
        parent = self._parent
        base = parent._collateral_at_start(token) if parent else self._lexicon.at_start[token]
        return max(0.0, base - self._spared_at_start.get(token, 0.0))

    def _spent_before(self, order: tuple[bool, float]) -> float:
        """The collateral of the parent's tokens that come before a token in this place."""
        if self._parent is None:
            return 0.0
        spending = self._parent._spending
        return spending[bisect_right(spending, (order, math.inf)) - 1][1]
