"""Choose the token ids, and the one bias that each gets."""

from __future__ import annotations

import math
from collections import defaultdict

from ltbias_gui.plan.draft import Draft, Setting, Slot, Worth, most_valuable
from ltbias_gui.plan.ledger import NEGLIGIBLE, Ledger
from ltbias_gui.plan.result import FINAL, Form, Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.targets import FLOOR, Choice
from ltbias_gui.profile import STRING_BAN_BIAS, Mode
from ltbias_gui.text.words import fold, is_unspaced

_BOOST_RATIO = {Route.WHOLE: 0.5, Route.FIRST: 0.1}
"""The most other words that a boosted token may bring along for each use of the entry."""
_COMMON_SHARE = 0.04
"""A spelling with less of its entry's use is a rare one."""
_TELLING_PIECE = 5
"""A shorter first piece begins too many words that no list knows."""
_SHORTEST_FOR_RELAY = 4
"""Shorter words begin too many names that no list knows."""


class TokenChoice:
    """Fills in each form's `token`, `route` and `reason`."""

    def __init__(
        self, setting: Setting, ledger: Ledger, drafts: list[Draft], parent: TokenChoice | None
    ) -> None:
        self._setting = setting
        self._ledger = ledger
        self._drafts = drafts
        self._listed: set[str] = {
            fold(stem.text.strip()) for draft in drafts for stem in draft.target.stems
        }
        self._parent = parent
        self._insisted: set[int] = set()
        self._weigh([item for draft in drafts for item in self._propose(draft)])
        for draft in drafts:
            if draft.entry.overrides:
                self._apply_overrides(draft)
            self._drop_rare_spellings(draft)
        self._least = Worth()
        """What another id must be worth to get under the cap."""
        self.biases = self._settle()
        for draft in drafts:
            self._share(draft)

    def _propose(self, draft: Draft) -> list[tuple[Draft, Slot]]:
        """Returns the spellings whose token has yet to be weighed."""
        unspent, weighed = dict(draft.target.starts), []
        for slot in draft.slots:
            _, spelling, form = slot
            choice = spelling.choice
            # A whole token is biased beside the string: that spares the backend a rewind.
            if choice is None or (form.string and choice.route is not Route.WHOLE):
                blocked = spelling.blocked or Skip.COSTLY
                no_ids = blocked is Skip.NO_TOKENIZER and not self._setting.abilities.takes_ids
                form.reason = Skip.NO_IDS if no_ids else blocked
                continue
            form.token, form.route = choice.token, choice.route
            form.reason = self._veto(draft, choice.token) or self._fault(draft, slot, choice)
            if form.reason is None and draft.entry.bias < 0:
                if draft.target.as_given or draft.for_relay:
                    form.reason = self._protects(draft, choice.token)
                else:
                    known_rate = unspent.pop(choice.token, 0.0)
                    self._ledger.add_gain(
                        spelling, known_rate, usual=slot.is_usual, typed=draft.is_typed
                    )
                    weighed.append((draft, slot))
        return weighed

    def _veto(self, draft: Draft, token: int) -> Skip | None:
        abilities = self._setting.abilities
        if not abilities.takes_ids:
            return Skip.NO_IDS
        if abilities.bans_only and not draft.is_ban:
            return Skip.BANS_ONLY
        if token in self._setting.vocabulary.special and not abilities.takes_special:
            return Skip.SPECIAL
        return None

    def _protects(self, draft: Draft, token: int) -> Skip | None:
        if draft.entry.bias > 0:
            return None
        if any(self._setting.protection.hit_by_token(token, draft.entry)):
            return Skip.PROTECTED
        return Skip.SPARED if self._setting.is_spared(draft.entry, token) else None

    def _fault(self, draft: Draft, slot: Slot, choice: Choice) -> Skip | None:
        if slot.spelling.blocked or draft.target.as_given:
            return slot.spelling.blocked
        if draft.entry.bias > 0:
            return None if self._suits_a_boost(draft, slot, choice) else Skip.NOT_FOR_BOOST
        if draft.for_relay:
            return None if draft.is_ban and self._is_free(choice) else Skip.COSTLY
        if draft.is_from_pack and not self._suits_a_pack(draft, slot, choice):
            return Skip.NO_KEY_WORD if choice.route is Route.KEY else Skip.FROM_PACK
        # A listed word's own entry decides; the phrase shares in that afterwards.
        return Skip.NO_KEY_WORD if choice.key_word and self._lists(choice.key_word) else None

    def _suits_a_pack(self, draft: Draft, slot: Slot, choice: Choice) -> bool:
        """Whether no word but the entry's own has the token, nor is any name likely to."""
        if not self._ledger.allowance.spares_everyday_words or self._ledger.is_meant(choice.token):
            return True
        piece = self._setting.vocabulary.piece(choice.token)
        if choice.route is Route.KEY:
            return False
        if is_unspaced(piece):
            return choice.route is Route.WHOLE
        word, letters = slot.stem.text.strip(), piece.strip()
        if choice.route is Route.FIRST and (letters[0].isupper() or len(letters) < _TELLING_PIECE):
            return False
        others = self._setting.lexicon.words_with(choice.token)
        return all(draft.target.owns(fold(other), fold(word)) for other, _ in others)

    def _lists(self, word: str) -> bool:
        return word in self._listed or (self._parent is not None and self._parent._lists(word))

    def _is_free(self, choice: Choice) -> bool:
        """Whether the token is a whole word that no other word, related or not, begins with."""
        lexicon, token = self._setting.lexicon, choice.token
        piece = self._setting.vocabulary.piece(token)
        if self._ledger.is_meant(token):
            return True
        if choice.route is not Route.WHOLE or not lexicon.covers(piece):
            return False
        words = (fold(word).removesuffix("'s") for word, _ in lexicon.words_with(token))
        spaced = piece[0] == " " and len(piece) > _SHORTEST_FOR_RELAY
        return spaced and all(word == fold(piece[1:]) for word in words)

    def _suits_a_boost(self, draft: Draft, slot: Slot, choice: Choice) -> bool:
        lexicon, token = self._setting.lexicon, choice.token
        piece = self._setting.vocabulary.piece(token)
        may_be_mid_word = piece[0] != " " and not piece[0].isupper() and not is_unspaced(piece)
        if choice.route is Route.KEY or (slot.stem.is_word and may_be_mid_word):
            return False
        if token in draft.target.meant:
            return piece.strip() == slot.stem.text  # a token that also holds other text is not
        own = sum(
            anywhere
            for word in sorted(draft.target.relatives)
            for other, anywhere, _ in lexicon.tokens_of(word)
            if other == token
        )
        gain = choice.gain + draft.target.starts.get(token, 0.0)
        return lexicon.anywhere[token] - own <= _BOOST_RATIO[choice.route] * gain

    def _weigh(self, weighed: list[tuple[Draft, Slot]]) -> None:
        for draft, (_, _, form) in weighed:
            assert form.token is not None
            fault = self._ledger.fault(form.token)
            keyless = fault in (Skip.COSTLY, Skip.RARE) and form.route is Route.KEY
            form.reason = (
                Skip.NO_KEY_WORD if keyless else fault or self._protects(draft, form.token)
            )
        for draft in self._drafts:
            if not draft.entry.overrides:  # which may yet bring the usual spelling back
                self._drop_rare_spellings(draft)
        typed: defaultdict[int, bool] = defaultdict(bool)
        for draft, (_, _, form) in weighed:
            if form.token is not None and form.reason is None:
                typed[form.token] |= draft.is_typed
        refused = self._ledger.over_budget(typed)
        for _, (_, _, form) in weighed:
            if form.reason is None and form.token in refused:
                form.reason = Skip.BUDGET

    def _drop_rare_spellings(self, draft: Draft) -> None:
        """While the usual spelling gets through, another is not worth any collateral."""
        if draft.target.as_given or draft.entry.bias > 0:
            return
        gets_through = False
        insisted = {override.token for override in draft.entry.overrides if override.on}
        for slot in draft.slots:
            form = slot.form
            if slot.is_usual:
                gets_through = bool(form.reason) and not form.string
            elif gets_through and form.token is not None and not form.reason:
                free = self._ledger.collateral(form.token) < NEGLIGIBLE
                form.reason = None if free or form.token in insisted else Skip.USUAL_SKIPPED

    def _apply_overrides(self, draft: Draft) -> None:
        piece = self._setting.vocabulary.piece
        wanted = {o.token: o.on for o in draft.entry.overrides if piece(o.token) == o.piece}
        if draft.for_relay and not draft.is_ban and not draft.target.as_given:
            return  # the relay applies a mild bias, and nothing is applied twice
        planned = {form.token for form in draft.forms}
        slots = []
        for slot in draft.slots:
            slots.append(slot)
            for token in dict.fromkeys(slot.form.ids):
                if wanted.get(token) and token not in planned:
                    planned.add(token)
                    route = Route.FIRST if token == slot.form.ids[0] else Route.KEY
                    extra = Form(slot.form.text, slot.form.ids, route, token, share=0)
                    slots.append(Slot(slot.stem, slot.spelling._replace(share=0), extra))
        draft.slots = slots
        for form in draft.forms:
            if form.token is not None and form.token in wanted and form.reason not in FINAL:
                refusal = self._veto(draft, form.token) or self._protects(draft, form.token)
                form.reason = refusal if wanted[form.token] else Skip.OVERRIDDEN
                if form.reason is None:
                    self._insisted.add(form.token)

    def _settle(self) -> dict[int, float]:
        """One value for each token, from the entry with the best claim; then cut to the cap."""
        abilities = self._setting.abilities
        claims: defaultdict[int, list[tuple[int, float, float]]] = defaultdict(list)
        worths: defaultdict[int, Worth] = defaultdict(Worth)
        for draft in self._drafts:
            bias = self._bias(draft)
            for slot in draft.slots:
                token, choice = slot.form.token, slot.spelling.choice
                if token is None or slot.form.reason:
                    continue
                claims[token].append(_claim(draft, slot, bias))
                uses = max(choice.gain if choice else 0, FLOOR * slot.form.share)
                gain = (uses + draft.target.starts.get(token, 0.0)) * -math.expm1(-abs(bias))
                typed = draft.is_typed and slot.form.share >= _COMMON_SHARE
                worths[token] = max(worths[token], Worth(token in self._insisted, typed, gain))
        least = self._parent._least if self._parent else Worth()
        kept = most_valuable(worths, abilities.max_ids, least)
        if kept and len(kept) == abilities.max_ids:
            self._least = worths[kept[-1]]
        return {token: min(claims[token])[2] for token in kept}

    def _bias(self, draft: Draft) -> float:
        bias = draft.entry.bias
        if self._setting.abilities.whole_numbers:
            return math.copysign(max(1, math.floor(abs(bias) + 0.5)), bias)
        return bias

    def _sent(self, token: int) -> float:
        return self.biases.get(token) or (self._parent._sent(token) if self._parent else 0.0)

    def _share(self, draft: Draft) -> None:
        """Bring each form in line with what goes out, whichever entry sends it."""
        bias = self._bias(draft)
        shares = bias < 0 and not draft.for_relay
        for _, spelling, form in draft.slots:
            if form.token is None:
                continue
            if form.reason is None and form.token not in self.biases:
                form.reason = Skip.OVER_CAP
            if shares and form.reason and form.reason not in (Skip.OVERRIDDEN, *FINAL):
                starts = [t for t in (form.token, *spelling.word_starts) if self._sent(t) < 0]
                if starts:
                    form.token, form.reason = min(starts, key=self._sent), None
            sent = self._sent(form.token)
            if sent * bias < 0 and form.reason in (None, Skip.NOT_FOR_BOOST, Skip.COSTLY):
                form.reason = Skip.OPPOSED
            elif not form.reason and not form.string and form.share >= _COMMON_SHARE:
                draft.weaker |= abs(sent) < min(abs(bias), -STRING_BAN_BIAS)


def _claim(draft: Draft, slot: Slot, bias: float) -> tuple[int, float, float]:
    """The least claim wins: a word's own entry, then other whole tokens, first pieces and key
    words. Among equals the stronger bias, but a piece that starts two words takes the milder."""
    form = slot.form
    if form.route is Route.WHOLE:
        named = draft.entry.mode in (Mode.WORD, Mode.EXACT, Mode.IDS) and not slot.stem.inflected
        lookalike = not draft.target.as_given and form.share < 0.01
        return 0 if named and not lookalike else 1, -abs(bias), bias
    return (2, abs(bias), bias) if form.route is Route.FIRST else (3, -abs(bias), bias)
