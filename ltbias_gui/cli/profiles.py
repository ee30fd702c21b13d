"""Commands that list, make and change profiles."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ltbias_gui.cli.common import (
    answer,
    find_source,
    open_bench,
    read_source,
    say,
    source_profile,
    stored,
    tokenizer_key,
    with_flags,
)
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import merge
from ltbias_gui.library import editing, importing, models
from ltbias_gui.library.bench import Bench
from ltbias_gui.mining import packs
from ltbias_gui.plan.views import counted
from ltbias_gui.profile import Mode, Profile, bias_label


def list_all(args: Namespace) -> None:
    listing = open_bench().library.profiles.listing()
    say(*(bad.message + _how_to_recover(bad.key) * bad.damaged for bad in listing.unreadable))
    data = [{"name": p.name, "model": p.model, "entries": len(p.entries)} for p in listing.profiles]
    answer(args, {"profiles": data}, (f"{p.name}\t{p.model}" for p in listing.profiles))


def _how_to_recover(key: str) -> str:
    return f" To go back to its last good version, run: ltbias restore {key}"


def show(args: Namespace) -> None:
    bench = open_bench()
    source = find_source(bench, args.source)
    if isinstance(source, Path):
        entries = importing.chosen_entries(read_source(bench, args, source), args.list)
    else:
        entries = bench.library.resolved(source).entries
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


def import_file(args: Namespace) -> None:
    bench = open_bench()
    reading = read_source(bench, args, args.file)
    entries = importing.chosen_entries(reading, args.list)
    if not entries and not reading.profile:
        raise LtbiasError(f"{args.file} has no entries, so nothing was imported.")
    before = stored(bench, args.into) if args.into else None
    merged = merge(before.entries if before else (), entries)
    if before:
        profile = before.with_entries(merged.entries)
    else:
        name = reading.profile.name if reading.profile else args.file.stem
        profile = importing.new_profile(reading, entries, name)
        profile = profile if args.name is None else replace(profile, name=args.name)
    profile = with_flags(bench, args, profile)
    if args.ids_from:
        profile = models.naming_ids(bench, profile, tokenizer_key(bench, args.ids_from)).apply(
            profile
        )
    if merged.duplicates and not reading.profile:
        say(f"Left out {counted(len(merged.duplicates), 'repeat')}.")
    for conflict in merged.conflicts if before or not reading.profile else ():
        kept, other = bias_label(conflict.kept.bias), bias_label(conflict.other.bias)
        say(f"“{conflict.kept.text}” is listed at {kept} and at {other}; kept {kept}.")
    _store(bench, args, before, profile)


def new(args: Namespace) -> None:
    bench = open_bench()
    _store(bench, args, None, _edited(bench, args, Profile(args.profile)))


def edit(args: Namespace) -> None:
    bench = open_bench()
    before = profile = stored(bench, args.profile)
    for text in args.remove:
        included = bench.library.profiles.named(text)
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
    _store(bench, args, before, _edited(bench, args, profile))


def _edited(bench: Bench, args: Namespace, profile: Profile) -> Profile:
    profile = with_flags(bench, args, profile)
    vocabulary = bench.library.target(profile).vocabulary or ""
    entries = [entry for pack in args.pack for entry in packs.pack_entries(pack, args.persona)]
    for text in args.add:
        entries += editing.typed_entries(
            text, args.bias, Mode(args.mode), inflect=args.inflect, vocabulary=vocabulary
        )
    if args.pack and args.persona:
        say(*(f"{title}:\n{text}" for title, text in packs.persona_extras(args.persona)))
    includes = (*profile.includes, *(stored(bench, name).key for name in args.include))
    return editing.adding(replace(profile, includes=tuple(dict.fromkeys(includes))), entries)


def copy(args: Namespace) -> None:
    bench = open_bench()
    profile = replace(stored(bench, args.profile), last_export=None)
    if args.model:
        moved = models.move(bench, profile, *models.from_name_or_path(bench, args.model))
        profile = moved.profile
        for change in moved.changes:
            gained, lost = " ".join(change.gained) or "none", " ".join(change.lost) or "none"
            say(f"{change.text}: forms gained {gained}; lost {lost}")
        say(moved.summary)
    _store(bench, args, None, replace(profile, name=args.name or profile.name))


def diff(args: Namespace) -> None:
    bench = open_bench()
    left, right = (source_profile(bench, args, name) for name in (args.source, args.other))
    found = editing.diff(bench.library.resolved(left), bench.library.resolved(right))
    lines = [f"{row.what}: {row.left} | {row.right}" for row in found]
    answer(args, {"differences": [row._asdict() for row in found]}, lines or ["No differences."])


def delete(args: Namespace) -> None:
    bench = open_bench()
    profile = stored(bench, args.profile)
    bench.library.profiles.delete(profile.key)
    _report(args, profile, "Deleted")


def restore(args: Namespace) -> None:
    bench = open_bench()
    profiles = bench.library.profiles
    if args.version:
        profile = stored(bench, args.profile)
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
    _report(args, restored, "Restored")


def _store(bench: Bench, args: Namespace, before: Profile | None, profile: Profile) -> None:
    profiles = bench.library.profiles
    saved = profiles.save(before, profile) if before else profiles.create(profile)
    if saved.name != profile.name.strip():
        say(f"The name “{profile.name}” is taken, so this one is “{saved.name}”.")
    _report(args, saved, "Saved")


def _report(args: Namespace, profile: Profile, verb: str) -> None:
    data = {"name": profile.name, "model": profile.model, "entries": len(profile.entries)}
    answer(
        args,
        data,
        [f"{verb} “{profile.name}”, {counted(len(profile.entries), 'entry', 'entries')}."],
    )
