"""The vocabularies that ltbias knows by name."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from ltbias_gui.files import DATA
from ltbias_gui.vocab.table import Recipe, Spans, spans_from_json

FOLDER = DATA / "vocab"


class Family(NamedTuple):
    id: str
    label: str
    bundled: bool
    repo: str
    """An ungated Hugging Face repository that has it; empty if it is bundled."""
    licence: str
    credit: str
    """The line that its licence wants shown, if any."""
    fingerprint: str
    """Of the tokens at `core`; empty if no reference copy was to hand."""
    core: Spans
    marks: tuple[tuple[int, str], ...]
    """Ids and their names, for what the fingerprint can't tell."""
    recipe: Recipe
    probes: list[list[int]]
    """The ids of `probe.TEXTS`."""


def _family(row: dict[str, Any]) -> Family:
    return Family(
        id=row["id"],
        label=row["label"],
        bundled="file" in row,
        repo=row.get("repo", ""),
        licence=row.get("licence", ""),
        credit=row.get("credit", ""),
        fingerprint=row.get("fingerprint", ""),
        core=spans_from_json(row.get("core", ())),
        marks=tuple((token, name) for token, name in row.get("marks", ())),
        recipe=Recipe.from_json(row["recipe"]),
        probes=row.get("probes", []),
    )


FAMILIES: dict[str, Family] = {
    row["id"]: _family(row) for row in json.loads((FOLDER / "manifest.json").read_bytes())
}


def same_ids(a: str, b: str) -> bool:
    """Whether two families are known to give the same ordinary tokens the same ids."""
    if a not in FAMILIES or b not in FAMILIES:
        return False
    return a == b or FAMILIES[a].fingerprint == FAMILIES[b].fingerprint != ""


def credits() -> str:
    """Plain text for an About box."""
    by_licence: dict[str, list[str]] = {}
    for family in FAMILIES.values():
        if family.bundled:
            by_licence.setdefault(family.licence, []).append(family.label)
    lines = [family.credit for family in FAMILIES.values() if family.credit]
    lines += ["", "Bundled vocabularies:"]
    lines += [f"{', '.join(labels)}: {licence}" for licence, labels in by_licence.items()]
    return "\n".join(lines)
