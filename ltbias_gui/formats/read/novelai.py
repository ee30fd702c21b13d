"""NovelAI's bias groups and banned sequences, in their older and newer shapes."""

from __future__ import annotations

from typing import Any

from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.profile import BAN

SCALE = (
    "NovelAI's biases run from −2 to 2 on a scale of its own. They are kept as written, "
    "so they will be weak elsewhere."
)
_TYPE_IDS = 1


def read_groups(draft: Draft, groups: list[Any], where: str, *, bans: bool = False) -> None:
    """A group has one bias for all its phrases; in a request, each row is a group of one."""
    for count, group in enumerate(groups, 1):
        place = f"{where}group {count}"
        if not isinstance(group, dict):
            raise draft.refusal(place, "this is not a NovelAI bias group.")
        phrases = group.get("sequences" if bans else "phrases", [group])
        if not isinstance(phrases, list):
            raise draft.refusal(place, "its phrases must be a list.")
        bias = BAN if bans else draft.value(group.get("bias"), place)
        for phrase in phrases:
            _read_phrase(draft, phrase, place, bias, enabled=group.get("enabled") is not False)
        if phrases and not bans:
            draft.note(SCALE)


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
