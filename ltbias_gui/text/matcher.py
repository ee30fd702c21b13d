"""The one matcher: where a text holds a profile's entries.

Try on text, the counts in chats, the comparison and the relay all ask here, so they agree. The
extension's marks.js follows the same steps.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import expressions, spellings
from ltbias_gui.text.cast import PERSONA_PACK, Cast
from ltbias_gui.text.languages import AUTO
from ltbias_gui.text.markup import NOT_PROSE, View, is_speech, markup_in, prose_of
from ltbias_gui.text.page_table import page_table
from ltbias_gui.text.phrase_tree import PhraseTree
from ltbias_gui.text.phrases import as_written, names_in
from ltbias_gui.text.sought import Sought, sought
from ltbias_gui.text.units import Units, spelling

MOST_HELD = 300
"""Characters that a regular expression may keep undecided in a stream."""
_LOOKAHEAD = 24
"""Characters that must follow a match before a `(?!…)` in it is believed."""
_LOOK_BACK = 200


class Match(NamedTuple):
    start: int
    end: int
    entry: Entry


class Scan(NamedTuple):
    matches: list[Match]
    """They all end at or before `settled`."""
    settled: int
    """The text before this may go out. Scan from here next time."""


class Matcher:
    """Words, phrases and patterns match as whole words in any case, and exact entries in their
    own case. Containing entries and regular expressions match anywhere. Ids never match, and
    nothing matches inside a protected word, code, a URL or a tag. Biases and switches are the
    caller's matter.
    """

    def __init__(
        self, entries: Iterable[Entry], protected: Iterable[str] = (), language: str = AUTO
    ) -> None:
        self.refused: dict[str, str] = {}
        """By entry key: why a pattern is not used. One that runs out of time is added."""
        entries = self._entries = [entry for entry in entries if entry.mode is not Mode.IDS]
        if language == AUTO:
            language = spellings.language_of(entries, language)
        self._sought: list[Sought] = []
        for entry in entries:
            try:
                self._sought.append(sought(entry, language))
            except LtbiasError as error:
                self.refused[entry.key] = str(error)
        self._protected = [as_written(word) for word in protected if word.strip()]
        self._of_the_cast = [each for each in self._sought if each.names_the_cast]
        self._fixed = _searches([each for each in self._sought if not each.names_the_cast])
        self._searches = self._fixed + _searches(self._of_the_cast)
        self._safe = PhraseTree((phrase, "") for phrase in self._protected)
        self._names = PhraseTree[str](())

    def with_cast(self, cast: Cast) -> Matcher:
        """The same for one chat. Only the entries that hold a macro are built again."""
        other = copy(self)
        named = [each.with_cast(cast) for each in self._of_the_cast]
        other._searches = self._fixed + _searches(named)
        other._names = PhraseTree((as_written(name), name) for name in names_in(cast))
        return other

    def table(self) -> dict[str, Any]:
        """For the extension's `Marker`, ready for JSON. Its "skipped" names what is left out."""
        refused = [(e, self.refused[e.key]) for e in self._entries if e.key in self.refused]
        wanted = (each for each in self._sought if each.entry.key not in self.refused)
        return page_table(wanted, self._protected, refused)

    def find(self, text: str) -> list[Match]:
        """In order, the longer first. Different entries' matches may overlap; one entry's don't."""
        return self.scan(text, 0, final=True).matches

    def scan(self, text: str, start: int, final: bool = False) -> Scan:
        """The matches that end after `start`, in a text that is still growing unless `final`.

        One may begin before `start`: in text that is being continued, or if it is longer than
        `MOST_HELD`. It keeps no state, so the text may be cut back and written again.
        """
        reading = _Reading(text, start, final)
        matches = [m for search in self._searches for m in search.run(reading, self.refused)]
        if any(match.end > start for match in matches):
            matches = _apart(self._allowed(matches, reading))
        matches = [match for match in matches if match.end > start]
        settled = reading.undecided
        for match in matches:
            if match.end > reading.unsafe_after:
                settled = min(settled, match.start)
        for match in reversed(matches):
            if match.end > settled:
                settled = min(settled, match.start)
        settled = max(start, settled)
        return Scan([match for match in matches if match.end <= settled], settled)

    def _allowed(self, matches: list[Match], reading: _Reading) -> Iterator[Match]:
        """Those that are not inside a protected word or a name of the cast."""
        safe, names = reading.stretches(self._safe), reading.stretches(self._names)
        for match in matches:
            written = reading.text[match.start : match.end] if safe or names else ""
            start = match.end - len(written.lstrip()) if written.strip() else match.start
            if match.end <= safe.get(start, 0):
                continue
            if match.end > names.get(start, 0) or match.entry.source == PERSONA_PACK:
                yield match


