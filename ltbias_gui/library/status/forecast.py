"""What a profile should do in the chat, before any reply has shown it."""

from __future__ import annotations

from collections.abc import Sequence

from ltbias_gui.formats.destinations import Frontend
from ltbias_gui.library.delivery import asking, repairing
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.status.views import Headline
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan import common_entries
from ltbias_gui.plan.draft import Besides
from ltbias_gui.plan.problem import LINK, PROMPT_TEXT, RELAY, REPAIR, Action, Fix, Problem, Severity
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import Profile
from ltbias_gui.text.expressions import is_expression
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.wording import counted, rate_text
from ltbias_gui.text.words import capitalised


def routing(workspace: Workspace, profile: Profile) -> Routing:
    """The profile's plan, with what prompt text and repair add to it."""
    library = workspace.library
    besides = Besides(repairs=_may_be_linked(profile) and repairing.is_on(library, profile))
    if besides.repairs:
        expressions = (e for e in library.resolved(profile).entries if is_expression(e.text))
        skipped = Matcher(expressions, language="en").table()["skipped"]
        besides = besides._replace(not_repaired=frozenset(each["key"] for each in skipped))
    if workspace.only_asks(profile):
        prompt = asking.prompt_for(library, profile, fresh=False)
        keys = frozenset(entry.key for entry in library.resolved(profile).entries)
        besides = besides._replace(not_asked=keys - prompt.asked, named=tuple(prompt.named.items()))
    return workspace.routing(profile, besides=besides)


def relay_offer(profile: Profile) -> Fix | None:
    """How to get the relay. It is not suggested for a paid API, where each rewind is billed."""
    destination = destination_of(profile)
    paid = destination.server is not None and destination.server.paid
    if paid or not destination.for_play or destination.frontend is Frontend.RELAY:
        return None
    return LINK if destination.in_sillytavern else RELAY


def last_resort(profile: Profile) -> Fix:
    """For what neither a bias nor the relay can stop."""
    return REPAIR if _may_be_linked(profile) else PROMPT_TEXT


def cost(plan: Plan) -> float | None:
    """Innocent words changed in 10,000: the collateral, and the everyday entries' own uses."""
    everyday = common_entries.cost(plan)
    return (everyday or None) if plan.collateral is None else plan.collateral + everyday


def headline(plan: Plan, found: Sequence[Problem]) -> Headline:
    """How many entries should work, at what cost, and what would help most."""
    by_code = {problem.code: problem for problem in found}
    if problem := by_code.get(TokenizerMatch.MISMATCH):
        return Headline(problem.message.partition("\n")[0], problem.severity, problem.fix)
    working = sum(planned.status is Status.WORKS for planned in plan.entries)
    text = _tally(plan, working)
    if plan.abilities.prompts and plan.entries:
        return _without_bias(plan, text, found)
    if problem := by_code.get("bias-ignored") or by_code.get("model-ignores-bias"):
        cure = _better_way(plan, working) if problem.fix in (LINK, RELAY) else None
        text = f"{text} {_first_sentence(problem)} {cure[0] if cure else ''}"
        return Headline(text.strip(), problem.severity, problem.fix)
    if problem := by_code.get(TokenizerMatch.MISSING) or by_code.get(TokenizerMatch.UNVERIFIED):
        if waiting := sum(planned.reason is Skip.NO_TOKENIZER for planned in plan.entries):
            need = f"{waiting:,} {'needs' if waiting == 1 else 'need'} the model's tokenizer."
            return Headline(f"{text} {need}", Severity.WARNING, problem.fix)
        if problem.severity is not Severity.INFO:
            return Headline(f"{text} {_first_sentence(problem)}", Severity.WARNING, problem.fix)
    serious = [problem for problem in found if problem.severity is not Severity.INFO]
    if serious and serious[0].severity is Severity.ERROR:
        return Headline(f"{text} {serious[0].message}", Severity.ERROR, serious[0].fix)
    if problem := by_code.get("common-entry"):
        return Headline(f"{text} {_about_everyday(problem)}", Severity.WARNING, problem.fix)
    severity = Severity.WARNING if working < len(plan.entries) / 2 else Severity.INFO
    if better := _better_way(plan, working):
        return Headline(f"{text} {better[0]}", severity, better[1])
    if serious:
        look = f"{counted(len(serious), 'problem needs', 'problems need')} a look."
        return Headline(f"{text} {look}", severity, Fix("See the problems", action=Action.PROBLEMS))
    return Headline(text, None if 0 < working == len(plan.entries) else Severity.INFO, None)


