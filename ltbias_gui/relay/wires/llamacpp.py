"""llama.cpp's own route."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from ltbias_gui.relay.wires.flat import FlatWire
from ltbias_gui.relay.wires.parts import LENGTH, STOP, Json


class LlamaWire(FlatWire):
    route = "/completion"
    limits = ("n_predict", "max_tokens", "max_completion_tokens")
    ask_alternatives: ClassVar[Json] = {"n_probs": 20}
    text = ("content",)
    reason = ("stop_type",)
    usage = (("tokens_evaluated",), ("tokens_predicted",))
    logprobs = ("completion_probabilities",)
    blank: ClassVar[Json] = {"index": 0, "content": "", "tokens": [], "stop": False}
    done = "stop"
    reasons: ClassVar[Mapping[str, str]] = {STOP: "word", LENGTH: "limit"}


LLAMA = LlamaWire()
