"""Try a profile on the user's own server."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ltbias_gui.backends import BACKENDS, Abilities
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, with_server
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.problem import Action, Fix, Problem, Severity
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import Profile
from ltbias_gui.servers import comparison, diagnosis, keys, logprobs
from ltbias_gui.servers.checks import Diagnosis, Question
from ltbias_gui.servers.comparison import Comparison
from ltbias_gui.servers.dial import Distribution
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.marking import Text

if TYPE_CHECKING:
    from ltbias_gui.servers.server import Server


class Endpoint(NamedTuple):
    url: str
    key: str = ""
    """Empty to use the environment's or the keyring's."""
    model: str = ""

    def __repr__(self) -> str:
        return "Endpoint(…)"  # keeps the key out of logs

    @property
    def secret(self) -> str:
        return self.key or keys.load_key(self.url)


class ServerReport(NamedTuple):
    diagnosis: Diagnosis
    mismatch: Problem | None
    """Set if the server's tokenizer isn't the profile's, whatever the model's name says."""
    fix: Fix | None
    """The change of destination that would mend a failed check, if there is one."""


class Dial(NamedTuple):
    distribution: Distribution
    owners: dict[int, tuple[str, ...]]
    """By index of a listed token: the keys of the one-word entries that bias it. A phrase that only
    borrows the token is not the dial's to change."""


def diagnose(workspace: Workspace, profile: Profile, endpoint: Endpoint) -> ServerReport:
    """Send what the profile's destination would, so that one for another server fails."""
    workspace.vocabulary(profile)
    plan = _plan(workspace, profile, endpoint)
    found = diagnosis.diagnose(partial(_connect, profile, endpoint), plan, workspace.progress)
    wrong_tokenizer = found.passed(Question.TOKENIZER) is False
    mismatch = _mismatch(workspace, profile, endpoint) if wrong_tokenizer else None
    return ServerReport(found, mismatch, _other_destination(profile, found))


def compare(
    workspace: Workspace, profile: Profile, endpoint: Endpoint, prompts: Sequence[str], rounds: int
) -> Iterator[Text | Comparison]:
    """Each reply as it comes, then the result. A relay is started if that is the destination."""
    plan = _plan(workspace, profile, endpoint)
    if not plan.abilities.rewinds and not plan.strings:
        workspace.vocabulary(profile)
    workspace.progress(None, "Contacting the server")
    server, relay = _connect(profile, endpoint), None
    paid = plan.abilities.rewinds and server.why_paid(keyed=bool(endpoint.secret))
    if paid and not relaying.cap(workspace.library, endpoint.url):
        raise LtbiasError(
            f"{paid} Each rewind would be billed, so the relay would stop nothing. "
            "Accept that cost in the window's relay settings first."
        )
    with ExitStack() as stack:
        if plan.abilities.rewinds:
            from ltbias_gui.library.delivery.relay_service import temporary  # noqa: PLC0415 (heavy)

            url = stack.enter_context(temporary(workspace.library, profile, endpoint.url))
            relay = _connect(profile, Endpoint(url, endpoint.secret, server.model))
        yield from comparison.compare(
            server, plan, prompts, rounds, relay=relay, progress=workspace.progress
        )


def dial(workspace: Workspace, profile: Profile, endpoint: Endpoint, text: str) -> Dial:
    vocabulary, plan = workspace.vocabulary(profile), workspace.plan(profile)
    workspace.progress(None, "Asking the model")
    found = logprobs.next_tokens(_connect(profile, endpoint), text, vocabulary)
    words = [planned for planned in plan.entries if " " not in planned.entry.text.strip()]
    owners = {
        index: owning
        for index, listed in enumerate(found.tokens)
        if (owning := tuple(word.entry.key for word in words if listed.token in word.tokens))
    }
    return Dial(found, owners)


def remember_key(workspace: Workspace, endpoint: Endpoint) -> None:
    keys.save_key(endpoint.url, endpoint.key)


def for_server(profile: Profile, endpoint: Endpoint) -> Profile:
    """For a bare list, which has no destination: the profile with that server as one."""
    try:
        backend = _connect(profile, endpoint).backend
    except ServerError:  # the job itself reports this
        return profile
    usable = backend.abilities.takes_ids and backend.id in DESTINATIONS
    return replace(profile, destination=backend.id) if usable else profile


def _connect(profile: Profile, endpoint: Endpoint) -> Server:
    """A bias goes with the fields that the export gives it, also through a gateway."""
    from ltbias_gui.servers.server import connect  # noqa: PLC0415 (seam: the server client)

    server = connect(endpoint.url, endpoint.secret, endpoint.model, likely_model=profile.model)
    if (meant := destination_of(profile).server) and meant.bias_fields:
        server.backend = server.backend._replace(bias_fields=meant.bias_fields)
    return server


def _plan(workspace: Workspace, profile: Profile, endpoint: Endpoint) -> Plan:
    """A destination that takes no ids is given some, or there would be nothing to test."""
    destination = destination_of(profile)
    if not destination.for_play or not destination.needs_plan:
        profile = for_server(profile, endpoint)
    abilities = destination_of(profile).abilities
    return workspace.plan(
        profile, None if abilities.takes_ids or abilities.rewinds else Abilities()
    )


def _mismatch(workspace: Workspace, profile: Profile, endpoint: Endpoint) -> Problem:
    ours = workspace.vocabulary(profile)
    found = models.from_server(workspace, endpoint.url, endpoint.secret, endpoint.model)
    runs = f"Your server runs {found.name or 'a model'}, which"
    if found.vocabulary and found.vocabulary != ours.key:
        theirs = workspace.library.vocabularies.label(found.vocabulary)
        message = f"{runs} uses {theirs}, not {ours.label}."
        mended = for_model(profile, found.name or profile.model, found)
        settings = {"model": mended.model, "model_vocabulary": mended.model_vocabulary}
        fix = Fix(f"Use {theirs}", settings={**settings, "tokenizer": ""})
    else:
        message = f"{runs} doesn't use {ours.label}."
        fix = Fix("Identify the model…", action=Action.IDENTIFY)
    message = f"Wrong tokenizer. {message} Your ids would hit other words."
    return Problem("tokenizer-mismatch", Severity.ERROR, message, fix)


def _other_destination(profile: Profile, found: Diagnosis) -> Fix | None:
    if False not in (found.passed(Question.LONG_LIST), found.passed(Question.STRING_BANS)):
        return None
    backend = next(each for each in BACKENDS.values() if each.label == found.server)
    current = destination_of(profile)
    right = with_server(current.frontend, backend)
    if right is None or right.id == current.id:
        return None
    return Fix(f"Plan for {backend.label}", settings={"destination": right.id})
