"""What ltbias remembers besides profiles: taught names, ignored clichés, the window's layout."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import write_atomic
from ltbias_gui.store.locking import locked

VERSION = 1
_T = TypeVar("_T")


class Settings:
    """Read afresh on each use, since another window may have written in between."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._path = root / "settings.json"

    def get(self, name: str, default: _T) -> _T:
        value = (self._read() or {}).get(name)
        return value if isinstance(value, type(default)) else default

    def set(self, **values: Any) -> None:
        with locked(self._root):
            self._write(self._writable() | values)

    def add(self, name: str, items: dict[str, Any]) -> None:
        """Add to a mapping, keeping what others have added. A value of None removes its key."""
        with locked(self._root):
            merged = self.get(name, dict[str, Any]()) | items
            kept = {key: value for key, value in merged.items() if value is not None}
            self._write(self._writable() | {name: kept})

    def _read(self) -> dict[str, Any] | None:
        try:
            stored = json.loads(self._path.read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        return stored if isinstance(stored, dict) else None

    def _writable(self) -> dict[str, Any]:
        stored = self._read()
        if stored is None:
            with suppress(OSError):
                self._path.replace(self._root / "settings.damaged.json")
        elif isinstance(version := stored.get("version"), int) and version > VERSION:
            raise LtbiasError(f"{self._path} is from a newer ltbias, so it is left as it is.")
        return (stored or {}) | {"version": VERSION}

    def _write(self, values: dict[str, Any]) -> None:
        write_atomic(self._path, json.dumps(values, indent=2).encode())
