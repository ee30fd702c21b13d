"""A regular expression for the extension.

JavaScript can't stop an expression that runs too long, and reads `\\b` and `\\w` otherwise. So it
gets the choices and repeats as a tree, which marks-expressions.js follows while counting its
steps. Only the runs of single characters between them are left to JavaScript's own engine.
"""

from __future__ import annotations

import re
from typing import Any

import regex

from ltbias_gui.errors import LtbiasError
from ltbias_gui.text.cast import MACRO

Parts = list[Any]
"""One after the other: a string in JavaScript's syntax, or a list that begins with its kind."""

_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}"
_SETS = {"w": _WORD, "d": r"\p{Nd}", "s": r"\p{White_Space}"}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v", "a": "\a"}
_ENDS_WORD = rf"(?<=[{_WORD}])(?![{_WORD}])"
_BEGINS_WORD = rf"(?<![{_WORD}])(?=[{_WORD}])"
_PLACES = {
    r"\b": f"(?={_ENDS_WORD}|{_BEGINS_WORD})",
    r"\B": f"(?!{_ENDS_WORD}|{_BEGINS_WORD})",
    r"\A": "^",
    r"\Z": "$",
}
_ESCAPE = r"\\(?:[pP]\{[^}]*\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_PIECE = re.compile(
    rf"""{MACRO.pattern} | {_ESCAPE} | \[\^?\]?(?:\\.|[^\]\\])*\]
    | \(\?(?:P?<\w+>|<?[=!]|.) | (?:[*+?]|\{{(?:\d+|\d*,\d*)\}})[?+]? | .""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_REPEAT = re.compile(r"(?:([*+?])|\{(?=[\d,])(\d*)(,?)(\d*)\})([?+]?)")
_FLAGS_FIRST = re.compile(r"\A(?:\(\?[imsu]+\))+")
_FUZZY = re.compile(r"\{(?:\d+<=?)?[eids](?:<=?\d+)?[,}]")


def tree_of(expression: regex.Pattern[str]) -> dict[str, Any]:
    """Raises with the end of a sentence whose subject is the pattern."""
    source = _FLAGS_FIRST.sub("", expression.pattern)
    if fuzzy := _FUZZY.search(source):
        raise _unknown(fuzzy[0])
    try:
        parts = _Parser(source, expression.flags).choices()
    except RecursionError:
        raise LtbiasError("has too many brackets inside each other") from None
    ignore_case = bool(expression.flags & regex.IGNORECASE)
    return {"parts": parts, "opening": _opening(parts), "ignoreCase": ignore_case}


class _Parser:
    def __init__(self, source: str, flags: int) -> None:
        self._pieces = [piece[0] for piece in _PIECE.finditer(source)][::-1]
        self._groups = 0
        self._is_referred_to = any(re.fullmatch(r"\\[1-9]", piece) for piece in self._pieces)
        by_line = flags & regex.MULTILINE
        self._signs = _PLACES | {
            ".": "[^]" if flags & regex.DOTALL else r"[^\n]",
            "^": r"(?<![^\n])" if by_line else "^",
            "$": r"(?![^\n])" if by_line else r"(?=\n?$)",
        }

    def choices(self) -> Parts:
        """Up to the closing bracket, or the end."""
        branches: list[list[Parts]] = [[]]
        while self._pieces and (piece := self._pieces.pop()) != ")":
            if piece == "|":
                branches.append([])
            elif (repeat := _REPEAT.fullmatch(piece)) and branches[-1]:
                branches[-1][-1] = _repeated(branches[-1][-1], repeat)
            else:
                branches[-1].append(self._group(piece) if piece[0] == "(" else self._single(piece))
        joined = [_joined(branch) for branch in branches]
        return joined[0] if len(joined) == 1 else [["or", *joined]]

    def _group(self, opening: str) -> Parts:
        if re.fullmatch(r"\((?:\?P?<\w+>)?", opening):
            number = self._groups = self._groups + 1
            inner = self.choices()
            return [["group", number, inner]] if self._is_referred_to else inner
        if opening not in ("(?:", "(?>", "(?=", "(?!", "(?<=", "(?<!"):
            raise _unknown(opening)
        inner = self.choices()
        if opening in ("(?:", "(?>"):
            return inner if opening == "(?:" else [["once", inner]]
        if (plain := _plain(inner)) is not None:
            return [f"{opening}{plain})"]
        return [["behind" if "<" in opening else "ahead", "=" in opening, inner]]

    def _single(self, piece: str) -> Parts:
        if piece in self._signs:
            return [self._signs[piece]]
        if MACRO.fullmatch(piece):
            return [piece]
        if re.fullmatch(r"\\[1-9]", piece):
            return [["again", int(piece[1])]]
        if piece[0] == "[" and len(piece) > 1:
            return [_class(piece)]
        return [_set(piece) or _character(piece)]


def _repeated(parts: Parts, repeat: re.Match[str]) -> Parts:
    sign, least, comma, most, manner = repeat.groups()
    if sign:
        counts = [int(sign == "+"), 1 if sign == "?" else None]
    else:
        counts = [int(least or 0), int(most) if most else None if comma else int(least)]
    repeated = [["repeat", *counts, manner == "?", parts]]
    return [["once", repeated]] if manner == "+" else repeated


def _joined(items: list[Parts]) -> Parts:
    parts: Parts = []
    for part in (part for item in items for part in item):
        if parts and isinstance(part, str) and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    return parts


def _plain(parts: Parts) -> str | None:
    """As one string, if it is no more than a choice of runs."""
    branches = parts[0][1:] if len(parts) == 1 and parts[0][0:1] == ["or"] else [parts]
    runs_only = all(isinstance(part, str) for branch in branches for part in branch)
    return "|".join(map("".join, branches)) if runs_only else None


def _opening(parts: Parts) -> str:
    """What every match begins with. It has no repeat, so JavaScript's engine may look for it."""
    run = parts[0] if parts and isinstance(parts[0], str) else ""
    match parts[bool(run) :]:
        case [["or", *branches], *_]:
            return f"{run}(?:{'|'.join(map(_opening, branches))})"
        case [["group", _, inner], *_] | [["once", inner], *_]:
            return run + _opening(inner)
        case [["repeat", least, _, _, inner], *_] if least:
            return run + _opening(inner)
    return run


