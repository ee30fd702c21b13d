"""The vocabularies that ltbias knows by name."""

from __future__ import annotations

import msgspec

from ltbias_gui.files import DATA
from ltbias_gui.vocab.table import Recipe, Spans

FOLDER = DATA / "vocab"


class Family(msgspec.Struct, frozen=True):
    """A row of manifest.json."""

    id: str
    label: str
    recipe: Recipe
    repo: str = ""
    """An ungated Hugging Face repository that has it; empty if it is bundled."""
    licence: str = ""
    credit: str = ""
    """The line that its licence wants shown, if any."""
    fingerprint: str = ""
    """Of the tokens at `core`; empty if no reference copy was to hand."""
    core: Spans = ()
    marks: tuple[tuple[int, str], ...] = ()
    """Ids and their names, for what the fingerprint can't tell."""
    probes: list[list[int]] = msgspec.field(default_factory=list)
    """The ids of `probe.TEXTS`."""

    @property
    def bundled(self) -> bool:
        return not self.repo


FAMILIES = {
    family.id: family
    for family in msgspec.json.decode((FOLDER / "manifest.json").read_bytes(), type=list[Family])
}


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
