"""Starter packs: short lists to begin a profile with. Their lines are in data/packs.toml."""

from __future__ import annotations

import json
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import DATA
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.macros import defused
from ltbias_gui.text.patterns import is_pattern

_PERSONA = "{persona}"


@dataclass(frozen=True, slots=True)
class Pack:
    id: str
    title: str
    description: str
    needs_persona: bool = False
    recommended: bool = False
    """Safe to choose for a new user, whatever their taste."""


@cache
def _tables() -> dict[str, dict[str, Any]]:
    tables = tomllib.loads((DATA / "packs.toml").read_text("utf-8"))["pack"]
    return {table["id"]: table for table in tables}


def packs() -> tuple[Pack, ...]:
    return tuple(
        Pack(
            table["id"],
            table["title"],
            table["description"],
            table.get("needs_persona", False),
            table.get("recommended", False),
        )
        for table in _tables().values()
    )


def pack_entries(id: str, persona: str = "") -> tuple[Entry, ...]:
    """New entries, with the pack's id as their tag and source."""
    if id not in _tables():
        raise LtbiasError(f"There is no pack called “{id}”. The packs are {', '.join(_tables())}.")
    return tuple(
        Entry(
            _name(persona) if line == _PERSONA else line,
            float(group["bias"]),
            Mode.PATTERN if is_pattern(line) else Mode(group.get("mode", Mode.WORD)),
            inflect=group.get("inflect", False),
            tags=(id,),
            source=id,
            narration_only=group.get("narration_only", False),
        )
        for group in _tables()[id]["group"]
        for line in group["lines"]
    )


@cache
def earlier_versions(id: str) -> tuple[tuple[Entry, ...], ...]:
    """The pack as each earlier release had it, oldest first. Empty if it has never changed."""
    versions = json.loads((DATA / "packs-earlier.json").read_bytes()).get(id, {})
    return tuple(
        tuple(replace(entry, tags=(id,), source=id) for entry in msgspec.convert(rows, list[Entry]))
        for rows in versions.values()
    )


def persona_stop(persona: str) -> str:
    """The stopping string that ends a reply where the model would begin the user's turn."""
    return f"\n{_name(persona)}:"


def persona_prompt(persona: str) -> str:
    name = _name(persona)
    return (
        f"The user alone decides what {name} says, does, thinks and feels. Write only for the "
        f"other characters and the world around them, and end your reply when it is {name}'s "
        "turn to speak or act."
    )


def persona_extras(persona: str) -> tuple[tuple[str, str], ...]:
    """What a bias can't do, as a title and a text to paste into SillyTavern."""
    return (
        (
            "Stopping string (Advanced Formatting, Custom Stopping Strings)",
            json.dumps([defused(persona_stop(persona))], ensure_ascii=False),
        ),
        ("Prompt text (system prompt or Author's Note)", defused(persona_prompt(persona))),
    )


def _name(persona: str) -> str:
    if name := " ".join(persona.split()):
        return name
    raise LtbiasError(
        "“Don't speak for me” needs the name of your persona, the character you play."
    )
