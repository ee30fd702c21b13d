"""Typed lists and Markdown. Every run of lines, bullets or table rows becomes a group."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from ltbias_gui.formats.read import columns, doubts, items
from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.headings import ABOUT, Stance, stance_of
from ltbias_gui.text.words import count_words

_SAMPLE = 400
_LABEL_LEVEL = 7
_BULLET = re.compile(
    r"(?:>\s*)*(?:(?:[-*+–—]|\(?\d{1,6}[.)]|\(?[a-z][.)])\s+(?:\[[ xX]\]\s+)?|[•·▪◦‣●○■□☐✓✔❌]\s*"
    r"|\d{1,6}[.)、](?=[^\W\d]|[\"“]))(?=\S)|>+\s*(?=[\w\"“])"
)
_TIGHT_BULLET = re.compile(r"[-*](?=[^\W\d]|[\"“])(?!.*\*$)|\d{1,6}\s*[-–:]\s+(?=[^\W\d]|[\"“])")
_HEADING = re.compile(
    r"(#+|//+)\s*+(?P<a>[^#/].*)|<!--(?P<b>.*)-->|[-=*~━─]{2,}+\s++(?P<c>\w.*?)\s[-=*~━─]{2,}"
    r"|[*_]*+(?P<d>[^\W\d_].*?|[-−+][\d.]{1,6})[*_]*[:：][*_]*"
)
_MARKED = re.compile(r"\*\*[^*]+\*\*|\[[^\W\d][^\[\]/|]*\]|【.*】")
_LABELLED = re.compile(
    r"\**([^\W\d_][\w /&'’()+−-]{0,40}|[-−+][\d.]{1,6})\**(?::\**\s|：\**)\s*((?![-−+]?\d).+)"
)
_ORDERED = re.compile(r"(Avoid|Never use|Do not use|Don.t use) [\w ]{0,30}([\"“].*)")
_RULE = re.compile(r"[-=_~━─#]{3,}")
_DIVIDER = re.compile(r"(?=.*\|)(?=.*-)[-|:+\s]{3,}")
_TITLE = re.compile(r"[A-Z].*\b(?:[Ww]ords|[Pp]hrases|[Ll]ist)|(?i:words?|phrases?|text|tokens?)")


class Kind(Enum):
    TEXT = auto()
    BULLET = auto()
    TABLE = auto()
    HEADING = auto()
    TITLE = auto()
    BLOCK = auto()


class Line(NamedTuple):
    number: int
    text: str
    kind: Kind = Kind.TEXT
    level: int = _LABEL_LEVEL
    read: Callable[[], object] | None = None
    """For a block of code or data, which has its own reader."""


@dataclass
class _Section:
    name: str = ""
    stance: Stance = Stance.NONE
    level: int = 0
    lines: list[Line] = field(default_factory=list)

    def begin(self, draft: Draft, doubt: str = "", label: str = "") -> None:
        name = label or self.name
        tag = name if len(name) <= 40 else ""
        draft.begin(name, tag, stance_of(label, self.stance) if label else self.stance, doubt)


def read_outline(
    draft: Draft, lines: Sequence[Line], bias: float | None = None, *, is_script: bool = False
) -> None:
    """`lines` are stripped and not blank."""
    lines = list(_marked_up(draft, lines))
    kinds = {line.kind for line in lines}
    is_markdown = any(line.kind is Kind.HEADING and line.level < _LABEL_LEVEL for line in lines)
    draft.is_guide |= Kind.TABLE in kinds or (is_markdown and Kind.BULLET in kinds)
    if Kind.BLOCK not in kinds:
        draft.call("Markdown document" if draft.is_guide else "Plain list")
    content = sum(line.kind is not Kind.HEADING for line in lines)
    spread = lines[:: len(lines) // _SAMPLE + 1]
    is_story = len(lines) > 100 and _most(spread, _is_paragraph, 0.3)
    for section in _sections(draft, lines):
        loose = sum(line.kind is Kind.TEXT for line in section.lines)
        listed = sum(line.kind in (Kind.BULLET, Kind.TABLE) for line in section.lines)
        has_block = any(line.read for line in section.lines)
        is_aside = is_script or loose <= listed or (has_block and loose < 3)
        for kind, group in groupby(section.lines, lambda line: line.kind):
            run = list(group)
            if kind is Kind.TABLE:
                _read_tables(draft, section, run, is_alone=len(run) == content)
            elif kind is Kind.BLOCK:
                for read in filter(None, (line.read for line in run)):
                    with draft.part():
                        section.begin(draft)
                        read()
            elif kind is Kind.TITLE or (kind is Kind.TEXT and is_story):
                section.begin(draft, doubts.PROSE if is_story else doubts.TITLE)
                for line in run:
                    draft.add(line.text, line.number)
            else:
                doubt = doubts.AROUND if kind is Kind.TEXT and is_aside else ""
                _read_run(draft, section, run, bias, doubt)


def title_length(lines: Sequence[Line]) -> int:
    """A title is set off by the list's only blank line, or calls it words, phrases or a list."""
    gaps = [n for n in range(1, len(lines[:_SAMPLE])) if lines[n].number > lines[n - 1].number + 1]
    first = lines[0].text if len(lines) > 1 else ""
    if _HEADING.fullmatch(first[:600]):
        return 0
    if len(gaps) == 1 and gaps[0] <= 3 and re.match(r"[A-Z]\S* \D", first):
        return 0 if items.find_number(first) and "-" in first else gaps[0]
    return (
        1
        if len(lines) > 2 and _TITLE.fullmatch(first) and stance_of(first) is not Stance.NONE
        else 0
    )


