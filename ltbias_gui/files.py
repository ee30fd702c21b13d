"""Where ltbias keeps things, and how it writes them so that a crash loses nothing."""

from __future__ import annotations

import os
import re
import shutil
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple, TypeVar

import platformdirs

from ltbias_gui.errors import LtbiasError, cause

DATA = Path(__file__).parent / "data"
"""What ships with the app."""

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]+')
_STEM_BYTES = 120
_WINDOWS_TRIES = 20
_LONGEST_WRITE_SECONDS = 60
_T = TypeVar("_T")


class Home(NamedTuple):
    """The user's folders. Anything in `cache` can be made again."""

    data: Path
    cache: Path

    @classmethod
    def at(cls, root: Path) -> Home:
        return cls(root, root / "cache")

    @classmethod
    def default(cls) -> Home:
        if root := os.environ.get("LTBIAS_HOME"):
            return cls.at(Path(root).expanduser().absolute())
        folders = platformdirs.PlatformDirs("ltbias", appauthor=False)
        return cls(folders.user_data_path, folders.user_cache_path)


def safe_stem(name: str) -> str:
    """`name` as a file name that is legal on every system and stays inside its folder."""
    stem = _UNSAFE.sub("_", name).encode()[:_STEM_BYTES].decode(errors="ignore").strip(" .")
    return f"_{stem}" if _RESERVED.match(stem) else stem or "profile"


def existing_path(text: str) -> Path | None:
    """`text` as a path, if there is something there. It may just as well be any name."""
    with suppress(OSError, ValueError, RuntimeError):
        if text and (path := Path(text).expanduser()).exists():
            return path
    return None


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """A user's file, refused before it is read if it is over `limit` bytes."""
    try:
        with patiently(lambda: path.open("rb")) as file:
            if limit is None:
                return file.read()
            if os.fstat(file.fileno()).st_size <= limit:
                content = file.read(limit + 1)  # a pipe has no size to check first
                if len(content) <= limit:
                    return content
    except OSError as error:
        raise LtbiasError(f"Can't read {path}: {cause(error)}.") from error
    raise LtbiasError(f"{path} is larger than the limit of {limit // 1_000_000} MB.")


def unzipped(path: Path) -> bytes:
    """A gzip file that came with the app, or with a package."""
    return zlib.decompress(path.read_bytes(), wbits=31)


def write_atomic(path: Path, content: bytes, *, sync: bool = True) -> None:
    """Leave `path` with its old content or the new, whatever happens in between.

    A symbolic link stays one: the file that it points to is written.
    """
    target = Path(os.path.realpath(path))
    sibling = target.parent / f".{os.urandom(6).hex()}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with sibling.open("xb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, sibling)
        patiently(lambda: sibling.replace(target))
    except OSError as error:
        with suppress(OSError):
            sibling.unlink()
        raise LtbiasError(f"Can't write {path}: {cause(error)}.") from error


def move(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        patiently(lambda: source.replace(target))
    except OSError as error:
        raise LtbiasError(f"Can't move {source} to {target.parent}: {cause(error)}.") from error


def free_path(path: Path) -> Path:
    """`path`, or "name 2.ext" and so on if something is there."""
    numbered = (path.with_stem(f"{path.stem} {number}") for number in count(2))
    return next(free for free in chain([path], numbered) if not os.path.lexists(free))


def remove_leftovers(folder: Path) -> None:
    """Remove what `write_atomic` had begun there when its process was killed."""
    for path in folder.glob(f".{'[0-9a-f]' * 12}.tmp"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _LONGEST_WRITE_SECONDS:
                path.unlink()


def patiently(step: Callable[[], _T]) -> _T:
    """Windows refuses to replace a file that is being read, and to read one being replaced."""
    for _ in range(_WINDOWS_TRIES if os.name == "nt" else 0):
        with suppress(PermissionError):
            return step()
        time.sleep(0.02)
    return step()


def read_cache(path: Path) -> bytes | None:
    """What `write_cache` stored, or None if it is missing or damaged."""
    try:
        with path.open("rb", buffering=0) as file:
            checksum, content = file.read(4), file.readall()
    except OSError:
        return None
    return content if content and checksum == zlib.crc32(content).to_bytes(4) else None


def write_cache(path: Path, content: bytes) -> None:
    """Store `content` with a checksum. A cache that can't be written only costs time."""
    with suppress(LtbiasError):
        write_atomic(path, zlib.crc32(content).to_bytes(4) + content, sync=False)
