"""How often a profile's entries occur in the chats."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby, takewhile

from ltbias_gui.mining.values import Message, Point, Usage
from ltbias_gui.mining.words import plain
from ltbias_gui.profile import Entry, Mode

UNKNOWN_MODEL = "Unknown model"

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese; and Korean, whose endings join the word."""
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+(?:['’]{_LETTER}+)*|[{_UNSPACED}]")
_STARTS_WORD = re.compile(_LETTER).match
_RUNS_ON = re.compile(rf"(?<={_LETTER})(?:{_LETTER}|(?<=n)'t(?!{_LETTER}))").match
"""Matches inside a word. "Elara's" holds "Elara", but "won't" doesn't hold "won"."""
_DEEPEST = 40
_MONTHS_FROM = timedelta(days=120)
_WEEKS_FROM = timedelta(days=21)

Hit = tuple[int, int, str]
"""Start, end and the key of the entry."""


def usage(
    messages: Sequence[Message],
    entries: Sequence[Entry],
    inflections: Callable[[str], Iterable[str]],
) -> Usage:
    find = _finder(entries, inflections)
    hits = {entry.key: 0 for entry in entries if entry.mode is not Mode.IDS}
    suppressed = {entry.key for entry in entries if entry.enabled and entry.bias < 0}
    period = _periods([message.time for message in messages if message.time])
    by_period, by_model = _Tally(), _Tally()
    for message in messages:
        ends: dict[str, int] = {}
        cliches = covered = 0
        for start, end, key in sorted(find(message.text)):
            if start < ends.get(key, 0):
                continue
            ends[key] = end
            hits[key] += 1
            if key in suppressed:
                cliches += start >= covered
                covered = max(covered, end)
        words = len(_WORD.findall(message.text))
        by_model.add(message.model or UNKNOWN_MODEL, cliches, words)
        if message.time:
            by_period.add(period(message.time), cliches, words)
    return Usage(
        hits,
        by_model.words.total(),
        tuple(sorted(by_period.points(), key=lambda point: point.label)),
        tuple(sorted(by_model.points(), key=lambda point: -point.words)),
    )


class _Tally:
    def __init__(self) -> None:
        self.hits: Counter[str] = Counter()
        self.words: Counter[str] = Counter()

    def add(self, label: str, hits: int, words: int) -> None:
        self.hits[label] += hits
        self.words[label] += words

    def points(self) -> Iterator[Point]:
        for label, words in self.words.items():
            if words:
                yield Point(label, 10_000 * self.hits[label] / words, words)


def _periods(times: list[datetime]) -> Callable[[datetime], str]:
    """Labels that sort by date."""
    span = max(times) - min(times) if times else timedelta()
    if span >= _MONTHS_FROM:
        return lambda time: time.isoformat()[:7]
    if span >= _WEEKS_FROM:
        return lambda time: f"Week of {time.date() - timedelta(time.weekday())}"
    return lambda time: str(time.date())


def _finder(
    entries: Sequence[Entry], inflections: Callable[[str], Iterable[str]]
) -> Callable[[str], Iterator[Hit]]:
    as_written: dict[str, set[str]] = defaultdict(set)
    spaced: dict[str, set[str]] = defaultdict(set)
    unspaced: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if entry.mode is Mode.WORD:
            text = plain(entry.text.strip())
            for form in filter(None, (text, *(inflections(text) if entry.inflect else ()))):
                (spaced if _STARTS_WORD(form) else unspaced)[plain(form)].add(entry.key)
        elif entry.mode is not Mode.IDS:
            as_written[entry.text].add(entry.key)
    exact = _Strings(as_written)
    words = (_Strings(spaced, f"(?<!{_LETTER})(?<!{_LETTER}')"), _Strings(unspaced))

    def find(text: str) -> Iterator[Hit]:
        yield from exact.find(text)
        lower = plain(text)
        for strings in words:
            yield from (hit for hit in strings.find(lower) if not _RUNS_ON(lower, hit[1]))

    return find


class _Strings:
    """Finds any number of strings in one pass, overlapping ones too."""

    def __init__(self, keys: dict[str, set[str]], before: str = "") -> None:
        self._longest = re.compile(f"{before}(?=({_tree(sorted(keys))}))") if keys else None
        self._within = {
            text: [
                (end, key) for end in range(1, len(text) + 1) for key in keys.get(text[:end], ())
            ]
            for text in keys
        }

    def find(self, text: str) -> Iterator[Hit]:
        for found in self._longest.finditer(text) if self._longest else ():
            start = found.start()
            for length, key in self._within[found[1]]:
                yield start, start + length, key


def _tree(texts: list[str], depth: int = 0) -> str:
    """A pattern for the longest of some sorted texts, that reads a shared beginning only once."""
    if len(texts) == 1 or depth == _DEEPEST:
        return f"(?:{'|'.join(map(re.escape, reversed(texts)))})"
    agreeing = takewhile(lambda pair: pair[0] == pair[1], zip(texts[0], texts[-1], strict=False))
    shared = "".join(character for character, _ in agreeing)
    rests = [text[len(shared) :] for text in texts]
    branches = [_tree(list(same), depth + 1) for _, same in groupby(rests, lambda rest: rest[:1])]
    return f"{re.escape(shared)}(?:{'|'.join(reversed(branches))})"
