"""All problems of a profile, and the headline that sums it up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ltbias_gui.formats.destinations import Frontend
from ltbias_gui.library import chat_counts
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.profiles import tidying
from ltbias_gui.library.profiles.editing import ids_as_text
from ltbias_gui.library.status.views import Headline as Headline
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan import common_entries
from ltbias_gui.plan.checks import boosts, damage, gaps, upkeep
from ltbias_gui.plan.checks.shortfalls import shortfalls
from ltbias_gui.plan.problem import PROMPT_TEXT, RELAY, Action, Fix, Problem, Severity
from ltbias_gui.plan.result import Plan, Skip, Status
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.text.wording import counted, quoted, rate_text
from ltbias_gui.vocab import Vocabulary

_CHECKS = (*damage.CHECKS, *boosts.CHECKS, *gaps.CHECKS, *upkeep.CHECKS)


def relay_is_an_option(profile: Profile) -> bool:
    """It is not suggested for a paid API, where each rewind bills the prompt again."""
    destination = destination_of(profile)
    paid = destination.server is not None and destination.server.paid
    return destination.for_play and destination.frontend is not Frontend.RELAY and not paid


def problems(workspace: Workspace, profile: Profile) -> list[Problem]:
    """Worst first, and one for each cause."""
    routing = workspace.routing(profile)
    plan = routing.plan
    found = [*_setup(workspace, profile, plan), *_includes(workspace, profile)]
    if not destination_of(profile).ignores_bias:
        found += shortfalls(routing, relay=relay_is_an_option(profile))
    if plan.vocabulary:
        found += _ids(workspace, plan, plan.vocabulary)
    found += (problem for check in _CHECKS for problem in check(routing))
    found += _untidy(workspace, profile, plan)
    order = list(Severity)
    return sorted(found, key=lambda problem: order.index(problem.severity))


def reminders(workspace: Workspace, profile: Profile) -> list[Problem]:
    """What holds for nearly every list. The window has better places to say it."""
    return list(gaps.reminders(workspace.routing(profile)))


def headline(plan: Plan, found: Sequence[Problem]) -> Headline:
    """How many entries work, at what collateral, and what would help most."""
    by_code = {problem.code: problem for problem in found}
    working = sum(planned.status is Status.WORKS for planned in plan.entries)
    text = _tally(plan, working)
    if problem := by_code.get(TokenizerMatch.MISMATCH):
        return Headline(problem.message.partition("\n")[0], problem.severity, problem.fix)
    if problem := by_code.get("bias-ignored") or by_code.get("model-ignores-bias"):
        return Headline(f"{text} {_first_sentence(problem)}", problem.severity, problem.fix)
    if problem := by_code.get(TokenizerMatch.MISSING) or by_code.get(TokenizerMatch.UNVERIFIED):
        if waiting := sum(planned.reason is Skip.NO_TOKENIZER for planned in plan.entries):
            need = f"{waiting:,} {'needs' if waiting == 1 else 'need'} the model's tokenizer."
            return Headline(f"{text} {need}", Severity.WARNING, problem.fix)
        if problem.severity is not Severity.INFO:
            return Headline(f"{text} {_first_sentence(problem)}", Severity.WARNING, problem.fix)
    serious = [problem for problem in found if problem.severity is not Severity.INFO]
    if serious and serious[0].severity is Severity.ERROR:
        return Headline(f"{text} {serious[0].message}", Severity.ERROR, serious[0].fix)
    total = len(plan.entries)
    severity = Severity.WARNING if working < total / 2 else Severity.INFO
    helped = sum(planned.relay_would_help for planned in plan.entries)
    if helped and relay_is_an_option(plan.profile):
        then = f"all {total:,}" if working + helped == total else f"{working + helped:,}"
        then = {"all 1": "it", "all 2": "both"}.get(then, then)
        return Headline(f"{text} With the relay, {then} would work.", severity, RELAY)
    if helped and destination_of(plan.profile).for_play:
        return Headline(f"{text} Prompt text can ask for the rest.", severity, PROMPT_TEXT)
    if serious:
        look = f"{counted(len(serious), 'problem needs', 'problems need')} a look."
        return Headline(f"{text} {look}", severity, Fix("See the problems", action=Action.PROBLEMS))
    return Headline(text, None if 0 < working == total else Severity.INFO, None)


def cost(plan: Plan) -> float | None:
    """Innocent words changed in 10,000: the collateral, and the everyday entries' own uses."""
    everyday = common_entries.cost(plan)
    return (everyday or None) if plan.collateral is None else plan.collateral + everyday


def _first_sentence(problem: Problem) -> str:
    return problem.message.partition(". ")[0].removesuffix(".") + "."


def _tally(plan: Plan, working: int) -> str:
    total = len(plan.entries)
    if not total:
        off = plan.profile.entries
        return "Every entry is switched off." if off else "Add a word, phrase or pattern to begin."
    if all(planned.reason is Skip.ONLY_ASKED for planned in plan.entries):
        return "Prompt text asks the model to follow your list, but can't make it."
    if working == total:
        text = "Your entry works here" if total == 1 else f"All {total:,} entries work here"
    else:
        verb = "works" if working == 1 or total == 1 else "work"
        text = f"{working:,} of {counted(total, 'entry', 'entries')} {verb} here"
    if partly := sum(planned.status is Status.PARTLY for planned in plan.entries):
        text += f", and {partly:,} partly"
    if not working and not partly:
        return f"{text}."
    if (changed := cost(plan)) is None:
        return f"{text}. What else is hit is unknown."
    if changed < 0.01:
        return f"{text}, and next to no other word is touched."
    kind = "Other" if changed == plan.collateral else "Everyday and other"
    return f"{text}. {kind} words hit: {rate_text(changed)} in 10,000."


def _setup(workspace: Workspace, profile: Profile, plan: Plan) -> Iterator[Problem]:
    destination, model = destination_of(profile), workspace.library.target(profile).model
    if destination.ignores_bias:
        fix = RELAY if relay_is_an_option(profile) else PROMPT_TEXT
        yield Problem("bias-ignored", Severity.ERROR, destination.ignores_bias, fix)
    if not plan.abilities.takes_ids:
        return
    on_text_alone = plan.vocabulary is None and plan.abilities.rewinds
    needless = on_text_alone and not any(p.reason is Skip.NO_TOKENIZER for p in plan.entries)
    for problem in workspace.verdict(profile, plan).problems():
        yield problem._replace(severity=Severity.INFO) if needless else problem
    if model.warning and (model.takes_bias or model.vocabulary or plan.vocabulary) and not needless:
        yield Problem("model-ignores-bias", Severity.WARNING, model.warning, PROMPT_TEXT)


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
