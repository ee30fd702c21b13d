"""Where every reader puts its rows, so that limits, numbers and doubts work alike for all."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import doubts, numbers
from ltbias_gui.formats.read.headings import Heading, Stance
from ltbias_gui.formats.read.reading import Choices, Group, ImportRow, Numbers, Reading
from ltbias_gui.formats.read.shorthand import as_pattern
from ltbias_gui.formats.read.syntax import LimitError, too_many
from ltbias_gui.profile import BAN, FORCE, MAX_ENTRIES, MAX_TEXT, Entry, Mode, Origin, Profile
from ltbias_gui.text import patterns

Place = int | str
"""A line number, or a place under the heading, such as "row 3"."""

_PLACES_SHOWN = 4
_ESSAY_ROWS = 30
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
    """It has prose beside its lists, so some lists may be its author's advice."""
    why_empty: str = "It holds no words or phrases."
    rows: list[tuple[Heading, ImportRow]] = field(default_factory=list)
    faults: list[LtbiasError] = field(default_factory=list)
    _notes: dict[str, dict[str, None]] = field(default_factory=dict)

    @contextmanager
    def part(self, heading: Heading) -> Iterator[None]:
        """A fault in one table or block costs only that part, as long as there is another."""
        self.heading, start = heading, len(self.rows)
        try:
            yield
        except LimitError:
            raise
        except LtbiasError as error:
            del self.rows[start:]
            self.faults.append(error)
            self.note(f"A part was left out. {error}")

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
        if (number := numbers.to_number(written)) is None:
            raise self.refusal(place, f"{quote(written)} stands where a number should.")
        return number

    def doubt_about(self, text: str, *, quoted: bool = False) -> str:
        if len(text) > MAX_TEXT:
            return doubts.PROSE
        if self.heading.is_exact or not text or (as_pattern(text) or " ")[0] == "/":
            return ""
        return doubts.about(text, self.heading.stance, in_guide=self.is_guide, quoted=quoted)

    def add(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """One row as it is. `more` has fields of the `ImportRow` and of its `Entry`."""
        is_long = len(text) > MAX_TEXT and "ids" not in more
        if is_long or not (text if "mode" in more else text.strip()):
            self.note(f"Rows without text, or over {MAX_TEXT} characters, were left out", place)
            return
        self.expect(1)
        if "{{" in text and "}}" in text:
            self.note("Macros are kept as text, and ltbias does not fill them in", place, text)
        if _GARBLED.search(text):
            self.note("These hold invisible or garbled characters, so check them", place, text)
        heading, number = self.heading, more.pop("number", None)
        written, doubt = more.pop("written", ""), more.pop("doubt", "")
        if number is not None and (heading.stance is Stance.BOOST or "ids" in more):
            bias, number, doubt = number, None, doubt.removeprefix(doubts.NO_SIGN)
        bias = next(each for each in (bias, heading.bias, self.choices.bias) if each is not None)
        if heading.stance is Stance.KEEP and number is None:
            more["enabled"] = False
        if heading.tag:
            more["tags"] = (heading.tag, *more.get("tags", ()))
        entry = Entry(text, self._clamped(bias), **more)
        self.rows.append((heading, ImportRow(entry, self._where(place), written, doubt, number)))

    def add_ids(self, given: object, place: Place, bias: float | None = None, **more: Any) -> None:
        """One token id, or a list of them."""
        if not (ids := numbers.to_ids(given) or numbers.to_ids([given])):
            raise self.refusal(place, f"{quote(given)} is not a token id or a list of ids.")
        if len(ids) == 1 and "mode" not in more:
            more["sequence"] = False
        self.add(str(list(ids)), place, bias, **more | {"mode": Mode.IDS, "ids": ids})

    def add_literal(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """A word or phrase. Spaces at its edge make it exact."""
        if text.strip() and not text.isascii():  # as web pages and Macs write it, but no model does
            text = unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", text))
        if text != text.strip():
            more["mode"] = Mode.EXACT
        self.add(text, place, bias, **more)

    def add_phrase(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """A literal, or a pattern if it is written as one."""
        if len(text) > MAX_TEXT or (pattern := as_pattern(text)) is None:
            self.add_literal(text, place, bias, **more)
        else:
            more["written"] = more.get("written") or ("" if pattern == text else text)
            self.add_pattern(pattern, place, bias, **more)

    def add_typed(self, text: str, place: Place, bias: float | None = None, **more: Any) -> None:
        """A phrase, or a token in the notation that frontends share: {Elara} or [558]."""
        if numbers.to_ids(text):
            self.add_ids(text, place, bias, **more)
        elif re.fullmatch(r"\{[^{}|]+\}", text):
            self.add(text[1:-1], place, bias, mode=Mode.EXACT, **more)
        else:
            more["doubt"] = more.get("doubt") or self.doubt_about(text)
            self.add_phrase(text, place, bias, **more)

    def add_pattern(self, text: str, place: Place, bias: float | None, **more: Any) -> None:
        """One that is refused stays as plain text, unticked, for the user to mend."""
        try:
            patterns.check(text)
            more |= {"mode": Mode.PATTERN, "origin": Origin.NONE}
        except LtbiasError as error:
            why = str(error).rpartition("” ")[2].rstrip(".")
            more["doubt"] = more.get("doubt") or f"is a pattern that {why}"
        self.add(text, place, bias, **more)

    def _clamped(self, bias: float) -> float:
        if not BAN <= bias <= FORCE and bias != -math.inf:
            self.note("Biases beyond −100 or 100 were set to that limit.")
        return max(BAN, min(bias, FORCE)) + 0.0  # adding turns -0.0 into 0.0

    def finish(self) -> Reading:
        under: dict[Heading, list[ImportRow]] = {}
        for heading, row in self.rows:
            under.setdefault(heading, []).append(row)
        doubtful = sum(bool(heading.doubt or row.doubt) for heading, row in self.rows)
        is_essay = self.is_markdown and doubtful > max(_ESSAY_ROWS, len(self.rows) / 2)
        groups = [self._group(heading, rows, is_essay) for heading, rows in under.items()]
        sure = [row for group in groups if not group.doubt for row in group.rows]
        if self.faults and not sure:
            raise self.faults[0]
        self.heading = Heading()
        meaning, question = self._meaning([r for r in sure if r.doubt in ("", doubts.NO_SIGN)])
        for at, (name, found, doubt) in enumerate(groups):
            meant = None if doubt else meaning
            rows = tuple(self._with_bias(row, meant, is_open=bool(question)) for row in found)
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

    def _group(self, heading: Heading, rows: list[ImportRow], is_essay: bool) -> Group:
        """What most rows are, the group is. They lose that doubt, so that one tick takes all."""
        doubt, caught = heading.doubt, [row.doubt for row in rows if row.doubt in doubts.CATCHING]
        if heading.stance is Stance.ADVICE or (self.is_markdown and heading.stance is Stance.KEEP):
            doubt = doubt or doubts.ADVICE
        elif len(caught) > len(rows) * (0.4 if self.is_guide else 0.5):
            doubt = doubt or caught[0]
        elif is_essay and heading.stance in (Stance.NONE, Stance.RULES):
            doubt = doubt or "has no heading that announces a list"
        if doubt:
            rows = [replace(r, doubt="") if r.doubt in doubts.CATCHING else r for r in rows]
        return Group(heading.name, tuple(rows), doubt)

    def _meaning(self, rows: list[ImportRow]) -> tuple[Numbers | None, str]:
        """What the numbers mean, and the question to ask if that isn't certain."""
        if not (values := [row.number for row in rows if row.number is not None]):
            return None, ""
        answer = self.choices.numbers
        meaning, sure = (answer, True) if answer else numbers.work_out(values, self.named)
        explained = f"The numbers were read as {meaning.label}."
        if meaning is not Numbers.BIAS or max(values) > 0:
            self.note(explained)
        sure = sure and not (meaning is Numbers.BIAS and not answer and any(r.doubt for r in rows))
        return meaning, "" if sure else f"What do the numbers beside the phrases mean? {explained}"

    def _with_bias(self, row: ImportRow, meaning: Numbers | None, *, is_open: bool) -> ImportRow:
        if row.number is None:
            return row
        bias = self._clamped(numbers.as_bias(row.number, meaning, row.entry.bias))
        doubt = row.doubt if is_open and bias > 0 else row.doubt.removeprefix(doubts.NO_SIGN)
        return replace(row, entry=replace(row.entry, bias=bias), doubt=doubt)


def quote(value: object) -> str:
    """A short, printable excerpt for a message."""
    text = "nothing" if value is None else str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:40])
    return f"“{shown}…”" if len(text) > 40 else f"“{shown}”"


def _sentence(what: str, places: list[str]) -> str:
    more = f" and {len(places) - _PLACES_SHOWN:,} more" if len(places) > _PLACES_SHOWN else ""
    return f"{what}: {', '.join(places[:_PLACES_SHOWN])}{more}." if places else what
