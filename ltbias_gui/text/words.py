"""What counts as a word, and in which script."""

from __future__ import annotations

import re
import unicodedata

_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e"
# Possessive, since the two classes overlap and a long Indic word would backtrack for ever.
_LETTERS = rf"[^\W\d_]++(?:[{_MARKS}][^\W\d_]*+)*+"
WORD = re.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*")

UNSPACED_LETTERS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\U00020000-\U0003ffff"
)
"""For a character class: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""
CHARACTERS_PER_WORD = 1.6
"""In those scripts."""
_ANY_UNSPACED = f"[{UNSPACED_LETTERS}]"
"""Slow to compile, so that is left until it is needed."""
_BEYOND_SPACED = re.compile("[^\0-\u0dff\u2000-\u206f]")
"""Past the scripts that come before those, and punctuation."""


def fold(text: str) -> str:
    """The spelling under which a word is counted: lower case, straight apostrophes.

    It is as long as the text, so offsets carry over.
    """
    return text.replace("İ", "i").lower().replace("’", "'")


def words_of(text: str) -> list[str]:
    return WORD.findall(fold(text))


def count_words(text: str) -> int:
    if not _BEYOND_SPACED.search(text):
        return len(WORD.findall(text))
    spaced, characters = re.subn(_ANY_UNSPACED, " ", text)
    return len(WORD.findall(spaced)) + round(characters / CHARACTERS_PER_WORD)


def script(text: str) -> str:
    """The script of the first letter, such as "LATIN"; empty if there is no letter."""
    for character in text:
        if character.isalpha():
            return "LATIN" if character.isascii() else unicodedata.name(character, "?").split()[0]
    return ""


def is_unspaced(text: str) -> bool:
    """Whether the text is in a script that puts no spaces between words."""
    first = "" if text.isascii() else next(filter(str.isalpha, text), "")
    return first >= UNSPACED_LETTERS[0] and bool(re.match(_ANY_UNSPACED, first))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def apostrophe_variants(text: str) -> list[str]:
    if "'" not in text and "’" not in text:
        return [text]
    return list(dict.fromkeys((text, text.replace("’", "'"), text.replace("'", "’"))))


def is_whole_text(token: bytes) -> bool:
    """False for a token that holds part of a character, which other characters share."""
    return token.isascii() or token.decode(errors="ignore").encode() == token


def visible(text: str) -> str:
    """Text with its spaces and line breaks shown."""
    shown = text.replace(" ", "␣").replace("\n", "↵").replace("\t", "⇥")
    if shown.isprintable():
        return shown
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in shown)
