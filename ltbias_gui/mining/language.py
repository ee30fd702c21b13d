"""Which language some chats are in, and what mining has to compare it with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ltbias_gui.files import DATA
from ltbias_gui.mining.values import Message
from ltbias_gui.text.languages import LANGUAGES, OTHER, detect
from ltbias_gui.text.words import is_unspaced, script

FOLDER = DATA / "mining"
UNSPACED = ("zh", "ja")
_SAMPLES = 60
_SAMPLE_CHARACTERS = 100


def language_of(messages: Sequence[Message]) -> str:
    """That of most of the text."""
    by_script = defaultdict(list)
    for number in range(_SAMPLES if messages else 0):
        text = messages[number * len(messages) // _SAMPLES].text
        start = number * max(len(text) - _SAMPLE_CHARACTERS, 0) // _SAMPLES
        sample = text[start : start + _SAMPLE_CHARACTERS]
        if is_unspaced(sample):
            by_script["unspaced"].append(sample)
        elif " " in sample:  # or it is no prose, and every dictionary would be asked in vain
            by_script[script(sample)].append(sample)
    by_script.pop("", None)
    samples: list[str] = max(by_script.values(), key=len, default=[])
    return next(iter(detect(dict.fromkeys(samples))), OTHER)


def prose_table(language: str) -> Path:
    """Counts of runs in that language's fiction, if resources/make_baseline.py has made them."""
    return FOLDER / f"{language}.npz"


def caveat(language: str) -> str:
    if language not in LANGUAGES:
        return "ltbias has no word list for this language, so expect ordinary words in the list."
    if not prose_table(language).exists():
        return (
            f"ltbias has no {LANGUAGES[language]} fiction to compare with, only a word list, so "
            "expect ordinary phrases in the list."
        )
    if language == "ja":
        return "Japanese is compared with other models' roleplay, so over-use is a rough estimate."
    return ""
