"""How mining cuts text into tokens, and which tokens it treats as the same."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from ltbias_gui.mining.values import Message
from ltbias_gui.text import english
from ltbias_gui.text.words import UNSPACED_LETTERS, fold, is_unspaced

_SURFACE_FORM = re.compile(r" ?[^\W\d_]+(?:['’][^\W\d_]+)*")

_SINGLE = f"[{UNSPACED_LETTERS}]"
_LETTER = rf"[^\W\d_{UNSPACED_LETTERS}]"
_ENDING = rf"(?:s|d|ll|re|ve|m|S)(?!{_LETTER})"
TOKEN = re.compile(
    r"https?://\S+|</?[a-zA-Z][^<>\n]{0,400}>|\{\{\w+\}\}"  # links and markup are not prose
    rf"|{_LETTER}+(?:(?:-|['’](?!{_ENDING})){_LETTER}+)*"
    rf"|(?<={_LETTER})(?:['’]{_ENDING}|, (?={_LETTER}))"
    rf"|[^\w <{{]+|\d(?:-?[^\W_{UNSPACED_LETTERS}])*|[_<{{]+|  +"
    rf"|{_SINGLE}|(?<={_SINGLE}) | (?={_SINGLE})"
)
"""A word, a letter of a script without spaces, an ending such as 's, a comma between words, or
something that no phrase crosses."""

BREAK = ""
COMMA = ", "
PRONOUN = "<pronoun>"
REFLEXIVE = "<self>"
ENDINGS = frozenset(("'s", "'d", "'ll", "'re", "'ve", "'m"))
ARTICLES = frozenset(("a", "an", "the"))
DEFINITE = frozenset(("the", "my", "your", "his", "her", "its", "our", "their", "'s"))

_CLASSES = {
    **dict.fromkeys(("i", "you", "he", "she", "we", "they", "me", "him", "us", "them"), PRONOUN),
    **dict.fromkeys(("my", "your", "his", "her", "our", "their"), PRONOUN),
    **dict.fromkeys(("myself", "yourself", "himself", "herself", "themselves"), REFLEXIVE),
}
_IS_WORD = re.compile(rf"{_LETTER}+(?:['-]{_LETTER}+)*|{_SINGLE}").fullmatch
_NEVER_AT_AN_EDGE = frozenset((BREAK, PRONOUN, COMMA, "and", "or", *ENDINGS))
JOINERS = _NEVER_AT_AN_EDGE | {"of", "but", "that", REFLEXIVE}
"""Words that are counted only inside phrases."""
NEVER_FIRST = JOINERS | set("的了们をがのるれんっゃゅょンッャュョァィゥェォー々")
NEVER_LAST = _NEVER_AT_AN_EDGE | ARTICLES | {"its", "っ", "ッ"}
LETTERS_OF_A_PHRASE = 4
"""In a script without spaces, fewer are taken for a word."""
_INFLECTION = re.compile(r"(?<=\w{3})(?:(?<=(\w))\1?(?:ing|ed)|es|(?<!s)s|e)$")


def term_of(token: str) -> str:
    """What a token is counted as."""
    lower = fold(token)
    if lower == COMMA or lower in ENDINGS or _IS_WORD(lower):
        return _CLASSES.get(lower) or _base_form(lower)
    return BREAK


def _base_form(word: str) -> str:
    """One spelling for all forms of an English word, so that a tense is never a cliché."""
    return min((word, *english.inflections(word)), key=lambda form: (len(form), form))


def terms_of(text: str) -> tuple[str, ...]:
    return tuple(map(term_of, TOKEN.findall(text)))


def rough_stem(term: str) -> str:
    """It only keeps "flickered" and "flickering" from taking two places in a list."""
    return _INFLECTION.sub("", term)


def spell(tokens: list[str]) -> str:
    """The text that a run of tokens without a break came from."""
    text = tokens[0]
    for token in tokens[1:]:
        joined = token[0] in ",'’" or is_unspaced(token) or is_unspaced(text[-1])
        text += token.rstrip() if joined else f" {token}"
    return text


def word_counts(messages: Iterable[Message]) -> dict[str, int]:
    """How often each word occurs as written, with its leading space if it has one."""
    counts: Counter[str] = Counter()
    for message in messages:
        counts.update(_SURFACE_FORM.findall(message.text))
    return dict(counts)
