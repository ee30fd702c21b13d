"""Prompt text: for what a bias cannot do, and for models that take no bias."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ltbias_gui.formats.destinations import SILLYTAVERN_MACRO
from ltbias_gui.formats.write.export import Draft, Job, to_json
from ltbias_gui.formats.write.losses import loss
from ltbias_gui.profile import Entry, Mode

MAX_PHRASES = 40
_NOTE = (
    "Prompt text is a request that the model may ignore, and naming a phrase can remind a small "
    "model of it. Keep the list to the worst offenders."
)


def prompt_text(entries: Iterable[Entry]) -> tuple[str, tuple[str, ...]]:
    """The text for the strongest entries, and the loss lines for the rest."""
    phrases: dict[str, tuple[str, float]] = {}
    wordless, macros = [], []
    for entry in sorted(entries, key=lambda entry: -abs(entry.bias)):
        phrase = " ".join(entry.text.split())
        if entry.mode is Mode.IDS or not phrase:
            wordless.append(entry.text)
        elif re.search(SILLYTAVERN_MACRO, phrase):
            macros.append(entry.text)
        else:
            phrases.setdefault(phrase.casefold(), (phrase, entry.bias))
    ranked = list(phrases.values())
    avoid = ", ".join(f'"{phrase}"' for phrase, bias in ranked[:MAX_PHRASES] if bias < 0)
    favor = ", ".join(f'"{phrase}"' for phrase, bias in ranked[:MAX_PHRASES] if bias > 0)
    sentences = []
    if avoid:
        sentences.append(f"Write without these expressions or close variants of them: {avoid}.")
    if favor:
        sentences.append(f"Where they fit, prefer: {favor}.")
    losses = (
        *loss("Left out (not words)", wordless),
        *loss("Left out (SillyTavern would run it as a macro)", macros),
        *loss(
            f"Left out (prompt text takes the {MAX_PHRASES} strongest entries)",
            (phrase for phrase, _ in ranked[MAX_PHRASES:]),
        ),
    )
    return f"[Style: {' '.join(sentences)}]" if sentences else "", losses


def authors_note(job: Job) -> Draft:
    text, losses = prompt_text(job.active)
    steps = (
        "In SillyTavern, open the menu left of the message box and choose Author's Note.",
        "Paste this into the first box. It also works in any frontend's system prompt.",
    )
    return Draft(text, steps, (_NOTE,), losses)


def world_info(job: Job) -> Draft:
    text, losses = prompt_text(job.active)
    # Always on, as a system message just before the latest one.
    entry = {"uid": 0, "key": [], "comment": job.profile.name, "content": text, "constant": True}
    entry |= {"position": 4, "depth": 1, "role": 0, "order": 100, "disable": False}
    steps = (
        "In SillyTavern, open World Info (the book icon), press Import and pick this file.",
        f"Add “{job.name}” to Active World(s), at the top: until then it does nothing.",
    )
    return Draft(to_json({"entries": {"0": entry}}), steps, (_NOTE,), losses)
