"""How often people write an entry, by the counts from 19 English novels.

`resources/make_fiction.py` makes the table. It lists every word, and each phrase that stands in
two of the books, so a phrase's rarest wordings are not counted.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache, lru_cache

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import DATA, unzipped
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, patterns
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.sorted_table import SortedTable
from ltbias_gui.text.words import WORD, capitalised, fold, script, words_of

TABLE = DATA / "fiction" / "counts.tsv.gz"
WORDS = 1_571_574

_CONTRACTIONS = ("", "'s", "'d", "'ll", "'re", "'ve", "'m")
_LITTLE_WORD = 10.0
"""Uses in 10,000 from which a word is taken for an article, a pronoun or the like, which a
wording may change or leave out."""


def rate(entry: Entry, language: str = "en") -> float | None:
    """Uses per 10,000 words, with its wordings. None where counts can't tell: for ids, gaps,
    regular expressions and sentence shapes, and in other languages than English."""
    found = uses(entry, language)
    return None if found is None else sum(found.values(), 0.0)


def uses(entry: Entry, language: str = "en") -> dict[str, float] | None:
    """The same for each way in which it is written: " But" and "But" apart, phrases folded."""
    if entry.mode is Mode.IDS or script(entry.text) not in ("", "LATIN"):
        return None
    if language != "en" and not all(map(english.knows, words_of(entry.text))):
        return None
    return _uses(entry.text, entry.mode, entry.inflect, entry.spared)


def at_most(entry: Entry) -> float:
    """A quick upper limit for `rate`: a phrase is no commoner than its rarest word."""
    if entry.mode is Mode.PATTERN:
        return math.inf
    rarest = min(words_of(entry.text), key=english.word_rate, default="")
    if not rarest or english.word_rate(rarest) >= _LITTLE_WORD:
        return math.inf
    forms = (rarest, *english.inflections(rarest)) if entry.inflect else (rarest,)
    rows = (_table().get(form + ending) for form in forms for ending in ("", "'s"))
    return sum(int(count) for row in rows for count in row.split()) * 1e4 / WORDS


def is_name(word: str) -> bool:
    """Whether the novels give the folded word a capital in mid-sentence, as they do a hero."""
    counts = dict(_spellings(word))
    is_pronoun = word.partition("'")[0] == "i"
    return counts.get(f" {capitalised(word)}", 0) > 5 * counts.get(f" {word}", 0) and not is_pronoun


@cache
def _table() -> SortedTable:
    return SortedTable(unzipped(TABLE))


@lru_cache(maxsize=12_000)
def _uses(text: str, mode: Mode, inflect: bool, spared: tuple[str, ...]) -> dict[str, float] | None:
    try:
        texts = patterns.check(text).literals if mode is Mode.PATTERN else (text,)
    except LtbiasError:
        return None
    if texts is None or not all(map(_can_be_listed, texts)):
        return None
    inflect = inflect and mode in (Mode.WORD, Mode.PATTERN)
    counts = {
        written: count
        for each in texts
        for written, count in _candidates(fold(" ".join(each.split())), inflect=inflect)
    }
    if counts and (inflect or spared or mode is Mode.EXACT):
        # The table has phrases in lower case only, so an exact one is counted in any case.
        caseless = mode is Mode.EXACT and " " in text.strip()
        entry = Entry(text.strip(), mode=Mode.WORD) if caseless else None
        entry = entry or Entry(text.replace("’", "'"), mode=mode, inflect=inflect, spared=spared)
        counts = _matched(counts, Matcher([entry], language="en"))
    return {written: count * 1e4 / WORDS for written, count in counts.items()}


def _can_be_listed(text: str) -> bool:
    """A lone mark, or words with no mark before or after them and no sentence's end between."""
    text = text.strip()
    if len(text) <= 1:
        return bool(text) and not text.isdigit()
    inside_a_sentence = not any(mark in text for mark in '.!?\n“”"{')
    return inside_a_sentence and text[0].isalpha() and text[-1].isalpha()


def _candidates(text: str, *, inflect: bool) -> Iterator[tuple[str, int]]:
    """The table's rows that could be this folded text."""
    words = WORD.findall(text)
    if words == [text]:
        for word in (text, *english.inflections(text)) if inflect else words:
            for ending in _CONTRACTIONS:
                yield from _spellings(word + ending)
        return
    if count := _table().get(text):
        yield text, int(count)
    telling = [word for word in words if english.word_rate(word) < _LITTLE_WORD]
    if not inflect or not words:
        return
    forms = [(word, *english.inflections(word)) for word in telling or words[-1:]]
    # A wording begins with any of the words up to the first telling one.
    openers = words[: words.index(forms[0][0]) + 1]
    for opener in {form for word in openers for form in (word, *english.inflections(word))}:
        for phrase, count in _holding(opener, forms[0]):
            if all(any(form in phrase for form in group) for group in forms[1:]):
                yield phrase, int(count)


def _holding(opener: str, forms: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Phrases that begin with the opener, and with one of the forms soon after it."""
    starts = [f"{opener} ", f"{opener}, "]
    if opener not in forms and english.word_rate(opener) >= 10 * _LITTLE_WORD:
        starts = [f"{opener} {form}" for form in forms]  # "the" begins too many to read them all
    rows = (row for start in starts for row in _table().starting(start))
    return (row for row in rows if any(form in row[0] for form in forms))


def _spellings(word: str) -> Iterator[tuple[str, int]]:
    capital = capitalised(word)
    written = (f" {word}", f" {capital}", capital, word)
    counts = map(int, _table().get(word).split())
    return ((text, count) for text, count in zip(written, counts, strict=False) if count)


def _matched(counts: dict[str, int], matcher: Matcher) -> dict[str, int]:
    """Those that hold the entry, without any that only adds words to another of them."""
    found: dict[str, int] = {}
    phrases: list[str] = []
    for written in sorted(counts, key=len):
        if not any(shorter in f" {written} " for shorter in phrases) and matcher.find(written):
            found[written] = counts[written]
            if " " in written.strip():
                phrases += (f" {written}{after}" for after in " ,;:—-")
    return found
