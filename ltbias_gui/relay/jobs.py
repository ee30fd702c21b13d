"""What one request is for. The relay has no current server or profile: each request brings one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from ltbias_gui.relay.options import MOST_REWINDS
from ltbias_gui.relay.protocol import Ticket
from ltbias_gui.servers.address import Address
from ltbias_gui.text.cast import Cast


@dataclass(frozen=True)
class RelayJob:
    server: Address
    profile: str
    """Its key; empty to pass the request on untouched."""
    cast: Cast = field(default_factory=Cast)
    message: str = ""
    """The extension's id for the request."""
    connection: tuple[str, bool] = ("", False)
    """The model's name as SillyTavern has it, and whether it uses Chat Completion."""
    free_rewinds: int = MOST_REWINDS
    """The most in the reply, where they cost nothing."""
    paid_rewinds: int = 0
    """The most that the user has agreed to pay for."""

    def most_rewinds(self, *, paid: bool) -> int:
        return self.paid_rewinds if paid else self.free_rewinds


class JobSource(Protocol):
    """What the user has set up. It is asked at each request, since that may change."""

    def secret(self) -> str: ...

    def origins(self) -> tuple[str, ...]:
        """The web pages that may call the relay from a browser."""

    def by_hand(self) -> RelayJob:
        """For a frontend that was pointed at the relay. Raises `LtbiasError` if there is none."""

    def for_ticket(self, ticket: Ticket, port: int) -> RelayJob | None:
        """None if this relay applies a list of its own to that address.

        Raises `LtbiasError` for a server or profile that is not the user's.
        """
