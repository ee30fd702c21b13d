"""Tells the format from the content, from the strictest shape to the loosest."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import documents, markdown, own_csv, plain, snippets, tables
from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.loose_json import NotJsonError, make_object, parse_loose, unescape
from ltbias_gui.formats.read.reading import Reading, ReadList
from ltbias_gui.formats.read.text import parse_json, unify_lines
from ltbias_gui.profile import MAX_ENTRIES

_HEAD = 20_000
_LEAD_LINES = 8
_MAX_COMMAS = 20 * MAX_ENTRIES
"""More than the wordiest format needs for a full list, and quick to count."""
_NOT_JSON = object()
_AROUND = "Text around the list was left out"
_INVISIBLE = re.compile("^[\ufeff\u200b]+|[\ufeff\u200b]$", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*+(?:(?:```+|~~~+)[\w+ -]*|\[/?code\])[ \t]*$", re.MULTILINE)
_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml|head|body|table|ul|div|svg)\b", re.IGNORECASE)
_GAP = r"(?:\s++|(?://|\#)[^\n]*+|/\*(?s:.*?)\*/)*+"
_STRING = r"""["'“‘][^\n]{0,500}?["'”’]"""
_BRACKETED = re.compile(
    rf"""[ \t]*+(?P<start>
        \[{_GAP}(?:["'“‘\[{{(]|\d+\s*,\s*\n|\d+\s*\n|\]\s*\Z)
      | \{{{_GAP}(?:["'“‘]|[\w ]++[:=]|\}}\s*\Z|\Z)
      | \({_STRING}\s*,
      | (?:{_STRING}\s*: | (?:(?:export|const|let|var)[ ])*[\w.]++\s*=
          | \w++:(?=[ ]*\[\s*["'\[{{]|[ ]*\{{))
        \s*(?:[\[{{(]|"[\[{{])
    )""",
    re.VERBOSE,
)
_PAIRS = re.compile(r"""[ \t]*+(?P<start>["“][^\n"”]{1,500}["”]\s*:|\[\d+,\s*(?:-|false|\d+\.))""")
_EMBEDDED = re.compile(
    r"""["']?\b(?:logit_bias|bad_words(?:_ids)?|banned_(?:strings|tokens))["']?\s*[:=]\s*(?=[\[{])"""
)
_TITLE = re.compile(r"(?:[ \t]*+(?:(?:#|//).*|[^\W\d][^|\n]*:|[^\W\d][^|\n]*\n[ \t]*)?\n){0,8}")
_YAML_ABOUT = re.compile(r"^(?:name|title|version|description|author): \S.*\n+\w+:\n +\S", re.M)
_YAML_RECORD = re.compile(r"^[ \t]*+- +(?:phrase|text|word|token|term|name|pattern): +\S", re.M)


def read_any(draft: Draft, raw: str) -> Reading:
    text = unify_lines(raw)
    if own_csv.HEADER.match(text):  # its cells may look like any other format, or hold a return
        cells = raw.replace("\r\n", "\n") if "\n" in raw else text
        if tables.read_table(draft, cells.removeprefix("\ufeff")):
            return draft.finish()
    if "\ufeff" in text or "\u200b" in text:
        text = _INVISIBLE.sub("", text)
    if not text.strip():
        draft.kind, draft.why_empty = "Empty text", "It is empty."
        return draft.finish()
    if text.count(",") > _MAX_COMMAS:
        draft.expect(_MAX_COMMAS)
    text = _unescaped(text)
    document = _strict_json(draft, text)
    if document is _NOT_JSON:
        text = _unfenced(draft, text)
        document = _near_json(draft, text)
    if isinstance(document, str):  # a list inside a string
        return read_any(draft, document)
    if profile_json.is_profile(document):
        profile = profile_json.from_json(document, draft.source)
        lists = (ReadList(profile.name, profile.entries),) if profile.entries else ()
        notes = () if lists else (f"{draft.source} has no entries. The profile is empty.",)
        return Reading("ltbias profile", lists, notes, profile=profile, model=profile.model)
    if document is not _NOT_JSON:
        documents.read_document(draft, document)
    else:
        _read_text(draft, text)
    return draft.finish()


def _unescaped(text: str) -> str:
    """A list copied out of a string, with the string's backslashes or single quotes."""
    whole = text.strip()
    if whole[:2] in ("'[", "'{", "`[", "`{") and whole[-1] == whole[0] and '"' in whole:
        return whole[1:-1]
    return unescape(whole) if re.match(r'[\[{]*+\\"', whole) and "\n" not in whole else text


def _strict_json(draft: Draft, text: str) -> Any:
    """A quoted line is JSON too, and counts only where it wraps a whole list."""
    start = text[:_HEAD].lstrip()
    wraps_list = re.match(r'"(?:\s*[\[{]+(?:\s|\\[nrt])*(?:\\"|\[)|\\".*\\n)', start)
    if start[:1] not in ("[", "{") and not wraps_list:
        return _NOT_JSON
    try:
        return parse_json(text, draft.source, objects=make_object)
    except LtbiasError as error:
        if not isinstance(error.__cause__, json.JSONDecodeError):
            raise
        return _NOT_JSON


def _unfenced(draft: Draft, text: str) -> str:
    """What code fences hold, with the lines where they were. Chat around them is dropped."""
    if "```" not in text and "~~~" not in text and "[code]" not in text:
        return text
    if inline := re.fullmatch(r"\s*```([^\n]+)```\s*", text):
        return inline[1]
    parts = _FENCE.split(text)
    inside, outside = "".join(parts[1::2]), "".join(parts[::2])
    if len(parts) < 3 or len(re.findall(r"^\s*(?:[-*|]|\d+\.) ", outside, re.M)) > inside.count(
        "\n"
    ):
        return "".join(parts) if len(parts) == 1 or "```" in text else text
    line = 1
    for at, part in enumerate(parts):
        if at % 2 == 0:
            _note_around(draft, part, line)
            parts[at] = "\n" * part.count("\n")
        line += part.count("\n")
    return "".join(parts)


def _note_around(draft: Draft, text: str, first_line: int) -> None:
    for number, line in enumerate(text.split("\n"), first_line):
        if line.strip():
            draft.note(_AROUND, number, line.strip())


def _near_json(draft: Draft, text: str) -> Any:
    """Once text clearly opens as JSON, a fault in it is refused, never read as plain lines."""
    at = lead = 0
    comments = ("#", "//", "/*", "*") if text[:_HEAD].lstrip().startswith("/*") else ("#", "//")
    for line in text[:_HEAD].split("\n", 200)[:200]:
        if line.strip() and not line.lstrip().startswith(comments):
            opening = _BRACKETED.match(text, at) or (None if lead > 1 else _PAIRS.match(text, at))
            if opening:
                document = _json_from(draft, text, opening, is_first=not lead)
                if document is not _NOT_JSON:
                    return document
                break
            lead += 1
            if lead > _LEAD_LINES or line.startswith((" ", "\t", "- ", '"')):
                break
        at += len(line) + 1
    if ":" in text and any(
        mark.search(text) for mark in (documents.KNOWN_KEY, _YAML_RECORD, _YAML_ABOUT)
    ):
        from ltbias_gui.formats.read.yaml_text import parse_yaml

        document = parse_yaml(draft, text)
        return _NOT_JSON if isinstance(document, str) else document
    return _embedded(draft, text) if "_" in text else _NOT_JSON


def _json_from(draft: Draft, text: str, opening: re.Match[str], *, is_first: bool) -> Any:
    start = opening.start("start")
    is_sure = opening.re is _BRACKETED
    try:
        document, end = parse_loose(draft, text, start)
    except NotJsonError:
        if _EMBEDDED.search(text) and text[start] not in '[{"':
            return _NOT_JSON
        if is_sure and (is_first or (text[start] in "[{" and text.count('"', start) > 2)):
            raise
        return _NOT_JSON
    rest = text[end:]
    if rest.lstrip()[:1] in ("]", "}", '"') and is_sure and rest.strip("]}) \n,;"):
        raise draft.refusal(
            text.count("\n", 0, end) + 1, "the list goes on after its last bracket."
        )
    is_small = text.count("\n", start, end) <= 1 and (end - start) * 2 < len(text)
    if (is_small and len(text.strip().split("\n", 6)) > 6) or not (document or is_first):
        return _NOT_JSON  # one odd line in a plain list
    before = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text[:start])
    _note_around(draft, before, 1)
    _note_around(draft, rest.lstrip("]}) ,;"), text.count("\n", 0, end) + 1)
    return document


