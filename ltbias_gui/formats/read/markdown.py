"""Markdown tables, alone or in a style guide."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ltbias_gui.formats.read.cells import split_remark, unwrap
from ltbias_gui.formats.read.columns import Row, find_layout, is_number, read_rows
from ltbias_gui.formats.read.draft import Draft, Place
from ltbias_gui.formats.read.headings import TEXT_ROLES, Role, role_of
from ltbias_gui.formats.read.plain import Line

_DIVIDER = re.compile(r"(?=.*\|)(?=.*-)[-|:+\s]{3,}")
_PLACEHOLDER = re.compile(r"\[[^\d\]][^\]]*\] | \[[^\d\]][^\]]*\]|\bX\b.*\bY\b")


@dataclass
class _Table:
    name: str
    line: int
    header: list[str]
    rows: list[Row]

    @property
    def names_phrases(self) -> bool:
        return any(role_of(name) in (*TEXT_ROLES, Role.TOKEN_ID) for name in self.header)


def read_tables(draft: Draft, lines: Sequence[Line]) -> bool:
    """False if there is no table. Where some are headed as phrases, the rest are advice."""
    tables, others = _find_tables(lines)
    if not tables:
        return False
    wanted = [table for table in tables if table.names_phrases]
    if not wanted and any(table.header != tables[0].header for table in tables):
        raise draft.refusal(tables[0].line, "no table has a column headed “word” or “phrase”.")
    for table in tables:
        header, rows = table.header, table.rows
        if any(map(is_number, header)):
            header, rows = [], [(table.line, header), *rows]
        draft.begin(table.name, "Markdown table")
        layout = find_layout(draft, header, rows) if table.names_phrases or not wanted else None
        if layout:
            read_rows(draft, layout, rows, partial(_phrases, draft))
        else:
            draft.note("Tables with no column of phrases were left out", table.line, table.name)
    for number, text in others:
        draft.note("Text outside the tables was left out", number, text)
    return True


def _find_tables(lines: Sequence[Line]) -> tuple[list[_Table], list[Line]]:
    tables: list[_Table] = []
    others: list[Line] = []
    heading, inside, spacing = "", False, 1
    for at, (number, text) in enumerate(lines):
        inside = inside and "|" in text and lines[at - 1][0] >= number - spacing
        if "|" not in text:
            if text.startswith("#"):
                heading = text.strip("# ")
            else:
                others.append((number, text))
        elif _DIVIDER.fullmatch(text):
            continue
        elif at + 1 < len(lines) and _DIVIDER.fullmatch(lines[at + 1][1]) and not inside:
            tables.append(_Table(heading, number, _cells(text), []))
            inside, spacing = True, lines[at + 1][0] - number  # some pastes double every line end
        elif inside:
            tables[-1].rows.append((number, _cells(text)))
        else:
            others.append((number, text))
    return tables, others


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [text.strip().replace("\\|", "|") for text in re.split(r"(?<!\\)\|", inner)]


def _phrases(draft: Draft, written: str, place: Place) -> list[tuple[str, str]]:
    """A guide writes "leverage (verb)", "synergy / synergize" and "Moreover, ..."."""
    text, remark = split_remark(written)
    if _PLACEHOLDER.search(text[:1000]):
        draft.note("Rows with a placeholder are not phrases, and were left out", place, written)
        return []
    phrases = []
    for choice in text.split(" / "):
        phrase = unwrap(choice.strip())[0]
        opening = re.fullmatch(r"(.*\w),? ?(?:\.\.\.|…)", phrase[:1000])
        phrases.append((opening[1] if opening else phrase, remark))
    if remark or len(phrases) > 1 or phrases[0][0] not in (written, unwrap(written)[0]):
        draft.note("Alternatives were split, and remarks and dots cut off", place, written)
    return phrases
