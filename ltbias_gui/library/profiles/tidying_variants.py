"""Folding variants into one pattern, which stands for the same phrases and no others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import patterns

Slots = tuple[tuple[str, ...], ...]
"""The choices for each word of a phrase."""

_PRONOUN = re.compile(
    r"i|you|he|she|we|they|me|him|us|them|my|your|his|her|our|their|\w+sel(f|ves)", re.IGNORECASE
)
_SMALL_WORD = re.compile(r"an?|the|of|in|on|to|at|for|with|and|but|is|was|\W+", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\w{3})(?:(?<=(\w))\1)?(?:e?s|e?d|ing|e)$")


def folds(entries: Sequence[Entry]) -> Iterator[tuple[tuple[Entry, ...], Entry]]:
    """Entries that differ in nothing but some words, and their pattern, with the first's key."""
    alike: dict[tuple[object, ...], dict[Slots, list[Entry]]] = {}
    for entry in entries:
        if entry.mode is Mode.WORD and not (
            entry.overrides or re.search(r"[][(){}|*]", entry.text)
        ):
            slots: Slots = tuple((word,) for word in entry.text.split())
            settings = (
                entry.bias,
                entry.inflect,
                entry.own,
                entry.origin,
                entry.source,
                entry.note,
                entry.spared,
                entry.narration_only,
            )
            alike.setdefault((len(slots), entry.tags, *settings), {})[slots] = [entry]
    for rows in alike.values():
        for slots, members in _joined(rows).items():
            text = " ".join(f"({'|'.join(each)})" if each[1:] else each[0] for each in slots)
            try:
                if members[1:] and len(patterns.check(text).literals or ()) == len(members):
                    yield tuple(members), replace(members[0], text=text, mode=Mode.PATTERN)
            except LtbiasError:  # too long for one row
                continue


def _joined(rows: dict[Slots, list[Entry]]) -> dict[Slots, list[Entry]]:
    """Join rows that differ in one place, word by word, until no two do."""
    count = 0
    while count != len(rows):
        count = len(rows)
        for place in range(len(next(iter(rows)))):
            groups: dict[tuple[object, ...], list[Slots]] = {}
            for slots in rows:
                rest = slots[:place] + slots[place + 1 :]
                key = (*map(frozenset, rest), _family(slots[place][0], rest))
                groups.setdefault(key, []).append(slots)
            rows = {
                _union(group, place): [entry for slots in group for entry in rows[slots]]
                for group in groups.values()
            }
    return rows


def _family(word: str, rest: Slots) -> str:
    """Words of one family are variants. Any are, where the rest of the phrase says enough."""
    telling = [w for w, *_ in rest if not (_SMALL_WORD.fullmatch(w) or _PRONOUN.fullmatch(w))]
    if len(rest) > 1 and telling:
        return ""
    return "her" if rest and _PRONOUN.fullmatch(word) else _ENDING.sub("", word.lower())


def _union(group: Sequence[Slots], place: int) -> Slots:
    choices = tuple(dict.fromkeys(word for slots in group for word in slots[place]))
    return (*group[0][:place], choices, *group[0][place + 1 :])
