"""Telling a server's vocabulary from the ids that it gives for a few texts."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Confidence, Identity
from ltbias_gui.vocab.storage import FAMILY_HEADERS, VocabularyHeader

TEXTS = (
    "smirk ухмылка",
    "Her ministrations wove a sly tapestry, naïve señor 微笑 ありがとう 안녕",
    "[REF]",
)
"""The first tells the families apart, the second confirms, and the third tells Mistral v7 from v3.
None has digits or runs of spaces, on which servers differ."""


def identify(tokenize: Callable[[str], list[int]], added: Sequence[VocabularyHeader]) -> Identity:
    # The families come first, so that a finetune's file doesn't stand in for its base.
    fitting = [each for each in (*FAMILY_HEADERS.values(), *added) if each.probes]
    for step, text in enumerate(TEXTS[:2]):
        ids = list(tokenize(text))
        fitting = [each for each in fitting if each.probes[step] == ids]
        if not fitting:
            return Identity(
                reason="The server's token ids fit no tokenizer that ltbias has. "
                "Pick the model's GGUF or tokenizer file."
            )
    if len({tuple(each.probes[2]) for each in fitting}) > 1:
        ids = list(tokenize(TEXTS[2]))
        fitting = [each for each in fitting if each.probes[2] == ids] or fitting
    header = fitting[0]
    return Identity(
        family=header.family,
        vocabulary=header.key,
        confidence=Confidence.EXACT,
        reason=f"The server gives the same token ids as {header.label}.",
        verified=header.family in FAMILIES and bool(FAMILIES[header.family].fingerprint),
    )
