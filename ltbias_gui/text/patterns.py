"""Patterns: `(down|up) [his/her] spine`, `smirk(s)`, `whit(*)`, `not *, but`, `/\\bozone/i`."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import MAX_TEXT
from ltbias_gui.text import english, expressions
from ltbias_gui.text.words import UNSPACED_LETTERS, WORD, is_unspaced, words_of

if TYPE_CHECKING:
    import regex

MAX_PHRASES = 1000
MAX_LENGTH = 5000
MOST_GAP_WORDS = 5

GAP = (
    rf"(?<!\S)\*(?![^\s,;:.!?—–…-])"
    rf"|(?<=[{UNSPACED_LETTERS}，、])\*(?=[{UNSPACED_LETTERS}，、])"
)
"""A lone star. One that touches a word is the mark of an *action*."""
ANY_ENDING = "(*)"
_STEM = re.compile(r"(?<=[^\W\d_])\(\*\)")

_GROUP = r"""(?x)
    \( (?P<round>[^()]*[|/][^()]*) \)
    | (?<!\{) \{ (?P<curly>[^{}]*[|/][^{}]*) \} (?!\})
    | \[ (?P<square>[^\[\]]*[|/][^\[\]]*) \]
    | (?<=[^\W\d_]) \( (?P<ending>'?[a-zà-ÿа-яё]{1,5}) \)"""
_SHORT = 30
_EXAMPLES = 4
_FILLERS = ("anger", "a quiet word", "fear", "the old days")
_MOST_WORDS_HIT = 1 / 3
_IN_MOST_PARAGRAPHS = 100
"""Uses of a word in 10,000."""
_PLAIN_PROSE = (
    "Tom left the bakery at six, and it was already dark. He had 2 loaves under one arm.\n"
    '"Did you lock up?" his sister asked from the van. She did not wait for an answer, but put '
    "it in gear, and they drove home along the river with the radio on. Nobody said much."
)


class Pattern(NamedTuple):
    text: str
    phrases: tuple[str, ...] = ()
    """With the choices written out and the gaps left in. Empty for a regular expression."""
    expression: regex.Pattern[str] | None = None

    @property
    def literals(self) -> tuple[str, ...] | None:
        """All that it stands for, unless it has a gap or an open ending, or is an expression."""
        is_open = any(re.search(GAP, phrase) or ANY_ENDING in phrase for phrase in self.phrases)
        return None if self.expression or is_open else self.phrases

    @property
    def examples(self) -> tuple[str, ...]:
        """A few texts that it matches."""
        if self.expression:
            return tuple(dict.fromkeys(expressions.examples(self.expression)))[:_EXAMPLES]
        last = len(self.phrases) - 1
        spread = (self.phrases[turn * last // (_EXAMPLES - 1)] for turn in range(_EXAMPLES))
        return tuple(dict.fromkeys(_filled(phrase, turn) for turn, phrase in enumerate(spread)))

    @property
    def ignore_case(self) -> bool:
        return self.expression is None or bool(self.expression.flags & re.IGNORECASE)

    @property
    def ecmascript(self) -> str:
        """For a server that takes regular expressions. Its flag is `ignore_case`."""
        if self.expression:
            return self.expression.pattern.removeprefix("(?i)")
        return "|".join(map(_as_ecmascript, self.phrases))


def is_pattern(text: str) -> bool:
    """Whether typed text is meant as one. `parse` says so if its brackets don't pair up."""
    text = text.strip()[:MAX_LENGTH]
    if expressions.is_expression(text):
        return True
    if not any(map(str.isalnum, text)):
        return False
    # A star at the start is a bullet, or opens an *action*.
    return bool(
        any(
            WORD.search(group[0]) and len(_choices(group)) > 1
            for group in re.finditer(_GROUP, text)
        )
        or _STEM.search(text)
        or ("|" in text and ("(" in text or ")" in text))
        or (any(gap.start() for gap in re.finditer(GAP, text)) and not re.match(r"\*\S", text))
    )


@lru_cache(maxsize=4096)
def parse(text: str) -> Pattern:
    if len(text) > MAX_LENGTH:
        raise LtbiasError(f"A pattern can have at most {MAX_LENGTH:,} characters.")
    try:
        if expressions.is_expression(text):
            return Pattern(text, expression=expressions.compile_expression(text))
        return Pattern(text, _phrases(text))
    except LtbiasError as error:
        raise _refusal(text, str(error)) from None


@lru_cache(maxsize=4096)
def check(text: str) -> Pattern:
    """`parse`, also refusing one that matches nearly everything or is too slow."""
    pattern = parse(text)
    if not pattern.expression:
        if any(map(_is_mostly_gap, pattern.phrases)):
            raise _refusal(text, "matches nearly everything. Give it more words beside the gap")
        return pattern
    if expressions.is_slow(pattern.expression):
        raise _refusal(text, expressions.TOO_SLOW)
    try:
        spans = [match.span() for match in expressions.search(pattern.expression, _PLAIN_PROSE)]
    except TimeoutError:
        raise _refusal(text, expressions.TOO_SLOW) from None
    words = [word.span() for word in re.finditer(r"\S+\s*", _PLAIN_PROSE)]
    hit = sum(any(a < end and start < b for a, b in spans) for start, end in words)
    if hit > _MOST_WORDS_HIT * len(words) or pattern.expression.fullmatch(""):
        raise _refusal(text, "matches nearly everything, so no reply could be written")
    return pattern


def expand(text: str) -> list[str]:
    """A pattern's phrases, once each and in order. Any other text stands for itself."""
    return list(parse(text).phrases or [text]) if is_pattern(text) else [text]


def title(text: str) -> str:
    """A long pattern by its first wording, as in "shiver down (+14 more)"; any other text whole."""
    if len(text) > _SHORT and is_pattern(text):
        with suppress(LtbiasError):
            first, *others = expand(text)
            return f"{first} (+{len(others):,} more)" if others else text
    return text


def _is_mostly_gap(phrase: str) -> bool:
    """As "*, *" and "the *" are."""
    if not re.search(GAP, phrase):
        return False
    words = words_of(phrase)
    is_lone_and_common = len(words) == 1 and english.word_rate(words[0]) > _IN_MOST_PARAGRAPHS
    return is_lone_and_common or not any(map(str.isalnum, phrase))


def _phrases(text: str) -> tuple[str, ...]:
    _check_brackets(text)
    parts: list[list[str]] = []
    total, place = 1, 0
    for group in re.finditer(_GROUP, text):
        parts += [text[place : group.start()]], _choices(group)
        total, place = total * len(parts[-1]), group.end()
        if total > MAX_PHRASES:
            raise LtbiasError(f"makes more than {MAX_PHRASES:,} phrases. Split it up")
    parts.append([text[place:]])
    if any("|" in between for (between,) in parts[::2]):
        raise LtbiasError("has a “|” outside the brackets. Write choices as (eye|eyes)")
    written = (re.sub(" +", " ", "".join(chosen)).strip() for chosen in product(*parts))
    phrases = tuple(filter(None, dict.fromkeys(written)))
    if not phrases:
        raise LtbiasError("has no words")
    if max(map(len, phrases)) > MAX_TEXT:
        raise LtbiasError(f"makes a phrase longer than {MAX_TEXT} characters")
    return phrases


def _choices(group: re.Match[str]) -> list[str]:
    """Spaces on both sides of a bar are layout: "(eye | eyes)". On one side they are text."""
    if group["ending"]:
        return ["", group["ending"]]
    inner = group[0][1:-1]
    if "|" in inner:
        return list(dict.fromkeys(re.sub(r" +\| +", "|", inner).split("|")))
    choices = [choice.strip() for choice in inner.split("/")]
    return list(dict.fromkeys(choices)) if all(choices) else [group[0]]  # [/INST] is no choice


def _check_brackets(text: str) -> None:
    opened = 0
    for place, character in enumerate(text, 1):
        if character == "(":
            if opened:
                raise LtbiasError(
                    f"opens a bracket inside another, at character {place}. "
                    "Close the first one, or write two patterns"
                )
            opened = place
        elif character == ")":
            if not opened:
                raise LtbiasError(f"has a “)” at character {place} that nothing opens")
            opened = 0
    if opened:
        raise LtbiasError(f"has a “(” at character {opened} that is never closed")


def _filled(phrase: str, turn: int) -> str:
    first, *rest = re.split(GAP, phrase.replace(ANY_ENDING, ""))
    fillers = ("某某",) if is_unspaced(phrase) else _FILLERS
    return first + "".join(fillers[(turn + n) % len(fillers)] + part for n, part in enumerate(rest))


def _as_ecmascript(phrase: str) -> str:
    """Servers match bytes, so `\\b` is right only beside ASCII letters."""
    word = r"[^\s.!?]{1,30}"
    gap = word if is_unspaced(phrase) else f"{word}(?: {word}){{0,{MOST_GAP_WORDS - 1}}}"
    parts = (re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", part) for part in re.split(GAP, phrase))
    source = re.sub("['’]", "(?:'|’)", gap.join(parts)).replace(r"\(\*\)", r"\w*")
    return re.sub(r"\A(?=\w)|(?<=\w)\Z", r"\\b", source, flags=re.ASCII)


def _refusal(text: str, why: str) -> LtbiasError:
    shown = text if len(text) <= 60 else f"{text[:60]}…"
    return LtbiasError(f"The pattern “{shown}” {why}.")
