"""The ways in which a model may write an entry. No vocabulary is involved yet."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import languages
from ltbias_gui.text.inflections import inflections
from ltbias_gui.text.words import WORD, apostrophe_variants, capitalised, fold, is_unspaced

_INFLECTION_SHARE = 0.3
_FOLLOWS_A_WORD = ",;:!?—"


def language_of(entries: Iterable[Entry], chosen: str) -> str:
    """The language to inflect these entries in."""
    texts = [entry.text for entry in entries if entry.inflect]
    return main_language(languages.detect(texts, chosen))


def main_language(found: Iterable[str]) -> str:
    """English is inflected beside any other language, so the other one is named."""
    return next((language for language in found if language != "en"), "en")


def stems(entry: Entry, language: str) -> list[str]:
    """The entry's text and, for one word with `inflect`, its other forms."""
    if entry.mode is not Mode.WORD:
        return [entry.text]
    text = unicodedata.normalize("NFC", entry.text.strip())
    if not (entry.inflect and WORD.fullmatch(text)):
        return [text]
    others = inflections(fold(text), language)
    return [text, *(capitalised(word) if text[0].isupper() else word for word in others)]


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
