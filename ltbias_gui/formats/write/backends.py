"""Request fields and flags for servers, APIs and libraries."""

from __future__ import annotations

import math
from typing import Any

from ltbias_gui.formats.write.export import (
    Draft,
    Extra,
    Job,
    id_map,
    lists_json,
    plain_number,
    rows_json,
    to_json,
)
from ltbias_gui.formats.write.losses import loss, partial_loss
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, Entry, Mode

_STRINGS_FIELD = {"koboldcpp": "banned_tokens", "tabby": "banned_strings", "vllm": "bad_words"}
_REQUEST_STEPS = ("Add these fields to the JSON body of each generation request.",)
_VLLM_BAN_TOKENS = 1024
_BATCH_FILE_LINE = 8191

# Snippets load the exported file, so none of the user's words end up as code.
_OPENAI_SNIPPET = """\
import json
from pathlib import Path

from openai import OpenAI

fields = json.loads(Path({file!a}).read_text(encoding="utf-8"))
reply = OpenAI().chat.completions.create(
    model={model!a},
    messages=[{{"role": "user", "content": "Continue the story."}}],
    logit_bias=fields["logit_bias"],
)
print(reply.choices[0].message.content)
"""
_TRANSFORMERS_SNIPPET = """\
import json
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

name = {model!a}  # the model's Hugging Face name or its folder
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForCausalLM.from_pretrained(name)
fields = json.loads(Path({file!a}).read_text(encoding="utf-8"))
inputs = tokenizer("Once upon a time", return_tensors="pt")
output = model.generate(**inputs, max_new_tokens=40, **fields)
print(tokenizer.decode(output[0], skip_special_tokens=True))
"""


def request(job: Job, plan: Plan) -> Draft:
    """The id map that most servers share, and string bans under the server's own name for them."""
    format = job.destination.format
    fields: dict[str, Any] = {"logit_bias": id_map(plan)}
    strings = _within_vllm_budget(plan) if format == "vllm" else plan.strings
    if strings:
        fields[_STRINGS_FIELD[format]] = strings
    if format == "openrouter":  # or a provider without logit bias ignores it silently
        fields["provider"] = {"require_parameters": True}
    too_long = f"Left out (vLLM takes {_VLLM_BAN_TOKENS:,} tokens of banned strings in all)"
    return Draft(
        to_json(fields), _REQUEST_STEPS, losses=loss(too_long, plan.strings[len(strings) :])
    )


def openai(job: Job, plan: Plan) -> Draft:
    return Draft(
        to_json({"logit_bias": id_map(plan)}),
        ("Add this field to each Chat Completions request, as the Python snippet does.",),
        ("GPT-5, the o-series and the Responses API refuse logit bias.",),
        extras=(_snippet(_OPENAI_SNIPPET, job),),
    )


def llamacpp(job: Job, plan: Plan) -> Draft:
    pairs = [[token, plain_number(bias)] for token, bias in plan.biases.items()]
    strings = {"banned_strings": plan.strings} if plan.strings else {}
    return Draft(lists_json({"logit_bias": pairs, **strings}), _REQUEST_STEPS)


def llamacpp_flags(job: Job, plan: Plan) -> Draft:
    flags = " ".join(f"--logit-bias {token}{bias:+}" for token, bias in id_map(plan).items())
    notes = ["llama.cpp may warn that only the last flag counts, but it uses them all."]
    if len(flags) > _BATCH_FILE_LINE:
        notes.append("This line is too long for Windows' command prompt and for .bat files.")
    return Draft(flags, ("Add these flags to your llama-completion command.",), tuple(notes))


def transformers(job: Job, plan: Plan) -> Draft:
    fields: dict[str, list[Any]] = {
        "sequence_bias": [[[token], float(bias)] for token, bias in plan.biases.items()],
        "bad_words_ids": [ids for pair in _sequences(plan) for ids in pair],
    }
    return Draft(
        lists_json({name: rows for name, rows in fields.items() if rows}),  # [] is an error there
        ("Pass these fields to model.generate(), as the Python snippet does.",),
        extras=(_snippet(_TRANSFORMERS_SNIPPET, job),),
    )


def antislop(job: Job) -> Draft:
    """The sampler matches text and multiplies probabilities, so it needs no ids."""
    entries = [entry for entry in job.active if entry.mode is not Mode.IDS and entry.bias < 0]
    protected = [word.lower() for word in job.profile.protected]
    harmful = {e.text for e in entries if any(e.text.lower() in word for word in protected)}
    rows = ([entry.text, _multiplier(entry)] for entry in entries if entry.text not in harmful)
    losses = (
        *loss("Left out (ids)", (e.text for e in job.active if e.mode is Mode.IDS)),
        *loss("Left out (antislop only suppresses)", (e.text for e in job.active if e.bias > 0)),
        *loss("Left out (part of a protected word)", sorted(harmful)),
        *partial_loss("Inflections are not listed", (e.text for e in entries if e.inflect)),
    )
    return Draft(
        rows_json(rows) + "\n",
        ("Send this list as slop_phrases, with adjustment_strength set to 1.",),
        ("antislop matches inside words too, in any case: “aria” also hits “Maria”.",),
        losses,
    )


def _multiplier(entry: Entry) -> float:
    return 0 if entry.bias == BAN else float(f"{math.exp(entry.bias):.6g}")


def _sequences(plan: Plan) -> list[list[list[int]]]:
    """For each banned string, its ids at the start of a line and after a space."""
    encode = plan.vocabulary.encode_many
    return [[ids for ids in encode((text, f" {text}")) if ids] for text in plan.strings]


def _within_vllm_budget(plan: Plan) -> tuple[str, ...]:
    """vLLM refuses the whole request if the banned strings have too many tokens together."""
    used = 0
    for count, pair in enumerate(_sequences(plan)):
        used += sum(map(len, pair))
        if used > _VLLM_BAN_TOKENS:
            return plan.strings[:count]
    return plan.strings


def _snippet(template: str, job: Job) -> Extra:
    file = job.name + job.destination.suffix
    return Extra("Python", template.format(file=file, model=job.profile.model or "your-model"))
