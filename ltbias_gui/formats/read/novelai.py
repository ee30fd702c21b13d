"""NovelAI's bias groups and banned sequences, in their older and newer shapes."""

from __future__ import annotations

from typing import Any

from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.profile import BAN

SCALE = 50
"""NovelAI's −2..2 is our −100..100, as on export."""
_TYPE_IDS = 1


def rescale(draft: Draft, bias: float) -> float:
    draft.note(
        f"NovelAI's biases run from −2 to 2, so each was multiplied by {SCALE}: −0.1 becomes −5. "
        "The two scales are not alike, so try it and adjust."
    )
    return round(bias * SCALE, 6)


def read_groups(draft: Draft, groups: list[Any], where: str, *, bans: bool = False) -> None:
    """A group has one bias for all its phrases; in a request, each row is a group of one."""
    for count, group in enumerate(groups, 1):
        place = f"{where}group {count}"
        if not isinstance(group, dict):
            raise draft.refusal(place, "this is not a NovelAI bias group.")
        phrases = group.get("sequences" if bans else "phrases", [group])
        if not isinstance(phrases, list):
            raise draft.refusal(place, "its phrases must be a list.")
        if not phrases:
            continue
        bias = BAN if bans else rescale(draft, draft.value(group.get("bias"), place))
        for phrase in phrases:
            _read_phrase(draft, phrase, place, bias, enabled=group.get("enabled") is not False)


def _read_phrase(draft: Draft, phrase: Any, place: str, bias: float, *, enabled: bool) -> None:
    if not isinstance(phrase, dict):
        phrase = {"sequence": phrase}
    written = phrase.get("sequence", phrase.get("seq"))
    if isinstance(written, str) and written and phrase.get("type") != _TYPE_IDS:
        draft.add_typed(written, place, bias, enabled=enabled)
        return
    if isinstance(written, str) and written:
        written = f"[{written.strip('[] ')}]"
    sequences = [written] if written else phrase.get("sequences") or []
    for sequence in sequences if isinstance(sequences, list) else [sequences]:
        if not (ids := to_ids(sequence)):
            raise draft.refusal(place, "a phrase must be text or a list of token ids.")
        draft.add_ids(ids, place, bias, sequence=True, enabled=enabled)
