"""Getting ready for a reply: which model is loaded, its rules, and whether it can be rewound."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable

from ltbias_gui.backends import GENERIC
from ltbias_gui.relay.continuing import ContinuationProber
from ltbias_gui.relay.events import Report, Serving
from ltbias_gui.relay.jobs import RelayJob
from ltbias_gui.relay.knowledge import BAD_NEWS_SECONDS, Expiring, Quirks
from ltbias_gui.relay.options import Options
from ltbias_gui.relay.reply import Reply, Send, Setup
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import Request, Upstream
from ltbias_gui.relay.wires.wire import Json
from ltbias_gui.servers.address import Address
from ltbias_gui.servers.client import Client, connect
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.transport import Transport

NEEDS_KEY = (401, 403)
_REMOTE_SECONDS = 600
"""How long to trust a remote service's list of models, which is long and seldom changes."""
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


RulesSource = Callable[[RelayJob, Client, bool], Awaitable[Rules]]
"""For the job and the loaded model, and for whether its replies can be rewound."""


class Writer:
    def __init__(self, rules_for: RulesSource, report: Report) -> None:
        self._rules_for, self._report = rules_for, report
        self._prober = ContinuationProber()
        self._quirks = Expiring[Quirks]()
        self._clients = Expiring[Client]()
        """Of remote services, by server and model."""
        self._refused = Expiring[bool]()
        self._last = Expiring[tuple[Client, str]]()
        """By server: its last model, and why that one's last reply could not be rewound."""
        self._serving: dict[Address, Serving] = {}

    async def prepare(self, job: RelayJob) -> bool:
        """Plan ahead of the next message and say how things stand. False if the server is down."""
        try:
            unpaid = _UNPAID if _is_paid(job) and not job.paid_rewinds else ""
            client, obstacle = self._last.get(job.server) or (
                await self._connect(job, "", ""),
                unpaid,
            )
            self._say(job, client, await self._rules(job, client, obstacle), obstacle)
        except ServerError as error:
            if error.status not in NEEDS_KEY:  # which the frontend will bring
                self.failed(job, error)
                return False
        except Exception:  # a message will meet it again, and be told
            logging.getLogger(__name__).exception("Planning ahead for the relay failed")
        return True

    def failed(self, job: RelayJob, error: ServerError) -> None:
        self._last.forget(job.server)
        self._announce(job, Serving(problems=(str(error),)))

    async def unwatched(self, job: RelayJob, request: Request, key: str) -> Request:
        """A request for several replies, with the plan's fields."""
        client = await self._client(job, key, request.model)
        rules = await self._rules(job, client, _SEVERAL)
        self._say(job, client, rules, _SEVERAL)
        return request.adding(rules.fields(request.body))

    async def write(
        self, job: RelayJob, request: Request, upstream: Upstream, key: str, send: Send
    ) -> bool:
        """Send a reply's frames. False if it was cut short, which asking again will not be."""
        paid = _is_paid(job)
        most = job.most_rewinds(paid=paid)
        client = await self._client(job, key, request.model)
        subject = job.server, client.model, request.wire
        way, obstacle = None, _UNPAID if paid and not most else ""
        if most:
            if not self._refused.get(subject):
                way = await self._prober.find(request, client.backend, client.model, upstream)
            obstacle = "" if way else _NOT_CONTINUED
        rules = await self._rules(job, client, obstacle)
        said = False

        async def send_and_say(frame: Json) -> None:
            """Only now, since a server that refuses every request has refused the probe too."""
            nonlocal said
            if not said:
                said = True
                self._say(job, client, rules, obstacle)
            await send(frame)

        quirks = self._quirks.get_or_make(subject, Quirks, BAD_NEWS_SECONDS)
        setup = Setup(upstream, rules, quirks, way, most, paid, self._report)
        reply = Reply(request, setup, send_and_say)
        await reply.run()
        if reply.cut_short:
            self._refused.put(subject, True, BAD_NEWS_SECONDS)
            self._say(job, client, rules, _NOT_CONTINUED)
        return not reply.cut_short

    async def _client(self, job: RelayJob, key: str, model: str) -> Client:
        """Asked at each message, so that a swapped model never gets the last one's ids."""
        try:
            return self._clients.get((job.server, model)) or await self._connect(job, key, model)
        except ServerError as error:
            if not error.status:
                raise
        # It may write all the same. If not, the frontend gets the server's own error.
        return Client(Transport(job.server, proxied=False), "/v1", GENERIC, model, ())

    async def _connect(self, job: RelayJob, key: str, model: str) -> Client:
        client = await connect(job.server.url, key, model, proxied=False)
        if _is_paid(job) and not client.backend.tokenize:
            self._clients.put((job.server, model), client, _REMOTE_SECONDS)
        return client

    async def _rules(self, job: RelayJob, client: Client, obstacle: str) -> Rules:
        return await self._rules_for(job, client, _rewinds(job, obstacle))

    def _say(self, job: RelayJob, client: Client, rules: Rules, obstacle: str) -> None:
        self._last.put(job.server, (client, obstacle), BAD_NEWS_SECONDS)
        problems = (obstacle, *rules.problems) if obstacle else rules.problems
        rewinds = _rewinds(job, obstacle)
        self._announce(job, Serving(client.backend.id, client.model, rewinds, problems))

    def _announce(self, job: RelayJob, serving: Serving) -> None:
        if serving != self._serving.get(job.server):
            self._serving[job.server] = serving
            self._report(serving)


def _is_paid(job: RelayJob) -> bool:
    return Options(job.server.url).paid


def _rewinds(job: RelayJob, obstacle: str) -> bool:
    return bool(job.most_rewinds(paid=_is_paid(job))) and not obstacle
