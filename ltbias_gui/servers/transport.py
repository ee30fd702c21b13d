"""HTTP to one address, with every failure put into plain words."""

from __future__ import annotations

import asyncio
import json
import re
import socket
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore
from yarl import URL

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.servers.address import Address
from ltbias_gui.servers.failure import ServerError, one_line

LOOKUP_SECONDS = 20.0
WRITING_SECONDS = 600.0
"""A large model on a CPU can take minutes over one reply."""
MAX_REPLY_BYTES = 16_000_000
CHECK_ADDRESS = "Check that this is the model server's address and port, not the frontend's."
_NEXT_ADDRESS_SECONDS = 0.002
_QUOTED_CHARACTERS = 240
_TRY_AGAIN = "Look at the server's own window for the cause, then try again."
_NETWORK_ERRORS = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)


class Response:
    """An answer whose headers have come. Reading it raises `ServerError` if the line breaks."""

    def __init__(self, origin: str, response: aiohttp.ClientResponse) -> None:
        self.status = response.status
        self.headers = response.headers
        self._origin = origin
        self._content = response.content

    async def chunks(self) -> AsyncIterator[bytes]:
        """The body as it arrives, decompressed, however long it is."""
        try:
            async for chunk in self._content.iter_any():
                yield chunk
        except _NETWORK_ERRORS as error:
            raise _broken(self._origin, error) from None

    async def line(self) -> bytes:
        """The next one with its ending, as soon as it is whole. Empty at the end."""
        try:
            return await self._content.readline(max_line_length=MAX_REPLY_BYTES)
        except _NETWORK_ERRORS as error:
            raise _broken(self._origin, error) from None

    async def read(self) -> bytes:
        content = bytearray()
        async for chunk in self.chunks():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                limit = MAX_REPLY_BYTES // 1_000_000
                raise ServerError(f"{self._origin} sent more than {limit} MB.", CHECK_ADDRESS)
        return bytes(content)


