"""CSV and its kin, as spreadsheets save them and as people type them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ltbias_gui.formats.read import own_csv
from ltbias_gui.formats.read.cells import split_number, unquote
from ltbias_gui.formats.read.columns import Layout, Row, cell, find_layout, is_number, read_rows
from ltbias_gui.formats.read.draft import Draft, Place
from ltbias_gui.formats.read.headings import NUMBER_ROLES, TEXT_ROLES, Role, role_of, title_words
from ltbias_gui.formats.read.plain import HEADINGS
from ltbias_gui.profile import MAX_ENTRIES

_DELIMITERS = "\t;,|"
_SAMPLE = 200
_SAMPLE_CHARS = 100_000
_TITLE_ROWS = 12
_KEY_ROLES = {*TEXT_ROLES, *NUMBER_ROLES, Role.TOKEN_ID}
_NO_HEADING = re.compile(r"\d|^(?:n/?a|nan|inf|null|none|[-–—?]|#\w.*)$", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum|summe|gesamt|average", re.IGNORECASE)


def read_table(draft: Draft, text: str) -> bool:
    """False if `text` is no table. Line ends inside quoted cells are part of the cell."""
    samples = {mark: _sample(text, mark) for mark in _DELIMITERS if mark in text[:_SAMPLE_CHARS]}
    headers = {mark: _find_header(rows) for mark, rows in samples.items()}
    mark = max(headers, key=lambda mark: headers[mark][0], default="")
    start = headers[mark][1] if mark and headers[mark][0] else None
    if start is None and '""' in text and _is_one_column(column := _sample(text, ",")):
        mark, start, samples[","] = ",", 0, column
    if start is None:
        mark = next((mark for mark, rows in samples.items() if _is_table(rows, mark)), "")
        if not mark:
            return False
        start = _unknown_header(samples[mark])
    header = [] if start is None else samples[mark][start][1]
    is_own = own_csv.is_header(header)
    rows = list(islice(_rows(draft, text, mark, exact=is_own), 2 * MAX_ENTRIES))
    if start is not None:
        first = next(at for at, (place, _) in enumerate(rows) if place == samples[mark][start][0])
        for place, cells in rows[:first]:
            draft.note(HEADINGS, place, next(filter(str.strip, cells)))
        rows = [row for row in rows[first + 1 :] if row[1] != rows[first][1]]
    draft.begin("", "ltbias CSV" if is_own else "Table")
    draft.why_empty = "The table has headings but no rows."
    rows = _without_asides(draft, rows, titles=start is None, comments=not is_own)
    if is_own:
        own_csv.read(draft, header, rows)
    elif rows:
        _read(draft, text, mark, header, rows)
    return True


def _reader(text: str, mark: str, *, exact: bool = False, strict: bool = False) -> Iterator[Row]:
    # Spaces before an opening quote would hide it; spaces before bare text may mean a token.
    padded = not exact and f'{mark} "' in text
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=padded, strict=strict)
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
    stray = "a quotation mark here is never closed, so the rows after it run together."
    try:
        for place, cells in _reader(text, mark, exact=exact):
            if not exact and any(
                "\n" in part and mark in part.partition("\n")[0] for part in cells[:1]
            ):
                raise draft.refusal(place, stray)
            yield place, cells
        if text.count('"') % 2 and "\n" in cells[-1]:
            raise draft.refusal(place, stray)
    except csv.Error as error:
        raise draft.refusal(place, "a cell after this is too long. Is a quote open?") from error


def _filled(cells: Sequence[str]) -> list[str]:
    return [text.strip() for text in cells if text.strip()]


def _find_header(rows: list[Row]) -> tuple[int, int]:
    """How many headings the likeliest header row has that we know, and where it is."""
    best = (0, 0)
    for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        names = _filled(cells)
        roles = {role for name in names if (role := role_of(name.lstrip("#")))}
        below = [len(row) > 1 for _, row in rows[at + 1 :]]
        if len(cells) < 2 or not roles & _KEY_ROLES or any(map(is_number, names)):
            continue
        if len(roles) == 1 and not (below and sum(below) >= 0.8 * len(below)):
            continue
        if len(roles) == 1 and at and len(_filled(rows[at - 1][1])) >= len(names):
            continue  # one known word in the middle of a list is an entry
        if len(roles) == 1 and len(names) == 1 and any(len(_filled(row)) > 1 for _, row in rows):
            continue  # a title, padded to the table's width
        if len(names) > 3 * len(roles) + 6:
            continue
        if len(roles) > best[0]:
            best = (len(roles), at)
        if any(is_number(text) for _, row in rows[at : at + 2] for text in row):
            break
    return best


def _is_table(rows: list[Row], mark: str) -> bool:
    """Without a header, only even rows with a column of numbers, or tabs, make a table."""
    wide = [cells for _, cells in rows if len(_filled(cells)) > 1]
    if not wide or len(wide) < 0.6 * len(rows) - 1 or (len(wide) == 1 and len(wide[0]) > 3):
        return False
    width, even = Counter(map(len, wide)).most_common(1)[0]
    if even < 0.6 * len(wide) or any(re.match(r"[-*•] |\d+[.)] ", cells[0]) for cells in wide):
        return False
    if any(split_number(text.strip(), bare=False)[1] is not None and not is_number(text)
           for cells in wide[:20] for text in cells[:2]):  # fmt: skip
        return False  # "smirk: -2,5", or several such pairs to a line
    numbers = [sum(is_number(cell(cells, at)) for cells in wide) for at in range(min(width, 200))]
    numeric = [count * 2 > len(wide) for count in numbers]
    if (
        mark == ","
        and any(map(_is_phrase_with_comma, wide))
        and all(is_number(c[-1]) for c in wide)
    ):
        padded = all(cells[-1].startswith(" ") for cells in wide)
        if even < len(wide) or len(wide) < 3 or not padded:
            return False  # "maybe, just maybe,-5"
    if any(numeric):
        return len(wide) >= 0.6 * len(rows) and (len(rows) > 1 or width == 2 or mark != ",")
    tight = mark != "," or not any(text.startswith(" ") for cells in wide for text in cells[1:])
    repeats = any(len({cell(cells, at) for cells in wide}) * 2 <= len(wide) for at in range(width))
    return (
        len(wide) > 1 and even == len(wide) >= 0.8 * len(rows) and tight and (width == 2 or repeats)
    )


def _is_phrase_with_comma(cells: list[str]) -> bool:
    return len(cells) > 2 and cells[1].startswith(" ") and not any(map(is_number, cells[:-1]))


def _is_one_column(rows: list[Row]) -> bool:
    """It reads as a plain list too, but for the quotes that a spreadsheet doubles."""
    is_headed = rows and role_of(rows[0][1][0]) in TEXT_ROLES
    return bool(is_headed) and all(len(cells) == 1 for _, cells in rows)


def _unknown_header(rows: list[Row]) -> int | None:
    """In any language, a header has a word where every row below it has a number."""
    for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if len(_filled(cells)) > 1:
            below = [row for _, row in rows[at + 1 :]]
            numeric = any(
                sum(is_number(cell(row, column)) for row in below) * 2 > len(below)
                for column, name in enumerate(cells[:200])
                if name.strip()
            )
            return (
                at
                if numeric
                and not any(_NO_HEADING.search(name.strip()) for name in cells)
                and not any(map(is_number, cells))
                else None
            )
    return None


def _without_asides(draft: Draft, rows: list[Row], *, titles: bool, comments: bool) -> list[Row]:
    kept: list[Row] = []
    for at, (place, cells) in enumerate(rows):
        first = cells[0].strip()
        aside = False
        if first.startswith(("# ", "//", "sep=")) and (comments or len(cells) == 1):
            aside = len(_filled(cells)) == 1 or not any(map(is_number, cells))
        elif titles and not kept and len(_filled(cells)) == 1 and at + 1 < len(rows):
            gap = isinstance(place, int) and rows[at + 1][0] != place + 1
            aside = gap or bool(title_words(first)) or first.endswith(":")
        elif at == len(rows) - 1 and at > 1:
            aside = bool(_TOTAL.fullmatch(first)) and (comments or len(_filled(cells)) < 3)
        if aside:
            draft.note("Titles, comments and totals are not entries", place, first)
        else:
            kept.append((place, cells))
    return kept


def _read(draft: Draft, text: str, mark: str, header: list[str], rows: list[Row]) -> None:
    width = len(header) or Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    even = [row for row in rows if len(row[1]) <= width] or rows
    layout = find_layout(draft, header, even)
    if layout is None:
        raise draft.refusal(rows[0][0], "no column holds phrases. Head that column “phrase”.")
    rows = [
        (
            place,
            _rejoined(draft, place, cells, mark, width, layout) if len(cells) > width else cells,
        )
        for place, cells in rows
    ]
    is_token = role_of(cell(header, layout.text)) is Role.TOKEN
    in_quotes = set(re.findall(r'(?<![^\n,;|\t ])"( [^"\n]*|[^"\n]* )"', text))

    def clean(written: str, place: Place) -> list[tuple[str, str]]:
        phrase = written.strip()
        spaced_token = is_token and written == f" {phrase}" and layout.text == 0
        if written in in_quotes or spaced_token:
            return [(written, "")]
        if written == f" {phrase}" and layout.text == 0:
            draft.note("Spaces around a phrase count only inside quotes", place, written)
        inner = unquote(phrase)
        return [(inner or own_csv.unguard(phrase, "=+-@"), "")]

    read_rows(draft, layout, rows, clean)


def _rejoined(
    draft: Draft, place: Place, cells: list[str], mark: str, width: int, layout: Layout
) -> list[str]:
    """A row with too many cells has a comma in its phrase, or a decimal comma, unquoted."""
    while len(cells) > width and not cells[-1].strip():
        cells = cells[:-1]
    extra = len(cells) - width
    if not extra:
        return cells
    choices = [(layout.text, extra), (layout.note, extra)]
    if mark == "," and cell(cells, (layout.number or 0) + 1).isdigit():
        choices.insert(0, (layout.number, 1))
    for column, span in choices:
        if column is not None and span == extra:
            joined = cells[column : column + span + 1]
            mended = [*cells[:column], mark.join(joined), *cells[column + span + 1 :]]
            swallows = column == layout.text and any(map(is_number, joined))
            if not swallows and (layout.number is None or is_number(mended[layout.number])):
                draft.note("Rows with too many cells were joined up", place, mended[column])
                return mended
    if not any(map(is_number, cells[width:])) and is_number(cell(cells, layout.number)):
        draft.note("Cells beyond the last column were left out", place, cells[width])
        return cells[:width]
    raise draft.refusal(place, f"this row has {len(cells)} cells, and the others have {width}.")
