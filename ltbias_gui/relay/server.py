"""The HTTP side: who may ask, which job a request has, and what passes through."""

from __future__ import annotations

import errno
import hmac
import json
import logging
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from ltbias_gui import log
from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.relay import protocol
from ltbias_gui.relay.answering import Answering, passed
from ltbias_gui.relay.jobs import JobSource, RelayJob
from ltbias_gui.relay.options import MAX_REQUEST_BYTES, OWN_NAMES
from ltbias_gui.relay.protocol import RelayUse
from ltbias_gui.relay.upstream import RefusedError, Request
from ltbias_gui.relay.wires.documents import parsed
from ltbias_gui.relay.wires.routes import generates, wire_at
from ltbias_gui.relay.wires.wire import is_single
from ltbias_gui.relay.writing import Writer
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.transport import Transport

_HELLO, _JOB = f"{protocol.PREFIX}hello/", f"{protocol.PREFIX}job/"
_LONGEST_PATH = 65_536
"""A ticket names the whole cast."""
_VIA = "1.1 ltbias-"
_OUTLIVES_CONNECTION = "x-conversation-id"
"""With this header, llama.cpp would write on after a rewind or the user's Stop."""
_TOO_LARGE = f"The relay takes requests of up to {MAX_REQUEST_BYTES // 1_000_000} MB."
_FROM_FILE = "A page that is opened as a file needs the relay's address for files, from ltbias."
_LOOP = "The relay's server leads back to the relay. Give it the model server's address."


class _BarredError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((OWN_NAMES[0], port))
    except OSError as error:
        why = "another program is using it" if error.errno == errno.EADDRINUSE else cause(error)
        raise LtbiasError(
            f"The relay can't listen on port {port}: {why}. Choose another port."
        ) from None


@asynccontextmanager
async def serving(listener: socket.socket, jobs: JobSource, writer: Writer) -> AsyncIterator[None]:
    gate = _Gate(jobs, writer, listener.getsockname()[1])
    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_route("*", "/{path:.*}", gate.handle)
    app.on_response_prepare.append(gate.allow_origin)
    silent = logging.Logger(__name__)  # aiohttp would quote a malformed header, key and all
    silent.disabled = True
    runner = web.AppRunner(
        app,
        logger=silent,
        access_log=None,
        max_line_size=_LONGEST_PATH,
        handler_cancellation=True,  # which closes the request to the server, so Stop stops that
        shutdown_timeout=0.1,
    )
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()


