"""Prompt text: for what a bias cannot do, and for models that take no bias."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, cycle, islice, zip_longest
from typing import NamedTuple

from ltbias_gui.formats.write.export import ExportDraft, Job, to_json
from ltbias_gui.formats.write.losses import Loss, loss
from ltbias_gui.mining.packs import persona_prompt
from ltbias_gui.mining.values import Kind
from ltbias_gui.mining.words import JOINERS, LETTERS_OF_A_PHRASE, NEVER_LAST, rough_stem, terms_of
from ltbias_gui.plan import common_entries, listed_wordings
from ltbias_gui.profile import STRING_BAN_BIAS, Entry, Mode
from ltbias_gui.text import patterns
from ltbias_gui.text.cast import PERSONA_PACK
from ltbias_gui.text.expressions import is_expression
from ltbias_gui.text.macros import OTHER_MACRO, defused
from ltbias_gui.text.words import fold, is_unspaced

MAX_PHRASES = 40
_TURNS = (
    *(Kind.PHRASE, Kind.WORD, Kind.CONSTRUCTION, Kind.PHRASE, Kind.NAME),
    *(Kind.PHRASE, Kind.WORD, Kind.CONSTRUCTION, Kind.PHRASE, Kind.PHRASE),
)
"""The kinds share the places, or banned phrases would take them all."""
_LITTLE_WORDS = JOINERS | NEVER_LAST | {"down", "up", "in", "on", "at", "to", "with", "is", "was"}
_BAN_WEIGHT = 3
_MORE_WORDINGS = 3
_TYPED_RATE = 1.0
"""What the user typed counts as this many more uses in 10,000 words of their chats."""
_AVOID = "Write without these expressions or close variants of them:"
_AVOID_IN_NARRATION = "Outside dialogue, write without:"
_PREFER = "Where they fit, prefer:"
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


class Prompt(NamedTuple):
    sentences: list[tuple[str, tuple[str, ...]]]
    """Each request's opening words, and the phrases that follow them."""
    asked: frozenset[str]
    """The keys of the entries that it names, or names a close variant of."""
    named: dict[str, tuple[str, ...]]
    """By entry key: its wordings in the text."""
    losses: tuple[Loss, ...]

    @property
    def text(self) -> str:
        listed = ((lead, '", "'.join(phrases)) for lead, phrases in self.sentences)
        requests = " ".join(f'{lead} "{phrases}".' for lead, phrases in listed)
        return f"[Style: {requests}]" if requests else ""


def choose(entries: Iterable[Entry], in_chats: Mapping[str, float]) -> Prompt:
    """Name each of the worst clichés once. `in_chats` has rates in the user's chats, by key."""
    wordings, wordless, macros = [], [], []
    for entry in _worst_first(entries):
        if not (wording := _wording(entry)):
            wordless.append(entry.text)
        elif re.search(OTHER_MACRO, wording.text):
            macros.append(entry.text)
        else:
            wordings.append(wording)
    named: list[_Wording] = []
    asked, no_room = set(), []
    for wording in _by_use(list(_in_turns(wordings)), in_chats):
        if not any(map(wording.is_variant_of, named)):
            if len(named) == MAX_PHRASES:
                no_room.append(wording.entry.text)
                continue
            named.append(wording)
        asked.add(wording.entry.key)
    # In an order that the counts don't change, or each new chat would outdate the export.
    named.sort(key=lambda wording: (list(Kind).index(wording.kind), wordings.index(wording)))
    requests: dict[str, list[str]] = {_AVOID: [], _AVOID_IN_NARRATION: [], _PREFER: []}
    texts = _with_other_wordings(named)
    for entry, *_ in named:
        lead = _AVOID_IN_NARRATION if entry.narration_only else _AVOID
        requests[_PREFER if entry.bias > 0 else lead] += texts[entry.key]
    losses = (
        *loss("it can't be put into words", wordless),
        *loss("SillyTavern would run it as a macro", macros),
        *loss(f"prompt text names only {MAX_PHRASES} clichés", no_room),
    )
    sentences = [(lead, tuple(phrases)) for lead, phrases in requests.items() if phrases]
    return Prompt(sentences, frozenset(asked), texts, losses)


def _with_other_wordings(named: list[_Wording]) -> dict[str, tuple[str, ...]]:
    """By entry key. The places that are left go to the phrases' commonest wordings, in turns."""
    texts = {each.entry.key: [each.text] for each in named}
    room = MAX_PHRASES - len(named)
    varied = [each for each in named if room and listed_wordings.varies(each.entry, "en")]
    others = [
        [
            (each.entry.key, text)
            for text, _ in listed_wordings.worth_listing(each.entry, "en")
            if fold(text) not in fold(each.text)
        ][:_MORE_WORDINGS]
        for each in varied
    ]
    for key, text in islice(filter(None, chain(*zip_longest(*others))), room):
        texts[key].append(text)
    return {key: tuple(each) for key, each in texts.items()}


def _by_use(wordings: list[_Wording], in_chats: Mapping[str, float]) -> list[_Wording]:
    """What the user's model writes most comes first, but not everyday words, which always would."""
    if len(wordings) <= MAX_PHRASES:
        return wordings
    everyday = common_entries.among((each.entry for each in wordings), "en")

    def use(wording: _Wording) -> float:
        entry = wording.entry
        typed = _TYPED_RATE if in_chats and not (entry.source or entry.origin) else 0
        return -1 if entry.key in everyday else in_chats.get(entry.key, 0) + typed

    return sorted(wordings, key=use, reverse=True)


def _worst_first(entries: Iterable[Entry]) -> list[Entry]:
    """What the user typed, then what models write most, and a ban before a milder entry. Where
    that is not known, as for sentence shapes, each source gets its share in its own order."""
    groups = defaultdict(list)
    for entry in entries:
        if PERSONA_PACK not in entry.tags:  # or characters could not address the user
            groups[entry.source, entry.bias].append(entry)
    listed = sum(map(len, groups.values()))

    def rank(entry: Entry, place: float) -> tuple[bool, float, float, float]:
        rate = listed_wordings.usual_rate(entry, listed) if listed > MAX_PHRASES else 0.0
        weight = _BAN_WEIGHT if entry.bias <= STRING_BAN_BIAS else 1
        return bool(entry.source), -rate * weight, -abs(entry.bias), place

    ranks = {
        entry.key: rank(entry, place / len(group))
        for group in groups.values()
        for place, entry in enumerate(group)
    }
    return sorted(chain(*groups.values()), key=lambda entry: ranks[entry.key])


def _wording(entry: Entry) -> _Wording | None:
    text, has_gap = entry.text, False
    if entry.mode is Mode.PATTERN:
        pattern = patterns.parse(text)
        text = next(iter(pattern.phrases or pattern.examples), "")
        text, gaps = re.subn(patterns.GAP, "…", text)
        text, has_gap = text.replace("….", "X."), gaps > 0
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
    prompt = choose(job.active, job.in_chats)
    text = prompt.text
    if job.profile.persona.strip():
        text = f"{text}\n[{persona_prompt(job.profile.persona)}]".lstrip()
    return defused(text), prompt.losses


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
