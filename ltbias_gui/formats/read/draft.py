"""Where every reader puts its rows, so that limits, numbers and doubts work alike for all."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import doubts
from ltbias_gui.formats.read.headings import Stance, heading_bias
from ltbias_gui.formats.read.numbers import as_bias, explain, to_id, to_ids, to_number, work_out
from ltbias_gui.formats.read.reading import Choices, Group, Numbers, Reading, Row
from ltbias_gui.formats.read.shorthand import as_pattern, without_wildcards
from ltbias_gui.formats.read.syntax import LimitError, too_many
from ltbias_gui.profile import BAN, FORCE, MAX_ENTRIES, MAX_TEXT, Entry, Mode, Profile
from ltbias_gui.text import patterns

Place = int | str
"""A line number, or a place in words."""

ENCOURAGED = 2.0
NO_SIGN = "has no plus sign, so it may not be a boost"

_PLACES_SHOWN = 4
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u200b\u200e\u200f\ufeff\ufffd]|â€|Ã[\xa0-\xbf]"
)


@dataclass(slots=True)
class _Row:
    text: str
    place: Place
    bias: float | None
    number: float | None
    details: dict[str, Any]
    """The entry's other fields."""
    written: str
    doubt: str
    quoted: bool


@dataclass
class _Group:
    name: str
    tag: str = ""
    stance: Stance | None = None
    """None in a named format, whose rows are never doubted."""
    doubt: str = ""
    commas: bool | None = None
    """Whether its lines were split at commas; None if none could be."""
    rows: list[_Row] = field(default_factory=list)


