"""The one parser by which text becomes entries, wherever it is typed, pasted or imported.

A line holds one item or several. An item is a phrase, perhaps with a number and a remark.
"""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import replace
from typing import Any, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import BAN, MAX_TEXT, Entry, Mode, bias_label
from ltbias_gui.text import english, expressions, patterns, shorthand
from ltbias_gui.text.numerals import MINUS, to_ids, to_number
from ltbias_gui.text.wording import quoted
from ltbias_gui.text.words import count_words, is_unspaced

LONGEST_ITEM = MAX_TEXT + 100

_RARE = 1
"""Uses in 10,000 words. Two rarer words with a comma are two entries."""
_CLOSERS = dict(zip("\"“”„'‘«`「", ('"”', '”"“', "”", "“”", "'", "’", "»", "`", "」"), strict=True))
_QUOTED = (
    rf"""(?:["“„「«](?:\\.|[^\\]){{0,{LONGEST_ITEM}}}?["”“」»]"""
    rf"""|['‘`].{{0,{LONGEST_ITEM}}}?['’`])"""
)
_ONE_OF_QUOTED = rf"""({_QUOTED}(?![\w"])(?<![^\\]""))[\s,;，、/]*(?:and |or )?"""
_ALL_QUOTED = rf"(?>{_ONE_OF_QUOTED}){{2,}}+[.。]?"
_SIGN = f"[{MINUS}+]"
_DIGITS = r"(?:\d{1,3}(?:[ \xa0\u202f]\d{3})+|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?"
_VALUE = rf"(?:{_SIGN}?{_DIGITS}|-inf(?:inity)?)"
_LABEL = r"(?:(?:bias|value|weight)\s*[:=]?\s*)?"
_NUMBER_AFTER = rf"""(?xi)
    (?P<text>.*?\S)(?:
        \s*(?:=>|->|→|[:=：\t|;]|(?<!\d),|,(?=\s|{_SIGN}))(?<!\d:(?=\d))
            \s*{_LABEL}"?(?P<set>{_VALUE}|(?<!,)(?<!,\s)ban(?:ned)?)"?          # smirk: -5
      | \s*\({_LABEL}(?P<round>{_VALUE})(?:x|\s\w+)?\)                          # smirk (-5)
      | \s+\[(?P<square>{_SIGN}{_DIGITS})\]
      | \s+[{MINUS}]\s+(?P<dashed>{_VALUE}) | \s+[x×](?P<times>\d+)             # smirk - 5
      | (?:\s+|(?<=["”]))(?P<signed>{_SIGN}{_DIGITS}|-inf(?:inity)?)            # smirk -5
      | \s+(?P<bare>{_DIGITS})                                                  # catch 22
    )"""
