"""Linking to SillyTavern, and keeping the link's data file in step with the profiles."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from ltbias_gui import __version__
from ltbias_gui.backends import Abilities, plain_number
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend
from ltbias_gui.formats.write.prompt import prompt_text
from ltbias_gui.library import tokenizer_match
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.delivery.first_use import note_use
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.link import connections, handover, installation, names
from ltbias_gui.link.data import FORMAT, Additions, LinkedProfile, LinkFile
from ltbias_gui.link.folder import TavernSetup, read_setup, user_folder
from ltbias_gui.mining import packs
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import DEFAULT_DESTINATION, Profile
from ltbias_gui.servers.address import parse_address
from ltbias_gui.store.locking import locked
from ltbias_gui.text.words import visible
from ltbias_gui.vocab import name_key, probe

RELOAD = "Reload SillyTavern's page once. From then on, every edit counts from the next message."
_PROBE = f" {probe.TEXTS[0]} {probe.TEXTS[1]}"
"""It is sent after a word, so that a start token or a dummy space can't touch its ids."""


class Link(msgspec.Struct, frozen=True):
    """One of the setting "links", by SillyTavern user folder."""

    profiles: list[str] = msgspec.field(default_factory=list)
    """Their keys. Empty for all, future ones too."""
    made_folders: list[str] = msgspec.field(default_factory=list)


class LinkReport(NamedTuple):
    folder: Path
    profiles: list[str]
    """Their names."""
    warnings: list[str]
    failure: str = ""


def links(library: Library) -> dict[Path, Link]:
    found = {}
    for folder, stored in library.settings.get("links", dict[str, object]()).items():
        with suppress(msgspec.ValidationError):
            found[Path(folder)] = msgspec.convert(stored, Link)
    return found


def folder(library: Library) -> Path | None:
    """The linked user folder; of several, the first."""
    return next(iter(links(library)), None)


def set_up(workspace: Workspace, path: Path) -> TavernSetup:
    """For the first start: link all profiles to come, and tell what the first should be like."""
    return read_setup(link(workspace, path).folder)


def destination_for(setup: TavernSetup) -> Destination | None:
    """None if the link doesn't serve the API that SillyTavern is set to."""
    return connections.destinations(DESTINATIONS[DEFAULT_DESTINATION]).get(setup.connection)


def sparing_cast(profile: Profile, setup: TavernSetup) -> Profile:
    """With the user's characters protected, and without the entries that name one."""
    persona = () if profile.persona or setup.persona in ("", "User") else (setup.persona,)
    cast = tuple(name for name in (*setup.cast, *persona) if name != profile.persona)
    words = {word for name in cast for word in (name, *name.split()) if word.istitle()}
    entries = tuple(e for e in profile.entries if e.text not in words or e.text == profile.persona)
    return replace(profile, entries=entries, protected=(*profile.protected, *cast))


def choose(library: Library, user: Path, keys: list[str]) -> None:
    """Which profiles the link carries from its next refresh on; none means all."""
    chosen = msgspec.structs.replace(links(library).get(user, Link()), profiles=keys)
    library.settings.add("links", {str(user): chosen})


def link(workspace: Workspace, path: Path, profiles: Sequence[Profile] = ()) -> LinkReport:
    """Install the extension for these profiles, or for all."""
    library, user = workspace.library, user_folder(path)
    earlier = links(library).get(user)
    made = earlier.made_folders if earlier else installation.missing_folders(user)
    new = Link([profile.key for profile in profiles], made)
    with locked(_lock_folder(library)):
        library.settings.add("links", {str(user): new})
        try:
            report = _write(workspace, user, new)
        except LtbiasError:
            library.settings.add("links", {str(user): earlier})
            if not earlier:
                with suppress(LtbiasError):
                    installation.remove(user, made)
            raise
    _remember(library, read_setup(user))
    return report


