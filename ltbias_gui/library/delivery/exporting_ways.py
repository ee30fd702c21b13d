"""The ways in which a profile can reach a destination, and how many entries work by each."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend, through_relay
from ltbias_gui.formats.write.losses import ExportOutcome, outcome_of_plan
from ltbias_gui.library.delivery import exporting
from ltbias_gui.library.delivery.exporting import ExportRequest, Prepared
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Profile

PROMPT_TEXT = DESTINATIONS["authors-note"]


class Way(Enum):
    LINK = auto()
    RELAY = auto()
    FILE = auto()
    PROMPT = auto()
    """In place of a file, where the server takes no bias."""


class WaysCompared(NamedTuple):
    outcomes: dict[Way, ExportOutcome]
    prepared: Prepared | None
    """The file or the prompt text."""
    refusal: str
    """Why that could not be made."""


def ways_to(destination: Destination) -> list[Way]:
    """The link uses the relay by itself, so that is a way of its own only for other frontends."""
    if destination.frontend is Frontend.RELAY:
        return [Way.RELAY]
    last = Way.PROMPT if destination.ignores_bias else Way.FILE
    if destination.in_sillytavern and destination.needs_plan:
        return [Way.LINK, last]
    return [Way.RELAY, last] if destination.reaches_relay else [last]


def likely_way(profile: Profile, destination: Destination) -> Way:
    """A file for whoever has exported one before; the relay where only it can stop the list."""
    ways = ways_to(destination)
    if profile.last_export and Way.FILE in ways:
        return Way.FILE
    has_phrases = any(entry.enabled and " " in entry.text.strip() for entry in profile.entries)
    needs_relay = destination.ignores_bias or (has_phrases and not destination.abilities.strings)
    if Way.LINK in ways or (needs_relay and _relay_is_free(destination)):
        return ways[0]
    return ways[-1]


def _relay_is_free(destination: Destination) -> bool:
    return destination.reaches_relay and bool(destination.server and not destination.server.paid)


def compare(workspace: Workspace, profile: Profile, request: ExportRequest) -> WaysCompared:
    destination, outcomes = request.destination, {}
    ways = ways_to(destination)
    prepared, refusal = None, ""
    if Way.PROMPT in ways:
        request = replace(request, destination=PROMPT_TEXT, merge=None)
    if not request.destination.no_export:
        try:
            prepared = exporting.prepare(workspace, profile, request)
        except LtbiasError as error:
            refusal = str(error)
        else:
            outcomes[ways[-1]] = prepared.export.outcome
    if ways[0] in (Way.LINK, Way.RELAY):
        relayed = ways[0] is Way.RELAY or _relay_is_free(destination)
        target = through_relay(destination) if relayed else destination
        if not target.ignores_bias:
            plan = workspace.plan(replace(profile, destination=target.id))
            outcomes[ways[0]] = outcome_of_plan(plan)
    return WaysCompared(outcomes, prepared, refusal)
