"""One list or map in JSON or YAML, told by what its rows look like."""

from __future__ import annotations

import re
from typing import Any

from ltbias_gui.formats.read import columns, sillytavern
from ltbias_gui.formats.read.draft import Draft, quote
from ltbias_gui.formats.read.headings import TEXT_ROLES, role_of
from ltbias_gui.formats.read.numbers import to_ids, to_number, work_out
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.formats.read.snippets import read_id_bans
from ltbias_gui.formats.read.syntax import pairs_of
from ltbias_gui.profile import BAN, FORCE, Mode

_RISU_ID = re.compile(r"\[\[([0-9]+)\]\]")
_RISU_ESCAPES = {"n": "\n", "r": "\r", "\\": "\\"}
_RISU_STRONG_BAN = -101


def read_map(draft: Draft, node: dict[str, Any], where: str, *, biases: bool) -> None:
    """Keys are ids or phrases. Without `biases`, the numbers' meaning is worked out later."""
    draft.expect(len(node))
    for key, written in pairs_of(node):
        place = f"{where}key {quote(key)}"
        number = None if written is None or written is True else draft.value(written, place)
        if key.strip().lstrip("-").isdigit() and (biases or (number or 0) < 0):
            draft.add_id(key, place, number)
        else:
            draft.add_typed(key, place, *((number,) if biases else (None, number)))


def read_sequences(draft: Draft, rows: list[Any], where: str) -> None:
    """Each row is one banned phrase, spelled in ids."""
    draft.call("Banned id sequences")
    for count, row in enumerate(rows, 1):
        place = f"{where}row {count}"
        if not (ids := to_ids(row if isinstance(row, list) else [row])):
            raise draft.refusal(place, f"{quote(row)} is not a list of token ids.")
        draft.add_ids(ids, place, BAN, sequence=True)


def read_pairs(draft: Draft, rows: list[Any], where: str, *, risu: bool = False) -> None:
    """Rows of an id, an id sequence or a token's text, and then certainly a bias."""
    for count, row in enumerate(rows, 1):
        place = f"{where}row {count}"
        if not isinstance(row, list) or len(row) != 2:
            raise draft.refusal(place, f"{quote(row)} is not a pair of a token and a bias.")
        target, bias = row[0], draft.value(row[1], place)
        if ids := to_ids(target) if isinstance(target, list) else ():
            draft.add_ids(ids, place, bias, sequence=True)
        elif not isinstance(target, str) or (target.isdigit() and isinstance(row[1], str)):
            draft.add_id(target, place, bias)
        elif risu and (raw := _RISU_ID.fullmatch(target)):
            draft.add_id(raw[1], place, bias)
        elif risu and bias == _RISU_STRONG_BAN:  # RisuAI widens this one itself
            draft.add(target.strip(), place, BAN)
        else:
            text = re.sub(r"\\([nr\\])", lambda m: _RISU_ESCAPES[m[1]], target) if risu else target
            draft.add(text, place, bias, mode=Mode.EXACT)


def read_list(draft: Draft, rows: list[Any], where: str, bias: float | None = None) -> None:
    """`bias` is for rows without a number."""
    draft.expect(len(rows))
    if sillytavern.is_bias_list(rows):
        draft.call("SillyTavern bias preset")
        sillytavern.read_biases(draft, rows, sillytavern.Panel.CHAT, where)
    elif any(isinstance(row, dict) and (len(row) != 1 or role_of(*row)) for row in rows):
        _read_records(draft, rows, where, bias)
    elif all(type(row) is int for row in rows):
        read_id_bans(draft, rows, where)
    elif all(isinstance(row, list) and row and str not in map(type, row) for row in rows):
        all_ids = all(map(to_ids, rows))
        if all_ids and any(len(row) != 2 or row[1] > FORCE for row in rows):
            draft.note("Each row was read as one phrase to ban, spelled in token ids.")
            read_sequences(draft, rows, where)
        else:
            draft.call("Token ids with biases")
            if all_ids:
                draft.note("Each row was read as a token id and its bias, so these are boosts.")
            read_pairs(draft, rows, where)
    elif _is_risu(draft, rows):
        draft.call("RisuAI bias list")
        read_pairs(draft, rows, where, risu=True)
    else:
        draft.call("antislop list" if isinstance(rows[0], list) else "List of phrases")
        for count, row in enumerate(rows, 1):
            _read_row(draft, row, f"{where}row {count}", bias)


def _is_risu(draft: Draft, rows: list[Any]) -> bool:
    """RisuAI and antislop write the same pairs, and differ in what the numbers mean."""
    if not all(isinstance(row, list) and len(row) == 2 and isinstance(row[0], str) for row in rows):
        return False
    values = [number for row in rows if (number := to_number(row[1])) is not None]
    if len(values) < len(rows):
        return False
    if any(_RISU_ID.fullmatch(row[0]) for row in rows):
        return True
    draft.answered = answer = draft.choices.numbers
    return answer is Numbers.BIAS if answer else work_out(values, None) == (Numbers.BIAS, True)


def _read_row(draft: Draft, row: Any, place: str, bias: float | None) -> None:
    """A phrase, alone or with a number or a replacement. YAML's "- smirk: -5" is a map of one."""
    cells = list(*row.items()) if isinstance(row, dict) else row if isinstance(row, list) else [row]
    texts = [cell for cell in cells if isinstance(cell, str)]
    rest = [cell for cell in cells if cell is not None and cell is not next(iter(texts), None)]
    if not texts:
        draft.note("Rows without text were left out", place)
    elif rest and (number := to_number(rest[0])) is not None:
        draft.add_typed(texts[0], place, bias, number)
    else:
        note = ", ".join(map(str, rest))
        draft.add_typed(texts[0], place, bias, note=note, written=str(row) if rest else "")


def _read_records(draft: Draft, rows: list[Any], where: str, bias: float | None) -> None:
    header = list(dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row))[:200]
    key = next((name for role in TEXT_ROLES for name in header if role_of(name) is role), "")
    table: list[columns.Row] = [
        (f"{where}row {count}", [_as_cell(record.get(name)) for name in header])
        for count, row in enumerate(rows, 1)
        for record in [row if isinstance(row, dict) else {key: row}]
    ]
    if layout := columns.find_layout(draft, header, table):
        draft.call("List of phrases")
        columns.read_rows(draft, layout, table, Draft.add_typed, bias)


def _as_cell(value: object) -> str:
    if isinstance(value, (list, dict)) and not to_ids(value):
        return "; ".join(map(str, value))
    return "" if value is None else str(value)
