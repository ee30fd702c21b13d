"""What every wire format can do: read and change a request, and take an answer apart."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from ltbias_gui.relay.wires.documents import content_text
from ltbias_gui.relay.wires.parts import Frame, Json, Part, PartKind, Usage
from ltbias_gui.servers.replies import dig

DONE = b"[DONE]"

_STRUCTURED = {"grammar", "grammar_string", "json_schema", "format", "regex_pattern", "regex"}
_STRUCTURED |= {"structured_outputs", "guided_json", "guided_regex", "guided_choice", "ebnf"}
_STRUCTURED |= {"guided_grammar", "output_format"}
_FORMATS = (("response_format",), ("text", "format"), ("output_config", "format"))


class Wire(ABC):
    route: ClassVar[str]
    """How its path ends. Servers put routes under /v1, /api/v1, /beta or nothing."""
    chat = False
    prompt_field = "prompt"
    limits: tuple[str, ...] = ("max_tokens",)
    """The names for the most tokens to write, the usual one first."""
    stop_field = "stop"
    seed_field = "seed"
    ask_alternatives: ClassVar[Json] = {}
    ask_usage: ClassVar[Json] = {}
    """What makes a stream count tokens, as a whole answer does."""
    passes_bias = True
    content_type = "text/event-stream"
    has_blocks = False
    """Its stream opens a block for the text, so only an answer with text can close that."""

    # Requests

    def streams(self, path: str, body: Json) -> bool:
        return bool(body.get("stream"))

    def streaming(self, path: str, body: Json, on: bool) -> tuple[str, Json]:
        kept = {name: body[name] for name in body if on or name not in self.ask_usage}
        return path, kept | {"stream": on}

    def samplers(self, body: Json) -> Json:
        return body

    def with_samplers(self, body: Json, **values: Any) -> Json:
        """A value of None takes its name out."""
        merged = body | values
        return {k: value for k, value in merged.items() if value is not None or k not in values}

    def limit(self, body: Json) -> int | None:
        given = (self.samplers(body).get(name) for name in self.limits)
        return next((value for value in given if type(value) is int and value >= 0), None)

    def with_limit(self, body: Json, tokens: int) -> Json:
        """Frontends send the limit under several names at once, and servers differ in theirs."""
        names = [name for name in self.limits if name in self.samplers(body)] or self.limits[:1]
        return self.with_samplers(body, **dict.fromkeys(names, tokens))

    def stops(self, body: Json) -> list[str]:
        given = self.samplers(body).get(self.stop_field)
        listed = given if isinstance(given, list) else [given]
        return [stop for stop in listed if stop and isinstance(stop, str)]

    def is_prose(self, body: Json) -> bool:
        """Whether it asks for free text, and not for a structure or only to load a model."""
        given = self.messages(body) if self.chat else body.get(self.prompt_field)
        if not isinstance(given, str | list | dict) or (self.chat and not given):
            return False
        structured = any(dig(body, *place, "type") not in (None, "text") for place in _FORMATS)
        forced_call = _tool_choice(body) not in (None, "auto", "none")
        return self.limit(body) != 0 and not (
            structured or forced_call or any(map(body.get, _STRUCTURED))
        )

    def can_be_asked_again(self, body: Json) -> bool:
        """Not if the server keeps the reply for later requests, which would get a piece of it."""
        return True

    def asking(self, question: str) -> Json:
        return {
            self.prompt_field: [{"role": "user", "content": question}] if self.chat else question
        }

    def messages(self, body: Json) -> list[Any]:
        given = body.get(self.prompt_field) if self.chat else None
        return given if isinstance(given, list) else []

    def last_words(self, body: Json) -> str | None:
        """The text of the chat's last message, if that is the assistant's and could go on."""
        last = dig(self.messages(body)[-1:], 0)
        if dig(last, "role") != "assistant" or last.get("tool_calls"):
            return None
        return content_text(last.get("content"))

    def prefill(self, content: Any) -> Json:
        """The unfinished message that a chat ends with, to have it continued."""
        return {"role": "assistant", "content": content}

    def as_chat(self, body: Json) -> Json | None:
        """The same request for OpenAI's chat route, where that can say all of it."""
        return None

    # Answers

    def parts(self, frame: Frame) -> list[Part]:
        if frame.data is None:
            if DONE in frame.raw:
                return [Part(PartKind.CLOSING, frame)]
            return [Part(PartKind.KEEP_ALIVE, frame)]
        if frame.data.get("error") or "error" in (frame.name, frame.data.get("type")):
            return [Part(PartKind.FAILURE, frame)]
        return self.read(frame, frame.data)

    @abstractmethod
    def read(self, frame: Frame, data: Json) -> list[Part]: ...

    @abstractmethod
    def with_text(self, data: Json, text: str) -> Json:
        """A frame of text with other text, and without what described the old."""

    @abstractmethod
    def spliced(self, data: Json, mould: Json, sent: Sequence[Json]) -> Json:
        """A frame of a later request, made to follow `sent` as if one request had written all.

        `mould` is a frame of text from the first request.
        """

    @abstractmethod
    def ending(self, reason: str) -> list[Frame]:
        """Frames that close a reply, for `spliced` to fill in."""

    @abstractmethod
    def usage_of(self, data: Json) -> Usage | None: ...

    @abstractmethod
    def with_usage(self, data: Json, usage: Usage) -> Json: ...

    @abstractmethod
    def unfolded(self, answer: Json) -> list[Json]:
        """A whole answer, as the frames of a stream."""

    @abstractmethod
    def whole(self, frames: Sequence[Json]) -> Json:
        """The answer that the same request gets when it is not streamed."""

    def alternatives(self, data: Json) -> dict[str, float]:
        """The log-probability of each token that could have stood first in this frame."""
        return {}

    def without_alternatives(self, data: Json) -> Json:
        return data

    def error(self, message: str, status: int) -> Json:
        return {"error": {"message": message, "type": "relay_error", "code": status}}

    def event_name(self, data: Json) -> str:
        return ""

    def encode(self, data: Json, name: str = "") -> bytes:
        name = name or self.event_name(data)
        return (f"event: {name}\n" if name else "").encode() + b"data: " + compact(data) + b"\n\n"


def compact(data: Json) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def offers_tools(body: Json) -> bool:
    return bool(body.get("tools") or body.get("functions")) and _tool_choice(body) != "none"


def is_single(body: Json) -> bool:
    """Whether the answer will hold one reply."""
    prompt = body.get("prompt")
    batch = isinstance(prompt, list) and len(prompt) > 1 and int not in map(type, prompt)
    counts = (body.get(name) for name in ("n", "n_cmpl", "best_of"))
    return not batch and all(count in (None, 0, 1) for count in counts)


def _tool_choice(body: Json) -> Any:
    return dig(body, "tool_choice", "type") or body.get("tool_choice")
