"""Which server and profile a request to the relay is for. Only the user's own are ever given."""

from __future__ import annotations

from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.delivery import linking, relaying
from ltbias_gui.library.library import Library
from ltbias_gui.relay import protocol
from ltbias_gui.relay.jobs import RelayJob
from ltbias_gui.relay.knowledge import Expiring
from ltbias_gui.relay.options import MOST_REWINDS, Options, is_own
from ltbias_gui.servers.address import Address, parse_address
from ltbias_gui.text.cast import Cast

_SAVED_SECONDS = 5
"""An address that a hello was answered for must still be known when its request comes."""


class UserJobs:
    def __init__(self, library: Library, options: Options, profile: str = "") -> None:
        """With `options.server`, every request is for that server and `profile`."""
        self._library, self._options, self._profile = library, options, profile
        self._saved = Expiring[str]()

    def secret(self) -> str:
        return relaying.secret(self._library)

    def origins(self) -> tuple[str, ...]:
        stored = () if self._options.server else relaying.by_hand(self._library).origins
        return *self._options.origins, *stored

    def by_hand(self) -> RelayJob:
        if self._options.server:
            return self._job(parse_address(self._options.server), self._profile)
        # When that is switched off, a frontend that still has the relay's address gets replies.
        if not (server := self._library.settings.get("relay_server", str)):
            raise LtbiasError(
                "The relay has no server for this frontend. Give it one in ltbias, or put your "
                "server's own address back."
            )
        chosen = relaying.by_hand(self._library)
        return self._job(parse_address(server), chosen.profile if chosen.server else "")

    def for_ticket(self, ticket: protocol.Ticket, port: int) -> RelayJob | None:
        server = parse_address(self._saved_address(ticket.server))
        if is_own(server, port):  # the user has pasted it there
            if self._options.server:
                return None
            server = replace(self.by_hand().server, path=server.path)
        elif self._options.server:
            raise LtbiasError("This relay has a list and a server of its own.")
        if ticket.profile:
            relaying.stored(self._library, ticket.profile)
        return replace(
            self._job(server, ticket.profile),
            cast=Cast(ticket.char, ticket.user, ticket.cast),
            message=ticket.message,
            connection=(ticket.model, ticket.chat),
        )

    def _saved_address(self, wanted: str) -> str:
        if known := self._saved.get(wanted):
            return known
        secret = self.secret()
        for address in linking.saved_addresses(self._library):
            if protocol.server_id(secret, address) == wanted:
                return self._saved.put(wanted, address, _SAVED_SECONDS)
        raise LtbiasError("SillyTavern has not saved this address yet, so the relay won't use it.")

    def _job(self, server: Address, profile: str) -> RelayJob:
        most = self._options.max_rewinds
        agreed = relaying.cap(self._library, server.origin)
        if most is not None:
            agreed = most if self._options.accept_cost else min(most, agreed)
        free = MOST_REWINDS if most is None else most
        return RelayJob(server, profile, free_rewinds=free, paid_rewinds=agreed)
