"""A text as the matcher reads it: words and single marks, in any case."""

from __future__ import annotations

import re
from itertools import accumulate

import regex

from ltbias_gui.text.kinds import SINGLY, kind_of
from ltbias_gui.text.words import fold

_LETTER = rf"(?:(?![{SINGLY}])[\p{{L}}\p{{M}}\p{{N}}])"
_ENDING = rf"'(?:s|d|ll|re|ve|m)(?!{_LETTER})"
_ELISION = rf"(?:[cdjlmnst]|(?:jus|lors|puis)?qu|un|(?:a|da|de|ne|su)ll)'(?={_LETTER}{{2}}|[ayà])"
_COMMONEST = r'[a-z]+(?=[ ,.\n])|[,."]'
UNIT = (
    rf"({_COMMONEST}|\{{\{{(?:char|user)\}}\}}|{_ENDING}|{_ELISION}"
    rf"|{_LETTER}+(?:(?!{_ENDING})'{_LETTER}+)*|\S)"
)
"""So "Elara's" holds "Elara" and "l'amour" holds "amour", but "won't" doesn't hold "won"."""
LOOK_BACK = 8
"""The units before a phrase that can bear on it."""

_UNIT = regex.compile(UNIT)
_ASCII_UNIT = re.compile(UNIT.replace(_LETTER, "[a-z0-9]"))
"""Twice as quick, for a text with nothing but ASCII, dashes, quotation marks and the like."""
_OTHER = re.compile(r"[^\0\t\n\r -~\u2010-\u2027]")
_UNFINISHED = regex.compile(rf"(?:{_LETTER}|')+\Z", regex.REVERSE)
_LONGEST_WORD = 100


class Units:
    """Unless the text is `final`, the word that is still being written is left out."""

    def __init__(self, text: str, *, final: bool = True) -> None:
        self._text, self.final = text, final
        folded = fold(text).replace("ς", "σ")
        last = None if final else _UNFINISHED.match(folded, max(0, len(text) - _LONGEST_WORD))
        self.unfinished = last[0] if last else ""
        unit = _UNIT if _OTHER.search(folded) else _ASCII_UNIT
        pieces = unit.split(folded[: len(folded) - len(self.unfinished)])
        self.words: list[str] = pieces[1::2]
        self.spaces: list[str] = pieces[::2]
        """The white space before each word, and after the last."""
        self._places = list(accumulate(map(len, pieces)))
        self._kinds = [""] * len(self.words)

    def start(self, index: int) -> int:
        return self._places[2 * index]

    def end(self, index: int) -> int:
        return self._places[2 * index + 1]

    def written(self, index: int) -> str:
        return self._text[self.start(index) : self.end(index)]

    def kind(self, index: int) -> str:
        return kind_of(self.words[index], self._text[self._places[2 * index]].isupper())

    def between(self, first: int, last: int) -> str:
        """The kinds of the units from `first` up to `last`, with the line breaks around them.
        Where there is nothing but a space, it is a space."""
        spaces, kinds = self.spaces, self._kinds
        if first == last:
            return _breaks(spaces[last]) or (spaces[last] and " ")
        for index in range(first, last):
            if not kinds[index]:
                kinds[index] = _breaks(spaces[index]) + self.kind(index)
        return "".join(kinds[first:last]) + _breaks(spaces[last])

    def before(self, index: int) -> str:
        """The kinds that lead up to a unit. A text begins with a line break."""
        kinds = self.between(max(0, index - LOOK_BACK), index).strip(" ")
        return f"\n{kinds}" if index < LOOK_BACK else kinds


def spelling(text: str) -> str:
    """Equal for two texts that differ only in case and spaces."""
    return " ".join(Units(text).words)


def _breaks(space: str) -> str:
    return "\n" * space.count("\n", 0, 8) if "\n" in space else ""
