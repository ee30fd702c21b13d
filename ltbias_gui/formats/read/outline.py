"""Typed lists and Markdown. The lines, bullets or table under each heading become a group."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ltbias_gui.formats.read import columns, doubts, items, sillytavern
from ltbias_gui.formats.read.draft import ImportDraft
from ltbias_gui.formats.read.headings import ABOUT, Heading, Stance, stance_of
from ltbias_gui.text.words import count_words

_DIVIDER = re.compile(r"(?=.*\|)(?=.*-)[-|:+ ]{3,}")
_SAMPLE = 400
_LABEL_LEVEL = 7
_BULLET = re.compile(
    r"(?:>\s*)*(?:(?:[-*+–—]|\(?\d{1,6}[.)]|\(?[a-z][.)])\s+(?:\[[ xX]\]\s+|[❌✗🚫] )?"
    r"|[•·▪◦‣●○■□☐✓✔❌]\s*|\[\*\]\s*|\d{1,6}[.)、](?=[^\W\d]|[\"“]))(?=\S)|>+\s*(?=[\w\"“])"
)
_TIGHT_BULLET = re.compile(r"[-*](?=[^\W\d]|[\"“])(?!.*\*$)|\d{1,6}\s*[-–:\t]\s*(?=[^\W\d]|[\"“])")
_HEADING = re.compile(
    r"(#+|//+)\s*+(?P<a>[^#/].*)|<!--(?P<b>.*)-->|[-=*~━─]{2,}+\s++(?P<c>\w.*?)\s[-=*~━─]{2,}"
    r"|[*_]*+(?P<d>[^\W\d_].*?|[-−+][\d.]{1,6})[*_]*[:：][*_]*|<(?P<e>\w*(?:ban|words|phrases|slop)\w*)>"
)
_MARKED = re.compile(r"\*\*[^*]+\*\*|\[[^\W\d][^\[\]/|]*\]|【.*】")
_LABELLED = re.compile(
    r"\**([^\W\d_][\w /&'’()+−-]{0,40}|[-−+][\d.]{1,6})\**(?::\**\s|：\**)\s*((?![-−+]?\d).+)"
    r"|(Avoid|Never use|Do not use|Don.t use) [\w ]{0,30}([\"“].*)"
)
_TITLE = re.compile(r"[A-Z].*\b(?:[Ww]ords|[Pp]hrases|[Ll]ist)|(?i:words?|phrases?|text|tokens?)")


class LineKind(Enum):
    TEXT = auto()
    BULLET = auto()
    TABLE = auto()
    ASIDE = auto()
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
    above, in_table, has_hashes = {0: draft.heading}, False, False
    tight, has_title = len(lines) > 1 and _most(lines, _TIGHT_BULLET.match), _has_title(lines)
    for at, (line, after) in enumerate(pairwise([*lines, SourceLine(0, "")])):
        text, below, level = _unescaped(line.text.strip()), after.text.strip(), 0
        opens = below and (not at or lines[at - 1].number < line.number - 1)
        in_table = "|" in text and (in_table or bool(_DIVIDER.fullmatch(below)))
        if line.read or in_table:
            kind, text = LineKind.BLOCK if line.read else LineKind.TABLE, line.text.strip()
        elif (has_title and not at) or re.fullmatch(r"|[-=_~━─#]{3,}|</\w{6,}>|\[/?list\]", text):
            kind = LineKind.ASIDE
        elif bullet := _BULLET.match(text) or (tight and _TIGHT_BULLET.match(text)):
            kind, text = LineKind.BULLET, text[bullet.end() :]
            level = (
                _LABEL_LEVEL + 1 if _BULLET.match(below) and text.rstrip("*")[-1:] in ":：" else 0
            )
        elif len(text) < 600 and (found := _HEADING.fullmatch(text)) and (below or found[1]):
            level = len(found[1]) if text[0] == "#" else _LABEL_LEVEL
            text, has_hashes = found[found.lastgroup or 0], has_hashes or level < _LABEL_LEVEL
        elif opens and _is_heading(text, below, touches=after.number == line.number + 1):
            level = _LABEL_LEVEL
        else:  # as it is, in case this is SillyTavern's ban box
            kind, text = LineKind.TEXT, line.text
        if level:  # the title of a whole guide says little about each of its parts
            above = {n: heading for n, heading in above.items() if n < level and n != 1}
            title = re.sub(r"[*`]|^\[|\]$|[【】]", "", text).strip(" #=:：")
            above[level] = above[max(above)].below(title)
            draft.note("Headings and comments are not entries", line.number, title)
        else:
            outline.setdefault((above[max(above)], kind), []).append(line._replace(text=text))
    kinds = {kind for _, kind in outline}
    draft.is_markdown |= LineKind.TABLE in kinds or (has_hashes and LineKind.BULLET in kinds)
    draft.is_guide |= draft.is_markdown and LineKind.TEXT in kinds
    return outline


def _has_title(lines: Sequence[SourceLine]) -> bool:
    """A title is set off by the list's only blank line, or calls it words, phrases or a list."""
    gaps = [n for n, (a, b) in enumerate(pairwise(lines[:_SAMPLE]), 1) if b.number > a.number + 1]
    first = lines[0].text.strip() if lines[1:] else ""
    is_set_off = gaps == [1] and re.fullmatch(r"[A-Z]\S* [^\d:]+", first)
    return bool(is_set_off or (lines[2:] and _TITLE.fullmatch(first)))


