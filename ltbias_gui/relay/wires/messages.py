"""Anthropic's `/v1/messages`. Its stream opens and closes numbered blocks of content."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ltbias_gui.relay.wires.documents import content_text, is_plain, parsed, picked, put, without
from ltbias_gui.relay.wires.parts import LENGTH, STOP, Frame, Json, Part, PartKind, Usage
from ltbias_gui.relay.wires.wire import Wire
from ltbias_gui.servers.replies import dig

_START, _DELTA, _STOP = (f"content_block_{step}" for step in ("start", "delta", "stop"))
_GROWING = ("text", "thinking", "signature", "partial_json")


class MessagesWire(Wire):
    route = "/v1/messages"
    chat = True
    prompt_field = "messages"
    stop_field = "stop_sequences"
    passes_bias = False
    has_blocks = True

    def prefill(self, content: Any) -> Json:
        """Anthropic refuses one that ends in white space."""
        return {
            "role": "assistant",
            "content": content.rstrip() if type(content) is str else content,
        }

    def as_chat(self, body: Json) -> Json | None:
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        chat = [*system, *self.messages(body)]
        if body.get("tools") or not all(is_plain(dig(message, "content")) for message in chat):
            return None
        settings = picked(body, "model", "max_tokens", "temperature", "top_p", "top_k")
        messages = [{"role": m.get("role"), "content": content_text(m["content"])} for m in chat]
        return settings | {"messages": messages, "stop": self.stops(body)}

    def read(self, frame: Frame, data: Json) -> list[Part]:
        match data:
            case {"type": "content_block_delta", "delta": {"text": str(text)}} if text:
                return [Part(PartKind.TEXT, frame, text)]
            case {"type": "content_block_delta", "delta": {"thinking": str(thought)}}:
                return [Part(PartKind.THOUGHT, frame, thought, "reasoning_content")]
            case {"content_block": {"type": str(kind)}} if kind.endswith("tool_use"):
                return [Part(PartKind.CALL, frame)]
            case {"type": "message_delta"}:
                ran_out = dig(data, "delta", "stop_reason") == "max_tokens"
                return [Part(PartKind.CLOSING, frame, reason=LENGTH if ran_out else STOP)]
            case {"type": "content_block_stop" | "message_stop"}:
                return [Part(PartKind.CLOSING, frame)]
            case {"type": "ping"}:
                return [Part(PartKind.KEEP_ALIVE, frame)]
        return [Part(PartKind.OTHER, frame)]

    def with_text(self, data: Json, text: str) -> Json:
        return put(data, {("delta", "text"): text})

    def spliced(self, data: Json, mould: Json, sent: Sequence[Json]) -> Json:
        """Each request counts its blocks from zero."""
        if "index" not in data:
            return data
        opened = (frame.get("index") for frame in reversed(sent) if frame.get("type") == _START)
        last = next((index for index in opened if type(index) is int), -1)
        return data | {"index": last + 1 if data.get("type") == _START else max(last, 0)}

    def ending(self, reason: str) -> list[Frame]:
        why = {
            "stop_reason": "max_tokens" if reason == LENGTH else "end_turn",
            "stop_sequence": None,
        }
        return [
            Frame({"type": _STOP, "index": 0}),
            Frame({"type": "message_delta", "delta": why, "usage": {"output_tokens": 0}}),
            Frame({"type": "message_stop"}),
        ]

    def usage_of(self, data: Json) -> Usage | None:
        match dig(data, "message", "usage") or data.get("usage"):
            case {"output_tokens": int(completion), **others}:
                prompt = others.get("input_tokens")
                return Usage(prompt if type(prompt) is int else 0, completion)
        return None

    def with_usage(self, data: Json, usage: Usage) -> Json:
        """The prompt was counted as the stream began."""
        return data | {"usage": {"output_tokens": usage.completion}}

    def unfolded(self, answer: Json) -> list[Json]:
        if not isinstance(content := answer.get("content"), list):
            return [answer]
        frames: list[Json] = [{"type": "message_start", "message": answer | {"content": []}}]
        for index, block in enumerate(content):
            written = picked(block, "text", "thinking") if isinstance(block, dict) else {}
            opened = block | dict.fromkeys(written, "") if written else block
            frames.append({"type": _START, "index": index, "content_block": opened})
            for name, text in written.items():
                delta = {"type": f"{name}_delta", name: text}
                frames.append({"type": _DELTA, "index": index, "delta": delta})
            frames.append({"type": _STOP, "index": index})
        why = picked(answer, "stop_reason", "stop_sequence")
        closing = {"type": "message_delta", "delta": why} | picked(answer, "usage")
        return [*frames, closing, {"type": "message_stop"}]

    def whole(self, frames: Sequence[Json]) -> Json:
        answer: Json = {}
        blocks: list[Json] = []
        for frame in frames:
            match frame:
                case {"type": "message_start", "message": dict(message)}:
                    answer = message
                case {"type": "content_block_start", "content_block": dict(block)}:
                    blocks.append(dict(block))
                case {"type": "content_block_delta", "delta": dict(delta)} if blocks:
                    _add(blocks[-1], delta)
                case {"type": "message_delta", "delta": dict(delta)}:
                    usage = (answer.get("usage") or {}) | (frame.get("usage") or {})
                    answer = answer | without(frame, "type", "delta") | delta | {"usage": usage}
        return answer | {"content": list(map(_with_input, blocks))}

    def error(self, message: str, status: int) -> Json:
        return {"type": "error", "error": {"type": "api_error", "message": message}}

    def event_name(self, data: Json) -> str:
        return str(data.get("type", ""))


def _add(block: Json, delta: Json) -> None:
    for name, piece in picked(delta, *_GROWING).items():
        block[name] = (block.get(name) or "") + piece
    if citation := delta.get("citation"):
        block["citations"] = [*(block.get("citations") or ()), citation]


def _with_input(block: Json) -> Json:
    """A tool's input is streamed as the text of its JSON."""
    arguments = parsed(block.get("partial_json", "").encode())
    return without(block, "partial_json") | ({} if arguments is None else {"input": arguments})


MESSAGES = MessagesWire()
