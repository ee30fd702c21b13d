"""How other people's files write a pattern, in our notation."""

from __future__ import annotations

import re

from ltbias_gui.text import expressions, patterns

_MAY_BE_ONE = re.compile(r"[\\(\[{*+?/^$|:_XYZ\x08]")
_WORD = r"(?:[A-Za-zÀ-я][A-Za-zÀ-я'’-]++|[I他她它])"
_SLASHED = re.compile(rf"[\[({{].*?[\])}}]|(?<![A-Za-z\d/])({_WORD}(?:/{_WORD})+)(?!/)")


def as_pattern(text: str) -> str | None:
    """None for plain text."""
    if not _MAY_BE_ONE.search(text) or text != text.strip():
        return None
    bare = re.sub(r"^(?:re|regex):(?=\S)", "", text)
    if bare != text or "\x08" in text or expressions.looks_like_regex(text):
        return as_expression(bare, ignore_case=True)
    if stem := re.fullmatch(r"(\w[\w' ]+\w)\*", text):  # "hands trembl*" has any ending
        return rf"/\b{stem[1]}\w*/i"
    if (shorter := re.sub(r"^\*,? (?=\w)", "", text)) != text:  # a gap here says nothing
        return shorter
    return patterns.offered(text) or (text if patterns.is_pattern(text) else None)


def as_expression(source: str, *, ignore_case: bool) -> str:
    source = source.replace("\x08", r"\b")  # what JSON makes of a \b with one backslash
    if expressions.is_expression(source):
        return source
    bare = source.removeprefix("(?i)")
    return f"/{bare}/i" if ignore_case or bare != source else f"/{bare}/"


def with_gaps(phrase: str) -> str:
    """A guide writes "Moreover, ..." and "a flicker of [emotion]"."""
    phrase = re.sub(r"(?<=[\w)])(?:,? ?(?:\.\.\.|…+)|,)$|^(?:\.\.\.|…+) ?(?=\w)", "", phrase)
    phrase = re.sub(r"(?<=[一-龥])(?:\.\.\.|…+)(?=[一-龥])", "*", phrase)
    gapped = re.sub(r"(?<!\S)\[[^\W\d][^\[\]/|]*\](?![\w(])", "*", phrase).removeprefix("* ")
    return gapped if " " in gapped and re.search(r"\w", gapped) else phrase


def alternatives(text: str) -> list[str]:
    """`glint / gleam` is two phrases; `jaw sets / locks` and `his/her eyes` are one pattern."""
    if "/" not in text or re.search(r"^/|[\\:<|]|//|and/or", text):
        return [text]
    text = _SLASHED.sub(lambda m: f"({m[1].replace('/', '|')})" if m[1] else m[0], text)
    parts = re.split(r" / (?![^\[\]()]*[\])])", text)
    lengths = [len(part.split()) for part in parts]
    if set(lengths[1:-1]) - {1} or min(lengths) > 1 or max(lengths) == 1 or parts[0] in parts[1]:
        return parts
    start, _, parts[0] = parts[0].rpartition(" ")
    parts[-1], _, end = parts[-1].partition(" ")
    return [f"{start} ({'|'.join(parts)}) {end}".strip()]
