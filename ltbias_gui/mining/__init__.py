"""Messages in, ranked clichés and counts out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from ltbias_gui.mining.values import Candidate, Example, Kind, Message, Point, Usage
from ltbias_gui.profile import Entry
from ltbias_gui.progress import Progress, quiet

__all__ = [
    "Candidate",
    "Example",
    "Kind",
    "Message",
    "Point",
    "Usage",
    "count_hits",
    "mine",
    "word_counts",
]


def mine(
    messages: Sequence[Message],
    *,
    top: int = 100,
    ignored: Collection[str] = (),
    cast: Collection[str] = (),
    progress: Progress = quiet,
) -> list[Candidate]:
    """The most over-used phrases, words and names, best first.

    Nothing in `ignored` is offered, nor its variants and fragments. Nor are the names in `cast`
    and those of the characters who speak.
    """
    from ltbias_gui.mining.choose import best_candidates

    return best_candidates(messages, top, ignored, cast, progress)


def word_counts(messages: Iterable[Message]) -> dict[str, int]:
    """How often each word occurs as written, with its leading space if it has one."""
    from ltbias_gui.mining.words import SURFACE_FORM

    counts: Counter[str] = Counter()
    for message in messages:
        counts.update(SURFACE_FORM.findall(message.text))
    return dict(counts)


def count_hits(
    messages: Sequence[Message],
    entries: Sequence[Entry],
    inflections: Callable[[str], Iterable[str]],
) -> Usage:
    """How often each entry occurs, and how often the suppressed ones do by date and by model."""
    from ltbias_gui.mining.hits import usage

    return usage(messages, entries, inflections)
