"""The decisions, free of I/O: tokens go in, and out comes how much text may go on, or a rewind."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ltbias_gui.profile import STRING_BAN_BIAS, Entry
from ltbias_gui.relay.events import Outcome
from ltbias_gui.text.matcher import Match, Matcher
from ltbias_gui.text.reasoning import answer_start, may_become_tag

MOST_AT_ONE_PLACE = 10
END = ""
"""Among refused tokens: the reply must not end here."""
_TRIAL_TOKENS = 4
"""After a rewind, this many are held until it is clear that they don't lead to the reply's end."""
_QUOTED = 60
"""Characters on each side that show a catch in its sentence."""
_LONGEST_TAG = 40
_AT_REST = re.compile(r"""(?:[.!?…。！？~]|[^\s*_]["”’'»」』*_)\]`>]+)\s*\Z""")
_EMPHASIS = re.compile(r"[*_]")
_OPENING_EMPHASIS = re.compile(r"(?<![^\s\"“])[*_]+\Z")
_CLAUSE = re.compile(r"""[^,;:.!?…。，！？、"“”\n—]+""")


class Token(NamedTuple):
    text: str
    size: int = 1
    """In the model's tokens; one character may take several."""
    bias: float = 0.0
    """What the server has applied to it already."""


@dataclass(slots=True)
class Catch:
    entry: Entry
    outcome: Outcome
    start: int
    before: str
    written: str
    instead: str = ""
    seconds: float = 0.0


class Rewind(NamedTuple):
    """Go on from `Rewinder.text`, with anything but `refused` as the next token."""

    refused: tuple[str, ...]
    restored: tuple[Token, ...] = ()
    """Feed these again and go on after them: nothing else would carry the sentence on."""


class Decision(NamedTuple):
    rewind: Rewind | None = None
    stop: str = ""
    """The stop string that has ended the reply."""


class _Trial(NamedTuple):
    """The last rewind."""

    place: int
    dropped: tuple[Token, ...]
    catch: Catch
    was_last: bool
    """The reply had ended after the dropped tokens, so it may after others too."""


class _Held(NamedTuple):
    token: Token
    start: int
    settled: int
    """Where scanning stood before it came."""
    time: float

    @property
    def end(self) -> int:
        return self.start + len(self.token.text)


class Rewinder:
    """Follows one reply, which goes on from `before`. `thinking` says that a thought is open."""

    def __init__(
        self,
        matcher: Matcher,
        most_rewinds: int,
        *,
        before: str = "",
        stops: Sequence[str] = (),
        thinking: bool = False,
        chance: Callable[[], float] = random.random,
    ) -> None:
        self.text = ""
        """All of the reply that stands, whether sent or held."""
        self.sent = 0
        """How much of it may go out, and will never be taken back."""
        self.count = 0
        """The model's tokens in `text`."""
        self.rewinds = 0
        self.seconds_lost = 0.0
        self.most_rewinds = most_rewinds
        """Zero, which may be set midway, only takes note of matches."""
        self._matcher, self._stops, self._chance = matcher, stops, chance
        self._before, self._thinking = before, thinking
        self._answer: int | None = None
        """Where the answer begins in `text`, once it has."""
        self._held: list[_Held] = []
        self._settled = 0
        self._refused: dict[int, tuple[str, ...]] = {}
        self._let_through: set[tuple[int, int, str]] = set()
        self._catches: list[Catch] = []
        self._trial: _Trial | None = None
        self._waiting_since: float | None = None
        """When the first dropped token came, until the server has written on."""

    def feed(
        self, tokens: Iterable[Token], *, final: bool = False, ran_out: bool = False, now: float = 0
    ) -> Decision:
        """With `final` the text ends here, unless the answer is to rewind. `ran_out` says that a
        limit has ended it, and not the model."""
        known = len(self.text)
        for token in tokens:
            self._held.append(_Held(token, len(self.text), self._settled, now))
            self.text += token.text
            self.count += token.size
        if self._trial and self._waiting_since is not None and (final or len(self.text) > known):
            self._trial.catch.seconds += now - self._waiting_since
            self.seconds_lost += now - self._waiting_since
            self._waiting_since = None
        stop = self._cut_at_stop(known)
        final = final or bool(stop)
        if self._in_answer(known) and (rewind := self._scan(final)):
            return Decision(rewind)
        if final and not ran_out and (rewind := self._leave_dead_end(now)):
            return Decision(rewind)
        free = len(self.text) if final else self._before_possible_stop()
        if not final and self.rewinds < self.most_rewinds:
            free = min(free, self._before_emphasis(self._settled))
        if not final and self._trial and self._is_on_trial():
            free = min(free, self._trial.place)
        self._release(free)
        return Decision(stop=stop)

    def thought_elsewhere(self) -> None:
        """The server sends thoughts apart from the text, so no closing tag will come."""
        if self._thinking and not self.text:
            self._thinking, self._before = False, ""

    def take_catches(self, *, final: bool = False) -> list[Catch]:
        """Those for which it is known by now what the model wrote instead."""
        ripe = [c for c in self._catches if final or max(c.start, 0) + _QUOTED <= self.sent]
        self._catches = self._catches[len(ripe) :]
        for catch in ripe:
            if catch.outcome is Outcome.STOPPED:
                following = self._between(catch.start, catch.start + _QUOTED)
                catch.instead = _in_place_of(catch.written, following)
        return ripe

    def _in_answer(self, known: int) -> bool:
        if self._answer is None:
            since = max(0, known - _LONGEST_TAG) if self._thinking else 0
            start = answer_start(self.text[since:], inside=self._thinking)
            if start is not None:
                self._answer = self._settled = since + start
                self._before = "" if self._answer else self._before
                self._held = [held._replace(settled=self._settled) for held in self._held]
            elif self._thinking or not may_become_tag(self.text):
                self._thinking, self._settled = True, len(self.text)
        return self._answer is not None

    def _scan(self, final: bool) -> Rewind | None:
        """The matcher reads the answer with the text that it continues, and without thoughts."""
        answer = self._answer or 0
        shift = len(self._before) - answer
        scan = self._matcher.scan(self._before + self.text[answer:], self._settled + shift, final)
        for start, end, entry in scan.matches:
            if rewind := self._judge(Match(start - shift, end - shift, entry), final):
                return rewind
        self._settled = scan.settled - shift
        return None

    def _judge(self, match: Match, final: bool) -> Rewind | None:
        identity = match.start, match.end, match.entry.key
        if identity in self._let_through:
            return None
        # A match may begin in text that has gone out or is being continued. Its rest is refused.
        start = match.start
        if _EMPHASIS.search(self._between(start, match.end)):  # a mark before it may close in it
            start = self._before_emphasis(start)
        tokens = [held for held in self._held if held.end > start and held.start < match.end]
        if self._allowed(match.entry, tokens):
            outcome = Outcome.ALLOWED
        elif not tokens or not self.most_rewinds:
            outcome = Outcome.GAVE_UP if self.rewinds >= self.most_rewinds > 0 else Outcome.MISSED
        elif not self._may_rewind(tokens[0].start):
            outcome = Outcome.GAVE_UP
        else:
            place, catch = tokens[0].start, self._note(match, Outcome.STOPPED)
            dropped = tuple(held.token for held in self._held if held.start >= place)
            was_last = final and not self.text[match.end :].strip()
            self._trial = _Trial(place, dropped, catch, was_last)
            return self._rewind(place, tokens[0].token.text, tokens[0].time)
        self._let_through.add(identity)
        self._note(match, outcome)
        return None

    def _before_emphasis(self, place: int) -> int:
        """Where the marks begin that open the word at this place."""
        opening = _OPENING_EMPHASIS.search(self.text, max(0, place - _LONGEST_TAG), max(0, place))
        return opening.start() if opening and place < len(self.text) else place

    def _may_rewind(self, place: int) -> bool:
        tries = len(self._refused.get(place, ()))
        return self.rewinds < self.most_rewinds and tries < MOST_AT_ONE_PLACE

    def _allowed(self, entry: Entry, tokens: list[_Held]) -> bool:
        """A bias divides the odds once, though the server may have done so already."""
        left = entry.bias - sum(held.token.bias for held in tokens)
        return entry.bias > STRING_BAN_BIAS and self._chance() < math.exp(min(left, 0))

    def _note(self, match: Match, outcome: Outcome) -> Catch:
        """An entry that comes again at the same place is one catch, with its last outcome."""
        since = match.start - _QUOTED
        before = self._between(max(since, 0) if match.start >= 0 else since, match.start)
        written = self._between(match.start, match.end)
        catch = Catch(match.entry, outcome, match.start, before, written)
        for earlier in self._catches:
            if (earlier.start, earlier.entry.key) == (match.start, match.entry.key):
                catch.seconds = earlier.seconds
                self._catches.remove(earlier)
                break
        self._catches.append(catch)
        self._catches.sort(key=lambda catch: catch.start)
        return catch

    def _between(self, start: int, end: int) -> str:
        """Places below zero are in the text that is being continued."""
        shift = len(self._before)
        return (self._before + self.text)[max(0, start + shift) : max(0, end + shift)]

    def _rewind(self, place: int, refused: str, since: float) -> Rewind:
        self._take_back(place)
        self.rewinds += 1
        self._waiting_since = since
        self._refused[place] = (*self._refused.get(place, ()), refused)
        return Rewind(self._refused[place])

    def _take_back(self, place: int) -> None:
        while self._held and self._held[-1].start >= place:
            last = self._held.pop()
            self._settled, self.count = last.settled, self.count - last.token.size
        self.text = self.text[:place]
        self._refused = {at: texts for at, texts in self._refused.items() if at <= place}
        self._let_through = {match for match in self._let_through if match[1] <= place}
        self._catches = [
            other
            for other in self._catches
            if other.outcome is Outcome.STOPPED or other.start + len(other.written) <= place
        ]

    def _is_on_trial(self) -> bool:
        """Whether the reply would end at the last rewind and in mid-sentence, if it ended now."""
        trial = self._trial
        if not trial or trial.was_last or not self.most_rewinds or self.sent > trial.place:
            return False
        since = [held for held in self._held if held.start >= trial.place]
        # A reply that is empty is not at rest, though the text before it may be.
        return len(since) < _TRIAL_TOKENS and not _AT_REST.search(self.text[-_QUOTED:])

    def _leave_dead_end(self, now: float) -> Rewind | None:
        if not self._trial or not self._is_on_trial():
            return None
        place, dropped, _, _ = self._trial
        if self._may_rewind(place):
            first = next((held.token.text for held in self._held if held.start == place), END)
            return self._rewind(place, first, now)
        self._take_back(place)
        self._refused[place], self._trial = (END,) * MOST_AT_ONE_PLACE, None
        return Rewind((), dropped)

    def _release(self, end: int) -> None:
        free = [held for held in self._held if held.end <= end]
        del self._held[: len(free)]
        self.sent = free[-1].end if free else self.sent

    # The server looks for stop strings itself, but can't see one that spans two requests.

    def _cut_at_stop(self, known: int) -> str:
        stops = self._stops if self.rewinds else ()
        places = ((self.text.find(stop, max(0, known - len(stop) + 1)), stop) for stop in stops)
        place, stop = min((found for found in places if found[0] >= 0), default=(0, ""))
        if stop:
            self.text = self.text[: max(place, self.sent)]
            self._settled = min(self._settled, len(self.text))
            self._held = [
                held._replace(token=held.token._replace(text=self.text[held.start : held.end]))
                for held in self._held
                if held.start < len(self.text)
            ]
        return stop

    def _before_possible_stop(self) -> int:
        stops = self._stops if self.rewinds else ()
        begun = (n for stop in stops for n in range(len(stop)) if self.text.endswith(stop[:n]))
        return len(self.text) - max(begun, default=0)


def _in_place_of(written: str, following: str) -> str:
    """About as many words as were refused, within their clause."""
    clause = next(filter(str.strip, _CLAUSE.findall(following)), "")
    words = clause.split()
    if len(following) == _QUOTED and following.endswith(clause):
        words = words[:-1] or words  # the last may be cut in two
    refused = len(written.split())
    return " ".join(words[: refused + 2 if refused > 1 else 1]).strip("*_")
