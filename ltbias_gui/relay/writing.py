"""Getting ready for a reply: which model is loaded, its rules, and whether it can be rewound."""

from __future__ import annotations

import logging
import time
from collections.abc import Awaitable
from typing import Protocol

from ltbias_gui.backends import GENERIC
from ltbias_gui.relay.choosing import Quirks
from ltbias_gui.relay.continuing import Continuation, Prober
from ltbias_gui.relay.events import Report, Serving
from ltbias_gui.relay.options import Options
from ltbias_gui.relay.reply import Reply, Send, Setup
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import Request, Upstream
from ltbias_gui.relay.wires import Wire
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.client import Client, connect
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.transport import Transport

NEEDS_KEY = (401, 403)
_REMOTE_SECONDS = 600
"""How long to trust a remote service's list of models, which is long and seldom changes."""
_REFUSED_SECONDS = 600
"""How long not to rewind after the server has refused to go on, which cuts a reply short."""
_UNPAID = (
    "This address may cost money, and each rewind bills the prompt again. Rewinding is off until "
    "you accept that and set a cap, so only what the server can ban is stopped."
)
_NOT_CONTINUED = (
    "This server doesn't continue a half-written reply here, so the relay can't rewind, and only "
    "what the server can ban is stopped. If your frontend has Text Completion, try that."
)
_SEVERAL = (
    "The frontend asked for several replies at once. Those can't be rewound, so only what the "
    "server can ban is stopped."
)


class RulesSource(Protocol):
    def __call__(self, client: Client, *, rewinds: bool) -> Awaitable[Rules]: ...


class Writer:
    def __init__(self, options: Options, rules_for: RulesSource, report: Report) -> None:
        self.transport = Transport(parse_address(options.server), proxied=False)
        self._options, self._rules_for, self._report = options, rules_for, report
        self._prober = Prober()
        self._quirks: dict[str, Quirks] = {}
        self._last: Client | None = None
        self._trusted_until = 0.0
        self._refused_until: dict[Wire, float] = {}
        self._serving = Serving()
        self._obstacle = "" if options.most_rewinds or not options.paid else _UNPAID

    async def prepare(self) -> bool:
        """Plan ahead of the next message and say how things stand. False if the server is down."""
        try:
            await self._rules(self._last or await self._connect("", ""), self._obstacle)
        except ServerError as error:
            if error.status not in NEEDS_KEY:  # which the frontend will bring
                self.failed(error)
                return False
        except Exception:  # a message will meet it again, and be told
            logging.getLogger(__name__).exception("Planning ahead for the relay failed")
        return True

    def failed(self, error: ServerError) -> None:
        self._last = None
        self._say(Serving(problems=(str(error),)))

    async def unwatched(self, request: Request, key: str) -> Request:
        """A request for several replies, with the plan's fields."""
        rules = await self._rules(await self._client(key, _model_of(request)), _SEVERAL)
        return request.adding(rules.fields(request.body))

    async def write(self, request: Request, upstream: Upstream, key: str, send: Send) -> bool:
        """Send a reply's frames. False if it was cut short, which asking again will not be."""
        options = self._options
        client = await self._client(key, _model_of(request))
        quirks = self._quirks.setdefault(client.model, Quirks())
        way: type[Continuation] | None = None
        if options.most_rewinds:
            if time.monotonic() > self._refused_until.get(request.wire, 0):
                way = await self._prober.find(request, client.backend, client.model, upstream)
            self._obstacle = "" if way else _NOT_CONTINUED
        rules = await self._rules(client, self._obstacle)
        setup = Setup(
            upstream, rules, quirks, way, options.most_rewinds, options.paid, self._report
        )
        reply = Reply(request, setup, send)
        await reply.run()
        if reply.cut_short:
            self._refused_until[request.wire] = time.monotonic() + _REFUSED_SECONDS
            self._obstacle = _NOT_CONTINUED
            await self._rules(client, self._obstacle)
        return not reply.cut_short

    async def _client(self, key: str, model: str) -> Client:
        """Asked at each message, so that a swapped model never gets the last one's ids."""
        if self._last and self._last.model == model and time.monotonic() < self._trusted_until:
            return self._last
        try:
            return await self._connect(key, model)
        except ServerError as error:
            if not error.status:
                raise
        # It may write all the same. If not, the frontend gets the server's own error.
        self._last, self._trusted_until = Client(self.transport, "/v1", GENERIC, model, ()), 0
        return self._last

    async def _connect(self, key: str, model: str) -> Client:
        self._last = await connect(self._options.server, key, model, proxied=False)
        remote = self._options.paid and not self._last.backend.tokenize
        self._trusted_until = time.monotonic() + _REMOTE_SECONDS if remote else 0
        return self._last

    async def _rules(self, client: Client, obstacle: str) -> Rules:
        rewinds = bool(self._options.most_rewinds) and not obstacle
        rules = await self._rules_for(client, rewinds=rewinds)
        problems = (obstacle, *rules.problems) if obstacle else rules.problems
        self._say(Serving(client.backend.id, client.model, rewinds, problems))
        return rules

    def _say(self, serving: Serving) -> None:
        if serving != self._serving:
            self._serving = serving
            self._report(serving)


def _model_of(request: Request) -> str:
    model = request.body.get("model")
    return model if isinstance(model, str) else ""
