"""Counts from the user's chats, kept beside the profiles that they tune."""

from __future__ import annotations

import hashlib
import json
from functools import lru_cache
from pathlib import Path

from ltbias_gui.files import Home, write_atomic
from ltbias_gui.plan.frequencies import ChatCounts


def keep(home: Home, surfaces: dict[str, int], hits: dict[str, int], words: int) -> str:
    """Store the counts and return their key. The same counts get the same key."""
    content = json.dumps(
        {"version": 1, "words": words, "hits": hits, "surfaces": surfaces}
    ).encode()
    key = hashlib.sha256(content).hexdigest()[:16]
    write_atomic(_folder(home) / f"{key}.json", content)
    return key


def load(home: Home, key: str) -> ChatCounts | None:
    try:
        return _read(_folder(home) / f"{key}.json") if key.isalnum() else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _folder(home: Home) -> Path:
    return home.data / "chat-counts"


@lru_cache(maxsize=1)
def _read(path: Path) -> ChatCounts:
    stored = json.loads(path.read_bytes())
    return ChatCounts(
        path.stem, dict(stored["surfaces"]), dict(stored["hits"]), int(stored["words"])
    )
