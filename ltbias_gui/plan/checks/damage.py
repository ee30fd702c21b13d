"""Biases that land on something else as well."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ltbias_gui.plan import common_entries
from ltbias_gui.plan.checks.common import names, setting_all, sparing, switching_off, tip, warning
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.problem import PROMPT_TEXT, Fix, Problem
from ltbias_gui.plan.result import EntryPlan, Form, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.views import NOTABLE_RATE
from ltbias_gui.profile import Entry, Mode, Origin, bias_label
from ltbias_gui.text import english
from ltbias_gui.text.languages import AUTO, OTHER
from ltbias_gui.text.wording import quoted, rate_text
from ltbias_gui.text.words import visible, words_of

_OVER_BUDGET = 1.5
"""Collateral is a warning when overrides or named tokens take it this far past the aim's."""


def collateral(routing: Routing) -> Iterator[Problem]:
    explainer, rate_of = Explainer(routing), routing.ledger.collateral
    owners: dict[int, list[EntryPlan]] = defaultdict(list)
    for planned in routing.plan.entries:
        for token in planned.tokens if planned.entry.bias < 0 else ():
            if rate_of(token) >= NOTABLE_RATE:
                owners[token].append(planned)
    if not owners:
        return
    tokens = sorted(owners, key=rate_of, reverse=True)
    pairs = [(planned, token) for token in tokens for planned in owners[token]]
    entries = [planned for planned, _ in pairs]
    total = sum(map(rate_of, tokens))
    each = 4 if len(tokens) == 1 else 1
    words = []
    for token in tokens[:7]:
        hits = [hit.word for hit in islice(explainer.token_hits(token), 6)]
        words += sorted(hits, key=lambda word: len(word) < 3)[:each]  # "K" says little
    message = (
        f"Suppressing {names(entries)} also takes words such as {quoted(words, 7)}: "
        f"{rate_text(total)} in 10,000."
    )
    over = total > _OVER_BUDGET * routing.ledger.allowance.budget
    fix = sparing(routing, "Spare these words", pairs)
    yield (warning if over else tip)("collateral", entries, message, fix)


def common(routing: Routing) -> Iterator[Problem]:
    plan = routing.plan
    rates = {p.entry.key: sum(common_entries.in_plan(plan, p).values()) for p in plan.entries}
    found = [planned for planned in plan.entries if rates[planned.entry.key]]
    if found := sorted(found, key=lambda planned: -rates[planned.entry.key]):
        message = common_entries.warning({p.entry.text: rates[p.entry.key] for p in found})
        yield warning("common-entry", found, message, switching_off(found))


def mid_word(routing: Routing) -> Iterator[Problem]:
    found = [
        (planned, form.token)
        for planned in routing.plan.entries
        if planned.entry.overrides or planned.entry.mode in (Mode.EXACT, Mode.IDS)
        if planned.entry.text not in routing.plan.labels
        for form in planned.forms
        if form.token is not None and _is_mid_word(routing, form, form.token)
    ]
    if found:
        pieces = quoted(routing.setting.vocabulary.piece(token) for _, token in found)
        owners = [planned for planned, _ in found]
        message = (
            f"The bias for {names(owners)} lands in the middle of words, on {pieces}. By then the "
            "model has begun the word, so it will misspell it instead of choosing another."
        )
        yield warning("mid-word", owners, message, sparing(routing, "Untick those pieces", found))


def _is_mid_word(routing: Routing, form: Form, token: int) -> bool:
    lexicon = routing.setting.lexicon
    piece = routing.setting.vocabulary.piece(token)
    if form.route is Route.SKIPPED or not piece[:1].islower():
        return False
    before = routing.setting.vocabulary.decode(form.ids[: form.ids.index(token)])
    inside = lexicon.anywhere[token] - lexicon.at_start[token]
    mostly_inside = inside > max(NOTABLE_RATE, lexicon.at_start[token])
    return before[-1:].isalpha() or (len(form.ids) == 1 and mostly_inside)


