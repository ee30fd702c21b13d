"""One reply, put together from as many requests to the server as its rewinds take."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from ltbias_gui.relay.continuing import Continuation
from ltbias_gui.relay.events import Caught, Replied, Report
from ltbias_gui.relay.rewinding import Rewind, Rewinder, Step, Token
from ltbias_gui.relay.rules import Rules, biases_in
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires import Json, Usage, identity
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.replies import dig
from ltbias_gui.text.reasoning import opens_reasoning

_THOUGHTS = ("reasoning_content", "reasoning", "thinking")
_CALLS = ("tool_calls", "function_call")
_CHARACTER_TOKENS = 4
"""The most tokens that one character takes."""
_LEAST_SHARE = 0.05
"""An alternative is too unlikely to pick if its chance is below this share of the best one's."""
_WARMER = 0.3


@dataclass
class Quirks:
    """What one model on one server has shown so far."""

    refuses: set[str] = field(default_factory=set)
    """Fields that the relay had added."""
    ignores_bias: bool = False


@dataclass(frozen=True)
class Setup:
    upstream: Upstream
    rules: Rules
    quirks: Quirks
    most_rewinds: int
    paid: bool
    """Then a rewind is a single request, since each is billed for the whole prompt."""
    report: Report


class Reply:
    """Without a `way` to continue it, a reply gets the plan's fields and is only watched."""

    def __init__(
        self,
        asked: Request,
        setup: Setup,
        way: type[Continuation] | None,
        send: Callable[[Json], Awaitable[None]],
    ) -> None:
        self._asked, self._setup, self._way = asked, setup, way
        self._wire, self._send = asked.wire, send
        self.cut_short = False
        """The server refused to go on after a rewind."""
        self._rewinder = Rewinder(
            setup.rules.matcher,
            setup.most_rewinds if way else 0,
            stops=asked.wire.stops(asked.body),
            thinking=_begins_in_thought(asked.body),
        )
        self._continuation: Continuation | None = None
        self._biases: dict[int, float] = {}
        self._like: Json = {}
        self._thoughts: dict[str, str] = {}
        self._other_tokens = 0
        """Those spent on reasoning and tool calls."""
        self._prompt_tokens: int | None = None
        self._slot: Json = {}
        self._pending: tuple[Rewind, float] | None = None
        """The rewind that the server has not written on from yet, and since when it costs time."""
        self._lost = self._charged_until = 0.0

    async def run(self) -> None:
        """Send every frame. The server's errors are raised, after all text that came before."""
        began = time.monotonic()
        try:
            await self._write()
        except (RefusedError, ServerError):
            await self._send_tokens(self._rewinder.give_up())
            raise
        finally:
            self._report_catches(final=True)
            if self._like:
                seconds = time.monotonic() - began
                self._setup.report(Replied(seconds, self._rewinder.rewinds, self._lost))

    async def _write(self) -> None:
        rewind = await self._begin()
        while rewind:
            self._charge()
            self._pending = rewind, max(rewind.dropped[0].time, self._charged_until)
            place = len(self._rewinder.text)
            try:
                rewind = await self._go_on(rewind)
            except (RefusedError, ServerError) as error:
                undone = rewind if len(self._rewinder.text) == place else None
                await self._send_tokens(self._rewinder.give_up(undone))
                streamed = self._wire.streams(self._asked.body)
                if isinstance(error, ServerError) or (streamed and not error.bad_request):
                    raise
                self.cut_short = True
                await self._end([], "length")  # the frontend then offers to continue it
                return

    async def _begin(self) -> Rewind | None:
        asked, quirks, backend = self._asked, self._setup.quirks, self._setup.rules.backend
        added = self._setup.rules.fields(asked.body)
        if not self._wire.streams(asked.body) and not self._wire.done:
            added["stream_options"] = {"include_usage": True}
        while True:
            added = {name: added[name] for name in added if name not in quirks.refuses}
            request = asked.adding(added | {"stream": True})
            if self._way:
                self._continuation = self._way(request, backend, self._setup.upstream)
            if backend.abilities.takes_ids and not quirks.ignores_bias:
                self._biases = biases_in(request.body)
            try:
                return await self._follow(request)
            except RefusedError as error:
                if not (blamed := error.blames(added)):
                    raise
                quirks.refuses |= blamed

    async def _go_on(self, rewind: Rewind) -> Rewind | None:
        if not self._setup.paid:
            tokens, last = await self._choose(rewind.refused)
            full = bool(tokens) and (self._left() or math.inf) <= tokens[0].count
            ended = full or last is not None
            step = await self._take(tokens, final=ended)
            if step.rewind:
                return step.rewind
            if step.stop or ended:
                await self._end(last or [], "length" if full and not step.stop else "stop")
                return None
        request = await self._continued()
        return await self._follow(request if (n := self._left()) is None else request.limited(n))

    async def _follow(self, request: Request) -> Rewind | None:
        """Pass one request's stream on, until the reply ends or must be rewound."""
        wire, earlier = request.wire, self._spent()
        last: list[Json] = []
        reason = ""
        async with aclosing(self._setup.upstream.frames(request)) as frames:
            async for frame in frames:
                self._charge()
                self._like = self._like or identity(frame) or {"model": ""}
                self._note_usage(wire.usage_of(frame), earlier)
                step = await self._take_frame(request, frame)
                if step.rewind:
                    await self._note_slot()
                    return step.rewind
                if step.stop:
                    await self._end([], "stop")
                    return None
                if wire.ends(frame) or last:
                    reason = reason or wire.reason_of(frame)
                    last.append(frame)
        step = await self._take([], final=True)
        if not step.rewind:
            counted = wire.usage_of(last[-1]) if last else None
            spent = earlier + counted.completion if counted else None
            await self._end(last if wire is self._wire else [], reason, spent)
        return step.rewind

    async def _take_frame(self, request: Request, frame: Json) -> Step:
        wire, rewinder = request.wire, self._rewinder
        text, beside = wire.text_of(frame), wire.beside_text(frame)
        if wire.ollama or rewinder.rewinds:
            beside.pop("role", None)
        if any(name in beside for name in _CALLS):  # the text is over, and can't be taken up again
            step = await self._take(self._tokens(text, request, frame), final=True)
            if step.rewind or step.stop:
                return step
            text, rewinder.most_rewinds = "", 0
        if thoughts := {name: beside[name] for name in _THOUGHTS if type(beside.get(name)) is str}:
            self._thoughts |= {k: self._thoughts.get(k, "") + v for k, v in thoughts.items()}
            if self._continuation and not self._continuation.carries_thoughts:
                rewinder.most_rewinds = 0
        if beside:
            self._other_tokens += 0 if beside.keys() == {"role"} else 1
            values = {(*self._wire.text[:-1], name): value for name, value in beside.items()}
            await self._send(self._wire.frame(self._like, values))
        elif not text and not rewinder.rewinds and "prompt_progress" in frame:
            await self._send(frame)
        return await self._take(self._tokens(text, request, frame)) if text else Step([])

    async def _choose(self, refused: tuple[str, ...]) -> tuple[list[Token], list[Json] | None]:
        """One token to go on with, or the closing frames if the model ends the reply instead, or
        neither if it has gone back to thinking.

        It is a request of its own, so that the refusal holds at this place alone.
        """
        rules, quirks = self._setup.rules, self._setup.quirks
        # A server may keep back a token that could begin a stop string.
        request = (await self._continued()).sampling(stop=None).adding(self._slot)
        wire = request.wire
        bans = bool(rules.vocabulary) and not quirks.ignores_bias
        bans = bans and "logit_bias" not in quirks.refuses
        temperature = wire.samplers(request.body).get("temperature")
        temperature = temperature if isinstance(temperature, int | float) else 1.0
        if bans:
            added = rules.refusing(request.body, refused)
        else:
            added = {k: v for k, v in wire.ask_alternatives.items() if k not in request.body}
            added = {} if quirks.refuses & added.keys() else added
            if repeats := len(refused) - len(set(refused)):  # nothing else has moved it
                request = request.sampling(temperature=min(2, temperature + _WARMER * repeats))
        try:
            frames = await self._first_character(request.adding(added))
        except RefusedError as error:
            if not error.blames(added):
                raise
            quirks.refuses |= added.keys()
            return await self._choose(refused)
        frame = next(filter(wire.text_of, frames), {})
        tokens = self._tokens(wire.text_of(frame), request, frame)[:1]
        if tokens and tokens[0].text in refused:
            if bans:
                quirks.ignores_bias, self._biases = True, {}
                return await self._choose(refused)
            if other := _pick(wire.alternatives(frame), refused, temperature):
                tokens = [Token(other, time=time.monotonic())]
        elif not bans and added:  # the frontend didn't ask for the log-probabilities
            tokens = [replace(token, details=None) for token in tokens]
        last = list(dropwhile(lambda frame: not wire.ends(frame), frames))
        if tokens or (last and wire.reason_of(last[0]) == "length"):
            return tokens, None
        return [], last if wire is self._wire else []

    async def _first_character(self, request: Request) -> list[Json]:
        wire = request.wire
        for tokens in 1, min(_CHARACTER_TOKENS, self._left() or _CHARACTER_TOKENS):
            frames = await self._setup.upstream.all_frames(request.limited(tokens))
            self._note_usage(wire.usage_of(frames[-1]), self._spent())
            cut_short = any(wire.ends(f) and wire.reason_of(f) == "length" for f in frames)
            if "".join(map(wire.text_of, frames)).strip("\ufffd") or not cut_short:
                break
        return frames

    async def _continued(self) -> Request:
        assert self._continuation
        request = await self._continuation.after(self._rewinder.text, self._thoughts)
        request = replace(request, patient=True).sampling(min_tokens=None)
        seed = request.wire.samplers(request.body).get("seed")
        if type(seed) is int and seed >= 0:  # the same seed would make the same choices
            mixed = f"{seed} {self._rewinder.rewinds} {self._rewinder.count}"
            return request.sampling(seed=random.Random(mixed).getrandbits(31))
        return request

    async def _note_slot(self) -> None:
        """Name the slot that is writing this reply, if it can be told from others.

        llama.cpp frees it a token too late for the next request, which would get another slot
        and have its whole prompt read again.
        """
        self._slot = {}
        if path := self._setup.rules.backend.continuing.slots_path:
            with suppress(ServerError):
                slots = await self._setup.upstream.get(path)
                if isinstance(slots, list) and len(slots) > 1:
                    busy = [dig(slot, "id") for slot in slots if dig(slot, "is_processing")]
                    self._slot = {"id_slot": busy[0]} if len(busy) == 1 else {}

    def _tokens(self, text: str, request: Request, frame: Json) -> list[Token]:
        if not text:
            return []
        details = request.wire.details(frame) if request.wire is self._wire else None
        tokens, now = self._setup.rules.tokens(text, self._biases), time.monotonic()
        return [replace(t, time=now, details=None if n else details) for n, t in enumerate(tokens)]

    async def _take(self, tokens: list[Token], *, final: bool = False) -> Step:
        step = self._rewinder.feed(tokens, final=final)
        await self._send_tokens(step.send)
        self._report_catches()
        return step

    async def _send_tokens(self, tokens: list[Token]) -> None:
        for token in tokens:
            values = {self._wire.text: token.text} | (token.details or {})
            await self._send(self._wire.frame(self._like, values))

    async def _end(self, last: list[Json], reason: str, spent: int | None = None) -> None:
        """Send the server's own closing frames, or else make them."""
        wire = self._wire
        self._charge()
        frames = [wire.emptied(frame) | identity(self._like) for frame in last]
        frames = frames or [wire.last_frame(self._like, reason or "stop")]
        if self._prompt_tokens is not None and (self._rewinder.rewinds or not last):
            usage = Usage(self._prompt_tokens, self._spent() if spent is None else spent)
            frames[-1] = wire.with_usage(frames[-1], usage)
        for frame in frames:
            await self._send(frame)

    def _note_usage(self, usage: Usage | None, earlier: int) -> None:
        """The server counts the text that a request goes on from as a part of the prompt."""
        if usage and usage.prompt and self._prompt_tokens is None:
            self._prompt_tokens = max(0, usage.prompt - earlier)

    def _spent(self) -> int:
        return self._rewinder.count + self._other_tokens

    def _left(self) -> int | None:
        limit = self._wire.limit(self._asked.body)
        return None if limit is None else max(1, limit - self._spent())

    def _charge(self) -> None:
        if self._pending:
            (rewind, since), self._pending = self._pending, None
            self._charged_until = time.monotonic()
            rewind.catch.seconds = self._charged_until - since
            self._lost += rewind.catch.seconds

    def _report_catches(self, *, final: bool = False) -> None:
        for c in self._rewinder.take_catches(final=final):
            self._setup.report(
                Caught(c.entry.text, c.outcome, c.seconds, c.before, c.written, c.instead)
            )


def _pick(alternatives: dict[str, float], refused: tuple[str, ...], temperature: float) -> str:
    """One of the server's own candidates. A refused token's beginning is refused with it."""
    allowed = {
        text: logprob
        for text, logprob in alternatives.items()
        if "\ufffd" not in text
        and not text.startswith(("<", "[", "bytes:", "token_id:"))  # names, such as <|im_end|>
        and not any(other.startswith(text) for other in refused)
    }
    if not allowed:
        return ""
    best = max(allowed.values())
    likely = [text for text in allowed if math.exp(allowed[text] - best) >= _LEAST_SHARE]
    weights = [math.exp((allowed[text] - best) / max(temperature, 0.01)) for text in likely]
    return random.choices(likely, weights)[0]


def _begins_in_thought(body: Json) -> bool:
    last = dig(body.get("messages", ())[-1:], 0)
    text = dig(last, "content") if dig(last, "role") == "assistant" else body.get("prompt")
    return isinstance(text, str) and opens_reasoning(text)
