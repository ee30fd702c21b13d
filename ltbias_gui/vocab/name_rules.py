"""The rules in data/models-rules.txt, whose head explains their notation."""

from __future__ import annotations

import re
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from ltbias_gui.files import DATA
from ltbias_gui.vocab.families import FAMILIES

SIZE = re.compile(r"(?<![\d.])(?<!\b[ae])((?:\d+x)?\d+(?:\.\d+)?)(b|(?<=\d{3})m|(?<=-1)t)(?![a-z])")
_FIRST_LETTERS = re.compile(r"[\^~]?([a-z]*)(?![?*])")
_OUTSIDE_BRACKETS = r"(?![^\[]*\])"


class Name(NamedTuple):
    """A model's name, ready for the rules."""

    owner: str
    words: str
    """With # for each size, so that the 3 of "llama-3b" is never taken for a version."""
    sizes: frozenset[str]

    @classmethod
    def of(cls, owner: str, model: str) -> Name:
        sizes = {number + unit.strip("b") for number, unit in SIZE.findall(model)}
        sizes |= {size.partition("x")[2] for size in sizes if "x" in size}
        return cls(owner, SIZE.sub("#", model), frozenset(sizes or "-"))


class Section(StrEnum):
    OWN_API = "own API"
    FIRST = "first"
    BASE = "base"
    SERVICE = "service"
    LINE = "line"
    SIZE = "size"
    ARCHITECTURE = "architecture"


class Flag(StrEnum):
    """The words in a rule's result that are no family and no repository."""

    OTHER = "other"
    CLOSED = "closed"
    UNSURE = "?"
    REJECTS = "rejects"
    IGNORES = "ignores"
    ASSUMED = "assumed"
    RECURRENT = "recurrent"
    DEEPSEEK_4 = "deepseek-4"


class Rule(NamedTuple):
    section: Section
    family: str | None
    repo: str
    flags: frozenset[Flag]
    sizes: frozenset[str]
    patterns: tuple[str, ...]

    def match(self, name: Name) -> str | None:
        """The part of the name that the rule goes by."""
        if self.sizes and self.sizes.isdisjoint(name.sizes):
            return None
        for pattern in self.patterns:
            if pattern == name.owner + "/":
                return name.owner
            first, *others = pattern.split("&")
            if (found := _search(first, name.words)) and all(
                _search(other, name.words) for other in others
            ):
                return found.strip("#-:@")
        return None


@cache
def groups(section: Section) -> list[list[Rule]]:
    """The rules under each of a section's headings. Only `base` has several."""
    text = (DATA / "models-rules.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^\[(.+)\]$", text, flags=re.MULTILINE)
    return [
        [_rule(section, line) for line in body.splitlines() if line and not line.startswith("#")]
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
        if heading.startswith(section)
    ]


def _rule(section: Section, line: str) -> Rule:
    result, sizes, patterns = (column.split() for column in line.split("|", 2))
    family = next((word for word in result if word in FAMILIES), None)
    repo = next((word for word in result if "/" in word), "")
    flags = frozenset(Flag(word) for word in result if word not in (family, repo))
    return Rule(section, family, repo, flags, frozenset(sizes), tuple(patterns))


def _search(pattern: str, words: str) -> str | None:
    """Looks for its first letters first, since compiling all patterns would slow start-up."""
    start = _FIRST_LETTERS.match(pattern)
    found = (not start or start[1] in words) and re.search(expression(pattern), words)
    return found[0] if found else None


def expression(pattern: str) -> str:
    """As a regular expression that Python and JavaScript read alike."""
    body = pattern.strip("~").replace(".", r"\.")
    body = re.sub("-" + _OUTSIDE_BRACKETS, "[-.:]?", body).replace("$", "(?::@)?$")
    before = "" if pattern.startswith(("~", "#")) else "(?<![a-z])"
    # A word ends before a letter, and a version before more of a number.
    after = (
        "" if pattern.endswith("~") else r"(?:(?<![a-z\d])|(?<=[a-z])(?![a-z])|(?<=\d)(?!\.?\d))"
    )
    return f"{before}(?:{body}){after}"
