"""Rows of cells, from CSV, Markdown or JSON records: which column is what."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ltbias_gui.formats.read.draft import Draft, Place, quote
from ltbias_gui.formats.read.headings import NUMBER_ROLES, TEXT_ROLES, Role, role_of
from ltbias_gui.formats.read.numbers import to_id, to_number

Row = tuple[Place, list[str]]
Clean = Callable[[str, Place], list[tuple[str, str]]]
"""The phrases that a cell holds, each with a remark."""

_SAMPLE = 500
_BLANK = {"", "-", "–", "—", "n/a", "na", "none", "null", "default"}
_YES = "yes y true 1 x on ja wahr oui vrai si sí sim verdadero verdadeiro vero waar ✓ ✔"
_NO = "no n false 0 off nein falsch non faux falso não onwaar"
_SWITCHES = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_NO_PHRASE = re.compile(r"[0-9a-f-]{32,}|\d+[-/.]\d+[-/.]\d+.*|true|false|yes|no|https?:.*", re.I)


@dataclass(frozen=True)
class Layout:
    text: int
    number: int | None = None
    ids: bool = False
    note: int | None = None
    tags: int | None = None
    enabled: int | None = None


def cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def is_number(text: str) -> bool:
    return text.strip().lower() != "false" and to_number(text) is not None


def switch(draft: Draft, text: str, place: Place, *, default: bool) -> bool:
    if not text.strip():
        return default
    if (state := _SWITCHES.get(text.strip().lower())) is None:
        raise draft.refusal(place, f"{quote(text)} stands where “yes” or “no” should.")
    return state


def find_layout(draft: Draft, header: Sequence[str], rows: Sequence[Row]) -> Layout | None:
    """Headings decide where they are known, and the cells where they aren't."""
    width = len(header) or max((len(cells) for _, cells in rows[:_SAMPLE]), default=0)
    roles = [role_of(name) for name in header] or [None] * width
    columns = [
        [
            value
            for _, cells in rows[:_SAMPLE]
            if (value := cell(cells, at).strip()).lower() not in _BLANK
        ]
        for at in range(min(width, 200))
    ]
    numeric = [
        at for at, texts in enumerate(columns) if sum(map(is_number, texts)) * 2 > len(texts)
    ]

    def named(*wanted: Role) -> int | None:
        return next((roles.index(role) for role in wanted if role in roles), None)

    text = named(*TEXT_ROLES)
    if text is None:
        free = [at for at in range(len(columns)) if at not in numeric and roles[at] is None]
        text = _most_like_phrases(columns, free)
    if text is None or (roles[text] is None and Role.TOKEN_ID in roles):
        text = named(Role.TOKEN_ID, Role.ID) if any(roles) else next(iter(numeric), None)
    if text is None:
        return None
    ids = (
        text in numeric and roles[text] is not Role.PHRASE and None not in map(to_id, columns[text])
    )
    number = named(*NUMBER_ROLES)
    if number is None:
        free = [at for at in numeric if at != text and roles[at] is None]
        number = _most_like_biases(columns, free)
    elif meaning := NUMBER_ROLES[roles[number] or Role.NUMBER]:
        draft.named = draft.named or meaning
    layout = Layout(text, number, ids, named(Role.NOTE), named(Role.TAGS), named(Role.ENABLED))
    used = (text, number, layout.note, layout.tags, layout.enabled)
    for at, texts in enumerate(columns):
        if texts and at not in used:
            draft.note("Not used", f"column {at + 1}", cell(header, at) or texts[0])
    return layout


def _most_like_phrases(columns: list[list[str]], free: list[int]) -> int | None:
    """The first column that is about as varied as any: categories repeat, remarks come later."""
    variety = {
        at: len({text for text in columns[at] if not _NO_PHRASE.fullmatch(text)}) for at in free
    }
    if best := max(variety.values(), default=0):
        return next(at for at in free if variety[at] >= 0.8 * best)
    # With no other text, rows that start with "yes" and "no" are answers, not switches.
    return 0 if 0 in free and columns[0] and all(map(str.isalpha, columns[0])) else None


def _most_like_biases(columns: list[list[str]], free: list[int]) -> int | None:
    values = {at: [to_number(text) or 0 for text in columns[at]] for at in free}
    ranks = [
        at
        for at in free
        if len(values[at]) > 1
        and all(b - a == 1 for a, b in pairwise(values[at]))
        and values[at][0] >= 0
    ]
    others = [at for at in free if at not in ranks]
    return next((at for at in others if min(values[at]) < 0), next(iter(others), None))


def read_rows(
    draft: Draft, layout: Layout, rows: Sequence[Row], clean: Clean, bias: float | None = None
) -> None:
    draft.expect(len(rows))
    for place, cells in rows:
        written = cell(cells, layout.number)
        number = None if written.strip().lower() in _BLANK else draft.value(written, place)
        if number is None and layout.number is not None:
            draft.note("Rows without a value got the default bias", place, cell(cells, layout.text))
        details: dict[str, Any] = {}
        if layout.enabled is not None:
            details["enabled"] = switch(draft, cell(cells, layout.enabled), place, default=True)
        if tags := cell(cells, layout.tags):
            details["tags"] = tuple(filter(None, map(str.strip, re.split("[;,]", tags))))
        note = cell(cells, layout.note).strip()
        text = cell(cells, layout.text)
        if layout.ids and (token := to_id(text)) is not None:
            text = f"[{token}]"
        for phrase, remark in clean(text, place):
            draft.add_typed(phrase, place, bias, number, note=note or remark, **details)
