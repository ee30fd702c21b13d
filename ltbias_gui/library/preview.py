"""What the window shows of a plan. Each answer is small, since it crosses between processes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.tokenizer_match import Verdict
from ltbias_gui.plan.problem import Fix, Problem, Severity
from ltbias_gui.plan.result import Status
from ltbias_gui.plan.views import EntryView, Row, Span
from ltbias_gui.profile import DEFAULT_BIAS, Entry, Profile
from ltbias_gui.text.wording import quoted
from ltbias_gui.text.words import fold

if TYPE_CHECKING:  # the window names these jobs at start, and never runs them itself
    from ltbias_gui.library.workspace import Workspace
    from ltbias_gui.plan.audit import Audit

MOST_FORMS = 80


class Headline(NamedTuple):
    text: str
    severity: Severity | None
    """None if all is well."""
    fix: Fix | None


class Overview(NamedTuple):
    profile: str
    """Its key."""
    verdict: Verdict
    problems: tuple[Problem, ...]
    planned: bool
    rows: dict[str, Row]
    chat_hits: dict[str, int]
    ids: int
    strings: int
    collateral: float | None
    export_is_stale: bool
    headline: Headline
    counts: dict[Status, int]
    languages: tuple[str, ...]


def overview(workspace: Workspace, profile: Profile) -> Overview:
    from ltbias_gui.library import chat_counts, exporting, problems
    from ltbias_gui.plan.explain import Explainer

    workspace.shown = None
    plan = workspace.shown = workspace.plan(profile) if workspace.can_plan(profile) else None
    verdict = workspace.verdict(profile, plan)
    rows, chat_hits = {}, {}
    if plan:
        explainer = Explainer(plan)
        rows = {planned.entry.key: explainer.row(planned) for planned in plan.entries}
    for entry in workspace.library.resolved(profile).entries:
        rows.setdefault(entry.key, Row("", "", 0.0, 0.0, text=entry.text))
    counts = {status: sum(row.status is status for row in rows.values()) for status in Status}
    text = f"{counts[Status.WORKS]:,} of {len(rows) - counts[Status.OFF]:,} entries work here."
    if chats := chat_counts.load(workspace.library.home, profile.chat_counts):
        texts = ((e.key, fold(e.text)) for e in (plan.profile if plan else profile).entries)
        chat_hits = {key: chats.hits[text] for key, text in texts if text in chats.hits}
    return Overview(
        profile=profile.key,
        verdict=verdict,
        problems=tuple(problems.problems(workspace, profile, plan, verdict)),
        planned=plan is not None,
        rows=rows,
        chat_hits=chat_hits,
        ids=len(plan.biases) if plan else 0,
        strings=len(plan.strings) if plan else 0,
        collateral=plan.collateral if plan else None,
        export_is_stale=exporting.is_stale(workspace, profile, plan),
        headline=Headline(text, Severity.INFO if counts[Status.NO_EFFECT] else None, None),
        counts=counts,
        languages=(profile.language,),
    )


def explain(workspace: Workspace, profile: Profile, entry: Entry) -> EntryView | None:
    return inspect(workspace, entry)


def mark(workspace: Workspace, profile: Profile, text: str) -> list[Span]:
    return try_text(workspace, text)


def rows(workspace: Workspace, profile: Profile) -> dict[str, Row]:
    return overview(workspace, profile).rows


def prospects(workspace: Workspace, profile: Profile, entries: list[Entry]) -> list[Row]:
    """What each entry would come to if it alone were added."""
    from ltbias_gui.plan.explain import Explainer

    plan = workspace.plan(profile)
    plans = (workspace.planner.preview(entry, plan) for entry in entries)
    return [Explainer(each).row(each.entries[0]) for each in plans]


def setback(before: dict[str, Row], after: dict[str, Row]) -> str:
    """Names the entries that an edit has stopped from working; empty if there are none."""
    lost = [
        row.text
        for key, row in after.items()
        if row.status in (Status.PARTLY, Status.NO_EFFECT)
        if key in before and before[key].text == row.text and before[key].status is Status.WORKS
    ]
    return f"After this edit, {quoted(lost)} stopped working." if lost else ""


def inspect(workspace: Workspace, entry: Entry) -> EntryView | None:
    """An entry of the shown plan; for one that is off or not yet added, what it would come to."""
    from ltbias_gui.plan.explain import Explainer

    if (plan := workspace.shown) is None:
        return None
    planned = plan.by_key.get(entry.key)
    if planned is None or planned.entry != entry:
        plan = workspace.planner.preview(replace(entry, bias=entry.bias or DEFAULT_BIAS), plan)
        planned = plan.entries[0]
    return Explainer(plan).entry(planned, MOST_FORMS)


def try_text(workspace: Workspace, text: str) -> list[Span]:
    from ltbias_gui.plan.trial import try_on

    if workspace.shown is None:
        raise LtbiasError("This needs a model whose tokenizer ltbias has.")
    return try_on(workspace.shown, text)


def audit(workspace: Workspace, profile: Profile) -> Audit:
    from ltbias_gui.plan.audit import audit as side_by_side
    from ltbias_gui.plan.audit import chat_tokenizer

    plan, vocabularies = workspace.plan(profile), workspace.library.vocabularies
    guessed = chat_tokenizer(plan.profile.model)
    from_chat = any(planned.entry.origin == "st-chat" for planned in plan.entries)
    if from_chat and guessed != plan.vocabulary.family and vocabularies.available(guessed):
        return side_by_side(plan, vocabularies.read(guessed))
    return side_by_side(plan)
