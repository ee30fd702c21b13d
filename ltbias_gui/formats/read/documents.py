"""Presets, settings and request bodies: the keys under which programs keep their lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import doubts, lists, novelai, sillytavern, snippets, syntax
from ltbias_gui.formats.read.draft import Draft, Place, quote
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.formats.read.outline import read_typed
from ltbias_gui.formats.read.shorthand import as_expression
from ltbias_gui.formats.read.sillytavern import Panel
from ltbias_gui.formats.read.syntax import pairs_of
from ltbias_gui.formats.read.trees import Branch, read_tree
from ltbias_gui.profile import BAN, Mode
from ltbias_gui.text.decoding import unify_lines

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
    ("NovelAI lorebook", {"lorebookVersion"}),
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
    """A key of SillyTavern's settings, "-" under any other key, and empty at the top."""

    @property
    def name(self) -> str:
        return f"{_SECTIONS[self.section]} {self.key}" if self.section in _SECTIONS else self.key

    @property
    def where(self) -> str:
        return f"{self.name}, "

    @property
    def is_novelai(self) -> bool:
        return self.section == "nai_settings" or bool(_NOVELAI_PRESET & self.holder.keys())


def read_document(draft: Draft, document: Any) -> str:
    """Returns what the document is, unless it is of a kind that holds lists."""
    if profile_json.is_profile(document):
        draft.profile = profile_json.from_json(document, draft.source)
        return ""
    keys = document.keys() if isinstance(document, dict) else set()
    program = next((kind for kind, marks in _KINDS if marks & keys), "")
    draft.call(program)
    draft.model = _model(document)
    fields = list(_fields(document, ""))
    for field in fields:
        draft.model = draft.model or _model(field.holder, by_source=False)
        _read_field(draft, field)
    draft.why_empty = "Its list is empty." if not document else "It has no biases or bans."
    if "bias_preset_selected" in keys and "bias_presets" not in keys:
        draft.why_empty = (
            f"This preset only names its bias list ({quote(document['bias_preset_selected'])}). "
            "Export that list from SillyTavern's Logit Bias block, or import settings.json."
        )
    elif any(field.value for field in fields if _READERS[_plain(field.key)] is _lore_groups):
        draft.why_empty = "Its biases belong to lorebook entries."
    if (other := _other_file(document)) and not fields:
        draft.why_empty = f"It is {other}."
    if not (program or other):
        named = {field.key for field in fields}
        doubt = doubts.SETTINGS if fields else ""
        read_tree(draft, document, Branch(named.__contains__, doubt=doubt))
    draft.call("Request or settings with biases" if fields else "")
    return "" if program or fields or not document else other or "data of another kind"


def _read_field(draft: Draft, field: _Field) -> None:
    if field.value:
        draft.begin(field.name)
        _READERS[_plain(field.key)](draft, field)


def is_known(key: str) -> bool:
    return _plain(key) in _READERS and key != "bias"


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
                is_override = isinstance(value, dict) and "override" in value  # TabbyAPI's presets
                yield _Field(key, value["override"] if is_override else value, node, section)
            elif isinstance(value, (dict, list)) and key != "prompts":
                yield from _fields(value, key if key in _SECTIONS else section or "-")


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


def _other_file(document: Any) -> str:
    first = document[0] if isinstance(document, list) and document else document
    keys = first.keys() if isinstance(first, dict) else set()
    entries = first.get("entries") if "entries" in keys else None
    lore = next(iter(entries.values()), None) if isinstance(entries, dict) else None
    for what, found in (
        ("a chat log", keys & {"mes", "chat_metadata", "messages", "role"}),
        ("a character card", keys & {"first_mes", "spec_version", "char_persona"}),
        ("a regex script", "findRegex" in keys),
        ("a lorebook", isinstance(lore, dict) and "content" in lore),
    ):
        if found:
            return what
    return ""


