"""Where every reader puts its rows, so that limits, numbers and doubts work alike for all."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import numbers
from ltbias_gui.formats.read.headings import Heading, Stance
from ltbias_gui.formats.read.reading import Choices, Group, ImportRow, Numbers, Reading
from ltbias_gui.formats.read.syntax import LimitError, too_many
from ltbias_gui.profile import (
    BAN,
    DEFAULT_BIAS,
    FORCE,
    MAX_ENTRIES,
    MAX_TEXT,
    Entry,
    Mode,
    Origin,
    Profile,
)
from ltbias_gui.text import patterns, typed
from ltbias_gui.text.numerals import to_ids, to_number

Place = int | str
"""A line number, or a place under the heading, such as "row 3"."""

_PLACES_SHOWN = 4
_NO_SIGN = "has no plus sign, so it may not be a boost"
_GARBLED = re.compile("[\0-\x08\x0b-\x1f\x7f-\xa0\xad\u200b\u200e\u200f\ufeff\ufffd]|â€|Ã[\xa0-¿]")


@dataclass
class ImportDraft:
    source: str
    choices: Choices
    heading: Heading = field(default_factory=Heading)
    """The next rows go under it."""
    kind: str = ""
    model: str = ""
    profile: Profile | None = None
    named: Numbers | None = None
    """What the file's headings call its numbers."""
    commas: bool | None = None
    is_markdown: bool = False
    is_guide: bool = False
    """It is more than a plain list, so a list in it needs a heading that says what it is."""
    why_empty: str = "It holds no words or phrases."
    rows: list[tuple[Heading, ImportRow]] = field(default_factory=list)
    faults: list[LtbiasError] = field(default_factory=list)
    _notes: dict[str, dict[str, None]] = field(default_factory=dict)

    @contextmanager
    def part(self, heading: Heading, doubt: str = "") -> Iterator[None]:
        """A fault in one table or block costs only that part, as long as there is another.
        A `doubt` holds for all its rows."""
        self.heading, start = heading, len(self.rows)
        try:
            yield
        except LimitError:
            raise
        except LtbiasError as error:
            del self.rows[start:]
            self.faults.append(error)
            self.note(f"A part was left out. {error}")
        if doubt:
            self.rows[start:] = [(replace(h, doubt=doubt), row) for h, row in self.rows[start:]]

    def judged(self, heading: Heading) -> Heading:
        """With a doubt, unless its rows are plainly meant to be suppressed or boosted."""
        if heading.stance is Stance.ASIDE or (heading.stance is Stance.NONE and self.is_guide):
            return replace(heading, doubt=heading.doubt or "has no heading that says to avoid it")
        return heading

    def call(self, kind: str) -> None:
        """The first reader to name the format is right."""
        self.kind = self.kind or kind

    def _where(self, place: Place) -> str:
        parts = [f"line {place}"] if isinstance(place, int) else [self.heading.name, place]
        return ", ".join(filter(None, parts))

    def refusal(self, place: Place, cause: str) -> LtbiasError:
        return LtbiasError(f"{self.source}, {self._where(place)}: {cause}")

    def note(self, what: str, place: Place | None = None, text: str = "") -> None:
        """Notes with the same words become one, which lists the places."""
        places = self._notes.setdefault(what, {})
        if place is not None:
            places[self._where(place) + (f" ({quote(text)})" if text else "")] = None

    def expect(self, rows: int) -> None:
        """Refuse an oversized list before any time goes into its rows."""
        if len(self.rows) + rows > MAX_ENTRIES:
            raise too_many(self.source)

    def value(self, written: object, place: Place) -> float | None:
        if written in (None, ""):
            self.note("Rows without a value got the default bias", place)
            return None
        if (number := to_number(written)) is None:
            raise self.refusal(place, f"{quote(written)} stands where a number should.")
        return number

    def add(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """One row as it is. `more` has fields of the `ImportRow` and of its `Entry`."""
        is_long = len(text) > MAX_TEXT and "ids" not in more
        if is_long or not (text if "mode" in more else text.strip()):
            self.note(f"Rows without text, or over {MAX_TEXT} characters, were left out", place)
            return
        self.expect(1)
        if re.search(r"\{\{(?!char\}|user\}).*\}\}", text):
            self.note("Macros are kept as text, and ltbias does not fill them in", place, text)
        if _GARBLED.search(text):
            self.note("These hold invisible or garbled characters, so check them", place, text)
        heading, number = self.heading, more.pop("number", None)
        written, doubt = more.pop("written", ""), more.pop("doubt", "")
        if number is not None and (heading.stance is Stance.BOOST or "ids" in more):
            bias, number = number, None
        if bias is None and (heading.bias or 0) > 0 and heading.stance is not Stance.BOOST:
            doubt = doubt or _NO_SIGN
        given = (bias, heading.bias, self.choices.bias)
        bias = next((each for each in given if each is not None), DEFAULT_BIAS)
        if heading.tag:
            more["tags"] = (heading.tag, *more.get("tags", ()))
        entry, line = Entry(text, self._clamped(bias), **more), place if type(place) is int else 0
        row = ImportRow(entry, self._where(place), written, doubt, number, line)
        self.rows.append((heading, row))

    def add_ids(self, given: object, place: Place, bias: float | None = None, **more: Any) -> None:
        """One token id, or a list of them."""
        if not (ids := to_ids(given) or to_ids([given])):
            raise self.refusal(place, f"{quote(given)} is not a token id or a list of ids.")
        if len(ids) == 1 and "mode" not in more:
            more["sequence"] = False
        self.add(str(list(ids)), place, bias, **more | {"mode": Mode.IDS, "ids": ids})

    def add_literal(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """A word or phrase. Spaces at its edge make it exact."""
        more |= {"mode": Mode.EXACT} if text != text.strip() else {}
        self.add(typed.normalised(text), place, bias, **more)

    def add_typed(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """As the add box reads it. What can't be read stays as it is, unticked, to be mended."""
        try:
            meanings = typed.meanings(text) if len(text) <= MAX_TEXT else [(text, Mode.WORD)]
        except LtbiasError as error:
            self.add(text, place, bias, **more | {"doubt": _unreadable(error)})
            return
        for phrase, mode in meanings:
            is_changed = phrase != (typed.unquote(text) or text).strip("*")
            fields = more | {"written": more.get("written") or (text if is_changed else "")}
            if mode is Mode.IDS:
                self.add_ids(phrase, place, bias, **more)
            elif mode is Mode.PATTERN:
                fields |= {"origin": Origin.NONE, "inflect": typed.is_sentence_shape(phrase)}
                self.add(phrase, place, bias, mode=mode, **fields)
            else:
                self.add(
                    phrase, place, bias, **fields | ({} if mode is Mode.WORD else {"mode": mode})
                )

    def add_pattern(self, text: str, place: Place, bias: float | None, **more: Any) -> None:
        try:
            patterns.check(text)
            more |= {"mode": Mode.PATTERN, "origin": Origin.NONE}
        except LtbiasError as error:
            more["doubt"] = _unreadable(error)
        self.add(text, place, bias, **more)

    def _clamped(self, bias: float) -> float:
        if not BAN <= bias <= FORCE and bias != -math.inf:
            self.note("Biases beyond −100 or 100 were set to that limit.")
        return max(BAN, min(bias, FORCE)) + 0.0  # adding turns -0.0 into 0.0

    def finish(self) -> Reading:
        under: dict[Heading, list[ImportRow]] = {}
        for heading, row in self.rows:
            under.setdefault(heading, []).append(row)
        groups = [Group(each.name, tuple(rows), each.doubt) for each, rows in under.items()]
        sure = [row for group in groups if not group.doubt for row in group.rows]
        if self.faults and not groups:
            raise self.faults[0]
        self.heading = Heading()
        meaning, question = self._meaning([row for row in sure if not row.doubt])
        for at, (name, found, doubt) in enumerate(groups):
            meant = None if doubt else meaning
            rows = tuple(self._with_bias(row, meant) for row in found)
            groups[at] = Group(name, rows, doubt)
            for row in rows[:1] if doubt else rows:
                if why := doubt or row.doubt:
                    self.note(f"Left out, as it {why}", row.place, row.entry.text)
                elif row.written:
                    self.note("Split, trimmed or made a pattern", row.place, row.written)
        notes = [] if groups else [f"{self.source} has no entries. {self.why_empty}"]
        notes += [_sentence(what, list(places)) for what, places in self._notes.items()]
        kind, answers = self.kind or "List of phrases", (meaning, question, self.commas)
        return Reading(kind, tuple(groups), tuple(notes), *answers, "", self.profile, self.model)

    def _meaning(self, rows: list[ImportRow]) -> tuple[Numbers | None, str]:
        """What the numbers mean, and the question to ask if that isn't certain."""
        if not (values := [row.number for row in rows if row.number is not None]):
            return None, ""
        answer = self.choices.numbers
        meaning, sure = (answer, True) if answer else numbers.work_out(values, self.named)
        explained = f"The numbers were read as {meaning.label}."
        if meaning is not Numbers.BIAS or max(values) > 0:
            self.note(explained)
        sure = sure and (bool(answer) or all(numbers.as_bias(n, meaning, -1) <= 0 for n in values))
        return meaning, "" if sure else f"What do the numbers beside the phrases mean? {explained}"

    def _with_bias(self, row: ImportRow, meaning: Numbers | None) -> ImportRow:
        """A number without a sign boosts only once the user has said what it means."""
        if row.number is None:
            return row
        bias = self._clamped(numbers.as_bias(row.number, meaning, row.entry.bias))
        doubt = row.doubt or (_NO_SIGN if bias > 0 and not self.choices.numbers else "")
        return replace(row, entry=replace(row.entry, bias=bias), doubt=doubt)


def _unreadable(error: LtbiasError) -> str:
    """The parser's messages quote the text, and then say what is wrong with it."""
    return str(error).partition("” ")[2].rstrip(".") or "can't be read"


def quote(value: object) -> str:
    """A short, printable excerpt for a message."""
    text = "nothing" if value is None else str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:40])
    return f"“{shown}…”" if len(text) > 40 else f"“{shown}”"


def _sentence(what: str, places: list[str]) -> str:
    more = f" and {len(places) - _PLACES_SHOWN:,} more" if len(places) > _PLACES_SHOWN else ""
    return f"{what}: {', '.join(places[:_PLACES_SHOWN])}{more}." if places else what
