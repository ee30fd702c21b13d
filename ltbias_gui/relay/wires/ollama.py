"""Ollama's own routes. They stream unless told not to, as lines of JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ltbias_gui.relay.wires.documents import Place, picked
from ltbias_gui.relay.wires.flat import FlatWire
from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.relay.wires.wire import compact


class OllamaWire(FlatWire):
    route = "/api/generate"
    limits = ("num_predict",)
    ask_alternatives: ClassVar[Json] = {"logprobs": True, "top_logprobs": 20}
    content_type = "application/x-ndjson"
    text: Place = ("response",)
    reason = ("done_reason",)
    usage = (("prompt_eval_count",), ("eval_count",))
    logprobs = ("logprobs",)
    blank: ClassVar[Json] = {"response": "", "done": False}
    done = "done"

    def streams(self, path: str, body: Json) -> bool:
        return body.get("stream") is not False

    def samplers(self, body: Json) -> Json:
        options = body.get("options")
        return options if isinstance(options, dict) else {}

    def with_samplers(self, body: Json, **values: Any) -> Json:
        return body | {"options": super().with_samplers(self.samplers(body), **values)}

    def is_prose(self, body: Json) -> bool:
        """An empty prompt only loads the model."""
        return bool(body.get(self.prompt_field)) and super().is_prose(body)

    def spliced(self, data: Json, mould: Json, sent: Sequence[Json]) -> Json:
        return picked(mould, "created_at") | super().spliced(data, mould, sent)

    def error(self, message: str, status: int) -> Json:
        return {"error": message}

    def encode(self, data: Json, name: str = "") -> bytes:
        return compact(data) + b"\n"


class OllamaChatWire(OllamaWire):
    route = "/api/chat"
    chat = True
    prompt_field = "messages"
    text = ("message", "content")
    blank: ClassVar[Json] = {"message": {"role": "assistant", "content": ""}, "done": False}


OLLAMA_GENERATE, OLLAMA_CHAT = OllamaWire(), OllamaChatWire()
