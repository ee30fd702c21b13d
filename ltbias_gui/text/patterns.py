"""The pattern form: `(eye|eyes) (glint|gleam)` stands for four phrases."""

from __future__ import annotations

import re
from itertools import product

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import MAX_TEXT

MAX_PHRASES = 1000
MAX_LENGTH = 5000

_GROUP = re.compile(r"\(([^()|]*\|[^()]*)\)")
_REGEX_SIGN = re.compile(
    r"""\\[bBdDsSwW.?+()\[\]|^$]                              # \b, \w, \.
    | \(\?(?:[:=!]|<[=!]|[aims]+[):])                         # (?:, (?i)
    | (?<!\.)\.\+ | (?<!\.)\.\*[?a-z(] | [ ]\.\*              # .* but not the end of *an action.*
    | \[\^ | \[[^\]\[]*(?:a-z|A-Z|0-9) | \[[A-Z][a-z]\][a-z]  # [^,], [a-z], [Ss]mirk
    | [.\])]\{\d+\} | \{\d+,\d*\}                             # .{0,20}
    | \|[^()|]*\)[?*+] | \w\(\w+\)\? | [a-z]s\?[ ][a-z(]      # (a|b)?, glint(ed)?, eyes? glint
    | ^\^[a-zA-Z(] | [a-z)]\$$ | ^/.+/[gimsu]*$               # ^Oh, end$, /word/i
    | ^[\w' ]+(?:\|[\w' ]+)+$                                 # glint|gleam
    """,
    re.VERBOSE,
)


def is_pattern(text: str) -> bool:
    """Whether it has a "|" and a round bracket. `expand` says so if they don't pair up."""
    return "|" in text and ("(" in text or ")" in text) and any(map(str.isalnum, text))


def looks_like_regex(text: str) -> bool:
    """Whether it uses signs that would be banned as plain text instead of matching anything."""
    return bool(_REGEX_SIGN.search(text.strip()[:MAX_LENGTH]))


def expand(text: str) -> list[str]:
    """Every phrase of a pattern, once each and in order. Other text stands for itself."""
    if not is_pattern(text):
        return [text]
    if len(text) > MAX_LENGTH:
        raise LtbiasError(f"A pattern can have at most {MAX_LENGTH:,} characters.")
    _check_brackets(text)
    pieces = _GROUP.split(text)
    if any("|" in piece for piece in pieces[::2]):
        raise _refusal(text, "has a “|” outside the brackets. Write choices as (eye|eyes)")
    choices = [
        list(dict.fromkeys(_alternatives(piece))) if index % 2 else [piece]
        for index, piece in enumerate(pieces)
    ]
    total = 1
    for alternatives in choices:
        total *= len(alternatives)
        if total > MAX_PHRASES:
            raise _refusal(text, f"makes more than {MAX_PHRASES:,} phrases. Split it up")
    phrases = (re.sub(" +", " ", "".join(parts)).strip() for parts in product(*choices))
    distinct = [phrase for phrase in dict.fromkeys(phrases) if phrase]
    if max(map(len, distinct)) > MAX_TEXT:
        raise _refusal(text, f"makes a phrase longer than {MAX_TEXT} characters")
    return distinct


def _alternatives(group: str) -> list[str]:
    """Spaces on both sides of a bar are layout: "(eye | eyes)". On one side they are text."""
    return re.sub(r" +\| +", "|", group).split("|")


def _check_brackets(text: str) -> None:
    opened = 0
    for place, character in enumerate(text, 1):
        if character == "(":
            if opened:
                raise _refusal(
                    text,
                    f"opens a bracket inside another, at character {place}. "
                    "Close the first one, or write two patterns",
                )
            opened = place
        elif character == ")":
            if not opened:
                raise _refusal(text, f"has a “)” at character {place} that nothing opens")
            opened = 0
    if opened:
        raise _refusal(text, f"has a “(” at character {opened} that is never closed")


def _refusal(text: str, why: str) -> LtbiasError:
    shown = text if len(text) <= 60 else f"{text[:60]}…"
    return LtbiasError(f"The pattern “{shown}” {why}.")
