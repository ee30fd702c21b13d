"""Lists and maps in JSON or YAML, told by their shape alone."""

from __future__ import annotations

import re
from typing import Any

from ltbias_gui.formats.read import sillytavern
from ltbias_gui.formats.read.columns import find_layout, read_rows
from ltbias_gui.formats.read.draft import Draft, quote
from ltbias_gui.formats.read.headings import NUMBER_ROLES, TEXT_ROLES, Role, role_of, title_words
from ltbias_gui.formats.read.loose_json import pairs_of
from ltbias_gui.formats.read.numbers import to_ids, to_number, work_out
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.formats.read.snippets import add_id, read_id_bans
from ltbias_gui.profile import BAN, FORCE, Mode

_RISU_ID = re.compile(r"\[\[([0-9]+)\]\]")
_RISU_ESCAPES = {"n": "\n", "r": "\r", "\\": "\\"}
_RISU_STRONG_BAN = -101
_NESTED = "\0"
"""Marks a cell that was a list: fine for tags, but no phrase."""
_SETTING = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)+|temp|temperature|seed|version|[a-z]+[A-Z][a-z]\w+")
_ABOUT = re.compile(
    r"name|title|label|category|description|about|author|version|source|url|license|model|id"
    r"|language|lang|comments?|notes?|date|created|updated|enabled|count|total|meta(data)?|[_$].*"
)


def is_id_map(node: object) -> bool:
    return (
        isinstance(node, dict)
        and bool(node)
        and all(key.strip().isdigit() and to_number(bias) is not None for key, bias in node.items())
    )


def read_map(draft: Draft, node: dict[str, Any], where: str, *, tokens: bool = False) -> None:
    """Keys are ids or phrases. With `tokens` the values are biases, and text goes as typed."""
    draft.expect(len(node))
    for key, written in pairs_of(node):
        place = f"{where}key {quote(key)}"
        number = None if written is None or written is True else draft.value(written, place)
        if key.strip().lstrip("-").isdigit() and (tokens or (number or 0) < 0):
            add_id(draft, key, place, number)
        elif tokens:
            draft.add_typed(key, place, number)
        else:
            draft.add_typed(key, place, None, number)


def read_sequences(draft: Draft, rows: list[Any], where: str) -> None:
    """Each row is one banned phrase, spelled in ids."""
    draft.expect(len(rows))
    for count, row in enumerate(rows, 1):
        place = f"{where}row {count}"
        if not (ids := to_ids(row if isinstance(row, list) else [row])):
            raise draft.refusal(place, f"{quote(row)} is not a list of token ids.")
        draft.add_ids(ids, place, BAN, sequence=True)


def read_pairs(draft: Draft, rows: list[Any], where: str, *, risu: bool = False) -> None:
    """Rows of an id, an id sequence or a token's text, and then certainly a bias."""
    draft.expect(len(rows))
    for count, row in enumerate(rows, 1):
        place = f"{where}row {count}"
        if not isinstance(row, list) or len(row) != 2:
            raise draft.refusal(place, f"{quote(row)} is not a pair of a token and a bias.")
        target, bias = row[0], draft.value(row[1], place)
        if ids := to_ids(target) if isinstance(target, list) else ():
            draft.add_ids(ids, place, bias, sequence=True)
        elif not isinstance(target, str) or (target.isdigit() and isinstance(row[1], str)):
            add_id(draft, target, place, bias)
        elif risu and (raw := _RISU_ID.fullmatch(target)):
            add_id(draft, raw[1], place, bias)
        elif risu and bias == _RISU_STRONG_BAN:  # RisuAI widens this one itself
            draft.add(target.strip(), place, BAN)
        else:
            text = re.sub(r"\\([nr\\])", lambda m: _RISU_ESCAPES[m[1]], target) if risu else target
            draft.add(text, place, bias, mode=Mode.EXACT)


def read_list(draft: Draft, rows: list[Any], where: str, bias: float | None = None) -> None:
    """`bias` is for rows without a number."""
    draft.expect(len(rows))
    if not rows:
        return
    if sillytavern.is_bias_list(rows):
        draft.kind = draft.kind or "SillyTavern bias preset"
        sillytavern.read_biases(draft, rows, sillytavern.Panel.CHAT, where)
    elif any(isinstance(row, dict) for row in rows):
        _read_records(draft, rows, where, bias)
    elif all(type(row) is int for row in rows):
        read_id_bans(draft, rows, where)
    elif all(isinstance(row, list) and row and not isinstance(row[0], str) for row in rows) and (
        not any(isinstance(row[-1], str) and to_number(row[-1]) is None for row in rows)
    ):
        _read_id_rows(draft, rows, where)
    elif _is_risu(draft, rows):
        draft.kind = draft.kind or "RisuAI bias list"
        read_pairs(draft, rows, where, risu=True)
    else:
        weighted = isinstance(rows[0], list)
        draft.kind = draft.kind or ("antislop list" if weighted else "List of phrases")
        for count, row in enumerate(rows, 1):
            _read_row(draft, row, f"{where}row {count}", bias)


