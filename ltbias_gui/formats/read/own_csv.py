"""The CSV that ltbias writes, also after a spreadsheet has saved it again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ltbias_gui.formats.read.columns import Row, switch
from ltbias_gui.formats.read.draft import Draft, quote
from ltbias_gui.formats.read.numbers import to_ids
from ltbias_gui.profile import Mode

HEADER = re.compile(r'\ufeff?"?text"?([,;\t])"?bias"?\1"?mode\b')
_GUARDED = "=+-@'\t\r\n"


def is_header(names: Sequence[str]) -> bool:
    return {"text", "bias", "mode"} <= {name.strip().lower() for name in names}


def unguard(text: str, guarded: str = _GUARDED) -> str:
    """Drop the apostrophe that keeps a cell from running as a formula, if it is one."""
    first = text[1:].lstrip(" ")[:1]
    return text[1:] if text[:1] == "'" and first and first in guarded else text


def read(draft: Draft, header: Sequence[str], rows: Sequence[Row]) -> None:
    draft.expect(len(rows))
    names = [name.strip().lower() for name in header]
    for place, cells in rows:
        if "".join(cells[len(names) :]).strip():
            raise draft.refusal(place, "this row has more cells than there are headings.")
        row = dict.fromkeys(("text", "bias", "mode", "enabled", "inflect", "tags"), "")
        row |= zip(names, map(unguard, cells), strict=False)
        try:
            mode = Mode(row["mode"].strip().lower() or Mode.WORD)
        except ValueError:
            modes = ", ".join(Mode)
            raise draft.refusal(place, f"{quote(row['mode'])} is not a mode ({modes}).") from None
        bias = draft.value(row["bias"], place) if row["bias"].strip() else None
        if bias is None:
            draft.note("Rows without a value got the default bias", place, row["text"])
        details: dict[str, Any] = {
            "enabled": switch(draft, row["enabled"], place, default=True),
            "inflect": switch(draft, row["inflect"], place, default=False),
            "sequence": switch(draft, row.get("sequence", ""), place, default=False),
            "tags": tuple(filter(None, map(str.strip, row["tags"].split(";")))),
            "note": row.get("note", ""),
            "source": row.get("source", "").strip(),
            "vocabulary": row.get("vocabulary", "").strip(),
        }
        text = row["text"]
        if mode is Mode.IDS:
            if not (ids := to_ids(text)):
                raise draft.refusal(place, f"{quote(text)} is not a list of ids, such as [1, 2].")
            text, details["ids"] = str(list(ids)), ids
        draft.add(text, place, bias, mode=mode, **details)
