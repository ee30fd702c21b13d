"""Run the relay for a profile, and remember how the user has set it up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library import worker
from ltbias_gui.library.delivery.first_use import note_use
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Profile
from ltbias_gui.relay.events import Report
from ltbias_gui.relay.options import DEFAULT_PORT, Options
from ltbias_gui.servers.address import parse_address

Running = tuple[str, Callable[[], None]]
"""The relay's address, and what to call when the profile has changed, to plan ahead."""


@contextmanager
def running(
    workspace: Workspace, read: Callable[[], Profile], options: Options, report: Report
) -> Iterator[Running]:
    """Serve in the background. `read` gives the profile at each message."""
    with _service(workspace, read, options, report) as (address, plan_ahead):
        _announce(workspace.library, address, True)
        try:
            yield address, plan_ahead
        finally:
            _announce(workspace.library, address, None)


@contextmanager
def temporary(workspace: Workspace, profile: Profile, url: str) -> Iterator[str]:
    """A relay on a free port for one job, which must leave the workspace to it meanwhile."""
    options = replace(remembered(workspace.library, url), port=0)
    with _service(workspace, lambda: profile, options, lambda event: None) as (address, _):
        yield address


def command(profile: Profile, options: Options) -> list[str]:
    """What starts the window's relay, which reports its events as lines of JSON."""
    flags = [f"--server={options.server}", f"--port={options.port}", "--for-window"]
    flags += (f"--allow-origin={origin}" for origin in options.origins)
    if options.accept_cost:
        flags += "--accept-cost", f"--max-rewinds={options.max_rewinds}"
    return worker.own_command("relay", *flags, "--", profile.key)


def addresses(library: Library) -> list[str]:
    """Where relays are running. The link adds nothing to a message that goes to one."""
    return list(library.settings.get("relays", dict[str, bool]()))


def stored(library: Library, key: str) -> Profile:
    """That profile and never another, whatever happens to its file."""
    if profile := library.profiles.get(key):
        note_use(library, profile)
        return profile
    raise LtbiasError(f"The file of “{library.name_of(key)}” is gone.")


def remembered(library: Library, server: str = "") -> Options:
    """The window's options. A cap on paid rewinds holds for the address that it was set for."""
    settings = library.settings
    server = server or settings.get("relay_server", "")
    cap = settings.get("relay_paid", dict[str, int]()).get(_origin(server)) if server else None
    origins = tuple(map(str, settings.get("relay_origins", list[str]())))
    port = settings.get("relay_port", DEFAULT_PORT)
    accepted = isinstance(cap, int) and cap > 0
    return Options(server, port, origins, cap if accepted else None, accepted)


def remember(library: Library, options: Options) -> None:
    cap = options.most_rewinds if options.paid else 0
    library.settings.add("relay_paid", {_origin(options.server): cap or None})
    library.settings.set(
        relay_server=options.server, relay_port=options.port, relay_origins=list(options.origins)
    )


def _origin(server: str) -> str:
    return parse_address(server).origin


def _service(
    workspace: Workspace, read: Callable[[], Profile], options: Options, report: Report
) -> AbstractContextManager[Running]:
    from ltbias_gui.library.delivery import relay_service  # noqa: PLC0415 (the seam to aiohttp)

    return relay_service.running(workspace, read, options, report)


def _announce(library: Library, address: str, running: bool | None) -> None:
    with suppress(LtbiasError):  # the relay works without, since it applies nothing twice
        library.settings.add("relays", {_origin(address): running})
        library.on_change()
