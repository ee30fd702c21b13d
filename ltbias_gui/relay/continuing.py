"""The ways to have a half-written reply continued."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ltbias_gui.backends import OLLAMA, Backend
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.documents import content_text, is_plain, picked, without
from ltbias_gui.relay.wires.llamacpp import LLAMA
from ltbias_gui.relay.wires.ollama import OLLAMA_CHAT, OLLAMA_GENERATE
from ltbias_gui.relay.wires.openai import CHAT, COMPLETIONS
from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.relay.wires.wire import offers_tools
from ltbias_gui.servers.replies import dig, text_of
from ltbias_gui.text.reasoning import missing_end

_NOT_IMPLEMENTED = 501
_OLLAMA_SAMPLERS = ("temperature", "top_p", "seed", "frequency_penalty", "presence_penalty")


class Continuation:
    """Makes the requests that go on from a given text. This one adds it to a plain prompt."""

    may_trim = False
    """Many chat templates take the white space off a message's end."""

    def __init__(
        self, request: Request, backend: Backend, upstream: Upstream, *, prefilled: bool = False
    ) -> None:
        """`prefilled` says that the server is continuing the chat's own last message."""
        self._request, self._backend, self._upstream = request, backend, upstream
        self._prefilled = prefilled

    @property
    def carries_thoughts(self) -> bool:
        """Whether it can give back reasoning that came beside the text."""
        return False

    def fits(self) -> bool:
        return _extended(self._request, "") is not None

    async def after(self, text: str, thoughts: Json) -> Request:
        body = without(self._request.body, "echo") | {"prompt": _extended(self._request, text)}
        return replace(self._request, body=body)

    def repeated(self, request: Request) -> str:
        """The text that the answer to one of its requests may begin with once more."""
        return ""


class Prefill(Continuation):
    """Ends the chat with the assistant's unfinished message."""

    may_trim = True

    @property
    def carries_thoughts(self) -> bool:
        return self._request.wire in (CHAT, OLLAMA_CHAT)

    def fits(self) -> bool:
        return self._request.wire.chat

    async def after(self, text: str, thoughts: Json) -> Request:
        request, how = self._request, self._backend.continuing
        if not text.strip() and not thoughts:  # some take a blank message for a finished one
            return request
        messages = list(request.wire.messages(request.body))
        begun = messages.pop() if self._prefilled else {}
        earlier = begun.get("content") or ""
        thought = "".join(thoughts.values())
        if thought and (closing := missing_end(content_text(earlier))):
            text, thoughts = f"{thought}{closing}\n\n{text}", {}
        elif thought and how.inline_thoughts and not earlier:
            text, thoughts = f"<think>\n{thought.strip()}\n</think>\n\n{text}", {}
        thoughts = {name: (begun.get(name) or "") + more for name, more in thoughts.items()}
        # Several servers continue only a string.
        content = (
            content_text(earlier) + text
            if is_plain(earlier)
            else [*earlier, {"type": "text", "text": text}]
        )
        messages.append(begun | thoughts | dict(how.message_fields) | request.wire.prefill(content))
        body = without(request.body, "echo") | dict(how.chat_fields)
        path = how.chat_path if how.chat_path and request.wire is CHAT else request.path
        return replace(request, path=path, body=body | {request.wire.prompt_field: messages})

    def repeated(self, request: Request) -> str:
        repeats = self._backend.continuing.repeats and (self._prefilled or request != self._request)
        return (request.wire.last_words(request.body) or "") if repeats else ""


class Rendered(Continuation):
    """Has Ollama show the prompt that its template makes, and continues that as plain text."""

    _prompt: str | None = None

    def fits(self) -> bool:
        """Plain text has no place for pictures, and nothing would parse a tool call in it."""
        wire, body = self._request.wire, self._request.body
        messages = wire.messages(body)
        pictures = any(dig(holder, "images") for holder in (body, *messages))
        plain = all(is_plain(dig(message, "content") or "") for message in messages)
        shown = self._backend is OLLAMA and wire in (
            CHAT,
            COMPLETIONS,
            OLLAMA_CHAT,
            OLLAMA_GENERATE,
        )
        return shown and plain and not pictures and not offers_tools(body)

    async def after(self, text: str, thoughts: Json) -> Request:
        wire, body = self._request.wire, self._request.body
        kept = picked(body, "model", "keep_alive", "options")
        if wire in (CHAT, COMPLETIONS):  # Ollama gives its OpenAI routes these two defaults
            stops = {"stop": wire.stops(body)} if body.get("stop") else {}
            kept["options"] = (
                {"temperature": 1, "top_p": 1} | picked(body, *_OLLAMA_SAMPLERS) | stops
            )
        else:
            kept |= picked(body, "logprobs", "top_logprobs", "think")
        root = self._request.path.partition("?")[0].removesuffix(wire.route).removesuffix("/v1")
        plain = Request(OLLAMA_GENERATE, root + OLLAMA_GENERATE.route, kept)
        if self._prompt is None:
            asked = (
                plain.adding({"prompt": body["prompt"]}) if wire is COMPLETIONS else self._request
            )
            asked = asked.streaming(False).adding({"_debug_render_only": True}).limited(1)
            answer = (await self._upstream.first_parts(asked, 1))[0].frame.data
            self._prompt = text_of(dig(answer, "_debug_info", "rendered_template"))
        if not self._prompt:
            raise RefusedError(_NOT_IMPLEMENTED, {}, b"")
        # A template that adds nothing is as good as `raw`, and the answer has its `context`.
        as_it_is: Json = {"template": "{{ .Prompt }}"} if wire is OLLAMA_GENERATE else {"raw": True}
        return plain.adding({"prompt": self._prompt + text, "stream": True} | as_it_is)


def _extended(request: Request, text: str) -> Any:
    """The prompt with `text` after it; None if it is of a kind that text can't be added to."""
    match request.body.get("prompt"):
        case str(prompt) | [str(prompt)]:
            return prompt + text
        case {"prompt_string": str(prompt)}:
            return request.body["prompt"] | {"prompt_string": prompt + text}
        case [*ids] if request.wire is LLAMA:
            return [*ids, text]
    return None
