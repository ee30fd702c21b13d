"""Getting ready for a reply: which model is loaded, its rules, and whether it can be rewound."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec

from ltbias_gui import log
from ltbias_gui.backends import GENERIC, OLLAMA
from ltbias_gui.relay.asking import Setup
from ltbias_gui.relay.context import has_markup
from ltbias_gui.relay.events import Caught, Outcome, Replied, Report, Serving, Unserved
from ltbias_gui.relay.jobs import RelayJob
from ltbias_gui.relay.knowledge import BAD_NEWS_SECONDS, GOOD_NEWS_SECONDS, Expiring, Quirks
from ltbias_gui.relay.outbox import Outlet
from ltbias_gui.relay.probing import ContinuationProber, ContinuingWay, UnsureError
from ltbias_gui.relay.reply import Reply
from ltbias_gui.relay.rewinding import Catch
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.routes import wire_at
from ltbias_gui.servers import cost
from ltbias_gui.servers.address import Address
from ltbias_gui.servers.client import Client, meet
from ltbias_gui.servers.failure import ServerError, one_line
from ltbias_gui.servers.transport import Transport

NEEDS_KEY = (401, 403)
_REMOTE_SECONDS = 600
"""How long to trust a remote service's list of models, which is long and seldom changes."""
_HELLO_SECONDS = 0.3
_MOST_REFUSALS = 2
"""Replies in a row that the server may refuse to go on with, before it is not asked for a while."""
_UNPAID = (
    "{why} Each rewind bills the prompt again, so rewinding is off until you accept that and set "
    "a cap. Only what the server can ban is stopped."
)
_NOT_CONTINUED = (
    "This server doesn't continue a half-written reply here, so the relay can't rewind, and only "
    "what the server can ban is stopped. If your frontend has Text Completion, try that."
)
_SEVERAL = (
    "The frontend asked for several replies at once. Those can't be rewound, so only what the "
    "server can ban is stopped."
)
_UNKNOWN_ROUTE = "The relay can't read this route, so nothing was stopped."

RulesSource = Callable[[RelayJob, Client, bool], Awaitable[Rules]]
"""For the job and the loaded model, and for whether its replies can be rewound."""


class _Standing(NamedTuple):
    """How a server and model were found at a message."""

    client: Client
    paid: str
    """Why it counts as paid, if it does."""
    continues: bool = True

    def obstacle(self, job: RelayJob) -> str:
        if self.paid and not job.paid_rewinds:
            return _UNPAID.format(why=self.paid)
        return "" if self.continues else _NOT_CONTINUED

    def rewinds(self, job: RelayJob) -> bool:
        return self.continues and bool(job.most_rewinds(paid=bool(self.paid)))


