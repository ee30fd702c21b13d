"""What the relay has learnt. It belongs to one server and model, and it expires: a server may be
restarted with other settings, and a name may come to mean another model."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from time import monotonic
from typing import Generic, TypeVar

_V = TypeVar("_V")

GOOD_NEWS_SECONDS = 3600
"""Longer, since finding out again may push the chat's prompt out of the server's cache."""
BAD_NEWS_SECONDS = 600


class Expiring(Generic[_V]):
    def __init__(self) -> None:
        self._items: dict[Hashable, tuple[_V, float]] = {}

    def get(self, key: Hashable) -> _V | None:
        item = self._items.get(key)
        return item[0] if item and monotonic() < item[1] else None

    def put(self, key: Hashable, value: _V, seconds: float) -> _V:
        now = monotonic()
        self._items = {other: item for other, item in self._items.items() if now < item[1]}
        self._items[key] = value, now + seconds
        return value

    def get_or_make(self, key: Hashable, make: Callable[[], _V], seconds: float) -> _V:
        value = self.get(key)
        return self.put(key, make(), seconds) if value is None else value

    def forget(self, key: Hashable) -> None:
        self._items.pop(key, None)


@dataclass
class Quirks:
    """What one model on one server has shown so far, on one route."""

    refuses: set[str] = field(default_factory=set)
    """Fields that the relay had added."""
    ignores_bias: bool = False
