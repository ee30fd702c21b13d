"""The languages that have a word list, and which of them a list of entries is in."""

from __future__ import annotations

import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import msgspec

from ltbias_gui.files import DATA, read_cache, unzipped, write_cache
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
        "en", "es", "fr", "de", "pt", "it", "pl", "tr", "nl", "id", "vi", "sv", "cs", "ro", "hu",
        "fi", "da", "nb", "sh", "sk", "ca", "fil", "sl", "lt", "lv", "ms", "is",
    ),
    "CYRILLIC": ("ru", "uk", "bg", "mk"), "ARABIC": ("ar", "fa", "ur"), "CJK": ("zh", "ja"),
    "HIRAGANA": ("ja",), "KATAKANA": ("ja",), "HANGUL": ("ko",), "GREEK": ("el",),
    "HEBREW": ("he",), "DEVANAGARI": ("hi",), "BENGALI": ("bn",), "TAMIL": ("ta",),
}  # fmt: skip
"""The likeliest first."""

FOLDER = DATA / "languages"
LONGEST_RUN = 6

SIMPLEMMA_CODES = {"sh": "hbs", "fil": "tl"}

_ENOUGH_ROWS, _FEW, _MANY = 5, 0.01, 0.2
"""A language counts if a few rows that are more than a sliver of the list are in it, or many."""
_SAMPLE_ROWS = 12
_LIKELY = 0.6
"""The share of a sample's words that a language's dictionary must know."""
_LIKELIEST = 6
_WITHOUT_DICTIONARY = ("ur", "vi")
_KANA = ("HIRAGANA", "KATAKANA")


def word_list(language: str, most: int | None = None, *, small: bool = False) -> dict[str, float]:
    """wordfreq's words in lower case, commonest first, with their uses per 10,000."""
    rates: dict[str, float] = {}
    for words, rate in _bands(language, small=small):
        # Case folding also rewrites these two letters.
        if language == "el":
            words = [word[:-1] + "ς" if word[-1] == "σ" else word for word in words]
        if language == "de":
            for word in words:
                rates[word] = rate
                if "ss" in word:
                    rates[word.replace("ss", "ß", 1)] = rate / 2
        else:
            rates |= dict.fromkeys(words, rate)
        if most and len(rates) >= most:
            return dict(islice(rates.items(), most))
    return rates


def _bands(language: str, *, small: bool) -> Iterator[tuple[list[str], float]]:
    """Words that are equally common. Importing wordfreq would take longer than reading its file,
    which is a header and then a list of words for each centibel of rarity."""
    package = find_spec("wordfreq")
    assert package and package.origin, "wordfreq is a dependency"
    path = Path(package.origin).parent / "data" / f"large_{language}.msgpack.gz"
    if small or not path.exists():
        path = path.with_name(f"small_{language}.msgpack.gz")
    _, *bands = msgspec.msgpack.decode(unzipped(path), type=list[msgspec.Raw])
    for centibels, band in enumerate(bands):
        yield msgspec.msgpack.decode(band), 1e4 * 10 ** (-centibels / 100)


def running_text(language: str) -> dict[str, float]:
    """Uses per 10,000 words of fiction: of each word as written, or in Chinese and Japanese of
    each run of characters. `resources/make_languages.py` makes the tables."""
    path = _table_of(language)
    cells = unzipped(path).decode().replace("\t", "\n").splitlines() if path.exists() else ()
    return dict(zip(cells[::2], map(float, cells[1::2]), strict=True))


def has_running_text(language: str) -> bool:
    return _table_of(language).exists()


def _table_of(language: str) -> Path:
    return english.FOLDER / "surfaces.tsv.gz" if language == "en" else FOLDER / f"{language}.tsv.gz"


def detect(texts: Iterable[str], chosen: str = AUTO, cache: Path | None = None) -> tuple[str, ...]:
    """The `chosen` language, and each that more than a few odd texts are in. It may be none that
    has a word list. Dictionaries are slow to load, so answers are kept in the folder `cache`."""
    if chosen == OTHER:
        return ()
    texts = list(texts)
    by_script = _by_script(text for text in texts if not _is_a_piece(text)) or _by_script(texts)
    total = sum(map(len, by_script.values()))
    enough = min(max(_ENOUGH_ROWS, _FEW * total), _MANY * total)
    found = [chosen] if chosen in LANGUAGES else []
    for name, written in sorted(by_script.items(), key=lambda item: -len(item[1])):
        choices = BY_SCRIPT.get(name, ())
        if len(written) < enough:
            continue
        if name == "CJK":
            found += _chinese_or_japanese(written, japanese="ja" in found)
        elif len(choices) > 1:
            known = [code for code in found if code in choices]
            found += _among(choices, written, known, enough, cache)
        else:
            found += choices
    return tuple(dict.fromkeys(found)) if found or by_script else ("en",)


