"""What the page hands to the app, as small files in SillyTavern's `user/files`.

They hold no text of the chat, except the words that the user asked to ban.
"""

from __future__ import annotations

from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes, write_atomic

FOLDER = Path("user", "files")
_REPLIES = "ltbias-replies.json"
_BANS = "ltbias-ban-*.json"
_MOST_BYTES = 1_000_000


class Delivery(StrEnum):
    """How the list reached the model, if it did."""

    RELAY = "relay"
    PLAN = "plan"
    """The extension added ids or strings."""
    PROMPT = "prompt"
    NOTHING = "nothing"
    """There was a profile, but nothing of it could be sent."""
    NO_PROFILE = "no-profile"
    OFF = "off"


class ReplyOutcome(StrEnum):
    ANSWERED = "answered"
    STOPPED = "stopped"
    """By the user."""
    FAILED = "failed"
    """No reply came, or it broke off."""


class LinkedReply(msgspec.Struct, frozen=True, rename="camel"):
    id: str
    """The relay is told the same one, if the message goes through it."""
    time: float
    """When it was asked for, in seconds, by the browser's clock."""
    delivery: Delivery
    outcome: ReplyOutcome
    connection: str = ""
    """As in `connections`."""
    identity: str = ""
    """The connection with its server's host, which is what repair is switched on for."""
    model: str = ""
    profile: str = ""
    """Its key."""
    profile_name: str = ""
    bypass: str = ""
    """A sentence on why the relay was not used."""
    warnings: tuple[str, ...] = ()
    through: tuple[str, ...] = ()
    """For each time that the model wrote something listed, that entry's text."""
    repaired: int = 0
    """How many of those were then rewritten."""


class ChatBan(msgspec.Struct, frozen=True):
    """The page writes it and watches it. It is deleted once the link's file holds the ban."""

    profile: str
    """Its key."""
    text: str
    typed: bool = False
    """After /ltbias-ban, where it may be shorthand. Otherwise it was selected in a message."""
    stored: bool = False
    refusal: str = ""


def replies(user: Path) -> list[LinkedReply]:
    """Oldest first. A damaged file counts as empty, and the page starts it afresh."""
    with suppress(LtbiasError, ValueError):
        content = read_bytes(user / FOLDER / _REPLIES, _MOST_BYTES)
        return msgspec.json.decode(content, type=list[LinkedReply])
    return []


def bans(user: Path) -> dict[Path, ChatBan]:
    """Oldest first, since a file's name begins with its time."""
    found = {}
    for path in sorted((user / FOLDER).glob(_BANS)):
        with suppress(LtbiasError, ValueError):
            found[path] = msgspec.json.decode(read_bytes(path, _MOST_BYTES), type=ChatBan)
    return found


def answer(path: Path, ban: ChatBan, refusal: str = "") -> None:
    answered = msgspec.structs.replace(ban, stored=not refusal, refusal=refusal)
    write_atomic(path, msgspec.json.encode(answered))
