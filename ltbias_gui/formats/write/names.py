"""Names for exported files. SillyTavern names a preset after them, and they must not clash."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ltbias_gui.files import safe_stem
from ltbias_gui.formats.destinations import Destination, Frontend
from ltbias_gui.formats.write.preset import Preset
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import Profile

_PART_BYTES = 60
_FORMAT_WORDS = {
    "sillytavern-text": "",
    "sillytavern-chat": "chat",
    "sillytavern-novelai": "novelai",
}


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
        words = [name_part(profile.name)]
        if preset:
            words.insert(0, f"{name_part(preset.original_name)} +")
        vocabulary = plan.vocabulary if plan else None
        family = name_part(vocabulary.family or vocabulary.label) if vocabulary else None
        if made_for := ", ".join(filter(None, (family, destination.backend))):
            words.append(f"({made_for})")
        if destination.frontend is not Frontend.SHARING:
            words.append(_FORMAT_WORDS.get(destination.format, destination.format))
        return cls(" ".join(filter(None, words)), destination.suffix, destination.in_sillytavern)

    def next_name(self, folder: Path | None, profile: Profile, preset: Preset | None) -> str:
        """Past the highest number in use, since a deleted file may live on as an imported preset.

        SillyTavern overwrites a preset of the same name without asking.
        """
        taken = [preset.name + self.suffix] if preset else []
        if folder:
            if profile.last_export:
                taken.append(PureWindowsPath(profile.last_export.path).name)  # either slash splits
            with suppress(OSError):
                taken += [path.name for path in folder.iterdir()]
        ours = re.compile(rf"{re.escape(self.head)}(?: (\d+))?{re.escape(self.suffix)}", re.I)
        last = max((int(found[1] or 1) for found in map(ours.fullmatch, taken) if found), default=0)
        return f"{self.head} {last + 1}" if self.always_numbered or last else self.head


def name_part(text: str) -> str:
    """Each part is cut on its own, so that the family and the number always survive."""
    return safe_stem(text.encode(errors="replace")[:_PART_BYTES].decode(errors="ignore"))
