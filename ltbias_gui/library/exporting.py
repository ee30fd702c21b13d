"""Export a profile, remember it, and tell when that export is out of date."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import safe_stem, write_atomic
from ltbias_gui.formats.destinations import DESTINATIONS, SHARING, Destination
from ltbias_gui.formats.write import Export, next_number, write
from ltbias_gui.library.tokenizer_match import Match, Verdict
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import LastExport, Profile

if TYPE_CHECKING:  # the window names these jobs, and must not load the planner for it
    from ltbias_gui.library.workspace import Workspace


class Prepared(NamedTuple):
    """An export that is ready to be shown, saved or copied."""

    export: Export
    destination: Destination
    merge: Path | None
    digest: str
    verdict: Verdict | None
    """None for exports without ids."""

    @property
    def mismatch(self) -> Verdict | None:
        return self.verdict if self.verdict and self.verdict.match is Match.MISMATCH else None


def prepare(
    workspace: Workspace,
    profile: Profile,
    destination: Destination,
    merge: Path | None = None,
    folder: Path | None = None,
) -> Prepared:
    """With a `folder`, the export gets a name that is new there."""
    plan = workspace.plan_for(profile, destination)
    whole = plan.profile if plan else workspace.library.resolved(profile)
    number = next_number(folder, destination, whole, plan, merge=merge) if folder else 1
    export = write(destination, whole, plan, merge=merge, number=number)
    verdict = workspace.verdict(profile, plan) if plan else None
    warning = workspace.library.target(profile).model.warning if plan else ""
    doubt = verdict.message if verdict and verdict.match is Match.UNVERIFIED else ""
    export = replace(export, notes=(*filter(None, (warning, doubt)), *export.notes))
    return Prepared(export, destination, merge, _digest(whole, plan), verdict)


def prepare_again(workspace: Workspace, profile: Profile) -> tuple[Prepared, Path | None]:
    """The last export made anew, and where it goes: None for the clipboard."""
    last = profile.last_export
    if last is None or last.destination not in DESTINATIONS:
        raise LtbiasError(f"“{profile.name}” has not been exported yet.")
    destination = DESTINATIONS[last.destination]
    merge = Path(last.merge_path) if last.merge_path else None
    if not last.path:
        return prepare(workspace, profile, destination, merge), None
    path = Path(last.path)
    if not destination.id.startswith("sillytavern"):
        return prepare(workspace, profile, destination, merge), path
    # SillyTavern refuses a name that it has, or overwrites that preset, so take the next number.
    prepared = prepare(workspace, profile, destination, merge, path.parent)
    return prepared, path.with_name(prepared.export.file_name)


def save(prepared: Prepared, path: Path) -> None:
    if prepared.merge and path.exists() and path.resolve() == prepared.merge.resolve():
        raise LtbiasError(f"{path} is your own preset. Save the merged one under another name.")
    write_atomic(path.resolve(), prepared.export.content)


def copy_name(profile: Profile) -> str:
    return safe_stem(profile.name) + DESTINATIONS["ltbias"].suffix


def save_copy(profile: Profile, path: Path) -> None:
    write_atomic(path, write(DESTINATIONS["ltbias"], profile, None).content)


def remembering(profile: Profile, prepared: Prepared, path: Path | None) -> Profile:
    """Sharing a profile doesn't displace the export that the user plays with."""
    if prepared.destination.group == SHARING:
        return profile
    last = LastExport(
        prepared.destination.id,
        str(path.absolute()) if path else "",
        str(prepared.merge.absolute()) if prepared.merge else "",
        prepared.digest,
        datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    return replace(profile, last_export=last)


def is_stale(workspace: Workspace, profile: Profile, plan: Plan | None) -> bool:
    """`plan` is the profile's own, if it has one."""
    last = profile.last_export
    if last is None or (destination := DESTINATIONS.get(last.destination)) is None:
        return False
    if not destination.needs_plan:
        return last.digest != _digest(workspace.library.resolved(profile), None)
    if plan and plan.abilities != destination.abilities:
        plan = workspace.plan(profile, destination.abilities)
    return plan is None or last.digest != _digest(profile, plan)


def _digest(profile: Profile, plan: Plan | None) -> str:
    sent: object
    if plan:
        sent = (
            sorted((token, float(bias)) for token, bias in plan.biases.items()),
            sorted(plan.strings),
        )
    else:
        sent = [(e.text, float(e.bias), e.mode.value) for e in profile.entries if e.enabled]
    return hashlib.sha256(repr(sent).encode()).hexdigest()[:16]
