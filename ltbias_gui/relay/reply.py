"""One reply, put together from as many requests to the server as its rewinds take."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from itertools import dropwhile
from random import Random

from ltbias_gui.relay.choosing import Chooser
from ltbias_gui.relay.continuing import Continuation
from ltbias_gui.relay.events import Caught, Replied, Report
from ltbias_gui.relay.knowledge import Quirks
from ltbias_gui.relay.rewinding import Rewind, Rewinder, Step, Token
from ltbias_gui.relay.rules import Rules, biases_in
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.wire import Json, Usage, Wire, identity_of
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.replies import dig
from ltbias_gui.text.reasoning import opens_reasoning

Send = Callable[[Json], Awaitable[None]]


@dataclass(frozen=True)
class Setup:
    upstream: Upstream
    rules: Rules
    quirks: Quirks
    continuation: type[Continuation] | None
    """Without one, a reply gets the plan's fields and is only watched."""
    most_rewinds: int
    paid: bool
    """Then a rewind is a single request, since each is billed for the whole prompt."""
    report: Report


class Reply:
    def __init__(self, asked: Request, setup: Setup, send: Send) -> None:
        self.cut_short = False
        """The server refused to go on after a rewind."""
        self._asked, self._wire, self._setup, self._send = asked, asked.wire, setup, send
        self._random = Random(asked.seed)
        self._rewinder = Rewinder(
            setup.rules.matcher,
            setup.most_rewinds if setup.continuation else 0,
            stops=asked.wire.stops(asked.body),
            thinking=_begins_in_thought(asked.body),
            chance=self._random.random,
        )
        self._continuation: Continuation | None = None
        self._biases: dict[int, float] = {}
        self._identity: Json = {}
        self._begun = False
        self._thoughts: dict[str, str] = {}
        self._other_tokens = 0
        """Those spent on reasoning and tool calls."""
        self._prompt_tokens: int | None = None
        self._prompt_counted = False
        self._slot: Json | None = None

    async def run(self) -> None:
        """Send every frame. The server's errors are raised, after all text that came before."""
        began, rewinder = time.monotonic(), self._rewinder
        try:
            rewind = await self._begin()
            while rewind:
                rewind = await self._go_on(rewind)
        except (RefusedError, ServerError) as error:
            await self._send_tokens(rewinder.give_up())
            if not rewinder.rewinds or isinstance(error, ServerError):
                raise
            if self._wire.streams(self._asked.body) and not error.bad_request:
                raise
            self.cut_short = True
            await self._end([], "length")  # the frontend then offers to continue it
        finally:
            self._report_catches(final=True)
            if self._begun:
                seconds = time.monotonic() - began
                self._setup.report(Replied(seconds, rewinder.rewinds, rewinder.seconds_lost))

    async def _begin(self) -> Rewind | None:
        asked, setup, quirks = self._asked, self._setup, self._setup.quirks
        added = setup.rules.fields(asked.body)
        if not self._wire.streams(asked.body) and not self._wire.done:
            added["stream_options"] = {"include_usage": True}
        while True:
            added = {name: added[name] for name in added if name not in quirks.refuses}
            request = asked.adding(added | {"stream": True})
            if setup.continuation:
                self._continuation = setup.continuation(
                    request, setup.rules.backend, setup.upstream
                )
            if setup.rules.backend.abilities.takes_ids and not quirks.ignores_bias:
                self._biases = biases_in(request.body)
            try:
                return await self._follow(request)
            except RefusedError as error:
                if not (blamed := error.blames(added)):
                    raise
                quirks.refuses |= blamed

    async def _go_on(self, rewind: Rewind) -> Rewind | None:
        setup = self._setup
        if setup.paid:
            return await self._follow(await self._continued())
        request = (await self._continued()).adding(self._slot or {})
        wire, left = request.wire, request.wire.limit(request.body)
        after_space = bool(self._rewinder.repeated_space)
        chooser = Chooser(setup.upstream, setup.rules, setup.quirks, self._random, after_space)
        frames = await chooser.frames(request, rewind.refused)
        self._note_usage(wire.usage_of(frames[-1]), self._spent)
        # Without text, the model has either ended the reply or gone back to thinking.
        tokens = self._tokens(wire, next(filter(wire.text_of, frames), {}))[:1]
        finished = not tokens and not wire.ran_out(frames)
        full = bool(tokens) and left is not None and left <= tokens[0].size
        step = await self._take(tokens, final=finished or full)
        if step.rewind:
            return step.rewind
        if finished and wire is self._wire:
            await self._end(list(dropwhile(lambda frame: not wire.ends(frame), frames)), "stop")
        elif finished or full or step.stop:
            await self._end([], "length" if full and not step.stop else "stop")
        else:
            return await self._follow(await self._continued())
        return None

    async def _continued(self) -> Request:
        assert self._continuation
        text = self._rewinder.text
        request = await self._continuation.after(text, self._thoughts)
        request = replace(request, patient=True).sampling(min_tokens=None)
        if self._continuation.may_trim:
            self._rewinder.repeated_space = len(text) - len(text.rstrip())
        if (limit := self._wire.limit(self._asked.body)) is not None:
            request = request.limited(max(1, limit - self._spent))
        if request.seed is not None:  # the same seed would make the same choices
            request = request.sampling(seed=self._random.getrandbits(31))
        return request

    async def _follow(self, request: Request) -> Rewind | None:
        """Pass one request's stream on, until the reply ends or must be rewound."""
        wire, earlier, self._slot = request.wire, self._spent, None
        last: list[Json] = []
        async with aclosing(self._setup.upstream.frames(request)) as frames:
            async for frame in frames:
                self._identity, self._begun = self._identity or identity_of(frame), True
                self._note_usage(wire.usage_of(frame), earlier)
                step = await self._take_frame(wire, frame)
                if self._slot is None and (step.send or step.rewind):
                    self._slot = await self._busy_slot()
                if step.rewind:
                    return step.rewind
                if step.stop:
                    await self._end([], "stop")
                    return None
                if wire.ends(frame) or last:
                    last.append(frame)
        step = await self._take([], final=True)
        if not step.rewind:
            counted = wire.usage_of(last[-1]) if last else None
            reason = "length" if wire.ran_out(last) else "stop"
            spent = earlier + counted.completion if counted else None
            await self._end(last if wire is self._wire else [], reason, spent)
        return step.rewind

    async def _take_frame(self, wire: Wire, frame: Json) -> Step:
        rewinder, tokens, said = self._rewinder, self._tokens(wire, frame), wire.said(frame)
        beside = said.beside
        if rewinder.rewinds:
            beside.pop("role", None)
        if said.calls:  # the text is over, and can't be taken up again
            step = await self._take(tokens, final=True)
            if step.rewind or step.stop:
                return step
            tokens, rewinder.most_rewinds = [], 0
        if thoughts := said.thoughts:
            self._thoughts |= {k: self._thoughts.get(k, "") + v for k, v in thoughts.items()}
            if self._continuation and not self._continuation.carries_thoughts:
                rewinder.most_rewinds = 0
        if beside:
            self._other_tokens += 0 if beside.keys() == {"role"} else 1
            values = {(*self._wire.text[:-1], name): value for name, value in beside.items()}
            await self._send(self._wire.frame(self._identity, values))
        elif not tokens and not rewinder.rewinds and "prompt_progress" in frame:
            await self._send(frame)
        return await self._take(tokens) if tokens else Step([])

    async def _busy_slot(self) -> Json:
        """The field that names the slot which is writing now, if it can be told from others.

        llama.cpp frees it a token too late for the next request, which would get another slot
        and have its whole prompt read again.
        """
        if self._continuation and (path := self._setup.rules.backend.continuing.slots_path):
            with suppress(ServerError):
                slots = await self._setup.upstream.get(path)
                busy = [s for s in slots if dig(s, "is_processing")] if type(slots) is list else []
                if len(busy) == 1:
                    return {"id_slot": busy[0].get("id")}
        return {}

    def _tokens(self, wire: Wire, frame: Json) -> list[Token]:
        if not (said := wire.said(frame)).text:
            return []
        details = said.details if wire is self._wire else None
        first, *rest = self._setup.rules.tokens(said.text, self._biases)
        return [first._replace(details=details), *rest]

    async def _take(self, tokens: list[Token], *, final: bool = False) -> Step:
        step = self._rewinder.feed(tokens, final=final, now=time.monotonic())
        await self._send_tokens(step.send)
        self._report_catches()
        return step

    async def _send_tokens(self, tokens: list[Token]) -> None:
        for token in tokens:
            values = {self._wire.text: token.text} | (token.details or {})
            await self._send(self._wire.frame(self._identity, values))

    async def _end(self, last: list[Json], reason: str, spent: int | None = None) -> None:
        """Send the server's own closing frames, or else make them."""
        wire = self._wire
        frames = [wire.emptied(frame) | self._identity for frame in last]
        frames = frames or [wire.last_frame(self._identity, reason)]
        if self._prompt_tokens is not None and (self._rewinder.rewinds or not last):
            usage = Usage(self._prompt_tokens, self._spent if spent is None else spent)
            frames[-1] = wire.with_usage(frames[-1], usage)
        for frame in frames:
            await self._send(frame)

    def _note_usage(self, usage: Usage | None, earlier: int) -> None:
        """The server counts the text that a request goes on from as a part of the prompt."""
        if usage and usage.prompt and not self._prompt_counted:
            self._prompt_tokens, self._prompt_counted = max(0, usage.prompt - earlier), not earlier

    @property
    def _spent(self) -> int:
        return self._rewinder.count + self._other_tokens

    def _report_catches(self, *, final: bool = False) -> None:
        for c in self._rewinder.take_catches(final=final):
            self._setup.report(
                Caught(c.entry.text, c.outcome, c.seconds, c.before, c.written, c.instead)
            )


def _begins_in_thought(body: Json) -> bool:
    last = dig(body.get("messages", ())[-1:], 0)
    text = dig(last, "content") if dig(last, "role") == "assistant" else body.get("prompt")
    return isinstance(text, str) and opens_reasoning(text)
