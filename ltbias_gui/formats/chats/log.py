"""Chats as JSON: which messages a model wrote, and when.

SillyTavern's JSON Lines, RisuAI's exports, ShareGPT, and the `messages` of the OpenAI API.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.chats.dates import parse_time
from ltbias_gui.mining.values import Message
from ltbias_gui.text.reasoning import without_reasoning

_WHAT_IS_READ = (
    "ltbias reads SillyTavern's, RisuAI's and ShareGPT's chats, lists of “messages” with a "
    "“role” and “content”, and the model's replies as plain text."
)
_LOG_START = re.compile(
    r'\s*[\[{].*"(?:chat_metadata|user_name|is_user|mes|messages|conversations|role)"\s*:',
    re.DOTALL,
)
_HEAD = 4096
_HEADER_KEYS = frozenset(("chat_metadata", "user_name", "character_name"))
_NOT_A_REPLY = ("type", "isSmallSys", "tool_invocations")
_REPLY_ROLES = ("assistant", "char", "model", "gpt", "chatgpt", "bard", "bing", "bot")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RISU_THOUGHTS = re.compile(r"\A\s*<Thoughts>.*?</Thoughts>", re.DOTALL)


def is_log(name: str, text: str) -> bool:
    return name.lower().endswith((".jsonl", ".json")) or bool(_LOG_START.match(text, 0, _HEAD))


class ChatLog:
    """One file. It may hold several chats."""

    def __init__(self, text: str, source: str) -> None:
        self.chats: list[list[Message]] = [[]]
        self.characters: Counter[str] = Counter()
        self.personas: Counter[str] = Counter()
        self.damaged: list[int] = []
        """Line numbers."""
        sound = False
        for number, value in _values(text):
            if self._take(value):
                sound = True
            else:
                self.damaged.append(number)
        if not sound:
            raise LtbiasError(f"{source} {_fault(text)}")

    def _take(self, value: object) -> bool:
        """False if it is neither a message, a header, a chat nor a list of those."""
        match value:
            case {"mes": str()}:
                self._add_sillytavern(_object(value))
            case (
                {"role": str(role), "content": content}
                | {"role": str(role), "data": content}
                | {"from": str(role), "value": content}
            ):
                self._add_turn(_object(value), role, content)
            case {"type": "risuChat" | "risuAllChats", "data": chats}:
                return self._take(chats)
            case (
                {"messages": list(rows)}
                | {"message": list(rows)}
                | {"conversations": list(rows)}
                | {"conversation": list(rows)}
                | list(rows)
            ):
                self.chats.append([])
                taken = [self._take(row) for row in rows if isinstance(row, dict)]
                if model := _text(_object(value).get("model")):
                    self.chats[-1] = [replace(m, model=m.model or model) for m in self.chats[-1]]
                return any(taken)
            case _:
                return "mes" not in _object(value) and not _HEADER_KEYS.isdisjoint(_object(value))
        return True

    def _add_turn(self, row: dict[str, Any], role: str, content: object) -> None:
        if role.lower() not in _REPLY_ROLES or row.get("isComment"):
            return
        parts = [_text(_object(part).get("text")) for part in _array(content)]
        if reply := prose(_RISU_THOUGHTS.sub("", _text(content) or "\n".join(parts))):
            model = _text(row.get("model") or _object(row.get("generationInfo")).get("model"))
            time = parse_time(row.get("time") or row.get("timestamp"))
            if name := prose(_text(row.get("name"))):
                self.characters[name] += 1
            self.chats[-1].append(Message(reply, "", model, name, time))

    def _add_sillytavern(self, row: dict[str, Any]) -> None:
        name, extra = prose(_text(row.get("name"))), _object(row.get("extra"))
        if _is_set(row.get("is_user")):
            self.personas[name] += 1
            return
        # A reply that was hidden from the prompt is marked as a system line too.
        if _is_set(row.get("is_system")) and not _is_generated(row):
            return
        if any(extra.get(key) for key in _NOT_A_REPLY) or _is_caption(row):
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
                model = _text(written_by.get("model"))
                self.chats[-1].append(Message(reply, "", model, name, time))


def _values(text: str) -> Iterator[tuple[int, object]]:
    """The one value of a JSON file, or else each line's, with its number. None if it is damaged."""
    if (whole := _parse(text)) is not None:
        yield 1, whole
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, _parse(line)


def _parse(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text.lstrip("\ufeff\0"), strict=False)
    return None


def _fault(text: str) -> str:
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":  # as in any JSON Lines
            return f"is damaged at line {error.lineno:,}, column {error.colno:,}: {error.msg}."
    except (ValueError, RecursionError):
        return "is damaged."
    return f"is not a chat. {_WHAT_IS_READ}"


def _is_caption(row: dict[str, Any]) -> bool:
    """A message that only says what its picture shows. A reply may have a picture too."""
    extra = _object(row.get("extra"))
    pictures = _array(extra.get("media")) or ([extra] if extra.get("image") else [])
    if any(_object(each).get("title") == row["mes"] for each in pictures):
        return True
    return bool(pictures) and not _is_generated(row)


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
    return unicodedata.normalize("NFC", without_reasoning(text).replace("\xa0", " "))