_NUMBER_BEFORE = (
    rf"(?:(?P<signed>{_SIGN}{_DIGITS})|(?P<bare>{_DIGITS})[x×]?)(?:\s*[:=\t;]\s*|,?\s+|,)"
    r"(?P<text>\D.*)"
)
_REMARK = re.compile(
    rf"""({_QUOTED}|\*\*.+?\*\*),?\s*(?:[{MINUS}:：]\s|\#|//|(?<=:\*\*))\s*(\S.*)  # "delve": why
    | (.*?\S)(?:\s+(?:\#|//|<-+)\s+(\S.*)                                       # delve # why
              | \s*(?:->|=>|→)\s*(\S.*)                                         # delve -> dig
              | (?:\s+\(|（)([^()|/]*[^\W\d_][^()|/]*)[)）])                     # delve (verb)
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"(?<![A-Za-z])[*XY](?![A-Za-z])|\[[a-z ]+\]|…|\.\.\.")
_ID_LIST = re.compile(r"\[?\s*[0-9]{1,9}(?:[\s,]+[0-9]{1,9})*[\s,]*\]?")
_AROUND_PROSE = ' *_"“”„«»「」『』,;:，；：、'


class TypedItem(NamedTuple):
    text: str
    number: float | None = None
    has_sign: bool = False
    """Without one, the number may be a count, and is never taken for a boost."""
    note: str = ""


class TypedLine(NamedTuple):
    entries: list[Entry]
    weighted: list[Entry]
    """Those whose bias the line itself gives."""
    note: str
    """How it was read, where that differs from what was typed."""


def read_line(text: str, like: Entry, vocabulary: str = "", mode: Mode | None = None) -> TypedLine:
    """What a typed line stands for, or an error that says why it can't be read.

    `like` gives the bias, the other fields and, by default, the mode. `vocabulary` is for ids.
    """
    fields = {name: getattr(like, name) for name in ("tags", "note", "overrides", "own")}
    if (mode := mode or like.mode) not in (Mode.WORD, Mode.PATTERN) or not text.strip():
        entry = _entry(_unshown(text), mode, like, vocabulary)
        return TypedLine([checked(replace(entry, **fields))], [], "")
    entries, weighted = [], []
    for item in map(item_of, items_of(_unshown(text.strip()))):
        given: dict[str, Any] = {"note": item.note} if item.note else {}
        made = [
            replace(_entry(phrase, kind, like, vocabulary), **fields | given | _bias_of(item))
            for phrase, kind in meanings(item.text)
        ]
        entries += made
        weighted += made if item.number is not None else []
    return TypedLine(entries, weighted, _how_read(text, entries, weighted))


def of_prose(text: str, bias: float = BAN) -> Entry:
    """Text that was selected in a reply: one phrase in its wordings, with no shorthand in it."""
    plain = " ".join(re.sub(r"(?<!\w)[*_]+|[*_]+(?!\w)", "", text).split()).strip(_AROUND_PROSE)
    if not re.fullmatch(r"[A-Z]\S*(?: \S+){0,2}\w\.", plain):  # "A beat." is a sentence shape
        plain = re.sub(r"^[.…!?—–\s]+(?=\w)|(?<=\w)[.。…!?！？—–]+$", "", plain)
    return Entry(normalised(plain or text.strip()), -abs(bias), inflect=True)


def of_command(text: str) -> list[Entry]:
    """Text that was typed after a command to ban. It is read as any line is, but always bans."""
    try:
        line = read_line(text, Entry("…", BAN, inflect=True))
    except LtbiasError:
        return [of_prose(text)]
    return [of_prose(text)] if any(entry.bias >= 0 for entry in line.entries) else line.entries


def retyped(entry: Entry, text: str) -> dict[str, Any]:
    """The fields that change when the user rewrites an entry's text."""
    line = read_line(text, entry, entry.vocabulary)
    if len(line.entries) > 1:
        texts = quoted(each.text for each in line.entries)
        raise LtbiasError(f"A row holds one entry, but this is {texts}. Add the others as rows.")
    names = ("text", "mode", "bias", "ids", "note", "inflect")
    changed = {name: getattr(line.entries[0], name) for name in names}
    return changed | {"overrides": (), "spared": (), "source": ""}


def can_inflect(entry: Entry) -> bool:
    """Whether `inflect` means anything for it."""
    return entry.mode in (Mode.WORD, Mode.PATTERN) and not expressions.is_expression(entry.text)


def is_sentence_shape(pattern: str) -> bool:
    """As `Not *.` is. Only with its wordings does it keep to whole sentences."""
    return pattern[0].isupper() and "*." in pattern and not expressions.is_expression(pattern)


def is_several(text: str) -> bool:
    """Whether pasted text is a list, which the import preview should show first."""
    text = text.strip()
    return "\n" in text or len(text) > LONGEST_ITEM or len(items_of(text)) > 1


def checked(entry: Entry) -> Entry:
    """Refuses, with the reason, a pattern that is invalid, too broad or too slow."""
    if entry.mode is Mode.PATTERN:
        patterns.check(entry.text)
    elif entry.mode is Mode.CONTAINING and expressions.is_expression(entry.text):
        patterns.parse(entry.text)
    return entry


def shown_text(entry: Entry) -> str:
    """With the spaces that matter made visible. The parser takes the same signs back."""
    if entry.mode in (Mode.WORD, Mode.IDS, Mode.PATTERN):
        return entry.text.replace("\n", "↵")
    edges = re.sub(r"^ +| +$", lambda spaces: "␣" * len(spaces[0]), entry.text)
    return edges.replace("\n", "↵")


def items_of(line: str, split: bool | None = None) -> list[str]:
    """A line's items. `split` says whether commas separate, where that isn't certain."""
    parts, is_certain = parts_of(line)
    if len(parts) < 2 or not (is_certain or (is_list(parts) if split is None else split)):
        return [line]
    parts[-1] = re.sub(r"^(?:and|or) (?=\S)|^etc\.?$|^等+。?$|(?<=\w)[.。]$", "", parts[-1])
    return list(filter(None, (part.rstrip("、，") for part in parts)))


def parts_of(line: str) -> tuple[list[str], bool]:
    """The items that a line would have if it were a list, and whether it surely is one."""
    if not re.search("[,;|\t，、；\"“'`「]", line) or expressions.is_expression(line):
        return [line], True
    number = find_number(line)
    if is_one_quote(number["text"] if number else line):
        return [line], True
    if re.fullmatch(_ALL_QUOTED, line):
        return re.findall(_ONE_OF_QUOTED, line), True
    remark = _REMARK.fullmatch(line[:LONGEST_ITEM])
    if remark and not remark[6] and "," not in (remark[3] or ""):
        return [line], True  # "delve -> dig, explore"
    marks = next((m for m in ("\t", ";；", "|") if re.search(rf"(?!\|\S)[{m}] ?.", line)), ",，、")
    part = (  # quotes, brackets and decimal commas are not split
        rf"\s*+((?:{_QUOTED}(?=\s*(?:[{marks}:=]|$)))?(?:[^{marks}(（\[{{]++|(?<=\d),(?=\d)"
        rf"|[{marks}]\s*{_SIGN}{_DIGITS}(?=[{marks}]|$)"
        r"|[(（][^()]{0,200}?[)）]|\[[^\[\]]{0,200}\]|\{[^{}]{0,200}\}|[(（\[{])*+)"
    )
    parts = list(filter(None, map(str.strip, re.findall(part, line)))) or [line]
    if all((found := find_number(each)) and not found["bare"] for each in parts[:50]):
        return parts, True
    if len(parts) < 4 and number and not number["bare"]:
        return [line], True  # "low, soft: -5"
    return parts, marks in "\t|"


def is_list(parts: list[str], *, is_announced: bool = False) -> bool:
    """Whether the parts of a line are items, and not the clauses of one phrase.

    "low, soft" and "mind, body, and soul" are phrases, unless a label or the lines around them
    announce a list. "maybe, just maybe" and "no, no, no" always are.
    """
    sample = parts[:200]
    lengths = [count_words(re.sub(r"\([^()]*\)|/ ?\w+", "", part)) for part in sample]
    if len(parts) < 2 or sum(lengths) > 5 * len(lengths) or max(lengths) > 10:
        return False
    if any(re.search(r"[^\W\d]{2}[.!?:。：] ", part) for part in sample):
        return False
    is_sentence = parts[-1].rstrip('*"”')[-1:] in ".!?" and sum(lengths) > 2 * len(lengths)
    gives_examples = parts[0][0].isupper() and lengths[0] > 3 and max(lengths[1:]) < 3
    if is_sentence or gives_examples:  # "Replies that open with Well, So, Now"
        return False
    if len(parts) > 3:
        return True
    if len({part.lower() for part in parts}) < len(parts) or parts[0] in parts[1]:
        return False
    if any(map(_PLACEHOLDER.search, parts)):
        return False  # "not X, but Y"
    if is_unspaced(parts[0]):
        return max(lengths) < 4
    if is_announced:
        return len(parts) == 3 or max(lengths) < 4
    if len(parts) == 2:
        return all(" " not in part and english.word_rate(part.lower()) < _RARE for part in parts)
    return not re.match(r"(?:and|or|but) ", parts[-1])


def item_of(text: str, *, bare_numbers: bool = False) -> TypedItem:
    """With `bare_numbers`, "smirk 5" has a number; without, it is a phrase like "catch 22"."""
    if len(text) > LONGEST_ITEM or is_one_quote(text) or expressions.is_expression(text):
        return TypedItem(text)
    item = _with_number(text, bare_numbers)
    if remark := _REMARK.fullmatch(item.text):
        text, note = filter(None, remark.groups())
        before = _with_number(text.rstrip(",") or text, bare_numbers)
        return (before if item.number is None else item._replace(text=text))._replace(note=note)
    return item


def find_number(text: str) -> re.Match[str] | None:
    """With the group "bare", the number may be part of the phrase."""
    if (
        len(text) > LONGEST_ITEM
        or not re.search(r"(?i)\d|ban(ned)?\"?$|-inf", text)
        or is_one_quote(text)
    ):
        return None
    return re.fullmatch(_NUMBER_AFTER, text) or re.fullmatch(_NUMBER_BEFORE, text)


def meanings(text: str) -> list[tuple[str, Mode]]:
    """The entries that an item's phrase stands for. Raises if it can't be read."""
    text = re.sub(r"^(\*\*|__)([^*_]*\w[^*_]*?):?\1$", r"\2", text)
    inner = unquote(text)
    if inner is None and to_ids(text):
        return [(str(list(to_ids(text))), Mode.IDS)]
    if inner is None and re.fullmatch(r"\{[^{}|/]+\}", text):
        return [(text[1:-1], Mode.EXACT)]
    if inner is None and re.search(rf"[:=\s]{_SIGN}\d", text) and "/" not in text:
        raise LtbiasError(
            f"“{text[:60]}” has a number that can't be told from its phrase. "
            "Write it as “smirk: -5”, or put the phrase in quotes."
        )
    text = normalised(text if inner is None else inner.replace('""', '"'))
    if text != text.strip():
        return [(text, Mode.EXACT)]
    found = map(shorthand.resolved, shorthand.alternatives(text[: patterns.MAX_LENGTH]))
    return [(phrase, Mode.PATTERN if is_pattern else Mode.WORD) for phrase, is_pattern in found]


def unquote(text: str) -> str | None:
    """What the quotes around `text` hold; None if it isn't in quotes."""
    return text[1:-1] if len(text) > 2 and text[-1] in _CLOSERS.get(text[0], "") else None


def is_one_quote(text: str) -> bool:
    return unquote(text) is not None and sum(map(text.count, {text[0], text[-1]})) <= 2


def _with_number(text: str, bare_numbers: bool) -> TypedItem:
    found = find_number(text)
    if not found or (found["bare"] and not bare_numbers and unquote(found["text"]) is None):
        return TypedItem(text)
    written = next(value for name, value in found.groupdict().items() if name != "text" and value)
    if (number := to_number(written.rstrip(".,"))) is None:
        return TypedItem(text)
    if found.lastgroup == "dashed" and number <= -BAN:  # larger ones are counts
        number = -abs(number)
    return TypedItem(found["text"], number, number < 0 or written[0] == "+")


def _bias_of(item: TypedItem) -> dict[str, Any]:
    if item.number is None:
        return {}
    if item.number and not item.has_sign:
        raise LtbiasError(
            f"Should “{item.text}” be rarer or commoner? Write -{item.number:g} or "
            f"+{item.number:g}. If the number belongs to the phrase, put it all in quotes."
        )
    return {"bias": BAN if item.number == -math.inf else item.number}


def _entry(text: str, mode: Mode, like: Entry, vocabulary: str) -> Entry:
    if mode is not Mode.IDS:
        entry = Entry(text, like.bias, mode)
        inflect = like.inflect or (mode is Mode.PATTERN and is_sentence_shape(text))
        return replace(entry, inflect=inflect and can_inflect(entry))
    if not _ID_LIST.fullmatch(text.strip()):
        raise LtbiasError(f"Token ids are whole numbers, such as [1234, 567], not “{text}”.")
    return Entry.of_ids(map(int, re.findall("[0-9]+", text)), like.bias, vocabulary)


def _how_read(text: str, entries: list[Entry], weighted: list[Entry]) -> str:
    first = entries[0]
    if len(entries) == 1 and shown_text(first) == text.strip():
        return ""
    kind = "the pattern " if len(entries) == 1 and first.mode is Mode.PATTERN else ""
    strength = "banned" if first.bias == BAN else f"at {bias_label(first.bias)}"
    at = f", {strength}" if entries == weighted[:1] else ""
    return f"Read as {kind}{quoted(map(shown_text, entries))}{at}."


def _unshown(text: str) -> str:
    return text.replace("␣", " ").replace("↵", "\n")


def normalised(text: str) -> str:
    """Web pages and Macs write some spaces and accents as no model does."""
    if text.isascii() or not text.strip():
        return text
    return unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", text))
