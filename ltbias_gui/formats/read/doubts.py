"""Why a row of a document may be no phrase. A doubt only unticks it, so these stay simple."""

from __future__ import annotations

import re

from ltbias_gui.formats.read.headings import Stance
from ltbias_gui.text.words import count_words

PROSE = "reads like prose"
ADVICE = "reads like advice"
SETTINGS = "looks like code or settings"
NO_SIGN = "has no plus sign, so it may not be a boost"
CATCHING = (PROSE, ADVICE, SETTINGS)
"""If most rows of a group have one of these, the whole group is in doubt."""

_CODE = re.compile(
    r"https?://|\]\(|\w.*[{;]$|^[\w.]+ ?= ?\S|^[a-z]+(?:_[a-z\d]+)+\b|\w\([^|/]*[.,\"'][^|/]+\)$"
    r"|\S (?:→|->|\+) \S|\w.*\*\*"
)
_ORDER = re.compile(
    r"(?:Use|Avoid|Do not|Don.t use|Never|Always|Prefer|Replace|Remove|Write|Keep|Vary) \S+ \S"
)


def about(text: str, stance: Stance, *, in_guide: bool, quoted: bool) -> str:
    """In a plain list, a short sentence is somebody's cliché. In a guide it is the author's."""
    words = count_words(re.sub(r"[|/] ?[\w' ]+(?=[|/)\]}])| ?/ ?\w+", "", text))
    is_capital = text.lstrip("*_`")[:1].isupper()
    is_sentence = ((is_capital or text[0] == "*") and text.rstrip("*_)")[-1:] in ".!?:") or text[
        -1
    ] in "。："
    if words > (15 if not is_sentence else 8 if in_guide else 12):
        return PROSE
    if quoted:
        return ""
    if _CODE.search(text):
        return SETTINGS
    longest = 5 if stance in (Stance.AVOID, Stance.LIST) and not is_sentence else 2
    is_point = stance is Stance.RULES or (in_guide and (is_capital or is_sentence))
    is_order = _ORDER.match(text) and (in_guide or is_sentence)
    return ADVICE if is_order or (is_point and words > longest) else ""
