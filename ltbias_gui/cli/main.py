"""Run one command."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from ltbias_gui import __version__
from ltbias_gui.cli import (
    exporting,
    importing,
    link,
    mining,
    models,
    planning,
    profiles,
    relay,
    server_test,
    tidying,
)
from ltbias_gui.cli.arguments import JSON
from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import upkeep

COMMANDS = (
    *profiles.COMMANDS,
    *importing.COMMANDS,
    *planning.COMMANDS,
    *exporting.COMMANDS,
    *models.COMMANDS,
    *mining.COMMANDS,
    *server_test.COMMANDS,
    *tidying.COMMANDS,
    *relay.COMMANDS,
    *link.COMMANDS,
)
_INTERRUPTED = 130


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="ltbias", description="Logit bias for roleplay. With no arguments, opens the window."
    )
    root.add_argument("--version", action="version", version=f"ltbias {__version__}")
    root.add_argument(*JSON.flags, dest="json_first", **JSON.settings)
    subparsers = root.add_subparsers(required=True, metavar="COMMAND")
    for name, handler, summary, options in COMMANDS:
        command = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(run=handler, usage_error=command.error)
        for flags, settings in (*options, JSON):
            command.add_argument(*flags, **settings)
    return root


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parser().parse_args(arguments)
    try:
        status = args.run(args)
        sys.stdout.flush()
        upkeep.clean(Library())
    except LtbiasError as error:
        print(f"ltbias: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"ltbias: {error.filename or 'output'}: {cause(error)}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return int(status or 0)
