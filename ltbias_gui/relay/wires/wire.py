"""The five routes that write text: where each keeps what, in requests and in streamed frames."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ltbias_gui.servers.replies import dig

Json = dict[str, Any]
Place = tuple[str | int, ...]
"""The steps that lead to a value in a JSON document."""

_STRUCTURED = {"grammar", "grammar_string", "json_schema", "format", "regex_pattern", "regex"}
_STRUCTURED |= {"structured_outputs", "guided_json", "guided_regex", "guided_choice", "ebnf"}
_STRUCTURED |= {"guided_grammar"}
_THOUGHTS = ("reasoning_content", "reasoning", "thinking")
_CALLS = ("tool_calls", "function_call")
_SHARED = ("id", "object", "created", "created_at", "model", "system_fingerprint", "provider")
_JOINED = {"content", "text", "response", "reasoning_content", "reasoning", "thinking"}
_JOINED |= {"arguments", "refusal"}


class Said(NamedTuple):
    """What a frame says, whatever its format."""

    text: str
    details: dict[Place, Any]
    beside: Json
    thoughts: dict[str, str]
    calls: bool


class Usage(NamedTuple):
    prompt: int
    completion: int


@dataclass(frozen=True, eq=False)
class Wire:
    route: str
    text: Place
    reason: Place
    usage: tuple[Place, Place]
    logprobs: Place
    ids: Place
    blank: Json
    """A frame that says nothing."""
    limits: tuple[str, ...]
    """The names for the most tokens to write, the usual one first."""
    ask_alternatives: Json
    chat: bool = False
    done: str = ""
    """The flag that marks the last frame, where a finish reason alone doesn't."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Its own words for "stop" and "length"."""
    ollama: bool = False
    """Streams are JSON lines and on by default, and the samplers stand under `options`."""

    @property
    def content_type(self) -> str:
        return "application/x-ndjson" if self.ollama else "text/event-stream"

    def streams(self, body: Json) -> bool:
        return body.get("stream") is not False if self.ollama else bool(body.get("stream"))

    def samplers(self, body: Json) -> Json:
        found = body.get("options") if self.ollama else body
        return found if isinstance(found, dict) else {}

    def with_samplers(self, body: Json, **values: Any) -> Json:
        """A value of None takes its name out."""
        merged = self.samplers(body) | values
        kept = {k: value for k, value in merged.items() if value is not None or k not in values}
        return body | {"options": kept} if self.ollama else kept

    def limit(self, body: Json) -> int | None:
        given = (self.samplers(body).get(name) for name in self.limits)
        return next((value for value in given if type(value) is int and value >= 0), None)

    def with_limit(self, body: Json, tokens: int) -> Json:
        """Frontends send the limit under several names at once, and servers differ in theirs."""
        names = [name for name in self.limits if name in self.samplers(body)] or self.limits[:1]
        return self.with_samplers(body, **dict.fromkeys(names, tokens))

    def stops(self, body: Json) -> list[str]:
        given = self.samplers(body).get("stop")
        listed = given if isinstance(given, list) else [given]
        return [stop for stop in listed if stop and isinstance(stop, str)]

    def text_of(self, frame: Json) -> str:
        text = dig(frame, *self.text)
        return text if isinstance(text, str) else ""

    def beside_text(self, frame: Json) -> Json:
        """What else a frame adds to the message: its role, reasoning, tool calls."""
        if self.ollama and not self.chat:
            return {name: frame[name] for name in ("thinking", "tool_calls") if frame.get(name)}
        message = dig(frame, *self.text[:-1]) if self.chat else None
        if not isinstance(message, dict):
            return {}
        return {name: value for name, value in message.items() if value and name != "content"}

    def said(self, frame: Json) -> Said:
        beside = self.beside_text(frame)
        if self.ollama:
            beside.pop("role", None)
        thoughts = {name: beside[name] for name in _THOUGHTS if type(beside.get(name)) is str}
        calls = any(name in beside for name in _CALLS)
        return Said(self.text_of(frame), self.details(frame), beside, thoughts, calls)

    def details(self, frame: Json) -> dict[Place, Any]:
        """What describes a frame's text, and goes wherever that goes."""
        places = self.logprobs, self.ids
        return {place: value for place in places if (value := dig(frame, *place))}

    def ends(self, frame: Json) -> bool:
        return frame.get(self.done) is True if self.done else bool(dig(frame, *self.reason))

    def ran_out(self, frames: Iterable[Json]) -> bool:
        """Whether the limit on tokens has ended them."""
        length = self.reasons.get("length", "length")
        return any(dig(f, *self.reason) == length or f.get("stopped_limit") for f in frames)

    def usage_of(self, frame: Json) -> Usage | None:
        prompt, completion = (dig(frame, *place) for place in self.usage)
        return Usage(prompt or 0, completion) if type(completion) is int else None

    def alternatives(self, frame: Json) -> dict[str, float]:
        """The log-probability of each token that could have stood first in this frame."""
        given = dig(frame, *self.logprobs)
        listed = (
            dig(given, "content", 0, "top_logprobs")
            or dig(given, 0, "top_logprobs")
            or dig(given, "top_logprobs", 0)
        )
        if isinstance(listed, list):
            listed = {dig(row, "token"): dig(row, "logprob") for row in listed}
        pairs = listed.items() if isinstance(listed, dict) else ()
        return {t: p for t, p in pairs if isinstance(t, str) and isinstance(p, int | float)}

    def frame(self, identity: Json, values: Mapping[Place, Any]) -> Json:
        return put(self.blank | identity, values)

    def last_frame(self, identity: Json, reason: str) -> Json:
        flag: dict[Place, Any] = {(self.done,): True} if self.done else {}
        return self.frame(identity, {self.reason: self.reasons.get(reason, reason)} | flag)

    def emptied(self, frame: Json) -> Json:
        """Without the parts of the message, which have gone out in frames of their own."""
        message = self.text[:-1] if self.chat else self.text
        places = [place for place in (message, self.logprobs, self.ids) if dig(frame, *place)]
        return put(frame, {place: dig(self.blank, *place) for place in places})

    def with_usage(self, frame: Json, usage: Usage) -> Json:
        counts: dict[Place, Any] = dict(zip(self.usage, usage, strict=True))
        if not self.done:  # its other counts are those of the last request alone
            frame = frame | {"usage": {"total_tokens": sum(usage)}}
        return put(frame, counts)

    def encode(self, frame: Json) -> bytes:
        line = json.dumps(frame, separators=(",", ":")).encode()
        return line + b"\n" if self.ollama else b"data: " + line + b"\n\n"

    @property
    def closing(self) -> bytes:
        return b"" if self.done else b"data: [DONE]\n\n"

    def error(self, message: str, status: int) -> Json:
        detailed = {"message": message, "type": "relay_error", "code": status}
        return {"error": message if self.ollama else detailed}

    def whole(self, frames: Iterable[Json]) -> Json:
        """The answer that the same request gets when it is not streamed."""
        answer: Json = {}
        for frame in frames:
            answer = _merged(answer, frame)
        if self.chat and not self.ollama:
            choice = answer["choices"][0]
            choice["message"] = {"role": "assistant", "content": None} | choice.pop("delta")
            if not choice["message"].get("tool_calls"):
                choice["message"]["content"] = choice["message"]["content"] or ""
            answer["object"] = "chat.completion"
        return answer