class _Reading:
    """One text, and how far what was found in it can be relied on."""

    def __init__(self, text: str, start: int, final: bool) -> None:
        self.text, self.final = text, final
        self.markup = markup_in(text, final=final)
        # A stream is this far behind only while a long match of an expression is undecided.
        since = 0 if len(text) - start >= MOST_HELD else max(0, start - _LOOK_BACK)
        self.is_cut = since > 0
        self.prose = prose_of(text, self.markup, since, final=final)
        self.raw = View(text, since, len(text))
        self.undecided = self.prose.start_of(len(self.prose.text)) if not final else len(text)
        """Where the first match begins that more text could still bring about."""
        self.unsafe_after = self.markup.undecided
        """A match that ends later may yet turn out to be code, or part of a protected name."""
        self._units: dict[View, Units] = {}

    def units(self, view: View) -> Units:
        if view not in self._units:
            self._units[view] = Units(view.text, final=self.final)
        return self._units[view]

    def counts(self, view: View, wanted: Sought, place: int) -> bool:
        return not (wanted.entry.narration_only and is_speech(self.text, view.start_of(place)))

    def wait_at(self, view: View, place: int | None) -> None:
        if place is not None:
            self.undecided = min(self.undecided, view.start_of(place))

    def stretches(self, names: PhraseTree[str]) -> dict[int, int]:
        """For each character of these names, where the name ends.

        A name whose value begins with a capital counts only with one: Whisper, but not whisper.
        """
        if not names:
            return {}
        units, prose = self.units(self.prose), self.prose
        hits, undecided = names.search(units)
        if undecided is not None:
            self.unsafe_after = min(self.unsafe_after, prose.start_of(undecided))
        spans = (
            (prose.start_of(units.start(hit.first)), prose.end_of(units.end(hit.last)))
            for hit in sorted(hits, key=lambda hit: hit.last)
            if not (hit.value[:1].isupper() and units.written(hit.first)[0].islower())
        )
        return {place: end for start, end in spans for place in range(start, end)}


class _Search:
    """The entries that are looked for in the prose, or those that are in the text as written."""

    def __init__(self, wanted: list[Sought], *, is_markup: bool) -> None:
        self._is_markup = is_markup
        self._tree = PhraseTree((phrase, each) for each in wanted for phrase in each.phrases)
        self._expressions = [each for each in wanted if each.expression]

    def run(self, reading: _Reading, refused: dict[str, str]) -> Iterator[Match]:
        view = reading.raw if self._is_markup else reading.prose
        found = [*self._phrases(reading, view), *self._by_expression(reading, view, refused)]
        for start, core, end, wanted in found:
            if wanted.spared and not wanted.spared.isdisjoint(
                spelling(view.text[begin:end]) for begin in (start, core)
            ):
                continue
            match = Match(view.start_of(start), view.end_of(end), wanted.entry)
            is_hidden = self._is_markup and reading.markup.hides(match.start)
            if not is_hidden and reading.counts(view, wanted, start):
                yield match

    def _phrases(self, reading: _Reading, view: View) -> Iterator[_Found]:
        if not self._tree:
            return
        units = reading.units(view)
        hits, undecided = self._tree.search(units, partial(reading.counts, view))
        reading.wait_at(view, undecided)
        for first, core, last, wanted in hits:
            start = units.start(first)
            if exact := wanted.exact:
                begin = max(0, start - len(exact) + len(exact.lstrip()))
                written = view.text[begin : begin + len(exact)]
                if written != exact:
                    if not reading.final and exact.startswith(written):
                        reading.wait_at(view, start)
                    continue
            yield start, units.start(core), units.end(last), wanted

    def _by_expression(
        self, reading: _Reading, view: View, refused: dict[str, str]
    ) -> Iterator[_Found]:
        text, final = view.text, reading.final
        first = 1 if reading.is_cut else 0  # or `^` would match there
        for wanted in self._expressions:
            assert wanted.expression
            if wanted.entry.key in refused:
                continue
            try:
                found = expressions.search(wanted.expression, text, first, partial=not final)
            except TimeoutError:
                why = f"The pattern “{wanted.entry.text}” {expressions.TOO_SLOW}."
                refused[wanted.entry.key] = why
                continue
            margin = _LOOKAHEAD if "(?!" in wanted.expression.pattern else 1
            for match in found:
                if not final and (match.partial or match.end() + margin > len(text)):
                    reading.wait_at(view, max(match.start(), len(text) - MOST_HELD))
                elif NOT_PROSE not in (match[0][0], match[0][-1]):
                    yield match.start(), match.start(), match.end(), wanted


_Found = tuple[int, int, int, Sought]
"""Where a match begins, where its first step does, and where it ends."""


def outermost(matches: Iterable[Match]) -> Iterator[Match]:
    """One match for each stretch of text, for counting or marking. They must be in order."""
    covered = 0
    for match in matches:
        if match.start >= covered:
            covered = match.end
            yield match


def _searches(wanted: list[Sought]) -> list[_Search]:
    groups = {kind: [each for each in wanted if each.is_markup is kind] for kind in (False, True)}
    return [_Search(group, is_markup=kind) for kind, group in groups.items() if group]


def _apart(matches: Iterable[Match]) -> list[Match]:
    """Where an entry's matches overlap, its first and shortest."""
    kept, ends = [], dict[str, int]()
    for match in sorted(matches, key=lambda match: (match.start, match.end)):
        if match.start >= ends.get(match.entry.key, 0):
            ends[match.entry.key] = match.end
            kept.append(match)
    return sorted(kept, key=lambda match: (match.start, -match.end))
