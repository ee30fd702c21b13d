"""The languages that have a word list, and which of them a list of entries is in."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ltbias_gui.files import DATA, read_cache, write_cache
from ltbias_gui.text import english
from ltbias_gui.text.words import is_unspaced, script, words_of

LANGUAGES = {
    "en": "English", "ar": "Arabic", "bn": "Bengali", "bg": "Bulgarian", "ca": "Catalan",
    "zh": "Chinese", "cs": "Czech", "da": "Danish", "nl": "Dutch", "fil": "Filipino",
    "fi": "Finnish", "fr": "French", "de": "German", "el": "Greek", "he": "Hebrew",
    "hi": "Hindi", "hu": "Hungarian", "is": "Icelandic", "id": "Indonesian", "it": "Italian",
    "ja": "Japanese", "ko": "Korean", "lv": "Latvian", "lt": "Lithuanian", "mk": "Macedonian",
    "ms": "Malay", "nb": "Norwegian", "fa": "Persian", "pl": "Polish", "pt": "Portuguese",
    "ro": "Romanian", "ru": "Russian", "sh": "Serbo-Croatian", "sk": "Slovak",
    "sl": "Slovenian", "es": "Spanish", "sv": "Swedish", "ta": "Tamil", "tr": "Turkish",
    "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
}  # fmt: skip
OTHER = "other"
AUTO = "auto"
"""A profile's language when it is told from the entries."""

BY_SCRIPT = {
    "LATIN": (
        "en", "es", "fr", "de", "pt", "it", "pl", "nl", "tr", "id", "vi", "sv", "cs", "ro", "hu",
        "fi", "da", "nb", "sh", "sk", "ca", "fil", "sl", "lt", "lv", "ms", "is",
    ),
    "CYRILLIC": ("ru", "uk", "bg", "mk"), "ARABIC": ("ar", "fa", "ur"), "CJK": ("zh", "ja"),
    "HIRAGANA": ("ja",), "KATAKANA": ("ja",), "HANGUL": ("ko",), "GREEK": ("el",),
    "HEBREW": ("he",), "DEVANAGARI": ("hi",), "BENGALI": ("bn",), "TAMIL": ("ta",),
}  # fmt: skip
"""The likeliest first."""

FOLDER = DATA / "languages"
LONGEST_RUN = 6

_UNLISTED = 0.0003
"""The rate that stands in for a word that a language's short list lacks."""
_RARE_ENGLISH = 0.01
_RATHER, _CLEARLY = 1.0, 2.0
"""How much likelier an entry is in one language than in the others, in powers of ten."""
_FEW, _MANY = 0.02, 0.2
"""Shares of the entries. A language counts if a few are clearly in it, or many rather."""
_ENOUGH_TO_TELL = 4

_Rates = dict[str, dict[str, float]]
"""By word, then by language."""


def word_list(language: str, size: str = "best") -> Iterator[tuple[str, float]]:
    """wordfreq's words, in lower case and commonest first, with their uses per 10,000."""
    import wordfreq  # noqa: PLC0415 (heavy)

    for centibels, words in enumerate(
        wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    ):
        rate = 1e4 * 10 ** (-centibels / 100)
        for word in words:
            # The list is case-folded, which also rewrites these two letters.
            yield (word[:-1] + "ς" if word[-1] == "σ" else word), rate
            if language == "de" and "ss" in word:
                yield word.replace("ss", "ß", 1), rate / 2


def running_text(language: str) -> dict[str, float]:
    """Uses per 10,000 words of fiction: of each word as written, or in Chinese and Japanese of
    each run of characters. `resources/make_languages.py` makes the tables."""
    path = english.FOLDER / "surfaces.tsv.gz" if language == "en" else FOLDER / f"{language}.tsv.gz"
    rows = (line.rpartition("\t") for line in english.read_lines(path)) if path.exists() else ()
    return {text: float(rate) for text, _, rate in rows}


