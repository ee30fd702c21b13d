"""Name the words behind a plan's numbers."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan import common_entries, sentences
from ltbias_gui.plan.ledger import NEGLIGIBLE
from ltbias_gui.plan.problem import PROMPT_TEXT, Fix
from ltbias_gui.plan.result import FINAL, TOO_COSTLY, EntryPlan, Form, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Route, Status
from ltbias_gui.plan.views import Chip, EntryView, FormView, Hit, Row
from ltbias_gui.profile import BAN, STRING_BAN_BIAS, Entry, Mode, Override
from ltbias_gui.text import english, patterns, spellings
from ltbias_gui.text.wording import counted, quoted, rate_text
from ltbias_gui.text.words import WORD, fold, is_unspaced, is_whole_text, visible, words_of

_LOCKED = frozenset({*FINAL, Skip.OPPOSED, Skip.NO_SUCH_ID})
_MILD = -2.0
_MOST_HITS = 40
_MOST_PIECES = 12
_SAFE_WORDS_SEARCHED = 300


class Explainer:
    def __init__(self, routing: Routing, *, relay: Fix | None = None) -> None:
        """`relay` puts the relay in front of the destination, where the user could do that."""
        self._routing = routing
        self._setting = routing.setting
        self._ledger = routing.ledger
        self._piece = routing.setting.vocabulary.piece
        self._relay = relay

    def token_hits(self, token: int, planned: EntryPlan | None = None) -> Iterator[Hit]:
        """The other words that contain the token, commonest first."""
        if self._ledger.is_meant(token):
            return
        boosted = words_of(" ".join(planned.stems)) if planned and planned.entry.bias > 0 else ()
        piece, named = self._piece(token).strip(), False
        for word, rate in self._setting.lexicon.words_with(token):
            if (folded := fold(word)) not in self._ledger and folded not in boosted:
                starts = folded.startswith(fold(piece))  # then the token shows which case is hit
                yield Hit(piece + word[len(piece) :] if starts else word, rate)
                named = True
        if not named and not boosted and (rate := self._ledger.collateral(token)) >= NEGLIGIBLE:
            yield Hit(f"{piece}…", rate)

    def string_hits(self, string: str) -> list[Hit]:
        rule = self._setting.abilities.strings
        return self._setting.string_bans.collateral(string, rule, self._ledger) if rule else []

    def hits(self, planned: EntryPlan, most: int) -> list[Hit]:
        """All that goes with the tokens and strings that are sent for an entry."""
        found = [hit for string in planned.strings for hit in self.string_hits(string)[:most]]
        for token in planned.tokens:
            if self._ledger.collateral(token) > 1e-9:
                found += islice(self.token_hits(token, planned), most)
        return _merged(found, most)

    def would_hit(self, planned: EntryPlan, most: int) -> list[Hit]:
        """For an entry that sends no id: what a bias on each of its tokens, as a frontend sends
        it, would hit besides the entry."""
        if planned.tokens or planned.entry.bias > 0:
            return []
        ids = self._usual_ids(planned.entry, planned.forms[0])
        words = words_of(planned.entry.text)
        own = english.relatives(words[0]) if len(words) == 1 else set()
        words_with = self._setting.lexicon.words_with
        hits = [Hit(*hit) for token in set(ids) for hit in islice(words_with(token), most + 1)]
        return _merged((hit for hit in hits if fold(hit.word) not in own), most)

    def _usual_ids(self, entry: Entry, usual: Form | None = None) -> tuple[int, ...]:
        """The entry's tokens in mid-sentence; for a pattern, those of a text that it matches."""
        if usual and usual.ids:
            return usual.ids
        vocabulary, text = self._setting.vocabulary, entry.text
        if entry.mode is Mode.IDS:
            return () if usual else tuple(filter(vocabulary.bytes_of, entry.ids))
        if entry.mode is Mode.PATTERN:
            with suppress(LtbiasError):
                text = next(iter(patterns.parse(text).examples), text)
        if entry.mode in (Mode.WORD, Mode.PATTERN):
            text = next(iter(spellings.forms(text.strip() or text)))
        return tuple(vocabulary.encode(text))

    def row_when_off(self, entry: Entry) -> Row:
        pieces = self._shown_pieces(self._usual_ids(entry)[:_MOST_PIECES])
        return Row(entry.text, pieces=tuple(pieces))

    def sends(self, planned: EntryPlan) -> str:
        """The first few tokens and strings that go out."""
        text = fold(planned.entry.text)
        shown = [f"“{s}”" if fold(s) != text else "string ban" for s in planned.strings[:1]]
        shown += [visible(self._piece(token)) for token in planned.tokens[:3]]
        if more := len(planned.strings) + len(planned.tokens) - len(shown):
            shown.append(f"+{more:,}")
        if not shown and planned.status is not Status.NO_EFFECT:
            shown.append(planned.forms[0].route.value)
        return "  ".join(shown)

    def row(self, planned: EntryPlan) -> Row:
        words = ", ".join(hit.word for hit in self.hits(planned, 3)) if planned.collateral else ""
        ids = self._usual_ids(planned.entry, planned.forms[0])[:_MOST_PIECES]
        if not planned.stems:  # it names tokens, and each is a form of its own
            ids = planned.tokens[:_MOST_PIECES] or ids
        return Row(
            text=planned.entry.text,
            status=planned.status,
            note=sentences.note(planned, relay=bool(self._relay)),
            collateral="unknown" if planned.collateral is None else words,
            rate=(planned.collateral or 0.0) if words else 0.0,
            pieces=tuple(self._shown_pieces(ids)),
            biased=tuple(place for place, token in enumerate(ids) if token in planned.tokens),
            would_hit=", ".join(hit.word for hit in self.would_hit(planned, 3)),
            reach=planned.reach,
            everyday=bool(common_entries.in_plan(self._routing.plan, planned)),
        )

    def entry(self, planned: EntryPlan, most_forms: int | None = None) -> EntryView:
        """With `most_forms`, only the first gets its safe words, which are slow to find."""
        entry = planned.entry
        forms = tuple(
            self._form(planned, form, with_safe=number == 0 or most_forms is None)
            for number, form in enumerate(planned.forms[:most_forms])
        )
        innocent = tuple(self.hits(planned, _MOST_HITS))
        failing = next((form for form in planned.forms if form.reason is planned.reason), None)
        because = self._reason(planned, failing) if failing else planned.reason or ""
        has_examples = entry.mode is Mode.PATTERN and planned.reason is not Skip.BAD_PATTERN
        everyday = sum(common_entries.in_plan(self._routing.plan, planned).values())
        return EntryView(
            key=entry.key,
            text=entry.text,
            forms=forms,
            hidden=len(planned.forms) - len(forms),
            status=planned.status,
            sentence=sentences.outcome(
                planned, self._piece, because, innocent, relay=bool(self._relay)
            ),
            innocent=innocent,
            offers=() if planned.status is Status.WORKS else tuple(self._offers(planned)),
            examples=patterns.parse(entry.text).examples if has_examples else (),
            would_hit=tuple(self.would_hit(planned, _MOST_HITS)),
            warning=common_entries.warning({entry.text: everyday}) if everyday else "",
        )

    def _offers(self, planned: EntryPlan) -> Iterator[Fix]:
        entry = planned.entry
        if planned.reason in (Skip.ONLY_ASKED, Skip.NOT_ASKED):
            return
        if STRING_BAN_BIAS < entry.bias < 0 and self._routing.if_it_works(replace(entry, bias=BAN)):
            yield Fix("Stop it completely", changes={entry.key: {"bias": BAN}})
        if planned.relay_would_help and self._relay:
            yield self._relay
        elif planned.status is Status.NO_EFFECT and planned.stems:
            yield PROMPT_TEXT
        usual = planned.forms[0]
        if usual.token is not None and usual.reason in TOO_COSTLY:
            override = Override(usual.token, self._piece(usual.token), on=True)
            words = quoted((hit.word for hit in islice(self.token_hits(usual.token), 2)), 2)
            label = f"Do it anyway, taking {words} too ({rate_text(usual.rate)} in 10,000 words)"
            yield Fix(label, overrides=((entry.key, override),))
        elif usual.reason is Skip.NO_KEY_WORD and entry.bias < 0:
            yield from self._milder_word(usual)

    def _milder_word(self, usual: Form) -> Iterator[Fix]:
        """The phrase's rarest word, which can at least be made rarer everywhere."""
        lexicon, words = self._setting.lexicon, WORD.findall(usual.text)
        if is_unspaced(usual.text):
            words = [piece for piece in map(self._piece, usual.ids) if lexicon.rate(piece)]
        rates = {w: max(lexicon.rate(fold(w)), lexicon.in_running_text(w)) for w in words}
        for word in sorted(rates, key=rates.__getitem__)[:1]:
            mild = Entry(word, _MILD)
            if not self._ledger.names(fold(word)) and (planned := self._routing.if_it_works(mild)):
                uses = rate_text(rates[word] + (planned.collateral or 0))
                yield Fix(f"Make “{word}” rarer everywhere ({uses} in 10,000 words)", add=(mild,))

    def _form(self, planned: EntryPlan, form: Form, *, with_safe: bool) -> FormView:
        known = self._setting.lexicon.covers(form.text)
        safe: tuple[str, ...] = ()
        if not known:
            hits = self._tokens_holding(form)
        elif form.token is None:
            hits = self.string_hits(form.string)[:_MOST_HITS] if form.string else []
        else:
            hits = list(islice(self.token_hits(form.token, planned), _MOST_HITS))
            safe = self._safe(form.token) if with_safe else ()
        biased = None if form.route is Route.SKIPPED else form.token
        ids = self._usual_ids(planned.entry, form) if form is planned.forms[0] else form.ids
        shown = zip(ids, self._shown_pieces(ids), strict=True)
        return FormView(
            text=form.text,
            chips=tuple(Chip(id_, self._piece(id_), id_ == biased, text) for id_, text in shown),
            route=form.route,
            token=form.token,
            string=form.string,
            reason=self._reason(planned, form),
            collateral=tuple(hits),
            rate=(form.rate if hits else 0.0) if known else None,
            safe=safe,
            locked=form.token is None or form.reason in _LOCKED,
        )

    def _shown_pieces(self, ids: tuple[int, ...]) -> Iterator[str]:
        tokens = self._setting.vocabulary.tokens
        if all(tokens[token].isascii() for token in ids):
            yield from (visible(self._piece(token)) for token in ids)
            return
        text = b"".join(tokens[token] for token in ids).decode(errors="surrogateescape")
        ends = list(accumulate(len(each.encode(errors="surrogateescape")) for each in text))
        start = 0
        for token in ids:
            end = start + len(tokens[token])
            touched = text[bisect_right(ends, start) : bisect_left(ends, end) + 1]
            partial = not is_whole_text(tokens[token]) and touched.isprintable()
            yield f"part of {visible(touched)}" if partial else visible(self._piece(token))
            start = end

    def _reason(self, planned: EntryPlan, form: Form) -> str:
        setting = self._setting
        if form.reason is Skip.PROTECTED:
            if form.token is None:
                words = setting.protection.hit_by_string(form.string, planned.entry)
            else:
                words = setting.protection.hit_by_token(form.token, planned.entry)
            return f"it would hit the protected {quoted(islice(words, 4))}"
        if form.reason is Skip.EVERYDAY and form.token is not None:
            return (
                f"it would take the everyday {quoted(self._ledger.everyday_words(form.token), 2)}"
            )
        if form.reason is Skip.TRAP:
            tokens = setting.string_bans.trapped_tokens(form.string)
            pieces = quoted((self._piece(token).strip() for token in tokens[:5]), 5)
            return f"{form.reason}: {counted(len(tokens), 'token')}, such as {pieces}"
        return form.reason or ""

    def _safe(self, token: int) -> tuple[str, ...]:
        lexicon = self._setting.lexicon
        letters = fold(self._piece(token).strip())
        alike = islice(lexicon.spelt_with(letters, start=True, end=False), _SAFE_WORDS_SEARCHED)
        spared = (
            word
            for word, _ in alike
            if fold(word) != letters
            and fold(word) not in self._ledger  # a listed word that escapes isn't safe
            and all(other != token for other, _, _ in lexicon.tokens_of(fold(word)))
        )
        return tuple(islice(spared, 5))

    def _tokens_holding(self, form: Form) -> list[Hit]:
        """Without a word list, the vocabulary is the best sign of what else is spelt this way."""
        tokens = self._setting.vocabulary.tokens
        if form.token is not None and self._ledger.is_meant(form.token):
            return []
        needle = form.string.encode() if form.token is None else tokens[form.token]
        holding = (t for t in tokens if needle in t and t != needle and is_whole_text(t))
        return [Hit(token.decode(), None) for token in islice(holding, _MOST_HITS if needle else 0)]


def _merged(hits: Iterable[Hit], most: int) -> list[Hit]:
    """Each word once, commonest first."""
    merged: dict[str, Hit] = {}
    for word, rate in hits:
        first = merged.get(fold(word), Hit(word, 0))
        merged[fold(word)] = Hit(first.word, (first.rate or 0) + (rate or 0))
    return sorted(merged.values(), key=lambda hit: -(hit.rate or 0))[:most]
