"""SillyTavern's macros. It runs them in prompts and bans, where only the two names are welcome."""

from __future__ import annotations

import re

NAME_MACRO = r"\{\{(?i:char|user)\}\}"
OTHER_MACRO = rf"(?!{NAME_MACRO})\{{\{{|\\[{{}}]|<(?i:user|bot|char|charifnotgroup|group)>"
"""What SillyTavern would run or rewrite on every message."""


def defused(text: str) -> str:
    """With a space inside each such macro's opening, so that it stays text."""
    return re.sub(f"(?={OTHER_MACRO})(.)", r"\1 ", text)
