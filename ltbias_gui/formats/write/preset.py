"""The user's own preset, and how our rows go into it without disturbing theirs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.destinations import Destination, Merge
from ltbias_gui.formats.read.syntax import MAX_BYTES, parse_json
from ltbias_gui.text.decoding import decode

GLOBAL_KEYS = ("global_banned_tokens", "send_banned_tokens")
"""On import these would overwrite settings that all of the user's presets share."""

_ROW_ID = "ltbias-"
# Ban lines have no ids, so ours are listed under "extensions", which SillyTavern preserves.
_MARK, _MARKED_BANS = "ltbias", "ban_lines"
_SECOND_DOWNLOAD = r"( ?\(\d+\))"
_MERGED_NAME = re.compile(rf"(.+) \+ .+ \d+{_SECOND_DOWNLOAD}?")
_TEXT_COMPLETION = "a Text Completion preset from SillyTavern"
_NOVELAI = "a NovelAI preset from SillyTavern"
_AGNAI = "a preset from Agnai"
_WANTED = {"sillytavern-text": _TEXT_COMPLETION, "sillytavern-novelai": _NOVELAI, "agnai": _AGNAI}
# The first kind with one of its keys in the file wins.
_KINDS = (
    ("SillyTavern's whole settings file", ("oai_settings", "textgenerationwebui_settings")),
    ("an ltbias profile or a World Info file", ("entries",)),
    ("a Chat Completion preset", ("chat_completion_source", "prompts", "openai_max_context")),
    ("a preset from NovelAI's own site", ("presetVersion",)),
    (_AGNAI, ("repetitionPenaltySlope", "tailFreeSampling", "gaslight")),
    (_TEXT_COMPLETION, ("temp", "rep_pen")),
    (_NOVELAI, ("repetition_penalty_slope", "phrase_rep_pen", "tail_free_sampling")),
)


class Preset(NamedTuple):
    name: str
    fields: dict[str, Any]
    from_bundle: bool = False
    """It was the preset part of a Master Export."""
    notice: str = ""
    """Names the legacy encoding that its file was taken to be in."""

    @property
    def original_name(self) -> str:
        """Without what an earlier merge added."""
        earlier = self._marked_bans or len(self.own_rows) < len(self._rows)
        match = _MERGED_NAME.fullmatch(self.name)
        return match[1] if earlier and match else self.name

    @property
    def own_rows(self) -> list[Any]:
        return [row for row in self._rows if not _is_ours(row)]

    @property
    def own_bans(self) -> list[str]:
        ours = self._marked_bans
        text = self.fields.get("banned_tokens")
        return [line for line in text.split("\n") if line.rstrip("\r") not in ours] if text else []

    @property
    def _rows(self) -> list[Any]:
        return self.fields.get("logit_bias") or []

    @property
    def _marked_bans(self) -> set[str]:
        mark = (self.fields.get("extensions") or {}).get(_MARK)
        lines = mark.get(_MARKED_BANS) if isinstance(mark, dict) else None
        return set(map(str, lines)) if isinstance(lines, list) else set()

    def merged(self, name: str, rows: list[dict[str, Any]], bans: Sequence[str]) -> dict[str, Any]:
        """Our rows go last, because the last row that names a token wins."""
        fields = {key: value for key, value in self.fields.items() if key not in GLOBAL_KEYS}
        own_bans = self.own_bans
        present = {line.rstrip("\r") for line in own_bans}
        added = [line for line in dict.fromkeys(bans) if line not in present]
        fields["name"] = name
        fields["logit_bias"] = self.own_rows + rows
        fields["banned_tokens"] = "\n".join(own_bans + added)
        extensions = dict(fields.get("extensions") or {})
        if extensions.pop(_MARK, None) or added:
            fields["extensions"] = extensions | ({_MARK: {_MARKED_BANS: added}} if added else {})
        return fields


