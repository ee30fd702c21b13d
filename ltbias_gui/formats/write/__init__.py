"""Turn a profile and its plan into what a destination imports. Nothing here touches the disk,
except to read the preset to merge into."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import Destination, Merge
from ltbias_gui.formats.write.export import Export, Extra, Job
from ltbias_gui.formats.write.names import Series
from ltbias_gui.formats.write.preset import NOVELAI, TEXT_COMPLETION, Preset, read_preset
from ltbias_gui.profile import Profile

if TYPE_CHECKING:
    from ltbias_gui.plan.result import Plan

__all__ = ["Export", "Extra", "next_number", "write"]

_EXPERIMENTAL = "This export is experimental: it has not been confirmed with the real program."


def write(
    destination: Destination,
    profile: Profile,
    plan: Plan | None,
    *,
    merge: Path | None = None,
    number: int = 1,
) -> Export:
    """`plan` must have been made with `destination.abilities`."""
    from ltbias_gui.formats.write.writers import draft_for

    if destination.no_export:
        raise LtbiasError(destination.no_export)
    preset = _preset(destination, merge)
    series = Series.of(destination, profile, plan, preset)
    if preset and series.name(number).casefold() == preset.name.casefold():
        number += 1  # SillyTavern overwrites a preset of the same name without asking
    job = Job(destination, profile, series.name(number), preset)
    draft = draft_for(job, plan)
    cautions = (_EXPERIMENTAL if destination.experimental else "", destination.caution)
    # Half a character in the user's preset goes back out as the JSON escape that it came in.
    content = draft.text.encode(draft.encoding, errors="backslashreplace")
    return Export(
        text=content.decode(draft.encoding),
        content=content,
        file_name=job.name + destination.suffix,
        steps=draft.steps,
        notes=(*draft.notes, *filter(None, cautions)),
        losses=draft.losses,
        extras=draft.extras,
    )


def next_number(
    folder: Path,
    destination: Destination,
    profile: Profile,
    plan: Plan | None,
    *,
    merge: Path | None = None,
) -> int:
    """A `number` for `write` whose file name is new to `folder` and is not the last export's."""
    series = Series.of(destination, profile, plan, _preset(destination, merge))
    return series.number_after(folder, profile.last_export.path if profile.last_export else "")


def _preset(destination: Destination, merge: Path | None) -> Preset | None:
    if merge is None:
        if destination.merge is Merge.REQUIRED:
            raise LtbiasError(
                f"{destination.label} needs a preset of yours to merge into, because a file with "
                "only biases would blank your samplers. Export your preset from SillyTavern first."
            )
        return None
    if destination.merge is Merge.NONE:
        raise LtbiasError(
            f"{destination.label} can't be merged into a preset. Only SillyTavern's Text "
            "Completion and NovelAI presets hold a bias list."
        )
    return read_preset(merge, TEXT_COMPLETION if destination.needs_plan else NOVELAI)
