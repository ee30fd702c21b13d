"""Run one command."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from itertools import chain

from ltbias_gui import __version__
from ltbias_gui.cli.arguments import JSON, Command
from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import upkeep

MODULES = {
    "profiles": "list show new edit copy diff delete history restore merge",
    "importing": "import",
    "planning": "tokenize preview check try audit",
    "exporting": "export release",
    "models": "identify",
    "mining": "mine packs",
    "server_test": "test",
    "tidying": "tidy",
    "relay": "relay",
    "link": "link",
}
"""The commands in each module of this room. A command starts sooner with only its own loaded."""
_INTERRUPTED = 130


def commands_in(module: str) -> Sequence[Command]:
    commands: Sequence[Command] = import_module(f"ltbias_gui.cli.{module}").COMMANDS
    return commands


def parser(wanted: str) -> ArgumentParser:
    root = ArgumentParser(
        prog="ltbias", description="Logit bias for roleplay. With no arguments, opens the window."
    )
    root.add_argument("--version", action="version", version=f"ltbias {__version__}")
    subparsers = root.add_subparsers(required=True, metavar="COMMAND")
    modules = [module for module, names in MODULES.items() if wanted in names.split()] or [*MODULES]
    for name, handler, summary, options in chain.from_iterable(map(commands_in, modules)):
        command = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(run=handler, usage_error=command.error)
        for flags, settings in (*options, JSON):
            command.add_argument(*flags, **settings)
    return root


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parser(arguments[0] if arguments else "").parse_args(arguments)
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
