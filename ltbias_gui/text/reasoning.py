"""The tags that models put round their reasoning, which is neither mined nor filtered."""

from __future__ import annotations

import re

_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
    "<|start_thinking|>": "<|end_thinking|>",
}
_OPENING = "|".join(map(re.escape, _TAGS))
_CLOSING = "|".join(map(re.escape, _TAGS.values()))
_TAG = re.compile(f"{_OPENING}|{_CLOSING}", re.IGNORECASE)
_LEADING = re.compile(rf"\s*(?:{_OPENING})", re.IGNORECASE)
_TRAILING = re.compile(rf"(?:{_OPENING})(?:<\|message\|>)?\s*\Z", re.IGNORECASE)
_CLOSED = re.compile(_CLOSING, re.IGNORECASE)


def without_reasoning(text: str) -> str:
    """A block may lack its opening tag (that was in the prompt) or its closing one (cut off)."""
    kept: list[str] = []
    start, inside = 0, False
    for tag in _TAG.finditer(text):
        closes = bool(_CLOSED.match(tag[0]))
        if not inside and not (closes and start == 0):
            kept.append(text[start : tag.start()])
        start, inside = tag.end(), not closes
    if not inside:
        kept.append(text[start:])
    return "\n".join(kept).strip()


def opens_reasoning(prompt: str) -> bool:
    """Whether the prompt ends on an opening tag, so that the reply begins inside a thought."""
    return bool(_TRAILING.search(prompt[-200:]))


def missing_end(message: str) -> str:
    """The tag that would close the message's last thought; empty if none is open."""
    tags = _TAG.findall(message)
    return _TAGS.get(tags[-1].lower(), "") if tags else ""


def after_reasoning(message: str) -> str:
    return _CLOSED.split(message)[-1]


def may_become_tag(reply: str) -> bool:
    """Whether more text could make the reply begin with an opening tag."""
    begun = reply.lstrip().lower()
    return any(tag.startswith(begun) and tag != begun for tag in _TAGS)


def answer_start(reply: str, *, inside: bool = False) -> int | None:
    """Where the answer begins in a reply that is still being written.

    None while the model is thinking, or may be about to. `inside` is `opens_reasoning(prompt)`.
    """
    if inside or _LEADING.match(reply):
        closed = _CLOSED.search(reply)
        return closed.end() if closed else None
    return None if may_become_tag(reply) else 0
