"""The lines under one heading. A plain list is taken as typed. In any other document, only short
items that are written alike come in on, and only where the heading asks for it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

from ltbias_gui.formats.read.draft import ImportDraft, Place
from ltbias_gui.formats.read.headings import Stance, speaks_of_words, stance_of
from ltbias_gui.formats.read.syntax import unescape
from ltbias_gui.text import expressions, typed
from ltbias_gui.text.words import count_words

NO_ITEM = "is not plainly a word or phrase"
NO_LIST = "is not plainly a list of words or phrases"

_SAMPLE = 400
_LABELLED = re.compile(
    r"\**([^\W\d_][\w /&'’()+−-]{0,40}|[-−+][\d.]{1,6})\**(?::\**\s|：\**)\s*(?![-−+]?\d|ban$)(.+)"
)
_EXPLAINED = re.compile(r"(.{1,100}?\S)(?:\s+[-–—=]{1,2}\s+|:\s+)([^\W\d].*|[\"“(].*)")
_CODE = re.compile(
    r"""://|\]\(|\w.*[{;]$|^[\w.]+ ?= ?\S|^[a-z]+(?:_[a-z\d]+)+\b|\w.*\*\*|\S [→+] \S|\\"|"\]$"""
    r'|^[\[{]+ ?"\w|^(?:def|import) |\w\((?:\w+\..*)?\)$'
)
_NO_ITEM_SIGN = re.compile(r'["“”`:：,，]|\*\*|\w[.!?。]|^\[[^]]*\]$|^any ')
_ORDER = re.compile(
    r"(?:Avoid|Use|Do not use|Don.t use) \S+ \S|(?:You are|Do not|Never|Always|Write|Keep) .* .*\.$"
)


class Listed(NamedTuple):
    place: Place
    text: str
    more: dict[str, Any]
    """What the row's other cells say."""


class _Form(Enum):
    QUOTED = auto()
    LOWER_CASE = auto()
    HEADLINE = auto()


