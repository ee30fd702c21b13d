"""The decisions, free of I/O: tokens go in, and out come the tokens to send on, or a rewind."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ltbias_gui.profile import STRING_BAN_BIAS, Entry
from ltbias_gui.relay.events import Outcome
from ltbias_gui.text.matcher import Match, Matcher
from ltbias_gui.text.reasoning import answer_start

MOST_AT_ONE_PLACE = 10
_QUOTED = 40
"""Characters on each side that show a catch in its sentence."""
_LONGEST_TAG = 40


class Token(NamedTuple):
    text: str
    size: int = 1
    """In the model's tokens; one character may take several."""
    bias: float = 0.0
    """What the server has applied to it already."""
    details: Any = None
    """Whatever must travel with it, such as its log-probability."""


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
    dropped: tuple[Token, ...]
    since: float
    """When the first of those came."""
    catch: Catch


class Step(NamedTuple):
    send: list[Token]
    rewind: Rewind | None = None
    stop: str = ""
    """The stop string that has ended the reply."""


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
    """Follows one reply. `thinking` says that the prompt has opened a thought."""

    def __init__(
        self,
        matcher: Matcher,
        most_rewinds: int,
        *,
        stops: Sequence[str] = (),
        thinking: bool = False,
        chance: Callable[[], float] = random.random,
    ) -> None:
        self.text = ""
        """All that stands, whether sent or held."""
        self.count = 0
        """The model's tokens in `text`."""
        self.rewinds = 0
        self.seconds_lost = 0.0
        self.most_rewinds = most_rewinds
        """Zero, which may be set midway, only takes note of matches."""
        self.repeated_space = 0
        """How much white space to drop, from a server that can't see that `text` ends in it."""
        self._matcher, self._stops, self._chance = matcher, stops, chance
        self._thinking, self._answering = thinking, False
        self._held: list[_Held] = []
        self._sent = self._settled = 0
        self._refused: dict[int, tuple[str, ...]] = {}
        self._let_through: set[tuple[int, int, str]] = set()
        self._catches: list[Catch] = []
        self._open: Rewind | None = None
        """The last rewind, until the server has written on."""

    def feed(self, tokens: Iterable[Token], *, final: bool = False, now: float = 0) -> Step:
        """With `final` the text ends here, unless the answer is to rewind."""
        known = len(self.text)
        for token in self._without_repeated_space(tokens):
            self._held.append(_Held(token, len(self.text), self._settled, now))
            self.text += token.text
            self.count += token.size
        if self._open and (final or len(self.text) > known):
            self._open.catch.seconds = now - self._open.since
            self.seconds_lost += self._open.catch.seconds
            self._open = None
        stop = self._cut_at_stop(known)
        final = final or bool(stop)
        if self._in_answer(known):
            scan = self._matcher.scan(self.text, self._settled, final)
            for match in scan.matches:
                if rewind := self._judge(match):
                    return Step([], rewind)
            self._settled = scan.settled
        free = len(self.text) if final else self._before_possible_stop()
        if not final and self.rewinds < self.most_rewinds:
            free = min(free, self._settled)
        return Step(self._release(free), stop=stop)

    def give_up(self) -> list[Token]:
        """End the reply as it stands, taking back a rewind that led nowhere."""
        rewind, self._open = self._open, None
        self.most_rewinds = self.repeated_space = 0
        if rewind:
            self._catches.remove(rewind.catch)
        return self.feed(rewind.dropped if rewind else (), final=True).send

    def take_catches(self, *, final: bool = False) -> list[Catch]:
        """Those for which it is known by now what the model wrote instead."""
        ripe = [c for c in self._catches if final or c.start + _QUOTED <= self._sent]
        self._catches = self._catches[len(ripe) :]
        for catch in ripe:
            if catch.outcome is Outcome.STOPPED:
                catch.instead = self.text[catch.start : catch.start + _QUOTED]
        return ripe

    def _without_repeated_space(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            cut = min(self.repeated_space, len(token.text) - len(token.text.lstrip()))
            self.repeated_space = 0 if token.text[cut:] else self.repeated_space - cut
            if token.text[cut:]:
                yield token._replace(text=token.text[cut:]) if cut else token

    def _in_answer(self, known: int) -> bool:
        if not self._answering:
            since = max(0, known - _LONGEST_TAG) if self._thinking else 0
            start = answer_start(self.text[since:], inside=self._thinking)
            if start is not None:
                self._answering, self._settled = True, since + start
                self._held = [held._replace(settled=self._settled) for held in self._held]
            elif self._thinking or answer_start(self.text + "\0") is None:  # no tag goes on so
                self._thinking, self._settled = True, len(self.text)
        return self._answering

    def _judge(self, match: Match) -> Rewind | None:
        identity = match.start, match.end, match.entry.key
        if identity in self._let_through:
            return None
        # After a rewind, a match may begin in text that has gone out. The rest can be refused.
        tokens = [held for held in self._held if held.end > match.start and held.start < match.end]
        if self._allowed(match.entry, tokens):
            outcome = Outcome.ALLOWED
        elif not tokens or not self.most_rewinds:
            outcome = Outcome.GAVE_UP if self.rewinds >= self.most_rewinds > 0 else Outcome.MISSED
        elif (
            self.rewinds >= self.most_rewinds
            or len(self._refused.get(tokens[0].start, ())) >= MOST_AT_ONE_PLACE
        ):
            outcome = Outcome.GAVE_UP
        else:
            return self._rewind(tokens[0], self._note(match, Outcome.STOPPED))
        self._let_through.add(identity)
        self._note(match, outcome)
        return None

    def _allowed(self, entry: Entry, tokens: list[_Held]) -> bool:
        """A bias divides the odds once, though the server may have done so already."""
        left = entry.bias - sum(held.token.bias for held in tokens)
        return entry.bias > STRING_BAN_BIAS and self._chance() < math.exp(min(left, 0))

    def _note(self, match: Match, outcome: Outcome) -> Catch:
        before = self.text[max(0, match.start - _QUOTED) : match.start]
        catch = Catch(match.entry, outcome, match.start, before, self.text[match.start : match.end])
        self._catches.append(catch)
        self._catches.sort(key=lambda catch: catch.start)
        return catch

    def _rewind(self, first: _Held, catch: Catch) -> Rewind:
        place = first.start
        dropped = tuple(held.token for held in self._held if held.start >= place)
        del self._held[-len(dropped) :]
        self.text, self._settled = self.text[:place], first.settled
        self.count -= sum(token.size for token in dropped)
        self.rewinds += 1
        self._refused = {at: texts for at, texts in self._refused.items() if at <= place}
        self._refused[place] = (*self._refused.get(place, ()), first.token.text)
        self._let_through = {match for match in self._let_through if match[1] <= place}
        self._catches = [
            other
            for other in self._catches
            if other.outcome is Outcome.STOPPED or other.start + len(other.written) <= place
        ]
        self._open = Rewind(self._refused[place], dropped, first.time, catch)
        return self._open

    def _release(self, end: int) -> list[Token]:
        free = [held for held in self._held if held.end <= end]
        del self._held[: len(free)]
        self._sent = free[-1].end if free else self._sent
        return [held.token for held in free]

    # The server looks for stop strings itself, but can't see one that spans two requests.

    def _cut_at_stop(self, known: int) -> str:
        stops = self._stops if self.rewinds else ()
        places = ((self.text.find(stop, max(0, known - len(stop) + 1)), stop) for stop in stops)
        place, stop = min((found for found in places if found[0] >= 0), default=(0, ""))
        if stop:
            self.text = self.text[: max(place, self._sent)]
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
