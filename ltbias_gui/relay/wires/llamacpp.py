"""llama.cpp's own route."""

from ltbias_gui.relay.wires.wire import Wire

LLAMA = Wire(
    "/completion",
    text=("content",),
    reason=("stop_type",),
    usage=(("tokens_evaluated",), ("tokens_predicted",)),
    logprobs=("completion_probabilities",),
    ids=("tokens",),
    blank={"index": 0, "content": "", "tokens": [], "stop": False},
    limits=("n_predict", "max_tokens", "max_completion_tokens"),
    ask_alternatives={"n_probs": 20},
    done="stop",
    reasons={"stop": "word", "length": "limit"},
)
