"""The one matcher: where a text holds a profile's entries.

Try on text, the counts in chats, the comparison and the relay all ask here, so they agree.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import regex

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry, Mode, Origin
from ltbias_gui.text import expressions, patterns, spellings
from ltbias_gui.text.languages import AUTO
from ltbias_gui.text.phrase_tree import PhraseTree

MOST_HELD = 300
"""Characters that a regular expression may keep undecided in a stream."""
_LOOKAHEAD = 24
"""Characters that must follow a match before a `(?!…)` in it is believed."""
_LONGEST_PROTECTED = 100
_SHORTEST_STEM = 5


class Match(NamedTuple):
    start: int
    end: int
    entry: Entry


class Scan(NamedTuple):
    matches: list[Match]
    """They all end at or before `settled`."""
    settled: int
    """No further match can begin before this, whatever follows. Scan from here next time."""


class Matcher:
    """Words, phrases and patterns match as whole words in any case, and exact entries in their
    own case. Containing entries and regular expressions match anywhere. Ids never match, and
    nothing matches inside a protected word or name. Biases and switches are the caller's matter.
    """

    def __init__(
        self, entries: Iterable[Entry], protected: Iterable[str] = (), language: str = AUTO
    ) -> None:
        self.refused: dict[str, str] = {}
        """By entry key: why a pattern is not used. One that runs out of time is added."""
        self._phrases = PhraseTree[Entry]()
        self._expressions: list[tuple[regex.Pattern[str], Entry]] = []
        self._protected = PhraseTree[str]()
        for word in filter(str.strip, protected):
            self._protected.add(word, word)
        entries = list(entries)
        if language == AUTO:
            language = spellings.language_of(entries, language)
        for entry in entries:
            try:
                self._add(entry, language)
            except LtbiasError as error:
                self.refused[entry.key] = str(error)

    def find(self, text: str) -> list[Match]:
        """In order, the longer first. Different entries' matches may overlap; one entry's don't."""
        return self.scan(text, 0, final=True).matches

    def scan(self, text: str, start: int, final: bool = False) -> Scan:
        """The next matches in a text that is still growing, unless it is `final`.

        It keeps no state, so the text may be cut back and written again. Its time depends only on
        what follows `start`.
        """
        phrases, settled = self._phrases.search(text, start, final=final)
        matches = []
        for begin, end, entry in phrases:
            if entry.mode is not Mode.EXACT:
                matches.append(Match(begin, end, entry))
                continue
            spaces = len(entry.text) - len(entry.text.lstrip())
            first = max(0, begin - spaces)
            written = text[first : first + len(entry.text)]
            if written == entry.text:
                matches.append(Match(begin, end, entry))
            elif not final and entry.text.startswith(written):
                settled = min(settled, begin)
        for match, certain in self._by_expression(text, start, final):
            if certain:
                matches.append(match)
            else:
                settled = min(settled, max(match.start, len(text) - MOST_HELD))
        if matches:
            since = max(0, start - _LONGEST_PROTECTED)
            safe, undecided = self._protected.search(text, since, final=final)
            matches = _apart(_unprotected(matches, safe))
            settled = min([settled, *(m.start for m in matches if m.start >= undecided)])
        for match in reversed(matches):
            if match.end > settled:
                settled = min(settled, match.start)
        return Scan([match for match in matches if match.end <= settled], settled)

    def _add(self, entry: Entry, language: str) -> None:
        if entry.mode is Mode.IDS:
            return
        picks_tokens = entry.mode is Mode.CONTAINING and expressions.is_expression(entry.text)
        if entry.mode is Mode.PATTERN or picks_tokens:
            pattern = patterns.check(entry.text)
            if pattern.expression:
                self._expressions.append((pattern.expression, entry))
            for phrase in pattern.phrases:
                wording = replace(entry, text=phrase, mode=Mode.WORD)
                for stem in spellings.stems(wording, language):
                    self._phrases.add(stem, entry, gaps=True, runs_on=_may_be_cut_short(wording))
        elif entry.mode is Mode.CONTAINING or entry.text.isspace():
            self._expressions.append((regex.compile(regex.escape(entry.text)), entry))
        else:
            for stem in spellings.stems(entry, language):
                self._phrases.add(stem, entry, runs_on=_may_be_cut_short(entry))

    def _by_expression(self, text: str, start: int, final: bool) -> Iterator[tuple[Match, bool]]:
        """Each match, and whether more text could not undo it."""
        for expression, entry in self._expressions:
            if entry.key in self.refused:
                continue
            try:
                found = expressions.search(expression, text, start, partial=not final)
            except TimeoutError:
                self.refused[entry.key] = f"The pattern “{entry.text}” {expressions.TOO_SLOW}."
                continue
            for match in found:
                margin = _LOOKAHEAD if "(?!" in expression.pattern else 1
                certain = final or match.end() + margin <= len(text)
                yield Match(match.start(), match.end(), entry), certain


def outermost(matches: Iterable[Match]) -> Iterator[Match]:
    """One match for each stretch of text, for counting or marking. They must be in order."""
    covered = 0
    for match in matches:
        if match.start >= covered:
            covered = match.end
            yield match


def _may_be_cut_short(entry: Entry) -> bool:
    """Lists of string bans rely on it: "sent a shive", "mischie"."""
    return entry.origin == Origin.STRING_BAN and len(entry.text.strip()) >= _SHORTEST_STEM


def _unprotected(matches: list[Match], safe: list[tuple[int, int, str]]) -> Iterator[Match]:
    reach = {
        place: end
        for start, end, _ in sorted(safe, key=lambda s: s[1])
        for place in range(start, end)
    }
    return (match for match in matches if match.end > reach.get(match.start, 0))


def _apart(matches: Iterable[Match]) -> list[Match]:
    """Where an entry's matches overlap, its first and shortest."""
    kept, ends = [], dict[str, int]()
    for match in sorted(matches, key=lambda match: (match.start, match.end)):
        if match.start >= ends.get(match.entry.key, 0):
            ends[match.entry.key] = match.end
            kept.append(match)
    return sorted(kept, key=lambda match: (match.start, -match.end))
