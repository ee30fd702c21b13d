"""SillyTavern's lists. Each row becomes the very text that SillyTavern would tokenize."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from ltbias_gui.formats.read import novelai
from ltbias_gui.formats.read.draft import Draft, Place, quote
from ltbias_gui.formats.read.items import parts_of
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.formats.read.shorthand import as_expression
from ltbias_gui.profile import BAN, Mode

_IGNORED = "SillyTavern ignores text in square brackets, but here it is kept"
_MACRO = re.compile(r'\{\{banned \\?"(.{1,500}?)\\?"\}\}', re.IGNORECASE)
_COMMENT = re.compile(r"#+ \w|// |[A-Z][\w ]*:$")
_NOT_IN_BOX = re.compile(r'^[-*•] |"[:,\s].*\d"?$|",$|",? "|(?:\S+ ){15}')
"""Bullets, numbers, commas and paragraphs: a typed list, or a story with much dialogue."""
_AI_OUTPUT = 2


class Panel(StrEnum):
    """Where in SillyTavern a list lives. The value is the entries' origin."""

    CHAT = "st-chat"
    TEXT = "st-text"
    NOVELAI = ""  # sequences stay whole there, so not every token is biased


def is_bias_list(rows: object) -> bool:
    return isinstance(rows, list) and any(
        isinstance(row, dict) and "text" in row and "value" in row for row in rows
    )


def read_biases(draft: Draft, rows: list[Any], panel: Panel, where: str) -> None:
    draft.expect(len(rows))
    for count, row in enumerate(rows, 1):
        place = f"{where}row {count}"
        text = row.get("text") if isinstance(row, dict) else row
        if type(text) is int:
            text = str(text)
        if text is not None and not isinstance(text, str):
            raise draft.refusal(place, "“text” must be a word or phrase.")
        if not text or (panel is not Panel.CHAT and text.isspace()):
            draft.note("Rows without text were left out", place)
            continue
        value = row.get("value") if isinstance(row, dict) else None
        if value in (None, ""):
            draft.note("Rows without a value got the default bias", place, text)
        elif row.get("enabled") is False:
            draft.note("SillyTavern sends rows that are marked as off, so they are on", place, text)
        bias = None if value in (None, "") else draft.value(value, place)
        if bias and panel is Panel.NOVELAI:
            bias = novelai.rescale(draft, bias)
        _add_bias(draft, text, place, bias, panel)


def _add_bias(draft: Draft, text: str, place: Place, bias: float | None, panel: Panel) -> None:
    origin = panel.value
    if ids := to_ids(text):
        draft.add_ids(ids, place, bias, origin=origin, sequence=panel is Panel.NOVELAI)
        return
    if panel is not Panel.CHAT:
        text = text.strip()
        if text[0] + text[-1] == "[]":
            draft.note(_IGNORED, place, text)
            origin = ""
        text = text[1:-1] if text[0] + text[-1] == "{}" else f" {text}"
    draft.add(text, place, bias, mode=Mode.EXACT, origin=origin)


def _is_quoted(line: str) -> bool:
    return len(line) > 1 and line[0] == '"' == line[-1]


def read_bans(draft: Draft, lines: Iterable[tuple[Place, str]]) -> None:
    """The Banned Tokens/Strings box of Text Completion."""
    for place, line in lines:
        trimmed = line.strip()
        if not trimmed:
            continue
        if _is_quoted(trimmed):
            if trimmed != line:
                draft.note(
                    "Spaces outside the quotes were dropped; in SillyTavern they turn a string "
                    "ban into a ban on each token",
                    place,
                    line,
                )
            draft.add_phrase(trimmed[1:-1], place, BAN, origin="st-string")
        elif ids := to_ids(trimmed):
            draft.add_ids(ids, place, BAN, origin="st-ban")
        elif line[0] + line[-1] == "[]":
            draft.note(_IGNORED, place, line)
            draft.add(line, place, BAN, mode=Mode.EXACT)
        else:
            draft.note("Lines without quotes ban tokens exactly as typed", place, line)
            draft.add(line, place, BAN, mode=Mode.EXACT, origin="st-ban")


def read_novelai_bans(draft: Draft, lines: Iterable[tuple[Place, str]]) -> None:
    """SillyTavern itself widens a plain line here to its case and space variants."""
    for place, line in lines:
        if ids := to_ids(line):
            draft.add_ids(ids, place, BAN, sequence=True)
        elif line.strip():
            draft.add_typed(line.strip(), place, BAN)


def read_ban_box(draft: Draft, text: str, first: int) -> bool:
    """False unless most lines are one phrase in double quotes, as in that box."""
    lines = [(n, _straight(line)) for n, line in enumerate(text.split("\n"), first) if line.strip()]
    sample = [t.strip() for _, t in lines[:400] if not (to_ids(t) or _COMMENT.match(t))]
    quoted = sum(map(_is_one_quote, sample))
    others = sum(bool(_NOT_IN_BOX.search(line)) for line in sample)
    if not quoted or quoted * 2 < len(sample) or others * 10 > len(sample):
        return False
    draft.call("SillyTavern banned strings")
    draft.note("Lines in quotes are how SillyTavern bans strings, so every row is a ban.")
    for number, line in lines:
        if _COMMENT.match(line):
            draft.note("Headings and comments are not entries", number, line)
        elif line[0] == '"' and len(line) > 1 and not _is_one_quote(line.strip()):
            draft.add(line.strip('" ,'), number, BAN, doubt="isn't one phrase in quotes")
        else:
            read_bans(draft, [(number, line)])
    return True


def _is_one_quote(line: str) -> bool:
    return _is_quoted(line) and len(parts_of(line)[0]) == 1


def _straight(line: str) -> str:
    """Forums and word processors curl the quotes."""
    return re.sub(r'^\s*[“„]([^“”]*)[”“"]\s*$', r'"\1"', line)


def take_macros(draft: Draft, text: str) -> str:
    """Reads each {{banned "…"}}, which may stand in any prompt, and returns the rest."""
    if found := _MACRO.findall(text):
        draft.call("SillyTavern macros")
        draft.begin("{{banned}}")
        for count, phrase in enumerate(found, 1):
            draft.add_literal(phrase, f"macro {count}", BAN)
        draft.begin("")
    return _MACRO.sub("", text)


def read_regex_script(
    draft: Draft, source: str, script: dict[str, Any], *, in_preset: bool
) -> None:
    """What a script replaces in replies is what its author never wants to read."""
    placement = script.get("placement")
    on_replies = not isinstance(placement, list) or _AI_OUTPUT in placement
    is_layout = re.search(r"<\\?/?\w+[ >]", f"{source} {script.get('replaceString')}")
    is_ban = on_replies and not (is_layout or in_preset or script.get("promptOnly"))
    name = str(script.get("scriptName") or "")
    draft.call("SillyTavern regex scripts")
    draft.begin("Regex scripts", doubt="" if is_ban else "may only change how a chat looks")
    pattern = as_expression(source, ignore_case=False)
    draft.add_pattern(pattern, f"script {quote(name)}", BAN, enabled=not script.get("disabled"))
