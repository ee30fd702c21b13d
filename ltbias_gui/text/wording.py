"""Lists, counts and rates as they stand in a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def quoted(texts: Iterable[str], most: int = 4) -> str:
    """“a”, “b” and 7 more."""
    return listed([f"“{text}”" for text in dict.fromkeys(texts)], most)


def listed(items: Sequence[str], most: int = 4) -> str:
    if len(items) > most + 1:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def rate_text(rate: float) -> str:
    if 0 < rate < 0.01:
        return "under 0.01"
    return f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}" if rate >= 0.1 else f"{rate:.1g}"
