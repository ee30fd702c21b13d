"""Starter packs: short lists to begin a profile with. Their lines are in data/packs.toml."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import DATA
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.patterns import expand

_PERSONA = "{persona}"


@dataclass(frozen=True, slots=True)
class Pack:
    id: str
    title: str
    description: str
    needs_persona: bool = False
    recommended: bool = False
    """Safe to tick for a new user, whatever their taste."""


@cache
def _tables() -> dict[str, dict[str, Any]]:
    import tomllib

    tables = tomllib.loads((DATA / "packs.toml").read_text("utf-8"))["pack"]
    return {table["id"]: table for table in tables}


def packs() -> tuple[Pack, ...]:
    return tuple(
        Pack(**{key: value for key, value in table.items() if key != "group"})
        for table in _tables().values()
    )


def pack_lines(id: str, persona: str = "") -> dict[str, tuple[Entry, ...]]:
    """New entries, by the line or pattern that they come from."""
    if id not in _tables():
        raise LtbiasError(f"There is no pack called “{id}”. The packs are {', '.join(_tables())}.")
    return {
        line: tuple(
            Entry(
                text,
                float(group["bias"]),
                Mode(group.get("mode", Mode.WORD)),
                inflect=group.get("inflect", False),
                tags=(id,),
            )
            for text in ([_name(persona)] if line == _PERSONA else expand(line))
        )
        for group in _tables()[id]["group"]
        for line in group["lines"]
    }


def pack_entries(id: str, persona: str = "") -> tuple[Entry, ...]:
    """New entries, tagged with the pack's id."""
    return tuple(entry for entries in pack_lines(id, persona).values() for entry in entries)


def persona_extras(persona: str) -> tuple[tuple[str, str], ...]:
    """What a bias can't do, as a title and a text to paste into SillyTavern."""
    import json

    name = _name(persona)
    return (
        (
            "Stopping string (Advanced Formatting, Custom Stopping Strings)",
            json.dumps([f"\n{name}:"], ensure_ascii=False),
        ),
        (
            "Prompt text (system prompt or Author's Note)",
            f"The user alone decides what {name} says, does, thinks and feels. Write only for the "
            f"other characters and the world around them, and end your reply when it is {name}'s "
            "turn to speak or act.",
        ),
    )


def _name(persona: str) -> str:
    if name := " ".join(persona.split()):
        return name
    raise LtbiasError(
        "“Don't speak for me” needs the name of your persona, the character you play."
    )
