"""Does the profile help? Its clichés in the user's chats, before it took effect and since."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from ltbias_gui.mining.hits import Tally
from ltbias_gui.text.wording import counted, rate_text

UNKNOWN_MODEL = "Unknown model"
_MONTHS_FROM = timedelta(days=120)
_WEEKS_FROM = timedelta(days=21)
_BEYOND_CHANCE = 1.96
_LEAST_REPLIES = 10
_ENOUGH_USES = 30


class Point(NamedTuple):
    label: str
    rate: float
    """Clichés per 10,000 words."""


@dataclass(frozen=True, slots=True)
class Trend:
    verdict: str
    helps: bool | None
    """None while the chats can't tell."""
    since: datetime | None
    before: tuple[Point, ...]
    """Oldest first, by month; by week or day where the chats span little time."""
    after: tuple[Point, ...]
    by_model: tuple[Point, ...]
    """The model that wrote most comes first."""


def trend(replies: Sequence[Tally], since: datetime | None) -> Trend:
    """`since` is when the profile took effect, if it has."""
    dated = sorted((reply for reply in replies if reply.time), key=_time)
    before = [reply for reply in dated if since is None or _time(reply) < since]
    after = dated[len(before) :]
    period = _period(_time(dated[-1]) - _time(dated[0]) if dated else timedelta())
    by_model = _grouped(replies, lambda reply: reply.model or UNKNOWN_MODEL)
    helps, verdict = _judge(before, after, since)
    return Trend(
        verdict,
        helps,
        since,
        _points(_grouped(before, period)),
        _points(_grouped(after, period)),
        _points(dict(sorted(by_model.items(), key=lambda item: -_words(item[1])))),
    )


def _judge(
    before: Sequence[Tally], after: Sequence[Tally], since: datetime | None
) -> tuple[bool | None, str]:
    if not before and not after:
        return None, "These chats have no dates, so there is no before and after to compare."
    if since is None:
        return None, "Too early to tell: this profile hasn't been exported, linked or relayed yet."
    day = f"{since.day} {since:%B %Y}"
    too_early = (
        f"Too early to tell: these chats have {counted(len(after), 'reply', 'replies')} since "
        f"the profile took effect on {day}."
    )
    if len(after) < _LEAST_REPLIES:
        return None, too_early
    if len(before) < _LEAST_REPLIES:
        return None, f"Too few replies from before {day}, when the profile took effect, to compare."
    was, now, pooled = rate(before), rate(after), rate([*before, *after])
    if not pooled:
        return None, "None of this profile's entries occur in these chats, before or since."
    # A reply that uses a cliché tends to repeat it, so replies are the samples, not words.
    scatter = sum((reply.cliches - pooled * reply.words / 1e4) ** 2 for reply in (*before, *after))
    variance = max(scatter / (_words(before) + _words(after)), pooled / 1e4)
    noise = 1e4 * math.sqrt(variance / max(_words(before), 1) + variance / max(_words(after), 1))
    rates = f"from {rate_text(was)} to {rate_text(now)} in 10,000 words since {day}"
    if was - now > _BEYOND_CHANCE * noise:
        return True, f"Yes: your clichés fell by {1 - now / was:.0%}, {rates}."
    if now - was > _BEYOND_CHANCE * noise:
        return False, f"No: your clichés rose, {rates}. Test the profile on your server."
    if pooled * min(_words(before), _words(after)) / 1e4 >= _ENOUGH_USES:
        return False, f"Not clearly: your clichés went {rates}. Test the profile on your server."
    return None, too_early


def _time(reply: Tally) -> datetime:
    assert reply.time
    return reply.time


def _period(span: timedelta) -> Callable[[Tally], str]:
    def label(reply: Tally) -> str:
        day = _time(reply)
        if span >= _MONTHS_FROM:
            return f"{day:%b %Y}"
        if span >= _WEEKS_FROM:
            monday = day - timedelta(day.weekday())
            return f"Week of {monday.day} {monday:%b}"
        return f"{day.day} {day:%b}"

    return label


def _grouped(replies: Sequence[Tally], label: Callable[[Tally], str]) -> dict[str, list[Tally]]:
    groups = defaultdict(list)
    for reply in replies:
        groups[label(reply)].append(reply)
    return groups


def _points(groups: dict[str, list[Tally]]) -> tuple[Point, ...]:
    return tuple(Point(label, rate(group)) for label, group in groups.items() if _words(group))


def _words(replies: Sequence[Tally]) -> int:
    return sum(reply.words for reply in replies)


def rate(replies: Sequence[Tally]) -> float:
    """Clichés per 10,000 words."""
    return 1e4 * sum(reply.cliches for reply in replies) / max(_words(replies), 1)