def _embedded(draft: Draft, text: str) -> Any:
    """The lists in a script or a curl command."""
    pairs = []
    for found in _EMBEDDED.finditer(text):
        with suppress(NotJsonError):
            pairs.append((found[0].strip("\"':= \n\t"), parse_loose(draft, text, found.end())[0]))
            continue
        raise draft.refusal(text.count("\n", 0, found.end()) + 1, "this list can't be read.")
    if pairs:
        draft.note("Only the bias and ban lists were taken from this code.")
    return make_object(pairs) if pairs else _NOT_JSON


def _read_text(draft: Draft, text: str) -> None:
    if _MARKUP.match(text):
        raise LtbiasError(
            f"{draft.source} is a web page or XML. Copy the list from it, or download the raw file."
        )
    if text.count("\n") > 2 * MAX_ENTRIES:  # leaves room for headings and comments
        filled = islice(re.finditer(r"\S[^\n]*", text), 2 * MAX_ENTRIES + 2)
        draft.expect(sum(1 for _ in filled) // 2)
    title = _TITLE.match(text[:_HEAD])
    if title and title[0].strip() and snippets.read_snippet(draft, text[title.end() :]):
        _note_around(draft, title[0], 1)
        return
    if snippets.read_snippet(draft, text):
        return
    text = _unbracketed(text) or text
    lines = [line for line in enumerate(text.split("\n"), 1) if line[1].strip()]
    if "|" in text and markdown.read_tables(draft, lines):
        return
    if not tables.read_table(draft, text):
        plain.read_lines(draft, lines)


def _unbracketed(text: str) -> str | None:
    """[smirk, ozone] with no quotes, or a quoted list copied with its last bracket only."""
    whole = text.strip().rstrip(",;")
    if whole.startswith('"') and "[" not in whole and re.search(r'"[\s,]*\]$', whole[-50:]):
        return text[: text.rindex("]")]
    found = re.fullmatch(r"(?:\w++\s*[:=]\s*)?[\[{(]([^\[\]{}()]++)[\]})]", whole)
    is_list = found and re.search(r"[^\W\d]", found[1]) and "," in found[1]
    return found[1] if found and is_list else None
