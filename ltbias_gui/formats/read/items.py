"""One line of a typed list: its items, and the number or remark beside each."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ltbias_gui.formats.read import doubts, shorthand
from ltbias_gui.formats.read.draft import ImportDraft, Place
from ltbias_gui.formats.read.headings import ABOUT, Stance
from ltbias_gui.formats.read.numbers import MINUS, to_number
from ltbias_gui.formats.read.syntax import unescape
from ltbias_gui.profile import MAX_TEXT
from ltbias_gui.text.words import count_words

LONGEST = MAX_TEXT + 100
_QUOTED = rf"""(?:["“„「«](?:\\.|[^\\]){{0,{LONGEST}}}?["”“」»]|['‘`].{{0,{LONGEST}}}?['’`])"""
_ONE_OF_QUOTED = rf"""({_QUOTED}(?![\w"])(?<![^\\]""))[\s,;，、/]*(?:and |or )?"""
_ALL_QUOTED = re.compile(
    rf"((?>{_ONE_OF_QUOTED}){{2,}}+)(?:\.(?: .*)?|[{MINUS}→(（#:]\s*[^\d\s-].*)?"
)
_QUOTES = dict(zip("\"“”„'‘«`「", ('"”', '”"“', "”", "“”", "'", "’", "»", "`", "」"), strict=True))
_SIGN = f"[{MINUS}+]"
_DIGITS = r"(?:\d{1,3}(?:[ \xa0\u202f]\d{3})+|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?"
_VALUE = rf"(?:{_SIGN}?{_DIGITS}|-inf(?:inity)?)"
_LABEL = r"(?:(?:bias|value|weight)\s*[:=]?\s*)?"
_NUMBER_AFTER = re.compile(
    rf"""(?P<text>.*?\S)(?:
        \s*(?:=>|->|→|[:=：\t|;]|(?<!\d),|,(?=\s|{_SIGN}))(?<!\d:(?=\d))
            \s*{_LABEL}"?(?P<set>{_VALUE}|(?<!,)(?<!,\s)ban(?:ned)?)"?
      | \s*\({_LABEL}(?P<round>{_VALUE})(?:x|\s\w+)?\) | \s+\[(?P<square>{_SIGN}{_DIGITS})\]
      | \s+[{MINUS}]\s+(?P<dashed>{_VALUE}) | \s+[x×](?P<times>\d+)
      | (?:\s+|(?<=["”]))(?P<signed>{_SIGN}{_DIGITS}|-inf(?:inity)?) | \s+(?P<bare>{_DIGITS})
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER_BEFORE = re.compile(
    rf"(?:(?P<signed>{_SIGN}{_DIGITS})|(?P<bare>{_DIGITS})[x×]?)(?:\s*[:=\t;]\s*|,?\s+|,)"
    r"(?P<text>\D.*)"
)
_REMARK = re.compile(
    rf"""({_QUOTED}|\*\*.+?\*\*),?\s*(?:[{MINUS}:：]\s|\#|//|(?<=:\*\*))\s*(\S.*)
    | (.*?\S)(?:\s+(?:\#|//|<-+)\s+(\S.*) | \s*(?:->|=>|→)\s*(\S.*)
              | (?:\s+\(|（)([^()|]*[^\W\d_][^()|]*)[)）])""",
    re.VERBOSE,
)
EXPLAINED = re.compile(r"(.*?\S)(?:\s+[-–—=]\s+|:\s+)([^\W\d].*|[\"“(].*)")


class Habits(NamedTuple):
    """What most lines of a list do, which settles the lines that could go either way."""

    many_a_line: bool = True
    bare_numbers: bool = False
    minus_signs: bool = False
    explained: bool = False
    end_commas: bool = False


def unquote(text: str) -> str | None:
    """What the quotes around `text` hold; None if it isn't in quotes."""
    return text[1:-1] if len(text) > 1 and text[-1] in _QUOTES.get(text[0], "") else None


def is_one_quote(text: str) -> bool:
    return unquote(text) is not None and sum(map(text.count, {text[0], text[-1]})) <= 2


def find_number(text: str) -> re.Match[str] | None:
    """With the group "bare", the number may be part of the phrase."""
    if len(text) > LONGEST or is_one_quote(text) or not re.search(r"\d|ban|inf", text):
        return None
    return _NUMBER_AFTER.fullmatch(text) or _NUMBER_BEFORE.fullmatch(text)


def _split_number(text: str, habits: Habits) -> tuple[str, dict[str, Any]]:
    found = find_number(text)
    if not found or (found["bare"] and not habits.bare_numbers and unquote(found["text"]) is None):
        return text, {}
    how, written = next(pair for pair in found.groupdict().items() if pair[0] != "text" and pair[1])
    if (number := to_number(written.rstrip(".,"))) is None:
        return text, {}
    number = -abs(number) if how == "dashed" and habits.minus_signs else number
    doubt = doubts.NO_SIGN if number > 0 and written[0] != "+" else ""
    return found["text"], {"number": number, "doubt": doubt}


def parts_of(text: str) -> tuple[list[str], bool]:
    """The items that a line would have if it were a list, and whether it surely is one."""
    number = find_number(text)
    if is_one_quote(number["text"] if number else text) or not re.search("[,;|\t，、；\"“']", text):
        return [text], True
    if quotes := _ALL_QUOTED.fullmatch(text):
        return re.findall(_ONE_OF_QUOTED, quotes[1]), True
    if (remark := _REMARK.fullmatch(text[:LONGEST])) and not (
        remark[6] or "," in (remark[3] or "")
    ):
        return [text], True  # "delve -> dig, explore"
    marks = next((m for m in ("\t", ";；", "|") if re.search(rf"(?!\|\S)[{m}] ?.", text)), ",，、")
    item = (  # quotes, brackets and decimal commas are not split
        rf"\s*+((?:{_QUOTED}(?=\s*(?:[{marks}:=]|$)))?(?:[^{marks}(（\[{{]++|(?<=\d),(?=\d)"
        rf"|[{marks}]\s*{_SIGN}{_DIGITS}(?=[{marks}]|$)"
        r"|[(（][^()]{0,200}?[)）]|\[[^\[\]]{0,200}\]|\{[^{}]{0,200}\}|[(（\[{])*+)"
    )
    parts = list(filter(None, map(str.strip, re.findall(item, text)))) or [text]
    if len(parts) > 1 and all((n := find_number(part)) and not n["bare"] for part in parts[:50]):
        return parts, True
    if len(parts) < 4 and number and not number["bare"]:
        return [text], True  # "low, soft: -5"
    return parts, marks in "\t|" or ("、" in text and text[-1] != "。")


def is_list(parts: list[str]) -> bool:
    """Two parts are a list only if each is one word: "maybe, just maybe" is a phrase."""
    if len(parts) < 3 or (len(parts) == 3 and len({part.lower() for part in parts}) < 3):
        return len(parts) == 2 and all(" " not in part and count_words(part) < 4 for part in parts)
    words = count_words(re.sub(r"\([^()]*\)|/ ?\w+", "", " ".join(parts[:400]))) / len(parts[:400])
    has_stop = any(re.search(r"[^\W\d]{2}[.!?:。][*\"”]*(?: |$)", part) for part in parts[-400:])
    return words <= (2 if has_stop else 5)


def add_line(draft: ImportDraft, line: str, place: Place, habits: Habits, **more: Any) -> None:
    if line[-1:] in ",;" and (habits.end_commas or find_number(line[:-1]) or unquote(line[:-1])):
        line = line.rstrip(",; ") or line
    parts, splits = ([line], True) if habits.explained else parts_of(line)
    if parts[1:] and not splits:
        is_likely = (habits.many_a_line or len(parts) > 3) and is_list(parts)
        is_likely = is_likely or (habits.many_a_line and ";" in line and line[-1] != ".")
        if is_likely or not draft.doubt_about(line):
            splits = is_likely if draft.choices.commas is None else draft.choices.commas
            draft.commas = draft.commas or splits
    if is_split := splits and len(parts) > 1:
        draft.expect(len(parts))
        parts[-1] = re.sub(r"^(?:and|or) (?=\S)|^etc\.?$|(?<=\w)[.。]$", "", parts[-1])
        habits, more["written"] = habits._replace(end_commas=True), line[:LONGEST]
    for part in filter(None, parts) if is_split else [line]:
        _add_item(draft, part, place, habits, more)


def _add_item(
    draft: ImportDraft, item: str, place: Place, habits: Habits, more: dict[str, Any]
) -> None:
    text, found = _split_number(item, habits)
    remark = len(text) < LONGEST and not is_one_quote(text) and _REMARK.fullmatch(text)
    remark = remark or (habits.explained and unquote(text) is None and EXPLAINED.fullmatch(text))
    if remark:
        text, note = filter(None, remark.groups())
        text, before = _split_number(text.rstrip(",") or text, habits)
        found |= before | {"note": note}
    if remark or (found and habits.bare_numbers):
        found["written"] = item
    more = found | {name: value for name, value in more.items() if value not in ("", None)}
    # "**Be brief** - because…" and a guide's "Source: …" are no phrases with a remark.
    is_point = draft.is_guide and draft.heading.stance is not Stance.AVOID and text[:1].isupper()
    is_point = is_point or bool(re.match(r"\*\*\W*[A-Z]\S*[ :]", text))
    if remark and item[-1] != ")" and (is_point or ABOUT.fullmatch(text.strip("*: "))):
        text, more = item, {"doubt": doubts.ADVICE}
    elif unquote(text) is None and re.search(rf"[:=\s]{_SIGN}\d|\t", text):
        more["doubt"] = "has a number that can't be told from its phrase"
    elif text.isascii() and text.isdigit() and more.get("number", 0) < 0:
        text, more["written"] = f"[{text}]", item
    if habits.end_commas and unquote(text):  # copied out of code
        text = text[0] + unescape(text[1:-1]) + text[-1]
    _add_text(draft, text, place, more)


def _add_text(draft: ImportDraft, text: str, place: Place, more: dict[str, Any]) -> None:
    """Without its bold marks and quotes, and with its alternatives and placeholders resolved."""
    emphasis = r"(\*\*|__|[*_])" if draft.is_markdown else r"(\*\*|__)"
    text = re.sub(rf"^{emphasis}([^*_]*\w[^*_]*)\1$", r"\2", text).strip()
    quoted = unquote(text) is not None
    text = text[1:-1].replace('""', '"') if quoted else text
    if doubt := draft.doubt_about(text, quoted=quoted):
        more["doubt"] = doubt
        draft.add_literal(text, place, **more)
        return
    for choice in shorthand.alternatives(text):
        phrase = shorthand.with_gaps(choice) if draft.is_markdown else choice
        more["written"] = more.get("written") or ("" if phrase == text else text)
        add = draft.add_phrase if quoted else draft.add_typed
        add(phrase, place, **more)
