"""OpenAI's chat and text completions."""

from dataclasses import replace

from ltbias_gui.relay.wires.wire import Wire

_CHOICE = ("choices", 0)

COMPLETIONS = Wire(
    "/completions",
    text=(*_CHOICE, "text"),
    reason=(*_CHOICE, "finish_reason"),
    usage=(("usage", "prompt_tokens"), ("usage", "completion_tokens")),
    logprobs=(*_CHOICE, "logprobs"),
    ids=(*_CHOICE, "token_ids"),
    blank={"choices": [{"index": 0, "text": "", "finish_reason": None}]},
    limits=("max_tokens", "max_completion_tokens", "max_new_tokens", "n_predict", "max_length"),
    ask_alternatives={"logprobs": 5},
)
CHAT = replace(
    COMPLETIONS,
    route="/chat/completions",
    text=(*_CHOICE, "delta", "content"),
    blank={"choices": [{"index": 0, "delta": {}, "finish_reason": None}]},
    ask_alternatives={"logprobs": True, "top_logprobs": 20},
    chat=True,
)
