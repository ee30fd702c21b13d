"""The bundled English tables: inflections, and how often models write a word or phrase.

`resources/make_english.py` makes them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ltbias_gui.files import DATA, unzipped
from ltbias_gui.text.sorted_table import SortedTable

FOLDER = DATA / "english"
LONGEST_PHRASE = 5


@cache
def _table(name: str) -> SortedTable:
    return SortedTable(unzipped(FOLDER / f"{name}.tsv.gz"))


def inflections(word: str) -> list[str]:
    """The other real forms of a lower-case word: "weave" gives "weaves", "wove" and so on."""
    return _table("inflections").get(word).partition("\t")[0].split()


def relatives(word: str) -> set[str]:
    """The word, every form that shares a dictionary entry with it, and their possessives.

    Wider than `inflections`: "understanding" is related to "understood", but the user who ticks
    inflections has not asked for that.
    """
    found = {word, *_table("inflections").get(word).split()}
    return found | {form + "'s" for form in found}


class Grammar(NamedTuple):
    nouns: tuple[str, ...]
    """A word's forms as a noun, itself included; none if it can't be one."""
    verbs: tuple[str, ...]
    is_everyday: bool


def grammar(word: str) -> Grammar | None:
    """None for a word that the dictionary lacks."""
    if not (row := _table("grammar").get(word)):
        return None
    nouns, verbs, everyday = row.split("\t")
    return Grammar(tuple(nouns.split()), tuple(verbs.split()), bool(everyday))


def modifiers() -> dict[str, str]:
    """Adjectives, adverbs and words that only end like them, each with its letter in `kinds`."""
    return dict(_table("modifiers").starting(""))


def is_written_small(word: str) -> bool:
    """Whether models write it without a capital, as they don't a name."""
    return bool(_table("surfaces").get(f" {word}"))


def word_rate(word: str) -> float:
    """Uses per 10,000 words of the prose that `phrase_rate` is from."""
    return float(_table("words").get(word) or 0)


def knows(word: str) -> bool:
    return bool(_table("words").get(word) or _table("inflections").get(word))


def dictionary_words() -> list[str]:
    return _table("inflections").keys()


def phrase_rate(words: Sequence[str]) -> float:
    """Uses per 10,000 words of model prose; 0 if it was hardly ever seen."""
    starts = range(max(1, len(words) - LONGEST_PHRASE + 1))
    windows = (" ".join(words[start : start + LONGEST_PHRASE]) for start in starts)
    return min(float(_table("phrases").get(window) or 0) for window in windows)


def phrase_extensions(words: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Phrases in which the last word goes on: "once a" gives "once again"."""
    prefix = " ".join(words)
    for phrase, rate in _table("phrases").starting(prefix):
        if phrase != prefix and " " not in phrase[len(prefix) :]:
            yield phrase, float(rate)
