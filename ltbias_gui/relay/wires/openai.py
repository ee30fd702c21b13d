"""OpenAI's text and chat completions, which nearly every server speaks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from ltbias_gui.relay.wires.documents import Place, put, without
from ltbias_gui.relay.wires.flat import FlatWire
from ltbias_gui.relay.wires.parts import Frame, Json, Usage
from ltbias_gui.relay.wires.wire import DONE
from ltbias_gui.servers.replies import dig

_CHOICE = ("choices", 0)
_DELTA = (*_CHOICE, "delta")


class CompletionsWire(FlatWire):
    route = "/completions"
    limits = ("max_tokens", "max_completion_tokens", "max_new_tokens", "n_predict", "max_length")
    ask_alternatives: ClassVar[Json] = {"logprobs": 5}
    ask_usage: ClassVar[Json] = {"stream_options": {"include_usage": True}}
    text: Place = (*_CHOICE, "text")
    reason = (*_CHOICE, "finish_reason")
    usage = (("usage", "prompt_tokens"), ("usage", "completion_tokens"))
    logprobs = (*_CHOICE, "logprobs")
    ids = (*_CHOICE, "token_ids")
    blank: ClassVar[Json] = {"choices": [{"index": 0, "text": "", "finish_reason": None}]}

    def place_of_text(self, data: Json) -> Place:
        """A prompt that is posted to the chat route, as OpenRouter allows, gets either kind."""
        has_delta = isinstance(dig(data, *_DELTA), dict) and not dig(data, *_CHOICE, "text")
        return (*_DELTA, "content") if has_delta else self.text

    def ending(self, reason: str) -> list[Frame]:
        return [*super().ending(reason), Frame(None, b"data: " + DONE + b"\n\n")]

    def with_usage(self, data: Json, usage: Usage) -> Json:
        """Without the finer counts, which are those of the last request alone."""
        return super().with_usage(data | {"usage": {"total_tokens": sum(usage)}}, usage)

    def unfolded(self, answer: Json) -> list[Json]:
        choice = dig(answer, *_CHOICE)
        if not dig(choice, "message"):
            return [answer]
        streamed = without(choice, "message") | {"delta": choice["message"]}
        return [put(answer | {"object": "chat.completion.chunk"}, {_CHOICE: streamed})]

    def whole(self, frames: Sequence[Json]) -> Json:
        answer = super().whole(frames)
        choice = dig(answer, *_CHOICE)
        if not isinstance(delta := dig(choice, "delta"), dict):
            return answer
        message = {"role": "assistant"} | delta
        message["content"] = message.get("content") or (None if message.get("tool_calls") else "")
        whole = without(choice, "delta") | {"message": message}
        return put(answer | {"object": "chat.completion"}, {_CHOICE: whole})


class ChatWire(CompletionsWire):
    route = "/chat/completions"
    chat = True
    prompt_field = "messages"
    ask_alternatives: ClassVar[Json] = {"logprobs": True, "top_logprobs": 20}
    text = (*_DELTA, "content")
    blank: ClassVar[Json] = {"choices": [{"index": 0, "delta": {}, "finish_reason": None}]}

    def spliced(self, data: Json, mould: Json, sent: Sequence[Json]) -> Json:
        """Clients add the deltas up, so the role must come once."""
        if isinstance(delta := dig(data, *_DELTA), dict):
            said = any(dig(frame, *_DELTA, "role") for frame in sent)
            data = put(
                data, {_DELTA: without(delta, "role") if said else delta | {"role": "assistant"}}
            )
        return super().spliced(data, mould, sent)


COMPLETIONS, CHAT = CompletionsWire(), ChatWire()
