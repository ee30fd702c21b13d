"""Writing where the user asks, without losing what was there."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import free_path, read_bytes, remove_leftovers, write_atomic
from ltbias_gui.store.locking import locked

_REMEMBERED = 2000


class UserFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._record = root / "written.json"

    def write(self, path: Path, content: bytes, sources: Iterable[Path | None] = ()) -> Path | None:
        """Write `path`, unless it is one of the `sources` that `content` was made from.

        If that replaces anything that ltbias didn't write there, a copy is kept and returned.
        """
        try:
            if path.is_dir():
                raise LtbiasError(f"{path} is a folder. Name a file in it.")
            if path.exists() and not path.is_file():  # a pipe or a device, with nothing to lose
                path.write_bytes(content)
                return None
            if path.exists() and any(s and s.exists() and path.samefile(s) for s in sources):
                raise LtbiasError(f"{path} is what this is made from. Save it under another name.")
            old = read_bytes(path) if path.exists() else b""
        except OSError as error:
            raise LtbiasError(f"Can't write {path}: {cause(error)}.") from error
        copy = None
        if old and old != content and not self.is_ours(path):
            copy = free_path(self._root / "replaced" / path.name)
            write_atomic(copy, old)
        write_atomic(path, content)
        remove_leftovers(path.parent)
        if old != content:
            with suppress(LtbiasError), locked(self._root):  # at worst, one copy too many is kept
                written = [*self._written(), _digest(path, content)][-_REMEMBERED:]
                write_atomic(self._record, msgspec.json.encode(written), sync=False)
        return copy

    def is_ours(self, path: Path) -> bool:
        """Whether the file is as ltbias wrote it."""
        return path.is_file() and _digest(path, read_bytes(path)) in self._written()

    def _written(self) -> list[str]:
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=list[str])
        except (OSError, ValueError):
            return []


def _digest(path: Path, content: bytes) -> str:
    import hashlib  # noqa: PLC0415 (heavy)

    return hashlib.sha256(bytes(path.resolve()) + b"\0" + content).hexdigest()[:24]
