"""The ways to have a half-written reply continued, and finding one that this server obeys."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ltbias_gui.backends import OLLAMA, Backend
from ltbias_gui.relay.knowledge import GOOD_NEWS_SECONDS, Expiring
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.llamacpp import LLAMA
from ltbias_gui.relay.wires.ollama import OLLAMA_GENERATE
from ltbias_gui.relay.wires.openai import COMPLETIONS
from ltbias_gui.relay.wires.wire import Json, offers_tools
from ltbias_gui.servers.replies import dig

_QUESTION = "Repeat this sentence: The quick brown fox jumps over the lazy dog.\n"
_OPENING, _REST = "The quick brown fox jumps over the", " lazy"
_PROBE_TOKENS = 12
_NOT_IMPLEMENTED = 501
_SETTINGS = {"model", "provider", "keep_alive", "chat_template_kwargs", "think", "thinking"}
_SETTINGS |= {"reasoning", "reasoning_effort"}
"""What in a request may decide whether its reply can be continued."""
_OLLAMA_SAMPLERS = ("temperature", "top_p", "seed", "frequency_penalty", "presence_penalty")


class Continuation:
    """Makes the requests that go on from a given text. This one adds it to a plain prompt."""

    carries_thoughts = False
    """Whether it can give back reasoning that came beside the text."""
    may_trim = False
    """Many chat templates take the white space off a message's end."""

    def __init__(self, request: Request, backend: Backend, upstream: Upstream) -> None:
        self._request, self._backend, self._upstream = request, backend, upstream

    def fits(self) -> bool:
        return _extended(self._request, "") is not None

    async def after(self, text: str, thoughts: Json) -> Request:
        return self._request.adding({"prompt": _extended(self._request, text)})


class Prefill(Continuation):
    """Ends the chat with the assistant's unfinished message."""

    carries_thoughts = may_trim = True

    def fits(self) -> bool:
        return self._request.wire.chat

    async def after(self, text: str, thoughts: Json) -> Request:
        request, how = self._request, self._backend.continuing
        if not text and not thoughts:
            return request
        messages = list(request.body["messages"])
        begun = messages.pop() if self._is_prefill(dig(messages[-1:], 0)) else {"role": "assistant"}
        content = begun.get("content") or ""
        content = (
            [*content, {"type": "text", "text": text}] if type(content) is list else content + text
        )
        messages.append(begun | thoughts | dict(how.message_fields) | {"content": content})
        request = request.adding({**how.chat_fields, "messages": messages})
        return replace(request, path=how.chat_path or request.path)

    def _is_prefill(self, message: Any) -> bool:
        """Whether the server has been continuing the frontend's own last message."""
        how = self._backend.continuing
        return (
            dig(message, "role") == "assistant"
            and isinstance(message.get("content"), str | list)
            and how.chat_fields.items() <= self._request.body.items()
            and how.message_fields.items() <= message.items()
        )


class Rendered(Continuation):
    """Has Ollama show the prompt that its template makes, and continues that as plain text."""

    _prompt: str | None = None

    def fits(self) -> bool:
        """Plain text has no place for pictures, and nothing would parse a tool call in it."""
        body = self._request.body
        parts = [body, *body.get("messages", ())]
        pictures = any(dig(p, "images") or type(dig(p, "content")) is list for p in parts)
        return self._backend is OLLAMA and not pictures and not offers_tools(body)

    async def after(self, text: str, thoughts: Json) -> Request:
        wire, body = self._request.wire, self._request.body
        kept: Json = {
            name: body[name] for name in ("model", "keep_alive", "options") if name in body
        }
        if not wire.ollama:  # Ollama gives its OpenAI routes these two defaults
            given = {name: body[name] for name in _OLLAMA_SAMPLERS if body.get(name) is not None}
            stops = {"stop": wire.stops(body)} if body.get("stop") else {}
            kept["options"] = {"temperature": 1, "top_p": 1} | given | stops
        root = self._request.path.partition("?")[0].removesuffix(wire.route).removesuffix("/v1")
        raw = Request(OLLAMA_GENERATE, root + OLLAMA_GENERATE.route, kept)
        if self._prompt is None:
            asked = raw.adding({"prompt": body["prompt"]}) if wire is COMPLETIONS else self._request
            fields = {"_debug_render_only": True, "stream": False, "stream_options": None}
            frames = await self._upstream.all_frames(asked.adding(fields).limited(1))
            self._prompt = dig(frames, 0, "_debug_info", "rendered_template") or ""
        if not self._prompt:
            raise RefusedError(_NOT_IMPLEMENTED, {}, b"")
        return raw.adding({"prompt": self._prompt + text, "raw": True, "stream": True})


class ContinuationProber:
    """Remembers what it has found for each model and route, since asking takes a moment."""

    def __init__(self) -> None:
        self._found = Expiring[bool]()

    async def find(
        self, request: Request, backend: Backend, model: str, upstream: Upstream
    ) -> type[Continuation] | None:
        wire, body = request.wire, request.body
        if (
            wire is LLAMA
            or (wire is COMPLETIONS and backend.raw_text)
            or (wire is OLLAMA_GENERATE and body.get("raw"))
        ):
            return Continuation if Continuation(request, backend, upstream).fits() else None
        settings = {name: body[name] for name in _SETTINGS if name in body}
        # Ollama loads the model again if one of these changes.
        loading = {k: v for k, v in wire.samplers(body).items() if k.startswith(("num_", "use_"))}
        asked = {"messages": [{"role": "user", "content": _QUESTION}]}
        probe = replace(request, body=settings | (asked if wire.chat else {"prompt": _QUESTION}))
        probe = probe.adding({"stream": True}).sampling(temperature=0)
        probe = (probe.sampling(**loading) if wire.ollama else probe).limited(_PROBE_TOKENS)
        ways = (Prefill, Rendered) if wire.chat else (Rendered, Continuation)
        for way in ways:
            if not way(request, backend, upstream).fits():
                continue
            key = upstream.address, way, wire, backend.id, model, repr(settings)
            if (found := self._found.get(key)) is None:
                try:
                    found = await _obeyed(way(probe, backend, upstream), upstream)
                except RefusedError as error:
                    if error.status != _NOT_IMPLEMENTED:  # it may be loading, or lack the key
                        continue
                    found = False
                self._found.put(key, found, GOOD_NEWS_SECONDS)
            if found:
                return way
        return None


async def _obeyed(continuation: Continuation, upstream: Upstream) -> bool:
    """Whether a reply goes on exactly where it was cut, rather than starting anew."""

    async def written(opening: str) -> str:
        request = await continuation.after(opening, {})
        return "".join(map(request.wire.text_of, await upstream.all_frames(request)))

    if (await written(_OPENING)).startswith(_REST):
        return True
    # Not every model knows that sentence, but each would go on with its own words as before.
    own = await written("")
    cut = own.rfind(" ", 0, len(own) // 2 + 1)
    cut = cut if cut > 0 else len(own) // 2
    rest = own[cut : cut + 4]
    return not own.startswith(rest) and (await written(own[:cut])).startswith(rest)


def _extended(request: Request, text: str) -> Any:
    """The prompt with `text` after it; None if it is of a kind that text can't be added to."""
    match request.body["prompt"]:
        case str(prompt) | [str(prompt)]:
            return prompt + text
        case {"prompt_string": str(prompt)} as with_pictures:
            return with_pictures | {"prompt_string": prompt + text}
        case [*ids] if request.wire is LLAMA:
            return [*ids, text]
    return None
