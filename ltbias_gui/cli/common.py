"""What the commands share: reading SOURCE and the planning flags, and printing."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ltbias_gui.cli.import_source import file_profile
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import existing_path
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend, find_destination
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles import profiles
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import DEFAULT_BIAS, Aim, Entry, Mode, Profile
from ltbias_gui.text import typed
from ltbias_gui.text.wording import counted

PLAIN_IDS = DESTINATIONS["logit-bias"].id


def open_workspace() -> Workspace:
    library = Library()
    library.announce = say
    workspace = Workspace(library)
    library.on_change = partial(_follow_edit, workspace)
    return workspace


def _follow_edit(workspace: Workspace) -> None:
    from ltbias_gui.library.delivery import linking  # noqa: PLC0415 (seam: few commands store)

    say(*(report.failure for report in linking.refresh(workspace) if report.failure))


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def answer(args: Namespace, data: object, lines: Iterable[str]) -> None:
    if args.json:
        print(json.dumps(data, ensure_ascii=False, indent=2))
    else:
        for line in lines:
            print(line)


def read_typed(args: Namespace, text: str, vocabulary: str = "") -> typed.TypedLine:
    """A word or phrase from the command line, with `--bias`, `--mode` and `--inflect`."""
    bias = DEFAULT_BIAS if args.bias is None else args.bias
    line = typed.read_line(
        text, Entry("…", bias, inflect=args.inflect), vocabulary, Mode(args.mode)
    )
    if line.note:
        say(f"“{text}”: {line.note}")
    return line


def stored(workspace: Workspace, name: str) -> Profile:
    profile = profiles.named(workspace.library, name)
    for conflict in workspace.library.profiles.listing().conflicts:
        if conflict.original.key == profile.key:
            say(f"{profiles.describe_conflict(conflict)} To take it in, run: ltbias merge NAME")
    return profile


def find_source(workspace: Workspace, name: str) -> Profile | Path:
    """A profile of that name comes before a file, unless the name has a folder in it."""
    if (path := existing_path(name)) and (
        Path(name).name != name or not workspace.library.profiles.named(name)
    ):
        return path
    return stored(workspace, name)


def source_profile(workspace: Workspace, args: Namespace, name: str) -> Profile:
    """SOURCE as a profile, with the planning flags applied but not stored."""
    source = find_source(workspace, name)
    if isinstance(source, Path):
        source, was_a_profile = file_profile(args, source)
        source = source if was_a_profile else replace(source, destination=PLAIN_IDS)
    return with_flags(workspace, args, source) if hasattr(args, "aim") else source


def tokenizer_key(workspace: Workspace, text: str) -> str:
    found = models.from_name_or_path(workspace, text)[1]
    if found.vocabulary is None:
        raise LtbiasError(f"“{text}” is no tokenizer that ltbias knows. {found.reason}")
    return found.vocabulary


def with_flags(workspace: Workspace, args: Namespace, profile: Profile) -> Profile:
    if args.model:
        profile = for_model(profile, *models.from_name_or_path(workspace, args.model))
    if args.tokenizer:
        key = "" if args.tokenizer == "auto" else tokenizer_key(workspace, args.tokenizer)
        profile = replace(profile, tokenizer=key)
    if not hasattr(args, "aim"):
        return profile
    destination = chosen_destination(args, profile)
    shared = destination.frontend is Frontend.SHARING
    return replace(
        profile,
        destination=profile.destination if shared else destination.id,
        aim=Aim(args.aim or profile.aim),
        max_ids=args.max_ids or profile.max_ids,
        max_strings=args.max_strings or profile.max_strings,
        language=args.language or profile.language,
        protected=tuple(dict.fromkeys((*profile.protected, *args.protect))),
    )


def chosen_destination(args: Namespace, profile: Profile) -> Destination:
    own = destination_of(profile)
    if not args.backend and args.to in (None, own.format):
        return own
    try:
        return find_destination(args.to or own.format, args.backend)
    except LtbiasError as error:
        args.usage_error(str(error))
        raise


def store(workspace: Workspace, args: Namespace, before: Profile | None, profile: Profile) -> None:
    library = workspace.library
    saved = profiles.save(library, before, profile) if before else profiles.create(library, profile)
    if saved.name != profile.name.strip():
        say(f"The name “{profile.name}” is taken, so this one is “{saved.name}”.")
    report(args, saved, "Saved")


def report(args: Namespace, profile: Profile, verb: str) -> None:
    data = {"name": profile.name, "model": profile.model, "entries": len(profile.entries)}
    answer(
        args,
        data,
        [f"{verb} “{profile.name}”, {counted(len(profile.entries), 'entry', 'entries')}."],
    )
