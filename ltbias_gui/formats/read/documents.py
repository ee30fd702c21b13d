"""Presets, settings and request bodies: the keys under which programs keep their lists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import items, lists, novelai, sillytavern, snippets, syntax
from ltbias_gui.formats.read.draft import ImportDraft, quote
from ltbias_gui.formats.read.headings import Heading, Stance
from ltbias_gui.formats.read.reading import OWN_PROFILE, ImportRow
from ltbias_gui.formats.read.trees import read_tree
from ltbias_gui.profile import BAN, Mode, Origin
from ltbias_gui.text.numerals import to_ids
from ltbias_gui.text.shorthand import as_expression

_SECTIONS = {
    "oai_settings": "Chat Completion",
    "textgenerationwebui_settings": "Text Completion",
    "nai_settings": "NovelAI",
}
_NOVELAI_PRESET = {"phrase_rep_pen", "preamble", "model_novel", "math1_temp"}
_TEXT_PRESET = {"temp", "rep_pen", "genamt", "send_banned_tokens", "global_banned_tokens"}
_KINDS = {
    "SillyTavern settings": set(_SECTIONS),
    "SillyTavern chat-completion preset": {"bias_presets", "bias_preset_selected"},
    "SillyTavern NovelAI preset": {"phrase_rep_pen", "model_novel", "math1_temp"},
    "NovelAI scenario": {"scenarioVersion", "storyContainerVersion"},
    "NovelAI lorebook": {"lorebookVersion"},
    "KoboldAI Lite settings": {"logitbiasdict", "tokenbans", "savedsettings"},
    "SillyTavern text-completion preset": {"temp", "genamt", "send_banned_tokens"},
    "SillyTavern regex scripts": {"findRegex"},
    "mikupad document": {"logitBias", "bannedTokens"},
    "KoboldCpp settings": {"gendefaults", "model_param", "contextsize"},
    "chat log or request": {"mes", "chat_metadata", "messages", "role", "conversations"},
    "character card": {"first_mes", "spec_version", "char_persona"},
    "lorebook": {"keysecondary", "content"},
}
"""The first with a key that the document has names it. In these, only known keys are read."""
_BIASES = {"logit_bias", "logit_biases", "logitbiasdict", "sequence_bias", "bias_presets"}
_BANS = {"banned_strings", "bad_words", "suppress_tokens", "tokenbans", "bantokens", "ban_tokens"}
_BANS |= {"banned_tokens", "global_banned_tokens", "custom_token_bans", "bad_words_ids"}
_PATTERNS = {"banned_regex", "banned_regex_case_insensitive", "regex_bans"}
_NOVELAI = {"logit_bias_groups", "phrase_bias_groups", "logit_bias_exp", "phrase_bias"}
_OTHERS = {"find_regex", "slop_phrases", "banned_sequence_groups", "lore_bias_groups"}
_KEYS = _BIASES | _BANS | _PATTERNS | _NOVELAI | _OTHERS
KNOWN_KEY = re.compile(rf"^[ \t]*+(?:- )?(?:{'|'.join(_KEYS)}):", re.MULTILINE)
"""A line of YAML that starts one of these lists."""


class _Field(NamedTuple):
    """A known key, its value, and the object that holds it."""

    key: str
    value: Any
    holder: dict[str, Any]
    section: str
    """The part of SillyTavern's settings, or else the outermost key, that it is under."""

    @property
    def is_novelai(self) -> bool:
        return self.section == "nai_settings" or bool(_NOVELAI_PRESET & self.holder.keys())

    @property
    def in_preset(self) -> bool:
        return self.is_novelai or bool(_TEXT_PRESET & self.holder.keys())


