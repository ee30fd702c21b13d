"""The relay command."""

from __future__ import annotations

import os
import signal
import sys
import time
from argparse import SUPPRESS, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from ltbias_gui.backends import BACKENDS
from ltbias_gui.cli.arguments import (
    PLANNING,
    READING,
    Command,
    option,
    repeated,
    switch,
)
from ltbias_gui.cli.common import find_source, open_workspace, say, source_profile, with_flags
from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.library.delivery import relay_service, relaying
from ltbias_gui.library.delivery.link_keeper import LinkUpkeep
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Profile
from ltbias_gui.relay.events import Caught, Event, Listening, Serving, Unserved
from ltbias_gui.relay.options import DEFAULT_PORT, HIGHEST_PORT, MOST_REWINDS, Options
from ltbias_gui.servers.failure import one_line

_LOOK_SECONDS = 0.25


def relay(args: Namespace) -> None:
    if args.accept_cost and args.max_rewinds is None:
        args.usage_error("--accept-cost needs a cap: add --max-rewinds N")
    if bool(args.source) != bool(args.server):
        args.usage_error(
            "give both SOURCE and --server, or neither to serve the linked SillyTavern"
        )
    workspace = open_workspace()
    library, origins = workspace.library, tuple(args.allow_origin)
    options = Options(args.server, args.port, origins, args.max_rewinds, args.accept_cost)
    if args.for_window:
        return _serve_window(library, options)
    if not args.source and not relaying.wanted(library):
        raise LtbiasError(
            "No SillyTavern is linked. Link one with “ltbias link FOLDER”, or give a profile and "
            "a server: ltbias relay SOURCE --server URL."
        )
    read = _reader(workspace, args) if args.source else None
    upkeep = None if read else LinkUpkeep(workspace)
    report = _print_json if args.json else _print
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), relay_service.running(library, options, report, read):
        while True:
            with suppress(OSError):  # nobody reads what is said any more
                say(*(upkeep.look() if upkeep else ()))
            time.sleep(_LOOK_SECONDS)


def _reader(workspace: Workspace, args: Namespace) -> Callable[[], Profile]:
    """What gives SOURCE as it is now. A stored profile is followed through a change of name."""
    source = find_source(workspace, args.source)
    if not isinstance(source, Path):
        flagged = lru_cache(1)(partial(with_flags, workspace, args))
        return lambda: flagged(relaying.stored(workspace.library, source.key))

    @lru_cache(1)
    def as_of(modified: int, size: int) -> Profile:
        return source_profile(workspace, args, str(source.absolute()))

    def read() -> Profile:
        try:
            status = source.stat()
        except OSError as error:
            raise LtbiasError(f"Can't read {source}: {cause(error)}.") from None
        return as_of(status.st_mtime_ns, status.st_size)

    return read


def _serve_window(library: Library, options: Options) -> None:
    """Until the input closes. Each line of it says that profiles or settings have changed."""
    # A stand-alone build on Windows has these streams only as numbers.
    with os.fdopen(os.dup(0), "rb") as changes, os.fdopen(os.dup(1), "wb", buffering=0) as events:
        # A library's print must not garble an event, and on Windows one that looks at an input
        # which is being read would hang.
        for stream in 0, 1:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)

        def report(event: Event) -> None:
            with suppress(OSError):
                events.write(msgspec.json.encode(event) + b"\n")

        with relay_service.running(library, options, report) as (_, plan_ahead):
            for _line in changes:
                plan_ahead()


def _print(event: Event) -> None:
    """No chat text, since the output may go to a file."""
    with suppress(OSError):  # nobody reads it any more, which must not cost a reply
        match event:
            case Listening():
                print(event.address, flush=True)
                say(*filter(None, [event.problem]))
            case Serving():
                if event.backend:
                    model = f" with {one_line(event.model)}" if event.model else ""
                    say(f"Relaying to {BACKENDS[event.backend].label}{model}.")
                say(*event.problems)
                if event.paid and not event.rewinds:
                    say("To rewind there, add --accept-cost --max-rewinds N.")
            case Unserved():
                say(f"{event.route}: {event.why}")
            case Caught():
                say(f"“{one_line(event.entry)}”: {event.outcome.label.lower()}")


def _print_json(event: Event) -> None:
    fields = msgspec.to_builtins(event)
    shown = {name: fields[name] for name in fields if name not in ("before", "written", "instead")}
    with suppress(OSError):
        sys.stdout.write(msgspec.json.encode(shown).decode() + "\n")
        sys.stdout.flush()


def _number(highest: int, text: str) -> int:
    if not text.isdecimal() or int(text) > highest:
        raise ArgumentTypeError(f"“{text}” is not a whole number from 0 to {highest}")
    return int(text)


COMMANDS = (
    Command(
        "relay",
        relay,
        "stand between your frontend and your server, and stop any phrase or pattern",
        (
            option("source", "a profile or a file; without it, the link decides", nargs="?"),
            option("--server", "the model's server, with SOURCE", default="", metavar="URL"),
            option(
                "--port",
                f"where to listen ({DEFAULT_PORT}); 0 takes any free port",
                type=partial(_number, HIGHEST_PORT),
                metavar="N",
            ),
            option(
                "--max-rewinds",
                f"in one reply, before its text goes through ({MOST_REWINDS})",
                type=partial(_number, 10 * MOST_REWINDS),
                metavar="N",
            ),
            switch("--accept-cost", "rewind on a paid address, which bills the prompt each time"),
            repeated("--allow-origin", "URL", "let this web page call the relay"),
            switch("--for-window", SUPPRESS),
            *READING,
            *PLANNING,
        ),
    ),
)
