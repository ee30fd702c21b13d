"""Turn a profile and its plan into what a destination imports. Nothing here touches the disk,
except to read the preset to merge into."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import Destination, Merge
from ltbias_gui.formats.write import backends, frontends, prompt, sharing, sillytavern
from ltbias_gui.formats.write.export import Draft, Export, Extra, Job
from ltbias_gui.formats.write.losses import plan_losses
from ltbias_gui.formats.write.names import Series
from ltbias_gui.formats.write.preset import NOVELAI, TEXT_COMPLETION, Preset, read_preset
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import Profile

__all__ = ["Export", "Extra", "next_number", "write"]

# A format that is in neither table is a request with an id map.
_FROM_PLAN: dict[str, Callable[[Job, Plan], Draft]] = {
    "sillytavern-text": sillytavern.text,
    "sillytavern-chat": sillytavern.chat,
    "risuai": frontends.risuai,
    "kobold-lite": frontends.kobold_lite,
    "mikupad": frontends.mikupad,
    "open-webui": frontends.open_webui,
    "textgen-webui": frontends.textgen_webui,
    "openai": backends.openai,
    "llamacpp": backends.llamacpp,
    "ik-llamacpp": backends.llamacpp,
    "llamacpp-flags": backends.llamacpp_flags,
    "transformers": backends.transformers,
}
_FROM_ENTRIES: dict[str, Callable[[Job], Draft]] = {
    "sillytavern-novelai": sillytavern.novelai,
    "antislop": backends.antislop,
    "authors-note": prompt.authors_note,
    "world-info": prompt.world_info,
    "ltbias": sharing.profile,
    "text": sharing.plain_text,
    "csv": sharing.spreadsheet,
}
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
    if destination.ignores_bias:
        raise LtbiasError(destination.ignores_bias)
    preset = _preset(destination, merge)
    series = Series.of(destination, profile, plan, preset)
    if preset and series.name(number).casefold() == preset.name.casefold():
        number += 1  # SillyTavern overwrites a preset of the same name without asking
    job = Job(destination, profile, series.name(number), preset)
    draft = (
        _planned(job, plan) if destination.needs_plan else _FROM_ENTRIES[destination.format](job)
    )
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


def _planned(job: Job, plan: Plan | None) -> Draft:
    if plan is None:
        raise LtbiasError(f"{job.destination.label} takes token ids, so choose a model first.")
    if plan.abilities != job.destination.abilities:
        raise ValueError(f"The plan was not made for {job.destination.id}.")
    draft = _FROM_PLAN.get(job.destination.format, backends.request)(job, plan)
    notes = []
    if plan.biases:
        notes.append(
            f"These ids hold only for models with the {plan.vocabulary.label} tokenizer. On any "
            "other model they hit unrelated words, so export again when you switch."
        )
    elif not plan.strings:
        notes.append("This export holds no biases or bans, so it will change nothing.")
    text, _ = prompt.prompt_text(p.entry for p in plan.entries if not (p.tokens or p.strings))
    fallback = (Extra("Prompt text for the entries that were left out", text),) if text else ()
    return replace(
        draft,
        notes=(*notes, *draft.notes),
        losses=plan_losses(plan) + draft.losses,
        extras=draft.extras + fallback,
    )
