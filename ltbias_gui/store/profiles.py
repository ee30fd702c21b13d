"""The user's profiles: one readable file each, named after the profile's key."""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import free_path, move, read_bytes, write_atomic
from ltbias_gui.profile import MAX_NAME, Profile, folded_name, new_key, one_line
from ltbias_gui.store.history import History
from ltbias_gui.store.locking import locked
from ltbias_gui.store.reconcile import reconcile, united
from ltbias_gui.store.shared_lists import Member, in_step, newcomer, unlinked

_Stamp = tuple[int, int, int, int]
_SYNC_MARK = re.compile(
    r"conflicted copy|conflict-\d{8}|\(SFConflict |[(\[](case )?conflict(ed)?( \d+)?[)\]]"
    r"|\d_conflict$|\.conflict\d*$",
    re.IGNORECASE,
)
"""What Dropbox, Syncthing, Nextcloud, Seafile, Synology and the like add to a file's name."""


class Unreadable(NamedTuple):
    key: str
    message: str
    damaged: bool
    """False if the file may be sound: it is from a newer ltbias, or can't be opened just now."""


class SyncConflict(NamedTuple):
    """A second file for one profile, as sync tools leave when two computers have changed it."""

    original: Profile
    copy: Profile
    path: Path


class Listing(NamedTuple):
    profiles: tuple[Profile, ...]
    unreadable: tuple[Unreadable, ...]
    conflicts: tuple[SyncConflict, ...]

    def find(self, key: str) -> Profile | None:
        return next((profile for profile in self.profiles if profile.key == key), None)

    def linked_with(self, profile: Profile) -> list[Profile]:
        if not profile.shared_list:
            return []
        others = (other for other in self.profiles if other.key != profile.key)
        return [other for other in others if other.shared_list == profile.shared_list]


class DamagedError(LtbiasError):
    """A stored profile that no ltbias could read."""


class _File(NamedTuple):
    stamp: _Stamp | None
    content: bytes
    profile: Profile
    """Its key is the file's name."""
    written_key: str
    """The key in the file, which a copy of another file gives away."""