def _may_be_linked(profile: Profile) -> bool:
    """A linked profile is planned for the relay while that is in use."""
    destination = destination_of(profile)
    return destination.in_sillytavern or destination.frontend is Frontend.RELAY


def _without_bias(plan: Plan, text: str, found: Sequence[Problem]) -> Headline:
    if common := next((problem for problem in found if problem.code == "common-entry"), None):
        return Headline(f"{text} {_about_everyday(common)}", Severity.WARNING, common.fix)
    if any(planned.repaired for planned in plan.entries):
        return Headline(text, None, None)
    if not destination_of(plan.profile).for_play:
        return Headline(text, Severity.INFO, None)
    fix = last_resort(plan.profile)
    offer = " Repair can rewrite the sentences that get through." if fix is REPAIR else ""
    return Headline(f"{text}{offer}", Severity.WARNING, fix)


def _better_way(plan: Plan, working: int) -> tuple[str, Fix] | None:
    helped, total = sum(planned.relay_would_help for planned in plan.entries), len(plan.entries)
    if not helped or not destination_of(plan.profile).for_play:
        return None
    then = f"all {total:,}" if working + helped == total else f"{working + helped:,}"
    then = {"all 1": "it", "all 2": "both"}.get(then, then)
    fix = relay_offer(plan.profile) or last_resort(plan.profile)
    sentences = {
        LINK.label: f"With SillyTavern linked and ltbias open, {then} would work.",
        RELAY.label: f"Through the relay, {then} would work.",
        REPAIR.label: "Repair can rewrite the sentences that get through.",
        PROMPT_TEXT.label: "Prompt text can ask for the rest.",
    }
    return sentences[fix.label], fix


def _about_everyday(problem: Problem) -> str:
    return f"{counted(len(problem.entries), 'entry is', 'entries are')} everyday language."


def _first_sentence(problem: Problem) -> str:
    return problem.message.partition(". ")[0].removesuffix(".") + "."


def _tally(plan: Plan, working: int) -> str:
    total = len(plan.entries)
    if not total:
        off = plan.profile.entries
        return "Every entry is switched off." if off else "Add a word, phrase or pattern to begin."
    if plan.abilities.prompts:
        return f"{capitalised(_tally_without_bias(plan))}."
    if working == total:
        text = "Your entry works here" if total == 1 else f"All {total:,} entries work here"
    else:
        verb = "works" if working == 1 or total == 1 else "work"
        text = f"{working:,} of {counted(total, 'entry', 'entries')} {verb} here"
    if repaired := sum(planned.repaired for planned in plan.entries):
        text += f" ({repaired:,} by repair)"
    if partly := sum(planned.status is Status.PARTLY for planned in plan.entries):
        text += f", and {partly:,} partly"
    return f"{text}{_about_cost(plan) if working or partly else ''}."


def _tally_without_bias(plan: Plan) -> str:
    total = counted(len(plan.entries), "entry", "entries")
    lead = "this model takes no bias, so " if destination_of(plan.profile).for_play else ""
    if repaired := sum(planned.repaired for planned in plan.entries):
        return (
            f"{lead}{repaired:,} of {total} {'is' if repaired == 1 else 'are'} repaired afterwards"
        )
    asked = sum(planned.reason is Skip.ONLY_ASKED for planned in plan.entries)
    return f"{lead}the prompt asks for {asked:,} of {total}, and the model may not heed it"


def _about_cost(plan: Plan) -> str:
    if (changed := cost(plan)) is None:
        return ". What else is hit is unknown"
    if changed < 0.01:
        return ", and next to no other word is touched"
    kind = "Other" if changed == plan.collateral else "Everyday and other"
    return f". {kind} words hit: {rate_text(changed)} in 10,000"
