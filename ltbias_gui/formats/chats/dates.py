"""The times that chats and settings hold."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPELLED_DATE = re.compile(r"([a-z]{3})[a-z]* (\d\d?), (\d{4}),? (\d\d?):(\d\d)\s?([ap])m")
_AT_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s")
_LATEST_IN_SECONDS = 10**11


def parse_time(stamp: object) -> datetime | None:
    """Any date that SillyTavern has written, as local time."""
    if isinstance(stamp, bool) or not isinstance(stamp, str | int | float):
        return None
    text = str(stamp).strip()
    with suppress(ValueError, OverflowError, OSError):
        if not isinstance(stamp, str) or text.isdecimal():
            number = float(text)
            seconds = number if number < _LATEST_IN_SECONDS else number / 1000
            time = datetime.fromtimestamp(seconds, UTC) if number > 0 else None
        elif found := _AT_DATE.match(text):
            year, month, day, hour, minute, second = map(int, found.groups())
            time = datetime(year, month, day, hour, minute, second)
        elif found := _SPELLED_DATE.match(text.lower()):
            day, year, hour, minute = map(int, found.group(2, 3, 4, 5))
            hour = hour % 12 + (12 if found[6] == "p" else 0)
            time = datetime(year, _MONTHS.index(found[1]) + 1, day, hour, minute)
        else:
            time = datetime.fromisoformat(text)
        return time.astimezone().replace(tzinfo=None) if time and time.tzinfo else time
    return None
