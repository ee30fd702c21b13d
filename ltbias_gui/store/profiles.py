"""The user's profiles: one readable file each, named after the profile's key."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import patiently, read_bytes, write_atomic
from ltbias_gui.profile import MAX_NAME, Profile, new_key
from ltbias_gui.store.history import History
from ltbias_gui.store.locking import locked
from ltbias_gui.store.reconcile import reconcile

_Stamp = tuple[int, int, int]


class Unreadable(NamedTuple):
    key: str
    message: str
    damaged: bool
    """False if the file may be sound: it is from a newer ltbias, or can't be opened just now."""


class Listing(NamedTuple):
    profiles: tuple[Profile, ...]
    unreadable: tuple[Unreadable, ...]

    @property
    def outline(self) -> object:
        """Equal for two listings that a list of names would show alike."""
        return [(p.key, p.name, p.model) for p in self.profiles], self.unreadable


class DamagedError(LtbiasError):
    """A stored profile that no ltbias could read."""


class ProfileStore:
    def __init__(self, root: Path) -> None:
        self.folder = root / "profiles"
        self.history = History(root / "history")
        self._root = root
        self._known: dict[Path, tuple[_Stamp, Profile]] = {}

    def listing(self) -> Listing:
        profiles, unreadable = [], []
        for path in sorted(self.folder.glob("*.json")):
            try:
                profiles.append(self._read(path))
            except LtbiasError as error:
                if path.exists():
                    damaged = isinstance(error, DamagedError)
                    unreadable.append(Unreadable(path.stem, str(error), damaged))
        profiles.sort(key=lambda profile: (profile.model.casefold(), profile.name.casefold()))
        return Listing(tuple(profiles), tuple(unreadable))

    def get(self, key: str) -> Profile | None:
        path = self._path(key)
        return self._read(path) if path.parent == self.folder and _stamp(path) else None

    def named(self, name: str) -> Profile | None:
        wanted = name.strip().casefold()
        return next((p for p in self.listing().profiles if p.name.casefold() == wanted), None)

    def free_name(self, name: str) -> str:
        """`name`, or "name 2" and so on if it is taken."""
        taken = {profile.name.casefold() for profile in self.listing().profiles}
        stem = name.strip()[: MAX_NAME - 8]
        numbered = (f"{stem} {number}" if number > 1 else name.strip() for number in count(1))
        return next(free for free in numbered if free.casefold() not in taken)

    def create(self, profile: Profile) -> Profile:
        """Store it as a new profile, under a new key and a name that is free."""
        slug = re.sub(r"[^a-z0-9]+", "-", profile.name.lower())[:40].strip("-") or "profile"
        with locked(self._root):
            key = f"{slug}-{new_key()[:8]}"
            return self._write(replace(profile, key=key, name=self.free_name(profile.name)))

    def save(self, before: Profile, after: Profile) -> Profile:
        """Store the edit from `before` to `after`, on top of whatever is stored by now."""
        with locked(self._root):
            try:
                current = self.get(after.key)
            except DamagedError:
                self._set_aside(after.key)
                current = None
            merged = reconcile(before, after, current) if current else after
            if current is None or merged.name != current.name:
                other = self.named(merged.name)
                if other and other.key != merged.key:
                    merged = replace(merged, name=self.free_name(merged.name))
            return self._write(merged)

    def delete(self, key: str) -> None:
        with locked(self._root):
            _move(self._path(key), self._root / "deleted" / f"{key}.json")

    def deleted(self) -> Iterator[Profile]:
        for path in sorted((self._root / "deleted").glob("*.json")):
            with suppress(LtbiasError):
                if not self._path(path.stem).exists():
                    yield self._read(path)

    def undelete(self, key: str) -> Profile:
        path = self._root / "deleted" / f"{key}.json"
        with locked(self._root):
            profile = self.get(key) or self._revive(self._read(path))
            with suppress(OSError):
                path.unlink()
            return profile

    def recover(self, key: str, *, restore: bool) -> tuple[Path, Profile | None]:
        """Set a damaged file aside and, if asked, put its newest readable version in its place."""
        with locked(self._root):
            aside = self._set_aside(key)
            backup = self.history.latest_readable(key) if restore else None
            return aside, self._revive(replace(backup, key=key)) if backup else None

    def _revive(self, profile: Profile) -> Profile:
        return self._write(replace(profile, name=self.free_name(profile.name)))

    def _set_aside(self, key: str) -> Path:
        aside = self._root / "damaged" / f"{key}-{time.time_ns() // 1000}.json"
        _move(self._path(key), aside)
        return aside

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def _read(self, path: Path) -> Profile:
        stamp = _stamp(path)
        if (known := self._known.get(path)) and known[0] == stamp:
            return known[1]
        content = read_bytes(path)
        try:
            profile = replace(profile_json.loads(content, str(path)), key=path.stem)
        except profile_json.NewerFormatError:
            raise
        except LtbiasError as error:
            raise DamagedError(str(error)) from error
        if stamp:
            self._known[path] = stamp, profile
        return profile

    def _write(self, profile: Profile) -> Profile:
        path, content = self._path(profile.key), profile_json.dumps(profile).encode()
        write_atomic(path, content)
        if stamp := _stamp(path):
            self._known[path] = stamp, profile
        self.history.record(profile.key, content)
        return profile


def _stamp(path: Path) -> _Stamp | None:
    """Changes whenever the file is replaced or edited."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _move(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        patiently(lambda: source.replace(target))
    except OSError as error:
        raise LtbiasError(f"Can't move {source} to {target.parent}: {cause(error)}.") from error
