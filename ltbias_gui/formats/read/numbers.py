"""What a number beside a phrase means."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.profile import BAN, FORCE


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
