"""Mine the user's chats, and measure a profile against them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.formats.chats.reading import Chats, read_chats
from ltbias_gui.library import chat_counts
from ltbias_gui.library.delivery.first_use import in_use_since
from ltbias_gui.library.library import Library
from ltbias_gui.library.status import preview
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.language import caveat, language_of
from ltbias_gui.mining.trend import Trend, trend
from ltbias_gui.mining.values import Finding
from ltbias_gui.mining.wordings import entry_for
from ltbias_gui.mining.words import word_counts
from ltbias_gui.plan.views import Row
from ltbias_gui.profile import Profile
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.words import fold


class MiningRequest(NamedTuple):
    paths: Sequence[Path]
    top: int = 100
    model: str = ""
    character: str = ""
    encoding: str | None = None


class Results(NamedTuple):
    findings: list[Finding]
    constructions: list[Finding]
    chats: Chats
    """Without the messages."""
    replies: int
    prospects: Mapping[str, Row] = {}
    """By a finding's text: what it would come to in the profile."""
    listed: Collection[str] = ()
    """The texts of the findings that an entry of the profile already matches."""
    trend: Trend | None = None

    @property
    def offered(self) -> list[Finding]:
        return [*self.findings, *self.constructions]


def search(workspace: Workspace, request: MiningRequest, profile: Profile | None = None) -> Results:
    """Changes nothing, and stores nothing."""
    from ltbias_gui.mining.choose import mine  # noqa: PLC0415 (loads numpy)
    from ltbias_gui.mining.constructions import over_used  # noqa: PLC0415 (loads numpy)

    library, progress = workspace.library, workspace.progress
    chats = _read(workspace, request)
    messages = chats.messages
    language, unwanted = language_of(messages), ignored(library)
    findings = mine(
        messages,
        language=language,
        top=request.top,
        ignored=unwanted,
        cast=chats.characters + chats.personas,
        progress=progress,
    )
    shapes = over_used(messages, language, progress)
    shapes = [found for found in shapes if found.text not in unwanted]
    chats = replace(chats, messages=(), notes=(*chats.notes, *filter(None, [caveat(language)])))
    results = Results(findings, shapes, chats, len(messages))
    if profile is None or not messages:
        return results
    whole = library.resolved(profile)
    usage = count_hits(messages, whole.entries, whole.protected, whole.language, progress)
    progress(None, "Planning what was found")
    rows = preview.prospects(workspace, profile, map(entry_for, results.offered))
    matcher = Matcher((e for e in whole.entries if e.enabled and e.bias < 0), (), whole.language)
    return results._replace(
        prospects={found.text: row for found, row in zip(results.offered, rows, strict=True)},
        listed={found.text for found in results.offered if _is_caught(found, matcher)},
        trend=trend(usage.replies, in_use_since(library, profile)),
    )


def _is_caught(found: Finding, matcher: Matcher) -> bool:
    """A mild entry for one of its words doesn't make it needless to ban the phrase."""
    bias = entry_for(found).bias
    return all(
        any(end - start == len(text) or e.bias <= bias for start, end, e in matcher.find(text))
        for text in (example.match for example in found.examples)
    )


def count_for_tuning(
    workspace: Workspace, request: MiningRequest, profile: Profile, findings: Sequence[Finding]
) -> str:
    """Store the chats' counts and return their key for `Profile.chat_counts`; empty if none."""
    if not (messages := _read(workspace, request).messages):
        return ""
    whole = workspace.library.resolved(profile)
    # Findings are counted too, so that the plan can weigh them as soon as they are added.
    entries = [*map(entry_for, findings), *whole.entries]
    usage = count_hits(messages, entries, whole.protected, whole.language, workspace.progress)
    hits = {fold(entry.text): usage.hits[entry.key] for entry in entries if entry.key in usage.hits}
    return chat_counts.keep(workspace.library.home, word_counts(messages), hits, usage.words)


def _read(workspace: Workspace, request: MiningRequest) -> Chats:
    chats = read_chats(request.paths, workspace.progress, request.encoding)
    return chats.filtered(request.model, request.character)


def ignored(library: Library) -> list[str]:
    return list(library.settings.get("ignored", dict[str, bool]))


def ignore(library: Library, texts: Sequence[str], *, on: bool = True) -> None:
    library.settings.add("ignored", dict.fromkeys(texts, True if on else None))
