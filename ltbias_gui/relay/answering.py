"""The answer to one request: the server's own as it comes, or an error in the frontend's format."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urljoin

from aiohttp import web

from ltbias_gui.relay.upstream import RefusedError
from ltbias_gui.relay.wires.documents import parsed
from ltbias_gui.relay.wires.openai import CHAT
from ltbias_gui.relay.wires.wire import Wire
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.replies import dig
from ltbias_gui.servers.transport import Response

_OF_ONE_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
_OF_ONE_HOP |= {"content-length", "content-encoding", "accept-encoding", "expect", "host", "origin"}
_NOT_PASSED = ("proxy-", "access-control-")


class Answering:
    """It begins with the first thing sent, so that until then it can still become an error."""

    def __init__(self, incoming: web.Request) -> None:
        self.response = web.StreamResponse()
        self.wire: Wire = CHAT
        self.origin = ""
        """The server's."""
        self.prefix = ""
        """What stands before the server's paths in the frontend's."""
        self._incoming = incoming
        self._passing = False
        """The body is the server's own, in whatever format."""

    async def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.response = web.StreamResponse(status=status, headers=self._returned(status, headers))
        await self.response.prepare(self._incoming)

    async def send(self, content: bytes) -> None:
        await self.response.write(content)

    async def pass_on(self, response: Response) -> None:
        await self.begin(response.status, response.headers)
        self._passing = True
        async for chunk in response.chunks():
            await self.send(chunk)

    async def pass_error(self, error: RefusedError) -> None:
        if not self.response.prepared:
            try:
                headers = self._returned(error.status, error.headers)
            except ServerError as redirect:
                await self.fail(502, str(redirect))
                return
            self.response = web.Response(status=error.status, headers=headers, body=error.content)
        elif error.streamed:
            with suppress(ConnectionError):
                await self.send(error.streamed)
        else:  # too late for a status
            said = dig(parsed(error.content), "error")
            message = dig(said, "message") or said or error.content.decode(errors="replace")
            await self.fail(error.status, str(message))

    async def fail(self, status: int, message: str) -> None:
        error = self.wire.error(message, status)
        if not self.response.prepared:
            self.response = web.json_response(error, status=status)
        elif not self._passing:
            with suppress(ConnectionError):
                await self.send(self.wire.encode(error))
        elif self._incoming.transport:  # or a broken answer would look whole
            self._incoming.transport.close()

    def _returned(self, status: int, headers: Mapping[str, str]) -> list[tuple[str, str]]:
        """A frontend would follow a redirect, with its chat, to wherever that leads."""
        kept = passed(headers)
        if 300 <= status < 400 and (location := dict(kept).get("location")):
            path = urljoin(f"{self.origin}/", location).removeprefix(self.origin)
            if not path.startswith("/") or path.startswith(("//", "/\\")):
                raise ServerError(
                    f"{self.origin} redirects to another address.",
                    "The relay only leads to the address that you gave it.",
                )
            return list((dict(kept) | {"location": self.prefix + path}).items())
        return kept


def passed(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    """Those that are meant for the other end, by lower-case name."""
    lowered = ((name.lower(), value) for name, value in headers.items())
    return [
        (name, value)
        for name, value in lowered
        if name not in _OF_ONE_HOP and not name.startswith(_NOT_PASSED)
    ]
