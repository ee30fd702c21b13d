"""The wordings of an English phrase, by rules of the language.

Its telling words stay, in their order and in any of their forms. Articles, pronouns and "be" give
way to their like, and modifiers may come between. The more a phrase says, the more may change,
since it is then less likely to be met by chance. The letters are those of `kinds`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, IntEnum, auto
from itertools import islice, product, takewhile
from typing import NamedTuple

from ltbias_gui.text import english
from ltbias_gui.text.kinds import BE, NEGATED, TELLING
from ltbias_gui.text.phrases import (
    ANY_WORD,
    JOINED,
    ONE_WORD,
    WIDE,
    Gap,
    Phrase,
    Step,
    Typed,
    without_outer_marks,
)

MOST_SENTENCE_WORDS = 12

_REACH = 8
_MOST_VARIANTS = 32
_ADJECTIVE = "(?:[jgr]|[a-zN](?:-[a-zN]){1,2})"
_MODIFIERS = f"(?:{_ADJECTIVE},?c?){{0,3}}"
_OWNER = rf"(?:[ph]|(?:[aedph]{_ADJECTIVE}?|N\.?)?[wNjgr]s|Nq)"
_SOMEONE = "(?:[nh]|NN?)"
_AUXILIARIES = "[rb]{0,2}(?:lt?r?)?"
_LEAD = r"[aedph](?:[jgr](?:-[jgw])?[-,]?c?){0,3}(?<![,c])|(?<=s)[jg]{1,2}|(?<=[.Q\n])j"
_SENTENCE_START = r"[.#\n][Qq]{0,2}"
_REST_OF_SENTENCE = Gap(
    f"(?:[-,qs]{{0,3}}{ANY_WORD}){{1,{MOST_SENTENCE_WORDS}}}s?", 2 * MOST_SENTENCE_WORDS
)
_STOPS = (".", ",", ";", ":", "—", "–")
_SUBJECTS = (("it", "this", "that"), ("he",), ("she",), ("they",), ("i",), ("you",), ("we",))
_ALIKE = (
    ("a", "an"),
    ("my", "your", "his", "her", "its", "our", "their"),
    ("myself", "yourself", "himself", "herself", "ourselves", "themselves"),
    ("mine", "yours", "hers", "ours", "theirs", "his"),
    ("toward", "towards"),
    *NEGATED,
)
_NAMED_THINGS = {("adam", "apple"), ("cupid", "bow"), ("pandora", "box")}
_AUXILIARY = {word for pair in NEGATED.items() for words in pair for word in words}
_PLAIN = {word: plain for plain, negated in NEGATED.items() for word in negated}


class _Room(IntEnum):
    """How far a phrase may stray from what was typed."""

    NONE = 0
    """One telling word, of every day: "the kind of"."""
    LITTLE = 1
    """One rarer word: "a testament to"."""
    SOME = 2
    """Two: "her mind raced"."""
    MORE = 3
    """Two, and a small word that stays: "the air was thick with"."""
    MOST = 4


class _Role(Enum):
    NOUN = auto()
    VERB = auto()
    EITHER = auto()
    MODIFIER = auto()
    OPENER = auto()
    """A noun's phrase follows it: "with", "each"."""
    OTHER = auto()


class _Word(NamedTuple):
    """One that every wording holds."""

    typed: Typed
    role: _Role
    forms: tuple[str, ...]
    before: tuple[Typed, ...]
    """What was typed since the last such word."""


def wordings(typed: Sequence[Typed]) -> list[Phrase]:
    """Empty for a phrase without a telling word, such as "as she"."""
    units = without_names(typed)
    telling = sum(unit.kind in TELLING for unit in units)
    has_gap = any(not unit.word for unit in units)
    is_sentence = units[0].capital and units[-1].word == "." and units[-2].word != "."
    is_sentence &= has_gap or (telling < 2 and units[0].kind != "n")
    if has_gap and telling < 2:
        return list(islice(_shapes(units, is_sentence), _MOST_VARIANTS))
    if not telling:
        return []
    if not is_sentence and (telling > 1 or units[0].kind == "n"):
        units = without_outer_marks(units)
    variants = islice(_negations(units), _MOST_VARIANTS)
    return [_phrase(variant, telling, is_sentence) for variant in variants]


