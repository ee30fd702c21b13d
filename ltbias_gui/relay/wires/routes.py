"""Which format a request is in."""

from ltbias_gui.relay.wires.llamacpp import LLAMA
from ltbias_gui.relay.wires.ollama import OLLAMA_CHAT, OLLAMA_GENERATE
from ltbias_gui.relay.wires.openai import CHAT, COMPLETIONS
from ltbias_gui.relay.wires.wire import Wire


def wire_at(path: str) -> Wire | None:
    """By the path's end, since servers put these routes under /v1, /api/v1, /beta or nothing."""
    if path == "/completions":  # llama.cpp's other name for its own route
        return LLAMA
    wires = CHAT, COMPLETIONS, LLAMA, OLLAMA_GENERATE, OLLAMA_CHAT
    return next((wire for wire in wires if path.rstrip("/").endswith(wire.route)), None)
