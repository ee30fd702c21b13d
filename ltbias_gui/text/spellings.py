"""The ways in which a model may write an entry. No vocabulary is involved yet."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, languages
from ltbias_gui.text.inflections import inflections
from ltbias_gui.text.words import WORD, apostrophe_variants, capitalised, fold, is_unspaced

_INFLECTION_SHARE = 0.3
_FOLLOWS_A_WORD = ",;:!?—"
_NEVER_INFLECTED = frozenset({"be", "is", "was", "were", "are", "been", "have", "has", "had"})


def language_of(entries: Iterable[Entry], chosen: str) -> str:
    """The language to inflect these entries in."""
    texts = [entry.text for entry in entries if entry.inflect]
    return main_language(languages.detect(texts, chosen))


def main_language(found: Iterable[str]) -> str:
    """English is inflected beside any other language, so the other one is named."""
    return next((language for language in found if language != "en"), "en")


def stems(entry: Entry, language: str) -> list[str]:
    """The entry's text and, if asked for, its inflections; before case and spaces are varied."""
    if entry.mode is not Mode.WORD:
        return [entry.text]
    text = unicodedata.normalize("NFC", entry.text.strip())
    if not entry.inflect:
        return [text]
    if WORD.fullmatch(text):
        others = inflections(fold(text), language)
        return [text, *(capitalised(word) if text[0].isupper() else word for word in others)]
    return [text, *_phrase_inflections(text)]


def _phrase_inflections(text: str) -> list[str]:
    """Inflect one word at a time, keeping only what models are seen to write."""
    matches = list(WORD.finditer(text))
    words = [fold(match.group()) for match in matches]
    found = []
    for index, match in enumerate(matches):
        for other in () if words[index] in _NEVER_INFLECTED else english.inflections(words[index]):
            changed = [*words[:index], other, *words[index + 1 :]]
            pairs = [changed[i : i + 2] for i in (index - 1, index) if 0 <= i < len(words) - 1]
            if pairs and all(english.phrase_rate(pair) for pair in pairs):
                found.append(text[: match.start()] + other + text[match.end() :])
    return found


def forms(stem: str, *, inflected: bool = False) -> dict[str, float]:
    """Each written form of a stem, the usual one first, with a rough share of its use."""
    if is_unspaced(stem):
        return {stem: 1.0}
    if not any(map(str.isalnum, stem)):
        return {stem: 0.6, " " + stem: 0.4}
    if stem[0] in _FOLLOWS_A_WORD:
        return dict.fromkeys(apostrophe_variants(stem), 1.0)
    lower = stem.lower()
    if stem[0].isupper():
        shares = [(" " + stem, 0.7), (stem, 0.25), (" " + lower, 0.04), (lower, 0.01)]
        if stem.isupper() and len(stem) > 1:
            shares += [(" " + capitalised(lower), 0.06), (capitalised(lower), 0.05)]
    else:
        capital = capitalised(stem)
        shares = [(" " + stem, 0.87), (" " + capital, 0.06), (capital, 0.05), (stem, 0.02)]
    found: dict[str, float] = {}
    for text, share in shares:
        for variant in apostrophe_variants(text):
            found[variant] = found.get(variant, 0) + share * (_INFLECTION_SHARE if inflected else 1)
    return found
