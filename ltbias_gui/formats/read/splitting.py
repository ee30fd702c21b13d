"""Several items on one line, told apart from one phrase that has commas in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ltbias_gui.formats.read.cells import QUOTED, unquote
from ltbias_gui.formats.read.numbers import to_number

_SAMPLE = 400
ALL_QUOTED = re.compile(rf"(?>{QUOTED}(?=\s*[,;]|\s+[\"“'‘]|$)[\s,;]*){{2,}}+")
_GOES_ON = re.compile(
    r"(?:just|that|and|or|but|if|though|yet|so|it|it's|he|she|they|i|we|you|his|her|their|my"
    r"|your)\b|\w+ing (?:his|her|their|my|your)\b",
    re.IGNORECASE,
)


def share(lines: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(line)) for line in lines) / (len(lines) or 1)


def parts_of(text: str) -> list[str]:
    """The items that a line would have if it were a list. Numbers stay with their phrases."""
    if ALL_QUOTED.fullmatch(text):
        return re.findall(rf"({QUOTED})(?=\s*[,;]|\s+[\"“'‘]|$)", text)
    if unquote(text) is not None and text.count(text[0]) <= 2:
        return [text]
    marks = "\t" if "\t" in text else ";；" if re.search("[;；].", text) else ",，、"
    if marks[0] == "," and " | " in text:
        marks = "|"
    elif "," not in text and text.count(" / ") > 1:
        marks = "/"
    parts: list[str] = []
    for part in split_at(text, marks):
        is_value = part[-1].isdigit() and to_number(part) is not None
        if parts and is_value and (not part.isdigit() or len(text) < 2 * len(parts[0]) + 12):
            parts[-1] += f": {part}"
        else:
            parts.append(part)
    return parts


def split_at(text: str, marks: str) -> list[str]:
    item = (
        rf"\s*+((?:{QUOTED}(?=\s*(?:[{marks}:=]|$)))?"
        rf"(?:[^{marks}(\[]++|(?<=\d),(?=\d)|\([^()]{{0,200}}\)|\[[\d, ]{{1,200}}\]|[(\[])*+)"
    )
    return [part for found in re.findall(item, text) if (part := found.strip())]


def is_list(parts: Sequence[str], least: int) -> bool:
    """Whether these are items, and not the clauses of "maybe, just maybe" or of a sentence."""
    if len(parts) < 2:
        return False
    sample = parts[:_SAMPLE]
    if all(unquote(part) is not None or re.search(r"[\s:=(][-−+]\d", part) for part in sample):
        return True
    if len(parts) < least or share(sample, lambda part: len(part.split()) > 7) > 0.2:
        return False
    if share(sample, lambda part: re.search(r"\w[.!?][\"”]? +[\"“]?[A-Z]", part)) > 0.1:
        return False
    if len(parts) > 5:
        return True
    repeats = len({part.lower() for part in parts}) < len(parts)
    clauses = parts[1:-1] if len(parts) > 3 and len(parts[-1].split()) < 3 else parts[1:]
    opens = re.fullmatch(r"(?i)maybe|perhaps|however|oh|well|yes|no|for now", parts[0])
    return not (repeats or opens or share(clauses, _GOES_ON.match) >= 0.5)
