"""Typed lists, Markdown and scripts: which lines are headings, prose, lists, tables or code."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from ltbias_gui.formats.read import columns, items, sillytavern
from ltbias_gui.formats.read.draft import ImportDraft
from ltbias_gui.formats.read.headings import Heading, Stance, only_sorts, stance_of
from ltbias_gui.text import typed
from ltbias_gui.text.words import count_words

_LABEL_LEVEL = 9
"""Below the title and Markdown's six levels. Bullets with bullets under them come next."""
_INTRODUCTION = 4
"""Lines of prose that a plain list may have around it."""
_DIVIDER = re.compile(r"(?=.*\|)(?=.*-)[-|:+ ]{3,}")
_RULE = re.compile(r"|[-=_~━─#]{3,}|</\w{6,}>|\[/?list\]")
_BULLET = re.compile(
    r"(?:>\s*)*(?:(?:[-*+–—]|\(?\d{1,6}[.)]|\(?[a-z][.)])\s+(?:\[[ xX]\]\s+|[❌✗✘🚫] ?)?"
    r"|[•·▪◦‣●○■□☐❌✗✘🚫]\s*|\[\*\]\s*|\d{1,6}[.)、](?=[^\W\d]|[\"“])|-(?=[^\W\d]{4}|[\"“]))(?=\S)"
    r"|>+\s*(?=[\w\"“])"
)
_NUMBERED = re.compile(r"\d{1,6}\s*[-–:\t]\s*(?=[^\W\d]|[\"“])|-(?=[^\W\d])")
_HEADING = re.compile(
    r"(#+|//+)\s*+(?P<a>[^#/].*)|<!--(?P<b>.*)-->|[-=*~━─]{2,}+\s++(?P<c>\w.*?)\s[-=*~━─]{2,}"
    r"|[*_]*+(?P<d>[^\W\d_].*?|[-−+][\d.]{1,6})[*_]*[:：][*_]*"
    r"|(?P<f>\w+) ?= ?[\[({]|<(?P<e>\w*(?:ban|words|phrases|slop)\w*)>"
)
_MARKED = re.compile(r"\*\*[^*]+\*\*|\[[^\W\d][^\[\]/|]*\]|【.*】")
_TITLE = re.compile(r"[A-Z].*\b(?:[Ww]ords|[Pp]hrases|[Ll]ist)|(?i:words?|phrases?|text|tokens?)")
_APART = re.compile(r"[A-Z]\S* [^\d,:]+$")
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?][*\"”»)]*(?: |$)|[。！？]")


class LineKind(Enum):
    HEADING = auto()
    TEXT = auto()
    BULLET = auto()
    TABLE = auto()
    PROSE = auto()
    BLOCK = auto()


class SourceLine(NamedTuple):
    number: int
    text: str
    read: Callable[[], object] | None = None
    """For a block of code or data, which has its own reader."""


Outline = dict[tuple[Heading, LineKind], list[SourceLine]]


def outline_of(draft: ImportDraft, lines: Sequence[SourceLine]) -> Outline:
    """The lines of each kind under each heading, without their bullets."""
    outline: Outline = {}
    above = {0: draft.heading}
    for line, kind, level in _classified(lines):
        depth = level or (_depth(line) if kind is LineKind.BULLET else 1000)
        if kind is LineKind.PROSE and above[max(above)].stance is Stance.AVOID:
            depth = _LABEL_LEVEL  # what follows is not what the label announced
        ended = [above.pop(n) for n in list(above) if n >= depth]
        if kind is LineKind.HEADING:
            title = re.sub(r"[*`]|^\[|\]$|[【】]", "", line.text).strip(" #=:：")
            # "Use instead:" holds for the labels that follow it, too.
            goes_on = level == _LABEL_LEVEL and ended and ended[0].stance is Stance.ASIDE
            above[level] = (ended[0] if goes_on else above[max(above)]).below(title)
            draft.note("Headings and comments are not entries", line.number, title)
        else:
            text = line.text.strip() if kind is not LineKind.TEXT else line.text
            outline.setdefault((above[max(above)], kind), []).append(line._replace(text=text))
    return outline