def detect(texts: Iterable[str], chosen: str = AUTO, cache: Path | None = None) -> tuple[str, ...]:
    """The `chosen` language, and each that the texts show. It may be none that has a word list.

    Looking words up takes half a second, so the last ones are kept in `cache`.
    """
    if chosen == OTHER:
        return ()
    by_script = defaultdict(list)
    for text in texts:
        by_script[script(text)].append(text)
    by_script.pop("", None)
    found = [chosen] if chosen in LANGUAGES else []
    if "HIRAGANA" in by_script or "KATAKANA" in by_script:
        found.append("ja")
    for name, written in sorted(by_script.items(), key=lambda item: -len(item[1])):
        choices = BY_SCRIPT.get(name, ())
        if name == "CJK":
            found += _chinese_or_japanese(written, japanese="ja" in found)
        elif len(choices) > 1:
            known = [language for language in found if language in choices]
            found += _among(choices, written, known, cache and cache.with_suffix(f".{name}"))
        else:
            found += choices
    return tuple(dict.fromkeys(found)) if found or by_script else ("en",)


def _chinese_or_japanese(texts: list[str], *, japanese: bool) -> list[str]:
    characters = "".join(
        character for text in texts for character in text if is_unspaced(character)
    )
    if not japanese and not any(script(c) in ("HIRAGANA", "KATAKANA") for c in characters):
        return ["zh"]
    simplified = characters.encode("shift_jis_2004", "replace").count(b"?")
    return ["ja", "zh"] if simplified else ["ja"]


def _among(
    choices: tuple[str, ...], texts: list[str], known: list[str], cache: Path | None
) -> list[str]:
    """Take in the language that explains most of what is not yet explained, while one does."""
    phrases = [words_of(text) for text in texts]
    if "en" in choices:
        doubtful = [text for text in texts if not all(map(english.knows, words_of(text)))]
        if len(doubtful) <= len(texts) / 2:  # then an unknown word with a capital is a name
            names = {text for text in doubtful if text.isascii() and text.istitle()}
            doubtful = [text for text in doubtful if text not in names]
            phrases = [words_of(text) for text in texts if text not in names]
        if len(doubtful) < _FEW * len(texts) and known in ([], ["en"]):
            return ["en"]
    rates = _look_up({word for words in phrases for word in words}, choices, cache)
    odds = {
        language: [sum(_log_rate(word, language, rates) for word in words) for words in phrases]
        for language in choices
    }
    found = list(known)
    unlisted = [len(words) * math.log10(_UNLISTED) for words in phrases]
    while True:
        best = [max(each) for each in zip(unlisted, *(odds[code] for code in found), strict=True)]
        support = {code: _support(code, odds[code], best) for code in choices}
        if not any(support.values()):
            break
        found.append(max(support, key=support.__getitem__))
    unexplained = sum(odd <= least + _RATHER for odd, least in zip(best, unlisted, strict=True))
    if not known and len(phrases) >= _ENOUGH_TO_TELL and unexplained > 0.8 * len(phrases):
        return []
    return found or [choices[0]]


def _support(language: str, odds: list[float], best: list[float]) -> float:
    """How much likelier the language makes the entries; 0 if that could be chance."""
    gains = [new - old for new, old in zip(odds, best, strict=True) if new - old > _RATHER]
    many = len(gains) > 1 and len(gains) >= _MANY * len(odds)
    clear = sum(gain > _CLEARLY for gain in gains)
    enough = 1 if language == "en" else _FEW * len(odds)  # models fall back on English
    return sum(gains) if many or clear >= enough else 0.0


def _log_rate(word: str, language: str, rates: _Rates) -> float:
    unlisted = _RARE_ENGLISH if language == "en" and english.knows(word) else _UNLISTED
    return math.log10(rates[word].get(language, unlisted))


def _look_up(words: set[str], choices: tuple[str, ...], cache: Path | None) -> _Rates:
    rates: _Rates = {}
    with suppress(ValueError):
        rates = json.loads((cache and read_cache(cache)) or "{}")
    if missing := words - rates.keys():
        rates = {word: rates.get(word, {}) for word in words}
        for language in choices:
            for word, rate in word_list(language, "small"):
                if word in missing:
                    rates[word][language] = rate
        if cache:
            write_cache(cache, json.dumps(rates).encode())
    return rates


def guess_language(texts: Iterable[str]) -> str:
    return (*detect(texts), OTHER)[0]
