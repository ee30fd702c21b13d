"""Ollama's own routes."""

from dataclasses import replace

from ltbias_gui.relay.wires.openai import CHAT
from ltbias_gui.relay.wires.wire import Wire

OLLAMA_GENERATE = Wire(
    "/api/generate",
    text=("response",),
    reason=("done_reason",),
    usage=(("prompt_eval_count",), ("eval_count",)),
    logprobs=("logprobs",),
    ids=("tokens",),
    blank={"response": "", "done": False},
    limits=("num_predict",),
    ask_alternatives=CHAT.ask_alternatives,
    done="done",
    ollama=True,
)
OLLAMA_CHAT = replace(
    OLLAMA_GENERATE,
    route="/api/chat",
    text=("message", "content"),
    blank={"message": {"role": "assistant", "content": ""}, "done": False},
    chat=True,
)
