"""Export a profile, remember it, tell when that export is out of date, and repeat it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Frontend
from ltbias_gui.formats.write.export import Export
from ltbias_gui.formats.write.names import name_part
from ltbias_gui.formats.write.preset import later_copies
from ltbias_gui.formats.write.writers import sent_text, write
from ltbias_gui.library.delivery.first_use import note_use
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.tokenizer_match import TokenizerMatch, Verdict
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.profile import LastExport, Profile
from ltbias_gui.text.wording import counted, quoted

_SILLYTAVERN_PRESETS = {
    "sillytavern-text": "TextGen Settings",
    "sillytavern-novelai": "NovelAI Settings",
}
"""By format: where SillyTavern keeps a user's presets."""


@dataclass(frozen=True)
class ExportRequest:
    """With neither `file` nor `folder`, the export is for the clipboard or standard output."""

    destination: Destination
    merge: Path | None = None
    tags: tuple[str, ...] = ()
    """Only entries with one of these go out; empty for all."""
    file: Path | None = None
    folder: Path | None = None
    """Where to save it under a name that is new there."""
    source: Path | None = None
    """The file that the profile was read from, if it is not a stored one."""
    again: bool = False
    """Take the newest copy of the preset, since the user may have changed their samplers."""
    details: bool = True
    """Add prompt text for the entries that have no effect."""


class Prepared(NamedTuple):
    """An export that is ready to be shown, saved or copied."""

    request: ExportRequest
    export: Export
    digest: str
    warnings: tuple[str, ...]
    """What the user must know before relying on it."""
    mismatch: Verdict | None
    preset: Path | None
    """The file that it was merged into."""

    @property
    def remarks(self) -> tuple[str, ...]:
        """The warnings, and for a repeated merge where its samplers are from."""
        if not (self.request.again and self.preset):
            return self.warnings
        return (f"Its samplers are those of {self.preset}.", *self.warnings)

    @property
    def path(self) -> Path | None:
        folder = self.request.folder
        return self.request.file or (folder / self.export.file_name if folder else None)

    def for_clipboard(self) -> Prepared:
        return self._replace(request=replace(self.request, file=None, folder=None))


class Update(NamedTuple):
    """What became of one profile's stale export."""

    profile: str
    """Its name."""
    path: Path | None
    """None if it could not be repeated."""
    message: str


def prepare(workspace: Workspace, profile: Profile, request: ExportRequest) -> Prepared:
    library, destination = workspace.library, request.destination
    if destination.no_export:
        raise LtbiasError(destination.no_export)
    chosen = _chosen_entries(library, profile, request.tags)
    plan = _plan(workspace, chosen, destination)
    if plan and not (plan.vocabulary or plan.strings or plan.regexes):
        _refuse_without_tokenizer(workspace, profile)
    warnings = library.missing_includes(profile)
    merge = request.merge
    if merge and request.again:
        merge = _newest_preset(library, profile, destination, merge)
    folder = request.file.parent if request.file else request.folder
    is_prompt = destination.abilities.prompts
    in_chats = (
        _in_chats(library, profile, fresh=is_prompt) if is_prompt or request.details else None
    )
    export = write(
        destination, chosen, plan, merge=merge, folder=folder, file=request.file, in_chats=in_chats
    )
    verdict = workspace.verdict(profile, plan) if plan and plan.vocabulary else None
    if plan:
        warnings += library.target(profile).model.warning, _without_ids(plan)
    if verdict and verdict.match is TokenizerMatch.UNVERIFIED:
        warnings.append(verdict.message)
    mismatch = verdict if verdict and verdict.match is TokenizerMatch.MISMATCH else None
    digest = _digest(library, chosen, destination, plan)
    return Prepared(request, export, digest, tuple(filter(None, warnings)), mismatch, merge)


def save(library: Library, profile: Profile, prepared: Prepared) -> str:
    """Write the file, never over what it was made from, remember it, and say what was done."""
    request, path = prepared.request, prepared.path
    assert path, "the request names a file or a folder"
    sources = (request.source, request.merge, prepared.preset, library.profiles.path(profile.key))
    copy = library.user_files.write(path, prepared.export.content, sources)
    if path.is_file():
        remember(library, profile, prepared)
    return f"Wrote {path}." + (f" The file that was there is kept as {copy}." if copy else "")


def remember(library: Library, profile: Profile, prepared: Prepared) -> None:
    """Store it as the last export, if it is for play and the stored profile can repeat it."""
    request, path = prepared.request, prepared.path
    stored = library.profiles.listing().find(profile.key)
    if request.destination.frontend is Frontend.SHARING or stored is None:
        return
    if replace(profile, destination=stored.destination, last_export=stored.last_export) != stored:
        return
    note_use(library, stored)
    last = LastExport(
        request.destination.id,
        str(path.absolute()) if path else "",
        str(request.merge.absolute()) if request.merge else "",
        prepared.digest,
        datetime.now().astimezone().isoformat(timespec="seconds"),
        request.tags,
        stored.destination,
    )
    try:
        library.profiles.save(stored, replace(stored, last_export=last))
    except LtbiasError as error:
        library.announce(f"The export is not remembered. {error}")


def repeated(profile: Profile) -> ExportRequest:
    """The last export, but for the profile's destination if that has been changed since."""
    last = profile.last_export
    if last is None or last.destination not in DESTINATIONS:
        raise LtbiasError(f"“{profile.name}” has not been exported yet.")
    before = DESTINATIONS[last.destination]
    moved = profile.destination != last.profile_destination
    destination = destination_of(profile) if moved else before
    merge = Path(last.merge_path) if last.merge_path else None
    request = ExportRequest(
        destination, merge if destination.format == before.format else None, last.tags, again=True
    )
    if not last.path:
        return request
    # SillyTavern refuses a name that it has, or overwrites that preset, so it gets the next number.
    if destination.in_sillytavern or destination.id != before.id:
        return replace(request, folder=Path(last.path).parent)
    return replace(request, file=Path(last.path))


