"""Regular expressions from users and their files, written `/like this/i`, under a time limit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from ltbias_gui.errors import LtbiasError

if TYPE_CHECKING:
    import regex

TOO_SLOW = "is too slow: on some texts it would hold the reply up. Avoid a repeat inside a repeat"

_WRITTEN = re.compile(r"/(?P<source>.+)/(?P<flags>[dgimsuvy]*)", re.DOTALL)
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
"""`regex` has the same."""
_MOST_REPEATS = 10_000
_SECONDS = 0.1
_SECONDS_PER_CHARACTER = 1e-5
_PROBE_LENGTH = 400
_ATOM = r"(?:\\[pP]\{\w+\}|\\.|\[(?:\\.|[^\]\\])*\]|[^\\()|])"
_REPEATED_REPEAT = rf"(?<!\\)\((?:\?:)?{_ATOM}[+*]\??(?:{_ATOM}[?*])*\)[+*]"
"""`(a+)+` and `(\\w+\\s?)+`. Our engine may survive these, but a server's would not."""
_SIGN = r"""(?x)
    \\[bBdDsSwW.?+()\[\]|^$]                              # \b, \w, \.
    | \(\?(?:[:=!]|<[=!]|[aims]+[):])                         # (?:, (?i)
    | (?<!\.)\.\+ | (?<!\.)\.\*[?a-z(] | [ ]\.\*              # .* but not the end of *an action.*
    | \[\^ | \[[^\]\[]*(?:a-z|A-Z|0-9) | \[[A-Z][a-z]\][a-z]  # [^,], [a-z], [Ss]mirk
    | [.\])]\{\d+\} | \{\d+,\d*\}                             # .{0,20}
    | \|[^()|]*\)[?*+] | \w\(\w+\)\? | [a-z]s\?[ ][a-z(]      # (a|b)?, glint(ed)?, eyes? glint
    | ^\^[a-zA-Z(] | [a-z)]\$$ | ^/.+/[gimsu]*$               # ^Oh, end$, /word/i
    | ^[\w' ]+(?:\|[\w' ]+)+$                                 # glint|gleam
    """
_SPELLED_OUT = (
    (r"\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)|\(\?[a-z]+\)|\\[bB]|(?<![\[\\])[\^$]", ""),
    (r"\(\?(?:[a-z]*:|P?<\w+>)", "("),
    (
        r"(?:\\[wS]|(?<!\\)\.|\[\^[^\]]*\]|\[[^\]]*(?:a-z|\\w)[^\]]*\])(?:[+*]|\{[\d,]+\})",
        "something",
    ),
    (r"\\s", " "),
    (r"\\d", "7"),
    (r"\\n", "\n"),
    (r"(?<!\\)\[(\\?.)[^\]]*\]", r"\1"),
    (r"(?<!\\)(?:[?*+]|\{[\d,]+\})", ""),
)
"""Rough steps from an expression to text with only (a|b) left in it."""


def is_expression(text: str) -> bool:
    return bool(_WRITTEN.fullmatch(text.strip()))


def looks_like_regex(text: str) -> bool:
    """Whether it uses the signs of a regular expression, with or without the slashes."""
    return bool(re.search(_SIGN, text.strip()[:5000]))


def compile_expression(text: str) -> regex.Pattern[str]:
    """Raises with the end of a sentence whose subject is the pattern."""
    import regex  # noqa: PLC0415 (heavy)

    written = _WRITTEN.fullmatch(text.strip())
    if written is None:
        raise LtbiasError("is not written between slashes")
    source = written["source"]
    # The engine writes repeats out, and those of groups multiply.
    of_groups = math.prod(int(n) or 1 for n in re.findall(r"\)\{(\d{1,9})", source))
    of_letters = max(map(int, re.findall(r"(?<![)\\upPx])\{(\d{1,12})", source)), default=1)
    if of_groups * max(of_letters, 1) > _MOST_REPEATS:
        raise LtbiasError(f"repeats something more than {_MOST_REPEATS:,} times")
    flags = sum(flag for letter, flag in _FLAGS.items() if letter in written["flags"])
    try:
        return regex.compile(source, flags)
    except regex.error as error:
        raise LtbiasError(f"is not a valid regular expression: {error}") from None
    except (RecursionError, OverflowError, ValueError, KeyError):
        raise LtbiasError("is not a valid regular expression") from None


def search(
    expression: regex.Pattern[str], text: str, start: int = 0, *, partial: bool = False
) -> list[regex.Match[str]]:
    """Raises `TimeoutError`. With `partial`, the last match may be one that the text cuts off."""
    seconds = _SECONDS + _SECONDS_PER_CHARACTER * (len(text) - start)
    found = expression.finditer(text, start, partial=partial, timeout=seconds)
    return [match for match in found if match[0]]


def is_slow(expression: regex.Pattern[str]) -> bool:
    """Tried on long runs of its own letters and words, which is where backtracking explodes."""
    if re.search(_REPEATED_REPEAT, expression.pattern):
        return True
    own = dict.fromkeys(re.findall(r"(?<!\\)\w+", expression.pattern))
    runs = dict.fromkeys(("a", "a ", "1", " ", *(r for w in own for r in (w[0], w, w + " "))))
    try:
        for run in islice(runs, 20):
            probe = run * (_PROBE_LENGTH // len(run)) + "\0"
            search(expression, probe)
            search(expression, probe, partial=True)
    except TimeoutError:
        return True
    return False


def examples(expression: regex.Pattern[str]) -> Iterator[str]:
    """Guesses at what it matches, each checked against it. There may be none."""
    rough = expression.pattern
    for sign, spelled in _SPELLED_OUT:
        rough = re.sub(sign, spelled, rough)
    for turn in range(4):
        guess = f"({rough})"
        while group := re.search(r"(?<!\\)\(((?:\\.|[^()\\])*)\)", guess):
            choices = re.split(r"(?<!\\)\|", group[1])
            guess = guess[: group.start()] + choices[turn % len(choices)] + guess[group.end() :]
        try:
            yield from (match[0] for match in search(expression, re.sub(r"\\(.)", r"\1", guess)))
        except TimeoutError:
            return
