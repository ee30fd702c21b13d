"""Try a profile on the user's own server."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ltbias_gui import servers
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import Profile
from ltbias_gui.servers import keys
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.text import english


class Address(NamedTuple):
    url: str
    key: str = ""
    """Empty to use the environment's or the keyring's."""
    model: str = ""
    as_profiled: bool = True
    """Send what the profile's destination would. Otherwise, plan for the server that answers."""

    def __repr__(self) -> str:
        return "Address(…)"  # keeps the key out of logs

    @property
    def secret(self) -> str:
        return self.key or keys.load_key(self.url)


class Dial(NamedTuple):
    distribution: servers.Distribution
    owners: dict[int, tuple[str, ...]]
    """By index of a listed token: the keys of the entries that bias it."""


def diagnose(workspace: Workspace, profile: Profile, address: Address) -> servers.Diagnosis:
    plan = _plan(workspace, profile, address)
    return servers.diagnose(
        address.url, plan, key=address.secret, model=address.model, progress=workspace.progress
    )


def compare(
    workspace: Workspace, profile: Profile, address: Address, prompts: Sequence[str], rounds: int
) -> servers.Comparison:
    return servers.compare(
        address.url,
        _plan(workspace, profile, address),
        prompts=prompts or servers.PROMPTS,
        rounds=rounds,
        inflections=english.inflections,
        key=address.secret,
        model=address.model,
        progress=workspace.progress,
    )


def dial(workspace: Workspace, profile: Profile, address: Address, text: str) -> Dial:
    plan = workspace.plan(profile)
    workspace.progress(None, "Asking the model")
    found = servers.next_tokens(
        address.url, text, plan.vocabulary, key=address.secret, model=address.model
    )
    owners = {
        index: tuple(p.entry.key for p in plan.entries if listed.token in p.tokens)
        for index, listed in enumerate(found.tokens)
        if listed.token in plan.biases
    }
    return Dial(found, owners)


def remember_key(workspace: Workspace, address: Address) -> None:
    keys.save_key(address.url, address.key)


def _plan(workspace: Workspace, profile: Profile, address: Address) -> Plan:
    if address.as_profiled and destination_of(profile).needs_plan:
        return workspace.plan(profile)
    try:
        abilities = servers.connect(address.url, address.secret, address.model).abilities
    except ServerError:  # the job itself reports this
        return workspace.plan(profile)
    return workspace.plan(profile, abilities if abilities.takes_ids else None)
