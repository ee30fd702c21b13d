"""API keys live in the system keyring or the environment, never in ltbias's own files."""

from __future__ import annotations

import os
from contextlib import suppress

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.address import parse_address

VARIABLE = "LTBIAS_API_KEY"
_SERVICE = "ltbias"

# Keyring backends raise their platform's own exceptions, hence the wide nets below.


def load_key(url: str) -> str:
    """The key for this server; empty if there is none or the keyring can't be read."""
    return os.environ.get(VARIABLE, "").strip() or _stored(url)


def save_key(url: str, key: str) -> None:
    """Keep `key` for this scheme, host and port. An empty key forgets the old one."""
    account = parse_address(url).origin
    key = key.strip()
    with suppress(Exception):
        import keyring  # noqa: PLC0415 (heavy)

        if key:
            keyring.set_password(_SERVICE, account, key)
        else:
            keyring.delete_password(_SERVICE, account)
    if _stored(url) != key:  # a disabled keyring takes the key and drops it
        raise LtbiasError(
            "The key wasn't saved, because this computer has no keyring, or it is locked. "
            f"Type the key each time, or set the environment variable {VARIABLE}."
            if key
            else "The keyring wouldn't delete the key. Remove “ltbias” there by hand."
        )


def _stored(url: str) -> str:
    with suppress(Exception):
        import keyring  # noqa: PLC0415 (heavy)

        return keyring.get_password(_SERVICE, parse_address(url).origin) or ""
    return ""
