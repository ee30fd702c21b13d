"""Every way in which one list goes out, to tell what an edit would cost on any of them."""

from __future__ import annotations

from collections.abc import Iterator

from ltbias_gui.backends import Abilities
from ltbias_gui.formats.destinations import DESTINATIONS
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import DEFAULT_DESTINATION, Profile
from ltbias_gui.store.shared_lists import Member, in_step


class Outlets:
    """For the profile and those linked with it: its destination, its last export, and the two
    kinds of server that the link may meet, which take ids with or without string bans."""

    def __init__(self, workspace: Workspace, profile: Profile) -> None:
        self._workspace = workspace
        self._profiles = [profile, *workspace.library.profiles.listing().linked_with(profile)]
        self._plans = list(self._planned(self._profiles))

    def missed_by(self, edited: Profile) -> set[str]:
        """The keys of the entries that have an id or a string now, and would go without it."""
        before, *others = self._profiles
        linked = in_step([*(Member(each, each) for each in others), Member(before, edited)])[:-1]
        plans = zip(self._plans, self._planned([edited, *linked]), strict=True)
        return {key for old, new in plans for key in _losers(old, new)}

    def _planned(self, profiles: list[Profile]) -> Iterator[Plan]:
        for profile in profiles:
            last = profile.last_export.destination if profile.last_export else ""
            names = (profile.destination, last, DEFAULT_DESTINATION)
            known = (DESTINATIONS[name].abilities for name in names if name in DESTINATIONS)
            for abilities in dict.fromkeys((*known, Abilities())):
                yield self._workspace.plan(profile, abilities)


def _losers(old: Plan, new: Plan) -> Iterator[str]:
    """A string is not lost while a part of it is still banned."""
    gone = set(old.strings) - set(new.strings)
    strings = {text for text in gone if not any(part in text for part in new.strings)}
    ids = {token for token, bias in old.biases.items() if abs(new.biases.get(token, 0)) < abs(bias)}
    for planned in old.entries:
        if not (ids.isdisjoint(planned.tokens) and strings.isdisjoint(planned.strings)):
            yield planned.entry.key
