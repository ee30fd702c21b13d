"""What a job will take, worked out before any request is sent."""

from __future__ import annotations

from collections.abc import Sequence

from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.prompts import CONTINUE, PROBE_PROMPT, PROBE_TOKENS, REPLY_TOKENS

_BYTES_PER_TOKEN = 3
"""On the low side for English, so that the estimate errs upwards."""
_CHAT_TEMPLATE_TOKENS = 30
_DIAGNOSIS_REQUESTS = 26
"""With every fallback and the search for a cap; a healthy server gets about eight."""


def may_cost_money(url: str) -> bool:
    """True for any address outside this computer and its private network."""
    try:
        return not parse_address(url).local
    except LtbiasError:
        return False


def diagnosis_tokens() -> int:
    """Like the next two: about the most tokens that the job sends and receives."""
    return _DIAGNOSIS_REQUESTS * _request(PROBE_PROMPT, PROBE_TOKENS)


def comparison_tokens(prompts: Sequence[str], rounds: int) -> int:
    return 2 * rounds * sum(_request(prompt, REPLY_TOKENS) for prompt in prompts)


def dial_tokens(text: str) -> int:
    return 2 * _request(CONTINUE + text, 1)


def _request(prompt: str, reply: int) -> int:
    sent = len(prompt.encode(errors="replace")) // _BYTES_PER_TOKEN
    return _CHAT_TEMPLATE_TOKENS + sent + reply
