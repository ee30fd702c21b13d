"""Telling a server's vocabulary from the ids that it gives for a few texts."""

from __future__ import annotations

TEXTS = (
    "smirk ухмылка",
    "Her ministrations wove a sly tapestry, naïve señor 微笑 ありがとう 안녕",
    "[REF]",
)
"""The first tells the families apart, the second confirms, and the third tells Mistral v7 from v3.
None has digits or runs of spaces, on which servers differ."""