def unlink(library: Library, path: Path) -> Path:
    """Returns the user folder. That may be gone by now, or linked by another ltbias."""
    known = links(library)
    inside = [user for user in known if user.is_relative_to(path.resolve())]
    user = inside[0] if len(inside) == 1 else user_folder(path)
    if user not in known and not installation.is_installed(user):
        raise LtbiasError(f"{user} is not linked.")
    with locked(_lock_folder(library)):
        installation.remove(user, known.get(user, Link()).made_folders)
        library.settings.add("links", {str(user): None})
    return user


def refresh(workspace: Workspace) -> list[LinkReport]:
    """Bring every link up to date. A failure is reported, since the edit itself is safe."""
    library, reports = workspace.library, []
    for user in links(library):
        try:
            with locked(_lock_folder(library)):
                if current := links(library).get(user):
                    if not installation.is_installed(user):
                        raise LtbiasError(f"The extension is gone from {user}. Link again.")
                    reports.append(_write(workspace, user, current))
        except LtbiasError as error:
            failure = f"Your profiles are saved, but SillyTavern's link is not up to date. {error}"
            reports.append(LinkReport(user, [], [], failure))
    return reports


def follow_edits(workspace: Workspace) -> None:
    """For commands: refresh after each stored edit. The window does that in the background."""

    def changed() -> None:
        for report in refresh(workspace):
            if report.failure:
                workspace.library.announce(report.failure)

    workspace.library.on_change = changed


def carried(link: Link, profiles: Sequence[Profile]) -> list[Profile]:
    """The profiles of a link, in the order of their claim to a model.

    A chosen one brings those that share its list. One that others include comes after those.
    """
    by_key = {profile.key: profile for profile in profiles}
    chosen = [by_key[key] for key in link.profiles if key in by_key]
    lists = {profile.shared_list for profile in chosen if profile.shared_list}
    if link.profiles:
        return chosen + [p for p in profiles if p.shared_list in lists and p not in chosen]
    included = {key for profile in profiles for key in profile.includes}
    return sorted(profiles, key=lambda p: (not _is_for_chatting(p), p.key in included))


def used_for(library: Library, profile: Profile, profiles: Sequence[Profile]) -> Profile | None:
    """What SillyTavern takes for this profile's model and characters; None if it is left out."""
    for link in links(library).values():
        offered = carried(link, profiles)
        if any(each.key == profile.key for each in offered):
            wanted = name_key(profile.model), profile.characters
            return next((p for p in offered if (name_key(p.model), p.characters) == wanted), None)
    return None


def _is_for_chatting(profile: Profile) -> bool:
    destination = destination_of(profile)
    return destination.in_sillytavern or destination.frontend is Frontend.RELAY


def _lock_folder(library: Library) -> Path:
    """Not the profiles' lock, since planning must not hold up an edit."""
    return library.home.cache / "link"


def _remember(library: Library, setup: TavernSetup) -> None:
    """Fill in what other dialogs would ask for, unless the user has."""
    found: dict[str, object] = {"chats": [str(setup.folder)]}
    relay_ports = (relaying.remembered(library).port, *_relay_ports(library))
    with suppress(LtbiasError):
        address = parse_address(setup.address)
        if not any(address.origin.endswith(f":{port}") for port in relay_ports):
            found |= dict.fromkeys(("server", "relay_server"), address.origin + address.path)
    unset = {name: v for name, v in found.items() if not library.settings.get(name, type(v)())}
    library.settings.set(**unset)


def _relay_ports(library: Library) -> list[int]:
    return [urlsplit(address).port or 0 for address in relaying.addresses(library)]


