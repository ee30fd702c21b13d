"""Name the words behind a plan's numbers."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from ltbias_gui.plan.result import EntryPlan, Form, Plan, Route, Skip
from ltbias_gui.plan.views import Chip, EntryView, FormView, Hit, Row
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import fold, is_whole_text, visible, words_of

_PROMPT = "Ask for it in prompt text instead."
_STRING_OR_PROMPT = "Use a server with string bans, such as KoboldCpp, or prompt text."
_ADVICE = {
    Skip.COSTLY: "Tick it to accept that, or choose a stronger aim.",
    Skip.RARE: "Tick it if your model writes it.",
    Skip.BUDGET: "Tick it, or choose a stronger aim.",
    Skip.NO_KEY_WORD: _STRING_OR_PROMPT,
    Skip.SHARED_BYTES: _STRING_OR_PROMPT,
    Skip.PUNCTUATION: _STRING_OR_PROMPT,
    Skip.UNKNOWN_COST: "Set the profile's language, or tick it to accept the risk.",
    Skip.NOT_FOR_BOOST: _PROMPT,
    Skip.OVER_CAP: "Tick it to put it first, or switch off entries that matter less.",
    Skip.OVER_STRING_CAP: "Switch off entries that matter less.",
    Skip.OPPOSED: "Switch one of the two off.",
    Skip.BANS_ONLY: "Make it a ban, or choose another destination.",
    Skip.FOREIGN_ID: "Turn the ids back into text.",
    Skip.MACRO: "Write the name itself.",
    Skip.NO_IDS: _PROMPT,
}
_LOCKED = frozenset(
    {Skip.PROTECTED, Skip.NO_IDS, Skip.BANS_ONLY, Skip.SPECIAL, Skip.OPPOSED, Skip.NO_SUCH_ID}
)
_MOST_HITS = 40
_SAFE_WORDS_SEARCHED = 300


class Explainer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._setting = plan.routing.setting
        self._own = plan.routing.ledger

    def token_hits(self, token: int, planned: EntryPlan | None = None) -> Iterator[Hit]:
        """The other words that contain the token, commonest first."""
        boosted = words_of(" ".join(planned.stems)) if planned and planned.entry.bias > 0 else ()
        piece = self._plan.vocabulary.piece(token).strip()
        for word, rate in self._setting.lexicon.words_with(token):
            if (folded := fold(word)) not in self._own and folded not in boosted:
                starts = folded.startswith(fold(piece))  # then the token shows which case is hit
                yield Hit(piece + word[len(piece) :] if starts else word, rate)

    def string_hits(self, string: str) -> list[Hit]:
        rule = self._setting.abilities.strings
        return self._setting.matcher.collateral(string, rule, self._own) if rule else []

    def hits(self, planned: EntryPlan, most: int) -> list[Hit]:
        """All that goes with the tokens and strings that are sent for an entry."""
        found = [hit for string in planned.strings for hit in self.string_hits(string)[:most]]
        for token in planned.tokens:
            if self._own.cost(token) > 1e-9:
                found += islice(self.token_hits(token, planned), most)
        rates: dict[str, float] = {}
        for word, rate in found:
            rates[word] = rates.get(word, 0) + (rate or 0)
        return sorted(map(Hit._make, rates.items()), key=lambda hit: -(hit.rate or 0))[:most]

    def row(self, planned: EntryPlan) -> Row:
        pieces = [f"“{string}”" for string in planned.strings[:1]]
        pieces += [visible(self._plan.vocabulary.piece(token)) for token in planned.tokens[:3]]
        if more := len(planned.strings) + len(planned.tokens) - len(pieces):
            pieces.append(f"+{more:,}")
        sent = [form for form in planned.forms if form.route is not Route.SKIPPED]
        rate = sum(
            {form.string if form.token is None else form.token: form.rate for form in sent}.values()
        )
        landed = sum(form.share for form in sent) / (sum(f.share for f in planned.forms) or 1)
        told = planned.status, planned.status.label, planned.entry.text
        if not sent:
            return Row("skipped", "", 0.0, 0.0, *told)
        if not self._setting.lexicon.covers(planned.entry.text):
            return Row("  ".join(pieces), "unknown", 0.0, landed, *told)
        words = ", ".join(hit.word for hit in self.hits(planned, 3))
        return Row("  ".join(pieces), words or "none", rate if words else 0.0, landed, *told)

    def entry(self, planned: EntryPlan, most_forms: int | None = None) -> EntryView:
        """With `most_forms`, only the first gets its safe words, which are slow to find."""
        forms = tuple(
            self._form(planned, form, with_safe=number == 0 or most_forms is None)
            for number, form in enumerate(planned.forms[:most_forms])
        )
        entry = planned.entry
        hidden = len(planned.forms) - len(forms)
        sentence = f"Not stopped, because {planned.reason}." if planned.reason else "Stopped."
        innocent = tuple(self.hits(planned, _MOST_HITS))
        return EntryView(entry.key, entry.text, forms, hidden, planned.status, sentence, innocent)

    def _form(self, planned: EntryPlan, form: Form, *, with_safe: bool) -> FormView:
        lexicon, piece = self._setting.lexicon, self._plan.vocabulary.piece
        known = lexicon.covers(form.text)
        safe: tuple[str, ...] = ()
        kin: tuple[str, ...] = ()
        if not known:
            hits = self._tokens_holding(form)
        elif form.token is None:
            hits = self.string_hits(form.string)[:_MOST_HITS] if form.string else []
        else:
            hits = list(islice(self.token_hits(form.token, planned), _MOST_HITS))
            safe = self._safe(form.token) if with_safe else ()
            kin = self._kin(form.token, planned)
        biased = None if form.route is Route.SKIPPED else form.token
        shown = zip(form.ids, self._shown_pieces(form.ids), strict=True)
        return FormView(
            text=form.text,
            chips=tuple(Chip(token, piece(token), token == biased, text) for token, text in shown),
            route=form.route,
            token=form.token,
            string=form.string,
            reason=self._reason(planned, form),
            advice=self._advice(planned, form),
            collateral=tuple(hits),
            rate=(form.rate if hits else 0.0) if known else None,
            safe=safe,
            kin=kin,
            locked=form.token is None or form.reason in _LOCKED,
        )

    def _shown_pieces(self, ids: tuple[int, ...]) -> Iterator[str]:
        vocabulary = self._plan.vocabulary
        text = b"".join(vocabulary.tokens[token] for token in ids).decode(errors="surrogateescape")
        ends = list(accumulate(len(each.encode(errors="surrogateescape")) for each in text))
        start = 0
        for token in ids:
            end = start + len(vocabulary.tokens[token])
            touched = text[bisect_right(ends, start) : bisect_left(ends, end) + 1]
            partial = not is_whole_text(vocabulary.tokens[token]) and touched.isprintable()
            yield f"part of {visible(touched)}" if partial else visible(vocabulary.piece(token))
            start = end

    def _reason(self, planned: EntryPlan, form: Form) -> str:
        if form.reason is Skip.PROTECTED:
            protection = self._setting.protection
            if form.token is None:
                words = protection.hit_by_string(form.string, planned.entry)
            else:
                words = protection.hit_by_token(form.token, planned.entry)
            return f"it would hit the protected {quoted(words)}"
        if form.reason is Skip.TRAP:
            tokens = self._setting.matcher.trapped_tokens(form.string)
            pieces = [self._plan.vocabulary.piece(token).strip() for token in tokens]
            return (
                f"{form.reason}: {counted(len(tokens), 'token')}, such as {quoted(pieces[:5], 5)}"
            )
        return form.reason or ""

    def _advice(self, planned: EntryPlan, form: Form) -> str:
        if form.reason is None or not form.share:
            return ""
        if form.token in self._plan.biases and form.reason is not Skip.OPPOSED:
            return "Another entry still biases this token."
        if form.reason in (Skip.NO_KEY_WORD, Skip.SHARED_BYTES, Skip.PUNCTUATION):
            if planned.entry.bias > 0 or planned.forms[-1].string:
                return _PROMPT
            if self._setting.abilities.strings:
                return "Set it to “ban” and it goes out as a string ban."
        return _ADVICE.get(form.reason, "")

    def _safe(self, token: int) -> tuple[str, ...]:
        lexicon = self._setting.lexicon
        letters = fold(self._plan.vocabulary.piece(token).strip())
        alike = islice(lexicon.spelt_with(letters, start=True, end=False), _SAFE_WORDS_SEARCHED)
        spared = (
            word
            for word, _ in alike
            if fold(word) != letters
            and fold(word) not in self._own  # a listed word that escapes isn't safe
            and all(other != token for other, _, _ in lexicon.tokens_of(fold(word)))
        )
        return tuple(islice(spared, 5))

    def _kin(self, token: int, planned: EntryPlan) -> tuple[str, ...]:
        named = words_of(" ".join(planned.stems))
        commonest = islice(self._setting.lexicon.words_with(token), _MOST_HITS)
        kin = (word for word, _ in commonest if fold(word) in self._own and fold(word) not in named)
        return tuple(islice(kin, 5))

    def _tokens_holding(self, form: Form) -> list[Hit]:
        """Without a word list, the vocabulary is the best sign of what else is spelt this way."""
        vocabulary = self._plan.vocabulary
        needle = form.string.encode() if form.token is None else vocabulary.tokens[form.token]
        holding = (t for t in vocabulary.tokens if needle in t and t != needle and is_whole_text(t))
        return [Hit(token.decode(), None) for token in islice(holding, _MOST_HITS if needle else 0)]
