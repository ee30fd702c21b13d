"""What the SillyTavern extension and the relay say to each other. This module is light.

The extension can change only a request's address, so all that it says stands in the path:
`/ltbias/hello/TICKET` asks whether to use the relay, and `/ltbias/job/TICKET` takes the place of
the server's address.
"""

from __future__ import annotations

import base64
import hmac
from enum import StrEnum

import msgspec

from ltbias_gui.errors import LtbiasError

PREFIX = "/ltbias/"


class RelayContact(msgspec.Struct, frozen=True):
    secret: str
    port: int
    """Of the relay that serves the link; 0 if none runs."""
    ports: tuple[int, ...]
    """A saved address with one of these is a relay's, which the user has pasted there."""
    server: str
    """The address that such a pasted one stands for."""


class Ticket(msgspec.Struct, frozen=True):
    """What the extension has decided for one request."""

    server: str
    """A `server_id`. The relay never takes an address from a request."""
    profile: str = ""
    message: str = ""
    """New for each request, so it is also the hello's nonce."""
    model: str = ""
    chat: bool = False
    char: str = ""
    user: str = ""
    cast: tuple[str, ...] = ()


class RelayUse(StrEnum):
    RELAY = "relay"
    DIRECT = "direct"
    """The extension is to add the plan itself."""
    LEAVE = "leave"
    """The request goes to a relay that has a list of its own."""


def read_ticket(text: str) -> Ticket:
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(text + "=="), type=Ticket)
    except ValueError:
        raise LtbiasError("The relay can't read this request. Reload SillyTavern's page.") from None


def server_id(secret: str, address: str) -> str:
    return _signed(secret, "server", address.strip())[:16]


def proof(secret: str, port: int, ticket: str, use: RelayUse) -> str:
    """It covers the port, so that another program can't pass the question on to the real relay."""
    return _signed(secret, "hello", str(port), ticket, use)


def file_prefix(secret: str) -> str:
    """Browsers give a file the same origin as any site's sandboxed frame. Only the user can have
    told it this path."""
    return f"{PREFIX}file/{_signed(secret, 'file')[:24]}"


def _signed(secret: str, *lines: str) -> str:
    return hmac.new(secret.encode(), "\n".join(lines).encode(), "sha256").hexdigest()
