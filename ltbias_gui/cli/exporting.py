"""The export command."""

from __future__ import annotations

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ltbias_gui.cli.arguments import (
    PLANNING,
    READING,
    SOURCE,
    Command,
    option,
    switch,
)
from ltbias_gui.cli.common import (
    chosen_destination,
    open_workspace,
    say,
    source_profile,
    stored,
)
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library import exporting
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Profile


def export(args: Namespace) -> None:
    workspace = open_workspace()
    path: Path | None = args.output
    if args.again:
        profile = stored(workspace, args.source)
        prepared, path = exporting.prepare_again(workspace, profile)
    else:
        profile = source_profile(workspace, args, args.source)
        if not args.to and not workspace.library.profiles.get(profile.key):
            args.usage_error("the following arguments are required: --to")
        folder = path and (path if path.is_dir() else path.parent)
        destination = chosen_destination(args, profile)
        prepared = exporting.prepare(workspace, profile, destination, args.merge, folder)
    made = prepared.export
    if mismatch := prepared.mismatch:
        if not args.force:
            raise LtbiasError(f"{mismatch.full_text}\nLeave out --tokenizer, or add --force.")
        say(mismatch.full_text)
    if path and (path.is_dir() or path.is_file() or not path.exists()):
        path = path / made.file_name if path.is_dir() else path
        exporting.save(prepared, path)
        say(f"Wrote {path}.")
        _remember(workspace, profile, prepared, path)
    elif path:  # a pipe or a device, which must not be replaced
        path.write_bytes(made.content)
    else:
        sys.stdout.buffer.write(made.content)
    say(*made.notes, *made.losses, *(f"{n}. {step}" for n, step in enumerate(made.steps, 1)))
    say(*(f"{extra.title}:\n{extra.text}" for extra in made.extras))


def _remember(
    workspace: Workspace, profile: Profile, prepared: exporting.Prepared, path: Path
) -> None:
    """Only an export of the profile as it is stored can be repeated from it."""
    own = workspace.library.profiles.get(profile.key)
    if own and replace(profile, destination=own.destination) == own:
        try:
            workspace.library.profiles.save(own, exporting.remembering(own, prepared, path))
        except LtbiasError as error:
            say(f"The export is not remembered. {error}")


COMMANDS = (
    Command(
        "export",
        export,
        "write the file for a frontend or server",
        (
            SOURCE,
            option("--merge", "your exported SillyTavern preset", type=Path, metavar="PRESET"),
            option("-o --output", "a file, or a folder to name one in", type=Path, metavar="FILE"),
            switch("--force", "export although the tokenizer doesn't match"),
            switch("--again", "repeat the profile's last export"),
            *READING,
            *PLANNING,
        ),
    ),
)
