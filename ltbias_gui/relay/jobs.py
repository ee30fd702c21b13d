"""What one request is for. The relay has no current server or profile: each request brings one."""

from __future__ import annotations

from dataclasses import dataclass, field

from ltbias_gui.relay.options import MOST_REWINDS
from ltbias_gui.servers.address import Address
from ltbias_gui.text.cast import Cast


@dataclass(frozen=True)
class RelayJob:
    server: Address
    profile: str
    """Its key."""
    cast: Cast = field(default_factory=Cast)
    message: str = ""
    """The extension's id for the request."""
    free_rewinds: int = MOST_REWINDS
    """The most in the reply, where they cost nothing."""
    paid_rewinds: int = 0
    """The most that the user has agreed to pay for."""

    def most_rewinds(self, *, paid: bool) -> int:
        return self.paid_rewinds if paid else self.free_rewinds
