"""OpenAI's `/v1/responses`. Its stream says the whole text again in each closing event."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ltbias_gui.relay.wires.documents import content_text, is_plain, picked, put
from ltbias_gui.relay.wires.parts import LENGTH, STOP, Frame, Json, Part, PartKind, Usage
from ltbias_gui.relay.wires.wire import Wire
from ltbias_gui.servers.replies import dig

_TEXT, _TEXT_DONE = "response.output_text.delta", "response.output_text.done"
_PART_DONE = "response.content_part.done"
_ITEM, _ITEM_DONE = "response.output_item.added", "response.output_item.done"
_COMPLETED, _INCOMPLETE = "response.completed", "response.incomplete"
_KEPT_BY_SERVER = ("previous_response_id", "conversation", "background")


class ResponsesWire(Wire):
    route = "/responses"
    chat = True
    prompt_field = "input"
    limits = ("max_output_tokens",)
    has_blocks = True

    def messages(self, body: Json) -> list[Any]:
        given = body.get("input")
        return (
            [{"role": "user", "content": given}] if type(given) is str else super().messages(body)
        )

    def can_be_asked_again(self, body: Json) -> bool:
        return not any(map(body.get, _KEPT_BY_SERVER))

    def prefill(self, content: Any) -> Json:
        return {"type": "message", "role": "assistant", "content": content}

    def as_chat(self, body: Json) -> Json | None:
        told = body.get("instructions")
        chat = [*([{"role": "system", "content": told}] if told else []), *self.messages(body)]
        if body.get("tools") or not all(is_plain(dig(message, "content")) for message in chat):
            return None
        messages = [{"role": m.get("role"), "content": content_text(m["content"])} for m in chat]
        # llama.cpp and KoboldCpp read their own samplers here too.
        own = {"input", "instructions", "text", "reasoning", "include", "store", *self.limits}
        return {name: body[name] for name in body if name not in own} | {"messages": messages}

    def read(self, frame: Frame, data: Json) -> list[Part]:
        kind, delta = str(data.get("type")), data.get("delta")
        if kind == _TEXT and delta and isinstance(delta, str):
            return [Part(PartKind.TEXT, frame, delta)]
        if kind.startswith("response.reasoning") and isinstance(delta, str):
            return [Part(PartKind.THOUGHT, frame, delta, "reasoning_content")]
        if kind == _ITEM and str(dig(data, "item", "type")).endswith("_call"):
            return [Part(PartKind.CALL, frame)]
        if kind in (_COMPLETED, _INCOMPLETE):
            return [Part(PartKind.CLOSING, frame, reason=LENGTH if kind == _INCOMPLETE else STOP)]
        if kind == "response.failed":
            return [Part(PartKind.FAILURE, frame)]
        return [Part(PartKind.CLOSING if kind.endswith(".done") else PartKind.OTHER, frame)]

    def with_text(self, data: Json, text: str) -> Json:
        return data | {"delta": text} | ({"logprobs": []} if "logprobs" in data else {})

    def spliced(self, data: Json, mould: Json, sent: Sequence[Json]) -> Json:
        kind, item = data.get("type"), mould.get("item_id")
        if "sequence_number" in mould:
            data = data | {"sequence_number": len(sent)}
        if kind in (_COMPLETED, _INCOMPLETE):
            first = dig(list(sent[:1]), 0, "response") or {}
            output = [frame.get("item") for frame in sent if frame.get("type") == _ITEM_DONE]
            response = first | data.get("response", {}) | picked(first, "id", "max_output_tokens")
            return data | {"response": response | {"output": output}}
        if kind == _TEXT:
            return data | picked(mould, "item_id", "output_index", "content_index")
        is_message = kind == _ITEM_DONE and dig(data, "item", "type") == "message"
        if not is_message and kind not in (_TEXT_DONE, _PART_DONE):
            if "output_index" not in data:
                return data
            opened = sum(frame.get("type") == _ITEM for frame in sent)
            return data | {"output_index": opened if kind == _ITEM else opened - 1}
        own = (f for f in sent if f.get("type") == _TEXT and f.get("item_id") == item)
        text = "".join(frame["delta"] for frame in own)
        part = {"type": "output_text", "text": text, "annotations": []}
        if is_message:
            whole = put(data, {("item", "id"): item, ("item", "content"): [part]})
            return whole | picked(mould, "output_index")
        placed = data | picked(mould, "item_id", "output_index", "content_index")
        return placed | ({"text": text} if kind == _TEXT_DONE else {"part": part})

    def ending(self, reason: str) -> list[Frame]:
        status = "incomplete" if reason == LENGTH else "completed"
        why = {"reason": "max_output_tokens"} if reason == LENGTH else None
        usage = {"input_tokens": 0, "output_tokens": 0}
        response = {"status": status, "incomplete_details": why, "usage": usage}
        item = {"type": "message", "role": "assistant", "status": status}
        return [
            Frame({"type": _TEXT_DONE, "logprobs": []}),
            Frame({"type": _PART_DONE}),
            Frame({"type": _ITEM_DONE, "item": item}),
            Frame({"type": f"response.{status}", "response": response}),
        ]

    def usage_of(self, data: Json) -> Usage | None:
        match dig(data, "response", "usage"):
            case {"input_tokens": int(prompt), "output_tokens": int(completion)}:
                return Usage(prompt, completion)
        return None

    def with_usage(self, data: Json, usage: Usage) -> Json:
        counts = {"input_tokens": usage.prompt, "output_tokens": usage.completion}
        return put(data, {("response", "usage"): counts | {"total_tokens": sum(usage)}})

    def unfolded(self, answer: Json) -> list[Json]:
        if not isinstance(output := answer.get("output"), list):
            return [answer]
        frames: list[Json] = [{"type": "response.created", "response": answer}]
        for item in output:
            frames.append({"type": _ITEM, "item": item})
            if dig(item, "type") == "message":
                text = content_text(item.get("content"))
                frames.append({"type": _TEXT, "item_id": item.get("id"), "delta": text})
            frames.append({"type": _ITEM_DONE, "item": item})
        kind = _INCOMPLETE if answer.get("status") == "incomplete" else _COMPLETED
        return [*frames, {"type": kind, "response": answer}]

    def whole(self, frames: Sequence[Json]) -> Json:
        return next((frame["response"] for frame in reversed(frames) if "response" in frame), {})

    def error(self, message: str, status: int) -> Json:
        return {"type": "error", "message": message} | super().error(message, status)

    def event_name(self, data: Json) -> str:
        return str(data.get("type", ""))


RESPONSES = ResponsesWire()