def _is_heading(text: str, below: str, *, touches: bool) -> bool:
    """For a line with space above it: underlined, in bold or brackets, or just above bullets."""
    if _MARKED.fullmatch(text):
        return not text.islower() and not _MARKED.fullmatch(below)
    leads = _BULLET.match(below) and len(text.split()) < 6 and text[-1].isalnum()
    return touches and bool(leads or below.startswith(("===", "---"))) and ":" not in text


def _unescaped(text: str) -> str:
    """Forums leave entities behind, and Markdown editors backslashes."""
    text = re.sub(r"&#?\w{2,8};", lambda found: html.unescape(found[0]), text).strip("\u200b \xa0")
    return text if re.search(r"\\[a-zA-Z]|^/", text) else re.sub(r"\\([][*_#>!+=-])", r"\1", text)


def _most(lines: Sequence[SourceLine], test: Callable[[str], object], share: float = 0.6) -> bool:
    sample = lines[:: len(lines) // _SAMPLE + 1]
    return sum(bool(test(line.text[:5000].strip())) for line in sample) > share * len(sample)


def read_outline(
    draft: ImportDraft, outline: Outline, *, is_script: bool, is_ban_box: bool
) -> None:
    loose = [line for (_, kind), run in outline.items() if kind is LineKind.TEXT for line in run]
    is_story = len(loose) > 100 and not draft.is_guide and _most(loose, _is_paragraph, 0.3)
    draft.call("Markdown document" if draft.is_markdown else "")
    unlisted = doubts.PROSE if is_story else doubts.SETTINGS if is_script else ""
    for (heading, kind), run in outline.items():
        if kind is LineKind.TABLE:
            _read_table(draft, heading, run, is_alone=len(outline) == 1)
        elif kind is LineKind.BLOCK:
            for read in filter(None, (line.read for line in run)):
                with draft.part(heading):
                    read()
        elif kind is LineKind.ASIDE or is_story or (kind is LineKind.TEXT and is_script):
            draft.heading = Heading(doubt=unlisted or "is a title or divider")
            for line in run:
                draft.add(line.text.strip(), line.number)
        elif is_ban_box:
            draft.heading = replace(heading, is_exact=True)
            sillytavern.read_pasted_bans(draft, [line[:2] for line in run])
        else:
            listed = sum(
                len(outline.get((heading, k), ())) for k in (LineKind.BULLET, LineKind.TABLE)
            )
            listed += 2 * ((heading, LineKind.BLOCK) in outline)
            is_aside = kind is LineKind.TEXT and len(run) <= listed
            _read_run(draft, heading, run, "stands beside the list" if is_aside else "")
    draft.call("Plain list")


def _is_paragraph(text: str) -> bool:
    return count_words(text) > 11 and text[-1] in '.!?”"»。」'


def _read_run(
    draft: ImportDraft, heading: Heading, lines: Sequence[SourceLine], doubt: str
) -> None:
    several = len(lines) > 1
    habits = items.Habits(
        many_a_line=not several or _most(lines, lambda t: items.is_list(items.parts_of(t)[0]), 0.5),
        bare_numbers=several and _most(lines, lambda t: (n := items.find_number(t)) and n["bare"]),
        minus_signs=_most(lines, re.compile(r"[-−–]\d").search, 0),
        explained=several and _most(lines, lambda text: items.EXPLAINED.fullmatch(text[:600])),
        end_commas=_most(lines[:-1] or lines, lambda text: text[-1] in ",;", 0.5),
    )
    for line in lines:
        text = _unescaped(line.text.strip())
        label, rest = filter(None, m.groups()) if (m := _LABELLED.fullmatch(text)) else ("", text)
        if stance_of(label) in (Stance.AVOID, Stance.LIST):
            rest = re.sub(r"(?<=\w)\.$", "", rest)
        # "Verbs: smirk, purr" names a list, while "delve: dig, explore" explains a word.
        names = not label[:1].islower() or label[-1] == "s" or stance_of(label) is not Stance.NONE
        parts, sure = items.parts_of(rest) if label or doubt else ([], False)
        if names and not ABOUT.fullmatch(label) and parts[1:] and (sure or items.is_list(parts)):
            draft.heading = heading.below(label.strip()) if label else heading
            if draft.is_guide and label.count(" ") > 1 and stance_of(label) is Stance.NONE:
                draft.heading = replace(draft.heading, doubt=doubts.PROSE)
            items.add_line(draft, rest, line.number, items.Habits())
        elif doubt:
            draft.heading = replace(heading, doubt=doubt)
            draft.add(text, line.number)
        else:
            draft.heading = heading
            items.add_line(draft, text, line.number, habits)


def _read_table(
    draft: ImportDraft, heading: Heading, lines: list[SourceLine], *, is_alone: bool
) -> None:
    starts = [at - 1 for at, line in enumerate(lines) if at and _DIVIDER.fullmatch(line.text)]
    for start, end in pairwise([*starts, len(lines)]):
        rows = [(line.number, _cells(line.text)) for line in lines[start:end]]
        del rows[1:2]
        header = [] if any(map(columns.is_number, rows[0][1])) else rows.pop(0)[1]
        stance = heading.below(columns.cell(header, 0)).stance
        is_sure = stance is Stance.AVOID or columns.names_phrases(header)
        doubt = "" if is_sure or (is_alone and not starts[1:]) else columns.UNNAMED
        with draft.part(replace(heading, stance=stance, doubt=doubt)):
            columns.read_rows(draft, header, rows, partial(items.add_line, habits=items.Habits()))


def _cells(line: str) -> list[str]:
    inner = line.removeprefix("|").removesuffix("|")
    return [_unescaped(c.strip().replace("\\|", "|")) for c in re.split(r"(?<!\\)\|", inner)]
