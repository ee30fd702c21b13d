"""Why a row of a document may be no phrase. A doubt only unticks it, so these stay simple."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ltbias_gui.formats.read.headings import Stance
from ltbias_gui.text.words import count_words

PROSE = "reads like prose"
ADVICE = "reads like advice"
SETTINGS = "looks like code or settings"
AROUND = "stands beside the list"
TITLE = "looks like a title"
OF_FORM = (PROSE, ADVICE, SETTINGS)

_LONGEST_PHRASE = 15
_LINK = re.compile(r"https?://|\]\(")
_SENTENCE = re.compile(r"[*_]*[A-ZÀ-ÞА-Я]\S*(?: \S+){3,}[.!?:][*_)\"”]*|.{8,}[。：]")
_ORDER = re.compile(
    r"(?:Use|Avoid|Do not|Don.t|Never|Always|Prefer|Replace|Remove|Write|Keep|Check|Vary|Ensure) "
    r"\S+ \S|[*_]*[A-Z][\w ]{2,30}:[*_]* \S"
)
_CODE = re.compile(
    r"\S ?[{};]$|^[}\])][,;]?$|[\w.]\((?![a-z']{1,5}\))[^|/]*\)$|^(?:import|def|return|from \S+ "
    r"import) |^</?\w+[ >].*>|^[\w.]+ ?= ?\S|^[a-z]+(?:_[a-z\d]+)+\b"
)


def about_row(text: str, *, in_guide: bool) -> str:
    """In a plain list, a short sentence is somebody's cliché. In a guide it is the author's."""
    if _LINK.search(text):
        return "holds a link"
    if count_words(text) > _LONGEST_PHRASE or (in_guide and _SENTENCE.fullmatch(text)):
        return PROSE
    return ADVICE if _ORDER.match(text) and (in_guide or _SENTENCE.fullmatch(text)) else ""


def about_group(texts: Sequence[str], stance: Stance, *, in_guide: bool) -> str:
    """What most rows are, the group is."""
    if stance is Stance.ADVICE or (in_guide and stance is Stance.KEEP):
        return ADVICE
    # Under a heading that announces no list, a guide's capitalised points are rarely phrases.
    wordy = 8 if not in_guide else 3 if stance is Stance.NONE else 5
    for doubt, fits in (
        (PROSE, lambda text: count_words(text) >= (wordy if text[0].isupper() else 10)),
        (
            PROSE,
            lambda text: about_row(text.strip('"' if in_guide else ""), in_guide=bool(texts[1:])),
        ),
        (ADVICE, lambda text: stance is Stance.RULES and count_words(text) > 2),
        (SETTINGS, lambda text: len(texts) > 1 and _CODE.search(text) and text[0] not in '{"'),
    ):
        if sum(bool(text and fits(text)) for text in texts[:400]) * 2 > len(texts[:400]):
            return doubt
    return ""
