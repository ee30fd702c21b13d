"""Changing and adding up JSON documents, whose form nobody has promised."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.servers.replies import dig

Place = tuple[str | int, ...]
"""The steps that lead to a value."""

_GROWING = {"content", "text", "response", "token", "reasoning_content", "reasoning", "thinking"}
_GROWING |= {"arguments", "refusal", "logprobs", "tokens", "token_ids", "token_logprobs"}
_GROWING |= {"top_logprobs", "text_offset", "completion_probabilities"}
"""What each frame brings more of. Other values are repeated or replaced."""
_TEXT_PARTS = ("text", "input_text", "output_text")


def parsed(content: bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(content.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None


def put(document: Json, values: Mapping[Place, Any]) -> Json:
    """A copy with each value in its place."""
    for place, value in values.items():
        document = _put(document, place, value)
    return document


def _put(document: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    inner = _put(dig(document, place[0]), place[1:], value)
    return [inner] if place[0] == 0 else (document or {}) | {place[0]: inner}


def picked(document: Json, *names: str) -> Json:
    return {name: document[name] for name in names if document.get(name) is not None}


def without(document: Json, *names: str) -> Json:
    return {name: value for name, value in document.items() if name not in names}


def is_text_part(part: Any) -> bool:
    return dig(part, "type") in _TEXT_PARTS and isinstance(part.get("text"), str)


def is_plain(content: Any) -> bool:
    """Whether a message's content is text alone, be it a string or a list of parts."""
    return all(map(is_text_part, content)) if isinstance(content, list) else type(content) is str


def content_text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if is_text_part(part))
    return content if isinstance(content, str) else ""


def merged(old: Any, new: Any, name: str = "") -> Any:
    """What a stream's frames add up to."""
    if name == "content" and {type(old), type(new)} == {str, list}:
        old, new = _as_parts(old), _as_parts(new)
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: merged(old.get(key), value, key) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return _merged_lists(old, new, name)
    if name in _GROWING and isinstance(old, str) and isinstance(new, str):
        return old + new
    return old if new in (None, "") and old is not None else new


def _merged_lists(old: list[Any], new: list[Any], name: str) -> list[Any]:
    if name == "choices":
        return [merged(dig(old, 0), new[0])] if new else old
    if new and all(type(dig(item, "index")) is int for item in (*old, *new)):
        by_index = {item["index"]: item for item in old}
        for item in new:
            by_index[item["index"]] = merged(by_index.get(item["index"]), item)
        return list(by_index.values())
    if name not in _GROWING:
        return new if new[: len(old)] == old else old + new
    if old and new and is_text_part(old[-1]) and is_text_part(new[0]):
        return [*old[:-1], merged(old[-1], new[0]), *new[1:]]
    return old + new


def _as_parts(content: Any) -> Any:
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []
