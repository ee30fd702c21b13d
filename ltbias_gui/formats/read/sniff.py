"""Tells the format from the content."""

from __future__ import annotations

from ltbias_gui.formats.read import sillytavern
from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.reading import Reading
from ltbias_gui.formats.read.text import parse_json, unify_lines


def read_any(draft: Draft, text: str) -> Reading:
    lines = [(n, line) for n, line in enumerate(unify_lines(text).split("\n"), 1) if line.strip()]
    if text.lstrip()[:1] in ("[", "{"):
        rows = parse_json(text, draft.source)
        if not sillytavern.is_bias_list(rows):
            raise draft.refusal(1, "this is not a SillyTavern bias preset.")
        draft.begin("", "SillyTavern bias preset")
        sillytavern.read_biases(draft, rows, sillytavern.Panel.CHAT, "")
    elif all(sillytavern.is_quoted(line) for _, line in lines):
        draft.begin("", "SillyTavern banned strings")
        sillytavern.read_bans(draft, lines)
    else:
        draft.begin("", "Plain list")
        for number, line in lines:
            draft.add_typed(line.strip(), number)
    return draft.finish()
