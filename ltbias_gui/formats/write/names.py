"""Names for exported files. SillyTavern names a preset after them, and they must not clash."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from ltbias_gui.files import safe_stem
from ltbias_gui.formats.destinations import Destination, Frontend
from ltbias_gui.formats.write.preset import Preset
from ltbias_gui.profile import Profile

if TYPE_CHECKING:
    from ltbias_gui.plan.result import Plan

_PART_BYTES = 60


@dataclass(frozen=True)
class Series:
    """The names that successive exports of one profile to one destination take."""

    head: str
    suffix: str
    always_numbered: bool

    @classmethod
    def of(
        cls, destination: Destination, profile: Profile, plan: Plan | None, preset: Preset | None
    ) -> Series:
        head = _part(profile.name)
        if preset:
            head = f"{_part(preset.original_name)} + {head}"
        if plan and destination.needs_plan:
            head += f" ({_part(plan.vocabulary.family or plan.vocabulary.label)})"
        if destination.format == "sillytavern-chat":
            head += " chat"
        elif not destination.in_sillytavern and destination.frontend is not Frontend.SHARING:
            head += f" {destination.format}"
        return cls(head, destination.suffix, destination.in_sillytavern)

    def name(self, number: int) -> str:
        return f"{self.head} {number}" if self.always_numbered or number > 1 else self.head

    def number_after(self, folder: Path, last_path: str) -> int:
        """Past the highest in use, since a deleted file may live on as an imported preset."""
        taken = [PureWindowsPath(last_path).name]  # splits at either kind of slash
        with suppress(OSError):
            taken += [path.name for path in folder.iterdir()]
        ours = re.compile(rf"{re.escape(self.head)}(?: (\d+))?{re.escape(self.suffix)}", re.I)
        return 1 + max((int(m[1] or 1) for name in taken if (m := ours.fullmatch(name))), default=0)


def _part(text: str) -> str:
    """Each part is cut on its own, so that the family and the number always survive."""
    return safe_stem(text.encode(errors="replace")[:_PART_BYTES].decode(errors="ignore"))
