"""Where every reader puts its rows, so that limits, numbers and notes work alike for all."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.headings import heading_bias, is_allowed_list
from ltbias_gui.formats.read.numbers import as_bias, explain, to_ids, to_number, work_out
from ltbias_gui.formats.read.reading import Numbers, Reading, ReadList
from ltbias_gui.profile import BAN, FORCE, MAX_ENTRIES, MAX_TEXT, Entry, Mode

Place = int | str
"""A line number, or a place in words."""

_PLACES_SHOWN = 4
_HARD_SPACE = re.compile("[\xa0\u202f]")
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u200b\u200e\u200f\ufeff\ufffd]|â€|Ã[\xa0-\xbf]"
)
_MACRO = re.compile(r"\{\{[^{}]+\}\}")
_PATTERN = re.compile(
    r"^(?:re|regex):\S|\(\?(?:[imsx]+\)|[:=!]|<[=!])|\\[bswdSWD](?![a-z]{2})|\\b\w+\\b|\[\^.|\[a-z"
    r"|[\])\w.]\{\d+,\d*\}|[^.]\.[*+]\??[ \w]|\([^()|]*\|[^()]*\)|\][*+?]|^/.+/[gimsu]{1,5}$"
    r"|^\^\w|\w\)\?[ \w]|\x08"
)
_MAY_BE_SPECIAL = re.compile(r"[\\(\[{*+/^:\x08]")
_PATTERNS = "Regular expressions can't be biased, so these are switched off"


@dataclass(slots=True)
class _Row:
    text: str
    place: Place
    bias: float | None
    number: float | None
    details: dict[str, Any]


@dataclass
class Draft:
    source: str
    bias: float
    numbers: Numbers | None = None
    kind: str = ""
    model: str = ""
    named: Numbers | None = None
    """What the file's headings call its numbers."""
    answered: Numbers | None = None
    """Set by a reader that applied the user's answer itself, so that it can be changed."""
    why_empty: str = "It holds no words or phrases."
    size: int = 0
    _lists: list[tuple[str, list[_Row]]] = field(default_factory=lambda: [("", [])])
    _notes: dict[str, list[str]] = field(default_factory=dict)
    _patterns: int = 0
    _heading_bias: float | None = None
    _allowed: bool = False

    def begin(self, name: str, kind: str = "") -> None:
        """Start a list. The first `kind` that anyone gives names the file's format."""
        self._lists.append((name.encode(errors="replace").decode(), []))
        self.kind = self.kind or kind
        self._heading_bias, self._allowed = heading_bias(name), is_allowed_list(name)

    def refusal(self, place: Place, cause: str) -> LtbiasError:
        return LtbiasError(f"{self.source}, {_named(place)}: {cause}")

    def note(self, what: str, place: Place | None = None, text: str = "") -> None:
        """Notes with the same words become one, which lists the places."""
        places = self._notes.setdefault(what, [])
        if place is not None:
            places.append(f"{_named(place)} ({quote(text)})" if text else _named(place))

    def expect(self, rows: int) -> None:
        """Refuse an oversized list before any time goes into its rows."""
        if self.size + rows > MAX_ENTRIES:
            raise LtbiasError(
                f"{self.source} has more than the limit of {MAX_ENTRIES:,} entries. Split it up."
            )

    def value(self, written: object, place: Place) -> float:
        if (number := to_number(written)) is None:
            raise self.refusal(place, f"{quote(written)} stands where a number should.")
        return number

    def add(
        self,
        text: str,
        place: Place,
        bias: float | None = None,
        number: float | None = None,
        **details: Any,
    ) -> None:
        """One row as it is. `bias` is known to be one; `number` waits for its meaning."""
        if not text or (text.isspace() and details.get("mode", Mode.WORD) is Mode.WORD):
            self.note("Rows without text were left out", place)
        elif len(text) > MAX_TEXT and "ids" not in details:
            self.note(f"Rows longer than {MAX_TEXT} characters were left out", place, text)
        else:
            self.expect(1)
            self.size += 1
            if "{{" in text and _MACRO.search(text):
                self.note("Macros are kept as text, and ltbias does not fill them in", place, text)
            if number is None and self._heading_bias is not None and bias is None:
                bias = self._heading_bias
                self.note("Rows without a value took the number in their heading.")
            elif number is None and self._allowed and bias is None:
                details["enabled"] = False
                self.note("Words under a heading that allows them are switched off", place, text)
            if _UNSEEN.search(text):
                self.note("These hold invisible or garbled characters, so check them", place, text)
            self._lists[-1][1].append(_Row(text, place, bias, number, details))

    def add_ids(
        self, ids: tuple[int, ...], place: Place, bias: float | None, **details: Any
    ) -> None:
        details["sequence"] = details.get("sequence", False) and len(ids) > 1
        self.add(str(list(ids)), place, bias, mode=Mode.IDS, ids=ids, **details)

    def add_phrase(
        self,
        text: str,
        place: Place,
        bias: float | None = None,
        number: float | None = None,
        **details: Any,
    ) -> None:
        """A word or phrase. Spaces at its edge make it exact, and a pattern is switched off."""
        if _MAY_BE_SPECIAL.search(text) and _PATTERN.search(text[:MAX_TEXT]):
            self.add_pattern(text, place, bias, number)
            return
        if not text.isascii():  # as web pages and Macs write it, but no model does
            text = unicodedata.normalize(
                "NFC", _HARD_SPACE.sub(" ", text) if text.strip() else text
            )
        if text != text.strip():
            details["mode"] = Mode.EXACT
        self.add(text, place, bias, number, **details)

    def add_typed(
        self,
        text: str,
        place: Place,
        bias: float | None = None,
        number: float | None = None,
        **details: Any,
    ) -> None:
        """A phrase, or a token in the notation that frontends share: {Elara} or [558]."""
        if text[:1] == "[" and (ids := to_ids(text)):
            self.add_ids(ids, place, bias if number is None else number, **details)
        elif text[:1] == "{" and re.fullmatch(r"\{[^{}]+\}", text):
            self.add(text[1:-1], place, bias, number, mode=Mode.EXACT, **details)
        else:
            self.add_phrase(text, place, bias, number, **details)

    def add_pattern(
        self, text: str, place: Place, bias: float | None = None, number: float | None = None
    ) -> None:
        before = self.size
        self.add(text, place, bias, number, enabled=False, note="A regular expression")
        if self.size > before:
            self._patterns += 1
            self.note(_PATTERNS, place, text)

    def finish(self) -> Reading:
        if self.size and self._patterns == self.size:
            raise LtbiasError(
                f"{self.source} holds only regular expressions, at {self._notes[_PATTERNS][0]}. "
                "A bias needs words: write out the phrases that the patterns stand for."
            )
        values = [row.number for _, rows in self._lists for row in rows if row.number is not None]
        meaning, question = self.answered, ""
        if values:
            meaning, sure = (self.numbers, True) if self.numbers else work_out(values, self.named)
            explained = explain(meaning, values, self.bias)
            if meaning is not Numbers.BIAS or max(values) > 0:
                self.note(explained)
            if not sure:
                question = f"What do the numbers beside the phrases mean? {explained}"
        lists = tuple(
            ReadList(name, tuple([self._entry(row, meaning) for row in rows]))
            for name, rows in self._lists
            if rows
        )
        notes = [] if lists else [f"{self.source} has no entries. {self.why_empty}"]
        notes += [_sentence(what, places) for what, places in self._notes.items()]
        model = self.model.encode(errors="replace").decode()
        return Reading(self.kind or "List", lists, tuple(notes), meaning, question, model=model)

    def _entry(self, row: _Row, meaning: Numbers | None) -> Entry:
        bias = self.bias if row.bias is None else row.bias
        if meaning and row.number is not None:
            if meaning is Numbers.MULTIPLIER and -math.inf < row.number < 0:
                raise self.refusal(row.place, f"{row.number:g} can't be a multiplier.")
            bias = as_bias(row.number, meaning, self.bias)
        if not BAN <= bias <= FORCE:
            if bias != -math.inf:
                self.note("Biases beyond −100 or 100 were set to that limit", row.place, row.text)
            bias = max(BAN, min(bias, FORCE))
        try:
            return Entry(row.text, bias + 0.0, **row.details)  # adding turns -0.0 into 0.0
        except LtbiasError as error:
            raise self.refusal(row.place, str(error)) from error


def quote(value: object) -> str:
    """A short, printable excerpt for a message."""
    text = "nothing" if value is None else str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:40])
    return f"“{shown}{'…' if len(text) > 40 else ''}”"


def _named(place: Place) -> str:
    return f"line {place}" if isinstance(place, int) else place.encode(errors="replace").decode()


def _sentence(what: str, places: list[str]) -> str:
    if not places:
        return what
    more = len(places) - _PLACES_SHOWN
    return f"{what}: {', '.join(places[:_PLACES_SHOWN])}{f' and {more:,} more' * (more > 0)}."