class _Gate:
    def __init__(self, jobs: JobSource, writer: Writer, port: int) -> None:
        self._jobs, self._writer, self._port = jobs, writer, port
        self._hosts = {*OWN_NAMES, *(f"{name}:{port}" for name in OWN_NAMES)}
        self._via = _VIA + secrets.token_hex(4)

    async def handle(self, incoming: web.Request) -> web.StreamResponse:
        answer, job = Answering(incoming), None
        answer.wire = wire_at(incoming.raw_path, {}) or answer.wire
        try:
            self._admit(incoming)
            if incoming.method == "OPTIONS" and "Origin" in incoming.headers:
                return _preflight(incoming)
            if incoming.raw_path.startswith(_HELLO):
                return await self._hello(incoming.raw_path.removeprefix(_HELLO).partition("/")[0])
            job, path = self._job_and_path(incoming, answer)
            await self._serve(incoming, job, path, answer)
        except _BarredError as error:
            await answer.fail(error.status, str(error))
        except web.HTTPRequestEntityTooLarge:
            await answer.fail(413, _TOO_LARGE)
        except RefusedError as error:
            await answer.pass_error(error)
        except ServerError as error:
            if job:
                self._writer.failed(job, error)
            await answer.fail(502, str(error))
        except LtbiasError as error:
            await answer.fail(500, str(error))
        except ConnectionError:  # the frontend has gone
            pass
        except Exception as error:  # noqa: BLE001 (logged)
            log.fault("A request to the relay failed", error)
            await answer.fail(500, "The relay ran into a fault, which is in ltbias's log.")
        return answer.response

    async def allow_origin(self, incoming: web.Request, response: web.StreamResponse) -> None:
        if (origin := incoming.headers.get("Origin")) and self._allows(incoming, origin):
            response.headers["Access-Control-Allow-Origin"] = origin

    def _admit(self, incoming: web.Request) -> None:
        """Any web page can make a browser call a loopback port, also under the page's own name."""
        origin = incoming.headers.get("Origin")
        if not incoming.raw_path.startswith("/"):
            raise _BarredError(400, "The relay is no proxy. It leads to your own servers only.")
        if incoming.headers.get("Host", "").lower() not in self._hosts:
            raise _BarredError(403, f"The relay answers only as {' or '.join(OWN_NAMES)}.")
        if origin is not None and not self._allows(incoming, origin):
            refusal = f"The page {origin} may not use the relay until you allow it in ltbias."
            raise _BarredError(403, _FROM_FILE if origin == "null" else refusal)
        if (incoming.content_length or 0) > MAX_REQUEST_BYTES:
            raise _BarredError(413, _TOO_LARGE)
        if self._via in incoming.headers.get("Via", ""):
            raise _BarredError(508, _LOOP)

    def _allows(self, incoming: web.Request, origin: str) -> bool:
        own = (f"http://{name}:{self._port}" for name in OWN_NAMES)  # the server's own pages
        allowed = {*own, *map(_as_origin, self._jobs.origins())}
        return origin.lower() in allowed or bool(self._file_prefix(incoming))

    def _file_prefix(self, incoming: web.Request) -> str:
        if not incoming.raw_path.startswith(protocol.PREFIX):
            return ""
        prefix = protocol.file_prefix(self._jobs.secret())
        given = incoming.raw_path[: len(prefix) + 1].encode(errors="replace")
        return prefix if hmac.compare_digest(given, f"{prefix}/".encode()) else ""

    async def _hello(self, text: str) -> web.Response:
        """In the form of a list of models, which is what SillyTavern's server will pass on."""
        try:
            job = self._jobs.for_ticket(protocol.read_ticket(text), self._port)
            why = await self._writer.obstacle(job) if job and job.profile else ""
            use = RelayUse.LEAVE if not job else RelayUse.DIRECT if why else RelayUse.RELAY
        except LtbiasError as error:
            use, why = RelayUse.DIRECT, str(error)
        proof = protocol.proof(self._jobs.secret(), self._port, text, use)
        return web.json_response(
            {"data": [{"id": "ltbias", "use": use, "why": why, "proof": proof}]}
        )

    def _job_and_path(self, incoming: web.Request, answer: Answering) -> tuple[RelayJob, str]:
        path = incoming.raw_path
        try:
            if path.startswith(_JOB):
                text, _, rest = path.removeprefix(_JOB).partition("/")
                ticket = protocol.read_ticket(text)
                job = self._jobs.for_ticket(ticket, self._port) or self._jobs.by_hand()
                # As SillyTavern does: Text Completion takes /v1 off the address, Custom doesn't.
                root = job.server.path if ticket.chat else job.server.path.removesuffix("/v1")
                path, answer.prefix = f"{root}/{rest}", _JOB + text
            elif path.startswith(protocol.PREFIX) and not self._file_prefix(incoming):
                raise LtbiasError("That is not this relay's address. Copy it from ltbias again.")
            else:
                job, answer.prefix = self._jobs.by_hand(), self._file_prefix(incoming)
                path = path.removeprefix(answer.prefix)
        except LtbiasError as error:
            raise _BarredError(403, str(error)) from None
        answer.origin = job.server.origin
        return job, path

    async def _serve(
        self, incoming: web.Request, job: RelayJob, path: str, answer: Answering
    ) -> None:
        data, headers = await incoming.read(), dict(passed(incoming.headers))
        earlier = headers.get("via", "")
        headers["via"] = f"{earlier}, {self._via}" if earlier else self._via
        # Behind another relay, the list has been applied already.
        watching = incoming.method == "POST" and job.profile and _VIA not in earlier
        body, unserved = parsed(data) if watching else None, False
        if isinstance(body, dict):
            wire = wire_at(path, body)
            unserved = not wire and generates(path)
            if wire and wire.is_prose(body):
                request, answer.wire = Request(wire, path, body), wire
                if is_single(body):
                    headers.pop(_OUTLIVES_CONNECTION, None)
                    await self._writer.write(job, request, headers, answer)
                    return
                data = json.dumps(
                    (await self._writer.unwatched(job, request, headers)).body
                ).encode()
        if watching and path.endswith("/api/extra/abort"):
            self._writer.aborted(job, body.get("genkey") if isinstance(body, dict) else None)
        transport = Transport(job.server, relayed=headers)
        async with transport.open(incoming.method, path, data or None) as response:
            if unserved and response.status == 200:
                self._writer.unserved(job, path)
            await answer.pass_on(response)


def _as_origin(typed: str) -> str:
    """As a browser names the page, which may also be an app's, such as tauri://localhost."""
    try:
        return parse_address(typed).origin if typed != "null" else typed
    except LtbiasError:
        return typed.lower().rstrip("/")


def _preflight(incoming: web.Request) -> web.Response:
    wishes = {"Methods": "Method", "Headers": "Headers", "Private-Network": "Private-Network"}
    granted = {
        f"Access-Control-Allow-{allowed}": wish
        for allowed, asked in wishes.items()
        if (wish := incoming.headers.get(f"Access-Control-Request-{asked}"))
    }
    return web.Response(status=204, headers=granted)
