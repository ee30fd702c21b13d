"""SillyTavern's Chat Completion and Text Completion presets."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ltbias_gui.backends import KOBOLDCPP, plain_number
from ltbias_gui.formats.write.export import ExportDraft, Job, rows_json, to_json
from ltbias_gui.formats.write.preset import GLOBAL_KEYS, Preset, bias_rows
from ltbias_gui.plan.result import Plan

_PANEL = "In SillyTavern, open AI Response Configuration (the sliders icon, top left)."
# Master Import knows a preset by these keys; null leaves each sampler as it is.
_NO_SAMPLERS = Preset("", dict.fromkeys(("name", "temp", "top_k", "top_p", "rep_pen")))


def chat(job: Job, plan: Plan) -> ExportDraft:
    steps = (
        _PANEL,
        "Scroll down to Logit Bias, press its Import button and pick this file.",
        "Save your Chat Completion preset, or it goes back to the bias list it had before.",
    )
    notes = [
        "SillyTavern sends a chat bias only to OpenAI, Azure, OpenRouter, Custom, ElectronHub "
        "and Chutes, and never for a model with “claude” in its name.",
        "The bias preset is named after the file, and SillyTavern refuses a name that is in use.",
    ]
    cap = KOBOLDCPP.abilities.max_ids
    if cap and len(plan.biases) > cap and not job.destination.server:
        notes.append(f"KoboldCpp reads only {cap} ids. If it is your server, pick it.")
    return ExportDraft(rows_json(_id_rows(plan)) + "\n", steps, tuple(notes))


def text(job: Job, plan: Plan) -> ExportDraft:
    bans = [f'"{string}"' for string in plan.strings]
    fields = (job.preset or _NO_SAMPLERS).merged(job.name, _id_rows(plan), bans)
    steps = import_steps(job, "Text Completion")
    if bans:
        steps += ("Under Banned Tokens/Strings, check that the switch is on.",)
    if not job.preset:
        notes = (
            "This preset holds no samplers: it takes over those of whichever preset you used "
            "before it, and it clears the JSON schema. To avoid that, export your own preset "
            "from SillyTavern and merge into it.",
        )
        return ExportDraft(to_json(fields), steps, notes)
    return ExportDraft(to_json(fields), steps, merge_notes(job.preset, plan.abilities.max_ids))


def _id_rows(plan: Plan) -> list[dict[str, Any]]:
    """Raw ids, which SillyTavern never tokenizes; one row a value keeps its panel short."""
    by_value: dict[float, list[int]] = defaultdict(list)
    for token, bias in plan.biases.items():
        by_value[bias].append(token)
    return bias_rows((str(ids), plain_number(bias)) for bias, ids in sorted(by_value.items()))


def import_steps(job: Job, api: str) -> tuple[str, ...]:
    return (
        f"Connect SillyTavern to your model with the {api} API.",
        _PANEL,
        "Press Import, beside the list of presets at the top, and pick this file.",
        f"Keep the preset “{job.name}” selected.",
    )


def merge_notes(preset: Preset, max_ids: int | None) -> tuple[str, ...]:
    notes = []
    if preset.own_rows or any(preset.own_bans):
        notes.append(
            "The biases and bans that were in your preset are kept, and ltbias has not checked "
            "them. Remove any that this profile replaces."
        )
        if max_ids:
            notes[-1] += f" Their tokens count towards the server's limit of {max_ids:,} ids."
    if any(key in preset.fields for key in GLOBAL_KEYS):
        notes.append("The file's global ban settings are left out: they would overwrite yours.")
    if preset.from_bundle:
        notes.append("Only the preset is taken from this Master Export, without its templates.")
    return tuple(notes)
