"""NovelAI's bias groups and banned sequences, in their older and newer shapes."""

from __future__ import annotations

from typing import Any

from ltbias_gui.formats.read.draft import ImportDraft
from ltbias_gui.profile import BAN

SCALE = 50
"""NovelAI's −2..2 is our −100..100, as on export."""
_TYPE_IDS = 1


def rescale(draft: ImportDraft, bias: float | None) -> float | None:
    draft.note(
        f"NovelAI's biases run from −2 to 2, so each was multiplied by {SCALE}: −0.1 becomes −5. "
        "The two scales are not alike, so try it and adjust."
    )
    return bias and round(bias * SCALE, 6)


def read_groups(draft: ImportDraft, groups: list[Any], *, bans: bool) -> None:
    """A group has one bias for all its phrases; in a request, each row is a group of one."""
    draft.call("NovelAI bias groups")
    for count, group in enumerate(groups, 1):
        place, key = f"group {count}", "sequences" if bans else "phrases"
        if not isinstance(group, dict) or not isinstance(group.get(key, []), list):
            raise draft.refusal(place, "this is not a NovelAI bias group.")
        for phrase in group.get(key, [group]):
            bias = BAN if bans else rescale(draft, draft.value(group.get("bias"), place))
            enabled = group.get("enabled") is not False
            fields = phrase if isinstance(phrase, dict) else {"sequence": phrase}
            written = fields.get("sequence", fields.get("seq"))
            if written and isinstance(written, str) and fields.get("type") != _TYPE_IDS:
                draft.add_typed(written, place, bias, enabled=enabled)
                continue
            if written and isinstance(written, str):
                written = f"[{written.strip('[] ')}]"
            sequences = [written] if written else fields.get("sequences") or []
            for ids in sequences if isinstance(sequences, list) else [sequences]:
                draft.add_ids(ids, place, bias, sequence=True, enabled=enabled)
