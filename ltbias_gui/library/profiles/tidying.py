"""Tidying a long list: what can go, what can be switched off, and what can share a row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.library import chat_counts, chat_uses
from ltbias_gui.library.profiles.outlets import Outlets
from ltbias_gui.library.profiles.tidying_variants import folds
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.result import Plan
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import Entry, Mode, Origin, Profile
from ltbias_gui.text import patterns, spellings
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.wordings import has_wordings, phrases_of
from ltbias_gui.text.words import fold

_BEST_FIRST = (Status.WORKS, Status.PARTLY, Status.NO_EFFECT, Status.OFF)


class Reason(StrEnum):
    """The values are the codes of `check --json`."""

    DUPLICATE = "duplicate"
    REDUNDANT = "redundant"
    VARIANTS = "variants"
    UNUSED = "unused"


class Suggestion(NamedTuple):
    reason: Reason
    entries: tuple[Entry, ...]
    instead: Entry | None = None
    """The entry that does their job: one that stays, or the pattern that they become."""

    @property
    def outcome(self) -> str:
        other = self.instead.text if self.instead else ""
        return {
            Reason.DUPLICATE: "Removed: it is listed twice",
            Reason.REDUNDANT: f"Removed: “{other}” covers it",
            Reason.VARIANTS: f"Become one row: {other}",
            Reason.UNUSED: "Switched off: it is not in your chats",
        }[self.reason]


class Review(NamedTuple):
    suggestions: list[Suggestion]
    chat_words: int
    """How much of the user's chats it went by; 0 if none."""
    notes: tuple[str, ...] = ()


def review(
    workspace: Workspace, profile: Profile, paths: Sequence[Path] = (), encoding: str | None = None
) -> Review:
    """All that can be tidied, and the entries that never occur in the user's chats."""
    counts, notes = _chat_counts(workspace, profile, paths, encoding)
    found, _, withheld = harmless(workspace, profile)
    words = counts.words if counts and counts.words >= chat_uses.ENOUGH_WORDS else 0
    return Review([*found, *_unused(profile, found, counts)], words, notes + withheld)


