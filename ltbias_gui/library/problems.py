"""All problems of a profile: the plan's own, and those that need more than the plan to see."""

from __future__ import annotations

from collections.abc import Iterator

from ltbias_gui.library import chat_counts
from ltbias_gui.library.editing import ids_as_text
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.tokenizer_match import Verdict
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.checks import find_problems
from ltbias_gui.plan.problem import Action, Fix, Problem, Severity
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.text.patterns import looks_like_regex
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import fold

_ENOUGH_CHAT_WORDS = 20_000


def problems(
    workspace: Workspace, profile: Profile, plan: Plan | None, verdict: Verdict
) -> list[Problem]:
    """Worst first."""
    found = [*verdict.problems(), *_setup(workspace, profile, plan), *_entries(workspace, profile)]
    if plan:
        found += (*_ids(workspace, plan), *find_problems(plan))
        if plan.biases and destination_of(profile).needs_plan:
            message = (
                "Many servers accept a bias and then ignore it. A few short requests show whether "
                "yours applies it."
            )
            fix = Fix("Test on my server", action=Action.TEST_SERVER)
            found.append(Problem("server-untested", Severity.INFO, message, fix))
    order = list(Severity)
    return sorted(found, key=lambda problem: order.index(problem.severity))


def _setup(workspace: Workspace, profile: Profile, plan: Plan | None) -> Iterator[Problem]:
    prompt_text = Fix("Get prompt text", action=Action.PROMPT_TEXT)
    if ignored := destination_of(profile).ignores_bias:
        yield Problem("bias-ignored", Severity.ERROR, ignored, prompt_text)
    model = workspace.library.target(profile).model
    if model.warning and (plan or model.takes_bias or model.vocabulary):
        yield Problem("model-ignores-bias", Severity.WARNING, model.warning, prompt_text)
    if missing := workspace.library.inheritance(profile).missing:
        message = (
            f"This profile includes {counted(len(missing), 'profile')} that can't be found or "
            "read, so those entries don't go out. Restore it, or stop including it."
        )
        includes = tuple(key for key in profile.includes if key not in missing)
        fix = Fix("Stop including it", settings={"includes": includes})
        yield Problem("include-missing", Severity.WARNING, message, fix)


def _entries(workspace: Workspace, profile: Profile) -> Iterator[Problem]:
    active = [entry for entry in profile.entries if entry.enabled and entry.bias]
    if regexes := [e for e in active if e.mode is Mode.WORD and looks_like_regex(e.text)]:
        yield _switch_off(
            regexes,
            "regex",
            Severity.WARNING,
            "looks like a regular expression, but is matched as plain text. For alternatives, "
            "type a pattern such as (eye|eyes) (glint|gleam).",
        )
    chats = chat_counts.load(workspace.library.home, profile.chat_counts)
    if chats and chats.words >= _ENOUGH_CHAT_WORDS:
        unseen = [e for e in active if e.bias < 0 and chats.hits.get(fold(e.text)) == 0]
        if unseen:
            yield _switch_off(
                unseen,
                "unused",
                Severity.INFO,
                f"never occur in {chats.words:,} words of your chats. Unless the bias was already "
                "on then, they only take up room.",
            )


def _switch_off(entries: list[Entry], code: str, severity: Severity, why: str) -> Problem:
    keys = tuple(entry.key for entry in entries)
    label = f"Switch off {counted(len(keys), 'entry', 'entries')}"
    fix = Fix(label, changes={key: {"enabled": False} for key in keys})
    return Problem(code, severity, f"{quoted(e.text for e in entries)} {why}", fix, keys)


def _ids(workspace: Workspace, plan: Plan) -> Iterator[Problem]:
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
            f" and mean other tokens in {plan.vocabulary.label}, so they are left out."
        )
        yield Problem("foreign-ids", Severity.ERROR, message, fix, keys)
    unnamed = [p for p in plan.entries if p.entry.mode is Mode.IDS and not p.entry.vocabulary]
    if unnamed:
        pieces = quoted(form.text for planned in unnamed for form in planned.forms if form.ids)
        message = (
            f"Nothing says which model the ids {quoted(p.entry.text for p in unnamed)} were made "
            f"for. On {plan.vocabulary.label} they hit {pieces or 'nothing'}."
        )
        fix = Fix("Find their tokenizer…", action=Action.NAME_IDS)
        keys = tuple(planned.entry.key for planned in unnamed)
        yield Problem("ids-unverified", Severity.WARNING, message, fix, keys)
