"""The connections for which repair is on. The page and the app both read and write this file."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes, write_atomic
from ltbias_gui.link.handover import FOLDER

_FILE = FOLDER / "ltbias-repair.json"


def switched_on(user: Path) -> list[str]:
    """The connections' identities. A damaged file accepts no cost."""
    with suppress(LtbiasError, ValueError):
        return msgspec.json.decode(read_bytes(user / _FILE), type=list[str])
    return []


def switch(user: Path, identity: str, *, on: bool) -> None:
    others = [each for each in switched_on(user) if each != identity]
    write_atomic(user / _FILE, msgspec.json.encode([*others, identity] if on else others))
