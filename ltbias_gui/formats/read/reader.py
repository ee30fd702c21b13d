"""Any list that people have, told by its content. `docs/import.md` has the rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.read import documents, sillytavern, syntax, tables
from ltbias_gui.formats.read.draft import ImportDraft
from ltbias_gui.formats.read.headings import Stance, stance_of
from ltbias_gui.formats.read.outline import LineKind, SourceLine, outline_of, read_outline
from ltbias_gui.formats.read.reading import Choices, Reading
from ltbias_gui.formats.read.snippets import read_snippet
from ltbias_gui.profile import MAX_ENTRIES, check_bias
from ltbias_gui.text.decoding import LEGACY_ENCODINGS, decode, unify_lines

_INVISIBLE = re.compile("^[\ufeff\u200b]+|[\ufeff\u200b]$", re.MULTILINE)
_HALF_A_CHARACTER = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|[\ud800-\udfff]")
_MARKUP = re.compile(r"\s*(?:<(?:!doctype|html|\?xml|head|body|table|ul|svg)\b|\{\\rtf)", re.I)
_FRONT_MATTER = re.compile(r"---\n(?:\w.*:.*\n(?:[ -].*\n)*?){1,30}?---\n(?=\s*#)")
_SCRIPT = re.compile(r"^(?:def \w+\(|(?:export )?(?:const|function) \w+ ?[=(]|#!/)", re.MULTILINE)
_GAP = r"(?:\s++|(?://|\#)[^\n]*+|/\*(?s:.*?)\*/)*+"
_BLOCK = re.compile(
    rf"""^[ \t]*+(?:(?:```+|~~~+)[\w+ -]*|\[code\])[ \t]*\n
        (?P<fenced>(?s:.*?))(?:^[ \t]*+(?:```+|~~~+|\[/code\])[ \t]*$|\Z)
    | (?:^[ \t]*+|(?<![\w])(?P<name>\w++)["']?(?::[ ]?[\w\[\]<>, ]{{1,40}}(?==))?
        [ ]*(?P<sign>[:=])\s*(?:new[ ]Set\(|(?:frozen)?set\()?)
      (?=\[{_GAP}(?:r?["'“‘]|[\[{{(]{_GAP}(?:r?["'“‘\w\[]|\Z)|\d+\s*,?\s*\n|\d+,\s*(?:-|false))
        | \{{{_GAP}(?:["'“‘]|[\w ]++[:=])
        | \({_GAP}["'“‘][^\n]{{0,500}}?["'”’]\s*,)""",
    re.VERBOSE | re.MULTILINE,
)
"""A code fence, or the start of a bracketed list, perhaps under its name in a script."""
_YAML_LINE = re.compile(r"""[ \t#\]}]|$|- |---|(?:[\w.-]+(?: [\w.-]+){0,3}|"[^"]*"):(?:\s|$)""")
_YAML_SIGN = re.compile(
    r"""^\ +[\w"'][^:\n]{0,60}:(?:\ |$) | ^[\w .-]+:\ *[\[{] | ^\w+:\ +\S.*\n+\w+:\n\ *-
    | ^\ *-\ +(?:phrases?|text|words?|token|term|name|pattern):\ | ^[a-z_]+:\n(?:\#.*\n)*\ +-\ """,
    re.VERBOSE | re.MULTILINE,
)
_BRACKETED = re.compile(
    r"(?=.*,)[\[{(](?=\s*[^\W\d])((?:[\w ]+: (?=[^\W\d]))?[^\[\]{}():\"#/]++)[\]})]", re.DOTALL
)
_IN_A_STRING = re.compile(r'"(?:\s*[\[{]+(?:\s|\\[nrt])*(?:\\"|\[)|\\".*\\n).*"|[\[{]*+\\".*')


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
    check_bias(draft.choices.bias)
    _refuse_at_once(text, source)
    text = _HALF_A_CHARACTER.sub(lambda found: found[1] or "\ufffd", text)
    # Its cells may look like any other format, or hold a return.
    cells = (text.replace("\r\n", "\n") if "\n" in text else unify_lines(text)).lstrip("\ufeff")
    try:
        if not (tables.OWN_HEADER.match(cells) and tables.read_table(draft, cells)):
            _read(draft, _INVISIBLE.sub("", unify_lines(text)).rstrip("\0\x1a"))
    except RecursionError as error:  # lists inside strings inside lists
        raise syntax.too_deep(source) from error
    return draft.finish()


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
    elif _IN_A_STRING.fullmatch(whole) and (inner := syntax.unescape(whole)) != whole:
        _read(draft, inner)
    elif whole[0] == '"' and "[" not in whole and re.search(r'"[\s,]*\]$', whole[-50:]):
        _read(draft, f"[{whole}")
    elif bare := _BRACKETED.fullmatch(whole) or re.fullmatch(r"(?:```|')([\[{].*)(?:```|')", whole):
        _read(draft, bare[1])
    elif isinstance(document := _parsed(whole, text, draft.source), (list, dict)):
        documents.read_document(draft, document)
        sillytavern.take_macros(draft, text)
    else:
        _read_lines(draft, sillytavern.take_macros(draft, text))


def _parsed(whole: str, text: str, source: str) -> Any:
    """None if the text as a whole is neither JSON nor YAML."""
    if whole[0] in "[{":
        with suppress(LtbiasError):
            return syntax.parse_json(whole, source)
    elif re.match(r'["“][^\n"”]{1,500}["”]\s*:', whole):  # its braces were left behind
        with suppress(LtbiasError):
            inside, end = syntax.parse_near_json(f"{{{whole}\n}}", source)
            return inside if end >= len(whole) else None
    elif ":" in text and all(map(_YAML_LINE.match, text.split("\n"))):
        text = text.expandtabs(2).replace("\xa0", " ")  # which editors and web pages bring in
        if documents.KNOWN_KEY.search(text) or re.search(r": &\w|\n *- phrase:", text):
            return syntax.parse_yaml(text, source)
        with suppress(LtbiasError):
            return _YAML_SIGN.search(text) and syntax.parse_yaml(text, source)
    return None


def _read_lines(draft: ImportDraft, text: str) -> None:
    if front := _FRONT_MATTER.match(text):
        draft.note("The document's front matter was left out.")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = list(_lines(draft, text))
    draft.expect(len(lines) * 9 // 10)  # leaves room for headings and comments
    outline = outline_of(draft, lines)
    kinds = {kind for _, kind in outline} - {LineKind.ASIDE}
    loose = [
        line.text for (_, kind), run in outline.items() if kind is LineKind.TEXT for line in run
    ]
    if kinds == {LineKind.TEXT} and read_snippet(draft, "\n".join(loose)):
        return
    is_ban_box = kinds == {LineKind.TEXT} and sillytavern.is_ban_box(loose)
    if is_ban_box or kinds & {LineKind.BLOCK, LineKind.TABLE} or not tables.read_table(draft, text):
        is_script = any(line.read and line.text for line in lines) or bool(_SCRIPT.search(text))
        read_outline(draft, outline, is_script=is_script, is_ban_box=is_ban_box)


def _lines(draft: ImportDraft, text: str) -> Iterator[SourceLine]:
    """A code fence or a bracketed list counts as one line. Its text is its name, in a script."""
    at, since, number = 0, 0, 1
    read: Callable[[], object]
    while found := _BLOCK.search(text, at):
        name, at = found["name"] or "", max(found.end(), found.start() + 1)
        is_known = documents.is_known(name)
        if name and not is_known and stance_of(name) not in (Stance.AVOID, Stance.LIST):
            continue
        yield from _plain_lines(text[since : found.start()], number)
        number += text.count("\n", since, found.start())
        if found["fenced"] is None:
            value, at = syntax.parse_near_json(text, draft.source, found.end())
            read = partial(documents.read_document, draft, {name: value} if name else value)
        else:
            read = partial(_read, draft, "\n" * number + found["fenced"])
        yield SourceLine(number, name if is_known or found["sign"] == "=" else "", read)
        number += text.count("\n", found.start(), at)
        since = at = at + len(re.split(r"[^\]}),; ]", text[at : at + 20])[0])
    yield from _plain_lines(text[since:], number)


def _plain_lines(text: str, first: int) -> list[SourceLine]:
    return [SourceLine(n, line) for n, line in enumerate(text.split("\n"), first) if line.strip()]
