"""CSV and its kin, as ltbias and spreadsheets save them and as people type them."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ltbias_gui.formats.read.columns import Cells, cell, is_number, names_phrases, read_rows, switch
from ltbias_gui.formats.read.draft import ImportDraft, quote
from ltbias_gui.formats.read.headings import Role, role_of
from ltbias_gui.formats.read.reading import OWN_CSV
from ltbias_gui.profile import MAX_ENTRIES, Mode
from ltbias_gui.text.typed import find_number

OWN_HEADER = re.compile(r'"?text"?([,;\t])"?bias"?\1"?mode\b')
_SAMPLE = 200
_TITLE_ROWS = 12
_ASIDE = re.compile(r"# |//|sep=|(?i:(?:grand )?totals?:?|sum|summe|gesamt|average)$")


def read_table(draft: ImportDraft, text: str) -> bool:
    """False if `text` is no table. Line ends inside quoted cells are part of the cell."""
    samples = {}
    for mark in filter(text.count, "\t;,|"):
        with suppress(csv.Error):
            samples[mark] = list(islice(_rows(text[:100_000], mark), _SAMPLE))
    starts = [(m, at + 1) for m, rows in samples.items() if (at := _header(rows)) is not None]
    starts += [(mark, 0) for mark, rows in samples.items() if _is_even(rows, mark)]
    if not starts:
        return False
    mark, start = starts[0]
    header = samples[mark][start - 1][1] if start else []
    is_own = {"text", "bias", "mode"} <= {name.strip().lower() for name in header}
    try:
        found = list(islice(_rows(text, mark, exact=is_own), 2 * MAX_ENTRIES))
    except csv.Error as error:
        raise draft.refusal(1, "a cell is too long. Is a quotation mark left open?") from error
    rows: list[Cells] = []
    for at, (place, cells) in enumerate(found):
        first, is_full = cells[0].strip(), len(_filled(cells)) > (2 if is_own else 1)
        if "\n" in first and mark in first.partition("\n")[0] and not is_own:
            raise draft.refusal(place, "a quotation mark here is never closed.")
        is_aside = _ASIDE.match(first) and (
            not is_full or (1 < at == len(found) - 1 and not is_own)
        )
        is_title = not (start or rows or is_full) and re.search(r"^[A-Z]\S* |:$", first)
        if cells != header and (at < start or is_aside or is_title):
            draft.note("Titles, comments and totals are not entries", place, _filled(cells)[0])
        elif cells != header:
            rows.append((place, cells))
    draft.why_empty = "The table has headings but no rows."
    if is_own:
        _read_own(draft, header, rows)
    elif rows:
        _read(draft, text, header, rows)
    return True


def _rows(text: str, mark: str, *, exact: bool = False) -> Iterator[Cells]:
    # Spaces before an opening quote would hide it; spaces before bare text may mean a token.
    padded = not exact and f'{mark} "' in text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=padded)
    line = 1
    for cells in reader:
        if _filled(cells):
            yield line, cells
        line = reader.line_num + 1


def _filled(cells: list[str]) -> list[str]:
    return [text.strip() for text in cells if text.strip()]


def _numeric(rows: list[list[str]]) -> list[int]:
    columns = range(min(len(rows[0]), _SAMPLE))
    return [n for n in columns if sum(is_number(cell(row, n)) for row in rows) * 2 > len(rows)]


def _header(rows: list[Cells]) -> int | None:
    """The first row with two names that we know, or else the first wide row, if it has one such
    name or, in any language, a word where the rows below have numbers."""
    wide = [at for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]) if _filled(cells)[1:]]
    known = {at: {role_of(name.lstrip("#")) for name in rows[at][1]} - {None} for at in wide}
    for at in [at for at in wide if len(known[at]) > 1] + wide[:1]:
        names, below = rows[at][1], [cells for _, cells in rows[at + 1 :]]
        has_key = names_phrases(names) and len(names) < 3 * len(known[at]) + 7
        if any(map(is_number, names)) or re.match(r"[-*•] ", names[0]):
            continue
        if has_key and len(known[at]) > 1:
            return at
        if below and sum(len(cells) >= len(names) for cells in below) >= 0.8 * len(below):
            above = [cell(names, n).strip() for n in _numeric(below)]
            if has_key or (above and all(re.fullmatch(r"[^\W\d]\D{3,}", name) for name in above)):
                return at
    return None


def _is_even(rows: list[Cells], mark: str) -> bool:
    """Without a header, a table has even rows, and numbers, tabs or tight pairs."""
    wide = [cells for _, cells in rows if _filled(cells)[1:]]
    if len(wide) < max(2, 0.6 * len(rows)) or len(set(map(len, wide))) > 1:
        return False
    if re.match(r"[-*•] |\d+[.)] ", wide[0][0]) or find_number(wide[0][0]):
        return False  # "smirk: -2,5"
    is_tight = not any(row[1].startswith(" ") and not is_number(row[1]) for row in wide)
    if _numeric(wide):
        return is_tight or mark != ","
    return is_tight and len(wide) == len(rows) and (mark == "\t" or len(wide[0]) == 2)


def _read(draft: ImportDraft, text: str, header: list[str], rows: list[Cells]) -> None:
    has_tokens = role_of(cell(header, 0)) is Role.TOKEN
    in_quotes = set(re.findall(r'(?<![^\n,;|\t ])"( [^"\n]*|[^"\n]* )"', text))

    def trimmed(written: str) -> str:
        """Spaces around a phrase count only inside quotes, or before a token."""
        is_token = written in in_quotes or (has_tokens and written == f" {written.strip()}")
        return written if is_token else _unguard(written.strip(), "=+-@")

    draft.call("Table")
    for _, cells in rows:
        if not header or len(cells) <= len(header):  # a longer row may be joined again
            cells[:] = map(trimmed, cells)
    read_rows(draft, header, rows)


def _unguard(text: str, guarded: str = "=+-@'\t\r\n") -> str:
    """Drop the apostrophe that keeps a cell from running as a formula, if it is one."""
    first = text[1:].lstrip(" ")[:1]
    return text[1:] if text[:1] == "'" and first and first in guarded else text


def _read_own(draft: ImportDraft, header: list[str], rows: list[Cells]) -> None:
    draft.call(OWN_CSV)
    names = [name.strip().lower() for name in header]
    for place, cells in rows:
        if "".join(cells[len(names) :]).strip():
            raise draft.refusal(place, "this row has more cells than there are headings.")
        row = defaultdict(str, zip(names, map(_unguard, cells), strict=False))
        if (mode := row["mode"].strip().lower() or Mode.WORD) not in list(Mode):
            raise draft.refusal(place, f"{quote(row['mode'])} is not a mode ({', '.join(Mode)}).")
        (draft.add_ids if mode == Mode.IDS else draft.add)(
            row["text"],
            place,
            draft.value(row["bias"].strip(), place),
            mode=Mode(mode),
            enabled=switch(draft, row["enabled"], place, default=True),
            inflect=switch(draft, row["inflect"], place, default=False),
            sequence=switch(draft, row["sequence"], place, default=False),
            tags=tuple(filter(None, map(str.strip, row["tags"].split(";")))),
            narration_only=switch(draft, row["narration_only"], place, default=False),
            spared=tuple(filter(None, map(str.strip, row["spared"].split(";")))),
            note=row["note"],
            source=row["source"].strip(),
            vocabulary=row["vocabulary"].strip(),
        )
