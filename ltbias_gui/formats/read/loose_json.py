"""JSON as it is pasted from forums and source code.

JSON5 parsers take only part of this (no missing braces or commas, no curly quotes, no Python),
and lose the backslashes that mark a regular expression.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.draft import Draft, quote
from ltbias_gui.formats.read.text import MAX_DEPTH, too_deep
from ltbias_gui.profile import MAX_ENTRIES

_MAX_VALUES = 6 * MAX_ENTRIES
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_SKIP = re.compile(r"(?:[\s,;\ufeff\u200b]++|(?://|\#)[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_END = r"(?=[ \t]*(?:[,:=\]})\n\#]|//|/\*|$))"
_STRING = re.compile(
    rf"""
      "((?:[^"\\\n]++|\\.)*+)"
    | '((?:[^\\\n]|\\.)*?)'(?:{_END}|(?=[ ]+'))
    | [“”„"]((?:[^\\\n]|\\.)*?)[“”"]{_END}
    | [‘’`]((?:[^\\\n]|\\.)*?)[‘’`]{_END}
    """,
    re.VERBOSE,
)
_KEY = re.compile(r"(?:(?:export|const|let|var) +)*([\w$][\w$ .'’-]{0,200}+)(?=[:=])")
_COLON = re.compile(r"\s*(?::|=>?)\s*")
_BARE = re.compile(r"[-+−–]?[\w.]++(?:(?<=\d[eE])[-+]\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+−–]?\d+,\d+(?=[ \t]*(?:[,}\n]|$))")
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\[nrt"'/\\]""")


class Repeats(dict[str, Any]):
    """An object that names a key twice. Those are two rows, where a dict would keep one."""

    pairs: list[tuple[str, Any]]


def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeats = Repeats(plain)
    repeats.pairs = pairs
    return repeats


def pairs_of(node: dict[str, Any]) -> list[tuple[str, Any]]:
    return node.pairs if isinstance(node, Repeats) else list(node.items())


def unescape(text: str) -> str:
    """Escapes that JSON lacks, such as a pattern's \\s, stay as they are."""
    return _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'.replace("\\'", "'")), text)


class NotJsonError(LtbiasError):
    """The text is not even near JSON, as opposed to being over a limit."""


def parse_loose(draft: Draft, text: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where the text that isn't part of it begins."""
    parser = _Parser(draft, text, start)
    if parser.peek() not in _CLOSERS:
        return parser.container(None, 1), parser.at
    values = [parser.value(0)]
    while parser.peek() in ("[", "{") or (parser.peek() == "(" and text[start] == "("):
        values.append(parser.value(0))
    return (values if len(values) > 1 else values[0]), parser.at


class _Parser:
    def __init__(self, draft: Draft, text: str, start: int) -> None:
        self.draft, self.text, self.at = draft, text, start
        self.values = 0

    def peek(self) -> str:
        self.take(_SKIP)
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def fail(self, why: str) -> NotJsonError:
        line = self.text.count("\n", 0, min(self.at, len(self.text.rstrip()))) + 1
        return NotJsonError(f"{self.draft.source}, line {line}: this looks like JSON, but {why}.")

    def value(self, depth: int) -> Any:
        self.values += 1
        if self.values > _MAX_VALUES:
            self.draft.expect(self.values)
        first = self.text[self.at : self.at + 1]
        if first in _CLOSERS:
            self.at += 1
            return self.container(first, depth + 1)
        if string := self.take(_STRING):
            if self.text[self.at : self.at + 1].isalnum():
                raise self.fail("a quotation mark is missing, or there is one too many")
            text = string[string.lastindex or 0]
            return unescape(text) if "\\" in text else text
        start = self.at
        if bare := self.take(_BARE):
            word = bare[0].lower().replace("−", "-").replace("–", "-")
            if word in _WORDS:
                return _WORDS[word]
            if _NUMBER.fullmatch(word):
                with suppress(ValueError):
                    return int(word)
                return float(word)
        self.at = start
        if not first:
            raise self.fail("it ends too soon")
        excerpt = self.text[start : start + 60].partition("\n")[0]
        raise self.fail(f"{quote(excerpt)} is not a number or a text in quotes")

    def container(self, opener: str | None, depth: int) -> Any:
        """With no `opener`, the pairs of an object whose braces were left behind."""
        if depth > MAX_DEPTH:
            raise too_deep(self.draft.source)
        items: list[Any] = []
        pairs: list[tuple[str, Any]] = []
        while True:
            ahead = self.peek()
            if ahead == _CLOSERS.get(opener or "", "") or (opener is None and ahead == "}"):
                self.at += len(ahead)
                break
            key = self.take(_KEY)
            item = key[1].strip() if key else self.value(depth)
            if isinstance(item, str) and self.take(_COLON):
                if self.text.startswith(("/", "#"), self.at):
                    self.take(_SKIP)
                decimal = self.take(_DECIMAL_COMMA) if not item.isdigit() else None
                pairs.append((item, decimal[0] if decimal else self.value(depth)))
            else:
                items.append(item)
            if items and (pairs or opener is None):
                raise self.fail(f"{quote(items[0])} has no value, where its neighbours have one")
        return make_object(pairs) if pairs or (opener == "{" and not items) else items
