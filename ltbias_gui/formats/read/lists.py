"""One list or map in JSON or YAML, told by what its rows look like."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ltbias_gui.formats.read import columns, sillytavern
from ltbias_gui.formats.read.draft import ImportDraft, quote
from ltbias_gui.formats.read.headings import TEXT_ROLES, role_of
from ltbias_gui.formats.read.numbers import work_out
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.profile import BAN, FORCE, Mode, Origin
from ltbias_gui.text.numerals import to_ids, to_number

_RISU_ID = re.compile(r"\[\[([0-9]+)\]\]")
_RISU_ESCAPES = {"n": "\n", "r": "\r", "\\": "\\"}
_RISU_STRONG_BAN = -101


def read_banned_ids(draft: ImportDraft, rows: list[Any]) -> None:
    """Each row is an id, or a phrase spelled in ids."""
    draft.call("Banned token ids")
    for count, row in enumerate(rows, 1):
        draft.add_ids(row, f"row {count}", BAN, sequence=True)


def read_pairs(draft: ImportDraft, rows: list[Any], *, risu: bool = False) -> None:
    """Rows of an id, an id sequence or a token's text, and then certainly a bias."""
    draft.call("RisuAI bias list" if risu else "Token ids with biases")
    for count, row in enumerate(rows, 1):
        place = f"row {count}"
        if len(row) != 2:
            raise draft.refusal(place, f"{quote(row)} is not a pair of a token and a bias.")
        target, bias = row[0], draft.value(row[1], place)
        if not isinstance(target, str) or (target.isdigit() and isinstance(row[1], str)):
            draft.add_ids(target, place, bias, sequence=True)
        elif risu and (raw := _RISU_ID.fullmatch(target)):
            draft.add_ids(raw[1], place, bias)
        elif risu and bias == _RISU_STRONG_BAN:  # RisuAI widens this one itself
            draft.add(target.strip(), place, BAN)
        else:
            text = re.sub(r"\\([nr\\])", lambda m: _RISU_ESCAPES[m[1]], target) if risu else target
            draft.add(text, place, bias, mode=Mode.EXACT)


def read_id_map(draft: ImportDraft, biases: dict[str, Any]) -> None:
    """OpenAI's map. Some servers also take a text in place of an id."""
    draft.call("Token ids with biases")
    draft.expect(len(biases))
    for key, value in biases.items():
        place = f"key {quote(key)}"
        add = draft.add_ids if re.fullmatch(r"-?[0-9]+", key) else draft.add_literal
        add(str(key), place, draft.value(value, place))


def read_list(draft: ImportDraft, rows: list[Any]) -> None:
    draft.expect(len(rows))
    are_numbers = all(isinstance(row, list) and row and str not in map(type, row) for row in rows)
    are_sequences = are_numbers and all(map(to_ids, rows))
    if are_numbers or all(type(row) is int for row in rows):
        draft.heading = draft.judged(draft.heading)
    if sillytavern.is_bias_list(rows):
        sillytavern.read_biases(draft, rows, Origin.CHAT_BIAS)
    elif any(isinstance(row, dict) and (len(row) != 1 or role_of(*row)) for row in rows):
        _read_records(draft, rows)
    elif all(type(row) is int for row in rows) or (
        are_sequences and any(len(row) != 2 or row[1] > FORCE for row in rows)
    ):
        draft.note("Numbers on their own were read as token ids to ban.")
        read_banned_ids(draft, rows)
    elif are_numbers or _is_risu(draft, rows):
        if are_sequences:
            draft.note("Each row was read as a token id and its bias, so these are boosts.")
        read_pairs(draft, rows, risu=not are_numbers)
    elif _are_variant_groups(rows):
        draft.call("Groups of variants")
        read_phrases(draft, [text for group in rows for text in group])
    else:
        read_phrases(draft, rows)


def _are_variant_groups(rows: list[Any]) -> bool:
    """Pairs are a phrase and its replacement, unless most share a word's beginning."""
    if not all(isinstance(row, list) and all(type(each) is str for each in row) for row in rows):
        return False
    if any(to_number(each) is not None for row in rows for each in row[1:]):
        return False
    starts = [[{word[:4] for word in text.lower().split()} for text in row] for row in rows]
    are_alike = [any(row[0] & other for other in row[1:]) for row in starts if row[1:]]
    return sum(are_alike) * 2 >= len(are_alike)


def _is_risu(draft: ImportDraft, rows: list[Any]) -> bool:
    """RisuAI and antislop write the same pairs, and differ in what the numbers mean."""
    pairs = [row for row in rows if isinstance(row, list) and len(row) == 2 and type(row[0]) is str]
    values = [number for row in pairs if (number := to_number(row[1])) is not None]
    meaning = (draft.choices.numbers, True) if draft.choices.numbers else work_out(values, None)
    has_ids = any(_RISU_ID.fullmatch(row[0]) for row in pairs)
    return len(values) == len(rows) and (has_ids or meaning == (Numbers.BIAS, True))


def read_phrases(draft: ImportDraft, rows: list[Any], number_name: str = "") -> None:
    """Each alone, or with a number or a replacement. YAML's "- smirk: -5" is a map of one."""
    pairs = (next(iter(row.items())) if isinstance(row, dict) else row for row in rows)
    table = [list(row) if isinstance(row, (list, tuple)) else [row] for row in pairs]
    table = [sorted(row, key=lambda cell: not isinstance(cell, str)) for row in table]
    has_numbers = any(to_number(row[1]) is not None for row in table if row[1:])
    header = ("text", number_name or ("value" if has_numbers else "note"))
    _read_table(draft, [*header, *[""] * (max(map(len, table), default=0) - 2)], table)


def _read_records(draft: ImportDraft, rows: list[Any]) -> None:
    header = list(dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row))[:200]
    key = next((name for role in TEXT_ROLES for name in header if role_of(name) is role), "")
    records = (row if isinstance(row, dict) else {key: row} for row in rows)
    _read_table(draft, header, [[record.get(name) for name in header] for record in records])


def _read_table(draft: ImportDraft, header: Sequence[str], table: list[list[Any]]) -> None:
    rows = [(f"row {count}", list(map(_as_cell, row))) for count, row in enumerate(table, 1)]
    columns.read_rows(draft, header, rows)


def _as_cell(value: object) -> str:
    if isinstance(value, (list, dict)) and not to_ids(value):
        return "; ".join(map(str, value))
    return "" if value is None else str(value)
