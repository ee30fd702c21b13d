"""One run of the planner: give every form of every entry a route, and the entry a status."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ltbias_gui.backends import StringRule
from ltbias_gui.plan import listed_wordings
from ltbias_gui.plan.by_string import StringChoice
from ltbias_gui.plan.by_token import TokenChoice
from ltbias_gui.plan.draft import Draft, Setting, Slot, Worth
from ltbias_gui.plan.key_words import word_starts
from ltbias_gui.plan.labels import find_labels, label_targets
from ltbias_gui.plan.ledger import Ledger
from ltbias_gui.plan.result import TOO_COSTLY, EntryPlan, Form, Plan, Skip
from ltbias_gui.plan.statuses import Route, Status
from ltbias_gui.plan.targets import NO_VOCABULARY
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.words import is_unspaced

_WORKS_FROM = 0.8
"""The share of an entry's uses that must be reached, its usual form among them."""
_A_STRING_WOULD_DO = (*TOO_COSTLY, Skip.NO_KEY_WORD, Skip.PUNCTUATION, Skip.SHARED_BYTES)
_BEYOND_ECMASCRIPT = re.compile(r"\(\?[^:=!]|\\[pPAZzKhRuN]|(?<!\\)[*+?}]\+|\[[^\]]*[^\0-\x7f]")
"""What C++'s regular expressions, which match bytes, refuse or would get wrong."""


class Routing:
    """The `plan`, with the workings that the checks and the explainer need besides.

    With a `parent`, it routes extra entries as if they joined that run, leaving it unchanged.
    """

    def __init__(
        self, setting: Setting, entries: Sequence[Entry], parent: Routing | None = None
    ) -> None:
        self.setting = setting
        vocabulary, profile = setting.vocabulary, setting.profile
        labels = find_labels(entries)
        answers = label_targets(labels, vocabulary)
        drafts = [
            Draft(
                entry, answers.get(entry.key) or setting.target_of(entry), setting.abilities.rewinds
            )
            for entry in entries
        ]
        typed = sum(draft.is_typed and draft.target.stems[0].is_word for draft in drafts)
        self.ledger: Ledger = Ledger(
            vocabulary, setting.lexicon, profile.aim, typed, parent.ledger if parent else None
        )
        suppressed = [draft.target for draft in drafts if draft.entry.bias < 0]
        for target in (*suppressed, *answers.values()):
            self.ledger.add_target(target)
        if setting.tuned and not parent:
            self.ledger.widen_for(sum(target.rate for target in suppressed))

        least = parent._strings.least if parent else Worth()
        self._strings: StringChoice = StringChoice(setting, self.ledger, drafts, least)
        self._tokens: TokenChoice = TokenChoice(
            setting, self.ledger, drafts, parent._tokens if parent else None
        )
        planned = tuple(self._finish(draft) for draft in drafts)
        biases, strings = self._tokens.biases, self._strings.strings
        known = setting.lexicon.languages and all(p.collateral is not None for p in planned)
        collateral = self._collateral([t for t in biases if biases[t] < 0], strings)
        self.plan = Plan(
            profile=profile,
            vocabulary=None if vocabulary is NO_VOCABULARY else vocabulary,
            abilities=setting.abilities,
            languages=setting.languages,
            entries=planned,
            biases=biases,
            strings=strings,
            labels=tuple(entry.text for entry in labels),
            collateral=collateral if known else None,
        )

    def with_entry(self, entry: Entry) -> Routing:
        """What `entry` would come to if it joined, in time that doesn't grow with the plan."""
        return Routing(self.setting, [entry], self)

    def if_it_works(self, entry: Entry) -> EntryPlan | None:
        (planned,) = self.with_entry(entry).plan.entries
        return planned if planned.status is Status.WORKS else None

    def _collateral(self, tokens: Sequence[int], strings: Sequence[str]) -> float:
        by_token = sum(map(self.ledger.collateral, tokens), 0.0)
        return by_token + sum(self._strings.collateral[string] for string in strings)

    def _finish(self, draft: Draft) -> EntryPlan:
        entry, forms = draft.entry, list(draft.forms)
        sent = (form.token for form in forms if not form.reason)
        tokens = tuple(dict.fromkeys(token for token in sent if token is not None))
        watched = draft.for_relay and (draft.is_ban or not tokens)
        regex = self._regex(draft)
        fallback = Route.REGEX if regex else Route.RELAY if watched else None
        prompts, besides = self.setting.abilities.prompts, self.setting.besides
        if prompts and draft.target.is_text and entry.key not in besides.not_asked:
            fallback = Route.PROMPT
        repaired = besides.repairs and draft.suits_relay and not watched
        repaired &= entry.key not in besides.not_repaired
        if repaired := repaired and (draft.target.varies or not regex) and self._falls_short(draft):
            fallback = Route.REPAIR
        for form in forms:
            self._finish_form(form, fallback)
        reason = None if watched or repaired else _shortfall(draft, self.setting.abilities.strings)
        if reason and prompts and draft.target.is_text:
            reason = Skip.NOT_ASKED
        reach = None
        if draft.target.varies and not (watched or repaired):
            reach = self._reach(draft, fallback)
            if not reason and not prompts and (reach or 0) < _WORKS_FROM:
                reason = Skip.OTHER_WORDINGS
        if reason in _A_STRING_WOULD_DO and draft.is_ban and self.setting.abilities.strings_ignored:
            reason = Skip.NO_REWIND
        status = Status.WORKS
        if reason:
            status = Status.PARTLY if tokens or draft.strings or regex else Status.NO_EFFECT
        elif fallback is Route.PROMPT:
            status, reason = Status.PARTLY, Skip.ONLY_ASKED
        if draft.refused_string and any(form.reason for form in forms):
            forms.append(draft.refused_string)
        unweighed = draft.strings or not all(map(self.ledger.is_meant, tokens))
        known = not unweighed or self.setting.lexicon.covers(entry.text) or watched
        return EntryPlan(
            entry=entry,
            status=status,
            reason=reason,
            forms=tuple(forms),
            stems=tuple(stem.text for stem in draft.target.stems if stem.text),
            tokens=tokens,
            strings=tuple(draft.strings),
            regex=regex,
            watched=watched,
            collateral=self._collateral(tokens, draft.strings) if known else None,
            relay_would_help=bool(reason)
            and draft.suits_relay
            and not (draft.for_relay or prompts),
            repaired=repaired,
            reach=reach,
        )

    def _falls_short(self, draft: Draft) -> bool:
        """Before the forms are finished, when one that a string stops still has a reason."""
        reached = (form for form in draft.forms if form.string or not form.reason)
        wanted = sum(form.share for form in draft.forms)
        in_part = sum(form.share for form in reached) < _WORKS_FROM * wanted
        return in_part or draft.weaker or draft.target.varies

    def _reach(self, draft: Draft, fallback: Route | None) -> float | None:
        texts = list(draft.strings)
        if fallback is Route.PROMPT:
            texts += dict(self.setting.besides.named).get(draft.entry.key, ())
        for _, spelling, form in draft.slots:
            if form.route in (Route.KEY, Route.WHOLE) and spelling.ids:
                words = word_starts(spelling.text, spelling.ids, self.setting.vocabulary)
                texts += (f" {word}" for word, token in words if token == form.token)
        if not texts:
            return None
        return listed_wordings.share_holding(draft.entry, self.setting.language, texts)

    def _regex(self, draft: Draft) -> str:
        pattern = draft.target.pattern
        if not (pattern and draft.is_ban and self.setting.abilities.regexes):
            return ""
        if draft.entry.spared or (draft.for_relay and self.setting.profile.protected):
            return ""  # only the relay can spare them
        if _BEYOND_ECMASCRIPT.search(pattern.ecmascript):
            return ""
        return f"/{pattern.ecmascript}/{'i' if pattern.ignore_case else ''}"

    def _finish_form(self, form: Form, fallback: Route | None) -> None:
        if form.reason and form.string:
            form.route, form.token, form.reason = Route.STRING, None, None
            form.rate = self._strings.collateral[form.string]
        elif form.reason and fallback:
            form.route, form.token, form.reason = fallback, None, None
        elif form.reason:
            form.route = Route.SKIPPED
        if form.token is not None:
            form.rate = self.ledger.collateral(form.token)