class ProfileStore:
    """Reading never writes. Writing first puts whatever it replaces into the history."""

    def __init__(self, root: Path, on_change: Callable[[], object] = lambda: None) -> None:
        self.folder = root / "profiles"
        self.history = History(root / "history")
        self._root, self._on_change = root, on_change
        self._files: dict[str, _File] = {}
        self._unreadable: list[Unreadable] = []
        self._last_read: dict[str, tuple[float, Profile]] = {}
        self._listing = Listing((), (), ())

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def listing(self) -> Listing:
        files, unreadable, now = {}, [], time.time()
        for path in sorted(self.folder.glob("*.json")):
            if path.name.startswith(("._", ".#")):  # macOS and Emacs put these beside a file
                continue
            try:
                file = files[path.stem] = _read(path, self._files.get(path.stem))
                self._last_read[path.stem] = now, file.profile
            except LtbiasError as error:
                if os.path.lexists(path):
                    damaged = isinstance(error, DamagedError)
                    unreadable.append(Unreadable(path.stem, str(error), damaged))
        changed = (_contents(files), unreadable) != (_contents(self._files), self._unreadable)
        self._files, self._unreadable = files, unreadable
        if changed:
            self._listing = self._list()
        return self._listing

    def get(self, key: str) -> Profile | None:
        """Raises if its file is there but can't be read."""
        listing = self.listing()
        for bad in listing.unreadable:
            if bad.key == key:
                raise DamagedError(bad.message) if bad.damaged else LtbiasError(bad.message)
        return listing.find(key) or (self._files[key].profile if key in self._files else None)

    def named(self, name: str) -> Profile | None:
        alike = [p for p in self.listing().profiles if folded_name(p.name) == folded_name(name)]
        exact = (p for p in alike if p.name.casefold() == name.strip().casefold())
        return next(exact, alike[0] if alike else None)

    def create(self, profile: Profile) -> Profile:
        """Store it as a new profile, under a new key and a name that is free."""
        slug = re.sub(r"[^a-z0-9]+", "-", profile.name.lower())[:40].strip("-") or "profile"
        with self._changing():
            return self._store(replace(profile, key=f"{slug}-{new_key()[:8]}"))

    def save(self, before: Profile, after: Profile) -> Profile:
        """Store the edit from `before` to `after`, on top of whatever is stored by now."""
        with self._changing():
            return self._store(reconcile(before, after, self._current(after)))

    def keep_version(self, profile: Profile) -> None:
        """Take the file as it is now into the history, if it was changed from outside."""
        with locked(self._root):
            self._keep(self._current(profile))

    def delete(self, key: str) -> None:
        with self._changing():
            if profile := self.get(key):
                self._keep(profile)
            move(self.path(key), self._deleted_path(key))
            with suppress(OSError):
                os.utime(self._deleted_path(key))

    def deleted(self) -> list[Profile]:
        """The one that was deleted last comes first."""
        files = []
        for path in (self._root / "deleted").glob("*.json"):
            with suppress(LtbiasError):
                if not self.path(path.stem).exists():
                    files.append(_read(path))
        return [file.profile for file in sorted(files, key=_changed_at, reverse=True)]

    def vanished(self) -> list[Profile]:
        """Those whose file was moved or removed from outside, as they were last stored."""
        keys = (
            key
            for key in self.history.profile_keys()
            if not any(map(os.path.lexists, (self.path(key), self._deleted_path(key))))
        )
        return list(filter(None, map(self.last_good, keys)))

    def last_good(self, key: str) -> Profile | None:
        """As it was last stored or last read, whichever is later, since that may be a hand edit."""
        read_at, profile = self._last_read.get(key, (0.0, None))
        latest = self.history.latest(key)
        if latest and latest.time > read_at:
            profile = self.history.latest_readable(key) or profile
        return replace(profile, key=key) if profile else None

    def bring_back(self, key: str) -> Profile:
        """A deleted profile, or one whose file is gone."""
        with self._changing():
            if profile := self.get(key):
                return profile
            if deleted := self._as_deleted(key):
                name = self._free_name(deleted.profile)
                move(self._deleted_path(key), self.path(key))
                return self._store(replace(self._current(deleted.profile), name=name))
            if profile := self.last_good(key):
                return self._store(profile)
            raise LtbiasError(f"There is no copy of {self.path(key)} to bring back.")

    def gone(self) -> list[Profile]:
        """What can be brought back."""
        return self.deleted() + self.vanished()

    def recover(self, key: str, *, restore: bool) -> Path:
        """Set a damaged file aside, and put its last good version in its place if asked.

        Returns where the damaged file is.
        """
        with self._changing():
            if not any(bad.key == key and bad.damaged for bad in self.listing().unreadable):
                raise LtbiasError(f"{self.path(key)} is no longer damaged, so it is left as it is.")
            aside = self._root / "damaged" / f"{key}-{time.time_ns() // 1000}.json"
            if restore and (backup := self.last_good(key)):
                write_atomic(aside, read_bytes(self.path(key)))
                self._store(backup)
            else:
                move(self.path(key), aside)
            return aside

    def take_in(self, conflict: SyncConflict, *, merge: bool) -> tuple[Profile, Path]:
        """Move the second file away, merged into the profile or not. Returns where it is kept."""
        with self._changing():
            profile, copy = self._current(conflict.original), self._current(conflict.copy)
            if merge:
                changed = {key: _changed_at(file) for key, file in self._files.items()}
                older, newer = sorted((copy, profile), key=lambda each: changed[each.key])
                merged = replace(united(older, newer), key=profile.key, name=profile.name)
                profile = self._store(replace(merged, shared_list=profile.shared_list))
            aside = free_path(self._root / "conflicts" / conflict.path.name)
            move(conflict.path, aside)
            return profile, aside

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with locked(self._root):
            yield
        self._on_change()

    def _list(self, just_written: str = "") -> Listing:
        """The shared list that was `just_written` is known to be in step."""
        originals = {key: self._original_of(key) for key in self._files}
        profiles = {key: self._as_listed(key) for key in self._files if not originals[key]}
        shared_lists = {profile.shared_list for profile in profiles.values()}
        for shared_list in shared_lists - {"", just_written}:
            members = self._members([p for p in profiles.values() if p.shared_list == shared_list])
            profiles |= {profile.key: profile for profile in in_step(members)}
        namesakes = defaultdict(list)
        for profile in profiles.values():
            namesakes[profile.name.casefold()].append(profile)
        for _, *later in namesakes.values():  # made on two computers, or named by hand
            for profile in later:
                name = _numbered(profile.name, (other.name for other in profiles.values()))
                profiles[profile.key] = replace(profile, name=name)
        conflicts = (
            SyncConflict(profiles[original], self._files[key].profile, self.path(key))
            for key, original in originals.items()
            if original in profiles
        )
        ordered = sorted(profiles.values(), key=lambda p: (p.model.casefold(), p.name.casefold()))
        return Listing(tuple(ordered), tuple(self._unreadable), tuple(conflicts))

    def _as_listed(self, key: str) -> Profile:
        """A copy that was made by hand stands alone, like one that is made in ltbias."""
        file = self._files[key]
        is_copied = file.written_key != key and file.written_key in self._files
        return unlinked(file.profile) if is_copied and file.profile.shared_list else file.profile

    def _original_of(self, key: str) -> str:
        """The key of the profile that this file is a sync tool's copy of, if any."""
        others = [file.profile for other, file in self._files.items() if other != key]
        originals = (other.key for other in others if _is_copy(self._files[key], other))
        return min(originals, key=len, default="")

    def _members(self, profiles: list[Profile]) -> list[Member]:
        found = []
        for profile in profiles:
            latest = self.history.latest(profile.key)
            untouched = latest and latest.holds(self._files[profile.key].content)
            agreed = profile if untouched else self.history.latest_readable(profile.key)
            if latest and agreed and agreed.shared_list == profile.shared_list:
                found.append((latest.time, Member(agreed, profile)))
            else:
                past = (old for other in profiles for old in self.history.readable(other.key))
                found.append((0.0, newcomer(profile, past)))
        return [member for _, member in sorted(found, key=lambda pair: -pair[0])]

    def _current(self, profile: Profile) -> Profile:
        if current := self.get(profile.key):
            return current
        raise LtbiasError(f"The file of “{profile.name}” is gone: {self.path(profile.key)}.")

    def _keep(self, profile: Profile) -> None:
        """Before a hand edit counts as stored, linked profiles must have got it."""
        if profile.shared_list:
            self._store(profile)
        else:
            self.history.keep(profile.key, self._files[profile.key].content)

    def _store(self, profile: Profile) -> Profile:
        """Write it, and the profiles that it is linked with."""
        listing = self.listing()
        if any(conflict.copy.key == profile.key for conflict in listing.conflicts):
            self._write(profile)
            self._listing = self._list()
            return profile
        current = listing.find(profile.key)
        if current is None or current.name != profile.name:
            profile = replace(profile, name=self._free_name(profile))
        changed = [*listing.linked_with(current or profile), profile]
        if others := listing.linked_with(profile):
            linked = current if current and current.shared_list == profile.shared_list else None
            members = [Member(other, other) for other in others]
            changed = in_step([*members, Member(linked or profile, profile)])
        for each in changed:
            self._write(each)
        self._listing = self._list(profile.shared_list)
        return changed[-1]

    def _write(self, profile: Profile) -> None:
        old = self._files.get(profile.key)
        if old:
            self.history.keep(profile.key, old.content)
            if old.profile == profile:
                return
        path, content = self.path(profile.key), profile_json.dumps(profile).encode()
        write_atomic(path, content)
        self._files[profile.key] = _File(None, content, profile, profile.key)
        self._unreadable = [bad for bad in self._unreadable if bad.key != profile.key]
        if old and replace(old.profile, last_export=profile.last_export) == profile:
            self.history.amend(profile.key, content)
        else:
            self.history.record(profile.key, content)

    def _free_name(self, profile: Profile) -> str:
        """A copy that stood in while this profile's file was away doesn't take its name."""
        taken = (
            other.name
            for other in self._listing.profiles
            if other.key != profile.key and not _is_copy(self._files[other.key], profile)
        )
        return _numbered(one_line(profile.name), taken)

    def _as_deleted(self, key: str) -> _File | None:
        """None too if a sync tool has put it back since, and it was edited before it went again."""
        if not os.path.lexists(self._deleted_path(key)):
            return None
        file, latest = _read(self._deleted_path(key)), self.history.latest(key)
        if latest and latest.time * 1e9 > _changed_at(file) and not latest.holds(file.content):
            return None
        return file

    def _deleted_path(self, key: str) -> Path:
        return self._root / "deleted" / f"{key}.json"


