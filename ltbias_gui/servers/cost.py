"""Whether a server may charge, and what a job will take, worked out before it is sent."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ltbias_gui.backends import GENERIC
from ltbias_gui.errors import LtbiasError
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.failure import one_line
from ltbias_gui.servers.prompts import CONTINUE, PROBE_PROMPT, PROBE_TOKENS, REPLY_TOKENS
from ltbias_gui.vocab.name_rules import SIZE
from ltbias_gui.vocab.names import PACKAGING

if TYPE_CHECKING:
    from ltbias_gui.servers.client import Client

_CLOSED = re.compile(
    r"claude|(opus|sonnet|haiku)-\d|gemini|learnlm|grok|(chat)?gpt-?[3-9]|o[1-9](-|$)|codex|davinci"
    r"|deepseek-(chat|reasoner)|nova-(pro|lite|micro|premier)|sonar|moonshot-v"
    r"|qwen[\d.]*-(max|plus|turbo|flash)|.*[a-z]-latest$"
)
"""How the names of models begin that only a service has."""
_HUGE = re.compile(
    r"deepseek-(flash|pro|v[3-9]|r1)|command-[ar]|kimi|glm-(4\.[5-9]|[5-9])|minimax"
    r"|mistral-(large|medium)"
)
"""These can be downloaded, but behind a gateway they are all but always a service's."""
_SELLERS = re.compile(
    r"(openrouter|anthropic|azure|bedrock|vertex_ai|gemini|groq|together(_ai)?|deepinfra|x-?ai"
    r"|accounts/fireworks|fireworks_ai|nano-?gpt|chutes|perplexity)/|.*\b(anthropic|amazon)\."
    r"|.*:(nitro|floor|online)$"
)
"""How gateways name the service in a model's name."""
_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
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


def why_paid(client: Client, asked_for: str, *, keyed: bool) -> str:
    """A sentence, or nothing if it is free. A paid service may stand behind a local gateway."""
    unrecognised = client.backend is GENERIC
    if may_cost_money(client.transport.origin):
        return "This address is outside your own network, so it may cost money."
    if client.in_cloud:
        return f"{one_line(client.model)} is one of Ollama's cloud models, so it may cost money."
    if is_hosted(name := client.model or asked_for, behind_gateway=unrecognised):
        return f"{one_line(name)} is a hosted model's name, so it may cost money."
    if unrecognised and keyed:
        return (
            "This server is sent a key and is of no kind that ltbias knows, so it may cost money."
        )
    return ""


def is_hosted(model: str, *, behind_gateway: bool = True) -> bool:
    """A name with a size or a file's ending is that of a download."""
    name = model.strip().lower()
    last = name.rpartition("/")[2]
    downloaded = SIZE.search(last) or PACKAGING.search(last)
    sold = _CLOSED.match(last) or (behind_gateway and _HUGE.match(last))
    return bool(_SELLERS.match(name) or (sold and not downloaded))


def carries_key(headers: Mapping[str, str], path: str) -> bool:
    """By lower-case name. Frontends send the header without a key too."""
    keys = (headers.get(name, "").lower().removeprefix("bearer").strip() for name in _KEY_HEADERS)
    in_query = re.search(r"[?&](api[_-]?)?key=[^&]", path)
    return bool(in_query) or any(key not in ("", "undefined", "null") for key in keys)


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
