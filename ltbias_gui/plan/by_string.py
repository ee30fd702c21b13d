"""Choose the string bans, for destinations that have them."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import accumulate, takewhile

from ltbias_gui.backends import StringRule
from ltbias_gui.plan import listed_wordings
from ltbias_gui.plan.draft import Draft, Setting, Worth, most_valuable
from ltbias_gui.plan.ledger import BENEFIT_OF_DOUBT, Ledger
from ltbias_gui.plan.result import Form, Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.strings import strings_for
from ltbias_gui.plan.targets import FLOOR, Stem
from ltbias_gui.profile import Mode, Origin
from ltbias_gui.text.words import apostrophe_variants, fold, is_unspaced

_BESIDE_AN_ID = 0.01
"""Under a cap, a string is worth little for a form that a whole token stops too."""


class StringChoice:
    """Fills in each draft's strings, and each form's `string`."""

    def __init__(self, setting: Setting, ledger: Ledger, drafts: list[Draft], least: Worth) -> None:
        self._setting = setting
        self._ledger = ledger
        self.collateral: dict[str, float] = {}
        self.strings: tuple[str, ...] = ()
        self.least = Worth()
        """What another string must be worth to get under the cap."""
        rule = setting.abilities.strings
        if rule and not (rule.by_tokens and setting.abilities.rewinds):
            self._rule = rule
            self._choose([draft for draft in drafts if self._takes(draft)], least)

    def _takes(self, draft: Draft) -> bool:
        """Where strings have weights, rewinding can make one rarer, and tokens also commoner."""
        if self._setting.abilities.weighs_strings:
            return draft.entry.bias < 0 or self._rule.by_tokens
        return draft.is_ban

    def _choose(self, drafts: list[Draft], least: Worth) -> None:
        worths: defaultdict[str, Worth] = defaultdict(Worth)
        spelt: dict[str, str] = {}
        for draft in drafts:
            gains = self._propose(draft)
            own = {form.string for form in draft.forms}
            for string, gain in gains.items():
                # Under a cap, each entry's own text comes before anyone's further wordings.
                worth = Worth(string in own or not draft.target.varies, draft.is_typed, gain)
                string = spelt.setdefault(self._rule.fold(string), string)
                draft.strings.append(string)
                worths[string] = max(worths[string], worth)
        cap = self._setting.abilities.max_strings
        self.strings = self._within_token_cap(most_valuable(worths, cap, least))
        if self.strings and (len(self.strings) < len(worths) or len(self.strings) == cap):
            self.least = worths[self.strings[-1]]
        kept = set(self.strings)
        for draft in drafts:
            if cut := [string for string in draft.strings if string not in kept]:
                draft.refused_string = self._refused(cut[0], Skip.OVER_STRING_CAP)
                draft.strings = [string for string in draft.strings if string in kept]
            for form in draft.forms:
                string = spelt.get(self._rule.fold(form.string), "")
                form.string = string if string in kept else ""

    def _within_token_cap(self, strings: list[str]) -> tuple[str, ...]:
        cap = self._setting.abilities.max_string_tokens
        if cap is None:
            return tuple(strings)
        encode = self._setting.vocabulary.encode
        sizes = accumulate(
            len(encode(text) + encode(" " + text)) or len(text.encode()) for text in strings
        )
        return tuple(strings[: len(list(takewhile(lambda size: size <= cap, sizes)))])

    def _propose(self, draft: Draft) -> dict[str, float]:
        """Each string with the uses that it stops. One that a shorter one covers is left out."""
        gains = self._for_wordings(draft)
        stops, rule = self._setting.string_bans.stops, self._rule
        slots = defaultdict(list)
        for slot in draft.slots:
            slots[slot.stem.text].append(slot)
        for stem in sorted(draft.target.stems, key=lambda stem: len(stem.text)):
            if not self._needs_string(draft, stem):
                continue
            written = rule.fold(" ".join(["", *apostrophe_variants(stem.text)]))
            strings = [string for string in gains if rule.fold(string) in written]
            if not any(stops(string, stem.spellings[0].text, rule) for string in strings):
                strings = self._strings_for(draft, stem)
            for _, _, form in slots[stem.text]:
                form.string = next((s for s in strings if stops(s, form.text, rule)), "")
                if form.string:
                    has_an_id = self._setting.has_ids and len(form.ids) == 1
                    gain = form.share * (stem.rate + FLOOR) * (_BESIDE_AN_ID if has_an_id else 1)
                    gains[form.string] = gains.get(form.string, 0) + gain
            if rule is StringRule.VLLM and strings and not slots[stem.text][0].form.string:
                draft.refused_string = self._refused(strings[0], Skip.MID_SENTENCE)
                if not self._setting.has_ids:  # then there is no telling which forms it stops
                    gains |= dict.fromkeys(strings, stem.rate + FLOOR)
        return gains

    def _for_wordings(self, draft: Draft) -> dict[str, float]:
        """The user has not seen these strings, so none may stop anything else."""
        setting, rule = self._setting, self._rule
        if not draft.target.varies or draft.for_relay:
            return {}
        listed = len(setting.profile.entries)
        found = listed_wordings.worth_listing(draft.entry, setting.language, listed)
        rate = sum(listed_wordings.rate_of(text) for text, _ in found) + BENEFIT_OF_DOUBT
        gains: dict[str, float] = {}
        for text, share in sorted(found, key=lambda wording: len(wording[0])):
            # "air thick with" needs its space, or it would stop "hair thick with".
            lead = "" if rule.by_tokens or not setting.string_bans.ends_other_words(text) else " "
            for string in (lead + each for each in strings_for(text, rule)):
                shorter = None if rule.by_tokens else next((s for s in gains if s in string), None)
                if shorter or self._is_harmless(draft, string):
                    gains[shorter or string] = gains.get(shorter or string, 0) + share * rate
        return dict(sorted(gains.items(), key=lambda item: -item[1]))

    def _is_harmless(self, draft: Draft, string: str) -> bool:
        stem = Stem(string.strip(), [])
        return not self._refusal(draft, stem, string) and not self.collateral[string]

    def _needs_string(self, draft: Draft, stem: Stem) -> bool:
        if not stem.text:
            return False
        if self._rule.by_tokens and stem.is_word and self._setting.abilities.takes_ids:
            return False  # blocking a word's last token makes the model misspell it
        if draft.entry.origin == Origin.STRING_BAN or not self._setting.has_ids:
            return True
        return is_unspaced(stem.text) or any(len(each.ids) != 1 for each in stem.spellings)

    def _strings_for(self, draft: Draft, stem: Stem) -> list[str]:
        # A leading space keeps "aria" out of "Maria", at the price of the unspaced forms.
        spaced = stem.is_word and draft.entry.mode is not Mode.EXACT and not is_unspaced(stem.text)
        first_refusal = None
        for lead in ("", " ") if spaced else ("",):
            strings = [lead + string for string in strings_for(stem.text, self._rule)]
            refusal = next(filter(None, (self._refusal(draft, stem, s) for s in strings)), None)
            if refusal is None:
                return strings
            first_refusal = first_refusal or refusal
        draft.refused_string = draft.refused_string or first_refusal
        return []

    def _refusal(self, draft: Draft, stem: Stem, string: str) -> Form | None:
        setting, ledger, rule = self._setting, self._ledger, self._rule
        hits = setting.string_bans.collateral(string, rule, ledger)
        collateral = self.collateral[string] = sum(hit.rate or 0 for hit in hits)
        if setting.is_spared(draft.entry, string):
            return self._refused(string, Skip.SPARED)
        if setting.abilities.weighs_strings:
            return None  # the entries go out as they are
        imported = draft.entry.origin == Origin.STRING_BAN
        unsafe = setting.abilities.unsafe_strings
        if unsafe and re.search(unsafe, string):
            return self._refused(string, Skip.UNSAFE_STRING)
        if any(setting.protection.hit_by_string(string, draft.entry)):
            return self._refused(string, Skip.PROTECTED)
        if setting.string_bans.is_trap(string, rule) and (draft.for_relay or not imported):
            return self._refused(string, Skip.TRAP)
        others = setting.string_bans.collateral(string, rule)
        others = [hit for hit in others if not ledger.names(fold(hit.word))]
        if draft.for_relay and others and not is_unspaced(string):
            return self._refused(string, Skip.COSTLY)
        if draft.is_from_pack and ledger.allowance.spares_everyday_words:
            word = fold(stem.text)
            if not (
                is_unspaced(string) or all(draft.target.owns(fold(w), word) for w, _ in others)
            ):
                return self._refused(string, Skip.FROM_PACK)
        worth = ledger.allowance.ratio * (stem.rate + FLOOR + BENEFIT_OF_DOUBT)
        if stem.is_word and not imported and collateral > min(worth, ledger.allowance.budget / 4):
            return self._refused(string, Skip.COSTLY)
        everyday = (fold(hit.word) in setting.lexicon.everyday_words for hit in others)
        if stem.is_word and ledger.allowance.spares_everyday_words and any(everyday):
            return self._refused(string, Skip.EVERYDAY)
        return None

    def _refused(self, string: str, reason: Skip) -> Form:
        rate = self.collateral[string]
        return Form(string, (), Route.SKIPPED, None, reason, string, rate, share=0)
