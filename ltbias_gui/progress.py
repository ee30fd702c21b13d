"""How slow work says where it is.

There is no cancel flag: the window runs slow work in a process of its own and ends that process.
"""

from __future__ import annotations

from collections.abc import Callable

Progress = Callable[[float | None, str], None]
"""Takes the share that is done (None if unknown) and a few words on the current step."""


def quiet(done: float | None, step: str) -> None:
    """The `Progress` for callers that don't watch."""
