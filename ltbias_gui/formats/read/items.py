"""One line of a typed list: its items, and the number or remark beside each."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ltbias_gui.formats.read import doubts
from ltbias_gui.formats.read.draft import NO_SIGN, Draft, Place
from ltbias_gui.formats.read.headings import ABOUT, Stance
from ltbias_gui.formats.read.numbers import MINUS, to_number
from ltbias_gui.formats.read.syntax import unescape
from ltbias_gui.profile import MAX_TEXT
from ltbias_gui.text.words import count_words

LONGEST = MAX_TEXT + 100
QUOTED = rf"""(?:["“„「«](?:\\.|[^\\]){{0,{LONGEST}}}?["”“」»]|['‘`].{{0,{LONGEST}}}?['’`])"""
_ONE_OF_QUOTED = rf"({QUOTED})(?=\s*[,;，、]|\s+(?:and |or )?[\"“'‘]|\.?$)"
_QUOTES = dict(zip("\"“”„'‘«`「", ('"”', '”"“', "”", "“”", "'", "’", "»", "`", "」"), strict=True))
_SIGN = f"[{MINUS}+]"
_UNSIGNED = r"(?:\d{1,3}(?:[ \xa0\u202f]\d{3})+|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?"
_VALUE = rf"(?:{_SIGN}?{_UNSIGNED}|-inf(?:inity)?)"
_LABEL = r"(?:(?:bias|value|weight)\s*[:=]?\s*)?"
_NUMBER_AFTER = re.compile(
    rf"""(?P<text>.*?\S)(?:
        \s*(?:=>|->|→|[:=：\t|;]|(?<!\d),|,(?=\s|{_SIGN}))(?<!\d:(?=\d))
            \s*{_LABEL}"?(?P<set>{_VALUE}|(?<!,)(?<!,\s)ban(?:ned)?)"?
      | \s*\({_LABEL}(?P<round>{_VALUE})(?:x|\s\w+)?\) | \s+\[(?P<square>{_SIGN}{_UNSIGNED})\]
      | \s+[{MINUS}]\s+(?P<dashed>{_VALUE}) | \s+[x×](?P<times>\d+)
      | (?:\s+|(?<=["”]))(?P<signed>{_SIGN}{_UNSIGNED}|-inf(?:inity)?) | \s+(?P<bare>{_UNSIGNED})
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER_BEFORE = re.compile(
    rf"(?:(?P<signed>{_SIGN}{_UNSIGNED})|(?P<bare>{_UNSIGNED})[x×]?)(?:\s*[:=\t]\s*|,?\s+)"
    r"(?P<text>\D.*)"
)
_REMARK = re.compile(
    rf"""({QUOTED}|\*\*.+?\*\*),?\s*(?:[{MINUS}:：]\s|\#|//|(?<=:\*\*))\s*(\S.*)
    | (.*?\S)(?:\s+(?:\#|//|<-+)\s+(\S.*) | \s*(?:->|=>|→)\s*(\S.*)
              | (?:\s+\(|（)([^()|]*[^\W\d_][^()|]*)[)）])""",
    re.VERBOSE,
)
EXPLAINED = re.compile(r"(.*?\S)(?:\s+[-–—=]\s+|:\s+)([^\W\d].*|[\"“(].*)")


class Habits(NamedTuple):
    """What most lines of a list do, which settles the lines that could go either way."""

    bare_numbers: bool = False
    minus_signs: bool = False
    explained: bool = False
    end_commas: bool = False
    many_a_line: bool = False


def unquote(text: str) -> str | None:
    """What the quotes around `text` hold; None if it isn't in quotes."""
    return text[1:-1] if len(text) > 1 and text[-1] in _QUOTES.get(text[0], "") else None


def _is_one_quote(text: str) -> bool:
    return unquote(text) is not None and sum(map(text.count, {text[0], text[-1]})) <= 2


def find_number(text: str) -> re.Match[str] | None:
    """Its `lastgroup` is "bare" or "text" where the number may be part of the phrase."""
    if len(text) > LONGEST or _is_one_quote(text) or not re.search(r"\d|ban|inf", text):
        return None
    return _NUMBER_AFTER.fullmatch(text) or _NUMBER_BEFORE.fullmatch(text)


def _split_number(text: str, habits: Habits) -> tuple[str, float | None, str]:
    """The text, its number, and the doubt about a number that has no sign."""
    found = find_number(text)
    if not found or (found["bare"] and not habits.bare_numbers and unquote(found["text"]) is None):
        return text, None, ""
    how, written = next(pair for pair in found.groupdict().items() if pair[0] != "text" and pair[1])
    if (number := to_number(written.rstrip(".,"))) is None:
        return text, None, ""
    if how == "dashed" and habits.minus_signs:
        number = -abs(number)
    return found["text"], number, NO_SIGN if number > 0 and written[0] != "+" else ""


def split_at(text: str, marks: str) -> list[str]:
    """Quotes, brackets and decimal commas are not split, and a number stays with its phrase."""
    item = (
        rf"\s*+((?:{QUOTED}(?=\s*(?:[{marks}:=]|$)))?(?:[^{marks}(\[{{]++|(?<=\d),(?=\d)"
        r"|\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|\{[^{}]{0,200}\}|[(\[{])*+)"
    )
    parts: list[str] = []
    for part in filter(None, map(str.strip, re.findall(item, text))):
        if parts and not part.isdigit() and part[-1].isdigit() and to_number(part) is not None:
            parts[-1] += f": {part}"
        else:
            parts.append(part)
    return parts


def parts_of(text: str) -> tuple[list[str], bool]:
    """The items that a line would have if it were a list, and whether it surely is one."""
    if _is_one_quote(text) or not re.search("[,;|\t，、；\"“']", text):
        return [text], True
    if re.fullmatch(rf"(?>{_ONE_OF_QUOTED}[\s,;，、]*(?:and |or )?){{2,}}+\.?", text):
        return re.findall(_ONE_OF_QUOTED, text), True
    marks = next((m for m in ("\t", ";；", "|") if re.search(f"[{m}] ?.", text)), ",，、")
    if marks == "|" and " | " not in text:
        marks = ",，、"
    parts = split_at(text, marks) or [text]
    numbered = [bool((found := find_number(part)) and not found["bare"]) for part in parts[:50]]
    if numbered[-1] and not any(numbered[:-1]) and len(parts) < 4:
        return [text], True  # "low, soft: -5"
    return parts, all(numbered) or marks in "\t|" or "、" in text


def is_short_list(parts: list[str]) -> bool:
    """Two parts are a list only if each is one word: "maybe, just maybe" is a phrase."""
    if len(parts) < 2 or any(
        re.search(r"\w[.!?:][\"”]? +[\"“]?[^\W\d_]|\]\(", p) for p in parts[:50]
    ):
        return False
    if re.match(r"[*_]*[A-Z]\S* \S+ \S", parts[0]) and parts[1][0].islower():
        return False  # a sentence that goes on
    if len(parts) < 4 and len({part.lower() for part in parts}) < len(parts):
        return False  # "well, well, well"
    if len(parts) == 2:
        return all(" " not in part and count_words(part) < 4 for part in parts)
    longest = 2 if parts[-1][-1] in ".。!?" else 7
    return sum(count_words(part) > longest for part in parts[:400]) <= len(parts[:400]) // 5


def add_line(draft: Draft, line: str, place: Place, bias: float | None, habits: Habits) -> None:
    if line[-1] in ",;" and (habits.end_commas or find_number(line[:-1]) or unquote(line[:-1])):
        line = line.rstrip(",; ") or line
    remark = _REMARK.fullmatch(line) if len(line) < LONGEST else None
    is_item = remark and not remark[6] and not re.search("[,、]", remark[3] or "")
    parts, sure = ([line], True) if is_item or habits.explained else parts_of(line)
    if len(parts) > 1 and not sure:
        is_list = is_short_list(parts) and (habits.many_a_line or len(parts) > 3)
        sure = is_list or (habits.many_a_line and ";" in line)
        sure = sure if draft.choices.commas is None else draft.choices.commas
        draft.groups[-1].commas = draft.groups[-1].commas or sure
    if len(parts) < 2 or not sure:
        add_item(draft, line, place, bias, habits)
        return
    draft.expect(len(parts))
    if parts[-1] in ("etc", "etc."):
        parts.pop()
    parts[-1] = re.sub(r"^(?:and|or) (?=\S)|(?<=\w)[.。]$", "", parts[-1])
    for part in parts:
        add_item(draft, part, place, bias, habits._replace(end_commas=True), written=line[:LONGEST])


def add_item(
    draft: Draft, item: str, place: Place, bias: float | None, habits: Habits, written: str = ""
) -> None:
    text, number, doubt = _split_number(item, habits)
    if habits.bare_numbers and number is not None:
        written = written or item
    found = len(text) < LONGEST and not _is_one_quote(text) and _REMARK.fullmatch(text)
    found = found or (habits.explained and unquote(text) is None and EXPLAINED.fullmatch(text))
    note = ""
    if found:
        text, note = filter(None, found.groups())
        written = written or item
        if number is None:
            text, number, doubt = _split_number(text.rstrip(",") or text, habits)
    label = text.strip("*_: ")
    if ABOUT.fullmatch(label) and (note or doubt) and (draft.is_guide or note):
        doubt = doubts.SETTINGS
    elif (
        note
        and item[-1] != ")"
        and label[:1].isupper()
        and (":" in text or _names_a_point(draft, text))
    ):
        doubt = doubts.ADVICE
    elif unquote(text) is None and re.search(rf"[:=]\s*{_SIGN}\d|\s{_SIGN}\d|\t", text):
        doubt = "has a number that can't be told from its phrase"
    elif text.isascii() and text.isdigit() and number is not None and number < 0:
        text, written = f"[{text}]", item
    if habits.end_commas and unquote(text):  # copied out of code
        text = text[0] + unescape(text[1:-1]) + text[-1]
    add_written(draft, text, place, bias, number, note=note, written=written, doubt=doubt)


def _names_a_point(draft: Draft, text: str) -> bool:
    """A guide's "**Be brief** - because…" and "Source: …" are no phrases with a remark."""
    is_listed = draft.groups[-1].stance is Stance.AVOID
    return (text.startswith("**") and " " in text) or (draft.is_guide and not is_listed)


def add_cell(draft: Draft, cell: str, place: Place, *values: float | None, **more: Any) -> None:
    """A cell of a guide's table, which may hold a remark or several phrases."""
    parts, sure = parts_of(cell)
    for part in parts if sure or is_short_list(parts) else [cell]:
        found = len(part) < LONGEST and not _is_one_quote(part) and _REMARK.fullmatch(part)
        text, note = filter(None, found.groups()) if found else (part, "")
        details = more | {"note": more.get("note") or note, "written": "" if text == cell else cell}
        add_written(draft, text, place, *values, **details)


def add_written(draft: Draft, text: str, place: Place, *values: float | None, **more: Any) -> None:
    """Without its bold marks and quotes, and with its alternatives and placeholders resolved."""
    emphasis = r"(\*\*|__|[*_])" if draft.is_guide else r"(\*\*|__)"
    if marked := re.fullmatch(rf"{emphasis}([^*_]*\w[^*_]*)\1", text):
        text = marked[2].strip() or text
    for choice in _alternatives(text):
        inner = unquote(choice)
        phrase = choice if inner is None else inner.replace('""', '"')
        shortened = _in_guide(phrase) if draft.is_guide else phrase
        is_changed = shortened != phrase or choice != text
        details = more | {"written": more.get("written") or (text if is_changed else "")}
        add = draft.add_typed if inner is None else draft.add_phrase
        add(shortened, place, *values, quoted=inner is not None, **details)


def _in_guide(phrase: str) -> str:
    """A guide writes "Moreover, ..." and "a flicker of [emotion]"."""
    phrase = re.sub(r"(?<=\w),? ?(?:\.\.\.|…+)$|^(?:\.\.\.|…+) ?(?=\w)", "", phrase)
    gapped = re.sub(r"(?<!\S)\[[^\W\d][^\[\]/|]*\](?![\w(])", "*", phrase).removeprefix("* ")
    return gapped if " " in gapped else phrase


def _alternatives(text: str) -> list[str]:
    """ "glint / gleam" is two phrases; "jaw sets / locks" and "his/her eyes" are one pattern."""
    if "/" not in text or len(text) > LONGEST or re.search(r"^/|[\\:<|]|//|and/or", text):
        return [text]
    if _is_one_quote(text) and " / " in text:
        return [text[0] + choice + text[-1] for choice in _alternatives(text[1:-1])]
    words = r"[^\W\d_][\w'’-]*+"
    tight = rf"\[[^\]]*\]|\([^)]*\)|\{{[^}}]*\}}|(?<![\w/])({words}(?:/{words})+)(?!/)"
    text = re.sub(tight, lambda m: f"({m[1].replace('/', '|')})" if m[1] else m[0], text)
    parts = re.split(r" / (?![^\[\]()]*[\])])", text)
    lengths = [len(part.split()) for part in parts]
    if set(lengths[1:-1]) - {1} or min(lengths) > 1 or max(lengths) == 1 or unquote(parts[0]):
        return parts
    start, _, parts[0] = parts[0].rpartition(" ")
    parts[-1], _, end = parts[-1].partition(" ")
    return [f"{start} ({'|'.join(parts)}) {end}".strip()]
