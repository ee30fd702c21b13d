"""The HTTP side: who may ask, what passes through, and how a reply goes out."""

from __future__ import annotations

import errno
import json
import logging
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from urllib.parse import urljoin

from aiohttp import web

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.relay.jobs import RelayJob
from ltbias_gui.relay.options import MAX_REQUEST_BYTES, Options
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream, parsed
from ltbias_gui.relay.wires.openai import CHAT
from ltbias_gui.relay.wires.routes import wire_at
from ltbias_gui.relay.wires.wire import Json, Wire, is_prose, is_single
from ltbias_gui.relay.writing import Writer
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.transport import Transport

_HOST = "127.0.0.1"
_OWN_NAMES = (_HOST, "localhost")
_OF_ONE_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
_OF_ONE_HOP |= {"content-length", "content-encoding", "accept-encoding", "expect", "host", "origin"}
_NOT_PASSED = ("proxy-", "access-control-")
_OUTLIVES_CONNECTION = "x-conversation-id"
"""With this header, llama.cpp would write on after a rewind or the user's Stop."""
_TOO_LARGE = f"The relay takes requests of up to {MAX_REQUEST_BYTES // 1_000_000} MB."


@asynccontextmanager
async def listening(options: Options, job: RelayJob, writer: Writer) -> AsyncIterator[str]:
    """Serve on loopback, and give the address that takes the place of the server's."""
    try:
        listener = socket.create_server((_HOST, options.port))
    except OSError as error:
        why = "another program is using it" if error.errno == errno.EADDRINUSE else cause(error)
        raise LtbiasError(
            f"The relay can't listen on port {options.port}: {why}. Choose another port."
        ) from None
    with listener:
        port = listener.getsockname()[1]
        target = job.server
        if target.origin in (f"http://{name}:{port}" for name in _OWN_NAMES):
            raise LtbiasError("That is the relay's own address. Give it the model server's.")
        gate = _Gate(options, job, writer, port)
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_route("*", "/{path:.*}", gate.handle)
        app.on_response_prepare.append(gate.allow_origin)
        # Cancelling a handler closes its request to the server, so that Stop stops the server.
        runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield f"http://{_HOST}:{port}{target.path.removesuffix('/v1')}"
        finally:
            await runner.cleanup()


