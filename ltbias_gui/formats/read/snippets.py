"""The one-line formats of settings boxes and command lines."""

from __future__ import annotations

import re

from ltbias_gui.formats.read import lists
from ltbias_gui.formats.read.draft import ImportDraft
from ltbias_gui.profile import BAN
from ltbias_gui.text.numerals import MINUS

LITE_SEPARATOR = "||$||"

_FLAG = re.compile(r"(?<![^\s\"'])(?:--logit[-_]bias|-l)[\s=\"',]+(\d+)([-+][\w.+-]+)")
_IN_CODE = re.compile(r"(?:^|logit_bias\W{1,6})\{([^{}]*)\}")
_PAIR = re.compile(rf"\"?([0-9]+)\"?\s*:\s*([{MINUS}+]?(?:\d+(?:\.\d+|,\d+(?=\s*$))?|inf))", re.M)
_TWO_COLUMNS = re.compile(r"(?:\d+[,;\t ]+(?:\d\d?|100) *(?:\n|$)){2,}")


def read_snippet(draft: ImportDraft, text: str) -> bool:
    """False if `text` is none of them."""
    if found := _IN_CODE.search(text.strip()):  # Python's map, whose keys JSON can't have
        text = found[1]
    if LITE_SEPARATOR in text and not re.search(r'^"|"\s*$', text.strip(), re.MULTILINE):
        read_lite_bans(draft, text)
    elif flags := _FLAG.findall(text):
        draft.call("llama.cpp command line")
        lists.read_pairs(draft, flags)
    elif _PAIR.match(text.lstrip()) and not _PAIR.sub("", text).strip(",; \t\n"):
        lists.read_pairs(draft, _PAIR.findall(text))
    elif re.fullmatch(r"\s*[0-9][0-9,;\s]*", text) and not _TWO_COLUMNS.fullmatch(text):
        draft.note("Numbers on their own were read as token ids to ban.")
        lists.read_banned_ids(draft, re.findall(r"\d+", text))
    else:
        return False
    return True


def read_lite_bans(draft: ImportDraft, text: str) -> None:
    """Lite trims nothing, so spaces at an item's edge are part of it."""
    draft.call("KoboldAI Lite phrase bans")
    draft.expect(text.count(LITE_SEPARATOR))
    lines = filter(str.strip, text.split("\n"))
    for count, item in enumerate(filter(None, LITE_SEPARATOR.join(lines).split(LITE_SEPARATOR)), 1):
        draft.add_literal(item.replace("\\n", "\n"), f"item {count}", BAN)
