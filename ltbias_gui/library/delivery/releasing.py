"""A curator's release: one list for several tokenizers and frontends, with a table of results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import Destination
from ltbias_gui.formats.write.losses import ExportOutcome
from ltbias_gui.formats.write.names import name_part
from ltbias_gui.library.delivery import exporting
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Mode, Profile

_USUAL_FAMILIES = ("llama3", "tekken", "gemma3", "qwen2")
USUAL_DESTINATIONS = ("sillytavern-text/koboldcpp", "sillytavern-text/llamacpp", "sillytavern-chat")
OFFERED_DESTINATIONS = (
    *USUAL_DESTINATIONS,
    *("sillytavern-text/tabby", "sillytavern-text/ik-llamacpp", "sillytavern-text", "risuai"),
    *("kobold-lite", "mikupad/llamacpp", "open-webui", "logit-bias", "authors-note", "world-info"),
    *("text", "csv", "ltbias"),
)
"""The window's choice, without the destinations whose files would be all but the same."""
COLUMNS = ("Tokenizer", "For", "Entries that work", "File")
_ANY_MODEL = "Any"
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&#~]")


class ReleasedFile(NamedTuple):
    tokenizer: str
    """Its label."""
    destination: Destination
    outcome: ExportOutcome
    path: Path

    @property
    def cells(self) -> tuple[str, ...]:
        return self.tokenizer, self.destination.label, self.outcome.share, self.path.name


class Release(NamedTuple):
    files: tuple[ReleasedFile, ...]
    table: Path
    notes: tuple[str, ...]


def usual_vocabularies(library: Library) -> list[str]:
    return [key for key in _USUAL_FAMILIES if library.vocabularies.available(key)]


def release(
    workspace: Workspace,
    profile: Profile,
    vocabularies: Sequence[str],
    destinations: Sequence[Destination],
    folder: Path,
    tags: tuple[str, ...] = (),
    source: Path | None = None,
) -> Release:
    """Nothing is written until all is planned. A later release replaces the files of this one."""
    library = workspace.library
    if not destinations or (not vocabularies and any(row.needs_plan for row in destinations)):
        raise LtbiasError("A release needs at least one tokenizer and one frontend.")
    unique = {row.id: row for row in destinations}.values()
    wanted = [(key, row) for key in dict.fromkeys(vocabularies) for row in unique if row.needs_plan]
    wanted += [("", row) for row in unique if not row.needs_plan]
    files, contents, steps = [], {}, {}
    for number, (key, destination) in enumerate(wanted):
        tokenizer = library.vocabularies.label(key) if key else _ANY_MODEL
        workspace.progress(number / len(wanted), f"{tokenizer}, {destination.label}")
        for_family = _for_vocabulary(library, profile, key) if key else profile
        if key:
            workspace.vocabulary(for_family)  # refuses a tokenizer that is not installed
        request = exporting.ExportRequest(destination, tags=tags)
        export = exporting.prepare(workspace, for_family, request).export
        path = folder / export.file_name
        if path in contents:
            raise LtbiasError(f"Two of the tokenizers would share the file {path.name}. Drop one.")
        contents[path] = export.content
        for extra in export.extras:
            contents[folder / f"{path.stem} - {name_part(extra.title)}.txt"] = extra.text.encode()
        steps[destination.label] = [step.replace(path.stem, "(file name)") for step in export.steps]
        files.append(ReleasedFile(tokenizer, destination, export.outcome, path))
    table = folder / f"{name_part(profile.name)} - what works.md"
    contents[table] = _page(profile.name, files, steps).encode()
    notes = library.missing_includes(profile)
    for path, content in contents.items():
        if copy := library.user_files.write(path, content, [source]):
            notes.append(f"The earlier {path.name} is kept as {copy}.")
    return Release(tuple(files), table, tuple(notes))


def _for_vocabulary(library: Library, profile: Profile, key: str) -> Profile:
    """Nothing of the curator's own model carries over, and bare ids are taken to be that one's."""
    whole, own = library.resolved(profile), library.target(profile).vocabulary or ""
    bare = (entry for entry in whole.entries if entry.mode is Mode.IDS and not entry.vocabulary)
    whole = whole.updating(replace(entry, vocabulary=own) for entry in bare)
    model = library.vocabularies.label(key)
    return replace(whole, model=model, model_vocabulary=key, model_architecture="", tokenizer="")


def _page(name: str, files: Sequence[ReleasedFile], steps: dict[str, list[str]]) -> str:
    rows = [COLUMNS, ["---"] * len(COLUMNS), *(map(_escaped, file.cells) for file in files)]
    lines = [
        f"# {_escaped(name)}",
        "",
        "Take the file for your model's tokenizer. On any other, its ids hit unrelated words.",
        "",
        *(f"| {' | '.join(row)} |" for row in rows),
    ]
    for label, listed in steps.items():
        lines += ["", f"## {_escaped(label)}", ""]
        lines += [f"{number}. {_escaped(step)}" for number, step in enumerate(listed, 1)]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