def _contents(files: dict[str, _File]) -> dict[str, bytes]:
    return {key: file.content for key, file in files.items()}


def _is_copy(file: _File, original: Profile) -> bool:
    """A copy that the user has made by hand and given another name is a profile of its own."""
    key = file.profile.key
    if file.profile.name == original.name:
        return file.written_key == original.key or key.startswith(original.key)
    return key.startswith(original.key) and bool(_SYNC_MARK.search(key, len(original.key)))


def _numbered(name: str, taken: Iterable[str]) -> str:
    """`name`, or "name 2" and so on if it is taken."""
    folded = set(map(folded_name, taken))
    names = (f"{name[: MAX_NAME - 8]} {number}" if number > 1 else name for number in count(1))
    return next(free for free in names if folded_name(free) not in folded)


def _read(path: Path, known: _File | None = None) -> _File:
    stamp = _stamp(path)
    if known and stamp and known.stamp == stamp:
        return known
    content = read_bytes(path)
    if known and known.content == content:
        return known._replace(stamp=stamp)
    try:
        profile = profile_json.loads(content, str(path))
    except profile_json.NewerFormatError:
        raise
    except LtbiasError as error:
        raise DamagedError(str(error)) from error
    return _File(stamp, content, replace(profile, key=path.stem), profile.key)


def _stamp(path: Path) -> _Stamp | None:
    """Changes whenever the file is replaced or edited."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


def _changed_at(file: _File) -> int:
    return file.stamp[0] if file.stamp else 0
