"""Prompt text: for what a bias cannot do, and for models that take no bias."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, cycle
from typing import NamedTuple

from ltbias_gui.formats.destinations import SILLYTAVERN_MACRO
from ltbias_gui.formats.write.export import ExportDraft, Job, to_json
from ltbias_gui.formats.write.losses import Loss, loss
from ltbias_gui.mining.packs import PERSONA_PACK, persona_prompt
from ltbias_gui.mining.values import Kind
from ltbias_gui.mining.words import JOINERS, LETTERS_OF_A_PHRASE, NEVER_LAST, rough_stem, terms_of
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import patterns
from ltbias_gui.text.expressions import is_expression
from ltbias_gui.text.words import is_unspaced

MAX_PHRASES = 40
_TURNS = (Kind.PHRASE, Kind.WORD, Kind.NAME, Kind.CONSTRUCTION, Kind.WORD, *(Kind.PHRASE,) * 3)
"""The kinds share the places, or banned phrases would take them all."""
_LITTLE_WORDS = JOINERS | NEVER_LAST | {"down", "up", "in", "on", "at", "to", "with", "is", "was"}
_NOTE = (
    "Prompt text is a request that the model may ignore, and naming a phrase can remind a small "
    "model of it. Keep the list to the worst offenders."
)


class _Wording(NamedTuple):
    """An entry as the prompt would name it."""

    entry: Entry
    text: str
    kind: Kind
    core: frozenset[str]
    """The stems of its telling words."""

    def is_variant_of(self, other: _Wording) -> bool:
        if self.kind is not other.kind or (self.entry.bias < 0) != (other.entry.bias < 0):
            return False
        if self.kind is not Kind.PHRASE or is_unspaced(self.text):
            return self.core == other.core
        shared = len(self.core & other.core)
        return shared >= min(2, len(self.core), len(other.core))


def prompt_text(entries: Iterable[Entry]) -> tuple[str, tuple[Loss, ...]]:
    """The text that names each of the worst clichés once, and what it leaves out."""
    wordings, wordless, macros = [], [], []
    for entry in _worst_first(entries):
        if not (wording := _wording(entry)):
            wordless.append(entry.text)
        elif re.search(SILLYTAVERN_MACRO, wording.text):
            macros.append(entry.text)
        else:
            wordings.append(wording)
    named: list[_Wording] = []
    no_room = []
    for wording in _in_turns(wordings):
        if any(map(wording.is_variant_of, named)):
            continue
        if len(named) < MAX_PHRASES:
            named.append(wording)
        else:
            no_room.append(wording.entry.text)
    named.sort(key=lambda wording: list(Kind).index(wording.kind))
    sentences = []
    if avoid := ", ".join(f'"{each.text}"' for each in named if each.entry.bias < 0):
        sentences.append(f"Write without these expressions or close variants of them: {avoid}.")
    if favor := ", ".join(f'"{each.text}"' for each in named if each.entry.bias > 0):
        sentences.append(f"Where they fit, prefer: {favor}.")
    losses = (
        *loss("it can't be put into words", wordless),
        *loss("SillyTavern would run it as a macro", macros),
        *loss(f"prompt text names only {MAX_PHRASES} clichés", no_room),
    )
    return f"[Style: {' '.join(sentences)}]" if sentences else "", losses


def _worst_first(entries: Iterable[Entry]) -> list[Entry]:
    """What the user typed, then the strongest. Among equals, each source gets its share."""
    groups = defaultdict(list)
    for entry in entries:
        if PERSONA_PACK not in entry.tags:  # or characters could not address the user
            groups[entry.source, entry.bias].append(entry)
    ranked = {
        entry.key: (bool(entry.source), -abs(entry.bias), place / len(group))
        for group in groups.values()
        for place, entry in enumerate(group)
    }
    return sorted(chain(*groups.values()), key=lambda entry: ranked[entry.key])


def _wording(entry: Entry) -> _Wording | None:
    text, has_gap = entry.text, False
    if entry.mode is Mode.PATTERN:
        pattern = patterns.parse(text)
        text = next(iter(pattern.phrases or pattern.examples), "")
        text, gaps = patterns.GAP.subn("…", text)
        has_gap = gaps > 0
    elif entry.mode is Mode.IDS or (entry.mode is Mode.CONTAINING and is_expression(text)):
        return None
    if not (text := " ".join(text.split())):
        return None
    if has_gap:
        kind = Kind.CONSTRUCTION
    elif " " in text or (is_unspaced(text) and len(text) >= LETTERS_OF_A_PHRASE):
        kind = Kind.PHRASE
    else:
        kind = Kind.NAME if text.istitle() else Kind.WORD
    telling = [term for term in terms_of(text) if term not in _LITTLE_WORDS]
    if not telling or any(map(str.isdigit, text)):
        telling = [text.casefold()]
    return _Wording(entry, text, kind, frozenset(map(rough_stem, telling)))


def _in_turns(wordings: list[_Wording]) -> Iterator[_Wording]:
    queues = {kind: [each for each in reversed(wordings) if each.kind is kind] for kind in Kind}
    for kind in cycle(_TURNS):
        if not any(queues.values()):
            return
        if queues[kind]:
            yield queues[kind].pop()


def _text_for(job: Job) -> tuple[str, tuple[Loss, ...]]:
    text, losses = prompt_text(job.active)
    if job.profile.persona.strip():
        text = f"{text}\n[{persona_prompt(job.profile.persona)}]".lstrip()
    return text, losses


def authors_note(job: Job) -> ExportDraft:
    text, losses = _text_for(job)
    steps = (
        "In SillyTavern, open the menu left of the message box and choose Author's Note.",
        "Paste this into the first box. It also works in any frontend's system prompt.",
    )
    return ExportDraft(text, steps, (_NOTE,), losses)


def world_info(job: Job) -> ExportDraft:
    text, losses = _text_for(job)
    # Always on, as a system message just before the latest one.
    entry = {"uid": 0, "key": [], "comment": job.profile.name, "content": text, "constant": True}
    entry |= {"position": 4, "depth": 1, "role": 0, "order": 100, "disable": False}
    steps = (
        "In SillyTavern, open World Info (the book icon), press Import and pick this file.",
        f"Add “{job.file.stem}” to Active World(s), at the top: until then it does nothing.",
    )
    return ExportDraft(to_json({"entries": {"0": entry}}), steps, (_NOTE,), losses)