def _read_id_rows(draft: Draft, rows: list[Any], where: str) -> None:
    all_ids = all(type(item) is int and item >= 0 for row in rows for item in row)
    if all_ids and any(len(row) != 2 or row[1] > FORCE for row in rows):
        draft.kind = draft.kind or "Banned id sequences"
        draft.note("Each row was read as one phrase to ban, spelled in token ids.")
        read_sequences(draft, rows, where)
    else:
        draft.kind = draft.kind or "Token ids with biases"
        if all_ids:
            draft.note("Each row was read as a token id and its bias, so these are boosts.")
        read_pairs(draft, rows, where)


def _is_risu(draft: Draft, rows: list[Any]) -> bool:
    """RisuAI and antislop share a shape, and differ in what the numbers mean."""
    if not all(isinstance(row, list) and len(row) == 2 and isinstance(row[0], str) for row in rows):
        return False
    values = [number for row in rows if (number := to_number(row[1])) is not None]
    if len(values) < len(rows):
        return False
    if any(_RISU_ID.fullmatch(row[0]) for row in rows):
        return True
    if draft.numbers not in (None, Numbers.BIAS):
        return False
    draft.answered = draft.numbers
    return bool(draft.numbers) or work_out(values, draft.named) == (Numbers.BIAS, True)


def _read_row(draft: Draft, row: Any, place: str, bias: float | None) -> None:
    items = [item for item in (row if isinstance(row, list) else [row]) if item is not None]
    if len(items) == 2 and isinstance(items[1], str) and not isinstance(items[0], str):
        items.reverse()
    if not items:
        draft.note("Rows without text were left out", place)
    elif not isinstance(items[0], str) or len(items) > 2:
        raise draft.refusal(place, f"{quote(row)} is not a phrase, or a phrase and a number.")
    else:
        number = draft.value(items[1], place) if items[1:] else None
        # In a backend's ban list, braces and brackets are the very text to ban.
        add = draft.add_phrase if bias == BAN else draft.add_typed
        add(items[0], place, bias, number)


def _read_records(draft: Draft, rows: list[Any], where: str, bias: float | None) -> None:
    records = [row for row in rows if isinstance(row, dict)]
    if all(len(row) == 1 for row in records) and not any(role_of(*row) for row in records):
        for count, row in enumerate(rows, 1):  # YAML's "- smirk: -5"
            pair = list(*row.items()) if isinstance(row, dict) else row
            _read_row(draft, pair, f"{where}row {count}", bias)
        return
    if len(records) == len(rows) and all(_word_lists(row) for row in records):
        for count, row in enumerate(records, 1):
            name = next((row[key] for key in ("name", "category", "title") if key in row), count)
            read_groups(draft, row, f"{where}{name}", bias)
        return
    header = list(dict.fromkeys(key for row in records for key in row))[:200]
    roles = {role_of(name) for name in header}
    has_ids = roles & {Role.ID, Role.TOKEN_ID} and Role.BIAS in roles
    is_named = Role.NAME in roles and roles & set(NUMBER_ROLES)
    if not (roles & {Role.PHRASE, Role.TOKEN} or has_ids or is_named):
        raise draft.refusal(
            f"{where}row 1", "there is no “text”, “word” or “phrase” here, so it is no bias list."
        )
    key = next((name for role in TEXT_ROLES for name in header if role_of(name) is role), "")
    table = [
        (f"{where}row {count}", [_as_cell(record.get(name)) for name in header])
        for count, row in enumerate(rows, 1)
        for record in [row if isinstance(row, dict) else {key: row}]
    ]
    if layout := find_layout(draft, header, table):
        draft.kind = draft.kind or "List of phrases"
        for place, cells in table:
            if cells[layout.text].startswith(_NESTED):
                raise draft.refusal(
                    place, f"{quote(header[layout.text])} must be a word or phrase."
                )
        table = [(place, [text.lstrip(_NESTED) for text in cells]) for place, cells in table]
        read_rows(draft, layout, table, lambda text, _: [(text, "")], bias)


