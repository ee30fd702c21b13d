"""Earlier versions of each profile, thinned as they age."""

from __future__ import annotations

import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ltbias_gui import profile_json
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

    def load(self) -> Profile:
        return profile_json.loads(read_bytes(self.path), str(self.path))


class History:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def versions(self, key: str) -> list[Version]:
        """Newest first."""
        paths = (path for path in (self._folder / key).glob("*.json") if path.stem.isdecimal())
        found = (Version(path, int(path.stem) / 1e6) for path in paths)
        return sorted(found, key=lambda version: -version.time)

    def latest_readable(self, key: str) -> Profile | None:
        for version in self.versions(key):
            with suppress(LtbiasError):
                return version.load()
        return None

    def record(self, key: str, content: bytes, now: float | None = None) -> None:
        """A version that can't be kept must not fail the save that has already succeeded."""
        now = time.time() if now is None else now
        with suppress(LtbiasError, OSError):
            paths = (self._folder / key / f"{tick}.json" for tick in count(round(now * 1e6)))
            write_atomic(next(path for path in paths if not path.exists()), content, sync=False)
            spans = set()
            for version in self.versions(key)[_ALWAYS_KEPT:]:
                span = next((span for age, span in _ONE_PER if now - version.time < age), _MONTH)
                if (span, version.time // span) in spans:
                    version.path.unlink()
                spans.add((span, version.time // span))