def is_prose(wire: Wire, body: Json) -> bool:
    """Whether the request asks for free text, and not for a structure or only to load a model."""
    given = body.get("messages" if wire.chat else "prompt")
    if not isinstance(given, list if wire.chat else str | list | dict):
        return False
    if wire.limit(body) == 0 or (wire.ollama and not given):
        return False
    structured = dig(body, "response_format", "type") not in (None, "text")
    forced_call = body.get("tool_choice") not in (None, "auto", "none")
    return not (structured or forced_call or any(map(body.get, _STRUCTURED)))


def offers_tools(body: Json) -> bool:
    return bool(body.get("tools") or body.get("functions")) and body.get("tool_choice") != "none"


def is_single(body: Json) -> bool:
    """Whether the answer will hold one reply, and nothing before it."""
    prompt = body.get("prompt")
    batch = isinstance(prompt, list) and len(prompt) > 1 and int not in map(type, prompt)
    counts = (body.get(name) for name in ("n", "n_cmpl", "best_of"))
    return not batch and not body.get("echo") and all(count in (None, 0, 1) for count in counts)


def identity_of(frame: Json) -> Json:
    """What all frames of one reply have in common."""
    return {name: frame[name] for name in _SHARED if name in frame}


def put(document: Json, values: Mapping[Place, Any]) -> Json:
    """A copy with each value in its place."""
    for place, value in values.items():
        document = _put(document, place, value)
    return document


def _put(document: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    inner = _put(dig(document, place[0]), place[1:], value)
    return [inner] if place[0] == 0 else (document or {}) | {place[0]: inner}


def _merged(old: Any, new: Any, name: str = "") -> Any:
    """A stream's frames add up: texts and lists grow, and other values are replaced."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value, key) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        if any(dig(item, "index") is None for item in (*old[:1], *new)):
            return old + new
        by_index = {item["index"]: item for item in old}
        for item in new:
            by_index[item["index"]] = _merged(by_index.get(item["index"]), item)
        return list(by_index.values())
    if name in _JOINED and isinstance(old, str) and isinstance(new, str):
        return old + new
    return old if new in (None, "") and old is not None else new
