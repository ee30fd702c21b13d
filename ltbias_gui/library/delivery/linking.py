"""Linking to SillyTavern, and keeping the link's data file in step with the profiles."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend
from ltbias_gui.library.delivery import link_plans, relaying
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.link import connections, handover, installation, names
from ltbias_gui.link.data import FORMAT, LinkFile
from ltbias_gui.link.folder import TavernSetup, read_addresses, read_setup, user_folder
from ltbias_gui.profile import DEFAULT_DESTINATION, Profile
from ltbias_gui.relay.options import DEFAULT_PORT
from ltbias_gui.servers.address import parse_address
from ltbias_gui.store.locking import locked
from ltbias_gui.vocab import name_key

RELOAD = "Reload SillyTavern's page once. From then on, every edit counts from the next message."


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
    for folder, stored in library.settings.get("links", dict[str, object]).items():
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


def saved_addresses(library: Library) -> list[str]:
    """The servers that the linked SillyTavern has saved by now, as they were typed."""
    return [address for user in links(library) for address in read_addresses(user)]


def carried(link: Link, profiles: Sequence[Profile]) -> list[Profile]:
    """The profiles of a link. A chosen one brings those that share its list."""
    chosen = [profile for profile in profiles if not link.profiles or profile.key in link.profiles]
    lists = {profile.shared_list for profile in chosen if profile.shared_list}
    return [p for p in profiles if p in chosen or p.shared_list in lists]


def used_for(library: Library, profile: Profile, profiles: Sequence[Profile]) -> Profile | None:
    """What SillyTavern takes for this profile's model and characters; None if it is left out."""
    for link in links(library).values():
        offered = _by_claim(library, link, profiles)
        if any(each.key == profile.key for each in offered):
            wanted = name_key(profile.model), profile.characters
            return next((p for p in offered if (name_key(p.model), p.characters) == wanted), None)
    return None


def _by_claim(library: Library, link: Link, profiles: Sequence[Profile]) -> list[Profile]:
    """The one edited last comes first. One that others include is only a part, and comes after."""
    offered = carried(link, profiles)
    included = {key for profile in offered for key in profile.includes}

    def claim(profile: Profile) -> tuple[bool, bool, float]:
        is_for_chatting = bool(link.profiles) or _is_for_chatting(profile)
        return is_for_chatting, profile.key not in included, _edited_at(library, profile)

    return sorted(offered, key=claim, reverse=True)


def _edited_at(library: Library, profile: Profile) -> float:
    """An export rewrites the file but is no edit, so the history tells, unless it is behind."""
    path, latest = library.profiles.path(profile.key), library.profiles.history.latest(profile.key)
    with suppress(OSError):
        if not (latest and latest.holds(path.read_bytes())):
            return path.stat().st_mtime
    return latest.time if latest else 0.0


def _is_for_chatting(profile: Profile) -> bool:
    destination = destination_of(profile)
    return destination.in_sillytavern or destination.frontend is Frontend.RELAY


def _lock_folder(library: Library) -> Path:
    """Not the profiles' lock, since planning must not hold up an edit."""
    return library.home.cache / "link"


def _remember(library: Library, setup: TavernSetup) -> None:
    """Fill in what other dialogs would ask for, unless the user has."""
    found: dict[str, object] = {"chats": [str(setup.folder)]}
    relay_ports = (DEFAULT_PORT, *relaying.contact(library).ports)
    with suppress(LtbiasError):
        address = parse_address(setup.address)
        if not any(address.origin.endswith(f":{port}") for port in relay_ports):
            found["server"] = address.origin + address.path
    unset = {name: v for name, v in found.items() if not library.settings.get(name, type(v))}
    library.settings.set(**unset)


def _write(workspace: Workspace, user: Path, link: Link) -> LinkReport:
    library = workspace.library
    # Bans first: one that is stored by now is sure to be in the profiles that are read next.
    stored_bans = [path for path, ban in handover.bans(user).items() if ban.stored]
    stored, listing = installation.read(user), library.profiles.listing()
    before = {each.key: each for each in stored.profiles} if stored else {}
    last_good = (library.profiles.last_good(bad.key) for bad in listing.unreadable)
    damaged = list(filter(None, last_good))
    profiles = []
    for profile in _by_claim(library, link, [*listing.profiles, *damaged]):
        any_model = bool(link.profiles) or _is_for_chatting(profile)
        linked = link_plans.linked_profile(workspace, profile, any_model, before.get(profile.key))
        warnings = library.missing_includes(profile)
        if profile in damaged:
            warnings.append(f"“{profile.name}” can't be read, so its last good version is used.")
        profiles.append(msgspec.structs.replace(linked, warnings=warnings))
    taught = library.settings.get("taught", dict[str, str])
    installation.write(
        user,
        LinkFile(
            format=FORMAT,
            profiles=profiles,
            probe=f"A{link_plans.PROBE}",
            tokenizing=connections.TOKENIZING,
            behind_custom=connections.BEHIND_CUSTOM,
            takes_stop=connections.TAKES_STOP,
            relay=msgspec.structs.asdict(relaying.contact(library)),
            names=names.for_script(library.vocabularies, taught),
        ),
    )
    for path in stored_bans:
        with suppress(OSError):
            path.unlink()
    warnings = [warning for each in profiles for warning in each.warnings]
    return LinkReport(user, [each.name for each in profiles], warnings)