def read_document(draft: ImportDraft, document: Any) -> None:
    if profile_json.is_profile(document):
        draft.profile = profile = profile_json.from_json(document, draft.source)
        draft.kind, draft.model, heading = OWN_PROFILE, profile.model, Heading(profile.name)
        draft.rows = [
            (heading, ImportRow(e, f"entry {n}")) for n, e in enumerate(profile.entries, 1)
        ]
        return
    top, keys = draft.heading, _first_object(document)
    kind = next((kind for kind, marks in _KINDS.items() if marks & set(keys)), "")
    if any(isinstance(value, dict) and "override" in value for value in keys.values()):
        kind = "TabbyAPI preset"
    draft.call(kind[:1].upper() + kind[1:])
    draft.why_empty = f"This {kind or 'data'} has no biases or bans, and no list of phrases."
    if "bias_preset_selected" in keys and "bias_presets" not in keys:
        draft.why_empty = (
            f"This preset only names its bias list ({quote(keys['bias_preset_selected'])}). "
            "Export that list from SillyTavern's Logit Bias block, or import settings.json."
        )
    fields = list(_taken(document, draft.source))
    holders = [document, *(field.holder for field in fields if field.section not in _SECTIONS)]
    draft.model = next(filter(None, map(_model, holders)), "")
    for field in fields:
        name = f"{_SECTIONS.get(field.section, '')} {field.key}".strip()
        draft.heading = Heading(name, names_words=True)
        if field.value:
            _read_field(draft, field)
    draft.call("Request or settings" if fields else "")
    if not kind:
        draft.is_guide |= bool(fields)
        read_tree(draft, document, top)


def _first_object(document: Any) -> dict[str, Any]:
    """The document, its first row, or a lorebook's first entry."""
    if isinstance(document, dict) and isinstance(document.get("entries"), dict):
        document = list(document["entries"].values())
    first = document[0] if isinstance(document, list) and document else document
    return first if isinstance(first, dict) else {}


def _model(node: Any) -> str:
    if not isinstance(node, dict):
        return ""
    if node.get("main_api") == "openai":
        return _model(node.get("oai_settings"))
    model = node.get(f"{node.get('chat_completion_source')}_model", node.get("model"))
    return model if isinstance(model, str) and model not in ("none", "OR_Website") else ""


def _snake(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.strip()).lower()


def is_known(key: str) -> bool:
    return _snake(key) in _KEYS


def _taken(node: Any, source: str, section: str = "", depth: int = 0) -> Iterator[_Field]:
    """Takes the known keys out, so that the rest can be read as any document is."""
    if depth > syntax.MAX_DEPTH:
        raise syntax.too_deep(source)
    for item in node if isinstance(node, list) else ():
        yield from _taken(item, source, section, depth + 1)
    for key, value in list(node.items()) if isinstance(node, dict) else ():
        # "bias" is RisuAI's key, but too common a word to trust.
        is_risu = key == "bias" and isinstance(value, list) and list in map(type, value)
        if (is_risu or is_known(key)) and (not isinstance(value, (int, float)) or "token" in key):
            del node[key]
            is_override = isinstance(value, dict) and "override" in value  # TabbyAPI's presets
            yield _Field(key, _unpacked(value["override"] if is_override else value), node, section)
        elif key == "custom_include_body" and KNOWN_KEY.search(str(value)):  # SillyTavern's YAML
            yield from _taken(syntax.parse_yaml(str(value), source), source, section, depth + 1)
        elif key == "gendefaults":
            yield from _taken(_unpacked(value), source, section, depth + 1)
        elif key != "prompts":
            yield from _taken(value, source, key if key in _SECTIONS else section or key, depth + 1)


def _unpacked(value: Any) -> Any:
    """JSON inside a string, as KoboldCpp and forms keep it. mikupad packs some values twice."""
    if isinstance(value, str) and re.match(r'\s*(?:"[\[{]|\{\s*["}]|\[\s*["\[{\]])', value):
        with suppress(LtbiasError):
            return _unpacked(syntax.parse_json(value, ""))
    return "" if value == '""' else value


