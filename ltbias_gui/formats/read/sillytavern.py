"""SillyTavern's lists. Each row becomes the very text that SillyTavern would tokenize."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ltbias_gui.formats.read import novelai
from ltbias_gui.formats.read.draft import ImportDraft, Place, quote
from ltbias_gui.formats.read.headings import Heading
from ltbias_gui.profile import BAN, Mode, Origin
from ltbias_gui.text.numerals import to_ids
from ltbias_gui.text.shorthand import as_expression
from ltbias_gui.text.typed import parts_of

_IGNORED = "SillyTavern ignores text in square brackets, but here it is kept"
_SPACED = "Spaces outside the quotes were dropped; in SillyTavern they ban each token instead"
_MACRO = re.compile(r'\{\{banned \\?"(.{1,500}?)\\?"\}\}', re.IGNORECASE)
_NOT_IN_BOX = re.compile(r'"[:,;\s].*\d"?$|",$|",? "|(?:\S+ ){15}')
"""Numbers, commas and paragraphs: a typed list, or a story with much dialogue."""
_AI_OUTPUT = "2"
_SPELLS_A_WORD = r"[^\W\d_]{3}|[\u3040-\u9fff]{2}"
_LAYOUT = re.compile(r"<\\?/?\w|\\\[|```|\{\{|\$[\d&<]|\[\\s\\S\]|\.[*+]|\w:")
"""Tags, blocks, labels and captured text, in a script's expression or its replacement."""


def is_bias_list(rows: list[Any]) -> bool:
    return any(isinstance(row, dict) and "text" in row and "value" in row for row in rows)


def read_biases(draft: ImportDraft, rows: list[Any], panel: Origin) -> None:
    """Rows of the NovelAI panel have no origin: it keeps sequences whole, as ltbias does."""
    draft.call("SillyTavern bias preset")
    for count, found in enumerate(rows, 1):
        row, place = found if isinstance(found, dict) else {"text": found}, f"row {count}"
        if not isinstance(text := row.get("text") or "", (str, int)):
            raise draft.refusal(place, "“text” must be a word or phrase.")
        text, bias, origin = str(text), draft.value(row.get("value"), place), panel
        if row.get("enabled") is False:
            draft.note("SillyTavern sends rows that are marked as off, so they are on", place, text)
        if panel is Origin.NONE:
            bias = novelai.rescale(draft, bias)
        if to_ids(text):
            draft.add_ids(text, place, bias, origin=origin, sequence=panel is Origin.NONE)
            continue
        if panel is not Origin.CHAT_BIAS and (text := text.strip()):
            if text[0] + text[-1] == "[]":
                draft.note(_IGNORED, place, text)
                origin = Origin.NONE
            text = text[1:-1] if text[0] + text[-1] == "{}" else f" {text}"
        draft.add(text, place, bias, mode=Mode.EXACT, origin=origin)


def _is_quoted(line: str) -> bool:
    return len(line) > 1 and line[0] == '"' == line[-1]


def read_ban(draft: ImportDraft, line: str, place: Place) -> None:
    """A line in the Banned Tokens/Strings box of Text Completion."""
    if _is_quoted(trimmed := line.strip()):
        if trimmed != line:
            draft.note(_SPACED, place, line)
        draft.add_typed(trimmed, place, BAN, origin=Origin.STRING_BAN)
    elif to_ids(trimmed):
        draft.add_ids(trimmed, place, BAN, origin=Origin.TOKEN_BAN)
    elif line[0] + line[-1] == "[]":
        draft.note(_IGNORED, place, line)
        draft.add(line, place, BAN, mode=Mode.EXACT)
    else:
        draft.note("Lines without quotes ban tokens exactly as typed", place, line)
        draft.add(line, place, BAN, mode=Mode.EXACT, origin=Origin.TOKEN_BAN)


def is_ban_box(lines: Sequence[str]) -> bool:
    """Most lines are one phrase in double quotes, as in that box."""
    sample = [_straight(line[:600]).strip() for line in lines[:400] if not to_ids(line)]
    quoted, others = (
        sum(map(_is_one_quote, sample)),
        sum(map(bool, map(_NOT_IN_BOX.search, sample))),
    )
    return quoted > 0 and quoted * 2 >= len(sample) >= others * 10


def read_pasted_bans(draft: ImportDraft, lines: Iterable[tuple[int, str]]) -> None:
    draft.call("SillyTavern banned strings")
    draft.note("Lines in quotes are how SillyTavern bans strings, so every row is a ban.")
    for number, line in lines:
        if line[0] == '"' and line[1:] and not _is_one_quote(line.strip()):
            draft.add(line.strip('" ,'), number, BAN, doubt="isn't one phrase in quotes")
        else:
            read_ban(draft, _straight(line), number)


def _is_one_quote(line: str) -> bool:
    return _is_quoted(line) and len(parts_of(line)[0]) == 1


def _straight(line: str) -> str:
    """Forums and word processors curl the quotes."""
    return re.sub(r'^\s*[“„]([^“”]*)[”“"]\s*$', r'"\1"', line)


def take_macros(draft: ImportDraft, text: str) -> str:
    """Reads each {{banned "…"}}, which may stand in any prompt, and returns the rest."""
    before, draft.heading = draft.heading, Heading("{{banned}}")
    for count, phrase in enumerate(_MACRO.findall(text), 1):
        draft.call("SillyTavern macros")
        draft.add_literal(phrase, f"macro {count}", BAN)
    draft.heading = before
    return _MACRO.sub("", text)


def read_regex_script(
    draft: ImportDraft, source: str, script: dict[str, Any], in_preset: bool
) -> None:
    """Words that a script takes out of replies are words that its author never wants to read."""
    placement = script.get("placement")
    on_replies = not isinstance(placement, list) or _AI_OUTPUT in map(str, placement)
    letters = re.sub(r"\\[pPu]\{?\w+|\\.|\[.*?\]|/[a-z]*$|\(\?<\w+>", " ", source)
    is_layout = _LAYOUT.search(f"{source} {script.get('replaceString')}")
    is_ban = on_replies and re.search(_SPELLS_A_WORD, letters) and not is_layout
    is_ban = is_ban and not (in_preset or script.get("promptOnly"))
    doubt = "" if is_ban else "may only change how a chat looks"
    draft.heading = Heading("Regex scripts", doubt=doubt)
    place, pattern = quote(script.get("scriptName")), as_expression(source, ignore_case=False)
    draft.add_pattern(pattern, place, BAN, enabled=not script.get("disabled"))
