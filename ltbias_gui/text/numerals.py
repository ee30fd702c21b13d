"""Numbers and token ids as people write them."""

from __future__ import annotations

import math
import re

MINUS = "-−–—‐‑－"

_SIGNS = str.maketrans(dict.fromkeys(MINUS, "-") | {"＋": "+", "．": "."})
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
_GROUPED = re.compile(r"([-+]?\d{1,3}(?:([,.'’_\s])\d{3})(?:\2\d{3})*)(?:[.,](\d+))?")
_BAN_WORDS = {"ban", "banned", "false", "-inf", "-infinity", "-.inf", "-∞"}
_ID = re.compile(r"\s*1?[0-9]{1,9}(?:\.0+)?\s*")
_LONGEST = 400


def to_number(value: object) -> float | None:
    """-5, "−2,5", "1 234", "50%". "ban" and false are minus infinity. None if it is no number."""
    text = str(value).strip().lstrip("'").lower() if isinstance(value, (str, int, float)) else ""
    if len(text) > _LONGEST:
        return None
    text = text.translate(_SIGNS)
    if _DECIMAL.fullmatch(text):
        # "28,671" may be a count, but a count's size is never used, and a bias's is.
        return float(text.replace(",", "."))
    if text in _BAN_WORDS:
        return -math.inf
    if grouped := _GROUPED.fullmatch(text):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if text.endswith("%") and (share := to_number(text.rstrip("%"))) is not None:
        return share / 100
    if marked := re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-|-\s+([\d.,]+)", text):
        return to_number("-" + (marked[1] or marked[2] or marked[3]))
    return None


def to_ids(value: object) -> tuple[int, ...]:
    """The ids of [1, 2] or "[1, 2]"; empty if it is anything else."""
    if isinstance(value, str) and (listed := re.fullmatch(r"\s*\[([\d,\s]+?),?\s*\]\s*", value)):
        value = listed[1].split(",")
    if not isinstance(value, list) or not all(_ID.fullmatch(str(item)) for item in value):
        return ()
    return tuple(int(float(item)) for item in value)
