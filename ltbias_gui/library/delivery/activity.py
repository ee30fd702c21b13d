"""What became of the user's last messages, from the page's reports and the relay's events."""

from __future__ import annotations

import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from ltbias_gui.files import read_cache, write_cache
from ltbias_gui.library.delivery import link_inbox, repairing
from ltbias_gui.library.delivery.pulse import Pulse
from ltbias_gui.library.library import Library
from ltbias_gui.link.handover import Delivery, LinkedReply, ReplyOutcome
from ltbias_gui.profile import new_key
from ltbias_gui.relay.events import Caught, Event, Listening, Outcome, Replied, Serving, Unserved

_MESSAGES = 20
_SIGHTINGS = 500
_NO_REPLY = "No reply came, or it broke off."


@dataclass(frozen=True)
class Exchange:
    """One message and its reply."""

    time: float
    profile: str
    """Its key."""
    delivery: Delivery = Delivery.RELAY
    stopped: int | None = None
    """None where nobody counted: a bias stops words unseen, and the relay may have been another."""
    through: int = 0
    repaired: int = 0
    error: str = ""
    unwatched: str = ""
    """Why the relay passed the reply on without looking."""
    rewindable: bool = True
    notes: tuple[str, ...] = ()
    host: str = ""
    """The server's, with its port."""
    by_hand: bool = False
    is_old: bool = False
    """It is from before this window opened."""


class Sighting(NamedTuple):
    """Something listed that the model wrote. Only the relay tells the words: see `caught`."""

    profile: str
    entry: str
    caught: Caught | None = None
    repaired: bool = False


class Activity:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._counts_file = library.home.cache / "stopped.json"
        self.listening: Listening | None = None
        self.servers: dict[str, Serving] = {}
        """By host, the latest last."""
        self.relay_failure = self.link_failure = ""
        self._pulse = Pulse()
        self.down = ""
        """The address of a server that has stopped listening since the relay last used it."""
        self._relayed: dict[str, Exchange] = {}
        self._caught: deque[tuple[float, Sighting]] = deque(maxlen=_SIGHTINGS)
        """Like all chat text, it is never stored."""
        self._since_last_reply: list[Sighting] = []
        self.last_sightings: list[Sighting] = []
        """Those of the last reply that the relay watched."""
        self._reported = link_inbox.replies(library)
        self.repairs = repairing.switched_on(library)
        self._old = {reply.id for reply in self._reported}
        self._stopped: dict[str, int] = {}
        """By message. It is kept for the next window, since the page's reports outlast this one."""
        with suppress(ValueError):
            stored = read_cache(self._counts_file) or b"{}"
            self._stopped = msgspec.json.decode(stored, type=dict[str, int])

    def look(self) -> bool:
        """Read the page's files, try the server in use, and tell whether anything has changed."""
        before = self._reported, self.repairs, self.down
        if serving := self.serving(self.last):
            self._pulse.take(serving.server)
        self.down = self._pulse.down
        self._reported = link_inbox.replies(self._library)
        self.repairs = repairing.switched_on(self._library)
        return before != (self._reported, self.repairs, self.down)

    def hear(self, event: Event) -> None:
        match event:
            case Listening():
                self.listening, self.relay_failure = event, ""
            case Serving():
                self.servers.pop(host_of(event.server), None)
                self.servers[host_of(event.server)] = event
            case Caught():
                self._since_last_reply.append(Sighting(event.profile, event.entry, event))
                self._caught.append((time.time(), self._since_last_reply[-1]))
            case Replied():
                self.down = self._pulse.down = ""
                self.last_sightings, self._since_last_reply = self._since_last_reply, []
                exchange = replace(
                    _begun(event),
                    stopped=event.stopped,
                    through=event.let_through,
                    rewindable=event.rewindable,
                    error=event.error,
                )
                self._keep(event.message, exchange)
                if event.message:
                    self._stopped[event.message] = event.stopped
                    kept = dict(list(self._stopped.items())[-2 * _MESSAGES :])
                    write_cache(self._counts_file, msgspec.json.encode(kept))
            case Unserved():
                why = f"It went to {event.route}. {event.why}"
                self._keep(event.message, replace(_begun(event), unwatched=why))

    def relay_ended(self, failure: str = "") -> None:
        self.listening, self.servers, self.relay_failure = None, {}, failure

    @property
    def exchanges(self) -> list[Exchange]:
        """The last few, oldest first."""
        joined = self._relayed | {reply.id: self._joined(reply) for reply in self._reported}
        return sorted(joined.values(), key=lambda exchange: exchange.time)[-_MESSAGES:]

    @property
    def last(self) -> Exchange | None:
        return next(reversed(self.exchanges), None)

    @property
    def sightings(self) -> list[Sighting]:
        """The latest first."""
        timed = list(self._caught)
        catches = (each.caught for _, each in timed if each.caught)
        watched = {each.message for each in catches if each.outcome is not Outcome.STOPPED}
        for reply in self._reported:
            repaired = reply.repaired == len(reply.through)
            for entry in () if reply.id in watched else reply.through:
                timed.append((reply.time, Sighting(reply.profile, entry, repaired=repaired)))
        timed.sort(key=lambda pair: pair[0])
        return [each for _, each in reversed(timed)]

    def serving(self, exchange: Exchange | None) -> Serving | None:
        """What the relay knows of that message's server, or else of the one that it last saw."""
        if exchange and (not exchange.is_old or exchange.host in self.servers):
            return self.servers.get(exchange.host)
        return next(reversed(self.servers.values()), None)

    def _keep(self, message: str, exchange: Exchange) -> None:
        self._relayed[message or new_key()] = exchange
        self._relayed = dict(list(self._relayed.items())[-_MESSAGES:])

    def _joined(self, reply: LinkedReply) -> Exchange:
        """The page has read the finished reply, so its count of what got through is the one."""
        unheard = Exchange(reply.time, reply.profile, host=reply.identity.partition(" ")[2])
        relayed = self._relayed.get(reply.id, unheard)
        failed = reply.outcome is ReplyOutcome.FAILED
        return replace(
            relayed,
            time=reply.time,
            delivery=reply.delivery,
            stopped=self._stopped.get(reply.id),
            through=len(reply.through),
            repaired=reply.repaired,
            error=relayed.error or (_NO_REPLY if failed else ""),
            notes=tuple(filter(None, (reply.bypass, *reply.warnings))),
            is_old=reply.id in self._old,
        )


def _begun(event: Replied | Unserved) -> Exchange:
    host = host_of(event.server)
    return Exchange(time.time(), event.profile, host=host, by_hand=not event.message)


def host_of(server: str) -> str:
    return urlsplit(server).netloc.rpartition("@")[2].lower()
