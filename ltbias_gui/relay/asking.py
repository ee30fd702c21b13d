"""The requests that one reply takes: the frontend's own, and those that go on after a rewind."""

from __future__ import annotations

import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from urllib.parse import urlencode

from ltbias_gui.relay.context import Begun, begun_in, prompt_of
from ltbias_gui.relay.continuing import Continuation
from ltbias_gui.relay.knowledge import Quirks
from ltbias_gui.relay.probing import ContinuingWay, is_raw
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.documents import without
from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.servers.client import Client
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.replies import dig

_SEED_BITS = 19
"""KoboldCpp takes no seed above 999,999."""


@dataclass(frozen=True)
class Setup:
    client: Client
    rules: Rules
    quirks: Quirks
    way: ContinuingWay | None
    """Without one, a reply gets the plan's fields and is only watched."""
    most_rewinds: int
    paid: bool
    """Then a rewind is a single request, since each is billed for the whole prompt."""


@dataclass(frozen=True)
class Leg:
    """One request, and how its answer may begin with text that is not new."""

    request: Request
    repeated: str = ""
    spaces: int = 0
    """How much white space the server may write again, not seeing that the text ends in it."""


class Asker:
    def __init__(self, asked: Request, setup: Setup, random: Random) -> None:
        self.upstream = Upstream(setup.client.transport)
        self._setup, self._random = setup, random
        self._how = setup.client.backend.continuing
        self._added = setup.rules.fields(asked.body)
        self._asked = asked
        self._limit = self._as_read(asked).limit
        self._continuation: Continuation | None = None
        if way := setup.way:
            self._asked = way.first(asked)
            if self._how.abort_path and not asked.body.get("genkey"):
                self._added["genkey"] = f"KCPP{secrets.token_hex(4)}"
            # A stream can be stopped at the match. But only a whole answer shows whether this
            # server repeats the prefill in one.
            if not (asked.streams or self._how.slow_streams or way.prefilled):
                self._asked = self._asked.streaming(True)
                self._added |= asked.wire.ask_usage

    @property
    def begun(self) -> Begun:
        way = self._setup.way
        continued = bool(way and (way.prefilled or way.kind is Continuation))
        raw = is_raw(self._asked, self._setup.client.backend)
        return begun_in(self._asked, continued=continued or raw)

    @property
    def carries_thoughts(self) -> bool:
        return bool(self._setup.way) and self._made().carries_thoughts

    def first(self) -> Leg:
        request = self._asked.adding(without(self._added, *self._setup.quirks.refuses))
        if not request.wire.chat:
            return Leg(request, prompt_of(request) if request.body.get("echo") else "")
        may_repeat = self._how.repeats or request.body.get("echo") or not request.streams
        return Leg(request, (request.wire.last_words(request.body) or "") if may_repeat else "")

    def leave_out_blamed(self, error: RefusedError) -> bool:
        """Whether the error names a field that the relay had added, so that asking again helps."""
        blamed = error.blames(self._added) - self._setup.quirks.refuses
        self._setup.quirks.refuses |= blamed
        self._continuation = None
        return bool(blamed)

    async def after(self, text: str, thoughts: Json, spent: int) -> Leg:
        continuation = self._made()
        request = await continuation.after(text, thoughts)
        repeated = continuation.repeated(request)
        request = replace(request, patient=True).sampling(min_tokens=None)
        if not request.streams and not self._how.slow_streams:
            request = request.streaming(True).adding(
                without(request.wire.ask_usage, *self._setup.quirks.refuses)
            )
        if self._limit is not None:
            request = request.limited(max(1, self._limit - spent))
        if request.seed is not None:  # the same seed would make the same choices
            seed = self._random.getrandbits(_SEED_BITS)
            request = request.sampling(**{request.wire.seed_field: seed})
        return Leg(
            request, repeated, len(text) - len(text.rstrip()) if continuation.may_trim else 0
        )

    def for_one_token(self, request: Request, slot: Json | None) -> Request:
        return request.adding(slot or {}).streaming(not self._how.slow_streams)

    async def busy_slot(self) -> Json:
        """The field that names the slot which is writing now, if it can be told from others.

        llama.cpp frees it a token too late for the next request, which would get another slot
        and have its whole prompt read again.
        """
        client = self._setup.client
        if self._setup.way and self._how.slots_path:
            with suppress(ServerError):
                query = urlencode({"model": client.model})  # its router asks for that
                slots = await self.upstream.ask(f"{client.root}{self._how.slots_path}?{query}")
                busy = [s for s in slots if dig(s, "is_processing")] if type(slots) is list else []
                if len(busy) == 1:
                    return {"id_slot": busy[0].get("id")}
        return {}

    async def abort(self) -> None:
        """KoboldCpp takes up to half a second to notice that a stream was closed."""
        if self._how.abort_path and (key := self.first().request.body.get("genkey")):
            with suppress(ServerError):
                await self.upstream.ask(
                    self._setup.client.root + self._how.abort_path, {"genkey": key}
                )

    def _made(self) -> Continuation:
        setup, way = self._setup, self._setup.way
        assert way
        if not self._continuation:
            base = way.base(self._as_read(self.first().request))
            if way.as_chat:
                base = base.adding(without(setup.rules.fields(base.body), *setup.quirks.refuses))
            backend = setup.client.backend
            self._continuation = way.kind(base, backend, self.upstream, prefilled=way.prefilled)
        return self._continuation

    def _as_read(self, request: Request) -> Request:
        return replace(request, body=without(request.body, *self._how.unread_limits))
