"""What ltbias remembers besides profiles: taught names, ignored clichés, the window's layout."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import free_path, move, read_bytes, write_atomic
from ltbias_gui.store.locking import locked

VERSION = 1
_T = TypeVar("_T")


class Settings:
    """Read afresh on each use, since another window may have written in between."""

    def __init__(self, root: Path, announce: Callable[[str], object]) -> None:
        self._root = root
        self._path = root / "settings.json"
        self._announce = announce

    def get(self, name: str, kind: type[_T], default: _T | None = None) -> _T:
        """A value of another type counts as none, which is `default` or else an empty one."""
        try:
            return msgspec.convert(self._read()[name], kind)
        except (KeyError, LtbiasError, msgspec.ValidationError):
            return kind() if default is None else default

    def set(self, **values: Any) -> None:
        with locked(self._root):
            self._write(self._writable() | values)

    def add(self, name: str, items: dict[str, Any]) -> None:
        """Add to a mapping, keeping what others have added. A value of None removes its key."""
        with locked(self._root):
            merged = self.get(name, dict[str, Any]) | items
            kept = {key: value for key, value in merged.items() if value is not None}
            self._write(self._writable() | {name: kept})

    def problem(self) -> str:
        """Why the file is not in use, if it isn't."""
        try:
            self._read()
        except LtbiasError as error:
            return f"Your settings are not in use. {error}"
        return ""

    def _read(self) -> dict[str, Any]:
        return self._parse(read_bytes(self._path)) if self._path.exists() else {}

    def _parse(self, content: bytes) -> dict[str, Any]:
        stored = profile_json.parse(content, str(self._path))
        if not isinstance(stored, dict):
            raise LtbiasError(f"{self._path} must hold an object.")
        return stored

    def _writable(self) -> dict[str, Any]:
        content = read_bytes(self._path) if self._path.exists() else b"{}"
        try:
            stored = self._parse(content)
        except LtbiasError as error:
            aside, stored = free_path(self._root / "settings.damaged.json"), {}
            move(self._path, aside)
            self._announce(f"{error} Your settings start afresh; the old file is kept as {aside}.")
        if isinstance(version := stored.get("version"), int) and version > VERSION:
            raise LtbiasError(f"{self._path} is from a newer ltbias, so it is left as it is.")
        return stored | {"version": VERSION}

    def _write(self, values: dict[str, Any]) -> None:
        write_atomic(self._path, json.dumps(msgspec.to_builtins(values), indent=2).encode())
