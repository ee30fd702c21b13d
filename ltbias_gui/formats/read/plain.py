"""Lists that people type. The habits of the whole list decide how each line is read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import sillytavern
from ltbias_gui.formats.read.cells import add_item, split_number, unquote
from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.headings import TEXT_ROLES, role_of, title_words
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.formats.read.splitting import ALL_QUOTED, is_list, parts_of, share, split_at
from ltbias_gui.profile import BAN

Line = tuple[int, str]
"""A line's number and its text, which is never blank."""

HEADINGS = "Titles, headings and comments are not entries"
_SAMPLE = 400
_SAMPLE_CHARS = 5000
_SENTENCE_WORDS = 16
_SIMPLE = re.compile(r"[^\W\d_][^\W_]*+(?:[ '’-](?!x\d)[^\W\d_][^\W_]*+){0,9}")
# Most lines of most lists, which need none of the slower rules.
_COMMON_LINE = re.compile(rf"([-*] )?({_SIMPLE.pattern})(?:(?: ?[:=,] ?| )(-\d+(?:\.\d+)?))?")
_BULLET = re.compile(
    r"(?:>\s+)*(?:(?:[-*+–—>]|\(?\d{1,6}[.)]|\(?[a-z]\))\s+(?:\[[ xX]\]\s+)?|[•·▪◦‣●○■□☐✓✔❌]\s*"
    r"|\d{1,6}[.)、](?=[^\W\d]|[\"“]))(?=\S)"
)
_TIGHT_BULLET = re.compile(
    r"[-*](?=[^\W\d]|[\"“])(?!.*\*$)|(?:\d{1,6}\s*[-–:]|[A-Za-z]\.)\s+(?=[^\W\d]|[\"“])"
)
_HEADING = re.compile(
    r"(?:#+|//+)\s*+([^#/].*)|<!--(.*)-->|[-=*~━─]{2,}+\s++(\w.*?)\s[-=*~━─]{2,}|[-=━─]{2,}+(\w.*)"
    r"|[*_]*+([^\W\d_].{0,120}?|[-−+][\d.]{1,6})[*_]*[:：][*_]*"
)
_MARKED = re.compile(r"\*\*([^*]+)\*\*|\[([^\W\d][^\[\]]*)\]")
_RULE = re.compile(r"[-=_~━─#]{3,}")
_LABELLED = re.compile(
    r"\**([^\W\d_][\w /&'’()+−-]{0,40}|[-−+][\d.]{1,6})\**[:：]\**\s+(.*[,，、].*)"
)
_EXPLAINED = re.compile(r"(.*?\S)(?:\s+[-–—=]\s+|:\s+|\s*(?:->|=>|→)\s*)([^\W\d].*|[\"“(].*)")
_ONLY_NUMBERS = re.compile(r"[-−+.]*+\d[\d.]*+[,;\s]*")
_SETTING = re.compile(r"[^\W_]++[_.]\w[\w.]*+\s*[:=]\s*[^\s−–-]")
_CODE = re.compile(
    r"[{};]$|^[}\]]|\w\(.*\)|^(?:import|def|from \S+ import|#include) "
    r"|^</?\w+[ >].*>|^[\w.]+\s*=\s*[^\s\d.+−–-]"
)


@dataclass(frozen=True)
class _Habits:
    bullets: bool
    tight_bullets: bool
    bare_numbers: bool
    end_commas: bool
    many_a_line: bool
    explained: bool
    alone: bool


