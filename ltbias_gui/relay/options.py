"""What the user decides about a relay, and its stated limits. This module is light."""

from __future__ import annotations

from dataclasses import dataclass

from ltbias_gui.servers.cost import may_cost_money

DEFAULT_PORT = 5151
HIGHEST_PORT = 65535
MOST_REWINDS = 100
"""In one reply. After that its text goes through."""
MAX_REQUEST_BYTES = 100_000_000


@dataclass(frozen=True)
class Options:
    server: str
    port: int = DEFAULT_PORT
    """Zero takes any that is free."""
    origins: tuple[str, ...] = ()
    """The web pages that may call the relay from a browser."""
    max_rewinds: int | None = None
    accept_cost: bool = False

    @property
    def paid(self) -> bool:
        return may_cost_money(self.server)

    @property
    def most_rewinds(self) -> int:
        """Where each rewind is billed, the user must have accepted that and set a cap."""
        if self.paid:
            return (self.max_rewinds or 0) if self.accept_cost else 0
        return MOST_REWINDS if self.max_rewinds is None else self.max_rewinds
