"""The ways in which a profile can reach a destination, and how many entries work by each."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend, through_relay
from ltbias_gui.formats.write.losses import Loss, plan_losses, worst_first
from ltbias_gui.library import exporting
from ltbias_gui.library.exporting import Prepared, Request
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.result import Status
from ltbias_gui.profile import Profile

PROMPT_TEXT = DESTINATIONS["authors-note"]


class Way(Enum):
    LINK = auto()
    RELAY = auto()
    FILE = auto()
    PROMPT = auto()
    """In place of a file, where the server takes no bias."""


class Outcome(NamedTuple):
    working: int
    total: int
    losses: tuple[Loss, ...]


class Comparison(NamedTuple):
    outcomes: dict[Way, Outcome]
    prepared: Prepared | None
    """The file or the prompt text."""
    refusal: str
    """Why that could not be made."""


def ways_to(destination: Destination) -> list[Way]:
    if destination.frontend is Frontend.RELAY:
        return [Way.RELAY]
    ways = []
    if destination.in_sillytavern and destination.needs_plan:
        ways.append(Way.LINK)
    if destination.reaches_relay:
        ways.append(Way.RELAY)
    return [*ways, Way.PROMPT if destination.ignores_bias else Way.FILE]


def likely_way(profile: Profile, destination: Destination) -> Way:
    """Whoever has exported a file before most likely wants another."""
    ways = ways_to(destination)
    server = destination.server
    if destination.ignores_bias and Way.RELAY in ways and not (server and server.paid):
        return Way.RELAY
    return Way.LINK if Way.LINK in ways and not profile.last_export else ways[-1]


def compare(workspace: Workspace, profile: Profile, request: Request) -> Comparison:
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
            made = prepared.export
            outcomes[ways[-1]] = Outcome(made.working, made.total, made.losses)
    if Way.LINK in ways and not destination.ignores_bias:
        outcomes[Way.LINK] = _outcome(workspace, profile, destination)
    if Way.RELAY in ways:
        outcomes[Way.RELAY] = _outcome(workspace, profile, through_relay(destination))
    return Comparison(outcomes, prepared, refusal)


def _outcome(workspace: Workspace, profile: Profile, destination: Destination) -> Outcome:
    plan = workspace.plan(replace(profile, destination=destination.id))
    working = sum(planned.status is Status.WORKS for planned in plan.entries)
    return Outcome(working, len(plan.entries), worst_first(plan_losses(plan)))