class _Gate:
    def __init__(self, options: Options, job: RelayJob, writer: Writer, port: int) -> None:
        self._job, self._writer = job, writer
        self._transport = Transport(job.server, proxied=False)
        self._hosts = {*_OWN_NAMES, *(f"{name}:{port}" for name in _OWN_NAMES)}
        own = (f"http://{name}:{port}" for name in _OWN_NAMES)  # the server's own pages
        self._origins = {*own, *map(_as_origin, options.origins)}

    async def handle(self, incoming: web.Request) -> web.StreamResponse:
        wire = wire_at(incoming.path) if incoming.method == "POST" else None
        answer = _Answer(incoming, wire or CHAT)
        if refusal := self._refusal(incoming):
            return await answer.fail(*refusal)
        if incoming.method == "OPTIONS" and "Origin" in incoming.headers:
            return _preflight(incoming)
        try:
            await self._serve(incoming, wire, answer)
        except web.HTTPRequestEntityTooLarge:
            await answer.fail(413, _TOO_LARGE)
        except RefusedError as error:
            await self._pass_error(error, answer)
        except ServerError as error:
            self._writer.failed(self._job, error)
            await answer.fail(502, str(error))
        except LtbiasError as error:
            await answer.fail(500, str(error))
        except ConnectionError:  # the frontend has gone
            pass
        except Exception:
            logging.getLogger(__name__).exception("A request to the relay failed")
            await answer.fail(500, "The relay ran into a fault, which is in ltbias's log.")
        return answer.response

    async def allow_origin(self, incoming: web.Request, response: web.StreamResponse) -> None:
        if (origin := incoming.headers.get("Origin", "")).lower() in self._origins:
            response.headers["Access-Control-Allow-Origin"] = origin

    def _refusal(self, incoming: web.Request) -> tuple[int, str] | None:
        """Any web page can make a browser call a loopback port, also under the page's own name."""
        origin = incoming.headers.get("Origin")
        if not incoming.raw_path.startswith("/"):
            return 400, "The relay is no proxy. It leads to one server only."
        if incoming.headers.get("Host", "").lower() not in self._hosts:
            return 403, f"The relay answers only as {' or '.join(_OWN_NAMES)}."
        if origin is not None and origin.lower() not in self._origins:
            return 403, f"The page {origin} may not use the relay until you allow it in ltbias."
        if (incoming.content_length or 0) > MAX_REQUEST_BYTES:
            return 413, _TOO_LARGE
        return None

    async def _serve(self, incoming: web.Request, wire: Wire | None, answer: _Answer) -> None:
        data, headers = await incoming.read(), _passed(incoming.headers)
        key = headers.get("authorization", "").removeprefix("Bearer ") or headers.get("x-api-key")
        body = parsed(data) if wire else None
        if wire and isinstance(body, dict) and is_prose(wire, body):
            request = Request(wire, incoming.raw_path, body)
            if is_single(body):
                headers.pop(_OUTLIVES_CONNECTION, None)
                await self._write(request, Upstream(self._transport, headers), key or "", answer)
                return
            data = json.dumps(
                (await self._writer.unwatched(self._job, request, key or "")).body
            ).encode()
        await self._pass_through(incoming, data, answer)

    async def _write(self, request: Request, upstream: Upstream, key: str, answer: _Answer) -> None:
        frames: list[Json] = []

        async def keep(frame: Json) -> None:
            frames.append(frame)

        if request.wire.streams(request.body):
            await self._writer.write(self._job, request, upstream, key, answer.send_frame)
            await answer.send(request.wire.closing)
            return
        while not await self._writer.write(self._job, request, upstream, key, keep):
            frames.clear()
        answer.response = web.json_response(request.wire.whole(frames))

    async def _pass_through(self, incoming: web.Request, data: bytes, answer: _Answer) -> None:
        asked = incoming.method, incoming.raw_path, data or None, _passed(incoming.headers)
        async with self._transport.open(*asked) as response:
            await answer.begin(response.status, self._returned(response.status, response.headers))
            answer.passing = True
            async for chunk in response.chunks():
                await answer.send(chunk)

    async def _pass_error(self, error: RefusedError, answer: _Answer) -> None:
        if answer.response.prepared:  # too late for a status
            said = parsed(error.content)
            if isinstance(said, dict) and said.get("error"):
                await answer.send_frame(said)
            else:
                await answer.fail(error.status, error.content.decode(errors="replace"))
            return
        try:
            headers = self._returned(error.status, error.headers)
        except ServerError as redirect:
            await answer.fail(502, str(redirect))
            return
        if error.in_stream:
            headers["content-type"] = "application/json"
        answer.response = web.Response(status=error.status, headers=headers, body=error.content)

    def _returned(self, status: int, headers: Mapping[str, str]) -> dict[str, str]:
        """A frontend would follow a redirect, with its chat, to wherever that leads."""
        passed, origin = _passed(headers), self._transport.origin
        if 300 <= status < 400 and (location := passed.get("location")):
            path = urljoin(f"{origin}/", location).removeprefix(origin)
            if not path.startswith("/") or path.startswith(("//", "/\\")):
                raise ServerError(
                    f"{origin} redirects to another address.",
                    "The relay only leads to the address that you gave it.",
                )
            passed["location"] = path
        return passed


class _Answer:
    """It begins with the first thing sent, so that until then it can still become an error."""

    def __init__(self, incoming: web.Request, wire: Wire) -> None:
        self.response = web.StreamResponse()
        self.passing = False
        """The body is the server's own, in whatever format."""
        self._incoming, self._wire = incoming, wire

    async def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.response = web.StreamResponse(status=status, headers=headers)
        await self.response.prepare(self._incoming)

    async def send(self, content: bytes) -> None:
        if not self.response.prepared:
            await self.begin(200, {"Content-Type": self._wire.content_type})
        if content:
            await self.response.write(content)

    async def send_frame(self, frame: Json) -> None:
        """One write each: SillyTavern stalls on two of Ollama's lines that come as one."""
        await self.send(self._wire.encode(frame))

    async def fail(self, status: int, message: str) -> web.StreamResponse:
        error = self._wire.error(message, status)
        if not self.response.prepared:
            self.response = web.json_response(error, status=status)
        elif not self.passing:
            with suppress(ConnectionError):
                await self.send_frame(error)
        elif self._incoming.transport:  # or a broken answer would look whole
            self._incoming.transport.close()
        return self.response


def _as_origin(typed: str) -> str:
    """As a browser names the page, which may also be an app's, such as tauri://localhost."""
    try:
        return parse_address(typed).origin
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


def _passed(headers: Mapping[str, str]) -> dict[str, str]:
    lowered = ((name.lower(), value) for name, value in headers.items())
    return {
        n: value for n, value in lowered if n not in _OF_ONE_HOP and not n.startswith(_NOT_PASSED)
    }
