"""One item as people write it: in quotes, in bold, with a remark or a number beside it."""

from __future__ import annotations

import re

from ltbias_gui.formats.read.draft import Draft, Place, quote
from ltbias_gui.formats.read.loose_json import unescape
from ltbias_gui.formats.read.numbers import MINUS, to_number
from ltbias_gui.profile import MAX_TEXT

_QUOTES = {'"': '"”', "“": '”"“', "”": "”", "„": "“”", "'": "'", "‘": "’", "«": "»", "`": "`"}
_QUOTES |= {"「": "」"}
_LONGEST = MAX_TEXT + 100
QUOTED = rf"""(?:["“„](?:\\.|[^\\]){{0,{_LONGEST}}}?["”“]|['‘`].{{0,{_LONGEST}}}?['’`])"""

_SIGN = f"[{MINUS}+]"
_UNSIGNED = r"(?:\d{1,3}(?:[ \xa0\u202f]\d{3})+|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?"
_VALUE = rf"(?:{_SIGN}?{_UNSIGNED}|-inf(?:inity)?)"
_LABEL = r"(?:(?:bias|value|weight)\s*[:=]?\s*)?"
_NUMBER_AFTER = re.compile(
    rf"""(?P<text>.*?\S)(?:
        \s*(?:=>|->|→|[:=：\t|;]|(?<!\d),|,(?=\s|{_SIGN})|\s[{MINUS}](?=\s))(?<!\d:(?=\d))
            \s*{_LABEL}"?(?P<a>{_VALUE}|(?<!,)(?<!,\s)ban(?:ned)?)"?
      | \s*\({_LABEL}(?P<b>{_VALUE})(?:x|\s\w+)?\) | \s+\[(?P<c>{_SIGN}{_UNSIGNED})\]
      | (?:\s+|(?<=["”]))(?P<d>{_SIGN}{_UNSIGNED}|-inf(?:inity)?)
      | \s+[x×](?P<e>\d+) | \s+(?P<bare>{_UNSIGNED})
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER_BEFORE = re.compile(
    rf"(?:(?P<a>{_SIGN}{_UNSIGNED})|(?P<bare>{_UNSIGNED})[x×]?)(?:\s*[:=\t]\s*|,?\s+)(?P<text>\S.*)"
)
_ENDS_LIKE_NUMBER = re.compile(r"[\d)\]%\"]$|ban(ned)?$|inf(inity)?$", re.IGNORECASE)
_REMARK = re.compile(r"(.*?\S)\s+(?:(?:#|//|<-+)\s+(\S.*)|\(([^()]*[^\W\d_][^()]*)\))")
_REMARK_AFTER_QUOTE = re.compile(rf"({QUOTED}|\*\*.+?\*\*),?\s*(?:[{MINUS}:]\s|#|//)\s*([^\W\d].*)")


def unquote(text: str) -> str | None:
    """What the quotes around `text` hold; None if it isn't in quotes."""
    if len(text) > 1 and text[-1] in _QUOTES.get(text[0], ""):
        return text[1:-1]
    return None


def split_number(text: str, *, bare: bool) -> tuple[str, float | None]:
    """Without a sign or separator a number may belong to the phrase ("catch 22"), so only
    `bare` takes it: the caller has seen that most lines have one."""
    if len(text) > _LONGEST or (unquote(text) is not None and text.count(text[0]) <= 2):
        return text, None
    found = _ENDS_LIKE_NUMBER.search(text[-8:]) and _NUMBER_AFTER.fullmatch(text)
    if not found or (found["bare"] and not bare and unquote(found["text"]) is None):
        found = _NUMBER_BEFORE.fullmatch(text)
        if not found or (found["bare"] and not bare):
            return text, None
    written = next(value for name, value in found.groupdict().items() if name != "text" and value)
    number = to_number(written.rstrip(".,"))
    return (text, None) if number is None else (found["text"], number)


def split_remark(text: str) -> tuple[str, str]:
    """ "leverage (verb)" is a word and a remark."""
    if len(text) <= _LONGEST and not (unquote(text) is not None and text.count(text[0]) <= 2):
        if found := _REMARK_AFTER_QUOTE.fullmatch(text):
            return found[1], found[2]
        if (found := _REMARK.fullmatch(text)) and "|" not in (found[3] or ""):
            return found[1], found[2] or found[3]
    return text, ""


def unwrap(text: str, *, escapes: bool = False) -> tuple[str, bool]:
    """`text` without bold marks and quotes, and whether it had quotes."""
    if len(text) > 4 and text[:2] == text[-2:] in ("**", "__") and text.strip("*_ "):
        text = text[2:-2].strip()
    if (inner := unquote(text)) is None:
        return text, False
    return (unescape(inner) if escapes else inner), True


def add_item(
    draft: Draft,
    text: str,
    place: Place,
    bias: float | None,
    *,
    bare: bool = False,
    escapes: bool = False,
    remark: str = "",
) -> None:
    """An item of a plain list, with whatever stands beside it."""
    written = text
    text, number = split_number(text, bare=bare)
    text, beside = split_remark(text)
    if beside and number is None:
        text, number = split_number(text.rstrip(","), bare=bare)
    if remark := beside or remark:
        draft.note("Remarks beside a phrase went into its note", place, written)
    text, quoted = unwrap(text, escapes=escapes)
    if not quoted and re.search(rf"[:=]\s*{_SIGN}\d|\s{_SIGN}\d|\t", text):
        raise draft.refusal(
            place,
            f"can't tell the phrase from the number in {quote(text)}. Write “phrase: -5”, "
            "or put the whole phrase in quotes.",
        )
    if number is not None and text.isascii() and text.isdigit() and not quoted:
        text = f"[{text}]"
    add = draft.add_phrase if quoted else draft.add_typed
    add(text, place, bias, number, note=remark)
