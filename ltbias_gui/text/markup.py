"""What in a reply is prose. Code, URLs and tags are not, and emphasis is no part of the wording.

The extension runs the same expressions, so they keep to what JavaScript reads alike.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from ltbias_gui.text.words import UNSPACED_LETTERS

NOT_PROSE = "\0"
"""Stands for a piece of code, a URL or a tag."""

_REST = r"[\s\S]*?"
_END = r"(?![\s\S])"
_NAME = r"[a-z][a-z0-9:._-]{0,40}"
_STYLE_TAG = "</?(?:i|b|u|s|em|strong)>"
_SPACED_LETTER = rf"(?![{UNSPACED_LETTERS}])[\p{{L}}\p{{N}}]"
_KINDS_OF_MARKUP = (
    # A fence lasts to the end if nothing closes it. Other marks must be closed soon to count.
    rf"(?:(?<=(?:^|\n)[ \t>]{{0,8}})|(?=`+[a-z0-9+#-]{{0,20}}[ \t]?\r?\n))"
    rf"(?<fence>`{{3,}})(?!`){_REST}(?:\k<fence>`*|{_END})",
    r"(?<ticks>`+)(?!`)(?:(?!\n\s*\n|(?<!`)\k<ticks>(?!`))[\s\S]){1,600}(?<!`)\k<ticks>(?!`)",
    rf"(?<![^\n])~~~[a-z]{{1,20}}\r?\n{_REST}(?:~~~|{_END})",
    r"(?<![^\n])~~~\r?\n(?!\s*\n)(?:(?!\n~~~)[\s\S]){0,600}\n~~~",  # or a break between scenes
    rf"<!--{_REST}(?:-->|{_END})",
    rf"<(?<element>code|pre|script|style)(?:\s[^<>]{{0,200}})?>{_REST}(?:</\k<element>>|{_END})",
    rf"(?!{_STYLE_TAG})</?{_NAME}(?: {_NAME})?"
    rf"(?:(?:\s+{_NAME}){{0,2}}=[^<>]{{0,1000}})?\s?/?>",
    rf"(?:https?://|www\.(?=[a-z0-9]))[^\s<>\x22”`*)\]{UNSPACED_LETTERS}，。]+",
)
MARKUP = "|".join(_KINDS_OF_MARKUP)
OPENER = r"(?<![`a-z])`|~~~|<|(?<![a-z])(?:https?://|www\.)"
"""Where markup may begin. Some people type a backtick for an apostrophe."""
EMPHASIS = (
    rf"(?=[*_~<])(?:{_STYLE_TAG}|(?<![*_~])"
    rf"(?!(?<=\s)[*_~]+\s|(?<={_SPACED_LETTER})[*_~]+{_SPACED_LETTER})(?:[*_]|~~)+)"
)
"""Not a star between spaces, nor the line in snake_case."""
SPEECH = (
    r'(?<![\p{L}\p{N}])"[^"”\n]*["”]?|[“„][^"“”\n]*["“”]?|«[^»\n]*»?|»[^«\n]*«?|「[^」\n]*」?'
    r"|『[^』\n]*』?|(?<![^\s(—*_])(?:‘|'(?=\p{Lu}))(?:[^'’\n]|['’](?=\p{L})|(?<=s)['’] )*['’]?"
)
"""From an opening quotation mark to its partner, or to the end of the paragraph."""

_MARKUP = regex.compile(regex.sub(r"\\k<(\w+)>", r"(?P=\1)", MARKUP), regex.IGNORECASE)
_OPENER = regex.compile(OPENER, regex.IGNORECASE)
_EMPHASIS = regex.compile(EMPHASIS, regex.IGNORECASE)
_BEGUN_EMPHASIS = regex.compile(r"(?:[*_~]+|</?[a-zA-Z]{0,6})\Z", regex.REVERSE)
_SPEECH = regex.compile(SPEECH)
_SIGNS = ("`", "<", "~~~", "://", "ww.", "WW.")

_Cut = tuple[int, int, str]


class Markup(NamedTuple):
    spans: list[tuple[int, int]]
    """Of code, URLs and tags, in order."""
    undecided: int
    """Where more text could still close a mark that is open. Until then it reads as prose."""

    def hides(self, place: int) -> bool:
        """Whether the place is past the first character of a span."""
        index = bisect_left(self.spans, (place, 0)) - 1
        return index >= 0 and place < self.spans[index][1]


def markup_in(text: str, *, final: bool = True) -> Markup:
    spans, undecided, place = [], len(text), 0
    if not any(sign in text for sign in _SIGNS):
        return Markup([], undecided)
    while opener := _OPENER.search(text, place):
        found = _MARKUP.match(text, opener.start(), partial=not final)
        place = opener.end()
        if found and found.partial:
            undecided = min(undecided, found.start())
        elif found:
            spans.append(found.span())
            place = found.end()
            if place == len(text) and not final and found["ticks"]:  # another tick may follow
                undecided = min(undecided, found.start())
    return Markup(spans, undecided)


class View:
    """The text from `since` to `end`, with something else standing for each of the `cuts`."""

    def __init__(self, text: str, since: int, end: int, cuts: Iterable[_Cut] = ()) -> None:
        self._places, self._originals = [0], [since]
        """Where each piece begins here, and in the text."""
        pieces: list[str] = []
        for first, last, standing in cuts:
            if first >= end:
                break
            pieces += text[self._originals[-1] : first], standing
            self._places.append(self._places[-1] + first - self._originals[-1] + len(standing))
            self._originals.append(last)
        self.text = "".join(pieces) + text[self._originals[-1] : end]

    def start_of(self, place: int) -> int:
        """In the text: where the character at this place is."""
        index = bisect_right(self._places, place) - 1
        return self._originals[index] + place - self._places[index]

    def end_of(self, place: int) -> int:
        return self.start_of(place - 1) + 1


def prose_of(text: str, markup: Markup, since: int = 0, *, final: bool = True) -> View:
    """Without emphasis, and with `NOT_PROSE` for each span of markup.

    Unless the text is `final`, it stops before what may turn out to be emphasis.
    """
    begun = None if final else _BEGUN_EMPHASIS.match(text, max(since, len(text) - 20))
    return View(text, since, begun.start() if begun else len(text), _cuts(text, markup, since))


def is_speech(text: str, place: int) -> bool:
    """Whether the character is inside quotation marks. What follows it makes no difference."""
    spoken = _SPEECH.finditer(text, text.rfind("\n", 0, place) + 1, place + 1)
    return any(speech.start() < place < speech.end() for speech in spoken)


def without_emphasis(text: str) -> str:
    return _EMPHASIS.sub("", text)


def _cuts(text: str, markup: Markup, since: int) -> Iterator[_Cut]:
    spans = (span for span in markup.spans if span[1] > since)
    emphasis = _EMPHASIS.finditer(text, since) if any(sign in text for sign in "*_~<") else ()
    place = since
    for first, last, standing in sorted(
        [*((*span, NOT_PROSE) for span in spans), *((*mark.span(), "") for mark in emphasis)]
    ):
        if last > place:
            yield max(first, place), last, standing
            place = last
