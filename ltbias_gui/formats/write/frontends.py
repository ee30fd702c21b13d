"""Files and paste boxes of the frontends other than SillyTavern."""

from __future__ import annotations

import json

from ltbias_gui.formats.write.export import (
    Draft,
    Extra,
    Job,
    id_map,
    plain_number,
    rows_json,
    to_json,
)
from ltbias_gui.formats.write.losses import partial_loss
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, FORCE

_MIKUPAD_SCALE = 10
_MIKUPAD_BAN_BELOW = -99


def risuai(job: Job, plan: Plan) -> Draft:
    rows = ([f"[[{token}]]", bias] for token, bias in id_map(plan).items())
    steps = (
        "In RisuAI, open Settings, then the bot's settings, and find Bias.",
        "Export the list that is there if you want to keep it: importing replaces it.",
        "Press the import button under Bias and pick this file.",
    )
    note = (
        "RisuAI sends these ids only to OpenAI, OpenRouter and OpenAI-compatible addresses. Its "
        "Kobold, Ooba, Ollama, Horde and NovelAI connections ignore them."
    )
    return Draft(rows_json(rows) + "\n", steps, (note,))


def kobold_lite(job: Job, plan: Plan) -> Draft:
    steps = ("In KoboldAI Lite, open Settings, press Logit Biases and paste this into the box.",)
    if not plan.strings:
        return Draft(to_json(id_map(plan)), steps)
    box = "Phrase / Token Ban (Anti-Slop)"
    bans = "||$||".join(string.replace("\n", "\\n") for string in plan.strings)
    return Draft(
        to_json(id_map(plan)),
        (*steps, f"Press {box} and paste the second text there."),
        ("Phrase bans work only when Lite is connected to KoboldCpp.",),
        extras=(Extra(box, bans),),
    )


def mikupad(job: Job, plan: Plan) -> Draft:
    powers = dict(plan.biases)
    notes: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    if job.destination.backend == "llamacpp":
        scaled = {token: round(bias * _MIKUPAD_SCALE, 6) for token, bias in powers.items()}
        powers = {token: max(BAN, min(FORCE, power)) for token, power in scaled.items()}
        notes = ("mikupad divides by 10 for llama.cpp, so its numbers are 10 times ours.",)
        banned = (t for t in scaled if scaled[t] < _MIKUPAD_BAN_BELOW and plan.biases[t] != BAN)
        capped = (t for t in scaled if scaled[t] > FORCE)
        piece = plan.vocabulary.piece
        losses = (
            *partial_loss("Banned outright (mikupad's scale ends at −9.9)", map(piece, banned)),
            *partial_loss("Lowered to +10 (mikupad's scale ends there)", map(piece, capped)),
        )
    rows = {
        f"/{token}/": {"ids": [token], "strings": [], "power": plain_number(power)}
        for token, power in powers.items()
    }
    # mikupad parses each top-level value as JSON once more.
    fields = {"name": job.name, "logitBias": {"bias": rows, "model": "none"}}
    document = {key: json.dumps(value, ensure_ascii=False) for key, value in fields.items()}
    steps: tuple[str, ...] = (
        "In mikupad, press Import under the list of sessions and pick this file.",
        "It opens as a new, empty document: paste your story there, and check the API setting.",
    )
    extras: tuple[Extra, ...] = ()
    if plan.strings:
        steps += ("Switch on the Banned Strings sampler and paste the second text into its box.",)
        extras = (Extra("Banned Strings", json.dumps(plan.strings, ensure_ascii=False)),)
    return Draft(to_json(document), steps, notes, losses, extras)


def open_webui(job: Job, plan: Plan) -> Draft:
    steps = (
        "In Open WebUI, open Controls (or the model's settings), then Advanced Params.",
        "Set logit_bias to Custom and paste this into its box.",
    )
    text = ", ".join(f"{token}:{bias}" for token, bias in id_map(plan).items())
    return Draft(text, steps, ("This has no effect on models that run in Ollama.",))


def textgen_webui(job: Job, plan: Plan) -> Draft:
    steps = ("In text-generation-webui, open Parameters and paste this into Token bans.",)
    note = "This box only bans. For gentler biases, export for its API or for SillyTavern."
    return Draft(",".join(map(str, plan.biases)), steps, (note,))
