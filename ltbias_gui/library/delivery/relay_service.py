"""The relay at work: its server on a thread, with the user's jobs and their rules."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from urllib.parse import urlsplit

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.delivery.relay_jobs import UserJobs
from ltbias_gui.library.delivery.relay_rules import RulePlanner
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile
from ltbias_gui.relay.events import Listening, Report
from ltbias_gui.relay.options import DEFAULT_PORT, OWN_NAMES, Options, is_own
from ltbias_gui.relay.server import listen, serving
from ltbias_gui.relay.writing import Writer
from ltbias_gui.servers.address import parse_address

_RETRY_SECONDS = 3
"""How often to look for a local server that is not up yet."""


Running = tuple[str, Callable[[], None]]
"""The relay's address, and what to call when the profile has changed, to plan ahead."""


@contextmanager
def running(
    library: Library, options: Options, report: Report, read: Callable[[], Profile] | None = None
) -> Iterator[Running]:
    """Serve in the background: the link and the frontend of `by_hand`, or else `options.server`
    with the profile that `read` gives at each message."""
    earlier = library.settings.get("relay_link_port", int)
    address = ""
    try:
        with _service(library, options, report, read) as (address, plan_ahead):
            _announce(library, address, True, None if read else urlsplit(address).port)
            yield address, plan_ahead
    finally:
        if address:
            is_own = library.settings.get("relay_link_port", int) == urlsplit(address).port
            # Another may have served the link before this one took over.
            _announce(library, address, None, _if_taken(earlier) if is_own else None)


@contextmanager
def temporary(library: Library, profile: Profile, url: str) -> Iterator[str]:
    """A relay on a free port, for one job."""
    with _service(library, Options(url, 0), lambda event: None, lambda: profile) as (address, _):
        yield address


@contextmanager
def _service(
    library: Library, options: Options, report: Report, read: Callable[[], Profile] | None
) -> Iterator[Running]:
    if read:
        profile = read()
        jobs, planner = (
            UserJobs(library, options, profile.key),
            RulePlanner(library, lambda _: read()),
        )
        planner.last_read[profile.key] = profile
    else:
        _pin_profile(library)
        jobs, planner = (
            UserJobs(library, options),
            RulePlanner(library, partial(relaying.stored, library)),
        )
    writer = Writer(planner.rules, report)
    listener, listening = _listener(library, options)
    started: Future[None] = Future()
    # Windows' own kind of loop stops listening for good when a client resets a new connection.
    loop = asyncio.SelectorEventLoop()
    changed = asyncio.Event()

    async def serve() -> None:
        try:
            async with serving(listener, jobs, writer):
                report(listening)
                started.set_result(None)
                while True:
                    await planner.plan_again()
                    waiting = not await _prepare(jobs, writer)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), _RETRY_SECONDS if waiting else None)
                    changed.clear()
        except asyncio.CancelledError:
            await loop.shutdown_asyncgens()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    def plan_ahead() -> None:
        loop.call_soon_threadsafe(changed.set)

    task = loop.create_task(serve())
    thread = Thread(target=loop.run_until_complete, args=(task,), daemon=True)
    thread.start()
    try:
        started.result()
        yield listening.address, plan_ahead
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        planner.planning.shutdown()
        loop.close()
        listener.close()


async def _prepare(jobs: UserJobs, writer: Writer) -> bool:
    """False if the server of the frontend that was pointed here is local, and not up yet."""
    try:
        job = jobs.by_hand()
    except LtbiasError:
        return True
    return not job.profile or await writer.prepare(job) or not job.server.local


def _listener(library: Library, options: Options) -> tuple[socket.socket, Listening]:
    """The link finds the relay on any port, so only a port that was asked for must be free."""
    by_hand, problem = relaying.by_hand(library), ""
    server = parse_address(typed) if (typed := options.server or by_hand.server) else None
    usual = DEFAULT_PORT if options.server else by_hand.port
    try:
        listener = listen(usual if options.port is None else options.port)
    except LtbiasError as error:
        if options.server or options.port is not None:
            raise
        listener, problem = listen(0), str(error) if server else ""
    port = listener.getsockname()[1]
    if options.server and server and is_own(server, port):
        listener.close()
        raise LtbiasError("That is the relay's own address. Give it the model server's.")
    path = server.path.removesuffix("/v1") if server else ""
    return listener, Listening(f"http://{OWN_NAMES[0]}:{port}{path}", problem)


def _pin_profile(library: Library) -> None:
    """Until version 1.1, such a frontend got whichever profile the window had open."""
    chosen = relaying.by_hand(library)
    if chosen.server and not chosen.profile:
        with suppress(LtbiasError):
            library.settings.set(relay_profile=library.settings.get("profile", str))


def _announce(library: Library, address: str, running: bool | None, link_port: int | None) -> None:
    with suppress(LtbiasError):  # the extension then adds the plan itself
        killed = (
            url for url in relaying.addresses(library) if not _if_taken(urlsplit(url).port or 0)
        )
        library.settings.add(
            "relays", dict.fromkeys(killed) | {parse_address(address).origin: running}
        )
        if link_port is not None:
            library.settings.set(relay_link_port=link_port)
        library.on_change()


def _if_taken(port: int) -> int:
    """The port if something listens there, and otherwise 0."""
    try:
        socket.create_server((OWN_NAMES[0], port)).close()
    except OSError:
        return port
    return 0
