"""Getting ready for a reply: which model is loaded, its rules, and whether it can be rewound."""

from __future__ import annotations

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

from ltbias_gui.backends import GENERIC
from ltbias_gui.relay.choosing import Quirks
from ltbias_gui.relay.continuing import ContinuationProber
from ltbias_gui.relay.events import Report, Serving
from ltbias_gui.relay.options import Options
from ltbias_gui.relay.reply import Reply, Send, Setup
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import Request, Upstream
from ltbias_gui.relay.wires import Json, Wire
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


RulesSource = Callable[[Client, bool], Awaitable[Rules]]
"""For the loaded model, and for whether its replies can be rewound."""


class Writer:
    def __init__(self, options: Options, rules_for: RulesSource, report: Report) -> None:
        self.transport = Transport(parse_address(options.server), proxied=False)
        self._options, self._rules_for, self._report = options, rules_for, report
        self._prober = ContinuationProber()
        self._quirks: defaultdict[str, Quirks] = defaultdict(Quirks)
        self._last: Client | None = None
        self._trusted_until = 0.0
        self._refused_until: defaultdict[Wire, float] = defaultdict(float)
        self._serving = Serving()
        self._obstacle = _UNPAID if options.paid and not options.most_rewinds else ""
        """Why the last reply could not be rewound."""

    async def prepare(self) -> bool:
        """Plan ahead of the next message and say how things stand. False if the server is down."""
        try:
            client = self._last or await self._connect("", "")
            self._say(client, await self._rules(client, self._obstacle), self._obstacle)
        except ServerError as error:
            if error.status not in NEEDS_KEY:  # which the frontend will bring
                self.failed(error)
                return False
        except Exception:  # a message will meet it again, and be told
            logging.getLogger(__name__).exception("Planning ahead for the relay failed")
        return True

    def failed(self, error: ServerError) -> None:
        self._last = None
        self._announce(Serving(problems=(str(error),)))

    async def unwatched(self, request: Request, key: str) -> Request:
        """A request for several replies, with the plan's fields."""
        client = await self._client(key, request.model)
        rules = await self._rules(client, _SEVERAL)
        self._say(client, rules, _SEVERAL)
        return request.adding(rules.fields(request.body))

    async def write(self, request: Request, upstream: Upstream, key: str, send: Send) -> bool:
        """Send a reply's frames. False if it was cut short, which asking again will not be."""
        most, paid = self._options.most_rewinds, self._options.paid
        client = await self._client(key, request.model)
        way, obstacle = None, self._obstacle
        if most:
            if time.monotonic() > self._refused_until[request.wire]:
                way = await self._prober.find(request, client.backend, client.model, upstream)
            obstacle = "" if way else _NOT_CONTINUED
        rules = await self._rules(client, obstacle)
        said = False

        async def send_and_say(frame: Json) -> None:
            """Only now, since a server that refuses every request has refused the probe too."""
            nonlocal said
            if not said:
                said, self._obstacle = True, obstacle
                self._say(client, rules, obstacle)
            await send(frame)

        setup = Setup(upstream, rules, self._quirks[client.model], way, most, paid, self._report)
        reply = Reply(request, setup, send_and_say)
        await reply.run()
        if reply.cut_short:
            self._refused_until[request.wire] = time.monotonic() + _REFUSED_SECONDS
            self._obstacle = _NOT_CONTINUED
            self._say(client, rules, self._obstacle)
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
        return await self._rules_for(client, bool(self._options.most_rewinds) and not obstacle)

    def _say(self, client: Client, rules: Rules, obstacle: str) -> None:
        rewinds = bool(self._options.most_rewinds) and not obstacle
        problems = (obstacle, *rules.problems) if obstacle else rules.problems
        self._announce(Serving(client.backend.id, client.model, rewinds, problems))

    def _announce(self, serving: Serving) -> None:
        if serving != self._serving:
            self._serving = serving
            self._report(serving)
