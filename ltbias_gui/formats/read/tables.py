"""CSV and its kin, as spreadsheets save them and as people type them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ltbias_gui.formats.read import own_csv
from ltbias_gui.formats.read.columns import Layout, Row, cell, find_layout, is_number, read_rows
from ltbias_gui.formats.read.draft import Draft, Place
from ltbias_gui.formats.read.headings import NUMBER_ROLES, TEXT_ROLES, Role, Stance, role_of
from ltbias_gui.formats.read.items import find_number, unquote
from ltbias_gui.formats.read.reading import OWN_CSV
from ltbias_gui.profile import MAX_ENTRIES

_SAMPLE = 200
_SAMPLE_CHARS = 100_000
_TITLE_ROWS = 12
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum|summe|gesamt|average", re.IGNORECASE)
_ASIDES = "Titles, comments and totals are not entries"


def read_table(draft: Draft, text: str) -> bool:
    """False if `text` is no table. Line ends inside quoted cells are part of the cell."""
    samples = {mark: _sample(text, mark) for mark in "\t;,|" if mark in text[:_SAMPLE_CHARS]}
    headed = ((mark, at) for mark, rows in samples.items() if (at := _header(rows)) is not None)
    bare = ((mark, None) for mark, rows in samples.items() if _is_table(rows, mark))
    mark, start = next(headed, None) or next(bare, ("", None))
    if not mark:
        return False
    header = [] if start is None else samples[mark][start][1]
    is_own = own_csv.is_header(header)
    rows = list(islice(_rows(draft, text, mark, exact=is_own), 2 * MAX_ENTRIES))
    if start is not None:
        for place, cells in rows[:start]:
            draft.note(_ASIDES, place, _filled(cells)[0])
        rows = [row for row in rows[start + 1 :] if row[1] != header]
    draft.call(OWN_CSV if is_own else "Table")
    draft.why_empty = "The table has headings but no rows."
    rows = _without_asides(draft, rows, titles=start is None, is_own=is_own)
    if is_own:
        own_csv.read(draft, header, rows)
    elif rows:
        _read(draft, text, mark, header, rows)
    return True


def _reader(text: str, mark: str, *, exact: bool = False) -> Iterator[Row]:
    # Spaces before an opening quote would hide it; spaces before bare text may mean a token.
    padded = not exact and f'{mark} "' in text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=padded)
    line = 1
    for cells in reader:
        if "".join(cells).strip():
            yield line, cells
        line = reader.line_num + 1


def _sample(text: str, mark: str) -> list[Row]:
    try:
        return list(islice(_reader(text[:_SAMPLE_CHARS], mark), _SAMPLE))
    except csv.Error:
        return []


def _rows(draft: Draft, text: str, mark: str, *, exact: bool) -> Iterator[Row]:
    place: Place = 1
    unclosed = "a quotation mark here is never closed, so the rows after it run together."
    try:
        for place, cells in _reader(text, mark, exact=exact):
            if not exact and "\n" in cells[0] and mark in cells[0].partition("\n")[0]:
                raise draft.refusal(place, unclosed)
            yield place, cells
        if text.count('"') % 2 and "\n" in cells[-1]:
            raise draft.refusal(place, unclosed)
    except csv.Error as error:
        raise draft.refusal(place, "a cell after this is too long. Is a quote open?") from error


def _filled(cells: Sequence[str]) -> list[str]:
    return [text.strip() for text in cells if text.strip()]


def _header(rows: list[Row]) -> int | None:
    """The first row with two names that we know, or else the first wide row, if it has one such
    name or, in any language, a word where the rows below have numbers."""
    wide = [at for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]) if len(_filled(cells)) > 1]
    known = {at: {role_of(name.lstrip("#")) for name in rows[at][1]} - {None} for at in wide}
    for at in sorted(wide, key=lambda at: len(known[at]) < 2):
        names, below = rows[at][1], [cells for _, cells in rows[at + 1 :]]
        has_key = known[at] & {*TEXT_ROLES, *NUMBER_ROLES} and len(names) < 3 * len(known[at]) + 7
        if any(map(is_number, names)) or re.match(r"[-*•] ", names[0]):
            continue
        if has_key and len(known[at]) > 1:
            return at
        if at == wide[0] and below and sum(len(cells) > 1 for cells in below) >= 0.8 * len(below):
            numeric = [name for n, name in enumerate(names[:_SAMPLE]) if _is_numeric(below, n)]
            is_word = [re.fullmatch(r"(?i)(?!n/?a|null|none)[^\W\d]\D+", n) for n in numeric]
            if has_key or (numeric and all(is_word)):
                return at
    return None


def _is_numeric(rows: list[list[str]], column: int) -> bool:
    return sum(is_number(cell(cells, column)) for cells in rows) * 2 > len(rows)


def _is_table(rows: list[Row], mark: str) -> bool:
    """Without a header, a table has even rows, and numbers, tabs or tight pairs."""
    wide = [cells for _, cells in rows if len(_filled(cells)) > 1]
    if not wide or len(wide) < 0.6 * len(rows) or (len(wide) == 1 and len(wide[0]) > 2):
        return False
    width, even = Counter(map(len, wide)).most_common(1)[0]
    if even < 0.6 * len(wide) or any(re.match(r"[-*•] |\d+[.)] ", cells[0]) for cells in wide):
        return False
    firsts = (text.strip() for cells in wide[:20] for text in cells[:2] if not is_number(text))
    if any((found := find_number(text)) and not found["bare"] for text in firsts):
        return False  # "smirk: -2,5", or several such pairs to a line
    if mark == "," and any(len(c) == 3 and c[1][:1] == " " and not is_number(c[1]) for c in wide):
        return False  # "maybe, just maybe,-5"
    if any(_is_numeric(wide, at) for at in range(min(width, _SAMPLE))):
        return True
    is_pair = width == 2 and not any(cells[1].startswith(" ") for cells in wide)
    return (mark == "\t" or is_pair) and even == len(rows) > 1


def _without_asides(draft: Draft, rows: list[Row], *, titles: bool, is_own: bool) -> list[Row]:
    kept: list[Row] = []
    for at, (place, cells) in enumerate(rows):
        first, is_narrow = cells[0].strip(), len(_filled(cells)) == 1
        is_comment = first.startswith(("# ", "//", "sep=")) and not any(map(is_number, cells))
        is_title = titles and not kept and is_narrow and re.search(r"^[A-Z]\S* |:$", first)
        is_total = 1 < at == len(rows) - 1 and _TOTAL.fullmatch(first)
        if (is_comment or is_title or is_total) and not (is_own and len(_filled(cells)) > 2):
            draft.note(_ASIDES, place, first)
        else:
            kept.append((place, cells))
    return kept


def _read(draft: Draft, text: str, mark: str, header: list[str], rows: list[Row]) -> None:
    width = len(header) or Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    layout = find_layout(draft, header, [row for row in rows if len(row[1]) <= width] or rows)
    if layout is None:
        raise draft.refusal(rows[0][0], "no column holds phrases. Head that column “phrase”.")
    has_tokens = role_of(cell(header, layout.text)) is Role.TOKEN and layout.text == 0
    in_quotes = set(re.findall(r'(?<![^\n,;|\t ])"( [^"\n]*|[^"\n]* )"', text))

    def add(draft: Draft, written: str, place: Place, *values: float | None, **more: Any) -> None:
        phrase = written.strip()
        if written in in_quotes or (has_tokens and written == f" {phrase}"):
            phrase = written
        elif written == f" {phrase}" and layout.text == 0:
            draft.note("Spaces around a phrase count only inside quotes", place, written)
        draft.add_typed(unquote(phrase) or own_csv.unguard(phrase, "=+-@"), place, *values, **more)

    if layout.number is None and not header:
        draft.groups[-1].stance = Stance.NONE
    read_rows(draft, layout, [_rejoined(draft, row, mark, width, layout) for row in rows], add)


def _rejoined(draft: Draft, row: Row, mark: str, width: int, layout: Layout) -> Row:
    """A row with too many cells has a comma in its phrase, or a decimal comma, unquoted."""
    place, cells = row
    while len(cells) > width and not cells[-1].strip():
        cells = cells[:-1]
    if (extra := len(cells) - width) <= 0:
        return place, cells
    is_decimal = mark == "," and extra == 1 and cell(cells, (layout.number or 0) + 1).isdigit()
    for column in (layout.number if is_decimal else None, layout.text, layout.note):
        if column is not None:
            joined = cells[column : column + extra + 1]
            mended = [*cells[:column], mark.join(joined), *cells[column + extra + 1 :]]
            swallows = column == layout.text and any(map(is_number, joined))
            if not swallows and (layout.number is None or is_number(mended[layout.number])):
                draft.note("Rows with too many cells were joined up", place, mended[column])
                return place, mended
    if any(map(is_number, cells[width:])) or not is_number(cell(cells, layout.number)):
        raise draft.refusal(place, f"this row has {len(cells)} cells, and the others have {width}.")
    draft.note("Cells beyond the last column were left out", place, cells[width])
    return place, cells[:width]