def bias_rows(pairs: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    """SillyTavern needs ids to reorder rows, and we need them to find ours again."""
    return [
        {"id": f"{_ROW_ID}{number}", "text": text, "value": value}
        for number, (text, value) in enumerate(pairs, 1)
    ]


def preset_for(destination: Destination, path: Path | None) -> Preset | None:
    """The preset at `path`, if it is of the kind that the destination merges into."""
    if path is None:
        if destination.merge is Merge.REQUIRED:
            raise LtbiasError(
                f"{destination.label} needs a preset of yours to merge into, because a file with "
                f"only biases would blank your samplers. {how_to_get_preset(destination)}"
            )
        return None
    if destination.merge is Merge.NONE:
        raise LtbiasError(
            f"{destination.label} can't be merged into a preset. Only Agnai's presets and "
            "SillyTavern's for Text Completion and NovelAI hold a bias list."
        )
    wanted = _WANTED[destination.format]
    decoded = decode(read_bytes(path, MAX_BYTES), str(path))
    fields = parse_json(decoded.text, str(path))
    from_bundle = isinstance(fields, dict) and isinstance(fields.get("preset"), dict)
    if from_bundle:
        fields = fields["preset"]
    if (kind := _kind(fields)) != wanted:
        raise LtbiasError(
            f"{path} is {f'{kind}, ' if kind else ''}not {wanted}. {how_to_get_preset(destination)}"
        )
    _check(fields, path)
    name = fields.get("name")
    name = name if isinstance(name, str) and name else path.stem
    return Preset(name, fields, from_bundle, decoded.notice)


def later_copies(path: Path, merged_with: str, folders: Iterable[Path]) -> list[Path]:
    """The preset at `path` and files that go by its name, newest first.

    Those are a browser's second download, "Mine (1)", and what was merged from it, "Mine + Noir 2".
    """
    stem = re.sub(f"{_SECOND_DOWNLOAD}$", "", path.stem)
    original = merged[1] if (merged := _MERGED_NAME.fullmatch(stem)) else stem
    endings = rf"( \+ {re.escape(merged_with)} .*)?{_SECOND_DOWNLOAD}?\.json"
    name = re.compile(re.escape(original) + endings)
    changed = {}
    for found in (path, *(each for folder in folders for each in folder.glob("*.json"))):
        if found == path or name.fullmatch(found.name):
            with suppress(OSError):
                changed[found] = found.stat().st_mtime_ns
    return sorted(changed, key=lambda found: -changed[found])


def how_to_get_preset(destination: Destination) -> str:
    if destination.in_sillytavern:
        return (
            "In SillyTavern's AI Response Configuration, press Export beside the list of presets."
        )
    return "On Agnai's Presets page, press the download button beside your preset."


def _kind(fields: Any) -> str:
    if not isinstance(fields, dict):
        return "a list" if isinstance(fields, list) else ""
    only_lists = isinstance(fields.get("logit_bias"), list) and "temperature" not in fields
    fallback = _TEXT_COMPLETION if only_lists else ""
    return next((kind for kind, keys in _KINDS if any(key in fields for key in keys)), fallback)


def _check(fields: dict[str, Any], path: Path) -> None:
    for key, kind, words in (
        ("logit_bias", list, "a list of rows"),
        ("banned_tokens", str, "text with one ban a line"),
        ("phraseBias", list, "a list of rows"),
        ("extensions", dict, "an object"),
    ):
        if fields.get(key) and not isinstance(fields[key], kind):
            raise LtbiasError(f"{path}: “{key}” must be {words}. Export the preset again.")
    try:
        json.dumps(fields, allow_nan=False)
    except ValueError:
        raise LtbiasError(f"{path} holds NaN or Infinity, which SillyTavern can't read.") from None


def _is_ours(row: Any) -> bool:
    return isinstance(row, dict) and str(row.get("id")).startswith(_ROW_ID)
