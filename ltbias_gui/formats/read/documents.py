"""Presets, settings and request bodies: the keys under which programs keep their lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import novelai, shapes, sillytavern, snippets
from ltbias_gui.formats.read.draft import Draft, Place, quote
from ltbias_gui.formats.read.loose_json import NotJsonError, pairs_of, parse_loose
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.formats.read.plain import read_lines
from ltbias_gui.formats.read.sillytavern import Panel
from ltbias_gui.formats.read.text import unify_lines
from ltbias_gui.profile import BAN, Mode

_SECTIONS = {
    "oai_settings": "Chat Completion",
    "textgenerationwebui_settings": "Text Completion",
    "nai_settings": "NovelAI",
}
_NOVELAI_PRESET = {"phrase_rep_pen", "preamble", "model_novel", "math1_temp"}
_TEXT_PRESET = {"temp", "rep_pen", "genamt", "send_banned_tokens", "global_banned_tokens"}
# The first row with a key that the document has names its format.
_KINDS = (
    ("SillyTavern settings", set(_SECTIONS)),
    ("SillyTavern chat-completion preset", {"bias_presets", "bias_preset_selected"}),
    ("SillyTavern NovelAI preset", _NOVELAI_PRESET),
    ("NovelAI scenario", {"scenarioVersion", "storyContainerVersion"}),
    ("KoboldAI Lite settings", {"logitbiasdict", "tokenbans", "savedsettings"}),
    ("SillyTavern text-completion preset", {"temp", "genamt", "send_banned_tokens"}),
    ("mikupad document", {"logitBias", "bannedTokens"}),
)


@dataclass(frozen=True)
class _Field:
    """A known key, its value, and the object that holds it."""

    key: str
    value: Any
    holder: dict[str, Any]
    section: str

    @property
    def name(self) -> str:
        return f"{_SECTIONS[self.section]} {self.key}" if self.section in _SECTIONS else self.key

    @property
    def where(self) -> str:
        return f"{self.name}, "

    @property
    def is_novelai(self) -> bool:
        return self.section == "nai_settings" or bool(_NOVELAI_PRESET & self.holder.keys())


def read_document(draft: Draft, document: Any) -> None:
    keys = document.keys() if isinstance(document, dict) else set()
    draft.kind = next((kind for kind, marks in _KINDS if marks & keys), "")
    draft.model = _model(document)
    fields = list(_fields(document, ""))
    if not fields and not draft.kind:
        _refuse_chats_and_cards(draft, document)
        draft.why_empty = "Its list is empty."
        if not shapes.read_groups(draft, document):
            raise LtbiasError(
                f"{draft.source} holds no list that ltbias knows: no phrases, no token ids, and "
                "no key such as “logit_bias” or “banned_strings”."
            )
        return
    for field in fields:
        draft.model = draft.model or _model(field.holder, by_source=False)
        if field.value:
            draft.begin(field.name)
            _READERS[_plain(field.key)](draft, field)
    draft.kind = draft.kind or "Request or settings with biases"
    draft.why_empty = _why_empty(document, fields)
    for key in keys if len(keys) < 8 else ():
        value = document[key]
        is_text_list = isinstance(value, list) and value and isinstance(value[0], str)
        if is_text_list and _plain(key) not in _READERS:
            draft.note("Not used", quote(key))


def _plain(key: str) -> str:
    return key.strip().lower().replace("_", "").replace("-", "")


def _fields(node: Any, section: str) -> Iterator[_Field]:
    if isinstance(node, list):
        for item in node:
            if isinstance(item, dict):
                yield from _fields(item, section)
    elif isinstance(node, dict):
        for key, value in pairs_of(node):
            name = _plain(key)
            if name in _READERS and _holds_list(name, value):
                yield _Field(key, value, node, section)
            elif isinstance(value, (dict, list)) and key != "prompts":
                yield from _fields(value, key if key in _SECTIONS else section)


def _holds_list(name: str, value: Any) -> bool:
    if name == "bias":  # RisuAI's presets; anywhere else the word is too common to trust
        return isinstance(value, list) and bool(value) and isinstance(value[0], list)
    return not isinstance(value, (int, float)) or ("token" in name and type(value) is int)


def _model(node: Any, *, by_source: bool = True) -> str:
    if not isinstance(node, dict):
        return ""
    if by_source and node.get("main_api") == "openai":
        return _model(node.get("oai_settings"))
    key = f"{node.get('chat_completion_source')}_model" if by_source else "model"
    model = node.get(key, node.get("model"))
    return model if isinstance(model, str) and model not in ("none", "OR_Website") else ""


def _why_empty(document: Any, fields: list[_Field]) -> str:
    if "bias_preset_selected" in document and "bias_presets" not in document:
        return (
            f"This preset only names its bias list ({quote(document['bias_preset_selected'])}). "
            "Export that list from SillyTavern's Logit Bias block, or import settings.json."
        )
    names = ", ".join(dict.fromkeys(quote(field.name) for field in fields))
    return f"Its bias and ban lists are empty: {names}." if names else "It has no bias or ban list."


def _refuse_chats_and_cards(draft: Draft, document: Any) -> None:
    first = document[0] if isinstance(document, list) and document else document
    keys = first.keys() if isinstance(first, dict) else set()
    entries = first.get("entries") if "entries" in keys else None
    lore = next(iter(entries.values()), None) if isinstance(entries, dict) else None
    for what, found in (
        ("a chat log", keys & {"mes", "chat_metadata", "messages", "role"}),
        ("a character card", keys & {"first_mes", "spec_version", "char_persona"}),
        ("a SillyTavern regex script", "findRegex" in keys),
        ("a lorebook", "lorebookVersion" in keys or (isinstance(lore, dict) and "content" in lore)),
    ):
        if found:
            raise LtbiasError(f"{draft.source} is {what}, and holds no bias or ban list.")


def _unpacked(draft: Draft, value: Any) -> Any:
    """mikupad, and settings pasted from a form, keep JSON inside a string."""
    if isinstance(value, str) and re.match(r'\s*(?:\{\s*["\'\d}]|\[\s*["\'\[{\]])', value):
        try:
            inner, end = parse_loose(draft, value.strip())
        except NotJsonError:
            return value
        return inner if end == len(value.strip()) else value
    return value


def _listed(draft: Draft, field: _Field) -> list[Any]:
    if not isinstance(value := _unpacked(draft, field.value), list):
        raise draft.refusal(field.name, f"{quote(value)} stands where a list should.")
    return value


def _chat_presets(draft: Draft, field: _Field) -> None:
    if not isinstance(field.value, dict):
        raise draft.refusal(field.name, "this should hold named lists.")
    for name, rows in pairs_of(field.value):
        if not isinstance(rows, list):
            raise draft.refusal(quote(name), "this should be a list of rows.")
        draft.begin(name)
        sillytavern.read_biases(draft, rows, Panel.CHAT, f"{quote(name)}, ")


def _logit_bias(draft: Draft, field: _Field) -> None:
    value = _unpacked(draft, field.value)
    in_preset = (_TEXT_PRESET | _NOVELAI_PRESET) & field.holder.keys()
    has_rows = isinstance(value, list) and any(isinstance(row, dict) for row in value)
    if sillytavern.is_bias_list(value) or (in_preset and has_rows):
        panel = Panel.NOVELAI if field.is_novelai else Panel.TEXT
        draft.kind = draft.kind or "SillyTavern text-completion preset"
        sillytavern.read_biases(draft, value, panel, field.where)
        return
    draft.kind = draft.kind or "Request or settings with biases"
    if isinstance(value, dict) and isinstance(value.get("bias"), dict):
        _mikupad(draft, value["bias"], field.where)
    elif isinstance(value, dict):
        shapes.read_map(draft, value, field.where, tokens=True)
    elif isinstance(value, list) and all(isinstance(row, list) for row in value):
        shapes.read_pairs(draft, value, field.where, risu=field.key == "bias")
    elif isinstance(value, list):
        shapes.read_list(draft, value, field.where)
    elif not snippets.read_snippet(draft, str(value), field.where):
        raise draft.refusal(field.name, f"{quote(value)} is not a list of ids and biases.")


def _mikupad(draft: Draft, rows: dict[str, Any], where: str) -> None:
    for text, row in pairs_of(rows):
        place = f"{where}key {quote(text)}"
        power = draft.value(row.get("power") if isinstance(row, dict) else row, place)
        if raw := re.fullmatch(r"/([\d, ]+)/", text):
            first, _, rest = raw[1].partition(",")
            if rest:
                draft.note("mikupad sends only a row's first id, so the rest were left out", place)
            snippets.add_id(draft, first, place, power)
        else:
            draft.add(text, place, power, mode=Mode.EXACT)
        draft.note("mikupad's values are kept as written; it sends llama.cpp a tenth of them.")


def _lines(field: _Field) -> list[tuple[Place, str]]:
    lines = unify_lines(field.value).split("\n")
    return [(f"{field.where}line {count}", line) for count, line in enumerate(lines, 1)]


def _banned_tokens(draft: Draft, field: _Field) -> None:
    """One string in SillyTavern, phrases in KoboldCpp, ids in TabbyAPI."""
    value = _unpacked(draft, field.value)
    is_preset = _TEXT_PRESET & field.holder.keys()
    if not isinstance(value, str) or (not is_preset and re.fullmatch(r"[\d, ]+", value)):
        _bans(draft, field)
    elif snippets.LITE_SEPARATOR in value and not is_preset:
        snippets.read_lite_bans(draft, value, field.where)
    elif field.is_novelai:
        sillytavern.read_novelai_bans(draft, _lines(field))
    else:
        draft.kind = draft.kind or "SillyTavern text-completion preset"
        draft.expect(value.count("\n") // 2)
        sillytavern.read_bans(draft, _lines(field))
        if field.holder.get("send_banned_tokens") is False:
            draft.note("SillyTavern has these bans switched off, but here they are on", field.name)


def _bans(draft: Draft, field: _Field) -> None:
    draft.kind = draft.kind or "Request or settings with bans"
    value = _unpacked(draft, field.value)
    of_ids = "token" in field.key.lower()
    if isinstance(value, list):
        # YAML gives ids as text; among KoboldCpp's phrases, digits are text.
        if of_ids and "custom" in field.key and (ids := to_ids(value)):
            value = list(ids)
        shapes.read_list(draft, value, field.where, BAN)
    elif isinstance(value, dict):
        if not shapes.read_groups(draft, value, field.name, BAN):
            raise draft.refusal(field.name, "this should be a list of phrases.")
    elif not snippets.read_snippet(draft, str(value), field.where):
        lines = enumerate(unify_lines(str(value)).split("\n"), 1)
        read_lines(draft, [line for line in lines if line[1].strip()], BAN)


def _lite_bans(draft: Draft, field: _Field) -> None:
    if isinstance(field.value, str):
        snippets.read_lite_bans(draft, field.value, field.where)
    else:
        _bans(draft, field)


def _antislop(draft: Draft, field: _Field) -> None:
    draft.kind = draft.kind or "antislop list"
    rows = _listed(draft, field)
    if "adjustment_strength" in field.holder:
        draft.note("“adjustment_strength” was not applied to the multipliers.")
    shapes.read_list(draft, rows, field.where)


def _patterns(draft: Draft, field: _Field) -> None:
    for count, pattern in enumerate(_listed(draft, field), 1):
        draft.add_pattern(str(pattern), f"{field.where}row {count}", BAN)


def _sequences(draft: Draft, field: _Field) -> None:
    draft.kind = draft.kind or "Banned id sequences"
    shapes.read_sequences(draft, _listed(draft, field), field.where)


def _groups(draft: Draft, field: _Field) -> None:
    draft.kind = draft.kind or "NovelAI bias groups"
    bans = "banned" in field.key.lower()
    novelai.read_groups(draft, _listed(draft, field), field.where, bans=bans)


def _lore_groups(draft: Draft, field: _Field) -> None:
    draft.note("Biases of lorebook entries apply only with their entry, and were left out.")


def _extra_body(draft: Draft, field: _Field) -> None:
    """SillyTavern's extra request parameters, which are YAML."""
    if isinstance(field.value, str) and KNOWN_KEY.search(field.value):
        from ltbias_gui.formats.read.yaml_text import parse_yaml

        for inner in _fields(parse_yaml(draft, field.value), field.section):
            if inner.value:
                draft.begin(inner.name)
                _READERS[_plain(inner.key)](draft, inner)


_KEYS: dict[Callable[[Draft, _Field], None], str] = {
    _chat_presets: "bias_presets",
    _logit_bias: "logit_bias logit_biases logitbiasdict sequence_bias bias",
    _banned_tokens: "banned_tokens global_banned_tokens",
    _bans: "banned_strings bad_words custom_token_bans suppress_tokens",
    _lite_bans: "tokenbans",
    _antislop: "slop_phrases",
    _patterns: "banned_regex banned_regex_case_insensitive regex_bans",
    _sequences: "bad_words_ids",
    _groups: "logit_bias_groups phrase_bias_groups banned_sequence_groups logit_bias_exp "
    "phrase_bias",
    _lore_groups: "lore_bias_groups",
    _extra_body: "custom_include_body",
}
_READERS = {_plain(key): reader for reader, keys in _KEYS.items() for key in keys.split()}
_NAMES = "|".join(key for keys in _KEYS.values() for key in keys.split() if key != "bias")
KNOWN_KEY = re.compile(rf"^[ \t]*+(?:- )?(?:{_NAMES}):", re.MULTILINE)
"""A line of YAML that starts one of these lists."""
