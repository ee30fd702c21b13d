"""Keeping the profiles' server and model in step with what the linked SillyTavern plays."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.link import connections
from ltbias_gui.profile import Profile
from ltbias_gui.vocab import name_key


class Played(NamedTuple):
    connection: str
    """As in `connections`."""
    model: str
    """Empty if it isn't known."""
    profile: str = ""
    """The key of the profile that the last message used, if that is where this comes from."""


def followers(library: Library, played: Played) -> list[Profile]:
    """The profiles that change, as they would then be.

    While all of them are for one model, they follow SillyTavern to another. Someone who keeps
    profiles for several models wants each to stay with its own, so then only the server follows.
    """
    listed = library.profiles.listing().profiles
    profiles = [each for each in listed if destination_of(each).in_sillytavern]
    has_one_model = len({name_key(each.model) for each in listed}) == 1
    found = library.identify(played.model)
    is_known = bool(played.model) and (found.vocabulary is not None or not found.takes_bias)
    changed = []
    for profile in profiles:
        is_named = bool(played.model) and name_key(profile.model) == name_key(played.model)
        after = profile
        if is_known and not is_named:
            if profile.tokenizer or (profile.model and not has_one_model):
                continue
            after = for_model(profile, played.model)
        elif not (is_named or has_one_model or profile.key == played.profile):
            continue
        if destination := connections.destinations(destination_of(profile)).get(played.connection):
            after = replace(after, destination=destination.id)
        if after != profile:
            changed.append(after)
    return changed
