"""What a writer is given, what it hands back, and the small shapes that writers share."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ltbias_gui.formats.destinations import Destination
from ltbias_gui.profile import Entry, Profile

if TYPE_CHECKING:
    from ltbias_gui.formats.write.preset import Preset
    from ltbias_gui.plan.result import Plan


@dataclass(frozen=True)
class Extra:
    """More text to copy: a second paste box, a code snippet, or prompt text."""

    title: str
    text: str


@dataclass(frozen=True)
class Export:
    text: str
    """For the screen and the clipboard."""
    content: bytes
    """For the file."""
    file_name: str
    steps: tuple[str, ...]
    notes: tuple[str, ...]
    losses: tuple[str, ...]
    extras: tuple[Extra, ...]


@dataclass(frozen=True)
class Job:
    destination: Destination
    profile: Profile
    name: str
    """The file's name without its suffix, which is also the preset's name."""
    preset: Preset | None
    """The user's own preset to merge into."""

    @property
    def active(self) -> list[Entry]:
        return [entry for entry in self.profile.entries if entry.enabled and entry.bias]


@dataclass(frozen=True)
class Draft:
    """A format's own part of an export. `write` adds what all formats have in common."""

    text: str
    steps: tuple[str, ...]
    notes: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    extras: tuple[Extra, ...] = ()
    encoding: str = "utf-8"


def plain_number(value: float) -> float:
    """-5 rather than -5.0, since some APIs take integers only."""
    return int(value) if value == int(value) else value


def id_map(plan: Plan) -> dict[str, float]:
    return {str(token): plain_number(bias) for token, bias in plan.biases.items()}


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def rows_json(rows: Iterable[object], margin: str = "") -> str:
    """A JSON list with one row a line, which reads better than one number a line."""
    lines = ",".join(f"\n{margin}  {json.dumps(row, ensure_ascii=False)}" for row in rows)
    return f"[{lines}\n{margin}]" if lines else "[]"


def lists_json(lists: Mapping[str, Iterable[object]]) -> str:
    """A JSON object of lists, each laid out by `rows_json`."""
    fields = ",".join(f'\n  "{name}": {rows_json(rows, "  ")}' for name, rows in lists.items())
    return f"{{{fields}\n}}\n"
