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
    switch,
)
from ltbias_gui.cli.common import (
    answer,
    find_source,
    open_workspace,
    read_typed,
    report,
    say,
    source_profile,
    store,
    stored,
    with_flags,
)
from ltbias_gui.cli.import_source import file_entries
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.lists import pack_updates
from ltbias_gui.library.lists.import_preview import everyday
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles import editing, profiles, versions
from ltbias_gui.library.status import preview
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining import packs
from ltbias_gui.plan import common_entries
from ltbias_gui.profile import Entry, Profile, bias_label
from ltbias_gui.text import patterns
from ltbias_gui.text.wording import listed, quoted


def list_all(args: Namespace) -> None:
    library = open_workspace().library
    listing = library.profiles.listing()
    for bad in listing.unreadable:
        recovery = f" To go back to its last good version, run: ltbias restore {bad.key}"
        say(bad.message + recovery if bad.damaged else bad.message)
    say(*map(profiles.describe_conflict, listing.conflicts))
    if listing.conflicts:
        say("To join the two, run: ltbias merge NAME")
    if problem := library.settings.problem():
        say(problem)
    data = [
        {"name": p.name, "model": p.model, "entries": len(p.entries)}
        | {"linked": [other.name for other in listing.linked_with(p)]}
        for p in listing.profiles
    ]
    answer(args, {"profiles": data}, (f"{p.name}\t{p.model}" for p in listing.profiles))


def show(args: Namespace) -> None:
    workspace = open_workspace()
    source = find_source(workspace, args.source)
    if isinstance(source, Path):
        entries = file_entries(args, source)
    else:
        entries = workspace.library.resolved(source).entries
        say(*workspace.library.missing_includes(source))
    lines = (f"{bias_label(e.bias) if e.enabled else 'off':>6}\t{e.text}" for e in entries)
    answer(args, {"entries": list(map(_as_json, entries))}, lines)


def _as_json(entry: Entry) -> dict[str, object]:
    return {
        "text": entry.text,
        "bias": int(entry.bias) if entry.bias == int(entry.bias) else entry.bias,
        "mode": entry.mode,
        "enabled": entry.enabled,
        "inflect": entry.inflect,
        "tags": entry.tags,
        "note": entry.note,
        "source": entry.source,
        "own": entry.own,
    }


def new(args: Namespace) -> None:
    workspace = open_workspace()
    store(workspace, args, None, _edited(workspace, args, Profile(args.profile)))


def edit(args: Namespace) -> None:
    workspace = open_workspace()
    before = stored(workspace, args.profile)
    profile = profiles.unlinked(before) if args.unlink else before
    for text in args.remove:
        profile = editing.removing(workspace.library, profile, text, own=args.own)
    if args.name is not None:
        profile = replace(profile, name=args.name)
    profile = _edited(workspace, args, profile, own=args.own)
    store(workspace, args, before, profile)
    if setback := preview.setback_of_edit(workspace, before, profile):
        say(setback)
    if linked := workspace.library.profiles.listing().linked_with(profile):
        say(f"It shares its list with {quoted(other.name for other in linked)}.")


def _edited(
    workspace: Workspace, args: Namespace, profile: Profile, *, own: bool = False
) -> Profile:
    profile = with_flags(workspace, args, profile)
    includes = (*profile.includes, *(stored(workspace, name).key for name in args.include))
    profile = replace(
        profile,
        includes=tuple(dict.fromkeys(includes)),
        characters=tuple(dict.fromkeys((*profile.characters, *args.character))),
        persona=profile.persona if args.persona is None else args.persona.strip(),
    )
    own = own and bool(profile.shared_list)
    for pack in args.pack:
        profile = pack_updates.with_pack(profile, pack, own=own)
    if args.pack and args.persona:
        say(*(f"{title}:\n{text}" for title, text in packs.persona_extras(args.persona)))

    asked = {flag: True for flag, given in (("inflect", args.inflect), ("own", own)) if given}
    if args.bias is not None:
        asked["bias"] = args.bias
    for text in args.add:
        line = read_typed(args, text, workspace.library.target(profile).vocabulary or "")
        entries = [replace(entry, own=own) for entry in line.entries]
        profile = editing.listing(profile, entries, line.weighted, **asked)
        if common := everyday(entries, profile):
            rates = {entry.text: common[entry.key] for entry in entries if entry.key in common}
            say(f"common-entry: {common_entries.warning(rates)}")
    return profile


