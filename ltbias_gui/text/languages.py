"""The languages that have a word list, and which of them a list of entries is in."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import sub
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
_FEW, _MANY = 0.005, 0.2
"""Shares of the entries. A language counts if a few are clearly in it, or many rather."""
_ENOUGH_TO_TELL = 4

_Rates = dict[str, dict[str, float]]
"""By word, then by language."""


def _bands(language: str, size: str) -> Iterator[tuple[list[str], float]]:
    """wordfreq's words, case-folded, in bands of the same uses per 10,000, commonest first."""
    import wordfreq  # noqa: PLC0415 (heavy)

    bands = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    return ((words, 1e4 * 10 ** (-centibels / 100)) for centibels, words in enumerate(bands))


def word_list(language: str, size: str = "best") -> Iterator[tuple[str, float]]:
    """Words in lower case, commonest first, with their uses per 10,000."""
    for words, rate in _bands(language, size):
        for word in words:
            # Case folding also rewrites these two letters.
            yield (word[:-1] + "ς" if word[-1] == "σ" else word), rate
            if language == "de" and "ss" in word:
                yield word.replace("ss", "ß", 1), rate / 2


def running_text(language: str) -> dict[str, float]:
    """Uses per 10,000 words of fiction: of each word as written, or in Chinese and Japanese of
    each run of characters. `resources/make_languages.py` makes the tables."""
    path = _table_of(language)
    rows = (line.rpartition("\t") for line in english.read_lines(path)) if path.exists() else ()
    return {text: float(rate) for text, _, rate in rows}


def has_running_text(language: str) -> bool:
    return _table_of(language).exists()


def _table_of(language: str) -> Path:
    return english.FOLDER / "surfaces.tsv.gz" if language == "en" else FOLDER / f"{language}.tsv.gz"


def detect(texts: Iterable[str], chosen: str = AUTO, cache: Path | None = None) -> tuple[str, ...]:
    """The `chosen` language, and each that the texts show. It may be none that has a word list.

    Looking words up is slow, so the last ones are kept in the folder `cache`.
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
            found += _among(choices, written, [code for code in found if code in choices], cache)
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
    found, total = list(known), len(texts)
    if "en" in choices and known in ([], ["en"]):
        foreign = [text for text in texts if not all(map(english.knows, words_of(text)))]
        if sum(not _may_be_a_name(text) for text in foreign) <= total / 2:
            found, texts = ["en"], foreign
    phrases = [words_of(text.casefold()) for text in texts]
    rates = _look_up(frozenset(word for words in phrases for word in words), choices, cache)
    odds = {
        language: [sum(_log_rate(word, language, rates) for word in words) for words in phrases]
        for language in choices
    }
    unlisted = [len(words) * math.log10(_UNLISTED) for words in phrases]
    while True:
        best = [max(each) for each in zip(unlisted, *(odds[code] for code in found), strict=True)]
        support = {
            code: _support(code, zip(texts, map(sub, odds[code], best), strict=True), found, total)
            for code in choices
        }
        if not any(support.values()):
            break
        found.append(max(support, key=support.__getitem__))
    unexplained = sum(
        odd <= least + _RATHER and not _may_be_a_name(text)
        for text, odd, least in zip(texts, best, unlisted, strict=True)
    )
    if not known and total >= _ENOUGH_TO_TELL and unexplained > 0.8 * total:
        return []
    return found or [choices[0]]


def _support(
    language: str, gains: Iterable[tuple[str, float]], found: list[str], total: int
) -> float:
    """How much likelier the language makes the entries; 0 if that could be chance."""
    likelier = [
        (text, gain)
        for text, gain in gains
        if gain > _RATHER
        if not _may_be_a_name(text) or (language in ("de", "en") and gain > _CLEARLY)
    ]
    first = found in ([], ["en"])  # then a letter that English lacks is evidence too
    clear = sum(gain > _CLEARLY or (first and not text.isascii()) for text, gain in likelier)
    enough = 1 if language == "en" else _FEW * total  # models fall back on English
    many = len(likelier) >= max(2, _MANY * total)
    return sum(gain for _, gain in likelier) if many or clear >= enough else 0.0


def _may_be_a_name(text: str) -> bool:
    """Or a German noun."""
    return text.isascii() and text.istitle()


def _log_rate(word: str, language: str, rates: _Rates) -> float:
    unlisted = _RARE_ENGLISH if language == "en" and english.knows(word) else _UNLISTED
    return math.log10(rates[word].get(language, unlisted))


@lru_cache(maxsize=8)
def _look_up(words: frozenset[str], choices: tuple[str, ...], cache: Path | None) -> _Rates:
    path = cache and cache / choices[0]
    rates: _Rates = json.loads((path and read_cache(path)) or "{}")
    if missing := words - rates.keys():
        rates = {word: rates.get(word, {}) for word in words}
        for language in choices:
            for band, rate in _bands(language, "small"):
                for word in missing.intersection(band):
                    rates[word][language] = rate
        if path:
            write_cache(path, json.dumps(rates).encode())
    return rates