def read_lines(draft: Draft, lines: Sequence[Line], bias: float | None = None) -> None:
    draft.expect(max((text.count(",") // 2 for _, text in lines[:_SAMPLE]), default=0))
    lines = _without_title(draft, lines)
    sample = [text.strip()[:_SAMPLE_CHARS] for _, text in lines[:_SAMPLE]]
    body = [text for text in sample if not _is_heading(text)]
    if _is_ban_list(body):
        _read_ban_list(draft, lines)
        return
    habits = _habits(body)
    _refuse_other_text(draft, body, habits)
    draft.kind = draft.kind or "Plain list"
    if len(body) > 1 and share(body, re.compile(r"[^\W\d]-\d+$").search) > 0.8:
        draft.note("A number joined to a word is part of it. For a bias, write “smirk: -5”.")
    draft.expect(sum(text[0].isalpha() and text[-1].isalpha() for _, text in lines) - _SAMPLE)
    for index, (number, written) in enumerate(lines):
        text = written.strip()
        common = _COMMON_LINE.fullmatch(text)
        if common and (common[1] or not (habits.bullets or _is_underlined(lines, index))):
            draft.add(common[2], number, bias, float(common[3]) if common[3] else None)
        elif not _take_heading(draft, lines, index, habits):
            _read_line(draft, text, number, bias, habits)


def _is_heading(text: str) -> bool:
    return len(text) < 1000 and bool(_HEADING.fullmatch(text) or _RULE.fullmatch(text))


def _is_underlined(lines: Sequence[Line], index: int) -> bool:
    """A rule between two groups is no underline: a heading has space above it."""
    if index + 1 == len(lines) or not lines[index + 1][1].startswith(("===", "---")):
        return False
    number = lines[index][0]
    return lines[index + 1][0] == number + 1 and (index == 0 or lines[index - 1][0] < number - 1)


def _without_title(draft: Draft, lines: Sequence[Line]) -> Sequence[Line]:
    """A first line is a title only on good evidence, since it may as well be an entry."""
    gaps = [after[0] - before[0] > 1 for before, after in pairwise(lines[:_SAMPLE])]
    block = gaps.index(True) + 1 if True in gaps[:3] and not all(gaps[:3] + gaps[-1:]) else 0
    start = 0
    for index, (number, written) in enumerate(lines[: min(4, len(lines) - 1)]):
        text = written.strip()
        if _is_heading(text) or _BULLET.match(text) or unquote(text) is not None:
            break
        rest = [line.strip() for _, line in lines[max(block, index + 1) : _SAMPLE]]
        stands_out = not _is_dressed(text) and len(rest) > 1 and share(rest, _is_dressed) > 0.9
        evidence = title_words(text) + (index < block) + stands_out + bool(start and index < block)
        words = text.split()
        alone = index < block and not any(gaps[block:]) and len(rest) > 2
        evidence += (
            alone and len(words) > 1 and text[0].isupper() and share(rest, str.islower) > 0.5
        )
        evidence += 2 * (not index and len(words) > 1 and all(map(role_of, words)))
        has_items = text.count(",") > 2 or re.search(r"[\s:=,][-−]\d", text)
        if has_items or (evidence < 2 and role_of(text) not in TEXT_ROLES[:2]):
            break
        draft.note(HEADINGS, number, text)
        start = index + 1
    return lines[start:]


def _is_dressed(text: str) -> bool:
    return bool(
        unquote(text.rstrip(",")) is not None
        or _BULLET.match(text)
        or split_number(text, bare=False)[1] is not None
    )


def _straight(text: str) -> str:
    """Forums and word processors curl the quotes."""
    return f'"{text[1:-1]}"' if text[0] in '"“„' and unquote(text) is not None else text


def _is_ban_list(lines: Sequence[str]) -> bool:
    """SillyTavern's box: mostly lines in quotes, even where a plain list would need none."""
    quoted = [line for line in map(_straight, lines) if sillytavern.is_quoted(line)]
    others = [line for line in lines if line[0] not in '"“„' and not to_ids(line)]
    if not quoted or share(quoted, lambda line: ALL_QUOTED.fullmatch(line) or '": "' in line) > 0.1:
        return False
    if len(quoted) == len(lines):
        return True
    return (
        len(others) * 2 <= len(lines)
        and any(_SIMPLE.fullmatch(line[1:-1]) for line in quoted)
        and share(lines, lambda line: line[-1] == "," or line[-1].isdigit()) < 0.1
        and share(others, _BULLET.match) < 0.5
    )


def _read_ban_list(draft: Draft, lines: Sequence[Line]) -> None:
    draft.begin("", "SillyTavern banned strings")
    draft.note("Lines in quotes are how SillyTavern bans strings, so every row is a ban.")
    for number, written in lines:
        text = _straight(written.strip())
        if _is_heading(text):
            draft.note(HEADINGS, number, text)
        elif text[0] in '"“„' and (not sillytavern.is_quoted(text) or ALL_QUOTED.fullmatch(text)):
            draft.note("These lines aren't one phrase in quotes, so check them", number, text)
            for item in split_at(text, ",") if "," in text else [text]:
                add_item(draft, item.strip('"') if item.count('"') == 1 else item, number, BAN)
        else:
            sillytavern.read_bans(draft, [(number, text if text != written.strip() else written)])


def _habits(lines: Sequence[str]) -> _Habits:
    tight = len(lines) > 1 and share(lines, _TIGHT_BULLET.match) > 0.6
    items = [_unbulleted(line, tight=tight) for line in lines]
    numbered = share(items, lambda item: split_number(item, bare=True)[1] is not None)
    several = len(lines) > 1
    return _Habits(
        bullets=tight or share(lines, _BULLET.match) > 0.5,
        tight_bullets=tight,
        bare_numbers=several and numbered >= 0.8,
        end_commas=share(lines[:-1] or lines, lambda line: line[-1] in ",;") > 0.5,
        many_a_line=share(items, lambda item: is_list(parts_of(item), 3)) > 0.5,
        explained=several and share(items, lambda item: _EXPLAINED.fullmatch(item[:600])) > 0.6,
        alone=not several,
    )


def _unbulleted(text: str, *, tight: bool) -> str:
    bullet = _BULLET.match(text) or (tight and _TIGHT_BULLET.match(text))
    return text[bullet.end() :] if bullet else text


def _refuse_other_text(draft: Draft, lines: Sequence[str], habits: _Habits) -> None:
    if lines and share(lines, _ONLY_NUMBERS.fullmatch) > 0.9:
        raise LtbiasError(f"{draft.source} holds numbers, but no phrases to go with them.")
    if habits.bullets or not lines:
        return
    mostly_quoted = share(lines, lambda line: unquote(line.rstrip(",")) is not None) > 0.9

    def is_speech(line: str) -> bool:
        return line[0] in '"“' and not mostly_quoted

    loose = [line for line in lines if not _is_dressed(line[:700]) or is_speech(line)]
    settings = share(lines, _SETTING.match) > 0.5
    code = sum(
        bool(_CODE.search(line[:300].rstrip(";" * habits.end_commas)) and line[0] != "{")
        for line in loose
    )
    if code > max(1, len(lines) / 4) or (settings and len(lines) > 1):
        raise LtbiasError(f"{draft.source} looks like code or settings, not a list of phrases.")
    words = 0 if habits.explained else 9 if len(lines) > 4 else _SENTENCE_WORDS
    prose = sum(len(line.split()) >= words and not is_list(parts_of(line), 3) for line in loose)
    if words and prose > 0.4 * len(lines) and share(lines, re.compile("[.!?]").search) > 0.2:
        raise LtbiasError(
            f"{draft.source} looks like prose, not a list. Put each word or phrase on a line of "
            "its own, in quotes if it is a whole sentence."
        )


def _take_heading(draft: Draft, lines: Sequence[Line], index: int, habits: _Habits) -> bool:
    number, text = lines[index][0], lines[index][1].strip()
    if _RULE.fullmatch(text):
        draft.note("Dividing lines are not entries", number, text)
        return True
    if _BULLET.match(text) or len(text) > 1000 or (habits.tight_bullets and text[0] in "-*"):
        return False
    opens_group = index + 1 < len(lines) and (index == 0 or lines[index - 1][0] < number - 1)
    found = _HEADING.fullmatch(text) if len(lines) > 1 or text[0] in "#/" else None
    if not found and opens_group and not _MARKED.fullmatch(lines[index + 1][1].strip()):
        found = (
            _MARKED.fullmatch(text) if index or not text.islower() or title_words(text) else None
        )
    leads = habits.bullets and opens_group and _BULLET.match(lines[index + 1][1].strip())
    if not (found or leads or _is_underlined(lines, index)):
        return False
    draft.note(HEADINGS, number, text)
    draft.begin(
        (found[found.lastindex or 0] if found else text).strip(" #*=━─:").rstrip("- ")[:100]
    )
    return True


def _read_line(draft: Draft, text: str, number: int, bias: float | None, habits: _Habits) -> None:
    item = _unbulleted(text, tight=habits.tight_bullets)
    longest = _SENTENCE_WORDS
    if habits.bullets and item == text:  # chat around the list
        longest = 3 if item[-1] in ".!?" else 8
    is_sentence = len(item.split()) >= longest or item.startswith(("http://", "https://"))
    listed = len(item) > 1 and item[-1] in ",;" and (habits.end_commas or _is_dressed(item[:-1]))
    item = (item.rstrip(",; ") or item) if listed else item
    if (labelled := _LABELLED.fullmatch(item)) and _is_group(labelled[1], labelled[2]):
        draft.note(HEADINGS, number, labelled[1])
        draft.begin(labelled[1])
        _add_parts(draft, parts_of(labelled[2]), number, bias)
        return
    explained = _EXPLAINED.fullmatch(item[:600]) if habits.explained or ">" in item else None
    if explained and split_number(item, bare=False)[1] is None and unquote(item) is None:
        add_item(draft, explained[1], number, bias, remark=explained[2])
        return
    parts = parts_of(item)
    least = 2 if habits.many_a_line or habits.alone or (listed and habits.end_commas) else 4
    if not habits.many_a_line and (listed or (least == 2 and " " in "".join(parts[:2]))):
        least = 3  # "sighed, running a hand" is one phrase, and "smirk, ozone" is two
    if habits.alone and ";" in item and len(parts) > 1 and not is_sentence:
        _add_parts(draft, parts, number, bias)
        return
    if len(parts) > 1 and (is_list(parts, least) or (habits.many_a_line and len(parts) > 2)):
        if not (habits.alone or habits.many_a_line or ALL_QUOTED.fullmatch(item)):
            draft.note("Lines with several items were split (quotes keep one whole)", number, item)
        _add_parts(draft, parts, number, bias)
    elif is_sentence and item[0] not in "\"“'":
        draft.note("Sentences and links were left out (quotes keep them)", number, item)
    else:
        if len(parts) > 1 and (habits.alone or habits.many_a_line or is_list(parts, 2)):
            draft.note("These lines were kept whole, as one phrase each", number, item)
        add_item(draft, item, number, bias, bare=habits.bare_numbers, escapes=listed)


def _is_group(label: str, items: str) -> bool:
    """ "Verbs: smirk, purr" names a group, while "delve: dig, explore" explains a word."""
    is_name = not label[0].islower() or title_words(label) or label[-1] == "s"
    return bool(is_name) and not items.lstrip("-−+")[:1].isdigit() and is_list(parts_of(items), 2)


def _add_parts(draft: Draft, parts: list[str], number: int, bias: float | None) -> None:
    draft.expect(len(parts))
    if parts[-1] in ("etc", "etc."):
        parts.pop()
    elif len(parts) > 3 and unquote(parts[-1]) is None:
        parts[-1] = re.sub(r"^(?:and|or) (?=\S+$)|(?<=\w)\.$", "", parts[-1])
    for part in parts:
        if _SIMPLE.fullmatch(part):
            draft.add(part, number, bias)
        else:
            add_item(draft, part, number, bias, escapes=True)
