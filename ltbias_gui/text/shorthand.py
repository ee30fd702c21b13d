"""How people write a pattern in their own notation: `his/her`, `[name]`, X, `...`, `whit*`."""

from __future__ import annotations

import re

from ltbias_gui.errors import LtbiasError
from ltbias_gui.text import english, expressions, patterns
from ltbias_gui.text.words import UNSPACED_LETTERS, count_words, words_of

_ANY_SIGN = re.compile(r"[\\(\[{<*+?/^$|:_…～~\x08]|\.\.\.|(?<![A-Za-z])[BXYZx](?![A-Za-z])")
_UNSPACED = f"[{UNSPACED_LETTERS}，、]"
_WORD = r"(?:[A-Za-zÀ-я][A-Za-zÀ-я'’-]++|[Ia他她它])"
_SLASHED = rf"[\[({{].*?[\])}}]|(?<![A-Za-z\d/])({_WORD}(?:/{_WORD})+)(?!/)"
_LABEL = r"[^\W\d_][\w '’-]{0,30}"
_ENDING = r"(?:['’]s|-?ing|-?ed)?"
_BLANK = (
    rf"(?:\[{_LABEL}\](?!\()|(?<!\{{)\{{{_LABEL}\}}|<{_LABEL}>|_{{2,}}+)"
    rf"{_ENDING}(?![A-Za-z\d])"
)
_LETTER = rf"(?<![A-Za-z\d'’-]){{}}{_ENDING}(?![A-Za-z\d'’-])"
_DOTS = r"(?:\.{3,}|…+)"
_DOTS_AS_GAP = rf"""(?x)(?<=\s){_DOTS}(?![^\s,.])
    | (?<=\w){_DOTS}(?=,?\ ?(?:but|and|or|nor|yet|than)\b)"""
_STEM = re.compile(r"(?<=[^\W\d_]{3})\*(?![\w*])")
_EVERYDAY = 20
"""Uses of a word in 10,000: "not" and "just" pass it."""


def alternatives(text: str) -> list[str]:
    """`glint / gleam` is two phrases; `jaw sets / locks` and `his/her eyes` are one pattern."""
    if "/" not in text or re.search(r"^/|[\\:<|]|//|and/or", text):
        return [text]
    if re.fullmatch(rf"{_WORD}(?:/{_WORD})+", text):
        return text.split("/")
    text = re.sub(_SLASHED, lambda m: f"({m[1].replace('/', '|')})" if m[1] else m[0], text)
    parts = re.split(r" / (?![^\[\]()]*[\])])", text)
    lengths = [len(part.split()) for part in parts]
    if len(parts) == 2 and min(lengths) > 1 and not set(parts[0].split()) & set(parts[1].split()):
        raise LtbiasError(
            f"“{text}” may be two phrases, or one with a choice. "
            "Write them on two lines, or the choice as (jumps|ticks)."
        )
    if set(lengths[1:-1]) - {1} or min(lengths) > 1 or max(lengths) == 1 or parts[0] in parts[1]:
        return parts
    start, _, parts[0] = parts[0].rpartition(" ")
    parts[-1], _, end = parts[-1].partition(" ")
    return [f"{start} ({'|'.join(parts)}) {end}".strip()]


def resolved(text: str) -> tuple[str, bool]:
    """The phrase in our notation, and whether that is a pattern. Raises if it can't be used."""
    if not _ANY_SIGN.search(text):
        return text, False
    bare = re.sub(r"^(?:re|regex):(?=\S)", "", text)
    if bare != text or "\x08" in text or expressions.looks_like_regex(text):
        return patterns.check(as_expression(bare, ignore_case=True)).text, True
    if not re.search(r"(?<!\w)\*\w", text):  # else a star after a word closes an *action*
        text = _STEM.sub("(*)", text)
    gapped = _with_gaps(text)
    if gapped != text:
        text = _without_edges(gapped, text)
    elif re.match(r"\*,? \w[^*]*$", text):
        text = _without_edges(text, text)
    return (patterns.check(text).text, True) if patterns.is_pattern(text) else (text, False)


def as_expression(source: str, *, ignore_case: bool) -> str:
    source = source.replace("\x08", r"\b")  # what JSON makes of a \b with one backslash
    if expressions.is_expression(source):
        return source
    bare = source.removeprefix("(?i)")
    return f"/{bare}/i" if ignore_case or bare != source else f"/{bare}/"


def _with_gaps(text: str) -> str:
    """With a lone star for each placeholder. One that stands alone, as `[OOC]` does, is text."""
    gapped = re.sub(_BLANK, "\0", text)
    for letter in _placeholder_letters(text):
        gapped = re.sub(_LETTER.format(letter), "\0", gapped)
    gapped = re.sub(_DOTS_AS_GAP, " \0 ", gapped)
    gapped = re.sub(rf"(?<={_UNSPACED})(?:{_DOTS}|[～~])(?={_UNSPACED})", "\0", gapped)
    if count_words(gapped) > 1 or re.search(rf", ?{_DOTS}$", gapped):  # "Well..." is as written
        gapped = re.sub(rf"^{_DOTS} ?(?=\w)|(?<=[\w)]),? ?{_DOTS}$", " \0 ", gapped)
    if "\0" not in gapped or (gapped.count("\0") == 1 and not re.search(r"[^\W\d_]", gapped)):
        return text
    return re.sub(r" (?=[,.])", "", " ".join(re.sub(r"\0(?: *\0)*", "*", gapped).split()))


def _placeholder_letters(text: str) -> str:
    """X, Y and Z, but not in a name such as "Mr. X". A and B, or x and y, count only together."""
    pairs = [p for p in ("AB", "xy") if all(re.search(_LETTER.format(c), text) for c in p)]
    name = re.fullmatch(r"([A-Z]\w+)\.? [XYZ]", text)
    is_name = name and english.word_rate(name[1].lower()) < _EVERYDAY
    return "" if is_name else "".join(["XYZ", *pairs])


def _without_edges(gapped: str, written: str) -> str:
    """A gap at the edge says nothing, and a plain phrase goes where a pattern can't."""
    inner = re.sub(r"^(?:an? |the )?\*[,.]? ?|,? ?\*[.。]?$", "", gapped, flags=re.IGNORECASE)
    words = [word for word in words_of(inner) if english.word_rate(word) < _EVERYDAY]
    if words or count_words(inner) > 1:
        return inner
    if gapped.endswith("*.") and gapped[0] != "*":  # the shape of a whole sentence: "Not X."
        return gapped
    raise LtbiasError(
        f"“{written}” would match nearly everything. Give it more words beside the placeholder."
    )
