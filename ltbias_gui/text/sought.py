"""An entry in the form in which it is looked for, here and in the extension."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace

import regex

from ltbias_gui.profile import Entry, Mode, Origin
from ltbias_gui.text import expressions, patterns, wordings
from ltbias_gui.text.cast import MACRO, Cast
from ltbias_gui.text.markup import without_emphasis
from ltbias_gui.text.phrases import Phrase, as_written, running_on
from ltbias_gui.text.units import spelling

_SHORTEST_STEM = 5
_ESCAPED_MACRO = re.compile(r"\\{\\{(char|user)\\}\\}", re.IGNORECASE)
_MARK = re.compile(r"[*_~`<]|http|www", re.IGNORECASE)
_MARK_IN_EXPRESSION = re.compile(r"\\\*|\[[^\]]*\*[^\]]*\]|[_~`]|(?<!\?)(?<!\?P)<|http|www")


@dataclass(frozen=True, slots=True, eq=False)
class Sought:
    entry: Entry
    phrases: tuple[Phrase, ...] = ()
    expression: regex.Pattern[str] | None = None
    is_markup: bool = False
    """It names a star, a tag or the like, so it is looked for in the text as written."""
    exact: str = ""
    """The text of an entry whose case and spaces count."""
    spared: frozenset[str] = frozenset()

    @property
    def names_the_cast(self) -> bool:
        return bool(MACRO.search(self.entry.text))

    def with_cast(self, cast: Cast) -> Sought:
        expression = self.expression and regex.compile(
            cast.fill(self.expression.pattern, regex.escape),
            self.expression.flags,
        )
        phrases = tuple(phrase.with_cast(cast) for phrase in self.phrases)
        return replace(self, phrases=phrases, expression=expression, exact=cast.fill(self.exact))


def sought(entry: Entry, language: str) -> Sought:
    """Raises `LtbiasError` for a pattern that can't be used."""
    text, mode = entry.text, entry.mode
    spared = frozenset(spelling(without_emphasis(each)) for each in entry.spared)
    is_pattern = mode is Mode.PATTERN or (
        mode is Mode.CONTAINING and expressions.is_expression(text)
    )
    pattern = patterns.check(text) if is_pattern else None
    if pattern and pattern.expression:
        is_markup = bool(_MARK_IN_EXPRESSION.search(pattern.expression.pattern))
        return Sought(entry, (), pattern.expression, is_markup, spared=spared)
    if not pattern and (mode is Mode.CONTAINING or text.isspace()):
        literal = regex.compile(_ESCAPED_MACRO.sub(r"{{\1}}", regex.escape(text)))
        return Sought(entry, (), literal, bool(_MARK.search(text)), spared=spared)
    phrases: list[Phrase] = []
    for each in pattern.phrases if pattern else (text,):
        each = each.strip() if mode is Mode.EXACT else unicodedata.normalize("NFC", each.strip())
        if entry.inflect and mode is not Mode.EXACT:
            found = wordings.phrases_of(each, language, is_pattern=is_pattern)
        else:
            found = (as_written(each, is_pattern=is_pattern),)
        # Lists of string bans rely on it: "sent a shive", "mischie".
        may_be_cut_short = entry.origin == Origin.STRING_BAN and len(each) >= _SHORTEST_STEM
        phrases += map(running_on, found) if may_be_cut_short else found
    is_markup = bool(_MARK.search(text)) and any(
        _MARK.match(step.forms[0]) for phrase in phrases for step in phrase.steps if step.forms
    )
    exact = text if mode is Mode.EXACT else ""
    return Sought(entry, tuple(dict.fromkeys(phrases)), None, is_markup, exact, spared)