def string_collateral(routing: Routing) -> Iterator[Problem]:
    explainer, rule = Explainer(routing), routing.plan.abilities.strings
    trapped, loose = [], []
    for planned in routing.plan.entries:
        for string in planned.strings[:1]:
            hits = explainer.string_hits(string)
            if rule and routing.setting.string_bans.is_trap(string, rule):
                trapped.append(planned)
            elif (rate := sum(hit.rate or 0 for hit in hits)) >= NOTABLE_RATE and not _is_a_stem(
                planned.entry, rate
            ):
                loose.append((planned, hits[0].word))
    if trapped:
        tokens = routing.setting.string_bans.trapped_tokens(trapped[0].strings[0])
        pieces = quoted(routing.setting.vocabulary.piece(token).strip() for token in tokens)
        message = (
            f"KoboldCpp takes {names(trapped)} for single tokens, and bans every token that "
            f"contains them. The first removes {pieces}."
        )
        fix = setting_all("Bias the tokens instead", trapped, origin=Origin.NONE)
        yield warning("short-string", trapped, message, fix)
    if loose:
        owners = [planned for planned, _ in loose]
        closed = {
            planned.entry.key: {"mode": Mode.EXACT, "text": f" {planned.entry.text.strip()} "}
            for planned in owners
            if planned.entry.mode is not Mode.PATTERN and not planned.entry.inflect
        }
        message = (
            f"A string ban matches inside longer words too, so {names(owners)} also "
            f"stops {quoted(word for _, word in loose)}."
        )
        fix = Fix("Match between spaces only", changes=closed) if closed else switching_off(owners)
        yield tip("string-collateral", owners, message, fix)


def _is_a_stem(entry: Entry, longer: float) -> bool:
    """Whether it is cut short on purpose, as "mischie" is. `longer` is the rate of what it begins
    or stands in, which for a stem in a list of string bans is far above its own."""
    words = words_of(entry.text)
    if not words or not entry.text.isascii():
        return False
    own = english.phrase_rate(words) if len(words) > 1 else english.word_rate(words[0])
    rarely_alone = entry.origin == Origin.STRING_BAN and own < longer / 10
    return rarely_alone or not english.knows(words[-1])


def conflicts(routing: Routing) -> Iterator[Problem]:
    losers = {
        form.token: planned
        for planned in routing.plan.entries
        for form in planned.forms
        if form.reason is Skip.OPPOSED and form.token is not None
    }
    clashes = (
        (winner, losers[token], token)
        for winner in routing.plan.entries
        for token in losers.keys() & winner.tokens
    )
    if clash := next(clashes, None):
        winner, loser, token = clash
        lost = list({planned.entry.key: planned for planned in losers.values()}.values())
        message = (
            f"“{winner.entry.text}” ({bias_label(winner.entry.bias)}) and “{loser.entry.text}” "
            f"({bias_label(loser.entry.bias)}) pull the token "
            f"{visible(routing.setting.vocabulary.piece(token))} opposite ways, and only one bias "
            f"can go out. So it is lost for {names(lost)}."
        )
        yield warning("opposite-signs", [*lost, winner], message, switching_off(lost))


def protected_named(routing: Routing) -> Iterator[Problem]:
    protection = routing.setting.protection
    naming = [p for p in routing.plan.entries if p.entry.bias < 0 and protection.named_by(p.entry)]
    if naming:
        message = (
            f"You both protect and suppress {names(naming)}. An entry that names a protected word "
            "wins, so the model will avoid it."
        )
        yield warning("protected-named", naming, message, switching_off(naming))


def no_word_list(routing: Routing) -> Iterator[Problem]:
    blind = [
        planned
        for planned in routing.plan.entries
        if planned.collateral is None or planned.reason is Skip.UNKNOWN_COST
    ]
    if blind:
        fix = PROMPT_TEXT
        if routing.plan.profile.language == OTHER:
            fix = Fix("Tell the language from the entries", settings={"language": AUTO})
        message = (
            f"There is no word list for {names(blind)}, so their collateral is unknown. The "
            "preview lists tokens that are spelt alike instead."
        )
        yield warning("no-word-list", blind, message, fix)


CHECKS = (common, conflicts, protected_named, mid_word, collateral, string_collateral, no_word_list)
