"""Any list that people have, told by its content. `docs/import.md` has the rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.read import documents, sillytavern, syntax, tables
from ltbias_gui.formats.read.draft import ImportDraft
from ltbias_gui.formats.read.outline import LineKind, SourceLine, outline_of, read_outline
from ltbias_gui.formats.read.reading import Choices, Reading
from ltbias_gui.formats.read.snippets import read_snippet
from ltbias_gui.profile import MAX_ENTRIES
from ltbias_gui.text.decoding import LEGACY_ENCODINGS, decode, unify_lines

_INVISIBLE = re.compile("^[\ufeff\u200b]+|[\ufeff\u200b]$", re.MULTILINE)
_HALF_A_CHARACTER = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|[\ud800-\udfff]")
_MARKUP = re.compile(r"\s*(?:<(?:!doctype|html|\?xml|head|body|table|ul|svg)\b|\{\\rtf)", re.I)
_FRONT_MATTER = re.compile(r"---\n(?:\w.*:.*\n(?:[ -].*\n)*?){1,30}?---\n(?=\s*#)")
_BLOCK = re.compile(
    r"""^[ \t]*+(?:(?:```+|~~~+)[\w+ -]*|\[code\])[ \t]*\n
        (?P<fenced>(?s:.*?))(?:^[ \t]*+(?:```+|~~~+|\[/code\])[ \t]*$|\Z)
    | (?: ^[ \t]*+ | (?<=-d[ ]')
        | ^[\w \t]{0,20}?["']?\b(?P<name>\w++)["']?(?::[ ]?[\w\[\]<>, ]{1,40}(?==))?[ ]*[:=]\s* )
      (?= \{\s*(?:["'“]\w|[^\W\d]\w*:|//) | (?:\[\s*)++(?:[{"'“]|//|\d+,\s*(?:-|false)) )
    """,
    re.VERBOSE | re.MULTILINE,
)
"""A code fence, or the start of a list or map in brackets, perhaps under its name in a script."""
_YAML_LINE = re.compile(r"""[ \t#\]}]|$|- |---|(?:[\w.-]+(?: [\w.-]+){0,3}|"[^"]*"):(?:\s|$)""")
_YAML_SIGN = r"""(?xm)
    ^\ +[\w"'][^:\n]{0,60}:(?:\ |$) | ^[\w .-]+:\ *[\[{] | ^\w+:\ +\S.*\n+\w+:\n\ *-
    | ^\ *-\ +(?:phrases?|text|words?|token|term|name|pattern):\ | ^[a-z_]+:\n(?:\#.*\n)*\ +-\ """
_BRACKETED = re.compile(r"(?=.*,)\[(?=\s*[^\W\d])([^\[\]{}()\"#/]++)\]", re.DOTALL)
_SOURCE_SHOWN = 1_000_000


def read_file(path: Path, choices: Choices | None = None) -> Reading:
    choices = choices or Choices()
    decoded = decode(read_bytes(path, syntax.MAX_BYTES), str(path), choices.encoding)
    reading = read_text(decoded.text, str(path), choices)
    notes = (decoded.notice, *reading.notes) if decoded.notice else reading.notes
    is_legacy = decoded.encoding in LEGACY_ENCODINGS and not decoded.text.isascii()
    return replace(reading, notes=notes, encoding=decoded.encoding if is_legacy else "")


def read_text(
    text: str, source: str = "the pasted text", choices: Choices | None = None
) -> Reading:
    """`source` is what messages call the text."""
    draft = ImportDraft(source, choices or Choices())
    _refuse_at_once(text, source)
    text = _HALF_A_CHARACTER.sub(lambda found: found[1] or "\ufffd", text)
    # Its cells may look like any other format, or hold a return.
    cells = (text.replace("\r\n", "\n") if "\n" in text else unify_lines(text)).lstrip("\ufeff")
    try:
        if not (tables.OWN_HEADER.match(cells) and tables.read_table(draft, cells)):
            _read(draft, _INVISIBLE.sub("", unify_lines(text)).rstrip("\0\x1a"))
    except RecursionError as error:  # lists inside strings inside lists
        raise syntax.too_deep(source) from error
    return replace(draft.finish(), text=unify_lines(text[:_SOURCE_SHOWN]))


def _refuse_at_once(text: str, source: str) -> None:
    if len(text) > syntax.MAX_BYTES:
        raise LtbiasError(f"{source} is larger than the limit of {syntax.MAX_BYTES // 10**6} MB.")
    if max(map(text.count, ",\n")) > 20 * MAX_ENTRIES:  # more than any format needs for a full list
        raise syntax.too_many(source)
    if (nul := text.rstrip("\0").find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise LtbiasError(f"{source}, line {line}: a NUL character is here, so this is not text.")
    if _MARKUP.match(text):
        raise LtbiasError(f"{source} is a web page, XML or rich text. Copy the list out of it.")


def _read(draft: ImportDraft, text: str) -> None:
    """From the strictest format to the loosest."""
    if not (whole := text.strip()):
        draft.why_empty = "It is empty."
    elif bare := _BRACKETED.fullmatch(whole):
        _read(draft, bare[1])
    elif isinstance(document := _parsed(whole, text, draft.source), (list, dict)):
        documents.read_document(draft, document)
        sillytavern.take_macros(draft, text)
    else:
        _read_lines(draft, sillytavern.take_macros(draft, text))


def _parsed(whole: str, text: str, source: str) -> Any:
    """None if the text as a whole is neither JSON nor YAML."""
    if whole[0] in '[{"':
        # Also JSON Lines, JSON in a string, and rows that were copied without their brackets.
        rows = whole.removesuffix(",").replace("}\n{", "},\n{")
        for attempt in (whole, f"{{{rows}}}" if whole[0] == '"' else f"[{rows}]"):
            try:
                found = syntax.parse_json(attempt, source)
            except syntax.LimitError:
                raise
            except LtbiasError:
                continue
            return _parsed(found, found, source) if found and type(found) is str else found
    elif ":" in text and all(map(_YAML_LINE.match, text.split("\n"))):
        text = text.expandtabs(2).replace("\xa0", " ")  # which editors and web pages bring in
        if documents.KNOWN_KEY.search(text) or re.search(r": &\w|\n *- phrase:", text):
            return syntax.parse_yaml(text, source)
        with suppress(LtbiasError):
            return re.search(_YAML_SIGN, text) and syntax.parse_yaml(text, source)
    return None


def _read_lines(draft: ImportDraft, text: str) -> None:
    if front := _FRONT_MATTER.match(text):
        draft.note("The document's front matter was left out.")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = list(_lines(draft, text))
    draft.expect(len(lines) * 9 // 10)  # leaves room for headings and comments
    outline = outline_of(draft, lines)
    kinds = {kind for _, kind in outline}
    loose = [line.text for (_, k), run in outline.items() if k is LineKind.TEXT for line in run]
    is_text = kinds <= {LineKind.TEXT, LineKind.PROSE}
    if is_text and read_snippet(draft, "\n".join(loose) or text):
        return
    if is_text and len(loose) * 2 >= len(lines) and sillytavern.is_ban_box(loose):
        read_outline(draft, outline, text, is_ban_box=True)
    elif kinds & {LineKind.BLOCK, LineKind.TABLE} or not tables.read_table(draft, text):
        read_outline(draft, outline, text, is_ban_box=False)


def _lines(draft: ImportDraft, text: str) -> Iterator[SourceLine]:
    """A code fence or a bracketed list counts as one line. Its text is its name, in a script."""
    at, since, number = 0, 0, 1
    while found := _BLOCK.search(text, at):
        name, start, at = found["name"] or "", found.start(), found.end()
        first = number + text.count("\n", since, start)
        if found["fenced"] is not None:
            read = partial(_read, draft, "\n" * first + found["fenced"])
        else:
            try:
                value, breaks = syntax.parse_json5(text[at:], draft.source, first)
            except LtbiasError:
                if (documents.is_known(name) and "=" not in found[0]) or not text[:at].strip():
                    raise
                at += 1  # in a guide or a script, it is just more text
                continue
            at += len("\n".join(text[at:].split("\n", breaks + 1)[: breaks + 1]))
            read = partial(documents.read_document, draft, {name: value} if name else value)
        yield from _plain_lines(text[since:start], number)
        yield SourceLine(first, name, read)
        number, since = first + text.count("\n", start, at), at
    yield from _plain_lines(text[since:], number)


def _plain_lines(text: str, first: int) -> list[SourceLine]:
    return [SourceLine(n, line) for n, line in enumerate(text.split("\n"), first) if line.strip()]
