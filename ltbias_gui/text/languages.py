"""The languages that have a word list for collateral."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ltbias_gui.text.words import script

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

_BY_SCRIPT = {
    "ARABIC": "ar", "BENGALI": "bn", "CJK": "zh", "CYRILLIC": "ru", "DEVANAGARI": "hi",
    "GREEK": "el", "HANGUL": "ko", "HEBREW": "he", "HIRAGANA": "ja", "KATAKANA": "ja",
    "LATIN": "en", "TAMIL": "ta",
}  # fmt: skip


def guess_language(texts: Iterable[str]) -> str:
    """The commonest language of the script that most of the texts are in."""
    votes = Counter(_BY_SCRIPT.get(name, OTHER) for text in texts if (name := script(text)))
    best = votes.most_common(1)[0][0] if votes else "en"
    return "ja" if best == "zh" and votes["ja"] else best
