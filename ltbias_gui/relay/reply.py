"""One reply, put together from as many requests to the server as its rewinds take."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from ltbias_gui.relay.asking import Asker, Leg, Setup
from ltbias_gui.relay.choosing import CHARACTER_TOKENS, Chooser
from ltbias_gui.relay.outbox import Outbox, Outlet
from ltbias_gui.relay.repeats import DivergedError, with_repeats
from ltbias_gui.relay.rewinding import Catch, Decision, Rewind, Rewinder, Token
from ltbias_gui.relay.rules import biases_in
from ltbias_gui.relay.upstream import RefusedError, Request
from ltbias_gui.relay.wires.parts import LENGTH, STOP, Frame, Json, Part, PartKind, Usage, reason_in
from ltbias_gui.servers.failure import ServerError

_SAYING = (PartKind.TEXT, PartKind.THOUGHT, PartKind.CALL)


class _Ending(NamedTuple):
    reason: str
    frames: tuple[Frame, ...] = ()
    """The server's own closing frames, if they fit the reply."""
    spent: int | None = None
    """The reply's tokens, if the server has counted them."""


class Reply:
    def __init__(
        self, asked: Request, setup: Setup, outlet: Outlet, caught: Callable[[Catch], object]
    ) -> None:
        self.refusal: RefusedError | ServerError | None = None
        """Why the server didn't go on after a rewind."""
        self._asked, self._wire, self._setup, self._caught = asked, asked.wire, setup, caught
        self._random = Random(asked.seed)
        self._asker = Asker(asked, setup, self._random)
        self._outbox = Outbox(asked, outlet)
        self._rewinder = self._new_rewinder(setup.most_rewinds if setup.way else 0)
        self._biases: dict[int, float] = {}
        self._thoughts: dict[str, str] = {}
        self._thought_tokens = 0
        self._prompt_tokens: int | None = None
        self._prompt_counted = False
        self._slot: Json | None = None

    @property
    def rewinds(self) -> int:
        return self._rewinder.rewinds

    @property
    def seconds_lost(self) -> float:
        return self._rewinder.seconds_lost

    def stop_rewinding(self) -> None:
        self._rewinder.most_rewinds = 0

    async def run(self) -> None:
        """Send the whole answer. An error is raised after all text that came before it."""
        try:
            await self._end(await self._write())
        except (RefusedError, ServerError):
            await self._outbox.flush()
            raise
        finally:
            self._report_catches(final=True)

    async def _write(self) -> _Ending:
        turn = await self._begin()
        try:
            while isinstance(turn, Rewind):
                turn = await self._go_on(turn)
        except (RefusedError, ServerError) as error:
            self.refusal = error
            try:
                return await self._write_again()
            except DivergedError:
                raise error from None
        return turn

    async def _begin(self) -> Rewind | _Ending:
        while True:
            leg, setup = self._asker.first(), self._setup
            if setup.rules.backend.abilities.takes_ids and not setup.quirks.ignores_bias:
                self._biases = biases_in(leg.request.body) if self._wire.passes_bias else {}
            try:
                return await self._follow(leg)
            except RefusedError as error:
                if self._outbox.length or not self._asker.leave_out_blamed(error):
                    raise

    async def _write_again(self) -> _Ending:
        """Ask as at first, and only watch. It is of use if it begins with what has gone out."""
        delivered, failed = self._outbox.delivered, self._rewinder
        for catch in failed.take_catches(final=True):
            if catch.instead and catch.start < len(delivered):
                self._caught(catch)
        self._outbox.cut(len(delivered))
        self._rewinder = self._new_rewinder(0)
        self._rewinder.rewinds, self._rewinder.seconds_lost = failed.rewinds, failed.seconds_lost
        self._rewinder.feed(self._tokens(delivered))
        self._rewinder.take_catches(final=True)
        leg = self._asker.first()
        ending = await self._follow(replace(leg, repeated=leg.repeated + delivered))
        assert isinstance(ending, _Ending)
        return ending

    async def _go_on(self, rewind: Rewind) -> Rewind | _Ending:
        setup, rewinder = self._setup, self._rewinder
        if rewind.restored:
            self._outbox.add_text("".join(token.text for token in rewind.restored))
            # Going on would be one more paid request than the user has allowed.
            at_cap = setup.paid and rewinder.rewinds >= rewinder.most_rewinds
            rewinder.rewinds += setup.paid and not at_cap
            decision = await self._take(list(rewind.restored), final=at_cap, ran_out=True)
            if decision.rewind or at_cap:
                return decision.rewind or _Ending(LENGTH)
        elif not setup.paid and (turn := await self._replace(rewind.refused)):
            return turn
        return await self._follow(await self._next_leg())

    async def _replace(self, refused: tuple[str, ...]) -> Rewind | _Ending | None:
        """Have one token written in the place of the refused ones."""
        leg, setup = await self._next_leg(), self._setup
        request = self._asker.for_one_token(leg.request, self._slot)
        chooser = Chooser(partial(self._short_answer, leg), setup.rules, setup.quirks, self._random)
        parts = await chooser.parts(request, refused)
        written = next((part for part in parts if part.kind is PartKind.TEXT), None)
        tokens = self._tokens(written.text)[:1] if written else []
        fits = request.wire is self._wire and (bool(written) or not self._wire.has_blocks)
        if written:
            fits = fits and bool(written.frame.data) and written.text == tokens[0].text
            self._outbox.add_text(tokens[0].text, written.frame if fits else None)
        # Without text, the model has either ended the reply or gone back to thinking.
        finished = not tokens and reason_in(parts) != LENGTH
        full = bool(tokens) and request.limit is not None and request.limit <= tokens[0].size
        decision = await self._take(tokens, final=finished or full, ran_out=full)
        if decision.rewind or decision.stop:
            return decision.rewind or _Ending(STOP)
        if not finished and not full:
            return None
        reason = LENGTH if full else STOP
        fits = fits and request.streams and reason == reason_in(parts)
        closing = (part.frame for part in parts if part.kind is PartKind.CLOSING)
        return _Ending(reason, tuple(closing) if fits else ())

    async def _short_answer(self, leg: Leg, request: Request) -> list[Part]:
        """Its parts, less whatever only repeats."""
        found: list[Part] = []
        async with (
            self._asker.upstream.exchange(request) as exchange,
            aclosing(with_repeats(exchange.parts(), leg.repeated, leg.spaces)) as parts,
        ):
            async for part, old in parts:
                if part.kind is PartKind.FAILURE:
                    raise RefusedError.within(part.frame)
                self._note_usage(request, part, self._spent)
                if not old:
                    found.append(part)
                elif part.text[old:]:
                    found.append(Part(PartKind.TEXT, Frame(None), part.text[old:]))
                if sum(bool(each.text) for each in found) > CHARACTER_TOKENS:
                    break  # the server takes no notice of the limit
        return found

    async def _next_leg(self) -> Leg:
        return await self._asker.after(self._rewinder.text, self._thoughts, self._spent)

    async def _follow(self, leg: Leg) -> Rewind | _Ending:
        """Pass one request's answer on, until the reply ends or must be rewound."""
        request, decision = leg.request, Decision()
        own, earlier = request.wire is self._wire, 0 if self.refusal else self._spent
        required = bool(self.refusal and self._outbox.delivered)
        passing = not self.rewinds  # a later answer's opening and thoughts must not go out again
        closing: list[Part] = []
        self._slot = None
        async with (
            self._asker.upstream.exchange(request) as exchange,
            aclosing(with_repeats(exchange.parts(), leg.repeated, leg.spaces, required)) as parts,
        ):
            async for part, old in parts:
                await self._outbox.open(exchange.headers, exchange.whole)
                if part.kind is PartKind.FAILURE:
                    raise RefusedError.within(part.frame, as_it_came=own)
                self._note_usage(request, part, earlier)
                if part.kind is PartKind.CLOSING or (closing and part.kind not in _SAYING):
                    closing.append(part)
                    continue
                for before in closing if passing else ():  # they closed a thought, not the reply
                    self._outbox.add(before.frame)
                closing = []
                passing = passing or (own and part.kind in (PartKind.TEXT, PartKind.CALL))
                decision = await self._take_part(part, old, passing)
                if self._slot is None and (self._rewinder.sent or decision.rewind):
                    self._slot = await self._asker.busy_slot()
                if decision.rewind or decision.stop:
                    break
        if decision.rewind or decision.stop:
            if exchange.whole is None:
                await self._asker.abort()
            return decision.rewind or _Ending(STOP)

        said_done = any(p.frame.data is None and p.kind is PartKind.CLOSING for p in closing)
        if not (reason_in(closing) or said_done or exchange.whole):
            raise ServerError(
                f"{self._asker.upstream.address.origin} broke off in the middle of the reply.",
                "Look at the server's own window for the cause, then try again.",
            )
        reason = reason_in(closing) or STOP
        decision = await self._take([], final=True, ran_out=reason == LENGTH)
        counts = (request.wire.usage_of(part.frame.data or {}) for part in reversed(closing))
        counted = next(filter(None, counts), None)
        fits = passing or (own and not self._wire.has_blocks)
        frames = tuple(part.frame for part in closing if fits)
        return decision.rewind or _Ending(reason, frames, counted and earlier + counted.completion)

    async def _take_part(self, part: Part, old: int, passing: bool) -> Decision:
        """`old` characters of its text only repeat."""
        outbox, text = self._outbox, part.text[old:]
        if part.kind is PartKind.KEEP_ALIVE:
            await outbox.keep_alive(part.frame, has_own_form=passing)
            return Decision()
        if part.kind is PartKind.TEXT:
            if not self.rewinds:
                outbox.add_text(text, part.frame, echo=part.text[:old])
            elif text:
                outbox.add_text(text, part.frame if passing and not old else None)
            return await self._take(self._tokens(text))
        if part.kind is PartKind.CALL:  # the text is over, and can't be taken up again
            decision = await self._take([], final=True, ran_out=True)
            if decision.rewind:
                return decision
            self.stop_rewinding()
        elif part.kind is PartKind.THOUGHT:
            self._thoughts[part.field] = self._thoughts.get(part.field, "") + part.text
            self._thought_tokens += len(self._tokens(part.text))
            self._rewinder.thought_elsewhere()
            if not self._asker.carries_thoughts:
                self.stop_rewinding()
        if passing:
            outbox.add(part.frame)
            await outbox.release(self._rewinder.sent)
        return Decision()

    async def _take(
        self, tokens: list[Token], *, final: bool = False, ran_out: bool = False
    ) -> Decision:
        rewinder = self._rewinder
        decision = rewinder.feed(tokens, final=final, ran_out=ran_out, now=time.monotonic())
        if decision.rewind or decision.stop:
            self._outbox.cut(len(rewinder.text))
        await self._outbox.release(rewinder.sent)
        if self._asked.streams:  # or else the reply may yet be written again
            self._report_catches()
        return decision

    async def _end(self, ending: _Ending) -> None:
        """With the server's own closing frames, or else with made ones."""
        frames, wire = list(ending.frames), self._wire
        if self.rewinds:
            frames = frames or wire.ending(ending.reason)
            with_data = [(at, frame.data) for at, frame in enumerate(frames) if frame.data]
            counting = [(at, data) for at, data in with_data if wire.usage_of(data)]
            if counting or (with_data and self._prompt_tokens is not None):
                at, data = (counting or with_data)[-1]
                spent = self._spent if ending.spent is None else ending.spent
                usage = Usage(self._prompt_tokens or 0, spent)
                frames[at] = frames[at]._replace(data=wire.with_usage(data, usage))
        await self._outbox.close(frames)

    def _note_usage(self, request: Request, part: Part, earlier: int) -> None:
        """The server counts the text that a request goes on from as a part of the prompt."""
        if not self._prompt_counted and part.frame.data:
            usage = request.wire.usage_of(part.frame.data)
            if usage and usage.prompt:
                self._prompt_tokens = max(0, usage.prompt - earlier)
                self._prompt_counted = not earlier

    @property
    def _spent(self) -> int:
        return self._rewinder.count + self._thought_tokens

    def _tokens(self, text: str) -> list[Token]:
        return self._setup.rules.tokens(text, self._biases) if text else []

    def _new_rewinder(self, most_rewinds: int) -> Rewinder:
        begun = self._asker.begun
        return Rewinder(
            self._setup.rules.matcher,
            most_rewinds,
            before=begun.text,
            stops=self._wire.stops(self._asked.body),
            thinking=begun.thinking,
            chance=self._random.random,
        )

    def _report_catches(self, *, final: bool = False) -> None:
        for catch in self._rewinder.take_catches(final=final):
            self._caught(catch)
