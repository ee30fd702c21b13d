"""JSON or YAML of no named format. Every list or map that could hold phrases becomes a group."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from ltbias_gui.formats.read import lists
from ltbias_gui.formats.read.draft import ImportDraft, quote
from ltbias_gui.formats.read.headings import (
    TEXT_ROLES,
    Heading,
    Stance,
    only_sorts,
    role_of,
    stance_of,
)
from ltbias_gui.profile import BAN
from ltbias_gui.text.numerals import to_ids, to_number

_SETTING = re.compile(
    r"[a-z0-9]+(?:_[a-z0-9]+)+|[a-z]+[A-Z][a-z]\w+"
    r"|temp|temperature|seed|version|name|title|description|category|severity|id|enabled"
)
_LABELS = {"bias", "name", "category", "title", "version", "description", "author"}
_SWAPS = re.compile("replace|substitut|swap", re.IGNORECASE)
_BANNED = re.compile(r"(?<![a-z])(ban(ned|s)?|bad.words|blacklist|blocklist)(?![a-z])", re.I)


def read_tree(draft: ImportDraft, node: Any, heading: Heading) -> None:
    with draft.part(heading):
        if node and isinstance(node, list):
            _read_list(draft, node, heading)
        elif node and isinstance(node, dict) and not _read_flat(draft, node):
            _read_keys(draft, node, heading)


def _scalars(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if not isinstance(value, (list, dict))}


def _has_phrase(record: dict[str, Any]) -> bool:
    return any(role_of(key) in TEXT_ROLES for key in _scalars(record))


def _read_list(draft: ImportDraft, rows: list[Any], heading: Heading) -> None:
    records = [row for row in rows if isinstance(row, dict)]
    if any(map(_has_phrase, records)) or all(_scalars(row) == row for row in records):
        lists.read_list(draft, rows)
        return
    for row in records:  # each is a group
        title = row.get("name") or row.get("category") or row.get("title")
        read_tree(draft, row, _below(heading, title) if type(title) is str else heading)
    read_tree(draft, [row for row in rows if not isinstance(row, dict)], heading)


def _read_flat(draft: ImportDraft, node: dict[str, Any]) -> bool:
    """A record, or a map whose keys are the phrases. False for any other."""
    values, heading = list(node.values()), draft.heading
    if sum(bool(_SETTING.fullmatch(key)) for key in node) * 3 >= len(node):
        return False
    if _has_phrase(node) and values[1:] and all(map(role_of, node)):
        lists.read_list(draft, [node])
    elif all(isinstance(v, dict) and _scalars(v) == v and all(map(role_of, v)) for v in values):
        lists.read_list(draft, [{"phrase": key} | record for key, record in node.items()])
    elif all(isinstance(v, list) and v and (to_number(v[0]) or 0) < 0 for v in values):
        lists.read_phrases(draft, [(key, pair[0]) for key, pair in node.items()])  # KoboldAI's
    elif _scalars(node) != node or any(map(_BANNED.search, node)):
        return False
    elif to_ids(list(node)):
        lists.read_id_map(draft, node)
    else:
        is_weighted = all(v in (None, True, "") or to_number(v) is not None for v in values)
        key = heading.name.rpartition("/")[2].strip()
        if not is_weighted and _SWAPS.search(key):  # {"delve": "dig"}
            draft.heading = replace(heading, stance=Stance.AVOID, names_words=True)
        elif not is_weighted and heading.stance is not Stance.AVOID:
            draft.heading = replace(heading, doubt="may be settings, not phrases")
        lists.read_phrases(
            draft,
            list(node.items()),
            key if is_weighted and role_of(key) not in (None, *TEXT_ROLES) else "",
        )
    return True


def _below(heading: Heading, key: str) -> Heading:
    """In data, a key such as "words" or "patterns" is announcement enough."""
    below, name = heading.below(key), f"{heading.name} / {key}" if heading.name else key
    if below.stance is Stance.NONE and only_sorts(key):
        below = replace(below, stance=Stance.AVOID)
    elif below.stance is Stance.AVOID and _BANNED.search(key):
        below = replace(below, bias=BAN)
    return replace(below, name=name, tag=heading.tag if role_of(key) else below.tag)


def _read_keys(draft: ImportDraft, node: dict[str, Any], heading: Heading) -> None:
    """Lists alone are a plain list with headings. Settings or a ban list make it more."""
    scalars, bias = _scalars(node), to_number(node.get("bias"))
    below = {key: _below(heading, key) for key in node if key not in scalars}
    for key in sorted(scalars.keys() - _LABELS):
        draft.is_guide = True
        draft.note("Settings and texts were left out", quote(key))
    draft.is_guide |= Stance.AVOID in map(stance_of, below)
    if isinstance(node.get("tokens"), dict):  # a list beside a map of ids only spells them out
        below = {"tokens": below["tokens"]}
    for key, each in below.items():
        read_tree(draft, node[key], each if bias is None else replace(each, bias=bias))
