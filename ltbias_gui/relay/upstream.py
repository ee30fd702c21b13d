"""Requests to the model's server on a frontend's behalf, and their answers as frames."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncGenerator, Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from ltbias_gui.relay.wires.wire import Json, Wire
from ltbias_gui.servers.replies import dig
from ltbias_gui.servers.transport import Response, Transport

_BUSY = (429, 503)
_PAUSES = (0.2, 0.4, 0.8, 1.6)


@dataclass(frozen=True)
class Request:
    wire: Wire
    path: str
    body: Json
    patient: bool = False
    """Wait if the server is busy. KoboldCpp takes half a second to notice a closed stream."""

    @property
    def model(self) -> str:
        model = self.body.get("model")
        return model if isinstance(model, str) else ""

    @property
    def seed(self) -> int | None:
        """None where the server is to pick one."""
        seed = self.wire.samplers(self.body).get("seed")
        return seed if type(seed) is int and seed >= 0 else None

    def adding(self, fields: Mapping[str, Any]) -> Request:
        return replace(self, body=self.body | dict(fields))

    def sampling(self, **values: Any) -> Request:
        return replace(self, body=self.wire.with_samplers(self.body, **values))

    def limited(self, tokens: int) -> Request:
        return replace(self, body=self.wire.with_limit(self.body, tokens))


class RefusedError(Exception):
    """The server's own error, to be passed on as it is."""

    def __init__(self, status: int, headers: Mapping[str, str], content: bytes) -> None:
        super().__init__(status)
        self.status, self.headers, self.content = status, headers, content

    @property
    def in_stream(self) -> bool:
        return self.status == 200

    @property
    def bad_request(self) -> bool:
        return self.status in (400, 404, 405, 422, 501)

    def blames(self, names: Collection[str]) -> set[str]:
        return {name for name in names if self.bad_request and name.encode() in self.content}


class Upstream:
    """The server, asked with one frontend request's headers and so with its key."""

    def __init__(self, transport: Transport, headers: Mapping[str, str]) -> None:
        self.address = transport.address
        self._transport = transport
        self._headers = {**headers, "content-type": "application/json"}

    async def frames(self, request: Request) -> AsyncGenerator[Json]:
        """Closing the generator closes the connection, which stops the server."""
        data = json.dumps(request.body).encode()
        for pause in (*_PAUSES, 0) if request.patient else (0,):
            async with self._transport.open("POST", request.path, data, self._headers) as response:
                if response.status == 200:
                    async with aclosing(_documents(response)) as documents:
                        async for document in documents:
                            yield _checked(document, response)
                    return
                if not pause or response.status not in _BUSY:
                    raise RefusedError(response.status, response.headers, await response.read())
            await asyncio.sleep(pause)

    async def all_frames(self, request: Request) -> list[Json]:
        async with aclosing(self.frames(request)) as frames:
            return [frame async for frame in frames]

    async def get(self, path: str) -> Any:
        async with self._transport.open("GET", path, None, self._headers) as response:
            return parsed(await response.read())


async def _documents(response: Response) -> AsyncGenerator[Json]:
    """The objects in server-sent events, in JSON lines, or in an answer that is not a stream."""
    others, found = [], False
    async for line in response.lines():
        name, _, value = line.partition(b":")
        if value.strip() == b"[DONE]":
            break
        document = parsed(value if name in (b"data", b"error") else line)
        if isinstance(document, dict):
            found = True
            yield {"error": document} if name == b"error" else document
        elif not found:
            others.append(line)
    if not found:
        content = b"\n".join(others)
        if not isinstance(document := parsed(content), dict):
            raise RefusedError(200, response.headers, content)
        yield document


def _checked(frame: Json, response: Response) -> Json:
    if frame.get("error"):
        raise RefusedError(200, response.headers, json.dumps(frame).encode())
    if dig(frame, "choices", 0, "message"):  # from a server that doesn't stream
        frame["choices"][0]["delta"] = frame["choices"][0].pop("message")
    return frame


def parsed(content: bytes) -> Any:
    try:
        return json.loads(content.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
