"""Numbers as people write them, and what a number beside a phrase means."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.profile import BAN, FORCE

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


def work_out(values: Sequence[float], named: Numbers | None) -> tuple[Numbers, bool]:
    """The meaning of a file's numbers, and whether it is certain. In doubt, it suppresses.

    `named` is what a column heading or key calls them.
    """
    values = [value for value in values if value != -math.inf]
    if not values:
        return Numbers.BIAS, True
    high = max(values)
    if negatives := sum(value < 0 for value in values):
        scores = named is Numbers.COUNT or high > FORCE
        if scores and negatives * 2 < len(values):
            return Numbers.COUNT, False
        return Numbers.BIAS, high <= 0 or not (scores or named)
    if named is Numbers.PENALTY:  # a tiny penalty is some detector's score
        return (named if 0.1 <= high <= FORCE else Numbers.COUNT), False
    if named is Numbers.MULTIPLIER:
        return (named, True) if high <= 10 else (Numbers.COUNT, False)
    if named is Numbers.COUNT or high > FORCE:
        return Numbers.COUNT, True
    below_one = sum(value < 1 for value in values)
    if below_one and (high <= 1 or below_one >= 0.8 * len(values)):
        # Nobody writes a long list of boosts too faint to notice.
        return Numbers.MULTIPLIER, len(values) >= 20 and 0 < high < 0.5
    return Numbers.COUNT, False


def as_bias(value: float, meaning: Numbers | None, default: float) -> float:
    """Without a `meaning`, only a minus sign makes it a bias."""
    if value == -math.inf:
        return BAN
    if meaning is Numbers.COUNT or (meaning is None and value >= 0):
        return default
    if meaning is Numbers.MULTIPLIER and value >= 0:
        return max(BAN, float(f"{math.log(value):.3g}")) if value > 0 else BAN
    return -abs(value) if meaning is Numbers.PENALTY else value