def copy(args: Namespace) -> None:
    workspace = open_workspace()
    library = workspace.library
    original = profile = stored(workspace, args.profile)
    if args.model:
        moved = models.move(workspace, profile, *models.from_name_or_path(workspace, args.model))
        profile = moved.profile
        for change in moved.changes:
            forms = {"gained": change.gained, "lost": change.lost}
            if parts := [f"{verb} {listed(texts, 3)}" for verb, texts in forms.items() if texts]:
                say(f"{patterns.title(change.text)}: {'; '.join(parts)}")
        say(moved.summary)
        if args.linked:
            profile = replace(profile, name=profiles.name_for_model(original, profile.model))
    profile = replace(profile, name=args.name or profile.name)
    if args.linked:
        created = profiles.create(library, profile, linked_to=original)
        say(f"“{created.name}” and “{original.name}” share one list: an edit reaches both.")
        report(args, created, "Saved")
    else:
        store(workspace, args, None, profile)


def diff(args: Namespace) -> None:
    workspace = open_workspace()
    left, right = (source_profile(workspace, args, name) for name in (args.source, args.other))
    found = editing.diff(workspace.library.resolved(left), workspace.library.resolved(right))
    lines = [f"{row.what}: {row.left} | {row.right}" for row in found]
    answer(args, {"differences": [row._asdict() for row in found]}, lines or ["No differences."])


def delete(args: Namespace) -> None:
    workspace = open_workspace()
    profile = stored(workspace, args.profile)
    if consequence := profiles.delete(workspace.library, profile):
        say(consequence)
    report(args, profile, "Deleted")


def history(args: Namespace) -> None:
    workspace = open_workspace()
    library, profile = workspace.library, stored(workspace, args.profile)
    if args.version and args.name is None:
        args.usage_error("--version picks the version for --name")
    if args.name is not None:
        versions.name_step(versions.step_back(library, profile, args.version or 0), args.name)
    rows = [
        {
            "version": number,
            "time": step.saved.isoformat(timespec="seconds"),
            "name": step.name,
            "change": step.change,
        }
        for number, step in enumerate(versions.steps(library, profile))
    ]
    answer(args, {"versions": rows}, ("\t".join(map(str, row.values())) for row in rows))


def restore(args: Namespace) -> None:
    workspace = open_workspace()
    library = workspace.library
    if args.version or args.named:
        profile = stored(workspace, args.profile)
        if args.named:
            step = versions.step_named(library, profile, args.named)
        else:
            step = versions.step_back(library, profile, args.version)
        restored = profiles.save(library, profile, versions.restored(profile, step.version.load()))
    else:
        restored, note = profiles.restore_named(library, args.profile)
        if note:
            say(note)
    report(args, restored, "Restored")


def merge(args: Namespace) -> None:
    library = open_workspace().library
    profile = profiles.named(library, args.profile)
    conflicts = [c for c in library.profiles.listing().conflicts if c.original.key == profile.key]
    if not conflicts:
        raise LtbiasError(f"“{profile.name}” has no conflicting copy.")
    for conflict in conflicts:
        profile, note = profiles.settle(library, conflict, merge=not args.keep_both)
        say(note)
    report(args, profile, "Saved")


_EDITING = (
    repeated("--add", "TEXT", "add a word or phrase, or change one that is listed"),
    *TYPING,
    repeated("--pack", "ID", "add a starter pack"),
    option("--persona", "the name of the character that you play"),
    repeated("--character", "NAME", "use this profile for chats with that character"),
    repeated("--include", "PROFILE", "use that profile's entries too"),
    *PLANNING,
)
_VERSION = option("--version", "the version N steps back", type=count, metavar="N")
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
            repeated("--remove", "TEXT", "remove an entry, protected word, character or include"),
            switch("--own", "in a linked profile, add or remove for this model only"),
            switch("--unlink", "stop sharing the list with other models"),
            *_EDITING,
        ),
    ),
    Command(
        "copy",
        copy,
        "duplicate a profile, or use it with another model",
        (PROFILE, NAME, MODEL, switch("--linked", "keep the two lists in step")),
    ),
    Command(
        "diff",
        diff,
        "compare two profiles",
        (SOURCE, option("other", "the profile or file to compare with")),
    ),
    Command("delete", delete, "delete a profile; restore brings it back", (PROFILE,)),
    Command(
        "history",
        history,
        "list a profile's versions, or name one",
        (PROFILE, option("--name", "name the present version, and keep it for good"), _VERSION),
    ),
    Command(
        "restore",
        restore,
        "bring back a deleted, damaged or earlier profile",
        (PROFILE, _VERSION, option("--named", "the version of that name", metavar="NAME")),
    ),
    Command(
        "merge",
        merge,
        "join a profile and a sync tool's conflicting copy of it",
        (PROFILE, switch("--keep-both", "make the copy a profile of its own instead")),
    ),
)
