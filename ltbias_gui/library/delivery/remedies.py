"""The edits with which the user answers something that the model wrote."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ltbias_gui.library.delivery.activity import Sighting
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import editing
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import DEFAULT_BIAS, Entry, Profile, bias_label
from ltbias_gui.text import patterns, typed

_MILDER = (DEFAULT_BIAS, -2.0, -1.0)


class Remedy(NamedTuple):
    label: str
    change: Callable[[Profile], Profile]


class Remedies(NamedTuple):
    """Each is None where it makes no sense, or has been done."""

    cover: Remedy | None = None
    """The replacement is the same phrase with one word changed, and the entry can take it in."""
    ban: Remedy | None = None
    soften: Remedy | None = None
    switch_off: Remedy | None = None


def remedies(library: Library, profile: Profile, sighting: Sighting) -> Remedies:
    entries, caught = library.resolved(profile).entries, sighting.caught
    instead = caught.instead if caught else ""
    ban = _ban(instead, entries) if any(map(str.isalpha, instead)) else None
    key = caught.key if caught else ""
    entry = next((each for each in entries if each.key == key), None) or next(
        (each for each in entries if each.text == sighting.entry), None
    )
    if entry is None or not entry.enabled:
        return Remedies(ban=ban)

    def changing(label: str, **fields: object) -> Remedy:
        fix = Fix(label, changes={entry.key: fields})
        return Remedy(label, lambda now: fix.apply(now, library.inheritance(now).entries))

    title = patterns.title(entry.text)
    milder = next((bias for bias in _MILDER if bias > entry.bias), None)
    return Remedies(
        None,
        ban,
        changing(f"Soften “{title}” to {bias_label(milder)}", bias=milder) if milder else None,
        changing(f"Switch off “{title}”", enabled=False),
    )


def _ban(text: str, listed: tuple[Entry, ...]) -> Remedy | None:
    new = typed.of_prose(text)
    if any(e.identity == new.identity and e.enabled and e.bias <= new.bias for e in listed):
        return None
    return Remedy(f"Ban “{new.text}”", partial(editing.listing, entries=[new], weighted=[new]))
