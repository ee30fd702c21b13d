"""Forced labels: two or more entries at +100 can only be meant as a fixed set of answers."""

from __future__ import annotations

from collections.abc import Iterable

from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.targets import FLOOR, Choice, Spelling, Stem, Target
from ltbias_gui.profile import FORCE, Entry, Mode
from ltbias_gui.vocab.vocabulary import Vocabulary


def find_labels(entries: Iterable[Entry]) -> list[Entry]:
    modes = (Mode.WORD, Mode.EXACT, Mode.IDS)
    forced = [entry for entry in entries if entry.bias == FORCE and entry.mode in modes]
    return forced if len(forced) > 1 else []


def label_targets(labels: list[Entry], vocabulary: Vocabulary) -> dict[str, Target]:
    """By entry key: the spellings that start a reply. Each label gets equally many, since one
    with more would be chosen more often."""
    texts = [e for e in labels if e.mode is not Mode.IDS and not vocabulary.special_id(e.text)]
    lead = " " if vocabulary.dummy_space else ""
    typed = [lead + e.text.strip() if e.mode is Mode.WORD else e.text for e in texts]
    recased = [
        lead + e.text.strip()[0].swapcase() + e.text.strip()[1:] for e in texts if e.text.strip()
    ]
    cases = [typed]
    if all(entry.mode is Mode.WORD for entry in labels) and set(typed).isdisjoint(recased):
        cases.append(recased)
    whole = [case for case in cases if all(len(vocabulary.encode(text)) == 1 for text in case)]
    return {
        entry.key: _target(entry, [_spelling(text, vocabulary) for text in spelt])
        for entry, *spelt in zip(texts, *(whole or [typed]), strict=True)
        if vocabulary.encode(spelt[0])
    }


def _target(entry: Entry, spellings: list[Spelling]) -> Target:
    """An answer is the whole reply, so no other word can go with it."""
    meant = {each.choice.token for each in spellings if each.choice}
    return Target([Stem(entry.text, spellings)], as_given=True, is_text=False, meant=meant)


def _spelling(text: str, vocabulary: Vocabulary) -> Spelling:
    ids = tuple(vocabulary.encode(text))
    first = next((token for token in ids if vocabulary.tokens[token].strip()), ids[0])
    route = Route.WHOLE if len(ids) == 1 else Route.FIRST
    return Spelling(text, ids, 1, Choice(first, route, FLOOR))