def _shortfall(draft: Draft, rule: StringRule | None) -> Skip | None:
    """Why the entry doesn't fully work; None if it does."""
    slots = [slot for slot in draft.slots if slot.stem.needed]
    insisted = {slot.form.text for slot in slots if not slot.form.share and not slot.form.reason}
    missed = [slot for slot in slots if slot.form.reason and slot.form.text not in insisted]
    usual = [slot for slot in missed if slot.is_usual]
    lost = sum(slot.form.share for slot in missed) / sum(slot.form.share for slot in slots)
    counted = _counted_misses(slots) if missed and draft.entry.bias < 0 else {}
    if usual or max(lost, sum(counted.values())) > 1 - _WORKS_FROM:
        worst = max(missed, key=lambda slot: (counted.get(slot.form.text, 0), slot.form.share))
        stem, _, form = usual[0] if usual else worst
        refused = draft.refused_string
        by_string = refused and (not stem.is_word or form.reason is Skip.NO_TOKENIZER)
        return refused.reason if refused and by_string else form.reason
    # Any token that holds a dash or a Chinese word may be the one that a sentence uses.
    cut = {slot.form.token for slot in missed if slot.form.reason is Skip.OVER_CAP}
    if cut and (draft.target.as_given or cut & draft.target.meant):
        return Skip.OVER_CAP
    if draft.weaker:
        return Skip.WEAKER
    return _gap_in_context(draft, rule) if draft.entry.bias < 0 else None


def _counted_misses(slots: list[Slot]) -> dict[str, float]:
    """By form: the share of a word's counted uses that get through. "Perhaps" and "Kael" begin
    far more sentences and lines than the usual shares suppose."""
    stem = slots[0].stem
    own = [slot for slot in slots if slot.stem is stem and slot.spelling.choice]
    first = {slot.form.text: slot.spelling.choice.token for slot in own if slot.spelling.choice}
    reached = {first[s.form.text] for s in own if s.form.string or not s.form.reason}
    missed = {token: text for text, token in first.items() if token not in reached}
    return {text: stem.starts.get(token, 0.0) for token, text in missed.items()}


def _gap_in_context(draft: Draft, rule: StringRule | None) -> Skip | None:
    """Why the tokens of its usual form may not be the ones that a sentence uses."""
    for slot in draft.slots:
        form = slot.form
        by_text = form.string and rule and not rule.by_tokens
        if not slot.is_usual or not slot.stem.text or by_text or not form.ids:
            continue
        from_the_start = form.route is Route.STRING or form.token == form.ids[0]
        if is_unspaced(form.text):
            if from_the_start and form.route is not Route.WHOLE:
                return Skip.RUNS_TOGETHER
        elif draft.entry.mode is Mode.EXACT and form.text[0].isalpha():
            return Skip.ONE_SPELLING if form.token == form.ids[0] else None
    return None
