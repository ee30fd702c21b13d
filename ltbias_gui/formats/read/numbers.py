"""Numbers as people write them, and what a number beside a phrase means."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.profile import BAN, FORCE, bias_label

MINUS = "-−–—‐‑－"
MAX_ID = 2**31 - 1

_SIGNS = str.maketrans(dict.fromkeys(MINUS, "-") | {"＋": "+", "．": "."})
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
_GROUPED = re.compile(r"([-+]?\d{1,3}(?:([,.'’_\s])\d{3})(?:\2\d{3})*)(?:[.,](\d+))?")
_BAN_WORDS = {"ban", "banned", "false", "-inf", "-infinity", "-.inf", "-∞"}
_IDS = re.compile(r"\[\s*[0-9]{1,10}(?:\s*,\s*[0-9]{1,10})*\s*,?\s*\]")
_LONGEST = 400


def to_number(value: object) -> float | None:
    """-5, "−2,5", "1 234", "50%". "ban" and false are minus infinity. None if it is no number."""
    if isinstance(value, str):
        return _parse(value) if len(value) <= _LONGEST else None
    if isinstance(value, bool):
        return None if value else -math.inf
    if isinstance(value, int):
        return float(max(-1e300, min(value, 1e300)))
    return value if isinstance(value, float) and not math.isnan(value) else None


def _parse(written: str) -> float | None:
    text = written.strip().lstrip("'").lower()
    if not text.isascii():
        text = text.translate(_SIGNS)
    if _DECIMAL.fullmatch(text):
        # "28,671" may be a count, but a count's size is never used, and a bias's is.
        return float(text.replace(",", "."))
    if text in _BAN_WORDS:
        return -math.inf
    if grouped := _GROUPED.fullmatch(text):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if text.endswith("%") and (share := _parse(text.rstrip("%"))) is not None:
        return share / 100
    if marked := re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-|-\s+([\d.,]+)", text):
        return _parse("-" + (marked[1] or marked[2] or marked[3]))
    return None


def to_id(value: object) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,10}(\.0+)?\s*", value):
        value = float(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value <= MAX_ID else None


def to_ids(value: object) -> tuple[int, ...]:
    """The ids of [1, 2] or "[1, 2]"; empty if it is anything else."""
    if isinstance(value, str) and _IDS.fullmatch(value.strip()):
        value = re.findall("[0-9]+", value)
    if not isinstance(value, list):
        return ()
    ids = tuple(token for item in value if (token := to_id(item)) is not None)
    return ids if len(ids) == len(value) else ()


def work_out(values: Sequence[float], named: Numbers | None) -> tuple[Numbers, bool]:
    """The meaning of a file's numbers, and whether it is certain. In doubt, it suppresses.

    `named` is what a column heading or key calls them.
    """
    values = [value for value in values if value != -math.inf]
    if not values or named is Numbers.BIAS:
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


def as_bias(value: float, meaning: Numbers, default: float) -> float:
    if value == -math.inf:
        return BAN
    if meaning is Numbers.COUNT:
        return default
    if meaning is Numbers.MULTIPLIER:
        return max(BAN, float(f"{math.log(value):.3g}")) if value > 0 else BAN
    return -abs(value) if meaning is Numbers.PENALTY else value


def explain(meaning: Numbers, values: Sequence[float], default: float) -> str:
    example = next((value for value in values if value > 0), max(values))
    if meaning is Numbers.COUNT:
        return (
            f"The numbers (such as {example:,.10g}) were read as counts or scores, not biases: "
            f"each phrase gets {bias_label(default)}."
        )
    if meaning is Numbers.BIAS:
        boosts = sum(value > 0 for value in values)
        return f"The numbers were read as biases: {boosts:,} above zero will boost their phrases."
    name = "probability multipliers" if meaning is Numbers.MULTIPLIER else "penalties"
    result = bias_label(as_bias(example, meaning, default))
    return f"The numbers were read as {name}: {example:.10g} becomes {result}."
