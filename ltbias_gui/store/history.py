"""Earlier versions of each profile, thinned as they age."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ltbias_gui import log, profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes, write_atomic
from ltbias_gui.profile import Profile

_ALWAYS_KEPT = 20
_HOUR, _DAY, _WEEK, _MONTH = 3600, 86_400, 7 * 86_400, 30 * 86_400
_ONE_PER = ((_HOUR, 300), (_DAY, _HOUR), (_MONTH, _DAY), (6 * _MONTH, _WEEK))
"""Up to each age, one version is kept for each span of this many seconds; then one a month."""


class Version(NamedTuple):
    path: Path
    time: float

    @property
    def name(self) -> str:
        try:
            return self.path.with_suffix(".name").read_text("utf-8", "replace").strip()
        except OSError:
            return ""

    @property
    def from_outside(self) -> bool:
        """Whether it was found in the profile's file, put there by hand or by a sync tool."""
        return self.path.with_suffix(".found").exists()

    def rename(self, name: str) -> None:
        write_atomic(self.path.with_suffix(".name"), name.encode(errors="replace"))

    def load(self) -> Profile:
        return profile_json.loads(read_bytes(self.path), str(self.path))

    def holds(self, content: bytes) -> bool:
        try:
            return self.path.read_bytes() == content
        except OSError:
            return False


class History:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def profile_keys(self) -> list[str]:
        return [path.name for path in self._folder.glob("*")]

    def versions(self, key: str) -> list[Version]:
        """Newest first."""
        try:
            paths = list((self._folder / key).glob("*.json"))
        except OSError:
            return []
        found = (Version(path, int(path.stem) / 1e6) for path in paths if path.stem.isdecimal())
        return sorted(found, key=lambda version: -version.time)

    def latest(self, key: str) -> Version | None:
        return next(iter(self.versions(key)), None)

    def readable(self, key: str) -> Iterator[Profile]:
        """Newest first."""
        for version in self.versions(key):
            with suppress(LtbiasError):
                yield version.load()

    def latest_readable(self, key: str) -> Profile | None:
        return next(self.readable(key), None)

    def keep(self, key: str, content: bytes) -> None:
        """Make sure that `content`, which is about to be replaced, is the newest version."""
        latest = self.latest(key)
        if not latest or not latest.holds(content):
            path = self._next_path(key, time.time())
            write_atomic(path, content)
            with suppress(OSError):
                path.with_suffix(".found").touch()

    def record(self, key: str, content: bytes, now: float | None = None) -> None:
        """A version that can't be kept must not fail the save that has already succeeded."""
        now = time.time() if now is None else now
        try:
            write_atomic(self._next_path(key, now), content, sync=False)
            self._thin(key, now)
        except (LtbiasError, OSError) as error:
            log.warn(f"A version was not kept: {error}")

    def amend(self, key: str, content: bytes) -> None:
        """For a save that is no new version, such as that of the last export."""
        latest = self.latest(key)
        if latest and not latest.from_outside:
            with suppress(LtbiasError):
                write_atomic(latest.path, content, sync=False)
        else:
            self.record(key, content)

    def _next_path(self, key: str, now: float) -> Path:
        """It sorts after all the others, even if the clock has been set back."""
        latest = self.latest(key)
        moment = max(round(now * 1e6), int(latest.path.stem) + 1 if latest else 0)
        return self._folder / key / f"{moment}.json"

    def _thin(self, key: str, now: float) -> None:
        spans = set()
        for version in self.versions(key)[_ALWAYS_KEPT:]:
            span = next((span for age, span in _ONE_PER if now - version.time < age), _MONTH)
            if (span, version.time // span) in spans and not (version.name or version.from_outside):
                version.path.unlink()
            spans.add((span, version.time // span))
