"""Request fields and flags for servers, APIs and libraries."""

from __future__ import annotations

import math
from typing import Any

from ltbias_gui.backends import GENERIC
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.write.export import (
    NEEDS_MATCHER,
    ExportDraft,
    Extra,
    Job,
    id_map,
    lists_json,
    literals,
    rows_json,
    to_json,
)
from ltbias_gui.formats.write.losses import Loss, loss, partial_loss
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import BAN, Entry, Mode

_REQUEST_STEPS = ("Add these fields to the JSON body of each generation request.",)
_BATCH_FILE_LINE = 8191
_SNIPPET_TOKENS = 60

# Snippets load the exported file, and the user's words go in as Python literals.
_OPENAI_SNIPPET = """\
import json
from pathlib import Path

from openai import OpenAI

fields = json.loads(Path({file!a}).read_text(encoding="utf-8"))
reply = OpenAI().chat.completions.create(
    model={model!a},
    messages=[{{"role": "user", "content": {prompt!a}}}],
    logit_bias=fields["logit_bias"],
    max_tokens={max_tokens},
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
inputs = tokenizer({prompt!a}, return_tensors="pt")
output = model.generate(**inputs, max_new_tokens={max_tokens}, **fields)
print(tokenizer.decode(output[0], skip_special_tokens=True))
"""


def request(job: Job, plan: Plan) -> ExportDraft:
    server = job.destination.server or GENERIC
    fields: dict[str, Any] = {"logit_bias": [] if server.bias_pairs else {}}
    fields |= server.request_fields(plan.biases, plan.strings, plan.regexes)
    text = lists_json(fields) if server.bias_pairs else to_json(fields)
    return ExportDraft(text, _REQUEST_STEPS, _about_labels(plan))


def openai(job: Job, plan: Plan) -> ExportDraft:
    return ExportDraft(
        request(job, plan).text,
        ("Add its field to each Chat Completions request, as the Python snippet does.",),
        (*_about_labels(plan), "GPT-5, the o-series and the Responses API refuse logit bias."),
        extras=(_snippet(_OPENAI_SNIPPET, job, plan),),
    )


def llamacpp_flags(job: Job, plan: Plan) -> ExportDraft:
    flags = " ".join(f"--logit-bias {token}{bias:+}" for token, bias in id_map(plan).items())
    notes = ["llama.cpp may warn that only the last flag counts, but it uses them all."]
    if len(flags) > _BATCH_FILE_LINE:
        notes.append("This line is too long for Windows' command prompt and for .bat files.")
    return ExportDraft(flags, ("Add these flags to your llama-completion command.",), tuple(notes))


def transformers(job: Job, plan: Plan) -> ExportDraft:
    if plan.vocabulary is None:
        raise LtbiasError("transformers takes token ids, so choose a model first.")
    spellings = [lead + text for text in plan.strings for lead in ("", " ")]
    fields: dict[str, list[Any]] = {
        "sequence_bias": [[[token], float(bias)] for token, bias in plan.biases.items()],
        "bad_words_ids": [ids for ids in plan.vocabulary.encode_many(spellings) if ids],
    }
    return ExportDraft(
        lists_json({name: rows for name, rows in fields.items() if rows}),  # [] is an error there
        ("Pass its fields to model.generate(), as the Python snippet does.",),
        extras=(_snippet(_TRANSFORMERS_SNIPPET, job, plan),),
    )


def antislop(job: Job) -> ExportDraft:
    """The sampler matches text and multiplies probabilities, so it needs no ids."""
    protected = "\n".join(job.profile.protected).lower()
    rows: list[tuple[str, float]] = []
    losses: list[Loss] = []
    for entry in job.active:
        texts = literals(entry)
        if entry.mode is Mode.IDS:
            losses += loss("antislop takes no ids", [entry.text])
        elif entry.bias > 0:
            losses += loss("antislop only suppresses", [entry.text])
        elif not texts:
            losses += loss(NEEDS_MATCHER, [entry.text])
        elif any(text.lower() in protected for text in texts):
            losses += loss("it is part of a protected word", [entry.text])
        else:
            rows += [(text, _multiplier(entry)) for text in texts]
            if entry.inflect:
                losses += partial_loss("its inflections are not listed", [entry.text])
    return ExportDraft(
        rows_json(rows) + "\n",
        ("Send this list as slop_phrases, with adjustment_strength set to 1.",),
        ("antislop matches inside words too, in any case: “aria” also hits “Maria”.",),
        tuple(losses),
    )


def _multiplier(entry: Entry) -> float:
    return 0 if entry.bias == BAN else float(f"{math.exp(entry.bias):.6g}")


def _about_labels(plan: Plan) -> tuple[str, ...]:
    note = (
        "Set max_tokens to 1, or the model repeats the forced tokens without end. A label of "
        "several tokens then comes back as its first."
    )
    return (note,) if plan.labels else ()


def _snippet(template: str, job: Job, plan: Plan) -> Extra:
    question = f"Answer with one of: {', '.join(plan.labels)}.\n\nText: (your text here)"
    code = template.format(
        file=str(job.file),
        model=job.profile.model or "your-model",
        prompt=question if plan.labels else "Once upon a time",
        max_tokens=1 if plan.labels else _SNIPPET_TOKENS,
    )
    return Extra("Python", code)
