"""Rows of cells, from CSV, Markdown or JSON records: which column is what."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ltbias_gui.formats.read.draft import Draft, Place, quote
from ltbias_gui.formats.read.headings import NUMBER_ROLES, TEXT_ROLES, Role, Stance, role_of
from ltbias_gui.formats.read.numbers import to_id, to_number

Row = tuple[Place, list[str]]

_SAMPLE = 500
_WIDEST = 200
_BLANK = {"", "-", "–", "—", "n/a", "na", "none", "null", "default"}
_YES = "yes y true 1 x on ja wahr oui vrai si sí sim verdadero verdadeiro vero waar ✓ ✔"
_NO = "no n false 0 off nein falsch non faux falso não onwaar"
_SWITCHES = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_NO_PHRASE = re.compile(r"[0-9a-f-]{32,}|\d+[-/.]\d+[-/.]\d+.*|true|false|yes|no|https?:.*", re.I)


@dataclass(frozen=True)
class Layout:
    text: int
    number: int | None
    ids: bool
    note: int | None
    tags: int | None
    enabled: int | None
    others: dict[int, str]
    """Further columns that could hold phrases, with their names."""


def cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def is_number(text: str) -> bool:
    return text.strip().lower() != "false" and to_number(text) is not None


def names_phrases(header: Sequence[str]) -> bool:
    return any(role_of(name) in (*TEXT_ROLES, Role.BIAS) for name in header)


def switch(draft: Draft, text: str, place: Place, *, default: bool) -> bool:
    if (state := _SWITCHES.get(text.strip().lower()) if text.strip() else default) is None:
        raise draft.refusal(place, f"{quote(text)} stands where “yes” or “no” should.")
    return state


def find_layout(draft: Draft, header: Sequence[str], rows: Sequence[Row]) -> Layout | None:
    """Headings decide where they are known, and the cells where they aren't."""
    width = min(len(header) or max((len(row) for _, row in rows[:_SAMPLE]), default=0), _WIDEST)
    roles = [role_of(cell(header, at)) for at in range(width)]
    columns = [
        [each for _, row in rows[:_SAMPLE] if (each := cell(row, at).strip()).lower() not in _BLANK]
        for at in range(width)
    ]
    numeric = [n for n, texts in enumerate(columns) if sum(map(is_number, texts)) * 2 > len(texts)]

    def named(*wanted: Role) -> int | None:
        return next((roles.index(role) for role in wanted if role in roles), None)

    wordy = [at for at in range(width) if at not in numeric and columns[at]]
    text = named(*TEXT_ROLES)
    if text is None:
        text = _most_like_phrases(columns, [at for at in wordy if roles[at] is None])
    if text is None:
        text = named(Role.ID) if any(roles) else next(iter(numeric), None)
    if text is None:
        return None
    is_id = roles[text] is not Role.PHRASE and None not in map(to_id, columns[text])
    number = named(*NUMBER_ROLES)
    if number is None:
        number = _most_like_biases(columns, [n for n in numeric if n != text and not roles[n]])
    else:
        draft.named = draft.named or NUMBER_ROLES[roles[number] or Role.NUMBER]
    note, tags, enabled = named(Role.NOTE), named(Role.TAGS), named(Role.ENABLED)
    others = {}
    for at in range(width):
        if at in wordy and at != text and roles[at] in (None, *TEXT_ROLES) and len(rows) < _SAMPLE:
            others[at] = cell(header, at) or f"column {at + 1}"
        elif columns[at] and at not in (text, number, note, tags, enabled):
            draft.note("Not used", f"column {at + 1}", cell(header, at) or columns[at][0])
    return Layout(text, number, is_id, note, tags, enabled, others)


def _most_like_phrases(columns: list[list[str]], free: list[int]) -> int | None:
    """The first column that is about as varied as any: categories repeat, remarks come later."""
    variety = {at: len({t for t in columns[at] if not _NO_PHRASE.fullmatch(t)}) for at in free}
    if best := max(variety.values(), default=0):
        return next(at for at in free if variety[at] >= 0.8 * best)
    # With no other text, rows that start with "yes" and "no" are answers, not switches.
    return 0 if 0 in free and all(map(str.isalpha, columns[0])) else None


def _most_like_biases(columns: list[list[str]], free: list[int]) -> int | None:
    """One with minus signs, or else the first that doesn't just number the rows."""
    values = {at: [to_number(text) or 0 for text in columns[at]] for at in free}
    others = [at for at in free if {b - a for a, b in pairwise(values[at])} != {1}]
    return next((at for at in free if min(values[at]) < 0), next(iter(others), None))


def read_rows(
    draft: Draft,
    layout: Layout,
    rows: Sequence[Row],
    add: Callable[..., None],
    bias: float | None = None,
) -> None:
    """`add` takes a cell as `Draft.add` takes a text, with the draft before it."""
    draft.expect(len(rows))
    for place, cells in rows:
        written, text = cell(cells, layout.number), cell(cells, layout.text)
        number = None if written.strip().lower() in _BLANK else draft.value(written, place)
        if number is None and layout.number is not None:
            draft.note("Rows without a value got the default bias", place, text)
        if layout.ids and (token := to_id(text)) is not None:
            text = f"[{token}]"
        tags = tuple(filter(None, map(str.strip, re.split("[;,]", cell(cells, layout.tags)))))
        enabled = switch(draft, cell(cells, layout.enabled), place, default=True)
        note = cell(cells, layout.note).strip()
        add(draft, text, place, bias, number, note=note, tags=tags, enabled=enabled)
    table = draft.groups[-1].name
    for at, name in layout.others.items():
        draft.begin(f"{table} / {name}" if table else name, name, Stance.NONE, "is another column")
        for place, cells in rows:
            if cell(cells, at).strip():
                add(draft, cell(cells, at), place, bias, None)