def _marked_up(draft: Draft, lines: Sequence[Line]) -> Iterator[Line]:
    tight = len(lines) > 1 and _most(lines, _TIGHT_BULLET.match)
    title = title_length(lines)
    in_table = False
    for at, line in enumerate(lines):
        text, number = _unescaped(line.text), line.number
        after = lines[at + 1] if at + 1 < len(lines) else Line(0, "")
        opens = bool(after.text) and (not at or lines[at - 1].number < number - 1)
        in_table = "|" in text and (in_table or bool(_DIVIDER.fullmatch(after.text)))
        if line.read:
            yield line
        elif in_table:
            yield Line(number, line.text, Kind.TABLE)
        elif not text or _RULE.fullmatch(text):
            draft.note("Dividing lines are not entries", number, text)
        elif bullet := _BULLET.match(text) or (tight and _TIGHT_BULLET.match(text)):
            text = text[bullet.end() :]
            is_label = _BULLET.match(after.text) and re.fullmatch(r".{1,60}[:：]\**", text)
            yield Line(number, text, Kind.HEADING if is_label else Kind.BULLET, _LABEL_LEVEL + 1)
        elif len(text) < 600 and (found := _HEADING.fullmatch(text)) and (after.text or found[1]):
            level = len(found[1]) if text[0] == "#" else _LABEL_LEVEL
            yield Line(number, found[found.lastgroup or 0], Kind.HEADING, level)
        elif opens and _is_heading(text, number, after):
            yield Line(number, text, Kind.HEADING)
        else:
            yield Line(number, text, Kind.TITLE if at < title else Kind.TEXT)


def _is_heading(text: str, number: int, after: Line) -> bool:
    """For a line with space above it: underlined, in bold or brackets, or just above bullets."""
    if _MARKED.fullmatch(text):
        return not text.islower() and not _MARKED.fullmatch(after.text)
    leads = _BULLET.match(after.text) and len(text.split()) < 6 and text[-1].isalnum()
    is_underlined = after.text.startswith(("===", "---"))
    return after.number == number + 1 and bool(leads or is_underlined) and ":" not in text


def _unescaped(text: str) -> str:
    """Forums leave entities behind, and Markdown editors backslashes."""
    if "&" in text:
        text = re.sub(r"&#?\w{2,8};", lambda found: html.unescape(found[0]), text).strip(
            "\u200b \xa0"
        )
    if "\\" in text and not re.search(r"\\[a-zA-Z]|^/", text):
        text = re.sub(r"\\([\[\]*_#>!+=-])", r"\1", text)
    return text


def _sections(draft: Draft, lines: Sequence[Line]) -> list[_Section]:
    sections, above = [_Section()], list[_Section]()
    for line in lines:
        if line.kind is not Kind.HEADING:
            sections[-1].lines.append(line)
            continue
        draft.note("Headings and comments are not entries", line.number, line.text)
        # The title of a whole guide says little about each of its parts.
        above = [section for section in above if 1 < section.level < line.level]
        name = re.sub(r"[*`]|^\[|\]$|[【】]", "", line.text).strip(" #=:：")
        parent = above[-1] if above else _Section()
        stance = stance_of(" ".join(name.split()[-8:]), parent.stance)
        if line.level >= _LABEL_LEVEL and len(name.split()) > 8:  # a sentence that leads in
            name = parent.name
        sections.append(_Section(name[:100], stance, line.level))
        above.append(sections[-1])
    return sections


