"""Rows of cells, from CSV, Markdown or JSON records: which column is what."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ltbias_gui.formats.read import headings, items
from ltbias_gui.formats.read.draft import ImportDraft, Place, quote
from ltbias_gui.formats.read.headings import NUMBER_ROLES, TEXT_ROLES, Role, Stance, role_of
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.text.numerals import to_number
from ltbias_gui.text.typed import find_number

Cells = tuple[Place, list[str]]

_SAMPLE = 500
_WIDEST = 200
_ID = re.compile(r"\s*-?[0-9]+(\.0+)?\s*")
_BLANK = {"", "-", "–", "—", "n/a", "na", "none", "null", "default", "true", "~"}
_YES = "yes y true 1 x on ja wahr oui vrai si sí sim verdadero verdadeiro vero waar ✓ ✔"
_NO = "no n false 0 off nein falsch non faux falso não onwaar"
_SWITCHES = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def is_number(text: str) -> bool:
    """ "ban" counts as one, but not the heading "Ban" or the switch "false"."""
    return to_number(text) is not None and (text.strip() == "ban" or not text.strip().isalpha())


def names_phrases(header: Sequence[str]) -> bool:
    return any(role_of(name) in (*TEXT_ROLES, *NUMBER_ROLES) for name in header)


def switch(draft: ImportDraft, text: str, place: Place, *, default: bool) -> bool:
    if (state := _SWITCHES.get(text.strip().lower()) if text.strip() else default) is None:
        raise draft.refusal(place, f"{quote(text)} stands where “yes” or “no” should.")
    return state


def read_rows(
    draft: ImportDraft, header: Sequence[str], rows: Sequence[Cells], *, has_lists: bool = False
) -> None:
    """With `has_lists`, a cell is read like a line of a guide, which may hold several items."""
    draft.expect(len(rows))
    width = min(len(header) or max((len(row) for _, row in rows[:_SAMPLE]), default=0), _WIDEST)
    roles = [role_of(cell(header, at)) for at in range(width)]
    filled = [
        [each for _, row in rows[:_SAMPLE] if (each := cell(row, at).strip()).lower() not in _BLANK]
        for at in range(width)
    ]
    numeric = [n for n, texts in enumerate(filled) if sum(map(is_number, texts)) * 2 > len(texts)]
    wordy = [at for at in range(width) if filled[at] and at not in numeric]
    text, number = _text_and_number(roles, filled, wordy, numeric)
    if text is None:
        raise draft.refusal(rows[0][0] if rows else "", "no column holds phrases.")
    is_signed = any((to_number(each) or 0) < 0 for each in (filled[number] if number else ()))
    is_bare = is_signed or (not header and width < 3) or roles[text] is Role.ID
    title = cell(header, text) if text in wordy or not draft.is_guide else ""
    draft.heading = table = _judged(draft, title, is_bare=is_bare)
    named = Numbers.__members__.get((role_of(cell(header, number)) or Role.OTHER).name)
    is_bias = named is Numbers.BIAS and (is_signed or table.stance is not Stance.AVOID)
    draft.named = draft.named or (None if named is Numbers.BIAS else named)
    note, tags, enabled = (_first(roles, role) for role in (Role.NOTE, Role.TAGS, Role.ENABLED))
    variants, listed = _first(roles, Role.VARIANTS), []
    for place, cells in rows:
        phrase, written = cell(cells, text), cell(cells, number).strip()
        if surplus := "".join(cells[width:]).strip():  # a comma that should have been quoted
            if (text, number) == (0, 1) and (found := find_number(",".join(cells))):
                phrase, written = found["text"], found[found.lastgroup or 0]
            else:
                draft.note("Cells beyond the last column were left out", place, surplus)
        if roles[text] in (None, Role.ID, Role.TOKEN) and _ID.fullmatch(phrase):
            draft.add_ids(phrase, place, draft.value(written, place))
            continue
        value = None if written.lower() in _BLANK else draft.value(written, place)
        more = {
            "note": cell(cells, note).strip(),
            "tags": tuple(filter(None, map(str.strip, re.split("[;,]", cell(cells, tags))))),
            "enabled": switch(draft, cell(cells, enabled), place, default=True),
            "bias" if is_bias or written.startswith("+") else "number": value,
        }
        forms = map(str.strip, re.split("[;,]", cell(cells, variants)))
        listed += [items.Listed(place, each, more) for each in (phrase, *forms) if each]
    if has_lists:
        items.add_lines(draft, listed, as_typed=is_signed)
    else:  # under a key such as "avoid", strings may describe habits
        items.add_items(draft, listed, as_typed=table.names_words or not table.name)
    for at in sorted({*wordy, *numeric} - {text, number, note, tags, enabled, variants}):
        draft.heading = table
        draft.note("Not used", f"column {at + 1}", cell(header, at) or filled[at][0])
        if at in wordy and roles[at] is None and len(rows) < _SAMPLE:
            name = cell(header, at) or f"column {at + 1}"
            draft.heading = replace(table.below(name), doubt="is another column")
            for place, cells in rows:
                if cell(cells, at).strip():
                    draft.add_typed(cell(cells, at).strip(), place)


def _judged(draft: ImportDraft, title: str, *, is_bare: bool) -> headings.Heading:
    """The heading of a table whose column of phrases has that title."""
    heading, role = draft.heading, role_of(title)
    if role in TEXT_ROLES:
        heading = replace(
            heading, names_words=heading.names_words or headings.speaks_of_words(title)
        )
        if role in (Role.FIND, Role.REPLACE) or headings.stance_of(title) is Stance.AVOID:
            heading = replace(heading, stance=Stance.AVOID)
    elif not is_bare:
        heading = replace(heading, doubt="has no column headed “word” or “phrase”")
    return draft.judged(heading)


def _first(roles: Sequence[Role | None], *wanted: Role) -> int | None:
    return next((roles.index(role) for role in wanted if role in roles), None)


def _text_and_number(
    roles: list[Role | None], filled: list[list[str]], wordy: list[int], numeric: list[int]
) -> tuple[int | None, int | None]:
    """Headings decide where they are known, and the cells where they aren't."""
    text, number = _first(roles, *TEXT_ROLES), _first(roles, *NUMBER_ROLES)
    if text is None:  # categories and switches repeat, and remarks come later
        free = [at for at in wordy if not roles[at] and not (at and filled[at][0] in _SWITCHES)]
        variety = {at: len(set(filled[at])) for at in free}
        varied = [at for at in free if variety[at] >= 0.8 * max(variety.values())]
        text = next(iter(varied or numeric), None)
    if number is None:  # one with minus signs, or else the last: the first may number the rows
        free = [at for at in numeric[::-1] if at != text and not roles[at]]
        signed = [at for at in free if any((to_number(each) or 0) < 0 for each in filled[at])]
        number = next(iter(signed or free), None)
    return text, number
