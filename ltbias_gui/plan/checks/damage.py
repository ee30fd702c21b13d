"""Biases that land on something else as well."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ltbias_gui.plan.checks.common import about, names, setting_all, tick
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.problem import Action, Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan, Form, Plan, Route, Skip
from ltbias_gui.plan.views import NOTABLE_RATE
from ltbias_gui.profile import Mode, bias_label
from ltbias_gui.text.languages import LANGUAGES, guess_language
from ltbias_gui.text.wording import counted, quoted, rate_text
from ltbias_gui.text.words import visible

_SHOWN_SINGLY = 5
_COSTLY_RATE = 1.0


def collateral(plan: Plan) -> Iterator[Problem]:
    """The costliest tokens one by one, since each is the user's own judgement, then the rest."""
    explainer, ledger = Explainer(plan), plan.routing.ledger
    costly: dict[int, list[EntryPlan]] = defaultdict(list)
    for planned in plan.entries:
        for token in planned.tokens if planned.entry.bias < 0 else ():
            if ledger.cost(token) >= NOTABLE_RATE:
                costly[token].append(planned)
    ranked = sorted(costly, key=lambda token: -ledger.cost(token))
    groups = [[token] for token in ranked[:_SHOWN_SINGLY]] + [ranked[_SHOWN_SINGLY:]]
    for tokens in filter(None, groups):
        owners = [planned for token in tokens for planned in costly[token]]
        most = 4 if len(tokens) == 1 else 1
        words = [hit.word for t in tokens[:8] for hit in islice(explainer.token_hits(t), most)]
        rate = sum(map(ledger.cost, tokens))
        piece = visible(plan.vocabulary.piece(tokens[0]))
        which = f"the token {piece}" if len(tokens) == 1 else f"{len(tokens):,} tokens"
        ticks = tuple(tick(plan, owner, t, on=False) for t in tokens for owner in costly[t])
        yield about(
            owners,
            "collateral",
            Severity.WARNING if ledger.cost(tokens[0]) >= _COSTLY_RATE else Severity.INFO,
            f"Suppressing {names(owners)} with {which} also takes {quoted(words, 7)}: "
            f"{rate_text(rate)} words in 10,000.",
            Fix(f"Untick {piece}" if len(tokens) == 1 else "Untick them", ticks=ticks),
        )


def mid_word(plan: Plan) -> Iterator[Problem]:
    found = [
        (planned, form.token)
        for planned in plan.entries
        if planned.entry.overrides or planned.entry.mode in (Mode.EXACT, Mode.IDS)
        for form in planned.forms
        if form.token is not None and _is_mid_word(plan, form, form.token)
    ]
    if found:
        pieces = quoted(plan.vocabulary.piece(token) for _, token in found)
        owners = [planned for planned, _ in found]
        yield about(
            owners,
            "mid-word",
            Severity.WARNING,
            f"The bias for {names(owners)} lands in the middle of words, on {pieces}. By then the "
            "model has begun the word, so it will misspell it instead of choosing another.",
            Fix("Untick those pieces", ticks=tuple(tick(plan, *item, on=False) for item in found)),
        )


def _is_mid_word(plan: Plan, form: Form, token: int) -> bool:
    lexicon = plan.routing.setting.lexicon
    piece = plan.vocabulary.piece(token)
    if form.route is Route.SKIPPED or not piece[:1].islower():
        return False
    before = plan.vocabulary.decode(form.ids[: form.ids.index(token)])
    inside = lexicon.anywhere[token] - lexicon.at_start[token]
    mostly_inside = inside > max(NOTABLE_RATE, lexicon.at_start[token])
    return before[-1:].isalpha() or (len(form.ids) == 1 and mostly_inside)


def string_collateral(plan: Plan) -> Iterator[Problem]:
    explainer, rule = Explainer(plan), plan.abilities.strings
    trapped, loose = [], []
    for planned in plan.entries:
        for string in planned.strings[:1]:
            hits = explainer.string_hits(string)
            if rule and plan.routing.setting.matcher.is_trap(string, rule):
                trapped.append(planned)
            elif sum(hit.rate or 0 for hit in hits) >= NOTABLE_RATE:
                loose.append((planned, hits[0].word))
    if trapped:
        tokens = plan.routing.setting.matcher.trapped_tokens(trapped[0].strings[0])
        pieces = quoted(plan.vocabulary.piece(token).strip() for token in tokens)
        yield about(
            trapped,
            "short-string",
            Severity.WARNING,
            f"KoboldCpp takes {names(trapped)} for single tokens, and bans every token that "
            f"contains them. The first removes {pieces}.",
            setting_all("Bias the tokens instead", trapped, origin=""),
        )
    if loose:
        owners = [planned for planned, _ in loose]
        closed = {
            planned.entry.key: {"mode": Mode.EXACT, "text": f" {planned.entry.text.strip()} "}
            for planned in owners
        }
        yield about(
            owners,
            "string-collateral",
            Severity.INFO,
            f"A string ban matches inside longer words too, so {names(owners)} also "
            f"stops {quoted(word for _, word in loose)}.",
            Fix("Match between spaces only", changes=closed),
        )


def conflicts(plan: Plan) -> Iterator[Problem]:
    losers = {
        form.token: planned
        for planned in plan.entries
        for form in planned.forms
        if form.reason is Skip.OPPOSED and form.token is not None
    }
    pairs = {}
    for winner in plan.entries if losers else ():
        for token in losers.keys() & winner.tokens:
            pairs[winner.entry.key, losers[token].entry.key] = winner, losers[token], token
    for winner, loser, token in islice(pairs.values(), 50):
        yield about(
            [loser, winner],
            "opposite-signs",
            Severity.WARNING,
            f"“{winner.entry.text}” ({bias_label(winner.entry.bias)}) and “{loser.entry.text}” "
            f"({bias_label(loser.entry.bias)}) pull the token "
            f"{visible(plan.vocabulary.piece(token))} opposite ways. Only the first goes out.",
            setting_all("Switch the second off", [loser], enabled=False),
        )


def protected_named(plan: Plan) -> Iterator[Problem]:
    protection = plan.routing.setting.protection
    naming = [p for p in plan.entries if p.entry.bias < 0 and protection.named_by(p.entry)]
    if naming:
        yield about(
            naming,
            "protected-named",
            Severity.WARNING,
            f"You both protect and suppress {names(naming)}. An entry that names a protected word "
            "wins, so the model will avoid it.",
            setting_all(
                f"Switch off {counted(len(naming), 'entry', 'entries')}", naming, enabled=False
            ),
        )


def no_word_list(plan: Plan) -> Iterator[Problem]:
    lexicon = plan.routing.setting.lexicon
    blind = [planned for planned in plan.entries if not lexicon.covers(planned.entry.text)]
    if blind:
        language = guess_language(planned.entry.text for planned in blind)
        if language in LANGUAGES and language != plan.profile.language:
            fix = Fix(f"Use {LANGUAGES[language]}", settings={"language": language})
        else:
            fix = Fix("Get prompt text", action=Action.PROMPT_TEXT)
        yield about(
            blind,
            "no-word-list",
            Severity.WARNING,
            f"The profile's language has no word list for {names(blind)}, so their collateral is "
            "unknown. The preview lists tokens that are spelt alike instead.",
            fix,
        )


CHECKS = (conflicts, protected_named, mid_word, collateral, string_collateral, no_word_list)
