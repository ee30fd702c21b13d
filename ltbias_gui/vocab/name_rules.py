"""The rules in data/models-rules.txt. Their notation is described in docs/models.md."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from ltbias_gui.files import DATA

_SIZE = re.compile(
    r"(?<![\d.])(?<!\b[ae])((?:\d+x)?\d+(?:\.\d+)?)(b|(?<=\d{3})m|(?<=-1)t)(?![a-z])"
)
_LITERAL = re.compile(r"[\^~]?([a-z]*)(?![?*])")
_OUTSIDE_BRACKETS = r"(?![^\[]*\])"


class Name(NamedTuple):
    """A model's name, ready for the rules."""

    owner: str
    words: str
    """With # for each size, so that the 3 of "llama-3b" is never taken for a version."""
    sizes: frozenset[str]

    @classmethod
    def of(cls, owner: str, model: str) -> Name:
        sizes = {number + unit.strip("b") for number, unit in _SIZE.findall(model)}
        sizes |= {size.partition("x")[2] for size in sizes if "x" in size}
        return cls(owner, _SIZE.sub("#", model), frozenset(sizes or "-"))


class Rule(NamedTuple):
    section: str
    result: str
    """A family id, "other", "closed" or "?"."""
    note: str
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
def sections() -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    section = ""
    for line in (DATA / "models-rules.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            outcome, sizes, patterns = line.split("|", 2)
            result, _, note = outcome.strip().partition(" ")
            rule = Rule(section, result, note, frozenset(sizes.split()), tuple(patterns.split()))
            found.setdefault(section, []).append(rule)
    return found


def _search(pattern: str, words: str) -> str | None:
    # Compiling every pattern would take longer than the rest of start-up.
    found = _literal(pattern) in words and compiled(pattern).search(words)
    return found[0] if found else None


@cache
def _literal(pattern: str) -> str:
    start = _LITERAL.match(pattern)
    return start[1] if start else ""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    body = pattern.strip("~").replace(".", r"\.")
    body = re.sub("-" + _OUTSIDE_BRACKETS, "[-.:]?", body).replace("$", "(?::@)?$")
    before = "" if pattern.startswith(("~", "#")) else "(?<![a-z])"
    # A word ends before a letter, and a version before more of a number.
    after = (
        "" if pattern.endswith("~") else r"(?:(?<![a-z\d])|(?<=[a-z])(?![a-z])|(?<=\d)(?!\.?\d))"
    )
    return re.compile(f"{before}(?:{body}){after}")
