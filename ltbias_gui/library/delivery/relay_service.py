"""The relay at work: its server on a thread, with the user's jobs and their rules."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread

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


@contextmanager
def running(
    library: Library, options: Options, report: Report, read: Callable[[], Profile] | None
) -> Iterator[relaying.Running]:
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
            library.settings.set(relay_profile=library.settings.get("profile", ""))
