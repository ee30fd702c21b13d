"""Names for exported files. SillyTavern names a preset after them, and they must not clash."""

from __future__ import annotations

import re
from contextlib import suppress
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


def next_name(
    destination: Destination,
    profile: Profile,
    plan: Plan | None,
    preset: Preset | None,
    folder: Path | None,
) -> str:
    """Numbered past the highest in use, since a deleted file may live on as an imported preset."""
    stem, suffix = _stem(destination, profile, plan, preset), destination.suffix
    taken = [preset.name + suffix] if preset else []
    if folder:
        if profile.last_export:
            taken.append(PureWindowsPath(profile.last_export.path).name)  # either slash splits
        with suppress(OSError):
            taken += [path.name for path in folder.iterdir()]
    ours = re.compile(rf"{re.escape(stem)}(?: (\d+))?{re.escape(suffix)}", re.I)
    last = max((int(found[1] or 1) for found in map(ours.fullmatch, taken) if found), default=0)
    return f"{stem} {last + 1}" if destination.in_sillytavern or last else stem


def _stem(
    destination: Destination, profile: Profile, plan: Plan | None, preset: Preset | None
) -> str:
    words = [f"{name_part(preset.original_name)} +" if preset else "", name_part(profile.name)]
    vocabulary = plan.vocabulary if plan else None
    family = name_part(vocabulary.family or vocabulary.label) if vocabulary else None
    if made_for := ", ".join(filter(None, (family, destination.backend))):
        words.append(f"({made_for})")
    if destination.frontend is not Frontend.SHARING:
        words.append(_FORMAT_WORDS.get(destination.format, destination.format))
    return " ".join(filter(None, words))


def name_part(text: str) -> str:
    """Each part is cut on its own, so that the family and the number always survive."""
    return safe_stem(text.encode(errors="replace")[:_PART_BYTES].decode(errors="ignore"))
