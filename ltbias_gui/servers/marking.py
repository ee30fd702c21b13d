"""Marking a profile's clichés, and misspelt words, in what a model wrote."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.languages import LANGUAGES
from ltbias_gui.text.matcher import Matcher, outermost
from ltbias_gui.text.words import WORD, count_words, fold

Span = tuple[int, int]

_NO_SPELLING = ("zh", "ja", "ko")
"""wordfreq needs extra programs to split these into words."""


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    words: int
    cliches: tuple[Span, ...]
    """Start and end, in code points."""
    misspelt: tuple[Span, ...]


class Marker:
    """A cliché is any entry with a negative bias, whether or not the plan could reach it."""

    def __init__(self, plan: Plan) -> None:
        self._language = plan.language
        self._matcher = Matcher(_suppressed(plan), plan.profile.protected, plan.language)

    def mark(self, text: str, prompt: str = "") -> Text:
        cliches = tuple((match.start, match.end) for match in outermost(self._matcher.find(text)))
        misspelt = tuple(find_misspelt(text, self._language, prompt))
        return Text(text, count_words(text), cliches, misspelt)


def _suppressed(plan: Plan) -> Iterator[Entry]:
    """With ids as the words that they spell."""
    for planned in plan.entries:
        entry = planned.entry
        if entry.bias < 0 and entry.mode is not Mode.IDS:
            yield entry
        elif entry.bias < 0 and plan.vocabulary:
            groups = [entry.ids] if entry.sequence else [(token,) for token in planned.tokens]
            yield from map(Entry, filter(str.strip, map(plan.vocabulary.decode, groups)))


def checks_spelling(language: str) -> bool:
    return language in LANGUAGES and language not in _NO_SPELLING


def find_misspelt(text: str, language: str, prompt: str = "") -> list[Span]:
    """Words that wordfreq has never seen. One with a capital may be a name, and is let through."""
    if not checks_spelling(language):
        return []
    from wordfreq import word_frequency  # noqa: PLC0415 (heavy)

    given = set(WORD.findall(fold(prompt)))
    return [
        match.span()
        for match in WORD.finditer(text)
        if match[0].islower()
        and match.end() < len(text)  # the token limit may have cut the last word short
        and (word := fold(match[0])) not in given
        and not word_frequency(word, language)
        and not word_frequency(word.removesuffix("'s"), language)
    ]
