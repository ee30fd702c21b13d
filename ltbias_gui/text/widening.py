"""When a model only swaps a word of a cliché, the entry can be made to cover that too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ltbias_gui.profile import MAX_TEXT, Entry, Mode
from ltbias_gui.text import patterns, wordings
from ltbias_gui.text.kinds import TELLING, kind_of
from ltbias_gui.text.markup import without_emphasis
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.words import WORD, fold, words_of

_CHANGEABLE = re.compile(rf"\{{\{{\w+\}}\}}|\((?P<choices>[^()]*\|[^()]*)\)|{WORD.pattern}(?!\()")
_MOST_WORDS = 14
_NEAR_THE_START = 2


def widened(entry: Entry, replacement: str, language: str = "en") -> Entry | None:
    """The entry that also covers what the model wrote instead, if that is the same phrase with
    one word changed: "(barely|hardly) above a whisper". `replacement` begins where the match did.
    """
    if not wordings.texts_of(entry):
        return None
    text = entry.text if entry.mode is Mode.PATTERN else without_emphasis(entry.text)
    if entry.mode is Mode.WORD and (patterns.is_pattern(text) or re.search(r"[()|]", text)):
        return None
    replacement = re.split(r"(?<=[.!?\n])", replacement.lstrip(), maxsplit=1)[0]
    if Matcher([entry], (), language).find(replacement):
        return None
    fresh = [word for word in words_of(replacement)[:_MOST_WORDS] if word not in words_of(text)]
    candidates = [
        replace(entry, text=wider, mode=Mode.PATTERN, key=str(number))
        for number, wider in enumerate(_with_one_more_choice(text, fresh))
        if len(wider) <= MAX_TEXT
    ]
    near = [
        match
        for match in Matcher(candidates, (), language).find(replacement)
        if len(words_of(replacement[: match.start])) <= _NEAR_THE_START
    ]
    best = min(near, key=lambda match: int(match.entry.key), default=None)
    return replace(best.entry, key=entry.key) if best else None


def _with_one_more_choice(text: str, fresh: list[str]) -> Iterator[str]:
    """What is left of the phrase must still tell it: two words, or the first of two."""
    places = [place for place in _CHANGEABLE.finditer(text) if place[0][0] != "{"]
    kinds = ["w" if place["choices"] else kind_of(fold(place[0])) for place in places]
    for index, place in enumerate(places):
        left = [kind for kind in kinds[:index] + kinds[index + 1 :] if kind not in "aephnbs"]
        if not any(kind in TELLING for kind in left):
            continue
        # In "a cold chill", the last word is the one that took the place of "shiver".
        for word in sorted(fresh, key=lambda word: kind_of(word) == kinds[index])[::-1]:
            kind = kind_of(word)
            if len(left) < 2 and (kind != kinds[index] or place is not places[-1]):
                continue
            if {kind, kinds[index]} <= set(TELLING) or {kind, kinds[index]} <= set("iotm"):
                choices = place["choices"] or place[0]
                yield f"{text[: place.start()]}({choices}|{word}){text[place.end() :]}"
