"""Which function writes which format, and what every export of a plan says besides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.write import backends, frontends, prompt, sharing, sillytavern
from ltbias_gui.formats.write.export import Draft, Extra, Job
from ltbias_gui.formats.write.losses import plan_losses
from ltbias_gui.plan.result import Plan

# A format in neither table is a request with an id map.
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


def draft_for(job: Job, plan: Plan | None) -> Draft:
    if not job.destination.needs_plan:
        return _FROM_ENTRIES[job.destination.format](job)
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