@dataclass
class Draft:
    source: str
    choices: Choices
    kind: str = ""
    model: str = ""
    profile: Profile | None = None
    named: Numbers | None = None
    """What the file's headings call its numbers."""
    answered: Numbers | None = None
    """Set by a reader that applied the user's answer itself, so that it can be changed."""
    is_guide: bool = False
    why_empty: str = "It holds no words or phrases."
    size: int = 0
    groups: list[_Group] = field(default_factory=lambda: [_Group("")])
    faults: list[LtbiasError] = field(default_factory=list)
    _notes: dict[str, list[str]] = field(default_factory=dict)

    def begin(
        self, name: str, tag: str = "", stance: Stance | None = None, doubt: str = ""
    ) -> None:
        self.groups.append(_Group(_sound(name), _sound(tag), stance, doubt))

    @contextmanager
    def part(self) -> Iterator[None]:
        """A fault in one table or block costs only that part, as long as there is another."""
        groups = len(self.groups)
        try:
            yield
        except LimitError:
            raise
        except LtbiasError as error:
            del self.groups[groups:]
            self.faults.append(error)
            self.note(f"A part was left out. {error}")

    def call(self, kind: str) -> None:
        """The first reader to name the format is right."""
        self.kind = self.kind or kind

    def refusal(self, place: Place, cause: str) -> LtbiasError:
        return LtbiasError(f"{self.source}, {_named(place)}: {cause}")

    def note(self, what: str, place: Place | None = None, text: str = "") -> None:
        """Notes with the same words become one, which lists the places."""
        places = self._notes.setdefault(_sound(what), [])
        if place is not None:
            places.append(f"{_named(place)} ({quote(text)})" if text else _named(place))

    def expect(self, rows: int) -> None:
        """Refuse an oversized list before any time goes into its rows."""
        if self.size + rows > MAX_ENTRIES:
            raise too_many(self.source)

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
        *,
        written: str = "",
        doubt: str = "",
        quoted: bool = False,
        **details: Any,
    ) -> None:
        """One row as it is. `bias` is known to be one; `number` waits for its meaning."""
        if not text or (text.isspace() and "mode" not in details):
            self.note("Rows without text were left out", place)
        elif len(text) > MAX_TEXT and "ids" not in details:
            self.note(f"Rows longer than {MAX_TEXT} characters were left out", place, text)
        else:
            self.expect(1)
            self.size += 1
            if "{{" in text and "}}" in text:
                self.note("Macros are kept as text, and ltbias does not fill them in", place, text)
            if _UNSEEN.search(text):
                self.note("These hold invisible or garbled characters, so check them", place, text)
            if number is not None and self.groups[-1].stance is Stance.BOOST:
                bias, number, doubt = number, None, doubt.removeprefix(NO_SIGN)
            row = _Row(text, place, bias, number, details, written, doubt, quoted)
            self.groups[-1].rows.append(row)

    def add_id(self, written: object, place: Place, bias: float | None) -> None:
        if (token := to_id(written)) is None:
            raise self.refusal(place, "a token id must be a whole number from 0 up to two billion.")
        self.add_ids((token,), place, bias)

    def add_ids(self, ids: tuple[int, ...], place: Place, bias: float | None, **more: Any) -> None:
        more["sequence"] = more.get("sequence", False) and len(ids) > 1
        self.add(str(list(ids)), place, bias, mode=Mode.IDS, ids=ids, **more)

    def add_literal(self, text: str, place: Place, *values: float | None, **more: Any) -> None:
        """A word or phrase. Spaces at its edge make it exact."""
        if text.strip() and not text.isascii():  # as web pages and Macs write it, but no model does
            text = unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", text))
        if text != text.strip():
            more["mode"] = Mode.EXACT
        self.add(text, place, *values, **more)

    def add_phrase(self, text: str, place: Place, *values: float | None, **more: Any) -> None:
        """A literal, or a pattern if it is written as one."""
        if len(text) > MAX_TEXT or (pattern := as_pattern(text)) is None:
            self.add_literal(text, place, *values, **more)
            return
        more["written"] = more.get("written") or ("" if pattern == text else text)
        self.add_pattern(pattern, place, *values, **more)

    def add_typed(self, text: str, place: Place, *values: float | None, **more: Any) -> None:
        """A phrase, or a token in the notation that frontends share: {Elara} or [558]."""
        if text[:1] == "[" and (ids := to_ids(text)):
            self.add_ids(ids, place, next((v for v in values[::-1] if v is not None), None), **more)
        elif text[:1] == "{" and re.fullmatch(r"\{[^{}|]+\}", text):
            self.add(text[1:-1], place, *values, mode=Mode.EXACT, **more)
        elif (shorter := without_wildcards(text)) != text:
            self.add_phrase(shorter, place, *values, **more | {"written": text})
        else:
            self.add_phrase(text, place, *values, **more)

    def add_pattern(self, text: str, place: Place, *values: float | None, **more: Any) -> None:
        """One that is refused stays as plain text, unticked, for the user to mend."""
        try:
            patterns.check(_sound(text))
            more |= {"mode": Mode.PATTERN, "origin": ""}
        except LtbiasError as error:
            why = str(error).rpartition("” ")[2].rstrip(".")
            more["doubt"] = more.get("doubt") or f"is a pattern that {why}"
        self.add(text, place, *values, **more)

    def finish(self) -> Reading:
        filled = [group for group in self.groups if group.rows]
        for group in filled:
            self._judge(group)
        rows = [row for group in filled if not group.doubt for row in group.rows]
        if self.faults and not rows:
            raise self.faults[0]
        meaning, question = self._numbers([r for r in rows if r.doubt in ("", NO_SIGN)])
        joined: dict[tuple[str, str], list[Row]] = {}
        for group in filled:
            made = (self._row(row, group, meaning) for row in group.rows)
            joined.setdefault((group.name, group.doubt), []).extend(made)
        groups = tuple(Group(name, tuple(rows), doubt) for (name, doubt), rows in joined.items())
        for found in groups:
            self._note_doubts(found)
        notes = [] if groups else [f"{self.source} has no entries. {self.why_empty}"]
        notes += [_sentence(what, places) for what, places in self._notes.items()]
        asked = [g.commas for g in filled if g.commas is not None and not g.doubt]
        commas = any(asked) if asked else None
        kind, model = self.kind or "List", _sound(self.model)
        return Reading(kind, groups, tuple(notes), meaning, question, commas, model=model)

    def _judge(self, group: _Group) -> None:
        if group.stance is None or group.doubt:
            return
        texts = [
            "" if row.text[0] == "/" or "ids" in row.details else row.text for row in group.rows
        ]
        shown = [f'"{t}"' if row.quoted else t for row, t in zip(group.rows, texts, strict=True)]
        group.doubt = doubts.about_group(shown, group.stance, in_guide=self.is_guide)
        for row, text in zip(group.rows, texts, strict=True):
            if text and not (group.doubt or row.quoted):
                row.doubt = row.doubt or doubts.about_row(text, in_guide=self.is_guide)
        reasons = [row.doubt for row in group.rows if row.doubt not in ("", NO_SIGN)]
        if self.is_guide and len(reasons) * 2 >= len(group.rows):
            group.doubt = group.doubt or reasons[0]
        for row in group.rows:
            if group.doubt and row.doubt in doubts.OF_FORM:
                row.doubt = ""  # so that ticking the group takes it

    def _numbers(self, rows: list[_Row]) -> tuple[Numbers | None, str]:
        if not (values := [row.number for row in rows if row.number is not None]):
            return self.answered, ""
        answer = self.choices.numbers
        meaning, sure = (answer, True) if answer else work_out(values, self.named)
        explained = explain(meaning, values, self.choices.bias)
        unsigned = [row for row in rows if row.doubt == NO_SIGN]
        if unsigned and meaning is Numbers.BIAS and not answer:
            sure, explained = False, "Numbers without a sign are not taken as boosts unasked."
        else:
            for row in unsigned:
                row.doubt = ""
        if meaning is not Numbers.BIAS or max(values) > 0:
            self.note(explained)
        return meaning, "" if sure else f"What do the numbers beside the phrases mean? {explained}"

    def _row(self, row: _Row, group: _Group, meaning: Numbers | None) -> Row:
        bias = self.choices.bias if row.bias is None else row.bias
        if row.number is not None:
            if meaning is Numbers.MULTIPLIER and -math.inf < row.number < 0 and not group.doubt:
                raise self.refusal(row.place, f"{row.number:g} can't be a multiplier.")
            bias = as_bias(row.number, meaning or Numbers.COUNT, self.choices.bias)
        elif group.stance and row.bias is None:
            bias = self._by_heading(row, group)
        if not BAN <= bias <= FORCE and bias != -math.inf:
            self.note("Biases beyond −100 or 100 were set to that limit", row.place, row.text)
        if group.tag:
            row.details["tags"] = (group.tag, *row.details.get("tags", ()))
        try:  # adding turns -0.0 into 0.0
            entry = Entry(row.text, max(BAN, min(bias, FORCE)) + 0.0, **row.details)
        except LtbiasError as error:
            raise self.refusal(row.place, str(error)) from error
        return Row(entry, _named(row.place), _sound(row.written), row.doubt)

    def _by_heading(self, row: _Row, group: _Group) -> float:
        if (bias := heading_bias(group.name)) is not None:
            self.note("Rows without a value took the number in their heading.")
            return bias
        if group.stance is Stance.BOOST:
            self.note(f"Words under a heading that encourages them get +{ENCOURAGED:g}.")
            return ENCOURAGED
        if group.stance is Stance.KEEP:
            row.details["enabled"] = False
            self.note("Words under a heading that allows them come in switched off.")
        return self.choices.bias

    def _note_doubts(self, group: Group) -> None:
        if group.doubt:
            where = f"{quote(group.name)} at " if group.name else ""
            self.note(f"Left out, as it {group.doubt}", where + group.rows[0].place)
            return
        for row in group.rows:
            if row.doubt:
                self.note(f"Left out, as it {row.doubt}", row.place, row.entry.text)
            elif row.written:
                self.note("Split, trimmed or made a pattern", row.place, row.written)


def quote(value: object) -> str:
    """A short, printable excerpt for a message."""
    text = "nothing" if value is None else str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:40])
    return f"“{shown}…”" if len(text) > 40 else f"“{shown}”"


def _sound(text: str) -> str:
    """JSON can spell half a character, which nothing can print."""
    return text.encode(errors="replace").decode()


def _named(place: Place) -> str:
    return f"line {place}" if isinstance(place, int) else _sound(place)


def _sentence(what: str, places: list[str]) -> str:
    places = list(dict.fromkeys(places))
    more = f" and {len(places) - _PLACES_SHOWN:,} more" if len(places) > _PLACES_SHOWN else ""
    return f"{what}: {', '.join(places[:_PLACES_SHOWN])}{more}." if places else what
