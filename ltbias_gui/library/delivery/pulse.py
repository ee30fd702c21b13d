"""Whether a server on the user's own network still listens, between two messages."""

from __future__ import annotations

import socket
import time
from threading import Thread
from urllib.parse import urlsplit

from ltbias_gui.servers.cost import may_cost_money

_EVERY_SECONDS = 5


class Pulse:
    """It only opens a connection and closes it again, and never keeps its caller waiting."""

    def __init__(self) -> None:
        self.down = ""
        """The address that refused the last try."""
        self._due = 0.0

    def take(self, server: str) -> None:
        """Call it often. It tries every few seconds."""
        if server and time.monotonic() >= self._due:
            self._due = time.monotonic() + _EVERY_SECONDS
            Thread(target=self._try, args=(server,), daemon=True).start()

    def _try(self, server: str) -> None:
        if may_cost_money(server):
            return
        url = urlsplit(server)
        port = url.port or (443 if url.scheme == "https" else 80)
        try:
            socket.create_connection((url.hostname, port), _EVERY_SECONDS).close()
        except OSError:
            self.down = server
        else:
            self.down = ""
