"""A word's other forms: English from the bundled table, other languages from simplemma."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from ltbias_gui.text import english, languages
from ltbias_gui.text.words import capitalised, script, words_of

_INFLECTED = frozenset(languages.LANGUAGES) - {"bn", "ja", "ko", "ta", "ur", "vi", "zh"}

_WORDS_IN_USE = 80_000
_MOST = 12


def inflections(word: str, language: str, most: int = _MOST) -> list[str]:
    """For a folded word of `language`, or of English, or of its own script's usual language."""
    language = _language_of(word, language)
    if language != "en" and language in _INFLECTED:
        lemmas, forms = _lemmas(language), _forms_in_use(language)
        lemma = lemmas.get(word) or lemmas.get(capitalised(word)) or word
        if others := [form for form in forms.get(lemma, ()) if form != word]:
            return others[:most]
    return english.inflections(word)


def is_inflected(text: str, language: str) -> bool:
    """Whether ltbias looks for other forms of this word or phrase."""
    words, language = words_of(text), _language_of(text, language)
    in_english = language == "en" or all(map(english.knows, words))
    return in_english or language in _INFLECTED


def _language_of(text: str, language: str) -> str:
    choices = languages.BY_SCRIPT.get(script(text), ("",))
    return language if language in choices else choices[0]


def german_nouns(words: Iterable[str]) -> dict[str, bool]:
    """The lower-case words that can be a noun, and for each whether it is always one.

    The dictionary also has verbs that nobody uses, so a word counts as always a noun if fiction
    has the noun and no form of the other word.
    """
    lemmas = _lemmas("de")
    seen = {lemmas.get(text[1:]) for text in languages.running_text("de") if text[0] == " "}
    found = {}
    for word in words:
        if (noun := lemmas.get(capitalised(word), "")).istitle():
            other = lemmas.get(word, noun)
            found[word] = other.istitle() or (noun in seen and other not in seen)
    return found


@lru_cache(maxsize=2)
def _lemmas(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import (  # noqa: PLC0415 (heavy)
        StreamDictionaryFactory,
    )

    return StreamDictionaryFactory().get_dictionary(
        languages.SIMPLEMMA_CODES.get(language, language)
    )


@lru_cache(maxsize=2)
def _forms_in_use(language: str) -> dict[str, list[str]]:
    """Each lemma's forms, commonest first."""
    lemmas, forms = _lemmas(language), defaultdict(list)
    for word in languages.word_list(language, _WORDS_IN_USE):
        for lemma in {lemmas.get(word), lemmas.get(capitalised(word))}:
            if lemma:
                forms[lemma].append(word)
    return dict(forms)