def without_names(typed: Sequence[Typed]) -> list[Typed]:
    """In a phrase copied from a reply, "Mara's" stands for "her", and a first "Mara" for "she".

    Any other name stays, since it may be what the user minds: "a woman named Elara".
    """
    units = list(typed)
    if sum(unit.kind in TELLING and not unit.capital for unit in units) < 2:
        return units
    for index in reversed(range(1, len(units) - 1)):
        name, mark, owned = typed[index - 1 : index + 2]
        is_name = name.capital and name.kind in TELLING and name.word.isalpha()
        if is_name and mark.word == "'s" and (name.word, owned.word) not in _NAMED_THINGS:
            units[index - 1 : index + 1] = [Typed("her", "p", name.spaced)]
    names = len(list(takewhile(_is_name, units)))
    acts = units[names].kind in "brx" or bool(_grammar(units[names].word).verbs)
    if names and units[names].kind == "p":  # "Mara Voss's"
        return units[names:]
    return [Typed("she", "n"), *units[names:]] if names and acts else units


def _is_name(unit: Typed) -> bool:
    if unit.kind != "N" or not unit.word.isalpha():
        return False
    return not english.grammar(unit.word) and not english.is_written_small(unit.word)


def _negations(units: list[Typed]) -> Iterator[list[Typed]]:
    """Once with "couldn't" and once with "could not", whichever was typed."""
    choices: list[list[list[Typed]]] = []
    for index, unit in enumerate(units):
        plain = _PLAIN.get(unit.word)
        if unit.word == "not" and index and (before := _alike(units[index - 1].word)) in NEGATED:
            plain, unit = before, units[index - 1]
            choices.pop()
        if plain:
            joined = unit._replace(word=NEGATED[plain][0], kind="x")
            choices.append([[joined], [unit._replace(word=plain[0], kind="x"), Typed("not", "x")]])
        else:
            choices.append([[unit]])
    return ([unit for part in chosen for unit in part] for chosen in product(*choices))


def _shapes(units: list[Typed], is_sentence: bool) -> Iterator[Phrase]:
    """A pattern such as "It wasn't *. It was" is made of small words, so each of them stays."""
    subject = next((unit.word for unit in units if (unit.word,) in _SUBJECTS), "it")
    subjects = _SUBJECTS if any(unit.word == subject for unit in units) else _SUBJECTS[:1]
    for variant, pronouns in product(_negations(units), subjects):
        words, before = [], list[Typed]()
        for unit in variant:
            if not unit.word:
                before.append(unit)
                continue
            forms = _forms(unit, _Role.EITHER if unit.kind in TELLING else _Role.OTHER)
            forms = pronouns if unit.word == subject else forms
            words.append(_Word(unit, _Role.OTHER, forms, tuple(before)))
            before = []
        lead = ONE_WORD if words[0].before else ""
        needs = _SENTENCE_START * is_sentence + lead
        yield Phrase(_steps(words, before, _Room.NONE), needs, lead)


def _phrase(units: list[Typed], telling: int, is_sentence: bool) -> Phrase:
    words, after = _parse(units, telling)
    room = _room(words, telling)
    first = words[0]
    if any(not unit.word for unit in first.before):
        needs = lead = ONE_WORD
    else:
        needs = _needs(first, room, is_alone=len(words) == 1 or is_sentence)
        has_owner = bool(first.before) and first.before[-1].kind in "aeph"
        lead = _LEAD if has_owner or first.role in (_Role.NOUN, _Role.MODIFIER) else ""
    if room >= _Room.MORE:
        after = [unit for unit in after if not unit.word]
    return Phrase(_steps(words, after, room), _SENTENCE_START * is_sentence + needs, lead)


def _room(words: list[_Word], telling: int) -> _Room:
    if telling > 2:
        return _Room.MOST
    if telling == 2:
        return _Room.MORE if len(words) > 2 else _Room.SOME
    word = next(word.typed.word for word in words if word.typed.kind in TELLING)
    return _Room.NONE if _grammar(word).is_everyday else _Room.LITTLE


def _parse(units: list[Typed], telling: int) -> tuple[list[_Word], list[Typed]]:
    """The words that stay, and what was typed after the last."""
    words: list[_Word] = []
    before: list[Typed] = []
    for index, unit in enumerate(units):
        previous = units[index - 1] if index else Typed("", " ")
        following = units[index + 1 : index + 3]
        is_be = unit.word in BE and (unit.word != "'s" or previous.kind in "nk")
        if unit.kind == "h" and not (following and following[0].kind in TELLING):
            unit = unit._replace(kind="n")
        if unit.word == "it" and words and previous.kind in TELLING:
            unit = unit._replace(kind="x")  # "believe it" is not "believe him"
        if unit.kind in "*aephn" or (unit.kind in ",-" and words and following):
            before.append(unit)
        elif is_be and telling > 1 and following and unit.kind != "x":
            before.append(unit._replace(kind="b"))
        else:
            opened = (before and before[-1].kind in "aeph") or (
                words
                and words[-1].role in (_Role.OPENER, _Role.MODIFIER)
                and all(each.kind in ",-" for each in before)
            )
            is_object = words and words[-1].role is _Role.VERB and not before and unit.kind == "w"
            opened = bool(opened or (is_object and _grammar(unit.word).nouns))
            role = _role(unit, previous, following, in_noun_phrase=bool(opened))
            words.append(_Word(unit, role, _forms(unit, role), tuple(before)))
            before = []
    return words, before


