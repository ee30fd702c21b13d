"""Telling a server's vocabulary from the ids that it gives for a few texts."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Identity
from ltbias_gui.vocab.kept import Card

TEXTS = (
    "smirk ухмылка",
    "Her ministrations wove a sly tapestry, naïve señor 微笑 ありがとう 안녕",
    "[REF]",
)
"""The first tells the families apart, the second confirms, and the third tells Mistral v7 from v3.
None has digits or runs of spaces, on which servers differ."""


def identify(tokenize: Callable[[str], list[int]], kept: Sequence[Card]) -> Identity:
    # The families come first, so that a finetune's file doesn't stand in for its base.
    known = [Card(f.id, f.label, f.id, f.fingerprint, f.probes) for f in FAMILIES.values()]
    fitting = [card for card in (*known, *kept) if len(card.probes) == len(TEXTS)]
    for step, text in enumerate(TEXTS[:2]):
        ids = list(tokenize(text))
        fitting = [card for card in fitting if card.probes[step] == ids]
        if not fitting:
            return Identity(
                reason="The server's token ids fit no tokenizer that ltbias has. "
                "Pick the model's GGUF or tokenizer file."
            )
    if len({tuple(card.probes[2]) for card in fitting}) > 1:
        ids = list(tokenize(TEXTS[2]))
        fitting = [card for card in fitting if card.probes[2] == ids] or fitting
    card = fitting[0]
    return Identity(
        family=card.family,
        vocabulary=card.key,
        confidence="exact",
        reason=f"The server gives the same token ids as {card.label}.",
        verified=card.family in FAMILIES and bool(FAMILIES[card.family].fingerprint),
    )
