"""All problems of a profile."""

from __future__ import annotations

from collections.abc import Iterator

from ltbias_gui.library import chat_counts
from ltbias_gui.library.delivery import linking
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.lists import pack_updates
from ltbias_gui.library.profiles import tidying
from ltbias_gui.library.profiles.editing import ids_as_text
from ltbias_gui.library.status import forecast
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.checks import boosts, damage, gaps, upkeep
from ltbias_gui.plan.checks.shortfalls import shortfalls
from ltbias_gui.plan.problem import PROMPT_TEXT, REPAIR, Action, Fix, Problem, Severity
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.text.wording import quoted
from ltbias_gui.vocab import Vocabulary

_CHECKS = (*damage.CHECKS, *boosts.CHECKS, *gaps.CHECKS, *upkeep.CHECKS)


def problems(workspace: Workspace, profile: Profile) -> list[Problem]:
    """Worst first, and one for each cause."""
    routing = forecast.routing(workspace, profile)
    plan = routing.plan
    found = [*_setup(workspace, profile, plan), *_includes(workspace, profile)]
    if plan.abilities.prompts or not destination_of(profile).ignores_bias:
        found += shortfalls(routing, relay=forecast.relay_offer(profile))
    if plan.vocabulary:
        found += _ids(workspace, plan, plan.vocabulary)
    found += (problem for check in _CHECKS for problem in check(routing))
    found += pack_updates.offers(profile)
    found += _untidy(workspace, profile, plan)
    order = list(Severity)
    return sorted(found, key=lambda problem: order.index(problem.severity))


def _setup(workspace: Workspace, profile: Profile, plan: Plan) -> Iterator[Problem]:
    destination, model = destination_of(profile), workspace.library.target(profile).model
    if plan.abilities.prompts:
        yield from _no_bias(workspace, profile, plan)
    elif destination.ignores_bias:
        fix = forecast.relay_offer(profile) or PROMPT_TEXT
        yield Problem("bias-ignored", Severity.ERROR, destination.ignores_bias, fix)
    if not plan.abilities.takes_ids:
        return
    on_text_alone = plan.vocabulary is None and plan.abilities.rewinds
    needless = on_text_alone and not any(p.reason is Skip.NO_TOKENIZER for p in plan.entries)
    for problem in workspace.verdict(profile, plan).problems():
        yield problem._replace(severity=Severity.INFO) if needless else problem
    if model.warning and (model.takes_bias or model.vocabulary or plan.vocabulary) and not needless:
        yield Problem("model-ignores-bias", Severity.WARNING, model.warning, PROMPT_TEXT)


def _no_bias(workspace: Workspace, profile: Profile, plan: Plan) -> Iterator[Problem]:
    """It is an error only while nothing but an export, which would be refused, carries the list."""
    destination, fix = destination_of(profile), forecast.last_resort(profile)
    if not destination.for_play or any(planned.repaired for planned in plan.entries):
        return
    is_linked = fix is REPAIR and bool(linking.links(workspace.library))
    if destination.ignores_bias and not is_linked:
        yield Problem("bias-ignored", Severity.ERROR, destination.ignores_bias, fix)
        return
    message = (
        f"{profile.model or 'This model'} takes no logit bias here, so your entries are only asked "
        "for in the prompt."
    )
    yield Problem("model-ignores-bias", Severity.WARNING, message, fix)


def _includes(workspace: Workspace, profile: Profile) -> Iterator[Problem]:
    if missing := workspace.library.inheritance(profile).missing:
        message = " ".join(workspace.library.missing_includes(profile))
        includes = tuple(key for key in profile.includes if key not in missing)
        fix = Fix("Stop including it", settings={"includes": includes})
        yield Problem("include-missing", Severity.WARNING, message, fix)


def _untidy(workspace: Workspace, profile: Profile, plan: Plan) -> Iterator[Problem]:
    chats = chat_counts.load(workspace.library.home, profile.chat_counts)
    for reason, found in tidying.by_reason(tidying.suggestions(profile, plan, chats)).items():
        keys = tuple(entry.key for each in found for entry in each.entries)
        fix = Fix("Tidy up…", action=Action.TIDY)
        yield Problem(reason.value, Severity.INFO, tidying.summary(reason, found), fix, keys)


def _ids(workspace: Workspace, plan: Plan, vocabulary: Vocabulary) -> Iterator[Problem]:
    vocabularies = workspace.library.vocabularies
    foreign = [p.entry for p in plan.entries if p.forms[0].reason is Skip.FOREIGN_ID]
    for key in dict.fromkeys(entry.vocabulary for entry in foreign):
        entries = [entry for entry in foreign if entry.vocabulary == key]
        keys = tuple(entry.key for entry in entries)
        fix = Fix("Remove them", remove=keys)
        if vocabularies.available(key):
            source = vocabularies.read(key)
            texts = [new for entry in entries for new in ids_as_text(entry, source)]
            if any(entry.mode is not Mode.IDS for entry in texts):
                fix = Fix("Turn them into text", remove=keys, add=tuple(texts))
        message = (
            f"The ids {quoted(entry.text for entry in entries)} come from {vocabularies.label(key)}"
            f" and mean other tokens in {vocabulary.label}, so they are left out."
        )
        yield Problem("foreign-ids", Severity.ERROR, message, fix, keys)
    unnamed = [p for p in plan.entries if p.entry.mode is Mode.IDS and not p.entry.vocabulary]
    if unnamed:
        pieces = quoted(form.text for planned in unnamed for form in planned.forms if form.ids)
        message = (
            f"Nothing says which model the ids {quoted(p.entry.text for p in unnamed)} were made "
            f"for. On {vocabulary.label} they hit {pieces or 'nothing'}."
        )
        fix = Fix("Find their tokenizer…", action=Action.NAME_IDS)
        keys = tuple(planned.entry.key for planned in unnamed)
        yield Problem("ids-unverified", Severity.WARNING, message, fix, keys)