class Transport:
    """Each request has a connection of its own: closing that is how a server is told to stop."""

    def __init__(
        self, address: Address, key: str = "", *, relayed: Mapping[str, str] | None = None
    ) -> None:
        """`relayed` are a frontend's headers, by lower-case name. Asking in its name is like its
        own asking: without a proxy, and for as long as it waits for a busy or loading server.

        Otherwise an address outside the private network goes through the system's proxy.
        """
        self.address = address
        self.origin = address.origin
        self._key = key.strip().removeprefix("Bearer ")
        if not (self._key.isascii() and self._key.isprintable()):
            raise LtbiasError("The API key holds a line break or an odd character. Paste it again.")
        # Some hosts turn away Python's own user agent.
        self._headers = {"user-agent": "ltbias", **(relayed or {})}
        if self._key:
            self._headers["authorization"] = f"Bearer {self._key}"
        self._patient = relayed is not None
        direct = self._patient or address.local or proxy_bypass(address.host)
        self._proxy = None if direct else getproxies().get(URL(self.origin).scheme)

    @asynccontextmanager
    async def open(
        self, method: str, path: str, data: bytes | None = None, headers: Mapping[str, str] = {}
    ) -> AsyncIterator[Response]:
        """The answer with whatever status, a redirect too. Only connecting has a time limit.

        `path` is percent-encoded already, and may have a query.
        """
        # On Windows, localhost is tried over IPv6 first, and takes long to be refused there.
        delay = _NEXT_ADDRESS_SECONDS if self.address.local else 0.25
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(happy_eyeballs_delay=delay),
            headers=self._headers,
            timeout=aiohttp.ClientTimeout(connect=LOOKUP_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as session:
            try:
                response = await session.request(
                    method,
                    URL(f"{self.origin}/{path.removeprefix('/')}", encoded=True),
                    data=data,
                    headers=headers,
                    allow_redirects=False,
                    proxy=self._proxy,
                    ssl=_system_certificates() if self.origin.startswith("https") else True,
                )
            except _NETWORK_ERRORS as error:
                raise _broken(self.origin, error) from None
            except ValueError:  # its words would quote the header
                raise ServerError(
                    "A header of the request holds an odd character.", "Paste the API key again."
                ) from None
            async with response:
                yield Response(self.origin, response)

    async def ask(
        self, path: str, body: dict[str, Any] | None = None, *, slow: bool = False
    ) -> Any:
        """GET `path`, or POST `body` to it, and return the JSON reply."""
        seconds = WRITING_SECONDS if slow or self._patient else LOOKUP_SECONDS
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        headers = {"Content-Type": "application/json"}
        try:
            async with asyncio.timeout(seconds), self.open(method, path, data, headers) as response:
                content = await response.read()
        except TimeoutError:
            raise _too_slow(self.origin, seconds) from None
        try:
            reply = json.loads(content.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            reply = None
        status = response.status
        if status >= 300:
            raise self._refusal(status, _explanation(reply, content), response.headers)
        if not isinstance(reply, dict | list):
            what = "a web page" if content.lstrip().startswith(b"<") else "something else"
            raise ServerError(
                f"{self.origin} answered with {what}, not JSON.", CHECK_ADDRESS, status
            )
        if isinstance(reply, dict) and reply.get("error"):  # gateways send these with status 200
            code = reply["error"].get("code") if isinstance(reply["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 500
            raise self._refusal(status, _explanation(reply, content), response.headers)
        return reply

    def _refusal(self, status: int, said: str, headers: Mapping[str, str]) -> ServerError:
        said = self._clean(said)
        if status < 400:
            target = self._clean(headers.get("Location", "").partition("?")[0]) or "another address"
            what = f"redirects to {target[:_QUOTED_CHARACTERS]}"
            advice = "ltbias only talks to the address you gave. If you trust that one, type it in."
        elif status in (401, 403):
            what = "didn't accept the API key" if self._key else "wants an API key"
            advice = "Enter the key that your frontend uses, or set LTBIAS_API_KEY."
            said = ""  # may quote a part of the key
        elif status == 402:
            what, advice = "wants payment", "Check your account's credit."
        elif status == 429:
            what = "says there were too many requests"
            advice = "Wait a minute and try again. On a paid API, check your credit too."
        elif status == 404:
            what, advice = "has no such route or model", f"{CHECK_ADDRESS} Check the model's name."
        elif status == 503:
            what, advice = "isn't ready", "Wait until it has loaded a model, then try again."
        elif status >= 500:
            what, advice = "ran into an error", _TRY_AGAIN
        else:
            what, advice = "refused the request", "Check the model's name, and what it supports."
        cut = said if len(said) <= _QUOTED_CHARACTERS else said[:_QUOTED_CHARACTERS] + "…"
        quoted = f" It said: “{cut}”" if cut else ""
        return ServerError(f"{self.origin} {what} (HTTP {status}).{quoted}", advice, status, said)

    def _clean(self, text: str) -> str:
        """The server's words as one printable line, without the key."""
        if self._key:
            for spelling in self._key, json.dumps(self._key)[1:-1], self._key.replace("/", r"\/"):
                text = text.replace(spelling, "[key]")
        return one_line(text[:2000])


@cache
def _system_certificates() -> ssl.SSLContext:
    """Python on macOS comes without certificates of its own."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _too_slow(origin: str, seconds: float) -> ServerError:
    return ServerError(
        f"{origin} didn't answer within {seconds:g} seconds.",
        "It may be busy or still loading the model. Try again when it is idle.",
    )


def _broken(origin: str, error: Exception) -> ServerError:
    reason = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    start = "Start the server, and check the address and port."
    match reason:
        case TimeoutError():
            return _too_slow(origin, LOOKUP_SECONDS)
        case ConnectionRefusedError():
            verdict, advice = f"Nothing answers at {origin}.", start
        case socket.gaierror():
            verdict = "No computer goes by the name in that address."
            advice = "Check its spelling and your network connection."
        case ssl.SSLCertVerificationError():
            verdict = f"The certificate of {origin} can't be trusted."
            advice = "Use an address with a valid certificate, or http:// on your own network."
        case ssl.SSLError():
            verdict = f"A secure connection to {origin} failed."
            advice = "If the server is your own, try http:// in place of https://."
        case ConnectionError() | aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError():
            verdict, advice = f"{origin} dropped the connection before it had answered.", _TRY_AGAIN
        case OSError():
            verdict, advice = f"Can't reach {origin}: {one_line(cause(reason))}.", start
        case _:
            verdict, advice = f"{origin} doesn't answer like a web server.", CHECK_ADDRESS
    return ServerError(verdict, advice)


def _explanation(reply: Any, content: bytes) -> str:
    for name in "error", "detail", "message", "msg":
        if isinstance(reply, dict) and reply.get(name):
            reply = reply[name]
    if isinstance(reply, str):
        return reply
    text = content.decode(errors="replace")
    return "" if re.match(r"\s*<", text) else text
