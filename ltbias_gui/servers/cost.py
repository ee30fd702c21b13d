"""What a job will take, worked out before any request is sent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers import prompts as asked
from ltbias_gui.servers.address import parse_address

Job = Literal["diagnose", "compare", "dial"]

_BYTES_PER_TOKEN = 3
"""On the low side for English, so that the estimate errs upwards."""
_CHAT_TEMPLATE_TOKENS = 30
_DIAGNOSIS_REQUESTS = 24
"""With every fallback and the search for a cap; a healthy server gets about five."""


def may_cost_money(url: str) -> bool:
    """True for any address outside this computer and its private network."""
    try:
        return not parse_address(url).local
    except LtbiasError:
        return False


def estimate_tokens(
    job: Job,
    *,
    prompts: Sequence[str] = asked.PROMPTS,
    rounds: int = 1,
    max_tokens: int = asked.REPLY_TOKENS,
    text: str = "",
    reasoning: bool = False,
) -> int:
    """About the most tokens that the job takes, sent and received together.

    `prompts`, `rounds` and `max_tokens` are `compare`'s, and `text` is the dial's. `reasoning`
    is for the diagnosis of a model that thinks before it answers.
    """
    if job == "compare":
        return 2 * rounds * sum(_request(prompt, max_tokens) for prompt in prompts)
    if job == "dial":
        return 2 * _request(asked.CONTINUE + text, 1)
    reply = asked.THINKING_TOKENS if reasoning else asked.PROBE_TOKENS
    return _DIAGNOSIS_REQUESTS * _request(asked.PROBE_PROMPT, reply)


def _request(prompt: str, reply: int) -> int:
    sent = len(prompt.encode(errors="replace")) // _BYTES_PER_TOKEN
    return _CHAT_TEMPLATE_TOKENS + sent + reply
