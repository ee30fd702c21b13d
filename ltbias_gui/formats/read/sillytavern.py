"""SillyTavern's lists. Each row becomes the very text that SillyTavern would tokenize."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from ltbias_gui.formats.read import novelai
from ltbias_gui.formats.read.draft import Draft, Place
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.profile import BAN, Mode

_IGNORED = "SillyTavern ignores text in square brackets, but here it is kept"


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


def is_quoted(line: str) -> bool:
    return len(line) > 1 and line[0] == '"' == line[-1]


def read_bans(draft: Draft, lines: Iterable[tuple[Place, str]]) -> None:
    """The Banned Tokens/Strings box of Text Completion."""
    for place, line in lines:
        trimmed = line.strip()
        if not trimmed:
            continue
        if is_quoted(trimmed):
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
