"""The commands export and release."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ltbias_gui.cli.arguments import PLANNING, READING, SOURCE, Command, Option, option, switch
from ltbias_gui.cli.common import (
    answer,
    chosen_destination,
    find_source,
    open_workspace,
    say,
    source_profile,
    stored,
    tokenizer_key,
    with_flags,
)
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import existing_path
from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.formats.write.losses import Loss
from ltbias_gui.library.delivery import exporting, releasing
from ltbias_gui.library.delivery.exporting import ExportRequest, Prepared
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import counted, quoted

_SHOWN = 3
"""How many reasons, and entries for each, a summary names."""


def export(args: Namespace) -> int | None:
    workspace = open_workspace()
    if args.all:
        if args.source or args.output or args.to or args.merge or args.tag:
            args.usage_error("--all repeats each profile's own export, so it goes alone")
        return _export_all(workspace, args)
    if args.source is None:
        args.usage_error("the following arguments are required: source")
    profile, request = _asked(workspace, args)
    prepared = exporting.prepare(workspace, profile, _with_options(request, args))
    if prepared.mismatch:
        if not args.force:
            fault = prepared.mismatch.full_text
            raise LtbiasError(f"{fault}\nLeave out --tokenizer, or add --force.")
        say(prepared.mismatch.full_text)
    if prepared.path:
        say(exporting.save(workspace.library, profile, prepared))
    else:
        sys.stdout.buffer.write(prepared.export.content)
    _report(prepared, in_full=args.details)
    return None


def _asked(workspace: Workspace, args: Namespace) -> tuple[Profile, ExportRequest]:
    source = stored(workspace, args.source) if args.again else find_source(workspace, args.source)
    if isinstance(source, Profile):
        profile = with_flags(workspace, args, source)
        if args.again:
            return profile, exporting.repeated(profile)
        return profile, ExportRequest(chosen_destination(args, profile))
    profile = source_profile(workspace, args, args.source)
    if not args.to and not workspace.library.profiles.get(profile.key):
        args.usage_error("the following arguments are required: --to")
    return profile, ExportRequest(chosen_destination(args, profile), source=source)


def _with_options(request: ExportRequest, args: Namespace) -> ExportRequest:
    request = replace(request, details=args.details)
    if args.merge:
        request = replace(request, merge=args.merge, again=False)
    if args.tag:
        request = replace(request, tags=tuple(args.tag))
    if not args.output:
        return request
    path = Path(args.output)
    if os.path.basename(args.output) in ("", ".") or os.path.isdir(path):  # noqa: PTH112, PTH119
        return replace(request, file=None, folder=path)
    return replace(request, file=path, folder=None)


def _report(prepared: Prepared, *, in_full: bool) -> None:
    made = prepared.export
    say(
        made.summary, *_losses(made.outcome.losses, in_full=in_full), *prepared.remarks, *made.notes
    )
    say(*(f"{number}. {step}" for number, step in enumerate(made.steps, 1)))
    say(*(f"{extra.title}:\n{extra.text}" for extra in made.extras))
    if made.prompt:
        say(f"Prompt text for the entries that have no effect:\n{made.prompt}")


def _losses(losses: Sequence[Loss], *, in_full: bool) -> list[str]:
    groups: dict[tuple[Status, str], list[str]] = defaultdict(list)
    for each in losses:
        groups[each.status, each.reason].append(each.title)
    lines = [
        f"  {status.label.capitalize()}, because {reason}: "
        f"{quoted(texts, len(texts) if in_full else _SHOWN)}."
        for (status, reason), texts in groups.items()
    ]
    if in_full or len(losses) <= _SHOWN:
        return lines
    return [*lines[:_SHOWN], "  Add --details to list them all, with prompt text for them."]


def _export_all(workspace: Workspace, args: Namespace) -> int:
    updates = exporting.update_all(workspace)
    data = [
        {"name": each.profile, "path": each.path and str(each.path), "message": each.message}
        for each in updates
    ]
    lines = [f"{each.profile}: {each.message}" for each in updates]
    answer(args, {"exports": data}, lines or ["No export is out of date."])
    return 0 if all(each.path for each in updates) else 1


def release(args: Namespace) -> None:
    workspace = open_workspace()
    try:
        destinations = [find_destination(id) for id in args.targets or releasing.USUAL_DESTINATIONS]
    except LtbiasError as error:
        args.usage_error(str(error))
    vocabularies = [tokenizer_key(workspace, name) for name in args.models]
    made = releasing.release(
        workspace,
        source_profile(workspace, args, args.source),
        vocabularies or releasing.usual_vocabularies(workspace.library),
        destinations,
        args.output,
        tuple(args.tag),
        existing_path(args.source),
    )
    say(*made.notes, f"Wrote {counted(len(made.files), 'export')} and {made.table}.")
    files = [
        {
            "tokenizer": file.tokenizer,
            "destination": file.destination.id,
            "works": file.outcome.working,
            "entries": file.outcome.total,
            "path": str(file.path),
        }
        for file in made.files
    ]
    rows = [releasing.COLUMNS, *(file.cells for file in made.files)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    answer(args, {"files": files, "table": str(made.table)}, lines)


def _several(flag: str, dest: str, metavar: str, help: str) -> Option:
    return option(flag, help, action="append", default=[], metavar=metavar, dest=dest)


COMMANDS = (
    Command(
        "export",
        export,
        "write the file for a frontend or server",
        (
            SOURCE._replace(settings=SOURCE.settings | {"nargs": "?"}),
            option("--merge", "your exported preset", type=Path, metavar="PRESET"),
            option("-o --output", "a file, or a folder to name one in", metavar="FILE"),
            switch("--force", "export although the tokenizer doesn't match"),
            switch("--again", "repeat the profile's last export"),
            switch("--all", "repeat every profile's last export that is out of date"),
            switch("--details", "list every entry that doesn't work"),
            *READING,
            *PLANNING,
        ),
    ),
    Command(
        "release",
        release,
        "write one list for several tokenizers and frontends, with a table of what works",
        (
            SOURCE,
            option("-o --output", "where to write it", type=Path, required=True, metavar="FOLDER"),
            _several("--model", "models", "MODEL", "a model or family; repeat for more"),
            _several("--to", "targets", "FORMAT[/BACKEND]", "a destination; repeat for more"),
            *READING,
        ),
    ),
)
