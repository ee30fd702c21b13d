"""Requests to the model's server on a frontend's behalf, and their answers as neutral parts."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from ltbias_gui.relay.wires.documents import parsed
from ltbias_gui.relay.wires.parts import Frame, Json, Part, PartKind
from ltbias_gui.relay.wires.wire import DONE, Wire
from ltbias_gui.servers.replies import dig
from ltbias_gui.servers.transport import Response, Transport

_PASSING = (429, 500, 502, 503, 504)
_OF_EVENTS = (b"data:", b"event:", b":", b"id:", b"retry:", b"error:")
_PAUSES = (0.2, 0.4, 0.8, 1.6)


@dataclass(frozen=True)
class Request:
    wire: Wire
    path: str
    body: Json
    patient: bool = False
    """Ask again after an error that may pass. The server may still be busy with a closed stream."""

    @property
    def model(self) -> str:
        model = self.body.get("model")
        return model if isinstance(model, str) else ""

    @property
    def seed(self) -> int | None:
        """None where the server is to pick one."""
        seed = self.wire.samplers(self.body).get(self.wire.seed_field)
        return seed if type(seed) is int and seed >= 0 else None

    @property
    def streams(self) -> bool:
        return self.wire.streams(self.path, self.body)

    @property
    def limit(self) -> int | None:
        return self.wire.limit(self.body)

    def adding(self, fields: Mapping[str, Any]) -> Request:
        return replace(self, body=self.body | dict(fields))

    def sampling(self, **values: Any) -> Request:
        return replace(self, body=self.wire.with_samplers(self.body, **values))

    def limited(self, tokens: int) -> Request:
        return replace(self, body=self.wire.with_limit(self.body, tokens))

    def streaming(self, on: bool) -> Request:
        if on == self.streams:
            return self
        path, body = self.wire.streaming(self.path, self.body, on)
        return replace(self, path=path, body=body)


class RefusedError(Exception):
    """The server's own error, to be passed on as it is."""

    def __init__(self, status: int, headers: Mapping[str, str], content: bytes) -> None:
        super().__init__(status)
        self.status, self.headers, self.content = status, headers, content
        self.streamed = b""
        """The frame that it came as, if the frontend can be sent that."""

    @classmethod
    def within(cls, frame: Frame, *, as_it_came: bool = False) -> RefusedError:
        """Of an error in a stream, which had begun with status 200."""
        code = dig(frame.data, "error", "code") or dig(frame.data, "code")
        status = code if type(code) is int and 400 <= code < 600 else 500
        error = cls(status, {"content-type": "application/json"}, json.dumps(frame.data).encode())
        error.streamed = frame.raw if as_it_came else b""
        return error

    @property
    def bad_request(self) -> bool:
        return self.status in (400, 404, 405, 422, 501)

    def blames(self, names: Collection[str]) -> set[str]:
        return {name for name in names if self.bad_request and name.encode() in self.content}


class OpenAnswer:
    """One answer with status 200."""

    def __init__(self, request: Request, response: Response) -> None:
        self.headers = response.headers
        self.whole: bytes | None = None
        """The answer as it came, once it has turned out not to be a stream."""
        self._request, self._response = request, response

    async def parts(self) -> AsyncGenerator[Part]:
        async with aclosing(self._frames()) as frames:
            async for frame in frames:
                for part in self._request.wire.parts(frame):
                    yield part

    async def _frames(self) -> AsyncGenerator[Frame]:
        """From server-sent events, from lines of JSON, or from an answer that is not a stream."""
        as_lines, begun = "json" in self._request.wire.content_type, False
        block: list[bytes] = []
        while line := await self._response.line():
            is_stream = self._request.streams if as_lines else line.startswith(_OF_EVENTS)
            if not (begun or is_stream or line.isspace()):
                for frame in self._unfolded(b"".join([*block, line, await self._response.read()])):
                    yield frame
                return
            if line.isspace() and not begun:  # some keep a whole answer alive so
                block.append(line)
                continue
            if block and not begun:
                yield Frame(None, b"".join(block))
                block = []
            begun = True
            if line.startswith(b"data:") and _event(block).data:  # no blank line came between
                yield _event(block)
                block = []
            block.append(line)
            if as_lines or line.isspace() or block[0].startswith(b":"):
                frame, block = _line(line) if as_lines else _event(block), []
                yield frame
                if frame.data is None and DONE in frame.raw:  # the line may be kept open
                    return
        if block:
            yield _event(block)

    def _unfolded(self, content: bytes) -> list[Frame]:
        if not isinstance(answer := parsed(content), dict) or answer.get("error"):
            raise RefusedError(200, self.headers, content)
        self.whole = content
        return [Frame(data) for data in self._request.wire.unfolded(answer)]


def _line(line: bytes) -> Frame:
    data = parsed(line)
    return Frame(data if isinstance(data, dict) else None, line)


def _event(block: list[bytes]) -> Frame:
    name, values = b"", []
    for line in block:
        field, _, value = line.partition(b":")
        if field == b"event":
            name = value
        elif field == b"data":
            values.append(value)
        elif field == b"error":  # llama.cpp's older way
            values.append(b'{"error":' + value + b"}")
    data = parsed(b"".join(values)) if values else None
    known = data if isinstance(data, dict) else None
    return Frame(known, b"".join(block), name.strip().decode(errors="replace"))


class Upstream:
    """The server, asked with one frontend request's headers and so with its key."""

    def __init__(self, transport: Transport) -> None:
        self.address = transport.address
        self._transport = transport

    @asynccontextmanager
    async def exchange(self, request: Request) -> AsyncIterator[OpenAnswer]:
        """Leaving it closes the connection, which stops the server."""
        data, headers = json.dumps(request.body).encode(), {"content-type": "application/json"}
        for pause in (*_PAUSES, 0) if request.patient else (0,):
            async with self._transport.open("POST", request.path, data, headers) as response:
                if response.status == 200:
                    yield OpenAnswer(request, response)
                    return
                if not pause or response.status not in _PASSING:
                    raise RefusedError(response.status, response.headers, await response.read())
            await asyncio.sleep(pause)

    async def first_parts(self, request: Request, most_texts: int) -> list[Part]:
        """A short answer. It is cut off after `most_texts`, should the server ignore the limit."""
        found: list[Part] = []
        async with self.exchange(request) as exchange, aclosing(exchange.parts()) as parts:
            async for part in parts:
                if part.kind is PartKind.FAILURE:
                    raise RefusedError.within(part.frame)
                if part.text and (most_texts := most_texts - 1) < 0:
                    break
                found.append(part)
        return found

    async def ask(self, path: str, body: Json | None = None) -> Any:
        return await self._transport.ask(path, body)
