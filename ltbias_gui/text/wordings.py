"""With `inflect`, a word covers its endings and a phrase its wordings."""

from __future__ import annotations

import unicodedata
from functools import lru_cache

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, english_wordings, patterns
from ltbias_gui.text.inflections import inflections
from ltbias_gui.text.kinds import MARKS
from ltbias_gui.text.markup import without_emphasis
from ltbias_gui.text.phrases import (
    JOINED,
    Gap,
    Phrase,
    Step,
    Typed,
    as_written,
    typed_units,
    without_outer_marks,
)
from ltbias_gui.text.units import Units
from ltbias_gui.text.words import WORD, script

_SHORTEST_TELLING = 4
"""Letters of a word, or of a whole phrase in Chinese or Japanese."""
_MOST_FORMS = 40
_NEXT = Gap(r"[ \n]?")
_TWO_WORDS = Gap(r"(?:[a-yN](?:,?[a-yN])?)?[ \n]?", 3)
_TWO_LETTERS = Gap("z{0,2} ?", 2)
_PRONOUNS = {
    "de": (
        "ich du er sie wir",
        "mir dir ihm ihr uns euch ihnen",
        "mich dich sich ihn",
        " ".join(
            owner + ending
            for owner in ("mein", "dein", "sein", "ihr", "unser")
            for ending in ("", "e", "em", "en", "er", "es")
        ),
    ),
    "es": ("me te se le les nos", "mi tu su mis tus sus"),
    "fr": (
        "je j' tu il elle nous vous ils elles",
        "me m' te t' se s' lui",
        "mon ma mes ton ta tes son sa ses notre votre leur leurs",
    ),
    "ru": ("я ты он она мы вы они", "его её ее их мой моя моё мое мои моей твой твоя твоё твоей"),
    "zh": ("我 你 他 她",),
}
"""Within a group, any stands for any other."""


@lru_cache(maxsize=2**14)
def phrases_of(text: str, language: str, *, is_pattern: bool = False) -> tuple[Phrase, ...]:
    """All that one word or phrase covers. A pattern's choices must have been written out."""
    text = unicodedata.normalize("NFC", text.strip())
    if not any(map(str.isalnum, text)) or "\n" in text:
        return (as_written(text, is_pattern=is_pattern),)
    if not is_pattern:
        text = without_emphasis(text)
    units = list(typed_units(text, is_pattern=is_pattern))
    if len(units) == 1 and units[0].kind != "z":
        word = units[0].word
        return (Phrase((Step(JOINED, (word, *inflections(word, language))),)),)
    if is_english(text, language):
        found = english_wordings.wordings(units)
    elif all(unit.word for unit in units):
        found = [_in_other_language(units, language)]
    else:
        found = []
    return tuple(found) or (as_written(text, is_pattern=is_pattern),)


def is_english(text: str, language: str) -> bool:
    """English phrases are often listed beside those of another language."""
    words = WORD.findall(text.lower().replace("’", "'"))
    return script(text) == "LATIN" and (language == "en" or all(map(english.knows, words)))


def has_wordings(entry: Entry, language: str = "en") -> bool:
    """Whether it is a phrase that covers more than what was typed."""
    is_pattern = entry.mode is Mode.PATTERN
    return any(
        phrases_of(text, language, is_pattern=is_pattern)
        != (as_written(text, is_pattern=is_pattern),)
        for text in (texts_of(entry) if entry.inflect else ())
        if len(Units(text).words) > 1
    )


def texts_of(entry: Entry) -> tuple[str, ...]:
    """The words or phrases that `inflect` applies to: a pattern's, or the entry's own."""
    if entry.mode is not Mode.PATTERN:
        return (entry.text,) if entry.mode is Mode.WORD else ()
    try:
        return patterns.parse(entry.text).phrases
    except LtbiasError:
        return ()


def family_key(text: str, language: str = "en") -> str:
    """Equal for two wordings that differ only in their forms and their small words."""
    steps = phrases_of(text, language)[0].steps
    return " ".join(_stem(step.forms) for step in steps if step.forms)


def _stem(forms: tuple[str, ...]) -> str:
    return min((*forms, *english.inflections(min(forms, key=len))), key=lambda f: (len(f), f))


def _in_other_language(units: list[Typed], language: str) -> Phrase:
    """Each word in its forms, and up to two more between the first and last telling words."""
    if sum(unit.kind not in MARKS for unit in units) > 2:
        units = without_outer_marks(units)
    if any(unit.kind == "z" for unit in units):
        return _letter_by_letter(units)
    telling = [index for index, unit in enumerate(units) if len(unit.word) >= _SHORTEST_TELLING]
    steps = []
    for index, unit in enumerate(units):
        forms = _pronouns(unit.word, language) or [unit.word]
        if index in telling and len(forms) == 1:
            forms += inflections(unit.word, language, _MOST_FORMS)
        is_open = len(telling) > 1 and index <= telling[-1] and unit.spaced
        steps.append(Step(_TWO_WORDS if is_open else _NEXT if index else JOINED, tuple(forms)))
    return Phrase(tuple(steps))


def _letter_by_letter(units: list[Typed]) -> Phrase:
    """A Japanese verb's last kana is its ending, and is left open."""
    if len(units) < _SHORTEST_TELLING:
        return Phrase(tuple(Step(_NEXT, (unit.word,)) for unit in units))
    scripts = [script(unit.word) for unit in units]
    if scripts[-2:] == ["CJK", "HIRAGANA"] and scripts.count("CJK") > 1:
        units = units[:-1]
    steps = []
    for index, unit in enumerate(units):
        is_open = index and scripts[index] == "CJK"
        forms = _pronouns(unit.word, "zh") or [unit.word]
        steps.append(Step(_TWO_LETTERS if is_open else _NEXT, tuple(forms)))
    return Phrase(tuple(steps))


def _pronouns(word: str, language: str) -> list[str]:
    groups = (group.split() for group in _PRONOUNS.get(language, ()))
    return sorted({each for group in groups if word in group for each in group})