def _role(unit: Typed, previous: Typed, following: list[Typed], *, in_noun_phrase: bool) -> _Role:
    if unit.kind in "diom" or (unit.kind == "s" and previous.kind not in "nk"):
        return _Role.OPENER
    if unit.kind not in TELLING:
        return _Role.OTHER
    nouns, verbs, _ = _grammar(unit.word)
    next_one = next((each for each in following if each.kind != ","), Typed("", " "))
    next_nouns, next_verbs, _ = _grammar(next_one.word)
    if "-" in (previous.kind, next_one.kind):
        return _Role.MODIFIER
    if unit.kind == "r":
        return _Role.MODIFIER if in_noun_phrase else _Role.OTHER
    is_plural = next_one.word.endswith("s") and next_one.word != min(next_nouns, default="")
    acts = next_one.kind != "j" and (not next_nouns or (previous.kind == "a" and is_plural))
    if nouns and next_verbs and acts and unit.kind not in "gl":  # "chill ran", "a chill runs"
        return _Role.NOUN
    describes = next_one.kind in "jwN" or (next_one.kind == "g" and not nouns)
    if describes and (unit.kind == "j" or (in_noun_phrase and not nouns and unit.kind != "N")):
        return _Role.MODIFIER
    if in_noun_phrase and unit.kind == "g" and next_nouns:
        return _Role.MODIFIER
    if in_noun_phrase or not verbs:
        return _Role.NOUN if nouns or unit.kind != "j" else _Role.OTHER
    if not nouns or previous.kind in "nbx" or unit.kind == "g" or next_one.kind in "aeph":
        return _Role.VERB
    is_subject = next_one.kind in "ob" or next_one.word in _AUXILIARY
    return _Role.NOUN if is_subject else _Role.EITHER


def _forms(unit: Typed, role: _Role) -> tuple[str, ...]:
    if unit.word in _PLAIN:
        return NEGATED[_PLAIN[unit.word]]
    if unit.kind not in TELLING:
        return (unit.word,) if role is _Role.OPENER and unit.kind == "s" else _alike(unit.word)
    nouns, verbs, _ = _grammar(unit.word)
    others = {_Role.NOUN: nouns, _Role.VERB: verbs, _Role.EITHER: nouns + verbs}.get(role, ())
    return tuple(sorted({unit.word, *others}))


def _needs(first: _Word, room: _Room, *, is_alone: bool) -> str:
    """What was typed before the first word counts only where the words alone say too little."""
    kinds = "".join(unit.kind for unit in first.before)
    is_owned = kinds.endswith(("p", "h"))
    if not kinds or room >= _Room.MORE:
        return ""
    if room is _Room.SOME:  # "Mind racing, she…" is one, but not "I don't mind racing"
        return rf"[phs]{_MODIFIERS}[wN]|[aedphs.,Qq#cm\n]{_MODIFIERS}" if is_owned else ""
    if is_owned:
        return f"[phs]{_MODIFIERS}"
    if kinds.endswith("n"):
        return "[nN][rb]{0,2}" if first.typed.kind in TELLING else "[nhN]"
    if room is _Room.NONE:
        return kinds[-1]
    return kinds[-1] + _MODIFIERS if is_alone else ""


def _steps(words: list[_Word], after: list[Typed], room: _Room) -> tuple[Step, ...]:
    steps = [Step(JOINED, words[0].forms)]
    for index, word in enumerate(words[1:], 1):
        is_inner_stop = word.typed.word == "." and (after or index + 1 < len(words))
        forms = _STOPS if is_inner_stop else word.forms
        steps.append(Step(_gap(words[index - 1], word, room), forms))
    if after:
        last = {"*": f"[-,Qqs]{{0,4}}{ONE_WORD}", "n": "[nhN]", "p": "[phN]"}
        source = "".join(last.get(unit.kind, unit.kind) for unit in after)
        steps.append(Step(Gap(source, _REACH), ()))
    return tuple(steps)


