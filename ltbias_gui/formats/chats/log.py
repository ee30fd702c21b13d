"""One SillyTavern .jsonl chat: which lines a model wrote, and when."""

from __future__ import annotations

import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.text import decode_text
from ltbias_gui.mining.values import Message

WHAT_IS_READ = "Export the chat as .jsonl, or save the model's replies as a .txt file."

_HEAD = 4096
_LOG_START = re.compile(rb'\W{0,8}\{.*"(?:chat_metadata|user_name|is_user|mes)"\s*:')
_HEADER_KEYS = frozenset(("chat_metadata", "user_name", "character_name"))
_NOT_A_REPLY = ("type", "isSmallSys", "tool_invocations")
_SURROGATE = re.compile("[\ud800-\udfff]")
_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPELLED_DATE = re.compile(r"([a-z]{3})[a-z]* (\d\d?), (\d{4}),? (\d\d?):(\d\d)\s?([ap])m")
_AT_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s")
_LATEST_IN_SECONDS = 10**11


def is_log(path: Path, content: bytes) -> bool:
    head = content[:_HEAD].replace(b"\0", b"")
    return path.suffix.lower() == ".jsonl" or bool(_LOG_START.match(head))


class ChatLog:
    def __init__(self, content: bytes, source: str) -> None:
        self.messages: list[Message] = []
        self.characters: Counter[str] = Counter()
        self.personas: Counter[str] = Counter()
        self.damaged: list[int] = []
        """Line numbers."""
        sound = 0
        for number, line in enumerate(_lines(content, source), 1):
            if not line.strip():
                continue
            row = _parse(line)
            if isinstance(row.get("mes"), str):
                self._add(row)
            elif "mes" in row or _HEADER_KEYS.isdisjoint(row):
                self.damaged.append(number)
                continue
            sound += 1
        if not sound:
            if not self.damaged:
                raise LtbiasError(f"{source} is empty.")
            raise LtbiasError(
                f"{source} is not a SillyTavern chat: no line in it is a message. {WHAT_IS_READ}"
            )

    def _add(self, row: dict[str, Any]) -> None:
        name, extra = prose(_text(row.get("name"))), _object(row.get("extra"))
        if _is_set(row.get("is_user")):
            self.personas[name] += 1
            return
        # A reply that was hidden from the prompt is marked as a system line too.
        if _is_set(row.get("is_system")) and not _is_generated(row):
            return
        if any(extra.get(key) for key in _NOT_A_REPLY):
            return
        # Old chats name no model at all, so a greeting is also told by its place.
        may_be_greeting = not self.personas and name not in self.characters
        self.characters[name] += 1
        for text, details in _swipes(row).items():
            written_by = _object(details.get("extra"))
            if written_by.get("api") == "manual":
                continue
            if may_be_greeting and not _is_generated(details):
                continue
            if reply := prose(text):
                time = parse_time(details.get("send_date")) or parse_time(row.get("send_date"))
                self.messages.append(Message(reply, "", _text(written_by.get("model")), name, time))


def _lines(content: bytes, source: str) -> Iterator[bytes]:
    """Lines are decoded one by one, so that a damaged one costs only itself."""
    if b"\0" in content[:4] or content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = decode_text(content, source).encode()
    return io.BytesIO(content if b"\n" in content else content.replace(b"\r", b"\n"))


def _parse(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError, LtbiasError):
        try:
            text = line.decode().lstrip("\ufeff\0")
        except UnicodeDecodeError:
            text = decode_text(line, "")
        return _object(json.loads(text, strict=False))
    return {}


def _swipes(row: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each text once, with its own details. `mes` is the chosen swipe, with any later edits."""
    swipes, infos = _array(row.get("swipes")), _array(row.get("swipe_info"))
    chosen = str(row.get("swipe_id"))
    texts: dict[str, dict[str, Any]] = {}
    for index, swipe in enumerate(swipes):
        details = _object(infos[index]) if index < len(infos) else {}
        if str(index) == chosen or swipe == row["mes"]:
            # Its own date stays the same when a branch chooses another swipe.
            dated = details.get("send_date") or row.get("send_date")
            own = details if _is_generated(details) and not _is_generated(row) else row
            texts[_text(row["mes"])] = {**own, "send_date": dated}
        else:
            texts.setdefault(_text(swipe), details or row)
    texts.setdefault(_text(row["mes"]), row)
    return texts


def _is_generated(details: dict[str, Any]) -> bool:
    return bool(_object(details.get("extra")).get("model") or details.get("gen_started"))


def _is_set(flag: object) -> bool:
    return flag.lower() == "true" if isinstance(flag, str) else bool(flag)


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _array(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(value: object) -> str:
    """A reply that was stopped in mid-emoji holds half a character, which can't be printed."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else ""


def prose(text: str) -> str:
    """Without reasoning, and with one spelling for spaces and accents that look the same."""
    return unicodedata.normalize("NFC", _without_reasoning(text).replace("\xa0", " "))


def _without_reasoning(text: str) -> str:
    """A block may lack its opening tag (that was in the prompt) or its closing one (cut off)."""
    kept: list[str] = []
    start, inside = 0, False
    for tag in _REASONING_TAG.finditer(text):
        closes = bool(tag[1])
        if not inside and not (closes and start == 0):
            kept.append(text[start : tag.start()])
        start, inside = tag.end(), not closes
    if not inside:
        kept.append(text[start:])
    return "\n".join(kept).strip()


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