def _read_field(draft: ImportDraft, field: _Field) -> None:
    key, value = _snake(field.key), field.value
    if key in _BIASES or key == "bias":
        _biases(draft, field)
    elif key in _NOVELAI or key == "banned_sequence_groups":
        novelai.read_groups(draft, _listed(draft, value), bans=key not in _NOVELAI)
    elif key == "lore_bias_groups":
        draft.why_empty = "Its biases belong to lorebook entries."
        draft.note("Biases of lorebook entries apply only with their entry, and were left out.")
    elif key == "find_regex":
        sillytavern.read_regex_script(draft, str(value), field.holder, bool(field.section))
    elif key in _PATTERNS:
        for count, source in enumerate(_listed(draft, value), 1):
            pattern = as_expression(str(source), ignore_case=key != "banned_regex")
            draft.add_pattern(pattern, f"row {count}", BAN)
    elif key == "slop_phrases":
        lists.read_list(draft, _listed(draft, value))
    elif key == "bad_words_ids" or (key == "custom_token_bans" and to_ids(value)):
        lists.read_banned_ids(draft, list(to_ids(value) or _listed(draft, value)))
    else:
        _bans(draft, field)


def _listed(draft: ImportDraft, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise draft.refusal("", f"{quote(value)} stands where a list should.")
    return value


def _biases(draft: ImportDraft, field: _Field) -> None:
    value = field.value
    if isinstance(value, dict) and field.key == "bias_presets":
        for name, rows in value.items():
            draft.heading = Heading(name)
            sillytavern.read_biases(draft, _listed(draft, rows), Origin.CHAT_BIAS)
    elif isinstance(value, dict) and isinstance(value.get("bias"), dict):
        _mikupad(draft, value["bias"])
    elif isinstance(value, dict):
        lists.read_id_map(draft, value)
    elif isinstance(value, str) and snippets.read_snippet(draft, value):
        return
    elif all(isinstance(row, list) for row in _listed(draft, value)):
        lists.read_pairs(draft, value, risu=field.key == "bias")
    elif field.in_preset or sillytavern.is_bias_list(value):
        draft.call("SillyTavern text-completion preset")
        sillytavern.read_biases(draft, value, Origin.NONE if field.is_novelai else Origin.TEXT_BIAS)
    else:
        lists.read_list(draft, value)


def _mikupad(draft: ImportDraft, rows: dict[str, Any]) -> None:
    draft.note("mikupad's values are kept as written; it sends llama.cpp a tenth of them.")
    for text, row in rows.items():
        place = f"key {quote(text)}"
        power = draft.value(row.get("power") if isinstance(row, dict) else row, place)
        if raw := re.fullmatch(r"/ *(\d+)([\d, ]*)/", text):  # it sends only the first id
            draft.add_ids(raw[1], place, power, written=text if raw[2] else "")
        else:
            draft.add(str(text), place, power, mode=Mode.EXACT)


def _bans(draft: ImportDraft, field: _Field) -> None:
    """`banned_tokens` is one string in SillyTavern, phrases in KoboldCpp and ids in TabbyAPI."""
    value, draft.heading = field.value, replace(draft.heading, stance=Stance.AVOID, bias=BAN)
    if isinstance(value, list) and all(isinstance(row, str) for row in value):
        for count, text in enumerate(value, 1):  # a server bans the very text, brackets and all
            draft.add_literal(text, f"row {count}")
    elif isinstance(value, (list, dict)):
        read_tree(draft, value, draft.heading)
    elif field.key == "tokenbans":
        snippets.read_lite_bans(draft, str(value))
    elif field.in_preset or not snippets.read_snippet(draft, str(value)):
        if field.holder.get("send_banned_tokens") is False:
            draft.note("SillyTavern has these bans switched off, but here they are on", "")
        for count, line in enumerate(re.split(r"\r\n?|\n", str(value)), 1):
            if line.strip() and field.is_novelai:  # SillyTavern widens these itself
                draft.add_typed(line.strip(), f"line {count}", sequence=bool(to_ids(line)))
            elif line.strip() and field.key.endswith("banned_tokens"):
                sillytavern.read_ban(draft, line, f"line {count}")
            elif line.strip():
                items.add_lines(
                    draft, [items.Listed(f"line {count}", line.strip(), {})], as_typed=True
                )