def _as_cell(value: object) -> str:
    if (isinstance(value, list) and not to_ids(value)) or isinstance(value, dict):
        return _NESTED + ";".join(map(str, value))
    return "" if value is None else str(value)


def _word_lists(node: dict[str, Any]) -> list[str]:
    return [
        key
        for key, value in node.items()
        if isinstance(value, (list, dict))
        and not (to_ids(value) and "token" in key)
        and "stop" not in key.lower()
        and key != "keywords"
        and (
            role_of(key) in (*TEXT_ROLES, Role.BIAS, Role.PENALTY)
            or title_words(key.replace("_", " "))
        )
    ]


def read_groups(draft: Draft, node: Any, name: str = "", bias: float | None = None) -> bool:
    """Lists under names of the writer's own choosing. False if `node` is something else."""
    where = f"{name}, " if name else ""
    if re.search(r"(?<![a-z])(ban(ned|s)?|bad.words|blacklist|blocklist)(?![a-z])", name.lower()):
        bias = BAN if bias is None else bias
    if isinstance(node, list):
        draft.begin(name)
        read_list(draft, node, where, bias)
        return True
    if not isinstance(node, dict):
        return False
    nested = {key: value for key, value in node.items() if isinstance(value, (list, dict))}
    if not nested:
        return _read_flat(draft, node, name, bias)
    if len(nested) == len(node) and (records := _keyed_records(node)):
        draft.begin(name)
        read_list(draft, records, where, bias)
        return True
    if shared := next((key for key in node if key not in nested and role_of(key) is Role.BIAS), ""):
        bias = draft.value(node[shared], f"{where}{shared}")
    if any(is_id_map(value) for value in nested.values()):
        keys = [key for key, value in nested.items() if is_id_map(value) or isinstance(value, dict)]
    elif all(key in nested or key == shared or _ABOUT.fullmatch(key.lower()) for key in node):
        keys = [key for key in nested if not _ABOUT.fullmatch(key.lower())]
        if len(nested) + bool(shared) < len(node) and _word_lists(node):
            keys = [key for key in keys if key not in ("tags", "keywords")]
    else:
        keys = _word_lists(node)
    if len(keys) > 1 and not name and not _word_lists(node):
        draft.note("The keys were read as names of groups, not as phrases", quote(keys[0]))
    found = False
    for key, value in pairs_of(node):
        if key in keys and read_groups(draft, value, f"{name} / {key}" if name else key, bias):
            found = True
        elif value and key != shared and not _ABOUT.fullmatch(key.lower()):
            draft.note("Not used", f"{where}{quote(key)}")
    return found


def _keyed_records(node: dict[str, Any]) -> list[dict[str, Any]]:
    """{"smirk": {"bias": -5}}, and KoboldAI's {"smirk": [-5, 1]}. Empty for any other shape."""
    records = []
    for key, value in pairs_of(node):
        if isinstance(value, list) and len(value) == 2 and type(value[0]) in (int, float):
            value = {"value": value[0]} if not to_ids(value) else {}
        if not isinstance(value, dict) or not any(role_of(name) in NUMBER_ROLES for name in value):
            return []
        if (
            _word_lists(value)
            or any(map(is_id_map, value.values()))
            or not all(map(role_of, value))
        ):
            return []
        records.append({"phrase": key} | value)
    return records


def _read_flat(draft: Draft, node: dict[str, Any], name: str, bias: float | None) -> bool:
    where = f"{name}, " if name else ""
    roles = {role_of(key) for key, value in node.items() if to_number(value) is None}
    if not node:
        return True
    draft.begin(name)
    if is_id_map(node):
        draft.kind = draft.kind or "Token id map"
        read_map(draft, node, where, tokens=True)
    elif Role.PHRASE in roles and any(role_of(key) in NUMBER_ROLES for key in node):
        read_list(draft, [node], where, bias)
    elif sum(to_number(value) is not None for value in node.values()) * 2 > len(node) and sum(
        bool(_SETTING.fullmatch(key)) for key in node
    ) * 3 < len(node):
        draft.kind = draft.kind or "Phrases with numbers"
        if (role := role_of(name.rpartition("/")[2])) in NUMBER_ROLES:
            draft.named = draft.named or NUMBER_ROLES[role]
        read_map(draft, node, where)
    else:
        return False
    return True
