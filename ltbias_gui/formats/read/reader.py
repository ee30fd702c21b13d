"""Any list that people have, told by its content. `docs/import.md` has the rules."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.formats.read import documents, own_csv, sillytavern, snippets, syntax, tables
from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.headings import Stance, stance_of
from ltbias_gui.formats.read.outline import Kind, Line, read_outline, title_length
from ltbias_gui.formats.read.reading import OWN_PROFILE, Choices, Group, Reading, Row
from ltbias_gui.profile import MAX_ENTRIES, check_bias
from ltbias_gui.text.decoding import LEGACY_ENCODINGS, decode, unify_lines

_INVISIBLE = re.compile("^[\ufeff\u200b]+|[\ufeff\u200b]$", re.MULTILINE)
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
_YAML_LINE = re.compile(r"""[ \t#\]}]|$|- |---|(?:[\w.-]+(?: [\w.-]+){0,3}|"[^"]*"):(?: |$)""")
_YAML_SIGN = re.compile(
    r"""^\ +[\w"'][^:\n]{0,60}:(?:\ |$) | ^[\w .-]+:\ *[\[{] | ^\w+:\ +\S.*\n+\w+:\n\ *-
    | ^\ *-\ +(?:phrases?|text|words?|token|term|name|pattern):\ """,
    re.VERBOSE | re.MULTILINE,
)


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
    draft = Draft(source, choices or Choices())
    check_bias(draft.choices.bias)
    _refuse_at_once(text, source)
    # Its cells may look like any other format, or hold a return.
    cells = text.replace("\r\n", "\n") if "\n" in text else unify_lines(text)
    try:
        if not (own_csv.HEADER.match(cells) and tables.read_table(draft, cells.lstrip("\ufeff"))):
            _read(draft, _INVISIBLE.sub("", unify_lines(text)).rstrip("\0\x1a"))
    except RecursionError as error:  # lists inside strings inside lists
        raise syntax.too_deep(source) from error
    if (profile := draft.profile) is None:
        return draft.finish()
    rows = tuple(Row(entry, f"entry {count}") for count, entry in enumerate(profile.entries, 1))
    groups = (Group(profile.name, rows),) if rows else ()
    notes = () if rows else (f"{source} has no entries. The profile is empty.",)
    return Reading(OWN_PROFILE, groups, notes, profile=profile, model=profile.model)


def _refuse_at_once(text: str, source: str) -> None:
    if len(text) > syntax.MAX_BYTES:
        raise LtbiasError(f"{source} is larger than the limit of {syntax.MAX_BYTES // 10**6} MB.")
    if text.count(",") > 20 * MAX_ENTRIES:  # more than the wordiest format needs for a full list
        raise syntax.too_many(source)
    if (nul := text.rstrip("\0").find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise LtbiasError(f"{source}, line {line}: a NUL character is here, so this is not text.")
    if _MARKUP.match(text):
        raise LtbiasError(
            f"{source} is a web page, XML or rich text. Copy the list from it, or save it as text."
        )


def _read(draft: Draft, text: str) -> None:
    """From the strictest format to the loosest."""
    whole = text.strip()
    if not whole:
        draft.why_empty = "It is empty."
    elif (inner := _unwrapped(whole)) is not None:
        _read(draft, inner)
    elif not _read_document(draft, text):
        _read_lines(draft, sillytavern.take_macros(draft, text))


def _unwrapped(whole: str) -> str | None:
    """A list that was copied with the string or the brackets around it."""
    if re.match(r'"(?:\s*[\[{]+(?:\s|\\[nrt])*(?:\\"|\[)|\\".*\\n)|[\[{]*+\\"', whole):
        inner = whole[1:-1] if whole[0] == '"' else whole
        return found if "\n" not in whole and (found := syntax.unescape(inner)) != inner else None
    if whole[:2] in ("'[", "'{", "`[", "`{") and whole[-1] == whole[0] and '"' in whole:
        return whole[1:-1]
    if whole[0] == '"' and "[" not in whole and re.search(r'"[\s,]*\]$', whole[-50:]):
        return f"[{whole}"
    bare = re.fullmatch(r"```([^\n`]+)```|[\[{(](?=\s*[^\W\d])([^\[\]{}():\"#/]++)[\]})]", whole)
    return bare[1] or bare[2] if bare and (bare[1] or "," in whole) else None


def _read_document(draft: Draft, text: str) -> bool:
    """False if the text as a whole is neither JSON nor YAML."""
    whole, document = text.strip(), None
    if whole[0] in "[{":
        try:
            document = syntax.parse_json(whole, draft.source)
        except LtbiasError as error:
            if not isinstance(error.__cause__, json.JSONDecodeError):
                raise
            if re.match(r'\{".*\}\n+\{', whole):  # JSON Lines
                document = syntax.parse_near_json(whole, draft.source)[0]
    elif re.match(r'["“][^\n"”]{1,500}["”]\s*:', whole):  # its braces were left behind
        with suppress(LtbiasError):
            inside, end = syntax.parse_near_json(f"{{{whole}\n}}", draft.source)
            document = inside if end >= len(whole) else None
    elif ":" in text and all(map(_YAML_LINE.match, text.split("\n"))):
        is_sure = documents.KNOWN_KEY.search(text) or re.search(r": &\w", text)
        if is_sure or _YAML_SIGN.search(text):
            with suppress(*(() if is_sure else (LtbiasError,))):
                document = syntax.parse_yaml(text, draft.source)
    if isinstance(document, (list, dict)):
        other = documents.read_document(draft, document)
        sillytavern.take_macros(draft, text)
        if other and not (draft.size or draft.faults):
            raise LtbiasError(f"{draft.source} is {other}, and holds no list of phrases or ids.")
        return True
    return False


def _read_lines(draft: Draft, text: str) -> None:
    if front := _FRONT_MATTER.match(text):
        draft.note("The document's front matter was left out.")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = list(_lines(draft, text))
    if not any(line.read for line in lines):
        title = lines[: title_length(lines) or int(bool(lines) and lines[0].text[-1] == ":")]
        skipped = title[-1].number if title else 0
        rest = text.split("\n", skipped)[-1]
        if snippets.read_snippet(draft, rest) or sillytavern.read_ban_box(draft, rest, skipped + 1):
            for line in title:
                draft.note("Titles are not entries", line.number, line.text)
            return
        if not re.search(r"^[-|: ]*\|[-|: ]*--", text, re.M) and tables.read_table(draft, text):
            return
    is_script = any(line.read and line.text for line in lines) or _SCRIPT.search(text)
    read_outline(draft, lines, is_script=bool(is_script))


def _lines(draft: Draft, text: str) -> Iterator[Line]:
    """A code fence or a bracketed list counts as one line. Its text is its name, in a script."""
    at = since = 0
    number = 1
    read: Callable[[], object]
    while found := _BLOCK.search(text, at):
        name, at = found["name"] or "", max(found.end(), found.start() + 1)
        is_known = documents.is_known(name)
        if name and not is_known and stance_of(name) not in (Stance.AVOID, Stance.LIST):
            continue
        yield from _plain_lines(draft, text[since : found.start()], number)
        number += text.count("\n", since, found.start())
        if found["fenced"] is None:
            value, at = syntax.parse_near_json(text, draft.source, found.end())
            read = partial(documents.read_document, draft, {name: value} if name else value)
        else:
            read = partial(_read, draft, "\n" * number + found["fenced"])
        yield Line(number, name if is_known or found["sign"] == "=" else "", Kind.BLOCK, read=read)
        number += text.count("\n", found.start(), at)
        since = at = at + len(re.split(r"[^\]}),; ]", text[at : at + 20])[0])
    yield from _plain_lines(draft, text[since:], number)


def _plain_lines(draft: Draft, text: str, first: int) -> list[Line]:
    if text.count("\n") > MAX_ENTRIES:  # leaves room for headings and comments
        draft.expect(len(re.findall(r"^[ \t]*[^\s#/]", text, re.MULTILINE)) * 9 // 10)
    return [Line(n, line.strip()) for n, line in enumerate(text.split("\n"), first) if line.strip()]