def _classified(lines: Sequence[SourceLine]) -> Iterator[tuple[SourceLine, LineKind, int]]:
    """Each line without its mark, its kind and, for a heading, its level."""
    is_numbered = bool(lines[1:]) and items.most([line.text for line in lines], _NUMBERED.match)
    kinds, edge = dict(_prose_and_titles(lines)), SourceLine(-1, "")
    opening = [line.text for line in lines[:4] if not _RULE.fullmatch(line.text.strip())][:2]
    has_title = [text[:1] for text in opening] == ["#", "#"]
    in_table, item_depth = False, 0
    for before, line, after in zip([edge, *lines], lines, [*lines[1:], edge], strict=False):
        text, below = _unescaped(line.text.strip()), after.text.strip()
        in_table = "|" in text and (in_table or bool(_DIVIDER.fullmatch(below)))
        if line.read or in_table:
            yield line, LineKind.BLOCK if line.read else LineKind.TABLE, 0
        elif _RULE.fullmatch(text) or (text in ("]", ")", "}") and re.search("[\"']", before.text)):
            continue
        elif bullet := _BULLET.match(text) or (is_numbered and _NUMBERED.match(text)):
            text, depth = text[bullet.end() :], _depth(line)
            line = line._replace(text=text.rjust(len(text) + depth - _depth(edge)))
            if 0 < item_depth < depth or (has_title and bullet[0].strip() == ">"):
                yield line, LineKind.PROSE, 0  # a remark on the item above, or an example
            elif _BULLET.match(below) and _is_label(text, has_children=_depth(after) > depth + 1):
                item_depth = 0
                yield line, LineKind.HEADING, depth
            else:
                item_depth = depth + 1
                yield line, LineKind.BULLET, 0
            continue
        elif len(text) < 600 and (found := _HEADING.fullmatch(text)) and (below or found[1]):
            level = _LABEL_LEVEL if text[0] != "#" else min(len(found[1]), 6) + 1
            is_comment = before.number == line.number - 1 and before.text.startswith(f"{found[1]} ")
            if not (is_comment and count_words(text) > 3):
                title = line._replace(text=found[found.lastgroup or 0])
                yield title, LineKind.HEADING, 1 if has_title and before is edge else level
        elif _is_marked(before, line, after):
            yield line, LineKind.HEADING, _LABEL_LEVEL
        else:
            kind = kinds.get(line.number, LineKind.TEXT)
            yield line, kind, _LABEL_LEVEL if kind is LineKind.HEADING else 0
        item_depth = 0


def _depth(line: SourceLine) -> int:
    return _LABEL_LEVEL + 1 + len(line.text) - len(line.text.lstrip())


def _is_label(bullet: str, *, has_children: bool) -> bool:
    is_name = (not bullet[0].islower() or only_sorts(bullet)) and typed.unquote(bullet) is None
    return bullet.rstrip("*")[-1:] in ":：" or (has_children and is_name)


def _prose_and_titles(lines: Sequence[SourceLine]) -> Iterator[tuple[int, LineKind]]:
    """By line number: paragraphs, and what stands apart from a list that is single-spaced."""
    runs = [list(run) for _, run in groupby(enumerate(lines), lambda p: p[1].number - p[0])]
    is_single_spaced = sum(len(run) == 1 for run in runs) * 2 < len(lines)
    for run in runs:
        loose = [line for _, line in run if not _is_marked_up(line.text.strip())]
        texts = [line.text.strip() for line in loose]
        if texts and _is_paragraph(texts):
            yield from ((line.number, LineKind.PROSE) for line in loose)
        elif len(texts) == 1 and is_single_spaced and _APART.match(texts[0]):
            is_title = texts[0][-1].isalnum() and loose[0] is run[0][1] and run is not runs[-1]
            yield loose[0].number, LineKind.HEADING if is_title else LineKind.PROSE
    if lines[1:] and _TITLE.fullmatch(lines[0].text.strip()):
        yield lines[0].number, LineKind.HEADING


def _is_marked_up(text: str) -> bool:
    is_marked = _BULLET.match(text) or _HEADING.fullmatch(text[:600]) or text[:1] in "|"
    return bool(is_marked) or typed.is_one_quote(text) or items.is_labelled(text)


def _is_paragraph(texts: list[str]) -> bool:
    """Most of its lines are long, and no lists. Without sentences, they must be longer."""
    is_written = not texts[0][0].islower() and any(map(_SENTENCE_END.search, texts[:50]))
    longest = 7 if is_written else 14
    return items.most(texts, lambda t: count_words(t) > longest and not typed.is_several(t[:500]))


