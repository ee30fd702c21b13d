"""What a writer is given, what it hands back, and the helpers that writers share."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.backends import plain_number
from ltbias_gui.formats.destinations import Destination
from ltbias_gui.formats.write.losses import ExportOutcome, Loss
from ltbias_gui.formats.write.preset import Preset
from ltbias_gui.plan.listed_wordings import needs_context
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.text import patterns
from ltbias_gui.text.expressions import is_expression
from ltbias_gui.text.words import fold


class Extra(NamedTuple):
    """More text to copy: a second paste box or a code snippet."""

    title: str
    text: str


class Export(NamedTuple):
    text: str
    """For the screen and the clipboard."""
    content: bytes
    """For the file."""
    file_name: str
    summary: str
    """How many entries work, in a sentence."""
    outcome: ExportOutcome
    steps: tuple[str, ...]
    notes: tuple[str, ...]
    extras: tuple[Extra, ...]
    prompt: str
    """Prompt text for the entries that have no effect."""


class Job(NamedTuple):
    destination: Destination
    profile: Profile
    name: str
    """A name that no earlier export has had, for the preset."""
    file: Path
    """Where the export is saved, or else the name suggested for it."""
    preset: Preset | None
    """The user's own preset to merge into."""
    in_chats: Mapping[str, float]
    """By entry key: its uses per 10,000 words of the user's chats."""

    @property
    def active(self) -> list[Entry]:
        return [entry for entry in self.profile.entries if entry.enabled and entry.bias]


class ExportDraft(NamedTuple):
    """A format's own part of an export. `write` adds what all formats have in common."""

    text: str
    steps: tuple[str, ...]
    notes: tuple[str, ...] = ()
    losses: tuple[Loss, ...] = ()
    extras: tuple[Extra, ...] = ()
    encoding: str = "utf-8"


def literals(entry: Entry) -> tuple[str, ...]:
    """What stands for an entry where only plain text can go; nothing if `why_no_text` has a why."""
    if why_no_text(entry):
        return ()
    texts = patterns.parse(entry.text).literals if entry.mode is Mode.PATTERN else (entry.text,)
    return tuple(text for text in texts or () if not hits_spared(entry, text))


def hits_spared(entry: Entry, text: str) -> bool:
    return any(fold(text.strip()) in fold(spared) for spared in entry.spared)


def why_no_text(entry: Entry) -> str:
    if entry.mode is Mode.IDS:
        return "it is token ids, and only text can go here"
    is_open = entry.mode is Mode.PATTERN and patterns.parse(entry.text).literals is None
    if is_open or (entry.mode is Mode.CONTAINING and is_expression(entry.text)):
        return "it is a pattern with a gap or a regular expression, which can't go out as text"
    return Skip.NEEDS_CONTEXT if needs_context(entry) else ""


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
