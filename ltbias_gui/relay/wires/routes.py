"""Which format a request is in."""

from __future__ import annotations

import re

from ltbias_gui.backends import GENERIC, IK_LLAMACPP, LLAMACPP, Backend
from ltbias_gui.relay.wires import koboldcpp
from ltbias_gui.relay.wires.llamacpp import LLAMA
from ltbias_gui.relay.wires.messages import MESSAGES
from ltbias_gui.relay.wires.ollama import OLLAMA_CHAT, OLLAMA_GENERATE
from ltbias_gui.relay.wires.openai import CHAT, COMPLETIONS
from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.relay.wires.responses import RESPONSES
from ltbias_gui.relay.wires.wire import Wire

_WIRES = CHAT, COMPLETIONS, LLAMA, OLLAMA_GENERATE, OLLAMA_CHAT, MESSAGES, RESPONSES
_GENERATES = re.compile(
    r"(generate(_stream|content|/stream|/text/async)?|/infill|/chat|/complete|/invocations"
    r"|/messages|/converse(-stream)?)$",
    re.IGNORECASE,
)


def wire_at(path: str, body: Json, backend: Backend = GENERIC) -> Wire | None:
    route = _route(path)
    if koboldcpp.ROUTES.search(route):
        return koboldcpp.KOBOLD
    wire = next((wire for wire in _WIRES if route.endswith(wire.route)), None)
    if wire is CHAT and "prompt" in body and not body.get("messages"):  # as OpenRouter allows
        return COMPLETIONS
    if wire is COMPLETIONS and not route.endswith("/v1/completions"):
        # llama.cpp has this as another name for its own route.
        seems_so = backend is GENERIC and "n_predict" in body and "max_tokens" not in body
        return LLAMA if backend in (LLAMACPP, IK_LLAMACPP) or seems_so else wire
    return wire


def generates(path: str) -> bool:
    """Whether a POST to a route that the relay can't read is likely to have text written."""
    return bool(_GENERATES.search(_route(path)))


def _route(path: str) -> str:
    return path.partition("?")[0].rstrip("/")
