"""The edits with which the user answers something that the model wrote."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from ltbias_gui.library.delivery.activity import Sighting
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import editing
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import DEFAULT_BIAS, Entry, Profile, bias_label
from ltbias_gui.text import patterns, typed
from ltbias_gui.text.spellings import language_of
from ltbias_gui.text.widening import widened

_MILDER = (DEFAULT_BIAS, -2.0, -1.0)
_widened = lru_cache(256)(widened)


class Remedy(NamedTuple):
    label: str
    profile: str
    """The key of the one that it is for."""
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
    ban = _ban(instead, profile.key, entries) if any(map(str.isalpha, instead)) else None
    key = caught.key if caught else ""
    entry = next((each for each in entries if each.key == key), None) or next(
        (each for each in entries if each.text == sighting.entry), None
    )
    if entry is None or not entry.enabled:
        return Remedies(ban=ban)

    def changing(label: str, **fields: object) -> Remedy:
        fix = Fix(label, changes={entry.key: fields})
        return Remedy(
            label, profile.key, lambda now: fix.apply(now, library.inheritance(now).entries)
        )

    title = patterns.title(entry.text)
    milder = next((bias for bias in _MILDER if bias > entry.bias), None)
    wider = _widened(entry, instead, language_of([entry], profile.language)) if instead else None
    return Remedies(
        changing(f"Change it to “{wider.text}”", text=wider.text, mode=wider.mode)
        if wider
        else None,
        ban,
        changing(f"Soften “{title}” to {bias_label(milder)}", bias=milder) if milder else None,
        changing(f"Switch off “{title}”", enabled=False),
    )


def _ban(text: str, profile: str, listed: tuple[Entry, ...]) -> Remedy | None:
    new = typed.of_prose(text)
    if any(e.identity == new.identity and e.enabled and e.bias <= new.bias for e in listed):
        return None
    return Remedy(
        f"Ban “{new.text}”", profile, partial(editing.listing, entries=[new], weighted=[new])
    )
