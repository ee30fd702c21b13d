"""What SillyTavern sends for a list by itself, beside what ltbias would send."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.result import EntryPlan, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.profile import Mode, Origin
from ltbias_gui.text import expressions, patterns
from ltbias_gui.text.wording import rate_text
from ltbias_gui.text.words import visible
from ltbias_gui.vocab.vocabulary import Vocabulary

_CHAT_GUESSES = (
    ("o200k", "gpt-5 o3 o4-mini gpt-4o gpt-4.1 gpt-4.5"),
    ("cl100k", "gpt-4 gpt-3.5-turbo"),
    ("", "claude"),
    ("llama3", "llama3 llama-3"),
    ("llama2", "llama"),
    ("mistral-v1", "mistral"),
    ("", "yi deepseek"),
    ("gemma2", "gemma gemini"),
    ("", "jamba"),
    ("qwen2", "qwen2"),
    ("", "command-r command-a"),
    ("tekken", "nemo"),
)
"""The first part of a name that matches, case and all, decides. Empty: none of our families."""


class AuditSide(NamedTuple):
    sends: str
    collateral: str
    rate: float


class AuditRow(NamedTuple):
    text: str
    theirs: AuditSide
    ours: AuditSide


class Audit(NamedTuple):
    rows: tuple[AuditRow, ...]
    their_ids: int
    their_rate: float
    our_ids: int
    our_rate: float
    note: str

    @property
    def summary(self) -> str:
        return (
            f"By itself SillyTavern sends {self.their_ids:,} ids, which hit "
            f"{rate_text(self.their_rate)} other words in 10,000. ltbias sends {self.our_ids:,} "
            f"ids, which hit {rate_text(self.our_rate)}. {self.note}"
        ).strip()


def chat_tokenizer(model: str) -> str:
    """The family that SillyTavern takes for a Custom Chat Completion model of this name."""
    matches = (key for key, parts in _CHAT_GUESSES if any(p in model for p in parts.split()))
    return next(matches, "cl100k")


def audit(routing: Routing, chat_vocabulary: Vocabulary | None = None) -> Audit:
    """`chat_vocabulary` is the one that SillyTavern would use for rows of a chat bias preset."""
    plan, vocabulary = routing.plan, routing.setting.vocabulary
    explainer, ledger = Explainer(routing), routing.ledger
    rows = []
    suppressed: dict[int, bool] = {}
    for planned in plan.entries:
        guessed = chat_vocabulary if planned.entry.origin == Origin.CHAT_BIAS else None
        tokens = _sent_by_sillytavern(planned, guessed or vocabulary)
        tokens = [token for token in tokens if vocabulary.bytes_of(token)]
        suppressed.update(dict.fromkeys(tokens, planned.entry.bias < 0))
        hits = [hit for token in tokens for hit in islice(explainer.token_hits(token, planned), 4)]
        sends = "  ".join(visible(vocabulary.piece(token)) for token in tokens)
        rate = sum(map(ledger.collateral, tokens))
        if planned.entry.origin == Origin.STRING_BAN:
            sends, hits = f"“{planned.entry.text}”", explainer.string_hits(planned.entry.text)
            rate = sum(hit.rate or 0 for hit in hits)
        hits.sort(key=lambda hit: -(hit.rate or 0))
        words = ", ".join(list(dict.fromkeys(hit.word for hit in hits))[:4])
        row, sent = explainer.row(planned), explainer.sends(planned)
        ours = AuditSide(sent or "skipped", row.collateral or ("none" if sent else ""), row.rate)
        rows.append(AuditRow(planned.entry.text, AuditSide(sends, words or "none", rate), ours))
    rows.sort(key=lambda row: -row.theirs.rate)
    their_rate = sum(ledger.collateral(token) for token, down in suppressed.items() if down)
    note = ""
    if chat_vocabulary:
        note = (
            f"For a Custom source with this model name, SillyTavern takes its ids from "
            f"{chat_vocabulary.label}. Its column shows what those ids hit on your model."
        )
    return Audit(
        tuple(rows), len(suppressed), their_rate, len(plan.biases), plan.collateral or 0.0, note
    )


def _sent_by_sillytavern(planned: EntryPlan, vocabulary: Vocabulary) -> list[int]:
    entry = planned.entry
    if entry.origin == Origin.STRING_BAN:
        return []
    if entry.mode is Mode.IDS:
        return list(entry.ids)
    picks_tokens = entry.mode is Mode.CONTAINING
    texts = [" " + entry.text.strip() if entry.mode is Mode.WORD else entry.text]
    if entry.mode is Mode.PATTERN or (picks_tokens and expressions.is_expression(entry.text)):
        # SillyTavern has no patterns, so each phrase would be a row, and a gap has no tokens.
        phrases = () if planned.reason is Skip.BAD_PATTERN else patterns.parse(entry.text).phrases
        parts = (part.strip() for phrase in phrases for part in re.split(patterns.GAP, phrase))
        texts = [f" {part}" if part[0].isalnum() else part for part in parts if part]
    return list(dict.fromkeys(token for ids in vocabulary.encode_many(texts) for token in ids))