def _most(lines: Sequence[Line], test: Callable[[str], object], share: float = 0.6) -> bool:
    sample = lines[:_SAMPLE]
    return sum(bool(test(line.text[:5000])) for line in sample) > share * len(sample)


def _habits(lines: Sequence[Line]) -> items.Habits:
    def has_bare_number(text: str) -> bool:
        return bool((found := items.find_number(text)) and found["bare"])

    several = len(lines) > 1
    return items.Habits(
        bare_numbers=several and _most(lines, has_bare_number, 0.79),
        minus_signs=_most(lines, re.compile(r"[-−–]\d").search, 0),
        explained=several and _most(lines, lambda text: items.EXPLAINED.fullmatch(text[:600])),
        end_commas=_most(lines[:-1] or lines, lambda text: text[-1] in ",;", 0.5),
        many_a_line=_most(lines, lambda text: items.is_short_list(items.parts_of(text)[0]), 0.5)
        or (not several and ";" in lines[0].text),
    )


def _read_run(
    draft: Draft, section: _Section, lines: Sequence[Line], bias: float | None, doubt: str
) -> None:
    habits = _habits(lines)
    section.begin(draft, doubt)
    for number, text, *_ in lines:
        labelled = _LABELLED.fullmatch(text) if ":" in text or "：" in text else None
        labelled = labelled or _ORDERED.fullmatch(text)
        if labelled and _names_a_list(labelled[1], labelled[2]):
            section.begin(draft, label=labelled[1].strip())
            items.add_line(draft, labelled[2], number, bias, items.Habits(many_a_line=True))
            section.begin(draft, doubt)
        elif doubt and not _is_list(text):
            draft.add(text, number)
        elif doubt:  # a line of items is no aside, wherever it stands
            section.begin(draft)
            items.add_line(draft, text, number, bias, items.Habits(many_a_line=True))
            section.begin(draft, doubt)
        else:
            items.add_line(draft, text, number, bias, habits)


def _is_paragraph(text: str) -> bool:
    return count_words(text) > 11 and text[-1] in '.!?”"»。」' and not _is_list(text)


def _is_list(text: str) -> bool:
    parts, _ = items.parts_of(text)
    is_terse = len(parts) > 2 and sum(len(part.split()) for part in parts) <= 2 * len(parts)
    return (is_terse and text[-1] not in ".!?。;)") or all(map(items.unquote, parts[1:] or [""]))


def _names_a_list(label: str, rest: str) -> bool:
    """ "Verbs: smirk, purr" names a list, while "delve: dig, explore" explains a word."""
    is_name = not label[0].islower() or label[-1] == "s" or stance_of(label) is not Stance.NONE
    parts, sure = items.parts_of(rest)
    if not is_name or ABOUT.fullmatch(label) or re.match(r"(?i)(use|try|say|replace)\b", rest):
        return False
    is_list = len(parts) > 1 and (sure or items.is_short_list(parts))
    return is_list and (rest[-1] != "." or _is_list(rest[:-1]))


def _read_tables(draft: Draft, section: _Section, lines: list[Line], *, is_alone: bool) -> None:
    starts = [at - 1 for at, line in enumerate(lines) if at and _DIVIDER.fullmatch(line.text)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        rows: list[columns.Row] = [(line.number, _cells(line.text)) for line in lines[start:end]]
        del rows[1:2]
        header = [] if any(map(columns.is_number, rows[0][1])) else rows.pop(0)[1]
        is_only = is_alone and len(starts) == 1
        is_sure = is_only or section.stance is Stance.AVOID or columns.names_phrases(header)
        with draft.part():
            section.begin(draft, "" if is_sure else "has no column headed “word” or “phrase”")
            if layout := columns.find_layout(draft, header, rows):
                columns.read_rows(draft, layout, rows, items.add_cell)


def _cells(line: str) -> list[str]:
    inner = line.removeprefix("|").removesuffix("|")
    return [_unescaped(c.strip().replace("\\|", "|")) for c in re.split(r"(?<!\\)\|", inner)]


def read_typed(draft: Draft, text: str, name: str, bias: float | None) -> None:
    """A list that was typed into a text field of a document."""
    lines = [Line(n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    read_outline(draft, [Line(0, f"// {name}"), *lines], bias)