def _class(piece: str) -> str:
    """As a look ahead, since JavaScript can't put a class such as `\\W` inside another."""
    if "[:" in piece[1:]:
        raise _unknown(piece)
    is_negated = piece[1] == "^"
    letters, sets = "", []
    for first, last in _MEMBER.findall(piece[1 + is_negated : -1]):
        members = [first, "-", last] if last and (_set(first) or _set(last)) else []
        if last and not members:
            letters += f"{_character(first)}-{_character(last)}"
        for member in members or ([] if last else [first]):
            if found := _set(member):
                sets.append(found)
            else:
                letters += _character(member)
    if not sets:
        return f"[^{letters}]" if is_negated else f"[{letters}]"
    return f"(?{'!' if is_negated else '='}{'|'.join([*sets, f'[{letters}]'])})[^]"


def _set(piece: str) -> str:
    """For `\\w`, `\\p{Han}` and the like; empty for anything else."""
    letter = piece[1:2] if piece[0] == "\\" else ""
    if letter.lower() in _SETS:
        return f"[^{_SETS[letter.lower()]}]" if letter.isupper() else f"[{_SETS[letter]}]"
    if letter in ("p", "P") and len(piece) > 2:
        name = piece[3:-1]
        is_script = len(name) > 2 and "=" not in name and _is_script(name)
        return f"\\{letter}{{{'Script=' if is_script else ''}{name}}}"
    return ""


def _is_script(name: str) -> bool:
    try:
        return bool(regex.compile(rf"\p{{Script={name}}}"))
    except regex.error:
        return False


def _character(piece: str) -> str:
    if len(piece) > 2:
        piece = chr(int(piece[2:], 16))
    elif len(piece) == 2:
        if piece[1].isascii() and piece[1].isalnum() and piece[1] not in _CONTROLS:
            raise _unknown(piece)
        piece = _CONTROLS.get(piece[1], piece[1])
    return piece if piece.isalnum() or piece == " " else f"\\u{{{ord(piece):x}}}"


def _unknown(sign: str) -> LtbiasError:
    return LtbiasError(f"uses “{sign}”, which the extension can't run")
