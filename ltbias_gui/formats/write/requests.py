"""Request fields and flags for servers, APIs and libraries."""

from __future__ import annotations

import math
from typing import Any

from ltbias_gui.backends import GENERIC
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.write.export import (
    ExportDraft,
    Extra,
    Job,
    hits_spared,
    id_map,
    lists_json,
    literals,
    rows_json,
    to_json,
    why_no_text,
)
from ltbias_gui.formats.write.losses import Loss, loss, partial_loss
from ltbias_gui.plan import listed_wordings
from ltbias_gui.plan.result import Plan, Skip
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.text import spellings
from ltbias_gui.text.wording import counted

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
    wanted: dict[Entry, list[str]] = {}
    losses: list[Loss] = []
    for entry in job.active:
        texts = literals(entry)
        if entry.bias > 0:
            losses += loss("antislop only suppresses", [entry.text])
        elif not texts:
            losses += loss(why_no_text(entry) or Skip.SPARED, [entry.text])
        elif any(text.lower() in protected for text in texts):
            losses += loss("it is part of a protected word", [entry.text])
        else:
            others = (text for text in _other_forms(job, entry) if text.lower() not in protected)
            wanted[entry] = list(dict.fromkeys((*texts, *others)))
            if listed_wordings.varies(entry, "en"):
                losses += partial_loss(Skip.OTHER_WORDINGS, [entry.text])
    kept = _within(job.profile.max_strings, wanted)
    over = f"it is over the limit of {counted(job.profile.max_strings or 0, 'string')}"
    for entry, texts_wanted in wanted.items():
        if cut := [text for text in texts_wanted if (entry, text) not in kept]:
            losses += (loss if cut == texts_wanted else partial_loss)(over, [entry.text])
    rows = [(text, _multiplier(e)) for e in wanted for text in wanted[e] if (e, text) in kept]
    return ExportDraft(
        rows_json(rows) + "\n",
        ("Send this list as slop_phrases, with adjustment_strength set to 1.",),
        ("antislop matches inside words too, in any case: “aria” also hits “Maria”.",),
        tuple(losses),
    )


def _other_forms(job: Job, entry: Entry) -> list[str]:
    """A word's endings or a phrase's commonest wordings, where the entry's text isn't in them."""
    if listed_wordings.varies(entry, "en"):
        found = listed_wordings.worth_listing(entry, "en", len(job.profile.entries))
        texts = [text for text, _ in found]
    else:
        texts = spellings.stems(entry, "en")[1:]
    return [t for t in texts if entry.text.lower() not in t.lower() and not hits_spared(entry, t)]


def _within(cap: int | None, wanted: dict[Entry, list[str]]) -> set[tuple[Entry, str]]:
    """Each entry's first text before any second: what the user typed, then the commonest."""

    def order(entry: Entry, place: int) -> tuple[int, bool, float]:
        return place, bool(entry.source or entry.origin), -listed_wordings.rate_of(entry.text)

    places = [(entry, place) for entry, texts in wanted.items() for place in range(len(texts))]
    best = sorted(places, key=lambda each: order(*each))[:cap] if cap else places
    return {(entry, wanted[entry][place]) for entry, place in best}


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
