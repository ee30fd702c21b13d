"""SillyTavern's three kinds of preset."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ltbias_gui.formats.write.export import Draft, Job, plain_number, rows_json, to_json
from ltbias_gui.formats.write.losses import loss, partial_loss
from ltbias_gui.formats.write.preset import GLOBAL_KEYS, Preset, bias_rows
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, Entry, Mode

NOVELAI_SCALE = 50
"""Our −100..100 is NovelAI's −2..2, so the usual −5 becomes its usual −0.1."""
_NOVELAI_ROWS, _NOVELAI_BANS = 1024, 2048
_PANEL = "In SillyTavern, open AI Response Configuration (the sliders icon, top left)."
# Master Import knows a preset by these keys; null leaves each sampler as it is.
_NO_SAMPLERS = Preset("", dict.fromkeys(("name", "temp", "top_k", "top_p", "rep_pen")))


def chat(job: Job, plan: Plan) -> Draft:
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
    if not job.destination.backend and len(plan.biases) > 512:
        notes.append("KoboldCpp reads only 512 ids. If it is your server, pick it as the backend.")
    return Draft(rows_json(_id_rows(plan)) + "\n", steps, tuple(notes))


def text(job: Job, plan: Plan) -> Draft:
    bans = [f'"{string}"' for string in plan.strings]
    fields = (job.preset or _NO_SAMPLERS).merged(job.name, _id_rows(plan), bans)
    steps = _import_steps(job, "Text Completion")
    if bans:
        steps += ("Under Banned Tokens/Strings, check that the switch is on.",)
    if not job.preset:
        notes = (
            "This preset holds no samplers: it takes over those of whichever preset you used "
            "before it, and it clears the JSON schema. To avoid that, export your own preset "
            "from SillyTavern and merge into it.",
        )
        return Draft(to_json(fields), steps, notes)
    return Draft(to_json(fields), steps, _merge_notes(job.preset, plan.abilities.max_ids))


def novelai(job: Job) -> Draft:
    assert job.preset  # the destination requires a merge
    room = _NOVELAI_ROWS - len(job.preset.own_rows)
    ban_room = _NOVELAI_BANS - len(job.preset.own_bans)
    rows: list[tuple[str, float]] = []
    bans: list[str] = []
    foreign, over = [], []
    for entry in sorted(job.active, key=lambda entry: -abs(entry.bias)):
        lines = _novelai_lines(entry)
        if entry.vocabulary:
            foreign.append(entry.text)
        elif entry.bias == BAN and "\n" not in entry.text:
            # SillyTavern turns a plain line into up to eight variants of case and spacing.
            cost = 8 if entry.mode is Mode.WORD else len(lines)
            if cost <= ban_room:
                bans += lines
                ban_room -= cost
                continue
            over.append(entry.text)
        elif len(rows) + len(lines) <= room:
            rows += [(line, plain_number(round(entry.bias / NOVELAI_SCALE, 6))) for line in lines]
        else:
            over.append(entry.text)
    notes = (
        f"NovelAI's scale is −2 to 2, so each bias is divided by {NOVELAI_SCALE}: −5 becomes "
        "−0.1. Entries at −100 become bans. The two scales are not alike, so try it and adjust.",
        "Entries go out as text, so ltbias can't show their tokens or collateral on NovelAI.",
        *_merge_notes(job.preset, None),
    )
    losses = (
        *loss("Left out (ids of another model's vocabulary)", foreign),
        *loss(f"Left out (NovelAI takes {_NOVELAI_ROWS} biases and {_NOVELAI_BANS} bans)", over),
        *partial_loss(
            "Only the spelling that you typed is covered",
            (entry.text for entry in job.active if _has_more_forms(entry)),
        ),
    )
    fields = job.preset.merged(job.name, bias_rows(rows), bans)
    return Draft(to_json(fields), _import_steps(job, "NovelAI"), notes, losses)


def _id_rows(plan: Plan) -> list[dict[str, Any]]:
    """Raw ids, which SillyTavern never tokenizes; one row a value keeps its panel short."""
    by_value: dict[float, list[int]] = defaultdict(list)
    for token, bias in plan.biases.items():
        by_value[bias].append(token)
    return bias_rows((str(ids), plain_number(bias)) for bias, ids in sorted(by_value.items()))


def _novelai_lines(entry: Entry) -> list[str]:
    if entry.mode is Mode.IDS:  # one row is one sequence there
        return [str(list(entry.ids))] if entry.sequence else [f"[{id}]" for id in entry.ids]
    if entry.mode is not Mode.WORD:
        return [f"{{{entry.text}}}"]
    word = entry.text.strip()
    return [f"{{ {word}}}" if word[0] + word[-1] in ("{}", "[]") else word]


def _has_more_forms(entry: Entry) -> bool:
    if entry.mode is Mode.WORD:
        return entry.inflect or entry.bias != BAN
    return entry.mode is Mode.CONTAINING


def _import_steps(job: Job, api: str) -> tuple[str, ...]:
    return (
        f"Connect SillyTavern to your model with the {api} API.",
        _PANEL,
        "Press Import, beside the list of presets at the top, and pick this file.",
        f"Keep the preset “{job.name}” selected.",
    )


def _merge_notes(preset: Preset, max_ids: int | None) -> tuple[str, ...]:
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