def _gap(left: _Word, right: _Word, room: _Room) -> Gap:
    typed = "".join(unit.kind for unit in right.before)
    if "*" in typed:
        gap = _REST_OF_SENTENCE if right.typed.word == "." else WIDE
        return Gap(gap.source * typed.count("*"), gap.reach * typed.count("*"))
    if left.typed.word == ".":
        return Gap(rf"[ \n]*{_between(left, right, room)}", _REACH if typed else 0)
    source = _between(left, right, room)
    if typed and not re.fullmatch(source, typed):
        source += f"|{typed}"
    return Gap(rf"(?:{source})[ \n]?", max(_REACH, len(typed)) if source else 0)


def _between(left: _Word, right: _Word, room: _Room) -> str:
    typed = "".join(unit.kind for unit in right.before)
    if "-" in typed or right.typed.kind in ".,Qqs" or left.typed.kind in ".,Qq":
        return "".join(f"{kind}?" if kind in ",-" else _like(kind, room) for kind in typed)
    begins_noun_phrase = right.role in (_Role.NOUN, _Role.MODIFIER)
    source = _after(left, right, room) + "".join(_like(kind, room) for kind in typed)
    if not typed and begins_noun_phrase and room >= _Room.SOME:
        if left.role is _Role.MODIFIER:
            return f",?c?{_MODIFIERS}"
        if left.role is not _Role.NOUN:
            takes_article = left.role is not _Role.OPENER or right.role is _Role.MODIFIER
            article = "[aed]?" if takes_article else "(?:aj)?"  # not "playing with the fire truck"
            return source + article * (room >= _Room.MORE) + _MODIFIERS
    return source


def _after(left: _Word, right: _Word, room: _Room) -> str:
    """What may follow a word, before whatever was typed there."""
    following = (right.before or (right.typed,))[0].kind
    if left.role is _Role.OPENER or following == "o":
        return ""
    if room < _Room.SOME or left.role is _Role.OTHER:
        is_verb = left.role is _Role.VERB or left.typed.kind in "bx"
        return "r?" if is_verb and right.typed.kind != "r" else ""
    if left.role is _Role.MODIFIER:
        return f"(?:[,c]{_MODIFIERS})?" if following == "," else ""
    choices = []
    if left.role is not _Role.NOUN:
        choices.append(_after_verb(following, room))
    if left.role is not _Role.VERB and (right.role is not _Role.NOUN or right.before):
        is_verb = right.role in (_Role.VERB, _Role.EITHER) and not right.typed.word.endswith("ing")
        choices.append(_after_noun(following, room, before_verb=is_verb))
    return f"(?:{'|'.join(choices)})"


def _after_verb(following: str, room: _Room) -> str:
    if room is _Room.SOME:
        return "r{0,2}"
    if following not in "imt":
        return "r?i?" if room is _Room.MOST and following in "ae" else "r{0,2}"
    manner = "(?:[rj]c?){0,2}(?:ic)?"  # "hung heavy in", "ran up and down"
    return f"{manner}|[aep]{_MODIFIERS}w" if room is _Room.MOST else manner


def _after_noun(following: str, room: _Room, *, before_verb: bool) -> str:
    tail = f"(?:[oi](?:[nh]|[aedph]?{_MODIFIERS}[wjN])?)?"  # "shiver of fear", "air inside"
    if room is _Room.SOME:
        return f"(?:i[nh]|{tail}b)?{_AUXILIARIES}"
    if following in "imt":
        return f"{tail},?k?[rb]{{0,2}}[wglj]?r?"
    if following == "n":
        return ",?k?"
    # One comma before a verb begins another clause: "This time, stand still".
    asides = "(?:[rbljgt],?c?){0,3}"
    if before_verb and following != ",":
        return f"{tail}(?:,(?:[rjg],?c?){{1,3}},)?k?{asides}"
    return f"{tail},?k?{asides}"


def _like(kind: str, room: _Room) -> str:
    """What may stand in place of a small word that was typed."""
    modifiers = _MODIFIERS + "[wlN]?" * (room >= _Room.MORE)
    if kind in "ph":
        owned = f"{_OWNER}{'?' * (room is _Room.MOST)}{_MODIFIERS}[wlN]?"
        return f"(?:{owned}|n)" if kind == "h" else owned
    if kind == "n":
        return _SOMEONE + "[rbs]{0,2}"
    if kind == "b":
        return "[rbs]{0,2}"
    if kind == ",":
        return "[,c]?"
    if room <= _Room.LITTLE:
        return kind + modifiers * room
    if room is _Room.SOME:
        return f"[aed{'ph' * (kind == 'a')}]{modifiers}"
    return f"(?:[aedk]|{_OWNER}){'?' * (room is _Room.MOST)}{modifiers}"


def _alike(word: str) -> tuple[str, ...]:
    return next((group for group in _ALIKE if word in group), (word,))


def _grammar(word: str) -> english.Grammar:
    return english.grammar(word) or english.Grammar((), (), is_everyday=False)
