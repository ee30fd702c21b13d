"""An entry's commonest wordings as plain strings, for where only strings can be given.

Their shares are estimates, from how often models write each word after the ones before it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import english, patterns, wordings
from ltbias_gui.text.english_wordings import without_names
from ltbias_gui.text.kinds import TELLING
from ltbias_gui.text.markup import without_emphasis
from ltbias_gui.text.phrases import Phrase, Typed, ending, typed_units
from ltbias_gui.text.units import spelling
from ltbias_gui.text.words import capitalised


class _Person(NamedTuple):
    subject: str
    object: str
    owner: str
    reflexive: str


_PEOPLE = {
    _Person("she", "her", "her", "herself"): 0.31,
    _Person("he", "him", "his", "himself"): 0.3,
    _Person("I", "me", "my", "myself"): 0.25,
    _Person("you", "you", "your", "yourself"): 0.05,
    _Person("they", "them", "their", "themselves"): 0.03,
}
"""With each one's share of the uses. Names have the rest."""
_HE = _Person("he", "him", "his", "himself")
_TENSES = (
    ("couldn't", "can't"), ("didn't", "doesn't", "don't"), ("wasn't", "isn't"),
    ("hadn't", "hasn't"), ("was", "is", ""), ("were", "are", ""),
)  # fmt: skip
_MAKE = ("make", "makes", "made", "making")
_MOST_VARIED = 3
_MOST_WORDS = 20
_LEAST_SHARE = 0.005
_NOTHING_PUT_IN = 0.92
"""How often no word comes between two that could have one."""
_WITHOUT_COUNTS = 0.5
_UNSEEN = 0.01
"""Uses in 10,000 words of a word that is too rare for the table."""
_LESS_CONTEXT = 0.4
_TRUST = 0.7
"""As a power, it evens out the rates, since the table lacks whatever is rare."""
_AS_TYPED = 2.0
_OTHER_TENSE = 0.08
"""The least share of each. The counts are from stories in the past tense, and roleplay isn't."""


class Wording(NamedTuple):
    text: str
    share: float
    """Of all the entry's uses."""


def commonest(entry: Entry, language: str = "en") -> list[Wording]:
    """The commonest first, without those that the user has spared. A gap or a regular expression
    has none. Where there are no counts to go by, the typed text stands for half of the uses."""
    texts = wordings.texts_of(entry)
    if entry.mode is Mode.PATTERN and not (texts and patterns.parse(entry.text).literals):
        return []
    shares = defaultdict[str, float](float)
    for text in texts:
        for wording in _of_phrase(text, language) if entry.inflect else [Wording(text, 1)]:
            shares[wording.text] += wording.share / len(texts)
    spared = [f" {spelling(without_emphasis(each))} " for each in entry.spared]
    return [
        Wording(text, shares[text])
        for text in sorted(shares, key=lambda text: -shares[text])
        if not any(f" {spelling(text)} " in each for each in spared)
    ]


@lru_cache(maxsize=2**13)
def _of_phrase(text: str, language: str) -> list[Wording]:
    phrases = wordings.phrases_of(text, language)
    units = list(typed_units(without_emphasis(text)))
    if "\n" in text or not any(unit.kind in TELLING + "z" for unit in units):
        return [Wording(text, 1)]
    text = without_emphasis(text).strip()
    if not wordings.is_english(text, language) or phrases[0].steps[-1].forms == (".",):
        return [Wording(text, _WITHOUT_COUNTS)]
    units = _trimmed(without_names(units), phrases)
    rates = {variant: _rate(variant, units) for variant in _variants(units, phrases)}
    total = sum(rates.values())
    for variant in rates:
        if _is_other_tense(variant, units):
            rates[variant] = max(rates[variant], _OTHER_TENSE * total)
    open_gaps = sum(bool(step.gap.reach) for step in phrases[0].steps)
    scale = _NOTHING_PUT_IN**open_gaps / sum(rates.values())
    shares = defaultdict[str, float](float)
    is_personal = len({_written(tuple(units), person) for person in _PEOPLE}) > 1
    for variant, rate in rates.items():
        for person, share in _PEOPLE.items() if is_personal else [(_HE, 1.0)]:
            shares[_written(variant, person)] += scale * rate * share
    return [Wording(*each) for each in shares.items() if each[1] >= _LEAST_SHARE]


