"""Entries that do nothing: stale, doubled, or covered by others."""

from __future__ import annotations

from collections.abc import Iterator

from ltbias_gui.plan.checks.common import about, keys, names
from ltbias_gui.plan.problem import Fix, Problem, Severity
from ltbias_gui.plan.result import EntryPlan, Skip, Status
from ltbias_gui.plan.routing import Routing
from ltbias_gui.profile import Mode
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import fold

_LONGEST_PART = 8


def missing_ids(routing: Routing) -> Iterator[Problem]:
    vocabulary = routing.setting.vocabulary
    bad = [
        p for p in routing.plan.entries if any(form.reason is Skip.NO_SUCH_ID for form in p.forms)
    ]
    if bad:
        changes, remove = {}, []
        for planned in bad:
            good = tuple(token for token in planned.entry.ids if vocabulary.bytes_of(token))
            if good and not planned.entry.sequence:
                changes[planned.entry.key] = {"ids": good, "text": str(list(good))}
            else:
                remove.append(planned.entry.key)
        yield about(
            bad,
            "id-out-of-range",
            Severity.ERROR,
            f"{vocabulary.label} has ids up to {len(vocabulary) - 1:,}, and {names(bad)} "
            "is not among its tokens. Such ids can stop a server, so they are left out. They "
            "probably come from another model.",
            Fix("Remove those ids", changes=changes, remove=tuple(remove)),
        )


def stale_overrides(routing: Routing) -> Iterator[Problem]:
    stale, changes = [], {}
    for planned in routing.plan.entries:
        overrides, piece = planned.entry.overrides, routing.setting.vocabulary.piece
        valid = tuple(each for each in overrides if piece(each.token) == each.piece)
        if routing.plan.vocabulary and valid != overrides:
            stale.append(planned)
            changes[planned.entry.key] = {"overrides": valid}
    if stale:
        yield about(
            stale,
            "stale-override",
            Severity.WARNING,
            f"Your ticks on {names(stale)} were made for another vocabulary, so they are not used "
            "here. They apply again if you switch back.",
            Fix("Forget those ticks", changes=changes),
        )


def duplicates(routing: Routing) -> Iterator[Problem]:
    strongest: dict[tuple[object, ...], EntryPlan] = {}
    doubled = []
    for planned in sorted(
        routing.plan.entries, key=lambda p: (-abs(p.entry.bias), not p.entry.inflect)
    ):
        identity = (planned.entry.identity, planned.entry.bias < 0)
        if strongest.setdefault(identity, planned) is not planned:
            doubled.append(planned)
    if doubled:
        message = f"You list {names(doubled)} more than once. Only the strongest counts."
        fix = Fix(f"Remove {counted(len(doubled), 'repeat')}", remove=keys(doubled))
        yield about(doubled, "duplicate", Severity.INFO, message, fix)
    yield from _redundant(list(strongest.values()))


def _redundant(entries: list[EntryPlan]) -> Iterator[Problem]:
    """Entries that contain, or are an inflection of, a word entry that is at least as strong.

    Strongest first, each is checked only against those that stay, so removing all is safe.
    """
    covering: dict[str, EntryPlan] = {}
    covered: list[tuple[EntryPlan, EntryPlan]] = []
    words = [p for p in entries if p.entry.mode is Mode.WORD and p.entry.bias < 0 and p.stems]
    words.sort(key=lambda p: (p.entry.bias, p.entry.text.count(" "), -len(p.stems)))
    for planned in words:
        covers = [_cover(stem, covering) for stem in planned.stems]
        if all(covers) and covers[0] and not planned.entry.overrides:
            covered.append((planned, covers[0]))
        elif planned.status is Status.WORKS:
            covering.update(dict.fromkeys(map(fold, planned.stems), planned))
    if covered:
        owners = [planned for planned, _ in covered]
        yield about(
            owners,
            "redundant",
            Severity.INFO,
            f"{names(owners)} add nothing: {quoted(by.entry.text for _, by in covered)} already "
            "stops them.",
            Fix(f"Remove {counted(len(owners), 'entry', 'entries')}", remove=keys(owners)),
        )


def _cover(stem: str, covering: dict[str, EntryPlan]) -> EntryPlan | None:
    words = fold(stem).split()
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + _LONGEST_PART) + 1):
            if found := covering.get(" ".join(words[start:end])):
                return found
    return None


CHECKS = (missing_ids, stale_overrides, duplicates)
