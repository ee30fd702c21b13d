"""JSON or YAML of no named format. Every list or map that could hold phrases becomes a group."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from ltbias_gui.formats.read import columns, doubts, headings, items, lists
from ltbias_gui.formats.read.draft import ImportDraft, quote
from ltbias_gui.formats.read.headings import ABOUT, NUMBER_ROLES, Heading, Role, Stance, role_of
from ltbias_gui.formats.read.numbers import to_ids, to_number
from ltbias_gui.profile import BAN

_SETTING = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)+|temp|temperature|seed|version|[a-z]+[A-Z][a-z]\w+")
_BANNED = re.compile(r"(?<![a-z])(ban(ned|s)?|bad.words|blacklist|blocklist)(?![a-z])", re.I)


def read_tree(draft: ImportDraft, node: Any, heading: Heading) -> None:
    with draft.part(heading):
        if node and isinstance(node, list):
            _read_list(draft, node, heading)
        elif node and isinstance(node, dict) and not _read_flat(draft, node, heading):
            _read_keys(draft, node, heading)


def _plain(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if not isinstance(value, (list, dict))}


def _has_phrase(record: dict[str, Any]) -> bool:
    return any(role_of(key) in (Role.PHRASE, Role.TOKEN) for key in _plain(record))


def _has_number(record: object) -> bool:
    pairs = record.items() if isinstance(record, dict) else ()
    return any(role_of(key) in NUMBER_ROLES and to_number(value) for key, value in pairs)


def _read_list(draft: ImportDraft, rows: list[Any], heading: Heading) -> None:
    records = [row for row in rows if isinstance(row, dict)]
    has_phrases = any(map(_has_phrase, records))
    if not has_phrases and any(_plain(row) != row for row in records):  # each record is a group
        for row in records:
            title = row.get("name") or row.get("category") or row.get("title")
            read_tree(draft, row, _below(heading, title) if type(title) is str else heading)
        read_tree(draft, [row for row in rows if not isinstance(row, dict)], heading)
        return
    if any(len(row) > 1 for row in records) and not (has_phrases or any(map(_has_number, records))):
        draft.heading = replace(heading, doubt=heading.doubt or columns.UNNAMED)
    lists.read_list(draft, rows)


def _read_flat(draft: ImportDraft, node: dict[str, Any], heading: Heading) -> bool:
    """A map whose keys are the phrases. False for any other."""
    if all(_has_number(v) and all(map(role_of, v)) and _plain(v) == v for v in node.values()):
        lists.read_list(draft, [{"phrase": key} | record for key, record in node.items()])
    elif all(isinstance(v, list) and v and (to_number(v[0]) or 0) < 0 for v in node.values()):
        lists.read_phrases(draft, [(key, pair[0]) for key, pair in node.items()])  # KoboldAI's
    elif _plain(node) != node or sum(bool(_SETTING.fullmatch(k)) for k in node) * 3 >= len(node):
        return False
    elif all(value in (None, True, "") or to_number(value) is not None for value in node.values()):
        named = role_of(key := heading.name.rpartition("/")[2]) in NUMBER_ROLES
        has_ids = any(k.isdigit() and (to_number(v) or 0) < 0 for k, v in node.items())
        header = (
            lists.BIASES if has_ids or to_ids(list(node)) else ("phrase", key if named else "value")
        )
        lists.read_phrases(draft, list(node.items()), header)
    elif _has_phrase(node) and _has_number(node):
        lists.read_list(draft, [node])
    elif any(ABOUT.fullmatch(key) or _BANNED.search(key) for key in node):
        return False
    else:  # {"delve": "dig"}
        doubt = "" if heading.stance in (Stance.AVOID, Stance.KEEP) else "may be names, not phrases"
        draft.heading = replace(heading, stance=Stance.LIST, doubt=heading.doubt or doubt)
        lists.read_phrases(draft, list(node.items()))
    return True


def _below(heading: Heading, key: str, doubt: str = "") -> Heading:
    """Among settings, only a key that announces a list is beyond doubt."""
    below, own = heading.below(key), headings.stance_of(key)
    is_sure = own is Stance.AVOID or (own not in (Stance.NONE, Stance.RULES) and not heading.doubt)
    doubt = heading.doubt or (doubts.SETTINGS if ABOUT.fullmatch(key) else doubt)
    return replace(
        below,
        name=f"{heading.name} / {key}" if heading.name else key,
        tag=heading.tag if role_of(key) else below.tag,
        bias=BAN if below.bias is None and _BANNED.search(key) else below.bias,
        doubt="" if is_sure else doubt,
    )


def _read_keys(draft: ImportDraft, node: dict[str, Any], heading: Heading) -> None:
    plain = _plain(node)
    shared = next((key for key in plain if role_of(key) is Role.BIAS), "")
    if (bias := to_number(plain.get(shared))) is not None:
        heading = replace(heading, bias=bias)
    settings = [key for key in plain if key != shared and not ABOUT.fullmatch(key)]
    draft.is_guide |= any(str(value).count(" ") > 8 for value in plain.values())
    of_ids = [key for key, value in node.items() if type(value) is dict and to_ids(list(value))]
    has_settings = heading.stance is Stance.NONE and any(" " not in str(plain[k]) for k in settings)
    for key, value in node.items():
        is_aside = key not in of_ids and (of_ids or has_settings)
        draft.heading = below = _below(heading, key, doubts.SETTINGS if is_aside else "")
        if key not in plain:
            read_tree(draft, value, below)
        elif headings.stance_of(key) is Stance.AVOID and "," in str(value):
            items.add_line(draft, str(value), "", items.Habits())
        elif key in settings and value:
            draft.heading = heading
            draft.note("Settings and texts were left out", quote(key))