def with_every_script(found: tuple[str, ...], texts: Iterable[str]) -> tuple[str, ...]:
    """The word lists to price texts by: an odd row in another script needs one of its own."""
    added = [
        _chinese_or_japanese(written, japanese=False)[0] if name == "CJK" else BY_SCRIPT[name][0]
        for name, written in _by_script(texts).items()
        if found and set(found).isdisjoint(BY_SCRIPT.get(name, found))
    ]
    return (*found, *added)


def _by_script(texts: Iterable[str]) -> dict[str, list[str]]:
    by_script = defaultdict(list)
    for text in texts:
        if name := script(text):
            by_script["CJK" if name in _KANA else name].append(text)
    return by_script


def _chinese_or_japanese(texts: list[str], *, japanese: bool) -> list[str]:
    characters = "".join(
        character for text in texts for character in text if is_unspaced(character)
    )
    if not japanese and not any(script(c) in _KANA for c in characters):
        return ["zh"]
    simplified = characters.encode("shift_jis_2004", "replace").count(b"?")
    return ["ja", "zh"] if simplified else ["ja"]


def _among(
    choices: tuple[str, ...], texts: list[str], known: list[str], enough: float, cache: Path | None
) -> list[str]:
    """The `known` languages of one script, and one more if enough of the texts are in it."""
    found, left, sample = list(known), texts, texts
    if "en" in choices:
        telling = [text for text in texts if not (text.isascii() and text.istitle())]
        if not telling and not known:  # names, or German nouns
            nouns = tuple(text for text in texts if len(text) > 7 and not _is_english(text))
            return _look_up(nouns, nouns, (), ("de",), len(texts) / 2, cache) or ["en"]
        left = sample = [text for text in telling if not _is_english(text)]
        if len(telling) - len(left) > max(enough - 1, len(left) * 2 / 3) or len(left) < enough:
            found.append("en")
        if len(left) < _MANY * len(texts):  # English has odd words too, such as "birder"
            sample = [text for text in left if not text.isascii() or " " in text.strip()]
    if len(left) >= enough and len(words_of(" ".join(sample))) > len(found):
        mostly_english = "en" in found and all(map(str.isascii, sample))
        others = choices[:_LIKELIEST] if mostly_english else choices
        found += _look_up(tuple(sample), tuple(left), tuple(found), others, enough, cache)
    return found or ([choices[0]] if len(texts) < _ENOUGH_ROWS else [])


def _is_english(text: str) -> bool:
    words = words_of(text)
    return sum(map(english.knows, words)) > len(words) * (0.5 if "".join(words).isascii() else 0.7)


def _is_a_piece(text: str) -> bool:
    """Lists of tokens hold scraps such as " ru" and "抱", which are words in some language."""
    return len(text.strip()) < (5 if text.isascii() else 2)


@lru_cache(maxsize=8)
def _look_up(
    sample: tuple[str, ...],
    texts: tuple[str, ...],
    known: tuple[str, ...],
    choices: tuple[str, ...],
    enough: float,
    cache: Path | None,
) -> list[str]:
    """The language of the sample, if it explains enough of the texts that the known ones don't."""
    question = repr((sample, texts, known, choices, math.ceil(enough)))
    path = cache and cache / f"{zlib.crc32(question.encode()):08x}"
    if path and (stored := read_cache(path)):
        return list(json.loads(stored))
    found = []
    likeliest = _likeliest(sample, [code for code in choices if code not in known], known)
    if likeliest and likeliest[0] in _WITHOUT_DICTIONARY:
        found = [] if "".join(sample).isascii() else likeliest[:1]
    elif likeliest:
        new = {text for text in texts if _share(text, *known) < 0.5}
        prose = " ".join([text for text in sample if text in new][:_SAMPLE_ROWS])
        code = max(likeliest, key=lambda code: _share(prose, code))
        is_enough = sum(_share(text, code) >= 0.5 for text in new) >= enough
        found = [code] if is_enough and _share(prose, code) > _LIKELY else []
    if path:
        write_cache(path, json.dumps(found).encode())
    return found


def _likeliest(texts: tuple[str, ...], choices: list[str], known: tuple[str, ...]) -> list[str]:
    """The two whose common words are most like these. A dictionary takes far longer to load."""
    words = {word.casefold() for word in words_of(" ".join(texts))}
    rates = {
        code: [rate for band, rate in _bands(code, small=True) for _ in words.intersection(band)]
        for code in choices
    }
    least = _MANY * len(words) if known else 1
    possible = [code for code in choices if len(rates[code]) >= least]
    return sorted(possible, key=lambda code: -sum(math.log(1e3 * rate) for rate in rates[code]))[:2]


def _share(text: str, *codes: str) -> float:
    """How many of its words the languages know."""
    from simplemma import in_target_language  # noqa: PLC0415 (heavy)

    theirs = tuple(SIMPLEMMA_CODES.get(c, c) for c in codes if c not in _WITHOUT_DICTIONARY)
    return in_target_language(text, theirs, low_memory=True) if theirs else 0.0
