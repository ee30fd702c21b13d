"""How mining cuts text into tokens, and which tokens it treats as the same."""

from __future__ import annotations

import re

WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)*"
SURFACE_FORM = re.compile(f" ?{WORD}")

_LETTER = r"[^\W\d_]"
_ENDING = rf"(?:s|d|ll|re|ve|m|S)(?!{_LETTER})"
TOKEN = re.compile(
    r"https?://\S+|</?[a-zA-Z][^<>\n]{0,400}>|\{\{\w+\}\}"  # links and markup are not prose
    rf"|{_LETTER}+(?:(?:-|['’](?!{_ENDING})){_LETTER}+)*"
    rf"|(?<={_LETTER})(?:['’]{_ENDING}|, (?={_LETTER}))"
    r"|[^\w <{]+|\d[^\W_]*(?:-[^\W_]+)*|[_<{]+|  +"
)
"""A word, an ending such as 's, a comma between words, or something that no phrase crosses."""

BREAK = ""
COMMA = ", "
PRONOUN = "<pronoun>"
REFLEXIVE = "<self>"
ENDINGS = frozenset(("'s", "'d", "'ll", "'re", "'ve", "'m"))
ARTICLES = frozenset(("a", "an", "the"))

_CLASSES = {
    **dict.fromkeys(("i", "you", "he", "she", "we", "they", "me", "him", "us", "them"), PRONOUN),
    **dict.fromkeys(("my", "your", "his", "her", "our", "their"), PRONOUN),
    **dict.fromkeys(("myself", "yourself", "himself", "herself", "themselves"), REFLEXIVE),
}
_IS_WORD = re.compile(rf"{_LETTER}+(?:['-]{_LETTER}+)*").fullmatch
_NEVER_AT_AN_EDGE = frozenset((BREAK, PRONOUN, COMMA, "and", "or", *ENDINGS))
NEVER_FIRST = _NEVER_AT_AN_EDGE | {"of", "but", "that", REFLEXIVE}
NEVER_LAST = _NEVER_AT_AN_EDGE | ARTICLES | {"its"}


def plain(text: str) -> str:
    """Lower case with straight apostrophes, and as long as it was."""
    return text.replace("İ", "i").lower().replace("’", "'")


def fold(token: str) -> str:
    """What a token is counted as."""
    lower = plain(token)
    if lower == COMMA or lower in ENDINGS or _IS_WORD(lower):
        return _CLASSES.get(lower, lower)
    return BREAK


def folded(text: str) -> tuple[str, ...]:
    return tuple(map(fold, TOKEN.findall(text)))


def spell(tokens: list[str]) -> str:
    """The text that a run of tokens without a break came from."""
    spaced = (token.rstrip() if token[0] in ",'’" else f" {token}" for token in tokens)
    return "".join(spaced).lstrip()