def can_repeat(profile: Profile) -> bool:
    with suppress(LtbiasError):
        return not repeated(profile).destination.no_export
    return False


def is_stale(workspace: Workspace, profile: Profile, plan: Plan | None = None) -> bool:
    """Whether repeating the last export would change it. `plan` is the profile's, if at hand."""
    stored = workspace.library.profiles.listing().find(profile.key)
    if stored and destination_of(profile).frontend is Frontend.RELAY:
        # The window plans for the relay while that runs, which is no change of destination.
        profile, plan = replace(profile, destination=stored.destination), None
    if profile.last_export is None or not can_repeat(profile):
        return False
    request = repeated(profile)
    destination = request.destination
    if destination.id != profile.last_export.destination:
        return True
    try:
        chosen = _chosen_entries(workspace.library, profile, request.tags)
        if (
            not plan
            or plan.abilities.prompts
            or request.tags
            or destination.id != profile.destination
        ):
            plan = _plan(workspace, chosen, destination)
        return _digest(workspace.library, chosen, destination, plan) != profile.last_export.digest
    except LtbiasError:
        return True


def update_all(workspace: Workspace) -> list[Update]:
    """Repeat each stale export. One that fails doesn't hold up the others."""
    updates = []
    for profile in workspace.library.profiles.listing().profiles:
        workspace.progress(None, f"Checking “{profile.name}”…")
        if is_stale(workspace, profile):
            try:
                updates.append(_update(workspace, profile))
            except LtbiasError as error:
                updates.append(Update(profile.name, None, str(error)))
    return updates


def _chosen_entries(library: Library, profile: Profile, tags: Sequence[str]) -> Profile:
    """The profile with all that it includes, cut down to the entries with one of the tags."""
    whole = library.resolved(profile)
    if not tags:
        return whole
    known = tags_of(whole)
    if unknown := [tag for tag in tags if tag.casefold() not in map(str.casefold, known)]:
        hint = f"Its tags are {quoted(known, 12)}." if known else "It has no tags."
        raise LtbiasError(f"No entry of “{profile.name}” has the tag {quoted(unknown)}. {hint}")
    wanted = {tag.casefold() for tag in tags}
    return whole.with_entries(e for e in whole.entries if wanted & {*map(str.casefold, e.tags)})


def tags_of(profile: Profile) -> list[str]:
    return sorted({tag for entry in profile.entries for tag in entry.tags}, key=str.casefold)


def _update(workspace: Workspace, profile: Profile) -> Update:
    prepared = prepare(workspace, profile, repeated(profile))
    if prepared.path is None:
        raise LtbiasError("Its last export went to the clipboard, so export it by itself.")
    if prepared.mismatch:
        raise LtbiasError(prepared.mismatch.message)
    done = save(workspace.library, profile, prepared)
    message = " ".join((done, prepared.export.summary, *prepared.remarks))
    return Update(profile.name, prepared.path, message)


def _in_chats(library: Library, profile: Profile, *, fresh: bool) -> dict[str, float]:
    from ltbias_gui.library.delivery import asking  # noqa: PLC0415 (seam: prompt text and chats)

    return asking.rates_in_chats(library, profile, fresh=fresh)


def _plan(workspace: Workspace, profile: Profile, destination: Destination) -> Plan | None:
    if not destination.needs_plan:
        return None
    return workspace.plan(replace(profile, destination=destination.id), destination.abilities)


def _digest(library: Library, profile: Profile, destination: Destination, plan: Plan | None) -> str:
    sent: object
    if plan and destination.needs_plan:
        biases = sorted((token, float(bias)) for token, bias in plan.biases.items())
        sent = (biases, sorted(plan.strings + plan.regexes))
    else:
        sent = sent_text(destination, profile, _in_chats(library, profile, fresh=False))
    return hashlib.sha256(repr(sent).encode()).hexdigest()[:16]


def _newest_preset(
    library: Library, profile: Profile, destination: Destination, chosen: Path
) -> Path:
    """The user may have exported their preset anew, or changed it in SillyTavern itself."""
    folders = [chosen.parent]
    if presets := _SILLYTAVERN_PRESETS.get(destination.format):
        from ltbias_gui.library.delivery import linking  # noqa: PLC0415 (seam: the link)

        folders += [user / presets for user in linking.links(library)]
    copies = later_copies(chosen, name_part(profile.name), folders)
    for path in copies:
        if path == chosen or not library.user_files.is_ours(path):
            return path
    raise LtbiasError(f"Your preset {chosen} is gone. Export anew, and merge into a fresh copy.")


def _refuse_without_tokenizer(workspace: Workspace, profile: Profile) -> None:
    """With the model's warning, since a tokenizer is of no use if its API takes no bias."""
    try:
        workspace.vocabulary(profile)
    except LtbiasError as error:
        warning = workspace.library.target(profile).model.warning
        raise LtbiasError(f"{error} {warning}".strip()) from None


def _without_ids(plan: Plan) -> str:
    if plan.vocabulary or any(planned.reason is Skip.MODEL_REFUSES for planned in plan.entries):
        return ""
    unmet = [planned.entry.text for planned in plan.entries if planned.reason is Skip.NO_TOKENIZER]
    fact = "Without the model's tokenizer, this holds string bans and no token ids."
    if not unmet:
        return f"{fact} Your entries need none."
    return f"{fact} Ids could add {counted(len(unmet), 'entry', 'entries')}: {quoted(unmet)}."
