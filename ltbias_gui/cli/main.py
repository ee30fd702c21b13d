"""Run one command."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ltbias_gui.cli.arguments import parser
from ltbias_gui.errors import LtbiasError, cause

_INTERRUPTED = 130


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parser().parse_args(arguments)
    module, function = args.handler.split(".")
    try:
        status = getattr(import_module(f"{__package__}.{module}"), function)(args)
        sys.stdout.flush()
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