def _unpacked(draft: Draft, value: Any) -> Any:
    """mikupad, and settings pasted from a form, keep JSON inside a string."""
    if isinstance(value, str) and re.match(r'\s*(?:\{\s*["\'\d}]|\[\s*["\'\[{\]])', value):
        with suppress(LtbiasError):
            inner, end = syntax.parse_near_json(value.strip(), draft.source)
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
        draft.call("SillyTavern text-completion preset")
        sillytavern.read_biases(draft, value, panel, field.where)
        return
    draft.call("Request or settings with biases")
    if isinstance(value, dict) and isinstance(value.get("bias"), dict):
        _mikupad(draft, value["bias"], field.where)
    elif isinstance(value, dict):
        lists.read_map(draft, value, field.where, biases=True)
    elif isinstance(value, list) and all(isinstance(row, list) for row in value):
        lists.read_pairs(draft, value, field.where, risu=field.key == "bias")
    elif isinstance(value, list):
        lists.read_list(draft, value, field.where)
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
            draft.add_id(first, place, power)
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
        draft.call("SillyTavern text-completion preset")
        draft.expect(value.count("\n") // 2)
        sillytavern.read_bans(draft, _lines(field))
        if field.holder.get("send_banned_tokens") is False:
            draft.note("SillyTavern has these bans switched off, but here they are on", field.name)


def _bans(draft: Draft, field: _Field) -> None:
    draft.call("Request or settings with bans")
    value = _unpacked(draft, field.value)
    of_ids = "token" in field.key.lower()
    if isinstance(value, list):
        # YAML gives ids as text; among KoboldCpp's phrases, digits are text.
        if of_ids and "custom" in field.key and (ids := to_ids(value)):
            value = list(ids)
        if not all(isinstance(row, str) for row in value):
            lists.read_list(draft, value, field.where, BAN)
            return
        draft.expect(len(value))
        for count, text in enumerate(value, 1):  # a server bans the very text, brackets and all
            draft.add_literal(text, f"{field.where}row {count}", BAN)
    elif isinstance(value, dict):
        read_tree(draft, value, Branch(is_known, field.name, bias=BAN))
    elif not snippets.read_snippet(draft, str(value), field.where):
        read_typed(draft, str(value), field.name, BAN)


def _lite_bans(draft: Draft, field: _Field) -> None:
    if isinstance(field.value, str):
        snippets.read_lite_bans(draft, field.value, field.where)
    else:
        _bans(draft, field)


def _antislop(draft: Draft, field: _Field) -> None:
    draft.call("antislop list")
    rows = _listed(draft, field)
    if "adjustment_strength" in field.holder:
        draft.note("“adjustment_strength” was not applied to the multipliers.")
    lists.read_list(draft, rows, field.where)


def _patterns(draft: Draft, field: _Field) -> None:
    for count, source in enumerate(_listed(draft, field), 1):
        pattern = as_expression(str(source), ignore_case=field.key != "banned_regex")
        draft.add_pattern(pattern, f"{field.where}row {count}", BAN)


def _regex_script(draft: Draft, field: _Field) -> None:
    sillytavern.read_regex_script(
        draft, str(field.value), field.holder, in_preset=bool(field.section)
    )


def _sequences(draft: Draft, field: _Field) -> None:
    lists.read_sequences(draft, _listed(draft, field), field.where)


def _groups(draft: Draft, field: _Field) -> None:
    draft.call("NovelAI bias groups")
    bans = "banned" in field.key.lower()
    novelai.read_groups(draft, _listed(draft, field), field.where, bans=bans)


def _lore_groups(draft: Draft, field: _Field) -> None:
    draft.note("Biases of lorebook entries apply only with their entry, and were left out.")


def _extra_body(draft: Draft, field: _Field) -> None:
    """SillyTavern's extra request parameters, which are YAML."""
    if isinstance(field.value, str) and KNOWN_KEY.search(field.value):
        for inner in _fields(syntax.parse_yaml(field.value, draft.source), field.section):
            _read_field(draft, inner)


_KEYS: dict[Callable[[Draft, _Field], None], str] = {
    _chat_presets: "bias_presets",
    _logit_bias: "logit_bias logit_biases logitbiasdict sequence_bias bias",
    _banned_tokens: "banned_tokens global_banned_tokens",
    _bans: "banned_strings bad_words custom_token_bans suppress_tokens ban_tokens bantokens",
    _lite_bans: "tokenbans",
    _antislop: "slop_phrases",
    _patterns: "banned_regex banned_regex_case_insensitive regex_bans",
    _regex_script: "find_regex",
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