class Writer:
    def __init__(self, rules_for: RulesSource, report: Report) -> None:
        self._rules_for, self._report = rules_for, report
        self._prober = ContinuationProber()
        self._quirks = Expiring[Quirks]()
        self._refusals = Expiring[int]()
        self._remote = Expiring[Client]()
        self._standings = Expiring[_Standing]()
        """By server and connection."""
        self._serving: dict[Address, Serving] = {}
        self._running: dict[Reply, tuple[Address, object]] = {}
        """With its server and its `genkey`."""

    async def prepare(self, job: RelayJob) -> bool:
        """Plan ahead of the next message and say how things stand. False if the server is down."""
        try:
            standing = known = self._standings.get((job.server, job.connection))
            if not standing:
                client = await meet(Transport(job.server, relayed={}))
                standing = _Standing(client, cost.why_paid(client, "", keyed=False))
            rules = await self._rules(job, standing)
            # A message may have found out more in the meantime.
            if self._standings.get((job.server, job.connection)) is known:
                self._say(job, standing, rules)
        except ServerError as error:
            if error.status not in NEEDS_KEY:  # which the frontend will bring
                self.failed(job, error)
                return False
        except Exception as error:  # noqa: BLE001 (a message will meet it again, and be told)
            log.fault("Planning ahead for the relay failed", error)
        return True

    async def obstacle(self, job: RelayJob) -> str:
        """Why a reply would not be rewound, as far as that can be said at once."""
        model, _ = job.connection
        standing = self._standings.get((job.server, job.connection))
        if not standing:
            client = _unknown(Transport(job.server, relayed={}), model)
            if job.server.local and cost.is_hosted(model):  # a local server may ignore the name
                with suppress(TimeoutError, ServerError):
                    client = await asyncio.wait_for(meet(client.transport, model), _HELLO_SECONDS)
            standing = _Standing(client, cost.why_paid(client, model, keyed=False))
        if obstacle := standing.obstacle(job):
            self._say(job, standing, None)
        return obstacle

    def failed(self, job: RelayJob, error: ServerError) -> None:
        self._standings.forget((job.server, job.connection))
        self._announce(job, Serving(problems=(str(error),), down=True))

    def unserved(self, job: RelayJob, path: str, why: str = _UNKNOWN_ROUTE) -> None:
        route = one_line(path.partition("?")[0])  # a query may hold a key
        self._report(Unserved(route, why, job.server.url, job.profile, job.message))

    def aborted(self, job: RelayJob, genkey: object) -> None:
        """The frontend is telling KoboldCpp to stop, which no rewind must undo."""
        for reply, (server, key) in self._running.items():
            if server == job.server and (not genkey or key == genkey):
                reply.stop_rewinding()

    async def unwatched(
        self, job: RelayJob, request: Request, headers: Mapping[str, str]
    ) -> Request:
        """A request for several replies, with the plan's fields."""
        client, _ = await self._client(job, headers, request.model)
        rules = await self._rules_for(job, client, False)
        self.unserved(job, request.path, _SEVERAL)
        return request.adding(rules.fields(request.body))

    async def write(
        self, job: RelayJob, request: Request, headers: Mapping[str, str], outlet: Outlet
    ) -> None:
        began, outcomes = time.monotonic(), Counter[Outcome]()
        reply, model, rewindable, failure = None, request.model, False, ""

        def caught(catch: Catch) -> None:
            outcomes[catch.outcome] += 1
            said = catch.seconds, catch.before, catch.written, catch.instead
            whose = catch.entry.key, job.profile, job.message
            self._report(Caught(catch.entry.text, catch.outcome, *said, *whose))

        try:
            request, setup, rewindable = await self._set_up(job, request, headers)
            reply, model = Reply(request, setup, outlet, caught), setup.client.model
            self._running[reply] = job.server, request.body.get("genkey")
            try:
                await reply.run()
            finally:
                del self._running[reply]
                self._note_refusal(job, request, setup, reply)
        except RefusedError as error:
            failure = f"The server answered with an error (HTTP {error.status})."
            raise
        except ServerError as error:
            failure = str(error)
            raise
        finally:
            self._report(
                Replied(
                    seconds=time.monotonic() - began,
                    rewinds=reply.rewinds if reply else 0,
                    seconds_lost=reply.seconds_lost if reply else 0,
                    stopped=outcomes[Outcome.STOPPED],
                    let_through=outcomes[Outcome.GAVE_UP] + outcomes[Outcome.MISSED],
                    rewindable=rewindable,
                    error=failure,
                    server=job.server.url,
                    model=model,
                    profile=job.profile,
                    message=job.message,
                )
            )

    async def _set_up(
        self, job: RelayJob, request: Request, headers: Mapping[str, str]
    ) -> tuple[Request, Setup, bool]:
        """Also whether the reply can be rewound, should it need to be."""
        client, sure = await self._client(job, headers, request.model)
        wire = wire_at(request.path, request.body, client.backend) or request.wire
        request, subject = replace(request, wire=wire), (job.server, client.model, wire)
        keyed = cost.carries_key(headers, request.path)
        standing = _Standing(client, cost.why_paid(client, request.model, keyed=keyed))
        rules, way = await self._rules(job, standing), None
        if standing.rewinds(job) and rules.watches:
            try:
                if (self._refusals.get(subject) or 0) < _MOST_REFUSALS:
                    way = await self._way(request, client)
            except UnsureError:
                sure = False
            if not way:
                standing = standing._replace(continues=False)
                rules = await self._rules(job, standing)
        if sure:  # what is kept must not hold the frontend's key
            kept = standing._replace(client=client.over(Transport(job.server, relayed={})))
            seconds = BAD_NEWS_SECONDS if standing.obstacle(job) else GOOD_NEWS_SECONDS
            self._standings.put((job.server, job.connection), kept, seconds)
            self._say(job, standing, rules)
        if way and not standing.paid and has_markup(request):
            rules = rules.by_matcher_alone()
        quirks = self._quirks.get_or_make(subject, Quirks, BAD_NEWS_SECONDS)
        paid = bool(standing.paid)
        setup = Setup(client, rules, quirks, way, job.most_rewinds(paid=paid), paid)
        return request, setup, standing.rewinds(job)

    async def _way(self, request: Request, client: Client) -> ContinuingWay | None:
        upstream = Upstream(client.transport)
        return await self._prober.find(request, client.backend, client.model, upstream)

    def _note_refusal(self, job: RelayJob, request: Request, setup: Setup, reply: Reply) -> None:
        """One refusal may be about that chat alone, such as its length."""
        subject = job.server, setup.client.model, request.wire
        if isinstance(reply.refusal, RefusedError) and reply.refusal.bad_request:
            self._refusals.put(subject, (self._refusals.get(subject) or 0) + 1, BAD_NEWS_SECONDS)
        elif reply.rewinds:
            self._refusals.forget(subject)

    async def _client(
        self, job: RelayJob, headers: Mapping[str, str], model: str
    ) -> tuple[Client, bool]:
        """Asked at each message, so that a swapped model never gets the last one's ids.

        Also whether that is how the server is, and not only while it is busy or loading.
        """
        transport = Transport(job.server, relayed=headers)
        if known := self._remote.get((job.server, model)):
            return known.over(transport), True
        try:
            client = await meet(transport, model)
        except ServerError as error:
            if not error.status:
                raise
            # It may write all the same. If not, the frontend gets the server's own error.
            return _unknown(transport, model), error.no_such_route or error.status < 400
        if not job.server.local and not client.backend.tokenize and client.backend is not OLLAMA:
            self._remote.put(
                (job.server, model), client.over(Transport(job.server, relayed={})), _REMOTE_SECONDS
            )
        return client, True

    async def _rules(self, job: RelayJob, standing: _Standing) -> Rules:
        return await self._rules_for(job, standing.client, standing.rewinds(job))

    def _say(self, job: RelayJob, standing: _Standing, rules: Rules | None) -> None:
        client, obstacle = standing.client, standing.obstacle(job)
        problems = (*filter(None, [obstacle]), *(rules.problems if rules else ()))
        serving = Serving(
            client.backend.id, client.model, standing.rewinds(job), problems, paid=standing.paid
        )
        self._announce(job, serving)

    def _announce(self, job: RelayJob, serving: Serving) -> None:
        serving = msgspec.structs.replace(serving, server=job.server.url, profile=job.profile)
        if serving != self._serving.get(job.server):
            self._serving[job.server] = serving
            self._report(serving)


def _unknown(transport: Transport, model: str) -> Client:
    return Client(transport, "/v1", GENERIC, model, ())