def _write(workspace: Workspace, user: Path, link: Link) -> LinkReport:
    library = workspace.library
    # Bans first: one that is stored by now is sure to be in the profiles that are read next.
    stored_bans = [path for path, ban in handover.bans(user).items() if ban.stored]
    stored, listing = installation.read(user), library.profiles.listing()
    before = {each.key: each for each in stored.profiles} if stored else {}
    profiles = []
    for profile in carried(link, listing.profiles):
        any_model = bool(link.profiles) or _is_for_chatting(profile)
        digest = _digest(library, profile, any_model)
        if profile.key in before and before[profile.key].digest == digest:
            profiles.append(before[profile.key])
        else:
            workspace.progress(None, f"Planning “{profile.name}”")
            profiles.append(_planned(workspace, profile, digest, any_model))
            note_use(library, profile)
    for bad in listing.unreadable:
        if last := before.get(bad.key):
            warning = f"“{last.name}” can't be read, so its last good version is used."
            profiles.append(msgspec.structs.replace(last, digest="", warnings=[warning]))
    taught = library.settings.get("taught", dict[str, str]())
    installation.write(
        user,
        LinkFile(
            format=FORMAT,
            profiles=profiles,
            probe=f"A{_PROBE}",
            tokenizing=connections.TOKENIZING,
            behind_custom=connections.BEHIND_CUSTOM,
            takes_stop=connections.TAKES_STOP,
            relay_ports=_relay_ports(library),
            names=names.for_script(library.vocabularies, taught),
        ),
    )
    for path in stored_bans:
        with suppress(OSError):
            path.unlink()
    warnings = [warning for each in profiles for warning in each.warnings]
    return LinkReport(user, [each.name for each in profiles], warnings)


def _prompt(profile: Profile) -> str:
    text = prompt_text(entry for entry in profile.entries if entry.enabled and entry.bias)[0]
    return f"{text} {packs.persona_prompt(profile.persona)}".strip() if profile.persona else text


def _digest(library: Library, profile: Profile, any_model: bool) -> str:
    target = library.target(profile)
    inputs = (
        __version__,
        replace(library.resolved(profile), last_export=None),
        library.missing_includes(profile),
        target,
        [
            library.vocabularies.available(k or "")
            for k in (target.vocabulary, target.model.vocabulary)
        ],
        any_model,
    )
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


def _planned(workspace: Workspace, profile: Profile, digest: str, any_model: bool) -> LinkedProfile:
    library = workspace.library
    plans: dict[Abilities, Plan] = {}
    additions: dict[Additions, int] = {}
    plan_for = {}
    for connection, destination in connections.destinations(destination_of(profile)).items():
        if destination.ignores_bias:
            continue
        if destination.abilities not in plans:
            plans[destination.abilities] = workspace.plan(profile, destination.abilities)
        plan = plans[destination.abilities]
        added = Additions(
            ids=tuple((token, plain_number(bias)) for token, bias in plan.biases.items()),
            strings=plan.strings,
            field=connections.strings_field(connection, destination),
            max_ids=plan.abilities.max_ids,
            max_strings=plan.abilities.max_strings,
        )
        plan_for[connection] = additions.setdefault(added, len(additions))
    fullest = max(plans.values(), key=lambda plan: len(plan.biases))
    verdict = tokenizer_match.judge(library, library.target(profile), fullest)
    vocabulary = fullest.vocabulary
    tokens = {token for plan in plans.values() for token in plan.biases}
    return LinkedProfile(
        key=profile.key,
        name=profile.name,
        digest=digest,
        model=name_key(profile.model),
        any_model=any_model,
        characters=profile.characters,
        tokenizer=names.tokenizer_id(library.vocabularies, vocabulary.key) if vocabulary else "",
        tokenizer_label=vocabulary.label if vocabulary else "",
        probe=vocabulary.encode(_PROBE) if vocabulary else [],
        fits_model=verdict.match is not tokenizer_match.TokenizerMatch.MISMATCH,
        plans=list(additions),
        pieces={t: visible(vocabulary.piece(t)) for t in sorted(tokens)} if vocabulary else {},
        plan_for=plan_for,
        prompt=_prompt(fullest.profile),
        stop=packs.persona_stop(profile.persona) if profile.persona else "",
        warnings=library.missing_includes(profile),
    )