def harmless(workspace: Workspace, profile: Profile) -> Review:
    """The suggestions that cost no id and no string ban, wherever this list is sent."""
    found = suggestions(profile, workspace.plan(profile))
    kept = found
    outlets = Outlets(workspace, profile) if found else None
    while outlets and kept and (needed := outlets.missed_by(tidied(profile, kept))):
        innocent = [each for each in kept if needed.isdisjoint(e.key for e in each.entries)]
        # An entry that stays can lose too, since all share one budget. Then half is tried.
        kept = innocent if len(innocent) < len(kept) else kept[: len(kept) // 2]
    left = sum(len(each.entries) for each in found) - sum(len(each.entries) for each in kept)
    note = (
        f"{counted(left, 'more entry', 'more entries')} could go or share a row, but then some "
        "server or model would get fewer token ids or string bans."
    )
    return Review(kept, 0, (note,) if left else ())


def suggestions(profile: Profile, plan: Plan, chats: ChatCounts | None = None) -> list[Suggestion]:
    """For the profile's own entries that are on. After any of them, the same text is matched."""
    entries = [entry for entry in profile.entries if entry.enabled and entry.bias]
    found = list(_duplicates(entries, plan.language))
    found += _redundant(_without(entries, found), plan)
    spellings_only = [e for e in _without(entries, found) if not has_wordings(e, plan.language)]
    found += (Suggestion(Reason.VARIANTS, *folded) for folded in folds(spellings_only))
    return [*found, *_unused(profile, found, chats)]


def _chat_counts(
    workspace: Workspace, profile: Profile, paths: Sequence[Path], encoding: str | None
) -> tuple[ChatCounts | None, tuple[str, ...]]:
    """From the chats at `paths`, or else those that ltbias knows or the profile is tuned to."""
    notes = tuple[str, ...]()
    if paths:
        chats = read_chats(paths, workspace.progress, encoding)
        usage = count_hits(
            chats.messages, profile.entries, (), profile.language, workspace.progress
        )
        hits, words, notes = usage.hits, usage.words, tuple(chats.notes)
        if words < chat_uses.ENOUGH_WORDS:
            notes += (
                f"These chats have {counted(words, 'word')} of replies. It takes "
                f"{chat_uses.ENOUGH_WORDS:,} to tell which entries never occur.",
            )
    else:
        hits, words = chat_uses.counts(workspace.library, profile, workspace.progress)
        if not words:
            return chat_counts.load(workspace.library.home, profile.chat_counts), notes
    by_text = {fold(e.text): hits[e.key] for e in profile.entries if e.key in hits}
    return ChatCounts("", {}, by_text, words), notes


def _unused(
    profile: Profile, found: Sequence[Suggestion], chats: ChatCounts | None
) -> Iterator[Suggestion]:
    if chats and chats.words >= chat_uses.ENOUGH_WORDS:
        # Variants share a switch once they are folded.
        rows = [each.entries for each in found if each.reason is Reason.VARIANTS]
        rows += [(entry,) for entry in _without(profile.entries, found) if entry.enabled]
        for row in rows:
            if all(entry.bias < 0 and chats.hits.get(fold(entry.text)) == 0 for entry in row):
                yield Suggestion(Reason.UNUSED, row)


def safe(found: Iterable[Suggestion]) -> list[Suggestion]:
    """Those after which the list stops the same phrases."""
    return [each for each in found if each.reason is not Reason.UNUSED]


def by_reason(found: Iterable[Suggestion]) -> dict[Reason, list[Suggestion]]:
    grouped: dict[Reason, list[Suggestion]] = {}
    for each in found:
        grouped.setdefault(each.reason, []).append(each)
    return grouped


def summary(reason: Reason, found: Sequence[Suggestion]) -> str:
    texts = [entry.text for each in found for entry in each.entries]
    many = counted(len(texts), "entry", "entries")
    said = {
        Reason.DUPLICATE: f"{many} listed twice",
        Reason.REDUNDANT: f"{many} that another one covers",
        Reason.VARIANTS: f"{many} that could be {counted(len(found), 'pattern')}",
        Reason.UNUSED: f"{many} never found in your chats",
    }[reason]
    return f"{said}: {quoted(texts, 3)}."


def tidied(profile: Profile, chosen: Iterable[Suggestion]) -> Profile:
    """A suggestion is passed over if its entries have changed since it was made."""
    before = {entry.key: entry for entry in profile.entries}
    after = dict(before)
    for reason, entries, instead in sorted(chosen, key=lambda s: list(Reason).index(s.reason)):
        needed = [*entries, instead] if instead and reason is not Reason.VARIANTS else entries
        if any(before.get(entry.key) != entry for entry in needed):
            continue
        present = [after[entry.key] for entry in entries if entry.key in after]
        if instead is None:
            after |= {entry.key: replace(entry, enabled=False) for entry in present}
        elif reason is Reason.VARIANTS:
            after[instead.key] = _with_tags(instead, present)
        elif reason is Reason.DUPLICATE:
            after[instead.key] = _with_tags(after[instead.key], present)
        for entry in present:
            if instead and entry.key != instead.key:
                del after[entry.key]
    return profile.with_entries(after.values())


def _with_tags(entry: Entry, others: Iterable[Entry]) -> Entry:
    tags = (tag for each in (entry, *others) for tag in each.tags)
    return replace(entry, tags=tuple(dict.fromkeys(tags)))


def _without(entries: Iterable[Entry], found: Iterable[Suggestion]) -> list[Entry]:
    taken = {entry.key for each in found for entry in each.entries}
    return [entry for entry in entries if entry.key not in taken]


def _duplicates(entries: Sequence[Entry], language: str) -> Iterator[Suggestion]:
    """Two wordings of one cliché are the same entry."""
    strongest: dict[tuple[object, ...], Entry] = {}
    for entry in sorted(entries, key=lambda e: (-abs(e.bias), not e.inflect, not e.overrides)):
        is_cliche = entry.mode is Mode.WORD and has_wordings(entry, language)
        meaning = phrases_of(entry.text, language) if is_cliche else entry.identity
        twin = strongest.setdefault((meaning, entry.sequence, entry.bias < 0), entry)
        if twin is not entry and twin.inflect >= entry.inflect and _is_as_wide(twin, entry):
            yield Suggestion(Reason.DUPLICATE, (entry,), twin)


def _is_as_wide(other: Entry, entry: Entry) -> bool:
    """Whether `other` holds wherever `entry` does: in speech, on other models, in any wording."""
    return (
        other.narration_only <= entry.narration_only
        and other.own <= entry.own
        and set(other.spared) <= set(entry.spared)
    )


def _redundant(entries: Sequence[Entry], plan: Plan) -> Iterator[Suggestion]:
    """Each text that it stands for holds an entry that is as strong, and works here as well.

    An entry is covered only by one that comes before it, so two never remove each other.
    """
    texts = {entry.key: _texts(entry, plan.language) for entry in entries if entry.bias < 0}
    works = {entry.key: _BEST_FIRST.index(plan.status(entry)) for entry in entries}

    def breadth(entry: Entry) -> tuple[float, int, int, int]:
        shortest = min((len(text.split()) for text in texts[entry.key]), default=0)
        return entry.bias, works[entry.key], shortest, -len(texts[entry.key])

    ordered = sorted((entry for entry in entries if entry.key in texts), key=breadth)
    matcher = Matcher(ordered, plan.profile.protected, plan.language)
    staying: set[str] = set()

    def cover(entry: Entry) -> Entry | None:
        found = None
        for text in texts[entry.key]:
            others = (match.entry for match in matcher.find(text) if match.entry.key in staying)
            usable = (
                e for e in others if works[e.key] <= works[entry.key] and _is_as_wide(e, entry)
            )
            if (found := next(usable, None)) is None:
                break
        return found

    for entry in ordered:
        if not entry.overrides and (other := cover(entry)):
            yield Suggestion(Reason.REDUNDANT, (entry,), other)
        else:
            staying.add(entry.key)


def _texts(entry: Entry, language: str) -> list[str]:
    """All that an entry matches; empty if that can't be listed."""
    if entry.mode is Mode.EXACT:
        return [entry.text]
    if has_wordings(entry, language):
        return []
    try:
        is_pattern = entry.mode is Mode.PATTERN
        phrases = patterns.parse(entry.text).literals or () if is_pattern else [entry.text]
    except LtbiasError:
        return []
    words = [replace(entry, text=phrase, mode=Mode.WORD) for phrase in phrases]
    stems = [stem for word in words for stem in spellings.stems(word, language)]
    if entry.origin is Origin.STRING_BAN:  # its last word may go on
        stems += [f"{stem}ish" for stem in stems]
    has_texts = entry.mode in (Mode.WORD, Mode.PATTERN)
    return [case for stem in stems for case in (stem, stem.swapcase())] if has_texts else []
