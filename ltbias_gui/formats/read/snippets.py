"""The one-line formats of settings boxes and command lines."""

from __future__ import annotations

import re

from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.numbers import MINUS
from ltbias_gui.profile import BAN

LITE_SEPARATOR = "||$||"

_FLAG = re.compile(r"(?<![^\s\"'])(?:--logit[-_]bias|-l)[\s=\"',]+(\S*)")
_FLAG_VALUE = re.compile(r"(\d+)([-+][\w.+-]+)[\"',\]]*")
_PAIR = re.compile(rf"([0-9]+)\s*:\s*([{MINUS}+]?(?:\d+(?:\.\d+|,\d+(?=\s*$))?|inf))", re.M)
_ID_LIST = re.compile(r"[0-9,;\s]+")


def read_snippet(draft: Draft, text: str, where: str = "") -> bool:
    """False if `text` is none of them."""
    if LITE_SEPARATOR in text and not re.search(r'^"|"\s*$', text.strip(), re.MULTILINE):
        read_lite_bans(draft, text, where)
    elif re.search(r"(?:--logit[-_]bias|(?<!\S)-l)[\s=\"',]+\d+[-+]", text):
        _read_flags(draft, text, where)
    elif _PAIR.match(text.lstrip()) and not _PAIR.sub("", text).strip(",; \t\n"):
        draft.call("Token ids with biases, as Open WebUI writes them")
        draft.expect(text.count(":"))
        for count, (token, bias) in enumerate(_PAIR.findall(text), 1):
            place = f"{where}item {count}"
            draft.add_id(token, place, draft.value(bias, place))
    elif _ID_LIST.fullmatch(text) and re.search(r"\d", text) and not _is_pairs(text):
        read_id_bans(draft, re.findall(r"\d+", text), where)
    else:
        return False
    return True


def _is_pairs(text: str) -> bool:
    """Two numbers on each of several lines are a table of ids and biases."""
    lines = text.strip().split("\n", 200)[:200]
    return len(lines) > 1 and all(re.fullmatch(r"\d+[,;\s]+(\d\d?|100)\s*", line) for line in lines)


def read_id_bans(draft: Draft, ids: list[str] | list[int], where: str) -> None:
    if not draft.kind:
        draft.kind = "Banned token ids"
        draft.note("Numbers on their own were read as token ids to ban.")
    draft.expect(len(ids))
    for count, token in enumerate(ids, 1):
        draft.add_id(token, f"{where}item {count}", BAN)


def read_lite_bans(draft: Draft, text: str, where: str) -> None:
    """Lite trims nothing, so spaces at an item's edge are part of it."""
    draft.call("KoboldAI Lite phrase bans")
    draft.expect(text.count(LITE_SEPARATOR))
    lines = filter(str.strip, text.split("\n"))
    for count, item in enumerate(LITE_SEPARATOR.join(lines).split(LITE_SEPARATOR), 1):
        if item:
            draft.add_literal(item.replace("\\n", "\n"), f"{where}item {count}", BAN)


def _read_flags(draft: Draft, text: str, where: str) -> None:
    draft.call("llama.cpp command line")
    for count, flag in enumerate(_FLAG.finditer(text), 1):
        place = f"{where}flag {count}"
        if not (found := _FLAG_VALUE.fullmatch(flag[1])):
            raise draft.refusal(place, "it needs an id and a signed bias, such as 1234-5.")
        draft.add_id(found[1], place, draft.value(found[2], place))
