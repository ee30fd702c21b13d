"""Reading the many dialects of an OpenAI-style reply, without trusting its form."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

from ltbias_gui.text.reasoning import answer_start

_IMPOSSIBLE = -500
"""Servers send -9999 or the like for a token that can't come."""


@dataclass(frozen=True)
class Alternative:
    text: str
    token: int | None
    """The server's own id, if it gave one."""
    logprob: float


@dataclass(frozen=True)
class ServerReply:
    text: str
    """The answer, without any reasoning."""
    reasoning: str
    alternatives: tuple[Alternative, ...]
    """For the first token, likeliest first; empty unless the server gave log-probabilities."""


def dig(value: Any, *steps: str | int) -> Any:
    """`value[a][b]…`, or None where the server sent something else."""
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_of(value: Any) -> str:
    """Valid Unicode, though a reply that ends in half a character is not."""
    return re.sub("[\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else ""


def read_reply(reply: Any) -> ServerReply | None:
    choice = dig(reply, "choices", 0)
    if not isinstance(choice, dict):
        return None
    message = choice.get("message")
    content = dig(message, "content") or choice.get("text")
    if isinstance(content, list):
        content = "".join(text_of(dig(part, "text")) for part in content)
    text = text_of(content)
    reasoning = text_of(dig(message, "reasoning_content") or dig(message, "reasoning"))
    if (start := answer_start(text)) is None:
        start = len(text)
    answer = text[start:].lstrip() if start else text
    return ServerReply(answer, reasoning + text[:start], _alternatives(choice.get("logprobs")))


def _alternatives(logprobs: Any) -> tuple[Alternative, ...]:
    rows = dig(logprobs, "content", 0, "top_logprobs") or dig(logprobs, "top_logprobs", 0)
    if isinstance(rows, dict):  # the older form, for plain text
        rows = [{"token": text, "logprob": logprob} for text, logprob in rows.items()]
    found = []
    for row in rows if isinstance(rows, list) else ():
        logprob, token = dig(row, "logprob"), dig(row, "id") or dig(row, "token_id")
        if isinstance(logprob, int | float) and _IMPOSSIBLE < logprob < math.log(1.01):
            known = token if isinstance(token, int) else None
            found.append(Alternative(text_of(dig(row, "token")), known, float(logprob)))
    return tuple(sorted(found, key=lambda alternative: -alternative.logprob))
