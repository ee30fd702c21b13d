"""Commands that list, make and change profiles."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ltbias_gui.cli.arguments import (
    MODEL,
    NAME,
    PLANNING,
    PROFILE,
    READING,
    SOURCE,
    TYPING,
    Command,
    count,
    option,
    repeated,
)
from ltbias_gui.cli.common import (
    answer,
    find_source,
    open_workspace,
    read_source,
    report,
    say,
    source_profile,
    store,
    stored,
    with_flags,
)
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library import editing, importing, models
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining import packs
from ltbias_gui.profile import Mode, Profile, bias_label
from ltbias_gui.text.wording import counted


def list_all(args: Namespace) -> None:
    listing = open_workspace().library.profiles.listing()
    say(*(bad.message + _how_to_recover(bad.key) * bad.damaged for bad in listing.unreadable))
    data = [{"name": p.name, "model": p.model, "entries": len(p.entries)} for p in listing.profiles]
    answer(args, {"profiles": data}, (f"{p.name}\t{p.model}" for p in listing.profiles))


def _how_to_recover(key: str) -> str:
    return f" To go back to its last good version, run: ltbias restore {key}"


def show(args: Namespace) -> None:
    workspace = open_workspace()
    source = find_source(workspace, args.source)
    if isinstance(source, Path):
        entries = importing.chosen_entries(read_source(workspace, args, source), args.list)
    else:
        entries = workspace.library.resolved(source).entries
    data = [
        {"text": e.text, "bias": int(e.bias) if e.bias == int(e.bias) else e.bias}
        | {
            "mode": e.mode,
            "enabled": e.enabled,
            "inflect": e.inflect,
            "tags": e.tags,
            "note": e.note,
        }
        for e in entries
    ]
    lines = (f"{bias_label(e.bias) if e.enabled else 'off':>6}\t{e.text}" for e in entries)
    answer(args, {"entries": data}, lines)


def new(args: Namespace) -> None:
    workspace = open_workspace()
    store(workspace, args, None, _edited(workspace, args, Profile(args.profile)))


def edit(args: Namespace) -> None:
    workspace = open_workspace()
    before = profile = stored(workspace, args.profile)
    for text in args.remove:
        included = workspace.library.profiles.named(text)
        smaller = replace(
            profile,
            entries=tuple(entry for entry in profile.entries if entry.text != text),
            protected=tuple(word for word in profile.protected if word != text),
            includes=tuple(key for key in profile.includes if not included or key != included.key),
        )
        if smaller == profile:
            raise LtbiasError(f"“{profile.name}” has no “{text}” to remove.")
        profile = smaller
    profile = profile if args.name is None else replace(profile, name=args.name)
    store(workspace, args, before, _edited(workspace, args, profile))


def _edited(workspace: Workspace, args: Namespace, profile: Profile) -> Profile:
    profile = with_flags(workspace, args, profile)
    vocabulary = workspace.library.target(profile).vocabulary or ""
    entries = [entry for pack in args.pack for entry in packs.pack_entries(pack, args.persona)]
    for text in args.add:
        entries += editing.typed_entries(
            text, args.bias, Mode(args.mode), inflect=args.inflect, vocabulary=vocabulary
        )
    if args.pack and args.persona:
        say(*(f"{title}:\n{text}" for title, text in packs.persona_extras(args.persona)))
    includes = (*profile.includes, *(stored(workspace, name).key for name in args.include))
    return editing.adding(replace(profile, includes=tuple(dict.fromkeys(includes))), entries)


def copy(args: Namespace) -> None:
    workspace = open_workspace()
    profile = replace(stored(workspace, args.profile), last_export=None)
    if args.model:
        moved = models.move(workspace, profile, *models.from_name_or_path(workspace, args.model))
        profile = moved.profile
        for change in moved.changes:
            gained, lost = " ".join(change.gained) or "none", " ".join(change.lost) or "none"
            say(f"{change.text}: forms gained {gained}; lost {lost}")
        say(moved.summary)
    store(workspace, args, None, replace(profile, name=args.name or profile.name))


def diff(args: Namespace) -> None:
    workspace = open_workspace()
    left, right = (source_profile(workspace, args, name) for name in (args.source, args.other))
    found = editing.diff(workspace.library.resolved(left), workspace.library.resolved(right))
    lines = [f"{row.what}: {row.left} | {row.right}" for row in found]
    answer(args, {"differences": [row._asdict() for row in found]}, lines or ["No differences."])


def delete(args: Namespace) -> None:
    workspace = open_workspace()
    profile = stored(workspace, args.profile)
    workspace.library.profiles.delete(profile.key)
    report(args, profile, "Deleted")


def restore(args: Namespace) -> None:
    workspace = open_workspace()
    profiles = workspace.library.profiles
    if args.version:
        profile = stored(workspace, args.profile)
        versions = profiles.history.versions(profile.key)
        if args.version >= len(versions):
            raise LtbiasError(
                f"“{profile.name}” has {counted(len(versions[1:]), 'earlier version')}."
            )
        restored = profiles.save(profile, replace(versions[args.version].load(), key=profile.key))
    elif any(bad.damaged and bad.key == args.profile for bad in profiles.listing().unreadable):
        aside, backup = profiles.recover(args.profile, restore=True)
        if backup is None:
            raise LtbiasError(f"There is no earlier version. The damaged file is now {aside}.")
        restored = backup
    else:
        wanted = [p for p in profiles.deleted() if p.name.casefold() == args.profile.casefold()]
        if not wanted:
            raise LtbiasError(f"There is no deleted or damaged profile called “{args.profile}”.")
        restored = profiles.undelete(wanted[0].key)
    report(args, restored, "Restored")


_EDITING = (
    repeated("--add", "TEXT", "add a word, phrase or pattern"),
    *TYPING,
    repeated("--pack", "ID", "add a starter pack"),
    option("--persona", "your persona's name, for packs that need it", default=""),
    repeated("--include", "PROFILE", "use that profile's entries too"),
    *PLANNING,
)
COMMANDS = (
    Command("list", list_all, "list your profiles"),
    Command("show", show, "print the entries of a profile or file", (SOURCE, *READING)),
    Command("new", new, "make a profile", (PROFILE, *_EDITING)),
    Command(
        "edit",
        edit,
        "change a profile",
        (
            PROFILE,
            NAME,
            repeated("--remove", "TEXT", "remove an entry, protected word or include"),
            *_EDITING,
        ),
    ),
    Command(
        "copy", copy, "duplicate a profile, or move it to another model", (PROFILE, NAME, MODEL)
    ),
    Command(
        "diff",
        diff,
        "compare two profiles",
        (SOURCE, option("other", "the profile or file to compare with")),
    ),
    Command("delete", delete, "delete a profile; restore brings it back", (PROFILE,)),
    Command(
        "restore",
        restore,
        "bring back a deleted, damaged or earlier profile",
        (PROFILE, option("--version", "go back N saved versions", type=count, metavar="N")),
    ),
)
