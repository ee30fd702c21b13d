"""From a run or a frame to the entry that it would become, and all that this entry catches."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ltbias_gui.mining.values import EXAMPLES, LEAST_COUNT, Example, Finding, Kind, Message
from ltbias_gui.profile import BAN, CHATS, DEFAULT_BIAS, Entry, Mode
from ltbias_gui.progress import Progress
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.words import fold

MOST_VARIANTS = 30
OVERLAP_SHARE = 1 / 3
"""A finding is another one again if more of its uses than this lie in that one's."""
_BIASES = {Kind.PHRASE: BAN, Kind.NAME: BAN, Kind.WORD: DEFAULT_BIAS, Kind.CONSTRUCTION: -3.0}
"""People use the words and sentence shapes too, so those only get rarer."""

_Use = tuple[int, int, int]
"""The number of a message, and where a match starts and ends in it."""


def entry_for(found: Finding) -> Entry:
    is_shape = found.kind is Kind.CONSTRUCTION
    return Entry(
        found.text,
        _BIASES[found.kind],
        Mode.PATTERN if is_shape and "*" in found.text else Mode.WORD,
        inflect=found.kind is not Kind.NAME,
        tags=("mined",),
        source=CHATS,
        # People speak in fragments, so these are a fault only in narration.
        narration_only=is_shape and found.text.endswith("."),
    )


def with_wordings(
    findings: Sequence[Finding], messages: Sequence[Message], language: str, progress: Progress
) -> list[Finding]:
    """Each with the counts, wordings and examples of its entry, unless an earlier one has them."""
    entries = [entry_for(found) for found in findings]
    matcher = Matcher(entries, (), language)
    uses: dict[str, list[_Use]] = defaultdict(list)
    for number, message in enumerate(messages if entries else ()):
        progress((number + 1) / len(messages), "Gathering wordings")
        for start, end, entry in matcher.find(message.text):
            uses[entry.key].append((number, start, end))
    kept = []
    taken: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for found, entry in zip(findings, entries, strict=True):
        own = uses[entry.key]
        shared = sum(any(a < end and start < b for a, b in taken[n]) for n, start, end in own)
        if len(own) >= LEAST_COUNT and shared <= OVERLAP_SHARE * len(own):
            kept.append(_described(found, own, messages))
            for number, start, end in own:
                taken[number].append((start, end))
    return kept


def _described(found: Finding, uses: list[_Use], messages: Sequence[Message]) -> Finding:
    by_wording: dict[str, list[_Use]] = defaultdict(list)
    for number, start, end in uses:
        by_wording[fold(messages[number].text[start:end])].append((number, start, end))
    commonest = sorted(by_wording.values(), key=len, reverse=True)[:MOST_VARIANTS]
    spellings = (Counter(messages[n].text[a:b] for n, a, b in each) for each in commonest)
    others = (each.most_common(1)[0][0] for each in spellings)
    spread = uses[:: len(uses) // EXAMPLES]
    shown = list(dict.fromkeys([each[0] for each in commonest] + spread))[:EXAMPLES]
    return replace(
        found,
        count=len(uses),
        chats=len({messages[number].chat for number, _, _ in uses}),
        variants=(found.text, *(text for text in others if fold(text) != fold(found.text))),
        examples=tuple(Example.at(messages[n].text, start, end) for n, start, end in shown),
    )
