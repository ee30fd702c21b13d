"""JSON over HTTP to one address, with every failure put into plain words."""

from __future__ import annotations

import http.client
import json
import re
import socket
import ssl
import time
import urllib.error
import urllib.request
from typing import Any

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.servers.address import Address

LOOKUP_SECONDS = 20.0
WRITING_SECONDS = 600.0
"""A large model on a CPU can take minutes over one reply."""
MAX_REPLY_BYTES = 16_000_000
_QUOTED_CHARACTERS = 240
_CHECK_ADDRESS = "Check that this is the model server's address and port, not the frontend's."
_TRY_AGAIN = "Look at the server's own window for the cause, then try again."


class ServerError(LtbiasError):
    """What happened, and what to do about it. Neither holds the key."""

    def __init__(self, verdict: str, advice: str, status: int = 0, said: str = "") -> None:
        super().__init__(verdict, advice)
        self.verdict = verdict
        self.advice = advice
        self.status = status
        """The HTTP status; 0 if no complete answer came."""
        self.said = said
        """The server's own explanation."""

    def __str__(self) -> str:
        return f"{self.verdict} {self.advice}"

    @property
    def no_such_route(self) -> bool:
        return self.status in (404, 405, 501)

    @property
    def bad_request(self) -> bool:
        return self.status in (400, 413, 422)


class Transport:
    def __init__(self, address: Address, key: str = "") -> None:
        self.origin = address.origin
        self._key = key.strip().removeprefix("Bearer ")
        if not (self._key.isascii() and self._key.isprintable()):
            raise LtbiasError("The API key holds a line break or an odd character. Paste it again.")
        # Built by hand, so that it follows no redirect and speaks nothing but HTTP.
        self._opener = urllib.request.OpenerDirector()
        if not address.local:
            self._opener.add_handler(urllib.request.ProxyHandler())
            self._opener.add_handler(urllib.request.UnknownHandler())
        if self.origin.startswith("https") or not address.local:
            import truststore  # Python on macOS comes without certificates of its own

            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            self._opener.add_handler(urllib.request.HTTPSHandler(context=context))
        self._opener.add_handler(urllib.request.HTTPHandler())

    def ask(self, path: str, body: dict[str, Any] | None = None, *, slow: bool = False) -> Any:
        """GET `path`, or POST `body` to it, and return the JSON reply."""
        seconds = WRITING_SECONDS if slow else LOOKUP_SECONDS
        # Some hosts turn away Python's own user agent.
        headers = {"Content-Type": "application/json", "User-Agent": "ltbias"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.origin + path, data, headers)
        deadline = time.monotonic() + seconds
        try:
            with self._opener.open(request, timeout=seconds) as response:
                content = self._read(response, deadline)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise self._broken(error, seconds) from None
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
                f"{self.origin} answered with {what}, not JSON.", _CHECK_ADDRESS, status
            )
        if isinstance(reply, dict) and reply.get("error"):  # gateways send these with status 200
            code = reply["error"].get("code") if isinstance(reply["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 500
            raise self._refusal(status, _explanation(reply, content), response.headers)
        return reply

    def _read(self, response: http.client.HTTPResponse, deadline: float) -> bytes:
        content = bytearray()
        while chunk := response.read1(1 << 16):
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                limit = MAX_REPLY_BYTES // 1_000_000
                raise ServerError(f"{self.origin} sent more than {limit} MB.", _CHECK_ADDRESS)
            if time.monotonic() > deadline:  # the socket's own timeout restarts with each byte
                raise TimeoutError
        if response.length:
            raise http.client.IncompleteRead(b"")
        return bytes(content)

    def _broken(self, error: Exception, seconds: float) -> ServerError:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        start = "Start the server, and check the address and port."
        match reason:
            case TimeoutError():
                verdict = f"{self.origin} didn't answer within {seconds:g} seconds."
                advice = "It may be busy or still loading the model. Try again when it is idle."
            case ConnectionRefusedError():
                verdict, advice = f"Nothing answers at {self.origin}.", start
            case socket.gaierror():
                verdict = "No computer goes by the name in that address."
                advice = "Check its spelling and your network connection."
            case ssl.SSLCertVerificationError():
                verdict = f"The certificate of {self.origin} can't be trusted."
                advice = "Use an address with a valid certificate, or http:// on your own network."
            case ssl.SSLError():
                verdict = f"A secure connection to {self.origin} failed."
                advice = "If the server is your own, try http:// in place of https://."
            case ConnectionError() | http.client.IncompleteRead():
                verdict = f"{self.origin} dropped the connection before it had answered."
                advice = _TRY_AGAIN
            case OSError():
                verdict, advice = f"Can't reach {self.origin}: {self._clean(cause(reason))}.", start
            case _:
                verdict, advice = f"{self.origin} doesn't answer like a web server.", _CHECK_ADDRESS
        return ServerError(verdict, advice)

    def _refusal(self, status: int, said: str, headers: http.client.HTTPMessage) -> ServerError:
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
            what, advice = "has no such route or model", f"{_CHECK_ADDRESS} Check the model's name."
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


def one_line(text: str) -> str:
    """Control characters from a server must not reach the user's terminal."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _explanation(reply: Any, content: bytes) -> str:
    for name in "error", "detail", "message", "msg":
        if isinstance(reply, dict) and reply.get(name):
            reply = reply[name]
    if isinstance(reply, str):
        return reply
    text = content.decode(errors="replace")
    return "" if re.match(r"\s*<", text) else text
