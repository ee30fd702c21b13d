"""JSON or YAML of no named format. Every list or map that could hold phrases becomes a group."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ltbias_gui.formats.read import doubts, lists
from ltbias_gui.formats.read.draft import Draft, quote
from ltbias_gui.formats.read.headings import ABOUT, NUMBER_ROLES, Role, Stance, role_of, stance_of
from ltbias_gui.formats.read.numbers import to_number
from ltbias_gui.formats.read.outline import read_typed
from ltbias_gui.formats.read.syntax import pairs_of
from ltbias_gui.profile import BAN

_SETTING = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)+|temp|temperature|seed|version|[a-z]+[A-Z][a-z]\w+")
_BANNED = re.compile(r"(?<![a-z])(ban(ned|s)?|bad.words|blacklist|blocklist)(?![a-z])", re.I)


@dataclass(frozen=True)
class Branch:
    """What the keys above a value say about it."""

    is_taken: Callable[[str], bool]
    """Whether a key belongs to a named format, whose reader has it."""
    name: str = ""
    tag: str = ""
    stance: Stance = Stance.NONE
    bias: float | None = None
    doubt: str = ""

    def below(self, key: str, *, among_settings: bool = False) -> Branch:
        own = stance_of(key)
        doubt = doubts.SETTINGS if among_settings or ABOUT.fullmatch(key) else self.doubt
        if own is Stance.AVOID or (own not in (Stance.NONE, Stance.RULES) and not self.doubt):
            doubt = ""
        bias = BAN if self.bias is None and _BANNED.search(key) else self.bias
        return replace(
            self,
            name=f"{self.name} / {key}" if self.name else key,
            tag=self.tag if own is Stance.LIST and role_of(key) else key[:40],
            stance=stance_of(key, self.stance),
            bias=None if own in (Stance.KEEP, Stance.BOOST) else bias,
            doubt=doubt,
        )

    def begin(self, draft: Draft, doubt: str = "") -> str:
        """Returns how places in it start."""
        draft.begin(self.name, self.tag, self.stance, self.doubt or doubt)
        return f"{self.name}, " if self.name else ""


def read_tree(draft: Draft, node: Any, branch: Branch) -> None:
    with draft.part():
        if node and isinstance(node, list):
            _read_list(draft, node, branch)
        elif node and isinstance(node, dict) and not _read_flat(draft, node, branch):
            _read_keys(draft, node, branch)


def _holds_phrase(record: dict[str, Any]) -> bool:
    texts = (key for key, value in record.items() if not isinstance(value, (list, dict)))
    return any(role_of(key) in (Role.PHRASE, Role.TOKEN) for key in texts)


def _is_nested(node: dict[str, Any]) -> bool:
    return any(isinstance(value, (list, dict)) for value in node.values())


def _read_list(draft: Draft, rows: list[Any], branch: Branch) -> None:
    records = [row for row in rows if isinstance(row, dict)]
    has_phrases = any(map(_holds_phrase, records))
    if not has_phrases and any(map(_is_nested, records)):
        for row in records:
            title = next((row[key] for key in ("name", "category", "title") if key in row), None)
            _read_keys(draft, row, branch.below(title) if isinstance(title, str) else branch)
        read_tree(draft, [row for row in rows if not isinstance(row, dict)], branch)
        return
    has_numbers = any(role_of(key) in NUMBER_ROLES for row in records for key in row)
    is_unnamed = any(len(row) > 1 for row in records) and not (has_phrases or has_numbers)
    where = branch.begin(draft, "has no key such as “word” or “phrase”" if is_unnamed else "")
    lists.read_list(draft, rows, where, branch.bias)


def _is_id_map(node: object) -> bool:
    pairs = node.items() if isinstance(node, dict) else ()
    return bool(pairs) and all(k.strip().isdigit() and to_number(v) is not None for k, v in pairs)


def _read_flat(draft: Draft, node: dict[str, Any], branch: Branch) -> bool:
    """A map whose keys are the phrases. False for any other."""
    if any(map(branch.is_taken, node)):
        return False
    if records := _keyed_records(node):
        lists.read_list(draft, records, branch.begin(draft), branch.bias)
    elif _is_nested(node) or sum(bool(_SETTING.fullmatch(key)) for key in node) * 3 >= len(node):
        return False
    elif all(value in (None, True) or to_number(value) is not None for value in node.values()):
        are_ids = _is_id_map(node)
        draft.call("Token id map" if are_ids else "Phrases with numbers")
        if (role := role_of(branch.name.rpartition("/")[2])) in NUMBER_ROLES:
            draft.named = draft.named or NUMBER_ROLES[role]
        lists.read_map(draft, node, branch.begin(draft), biases=are_ids)
    elif _holds_phrase(node) and any(role_of(key) in NUMBER_ROLES for key in node):
        lists.read_list(draft, [node], branch.begin(draft), branch.bias)
    elif any(ABOUT.fullmatch(key) or stance_of(key) is Stance.AVOID for key in node):
        return False
    else:  # {"delve": "dig"}
        doubt = "" if branch.stance in (Stance.AVOID, Stance.KEEP) else "may be names, not phrases"
        draft.call("Phrases with replacements")
        where = replace(branch, stance=Stance.LIST).begin(draft, doubt)
        lists.read_list(draft, [list(pair) for pair in pairs_of(node)], where, branch.bias)
    return True


def _keyed_records(node: dict[str, Any]) -> list[dict[str, Any]]:
    """{"smirk": {"bias": -5}}, and KoboldAI's {"smirk": [-5, 1]}. Empty for anything else."""
    records = []
    for key, value in pairs_of(node):
        is_pair = isinstance(value, list) and len(value) == 2 and type(value[0]) in (int, float)
        record = {"value": value[0]} if is_pair and value[0] <= 0 else value
        if not isinstance(record, dict) or _is_nested(record) or not all(map(role_of, record)):
            return []
        if not any(role_of(k) in NUMBER_ROLES and to_number(v) for k, v in record.items()):
            return []
        records.append({"phrase": key} | record)
    return records


def _read_keys(draft: Draft, node: dict[str, Any], branch: Branch) -> None:
    plain = {key: value for key, value in node.items() if not isinstance(value, (list, dict))}
    shared = next((key for key in plain if role_of(key) is Role.BIAS), "")
    if shared and (bias := to_number(plain[shared])) is not None:
        branch = replace(branch, bias=bias)
    settings = [key for key in plain if key != shared and not ABOUT.fullmatch(key)]
    is_config = any(map(_is_id_map, node.values())) or (
        branch.stance is Stance.NONE and any(str(plain[key]).count(" ") < 4 for key in settings)
    )
    for key, value in pairs_of(node):
        if branch.is_taken(key):
            continue
        among_settings = is_config and not _is_id_map(value)
        below = branch.below(key, among_settings=among_settings)
        if key not in plain:
            read_tree(draft, value, below)
        elif stance_of(key) is Stance.AVOID and isinstance(value, str) and "," in value:
            read_typed(draft, value, key, below.bias)
        elif key in settings and value:
            draft.note("Settings and texts were left out", quote(below.name))
