"""Mine the user's chats, and measure a profile against them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ltbias_gui import mining
from ltbias_gui.formats.chats.reading import Chats, read_chats
from ltbias_gui.library import chat_counts
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, DEFAULT_BIAS, Entry, Profile
from ltbias_gui.text import english
from ltbias_gui.text.words import fold

_WHOLLY = 0.85


class Request(NamedTuple):
    paths: Sequence[Path]
    top: int = 100
    model: str = ""
    character: str = ""
    tune: bool = False


class Findings(NamedTuple):
    candidates: list[mining.Candidate]
    chats: Chats
    """Without the messages."""
    replies: int
    reach: dict[str, str]
    """By candidate text: how well the profile's destination could suppress it."""
    usage: mining.Usage | None
    counts: str
    """The key of the stored counts, for `Profile.chat_counts`; empty unless tuning was asked."""


def mine(workspace: Workspace, request: Request, profile: Profile | None = None) -> Findings:
    library = workspace.library
    chats = read_chats(request.paths, workspace.progress).filtered(request.model, request.character)
    messages = chats.messages
    candidates = mining.mine(
        messages,
        top=request.top,
        ignored=ignored(library),
        cast=chats.characters + chats.personas,
        progress=workspace.progress,
    )
    findings = Findings(candidates, replace(chats, messages=()), len(messages), {}, None, "")
    if profile is None or not messages:
        return findings
    workspace.progress(None, "Counting your entries")
    listed = library.resolved(profile).entries
    # Candidates are counted too, switched off, so that they show hits as soon as they are added.
    offered = [replace(e, enabled=False) for found in candidates for e in entries_for(found)]
    usage = mining.count_hits(messages, [*offered, *listed], english.inflections)
    if request.tune:
        hits = {fold(e.text): usage.hits[e.key] for e in (*offered, *listed) if e.key in usage.hits}
        counts = chat_counts.keep(library.home, mining.word_counts(messages), hits, usage.words)
        profile, findings = replace(profile, chat_counts=counts), findings._replace(counts=counts)
    if workspace.can_plan(profile):
        workspace.progress(None, "Planning the candidates")
        plan = workspace.plan(profile)
        findings.reach.update({found.text: _reach(workspace, plan, found) for found in candidates})
    return findings._replace(usage=usage)


def entries_for(candidate: mining.Candidate) -> list[Entry]:
    """Stock phrases and names get a ban; ordinary words only get rarer."""
    bias = DEFAULT_BIAS if candidate.kind == "word" else BAN
    return [Entry(text, bias, tags=("mined",)) for text in candidate.variants]


def ignored(library: Library) -> list[str]:
    return list(library.settings.get("ignored", dict[str, bool]()))


def ignore(library: Library, texts: Sequence[str], *, on: bool = True) -> None:
    library.settings.add("ignored", dict.fromkeys(texts, True if on else None))


def _reach(workspace: Workspace, plan: Plan, candidate: mining.Candidate) -> str:
    preview = workspace.planner.preview(entries_for(candidate)[0], plan)
    planned = preview.entries[0]
    landed = Explainer(preview).row(planned).landed
    if not landed:
        return "no"
    how = planned.forms[0].route if planned.forms[0].reason is None else "rarer forms"
    return f"{'yes' if landed >= _WHOLLY else 'partly'}: {how}"