def _is_marked(before: SourceLine, line: SourceLine, after: SourceLine) -> bool:
    """In bold or brackets unlike the next line, or underlined, or set just above bullets."""
    text, below = line.text.strip(), after.text.strip()
    is_apart = before.number < line.number - 1
    if _MARKED.fullmatch(text):
        is_title = (is_apart and not text.islower()) or stance_of(text) is not Stance.NONE
        return bool(below) and is_title and not _MARKED.fullmatch(below)
    leads = re.match(r"(?:[-*•]|1[.)]) ", below) and len(text.split()) < 6 and text[-1].isalnum()
    is_over = bool(leads or below.startswith(("===", "---"))) and after.number == line.number + 1
    return is_apart and is_over and ":" not in text


def _unescaped(text: str) -> str:
    """Forums leave entities behind, and Markdown editors backslashes."""
    if "&" in text:
        text = re.sub(r"&#?\w{2,8};", lambda found: html.unescape(found[0]), text)
    text = text.strip("\u200b \xa0")
    is_as_meant = "\\" not in text or re.search(r"\\[a-zA-Z]|^/", text)
    return text if is_as_meant else re.sub(r"\\([][*_#>!+=-])", r"\1", text)


def read_outline(draft: ImportDraft, outline: Outline, text: str, *, is_ban_box: bool) -> None:
    sizes = Counter(kind for (_, kind), run in outline.items() for _ in run)
    listed = sizes[LineKind.TEXT] + sizes[LineKind.BULLET]
    has_hashes = bool(re.search(r"^#+ ", text, re.MULTILINE))
    draft.is_markdown |= has_hashes and sizes[LineKind.TEXT] < sizes.total()
    stances = {each.stance for each, _ in outline if each.name}
    unclear = any(e.stance is Stance.NONE and e.name and not only_sorts(e.name) for e, _ in outline)
    draft.is_guide |= (
        sizes[LineKind.PROSE] > (0 if draft.is_markdown else max(_INTRODUCTION, listed / 10))
        or (unclear and Stance.AVOID in stances)
        or (draft.is_markdown and Stance.ASIDE in stances)
        or sizes[LineKind.BLOCK] > 1
        or (LineKind.TABLE in sizes and len(outline) > 1)
    )
    draft.call("Document" if draft.is_guide else "")
    for (heading, kind), run in outline.items():
        draft.heading = draft.judged(heading)
        is_beside_code = (heading, LineKind.BLOCK) in outline and not heading.names_words
        if kind is LineKind.TABLE:
            _read_tables(draft, heading, run)
        elif kind is LineKind.BLOCK:
            for _, name, read in run:
                with draft.part(heading, doubt="" if name else draft.judged(heading).doubt):
                    if read:
                        read()
        elif kind is LineKind.PROSE or (kind is LineKind.TEXT and is_beside_code):
            draft.heading = replace(heading, doubt="is not part of a list")
            for line in run:
                draft.add(line.text.strip(), line.number)
        elif is_ban_box:
            sillytavern.read_pasted_bans(draft, [line[:2] for line in run])
        else:  # in Markdown, a mere "Avoid" often stands over habits
            is_vague = stance_of(heading.name) is Stance.AVOID and not heading.names_words
            as_typed = not (draft.is_guide or (draft.is_markdown and is_vague))
            items.add_lines(draft, list(map(_listed, run)), as_typed=as_typed)
    draft.call("Plain list")


def _listed(line: SourceLine) -> items.Listed:
    text = _unescaped(line.text.strip())
    if good := re.fullmatch('[✅✓✔👍]\ufe0f? ?(\\w.*|["“].*)', text):
        return items.Listed(line.number, good[1], {"doubt": "is marked as good"})
    return items.Listed(line.number, text, {})


def _read_tables(draft: ImportDraft, heading: Heading, lines: list[SourceLine]) -> None:
    starts = [at - 1 for at, line in enumerate(lines) if at and _DIVIDER.fullmatch(line.text)]
    draft.is_guide |= len(starts) > 1
    for start, end in pairwise([*starts, len(lines)]):
        rows: list[columns.Cells] = [(line.number, _cells(line.text)) for line in lines[start:end]]
        del rows[1:2]
        header = [] if any(map(columns.is_number, rows[0][1])) else rows.pop(0)[1]
        with draft.part(heading):
            columns.read_rows(draft, header, rows, has_lists=True)


def _cells(line: str) -> list[str]:
    inner = line.removeprefix("|").removesuffix("|")
    return [_unescaped(c.strip().replace("\\|", "|")) for c in re.split(r"(?<!\\)\|", inner)]