def most(texts: Sequence[str], test: Callable[[str], object]) -> bool:
    sample = texts[:: len(texts) // _SAMPLE + 1]
    return sum(bool(test(text[:5000])) for text in sample) * 2 > len(sample)


def add_lines(draft: ImportDraft, lines: Sequence[Listed], *, as_typed: bool) -> None:
    """Lines of text, each with one item or several."""
    heading = draft.heading
    labelled = {at for at, line in enumerate(lines) if is_labelled(line.text)}
    plain = [line for at, line in enumerate(lines) if at not in labelled]
    rows = list(_items(draft, plain, as_typed))
    add_items(draft, rows, as_typed=as_typed, is_series=len(rows) > 3 * len(plain))
    for at in sorted(labelled):
        draft.heading = heading
        _add_labelled(draft, lines[at], as_typed)


def is_labelled(line: str) -> bool:
    """Whether it is a label, a colon and a list."""
    if not (found := _LABELLED.fullmatch(line[:5000])):
        return False
    return _is_list(found[2]) or (speaks_of_words(found[1]) and stance_of(found[1]) is Stance.AVOID)


def _items(draft: ImportDraft, lines: Sequence[Listed], as_typed: bool) -> Iterator[Listed]:
    """What most lines do settles those that could go either way."""
    texts = [line.text for line in lines]
    are_lists = bool(texts[1:]) and most(texts, _is_list)
    are_explained = most(texts, _EXPLAINED.fullmatch)
    has_end_commas = most(texts[:-1] or texts, lambda text: text[-1] in ",;，、")
    is_alone = are_lists or not texts[1:]
    is_announced = are_lists or (is_alone and draft.heading.names_words)
    for at, (place, line, more) in enumerate(lines, 1):
        is_code = has_end_commas or (line[-1] == "," and typed.is_one_quote(line[:-1]))
        text = (line.rstrip(",;，、 ") or line) if is_code else line
        if 1 < at == len(lines) and not text[0].isupper():  # the list's own full stop
            text = re.sub(r"(?<=\w\w)[.。]$", "", text)
        if explained := _explanation(text):
            if are_explained if as_typed else text.lstrip("*")[0].islower():
                text, more = explained[1], {"note": explained[2], "written": line} | more
            elif " " not in explained[1] and re.search(": | - ", text):
                more = {"doubt": "may be a phrase with a remark"} | more
        for item in _split(draft, text, is_announced=is_announced, is_alone=is_alone):
            if is_code and typed.unquote(item):
                item = item[0] + unescape(item[1:-1]) + item[-1]
            yield Listed(place, item, more if item is text else {"written": line} | more)


def _explanation(text: str) -> re.Match[str] | None:
    """For "delve - overused", which the parser leaves whole, since a phrase may hold a dash."""
    found = _EXPLAINED.fullmatch(text)
    if not found or typed.unquote(text) is not None or expressions.looks_like_regex(text):
        return None
    return found if typed.item_of(text).text == text else None


def add_items(
    draft: ImportDraft, rows: Sequence[Listed], *, as_typed: bool, is_series: bool = False
) -> None:
    """`is_series` says that they stood in one line, as descriptions seldom do."""
    draft.expect(len(rows))
    texts = [row.text for row in rows]
    bare = bool(texts[1:]) and most(texts, lambda t: (n := typed.find_number(t)) and n["bare"])
    items = [typed.item_of(text, bare_numbers=bare) for text in texts]
    if as_typed:
        are_plain = [_is_short(item.text) for item in items]
    else:
        are_plain = _written_alike(
            list(map(_form, items)), are_named=is_series or draft.heading.names_words
        )
    is_list = sum(are_plain) * 2 >= len(rows)
    if not is_list:
        draft.heading = replace(draft.heading, doubt=draft.heading.doubt or NO_LIST)
    for (place, written, cells), item, is_plain in zip(rows, items, are_plain, strict=True):
        more: dict[str, Any] = {"note": item.note, "written": written if item.note else ""}
        if item.number is not None:
            more["bias" if item.has_sign and item.number > 0 else "number"] = item.number
        more |= {name: value for name, value in cells.items() if value not in ("", None)}
        if is_list and not is_plain:
            more["doubt"] = NO_ITEM
        elif written.endswith(")") and _is_list(item.note):  # "gaze (softens, hardens)"
            more["doubt"] = "may only go with the words in its brackets"
        text = item.text
        if text.isascii() and text.isdigit() and more.get("number", 0) < 0:
            text = f"[{text}]"
        elif draft.is_markdown:  # a guide writes *orbs*, and "Moreover,"
            text = re.sub(r"^([*_])([^*_]+)\1$", r"\2", text)
            text = re.sub(r"(?<=\w\w)(?:,|\.\.\.|…)(?=[\"”]?$)", "", text)
        draft.add_typed(text, place, **more)


def _add_labelled(draft: ImportDraft, line: Listed, as_typed: bool) -> None:
    """ "Verbs: smirk, purr" names a list, but "voice: drops, cracks" does not."""
    label, rest = (part.strip("* ") for part in re.split("[:：]", line.text, maxsplit=1))
    texts = _split(draft, re.sub(r"(?<=\w)\.$", "", rest), is_announced=True, is_alone=True)
    below = draft.heading.below(label)
    is_named = below.names_words or stance_of(label) is not Stance.NONE
    if not is_named and (label[0].islower() or len(texts) < 5):
        draft.heading = replace(below, doubt="may only go with the word before the colon")
    else:
        draft.heading = draft.judged(below)
    rows = [line._replace(text=text) for text in texts]
    add_items(draft, rows, as_typed=as_typed and bool(rows[1:]), is_series=len(rows) > 3)


def _is_list(text: str) -> bool:
    parts, is_certain = typed.parts_of(text)
    return len(parts) > 1 and (is_certain or typed.is_list(parts, is_announced=True))


def _split(draft: ImportDraft, text: str, *, is_announced: bool, is_alone: bool) -> list[str]:
    """Among lines of one item each, it takes four parts to make a line a list."""
    parts, is_certain = typed.parts_of(text)
    if len(parts) < 2 or is_certain:
        return typed.items_of(text) if parts[1:] else [text]
    splits = draft.choices.commas
    if splits is None:
        splits = (is_alone or len(parts) > 3) and typed.is_list(parts, is_announced=is_announced)
    if not draft.heading.doubt and (splits or not draft.is_guide):
        draft.commas = draft.commas or splits
    return typed.items_of(text, splits)


def _written_alike(forms: list[_Form | None], *, are_named: bool) -> list[bool]:
    """ "Long sentences" under "Avoid" describes a habit, unless the heading calls it a phrase."""
    counts, taken = Counter(forms), {_Form.QUOTED}
    if counts[_Form.QUOTED] * 2 <= len(forms):
        taken.add(_Form.LOWER_CASE)
    if are_named and counts[_Form.HEADLINE] * 2 > len(forms):
        taken.add(_Form.HEADLINE)
    return [form in taken for form in forms]


def _form(item: typed.TypedItem) -> _Form | None:
    """None unless it is short, and neither a sentence nor code."""
    text = re.sub(r"^(\*\*|[*_])([^*]+?):?\1$", r"\2", item.text)
    inner, words = typed.unquote(text), _length(text)
    if expressions.looks_like_regex(inner or text):
        return _Form.QUOTED
    if inner is not None and typed.is_one_quote(text):
        return _Form.QUOTED if words <= (5 if re.search(r"\w[.。]$", inner) else 12) else None
    if not 0 < words <= 8 or _is_code(text) or _NO_ITEM_SIGN.search(text):
        return None
    if text[0].isupper() or re.match(r"\w+ing \w+ \w", text):  # "ending on a question"
        return _Form.HEADLINE if words <= 6 and not item.note and item.number is None else None
    return _Form.LOWER_CASE if text[0].isalnum() or text[0] in "([{*.…" else None


def _is_short(text: str) -> bool:
    """In a plain list, even a sentence is somebody's cliché."""
    if _is_code(text) or _ORDER.match(text):
        return False
    return len(text) < 40 or _length(text) <= 20 or expressions.looks_like_regex(text)


def _length(text: str) -> int:
    """In words, without the alternatives."""
    return count_words(re.sub(r"[|/] ?[\w' ]+(?=[|/)\]}])| ?/ ?\w+", "", text[:2000]))


def _is_code(text: str) -> bool:
    is_own = typed.unquote(text.strip("*")) is not None or text.startswith("**")
    return bool(_CODE.search(text[:2000])) and not (is_own or expressions.looks_like_regex(text))
