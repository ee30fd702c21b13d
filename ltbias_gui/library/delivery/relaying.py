"""How the user has set the relay up, and where it is running."""

from __future__ import annotations

import secrets
from typing import NamedTuple
from urllib.parse import urlsplit

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library import worker
from ltbias_gui.library.delivery.first_use import note_use
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile
from ltbias_gui.relay.options import DEFAULT_PORT
from ltbias_gui.relay.protocol import RelayContact, file_prefix
from ltbias_gui.servers.address import parse_address


class ByHand(NamedTuple):
    """What a frontend gets that the user has pointed at the relay."""

    server: str = ""
    """Empty if there is no such frontend."""
    profile: str = ""
    port: int = DEFAULT_PORT
    origins: tuple[str, ...] = ()


def by_hand(library: Library) -> ByHand:
    settings = library.settings
    return ByHand(
        settings.get("relay_server", str) if settings.get("relay_on", bool) else "",
        settings.get("relay_profile", str),
        settings.get("relay_port", int, DEFAULT_PORT),
        tuple(settings.get("relay_origins", list[str])),
    )


def set_by_hand(library: Library, chosen: ByHand) -> None:
    """Without a server, the last one is kept for a frontend that still has the relay's address."""
    library.settings.set(
        relay_on=bool(chosen.server),
        relay_server=chosen.server or library.settings.get("relay_server", str),
        relay_profile=chosen.profile,
        relay_port=chosen.port,
        relay_origins=list(chosen.origins),
    )
    library.on_change()


def wanted(library: Library) -> bool:
    """Whether anything would use the relay."""
    return bool(library.settings.get("links", dict[str, object]) or by_hand(library).server)


def cap(library: Library, server: str) -> int:
    """The most rewinds in a reply that the user has agreed to pay for at this address."""
    return max(0, library.settings.get("relay_paid", dict[str, int]).get(_origin(server), 0))


def consent(library: Library, server: str, most_rewinds: int | None) -> None:
    """None takes the consent back."""
    library.settings.add("relay_paid", {_origin(server): most_rewinds or None})


def contact(library: Library) -> RelayContact:
    """What the link's file says of the relay."""
    server = library.settings.get("relay_server", str)
    ports = {urlsplit(address).port or 0 for address in addresses(library)}
    if server:
        ports.add(by_hand(library).port)
    port = library.settings.get("relay_link_port", int)
    return RelayContact(secret(library), port, tuple(sorted(ports)), server)


def secret(library: Library) -> str:
    """By this the extension knows this ltbias's relay from any other program on its port."""
    settings = library.settings
    if not settings.get("relay_secret", dict[str, bool]):
        # Two processes may make one at the same moment. Both are kept, and the first counts.
        settings.add("relay_secret", {secrets.token_hex(32): True})
    return next(iter(settings.get("relay_secret", dict[str, bool])))


def address_for_files(library: Library, address: str) -> str:
    """The relay's address for a page that is opened as a file, such as mikupad."""
    parts = urlsplit(address)
    return parts._replace(path=file_prefix(secret(library)) + parts.path).geturl()


def command() -> list[str]:
    """What starts the window's relay, which reports its events as lines of JSON."""
    return worker.own_command("relay", "--for-window")


def addresses(library: Library) -> list[str]:
    """Where relays are running."""
    return list(library.settings.get("relays", dict[str, bool]))


def stored(library: Library, key: str) -> Profile:
    """That profile and never another, whatever happens to its file."""
    if profile := library.profiles.get(key):
        note_use(library, profile)
        return profile
    raise LtbiasError(f"The file of “{library.name_of(key)}” is gone.")


def _origin(server: str) -> str:
    return parse_address(server).origin
