"""Files and paste boxes of the frontends other than SillyTavern."""

from __future__ import annotations

import json

from ltbias_gui.backends import LLAMACPP, plain_number
from ltbias_gui.formats.write.export import ExportDraft, Extra, Job, id_map, rows_json, to_json
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, FORCE
from ltbias_gui.text.wording import quoted

_MIKUPAD_APIS = {
    "llamacpp": (0, "llama.cpp", "http://127.0.0.1:8080"),
    "koboldcpp": (2, "KoboldCpp", "http://127.0.0.1:5001"),
    "openai": (3, "OpenAI Compatible", "https://api.openai.com"),
}
"""By server: the number and name of mikupad's API setting, and the usual address."""
_MIKUPAD_SCALE = 10
_MIKUPAD_BAN_BELOW = -99


def risuai(job: Job, plan: Plan) -> ExportDraft:
    rows = ([f"[[{token}]]", bias] for token, bias in id_map(plan).items())
    steps = (
        "In RisuAI, open Settings, then the bot's settings, and find Bias.",
        "Export the list that is there if you want to keep it: importing replaces it.",
        "Press the import button under Bias and pick this file.",
    )
    note = (
        "RisuAI sends these ids only to OpenAI's GPT models and to a custom API. It drops them for "
        "OpenRouter, and its Kobold, Ooba, Ollama, Horde and NovelAI connections ignore them."
    )
    return ExportDraft(rows_json(rows) + "\n", steps, (note,))


def kobold_lite(job: Job, plan: Plan) -> ExportDraft:
    steps = (
        "In KoboldAI Lite, open Settings, then Tokens, and press Expand Section.",
        "Paste this into the box under Logit Biases.",
    )
    if not plan.strings:
        return ExportDraft(to_json(id_map(plan)), steps)
    box = "Phrase / Word Ban (Anti-Slop)"
    bans = "||$||".join(string.replace("\n", "\\n") for string in plan.strings)
    return ExportDraft(
        to_json(id_map(plan)),
        (*steps, f"Copy the text “{box}”, and paste it under that heading."),
        ("Phrase bans work only when Lite is connected to KoboldCpp.",),
        extras=(Extra(box, bans),),
    )


def mikupad(job: Job, plan: Plan) -> ExportDraft:
    powers = dict(plan.biases)
    api, api_name, address = _MIKUPAD_APIS[job.destination.backend or ""]
    notes = []
    if job.destination.server == LLAMACPP:
        scaled = {token: round(bias * _MIKUPAD_SCALE, 6) for token, bias in powers.items()}
        powers = {token: max(BAN, min(FORCE, power)) for token, power in scaled.items()}
        notes.append("mikupad divides by 10 for llama.cpp, so its numbers are 10 times ours.")
        sent = [planned.entry for planned in plan.entries if planned.tokens]
        if banned := [e.text for e in sent if BAN < e.bias < _MIKUPAD_BAN_BELOW / _MIKUPAD_SCALE]:
            notes.append(f"Its scale ends at −9.9, so it bans {quoted(banned)} outright.")
        if capped := [e.text for e in sent if e.bias > FORCE / _MIKUPAD_SCALE]:
            notes.append(f"Its scale ends at +10, so that is all it gives {quoted(capped)}.")
    rows = {
        f"/{token}/": {"ids": [token], "strings": [], "power": plain_number(power)}
        for token, power in powers.items()
    }
    # What the numbers mean depends on the API, so the document brings its own.
    fields = {"name": job.name, "endpointAPI": api, "endpoint": address}
    fields["logitBias"] = {"bias": rows, "model": "none"}
    # mikupad parses each top-level value as JSON once more.
    document = {key: json.dumps(value, ensure_ascii=False) for key, value in fields.items()}
    steps: tuple[str, ...] = (
        "In mikupad, press Import under the list of sessions and pick this file.",
        f"It opens as a new, empty document with its API set to {api_name}. Leave that as it is.",
        "Paste your story there. If your server has another address, change only the Server box.",
    )
    extras: tuple[Extra, ...] = ()
    if plan.strings:
        steps += ("Copy the text “Banned Strings”, switch on that sampler and paste it there.",)
        extras = (Extra("Banned Strings", json.dumps(plan.strings, ensure_ascii=False)),)
    return ExportDraft(to_json(document), steps, tuple(notes), extras=extras)


def open_webui(job: Job, plan: Plan) -> ExportDraft:
    steps = (
        "In Open WebUI, open Controls (or the model's settings), then Advanced Params.",
        "Set logit_bias to Custom and paste this into its box.",
    )
    text = ", ".join(f"{token}:{bias}" for token, bias in id_map(plan).items())
    return ExportDraft(text, steps, ("This has no effect on models that run in Ollama.",))


def textgen_webui(job: Job, plan: Plan) -> ExportDraft:
    steps = ("In text-generation-webui, open Parameters and paste this into Token bans.",)
    note = "This box only bans. For gentler biases, export for its API or for SillyTavern."
    return ExportDraft(",".join(map(str, plan.biases)), steps, (note,))