def _trimmed(units: list[Typed], phrases: tuple[Phrase, ...]) -> list[Typed]:
    """Without the small words at its edges, unless the phrase depends on them."""
    firsts = {form for phrase in phrases for form in phrase.steps[0].forms}
    lasts = {form for phrase in phrases for form in phrase.steps[-1].forms}
    first = next((index for index, unit in enumerate(units) if unit.word in firsts), 0)
    ends = [index + 1 for index, unit in enumerate(units) if unit.word in lasts]
    needs = phrases[0].needs
    return units[0 if needs and ending(needs, ",") is None else first : max(ends, default=None)]


def _variants(units: list[Typed], phrases: tuple[Phrase, ...]) -> Iterator[tuple[Typed, ...]]:
    """Its first few words that can change, in each of their forms."""
    steps = [step.forms for phrase in phrases for step in phrase.steps]
    choices: list[list[Typed]] = []
    for previous, unit in zip([Typed("", " "), *units], units, strict=False):
        forms: tuple[str, ...] = ()
        is_asked = previous.kind == "n" and len(choices) > 1 and choices[-2][0].kind == "b"
        if unit.kind in "lgwN" and previous.kind not in "xbta" and not is_asked:
            forms = next((each for each in steps if unit.word in each), ())
        elif unit.kind in "xb":
            forms = next((each for each in _TENSES if unit.word in each), ())
            may_go = previous.kind in TELLING and not any(unit.word in each for each in steps)
            forms = tuple(form for form in forms if form or may_go)
        if sum(len(each) > 1 for each in choices) >= _MOST_VARIED:
            forms = ()
        choices.append([unit._replace(word=form) for form in forms] or [unit])
    return product(*choices)


def _is_other_tense(variant: tuple[Typed, ...], typed: list[Typed]) -> bool:
    """Whether it is the typed phrase, or that with its verb in the present or with "-ing"."""
    changed = [index for index, unit in enumerate(variant) if unit != typed[index]]
    if len(changed) != 1:
        return not changed
    word, before = variant[changed[0]].word, typed[: changed[0]]
    if typed[changed[0]].kind not in TELLING:
        return bool(word)
    grammar = english.grammar(typed[changed[0]].word)
    if not grammar or word in grammar.nouns or word not in grammar.verbs:
        return False
    subject = next((unit.word for unit in before if unit.kind in TELLING), "")
    is_base = {f"{word}s", f"{word}es", f"{word[:-1]}ies"} & set(grammar.verbs)
    if word.endswith("ing") and not is_base:
        return True
    if is_base:
        return not subject or subject.endswith("s")
    return word.endswith("s") and not subject.endswith("s")


def _rate(variant: tuple[Typed, ...], typed: list[Typed]) -> float:
    words = tuple(word for word in _words(variant, _HE) if word[-1:].isalpha())[:_MOST_WORDS]
    chances = (_chance(words[max(0, at - 2) : at], word) for at, word in enumerate(words))
    unchanged = sum(map(Typed.__eq__, variant, typed))
    return math.pow(math.prod(chances), _TRUST) * math.pow(_AS_TYPED, unchanged - len(typed))


@lru_cache(maxsize=2**16)
def _chance(before: tuple[str, ...], word: str) -> float:
    """That the word comes next."""
    if not before:
        return max(english.word_rate(word), _UNSEEN) / 1e4
    known = english.phrase_rate(before) if len(before) > 1 else english.word_rate(before[0])
    if known and (rate := english.phrase_rate((*before, word))):
        return rate / known
    return _LESS_CONTEXT * _chance(before[1:], word)


def _words(variant: tuple[Typed, ...], person: _Person) -> Iterator[str]:
    """With every pronoun for this person."""
    edge = Typed("", " ")
    for index, unit in enumerate(variant):
        previous, _, following, further = (edge, *variant, edge, edge)[index : index + 4]
        roles = [each.index(unit.word) for each in _PEOPLE if unit.word in each]
        if unit.word == "i":
            yield person.subject
        elif unit.word == "her":  # "made her shiver" and "something in her shifted" own nothing
            acts = further.kind not in TELLING and (following.kind == "g" or previous.word in _MAKE)
            yield person.owner if following.kind in TELLING and not acts else person.object
        elif unit.word == "you" and following.kind not in TELLING + "bx":
            yield person.object
        else:
            yield person[roles[0]] if roles else unit.word


def _written(variant: tuple[Typed, ...], person: _Person) -> str:
    text = ""
    for unit, word in zip(variant, _words(variant, person), strict=True):
        is_name = unit.capital and unit.kind == "N" and not english.is_written_small(word)
        if word == "was" and text.endswith(("you", "they")):
            word = "were"
        text += (" " if unit.spaced and word else "") + (capitalised(word) if is_name else word)
    return text.strip()
