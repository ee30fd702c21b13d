"""KoboldCpp's own routes, which KoboldAI Lite uses. One streams, and the other doesn't."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar

from ltbias_gui.relay.wires.documents import without
from ltbias_gui.relay.wires.flat import FlatWire
from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.servers.replies import dig

ROUTES = re.compile(r"/api/(?:(?:v1|latest)/generate|extra/generate/stream)(?=/?(?:\?|$))")
_STREAM = "/api/extra/generate/stream"
_BESIDE = "beside_results"
"""Where a frame keeps what a whole answer has outside its result."""


class KoboldWire(FlatWire):
    route = "/api/v1/generate"
    limits = ("max_length", "max_tokens", "max_new_tokens", "n_predict")
    stop_field = "stop_sequence"
    seed_field = "sampler_seed"
    ask_alternatives: ClassVar[Json] = {"logprobs": True}
    text = ("token",)
    reason = ("finish_reason",)
    usage = (("prompt_tokens",), ("completion_tokens",))
    logprobs = ("logprobs",)
    blank: ClassVar[Json] = {"token": "", "finish_reason": None}

    def streams(self, path: str, body: Json) -> bool:
        return _STREAM in path

    def streaming(self, path: str, body: Json, on: bool) -> tuple[str, Json]:
        return ROUTES.sub(_STREAM if on else self.route, path), body

    def unfolded(self, answer: Json) -> list[Json]:
        result = dig(answer, "results", 0)
        if not isinstance(result, dict):
            return [answer]
        beside = {_BESIDE: rest} if (rest := without(answer, "results")) else {}
        return [without(result, "text") | {"token": result.get("text")} | beside]

    def whole(self, frames: Sequence[Json]) -> Json:
        frame = super().whole(frames)
        result = {"text": frame.get("token", "")} | without(frame, "token", _BESIDE)
        return {"results": [result], **frame.get(_BESIDE, {})}

    def event_name(self, data: Json) -> str:
        return "message"


KOBOLD = KoboldWire()
