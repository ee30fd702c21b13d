"""What the user decides about a relay, and its stated limits. This module is light."""

from __future__ import annotations

from dataclasses import dataclass

from ltbias_gui.servers.address import Address

OWN_NAMES = ("127.0.0.1", "localhost")
DEFAULT_PORT = 5151
HIGHEST_PORT = 65535
MOST_REWINDS = 100
"""In one reply. After that its text goes through."""
MAX_REQUEST_BYTES = 100_000_000


@dataclass(frozen=True)
class Options:
    server: str = ""
    """For a relay with one list and one server. Empty for the one that serves the link."""
    port: int | None = None
    """Zero takes any that is free. None takes the usual one."""
    origins: tuple[str, ...] = ()
    """The web pages that may call the relay from a browser."""
    max_rewinds: int | None = None
    accept_cost: bool = False


def is_own(address: Address, port: int) -> bool:
    """Whether it is that of the relay on this port."""
    return address.origin in (f"http://{name}:{port}" for name in OWN_NAMES)
