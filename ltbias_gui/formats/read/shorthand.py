"""How other people's files write a pattern, in our notation."""

from __future__ import annotations

import re

from ltbias_gui.text import expressions, patterns

_MARKED = re.compile(r"(?:re|regex):(\S.*)")
_MAY_BE_ONE = re.compile(r"[\\(\[{*+?/^$|:_XYZ\x08]")


def as_pattern(text: str) -> str | None:
    """None for plain text."""
    if not _MAY_BE_ONE.search(text) or text != text.strip():
        return None
    if marked := _MARKED.fullmatch(text):
        return as_expression(marked[1], ignore_case=True)
    if "\x08" in text or expressions.looks_like_regex(text):
        return as_expression(text, ignore_case=True)
    return patterns.offered(text) or (text if patterns.is_pattern(text) else None)


def as_expression(source: str, *, ignore_case: bool) -> str:
    source = source.replace("\x08", r"\b")  # what JSON makes of a \b with one backslash
    if expressions.is_expression(source):
        return source
    bare = source.removeprefix("(?i)")
    return f"/{bare}/i" if ignore_case or bare != source else f"/{bare}/"


def without_wildcards(text: str) -> str:
    """A gap at the start says nothing, and "hands trembl*" stands for any ending."""
    if stem := re.fullmatch(r"(\w[\w' ]+\w)\*", text):
        return rf"/\b{stem[1]}\w*/i"
    return re.sub(r"^\*,? (?=\w)", "", text)
