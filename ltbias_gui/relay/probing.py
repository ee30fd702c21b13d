"""Finding a way to continue that this server obeys. Some start a new reply without a word."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from ltbias_gui.backends import GENERIC, OLLAMA, OPENROUTER, Backend, Continuing
from ltbias_gui.relay.continuing import Continuation, Prefill, Rendered
from ltbias_gui.relay.knowledge import BAD_NEWS_SECONDS, GOOD_NEWS_SECONDS, Expiring
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.documents import picked
from ltbias_gui.relay.wires.koboldcpp import KOBOLD
from ltbias_gui.relay.wires.llamacpp import LLAMA
from ltbias_gui.relay.wires.ollama import OLLAMA_GENERATE, OllamaWire
from ltbias_gui.relay.wires.openai import CHAT, COMPLETIONS
from ltbias_gui.relay.wires.parts import Json, text_in
from ltbias_gui.servers.replies import dig

_QUESTION = "Repeat this sentence: The quick brown fox jumps over the lazy dog.\n"
_OPENING, _REST = "The quick brown fox jumps over the", " lazy"
_PROBE_TOKENS = 12
_LASTING = (400, 405, 422, 501)
"""Other errors say nothing of continuing: the server may be loading, or lack the key or model."""
_SETTINGS: tuple[str, ...] = (
    "model",
    "provider",
    "keep_alive",
    "chat_template_kwargs",
    "think",
    "thinking",
)
_SETTINGS += ("reasoning", "reasoning_effort")
"""What in a request may decide whether its reply can be continued."""


@dataclass(frozen=True)
class ContinuingWay:
    kind: type[Continuation]
    as_chat: bool = False
    """Over OpenAI's chat route, which takes a bias where the request's own route may not."""
    prefilled: bool = False
    """The server is continuing the chat's own last message."""
    provider: str = ""
    """The one of OpenRouter's that was probed."""

    def first(self, request: Request) -> Request:
        """Preferring that provider. If it is away, another may write the reply all the same."""
        return _routed(request, self.provider, {})

    def base(self, request: Request) -> Request:
        """What the requests after a rewind are made from."""
        if self.as_chat:
            root = request.path.partition("?")[0].rstrip("/").rpartition("/")[0]
            body = request.wire.as_chat(request.body) or {}
            chat = Request(CHAT, root + CHAT.route, body | {"stream": True} | CHAT.ask_usage)
            request = chat.limited(request.limit) if request.limit else chat
        return _routed(request, self.provider, {"allow_fallbacks": False})


class UnsureError(Exception):
    """The probe met an error that may pass."""


@dataclass
class ContinuationProber:
    """Remembers what it has found for each model and route, since asking takes a moment."""

    _found: Expiring[tuple[bool, str]] = field(default_factory=Expiring)

    async def find(
        self, request: Request, backend: Backend, model: str, upstream: Upstream
    ) -> ContinuingWay | None:
        if is_raw(request, backend):
            return (
                ContinuingWay(Continuation)
                if Continuation(request, backend, upstream).fits()
                else None
            )
        unsure = False
        for way in _candidates(request, backend):
            if not way.kind(way.base(request), backend, upstream).fits():
                continue
            try:
                obeyed, provider = await self._tried(way, request, backend, model, upstream)
                if obeyed:
                    prefilled = await self._is_prefilled(way, request, backend, model, upstream)
                    return replace(way, prefilled=prefilled, provider=provider)
            except RefusedError:
                unsure = True
        if unsure:
            raise UnsureError
        return None

    async def _is_prefilled(
        self, way: ContinuingWay, request: Request, backend: Backend, model: str, upstream: Upstream
    ) -> bool:
        """Whether an assistant's message at the chat's end is continued, and not answered."""
        wire, body, how = request.wire, request.body, backend.continuing
        if way.kind is not Prefill or wire.last_words(body) is None:
            return False
        given = [(body.get(name), value) for name, value in how.chat_fields.items()]
        last = wire.messages(body)[-1]
        given += [(last.get(name), value) for name, value in how.message_fields.items()]
        if any(theirs is not None for theirs, _ in given) or not given:
            return all(theirs in (None, ours) for theirs, ours in given)
        # Some servers continue it unasked, or do unless they were started with a flag.
        unasked = backend._replace(id=f"{backend.id} unasked", continuing=Continuing())
        return (await self._tried(way, request, unasked, model, upstream))[0]

    async def _tried(
        self, way: ContinuingWay, request: Request, backend: Backend, model: str, upstream: Upstream
    ) -> tuple[bool, str]:
        probe = _probe_like(way.base(request), backend)
        key: Hashable = upstream.address, model, backend.id, way, probe.path, repr(probe.body)
        if found := self._found.get(key):
            return found
        try:
            found = await _Probe(way.kind, probe, backend, upstream).run()
        except RefusedError as error:
            if error.status not in _LASTING:
                raise
            found = False, ""
        return self._found.put(key, found, GOOD_NEWS_SECONDS if found[0] else BAD_NEWS_SECONDS)


@dataclass
class _Probe:
    kind: type[Continuation]
    request: Request
    backend: Backend
    upstream: Upstream
    provider: str = ""

    async def run(self) -> tuple[bool, str]:
        return await self._is_obeyed(), self.provider

    async def _is_obeyed(self) -> bool:
        """Whether a reply goes on exactly where it was cut, rather than starting anew."""
        if (await self._written(_OPENING)).startswith(_REST):
            return True
        # Not every model knows that sentence, but each would go on with its own words as before.
        own = await self._written("")
        cut = own.rfind(" ", 0, len(own) // 2 + 1)
        cut = cut if cut > 0 else len(own) // 2
        rest = own[cut : cut + 4]
        return not own.startswith(rest) and (await self._written(own[:cut])).startswith(rest)

    async def _written(self, opening: str) -> str:
        pinned = ContinuingWay(self.kind, provider=self.provider).base(self.request)
        continuation = self.kind(pinned, self.backend, self.upstream)
        request = replace(
            await continuation.after(opening, {}), patient=self.backend.port is not None
        )
        parts = await self.upstream.first_parts(request.limited(_PROBE_TOKENS), 2 * _PROBE_TOKENS)
        if self.backend.label == OPENROUTER.label and not self.provider:
            named = (dig(part.frame.data, "provider") for part in parts)
            self.provider = str(next(filter(None, named), ""))
        return text_in(parts).removeprefix(continuation.repeated(request))


def is_raw(request: Request, backend: Backend) -> bool:
    """Whether the prompt is known to reach the model as it is, without a template."""
    if request.wire is OLLAMA_GENERATE:  # KoboldCpp has this route too, and ignores `raw`
        return backend is OLLAMA and bool(request.body.get("raw"))
    return request.wire in (LLAMA, KOBOLD) or (request.wire is COMPLETIONS and backend.raw_text)


def _candidates(request: Request, backend: Backend) -> Iterator[ContinuingWay]:
    if not request.wire.can_be_asked_again(request.body):
        return
    kinds = (Prefill, Rendered) if request.wire.chat else (Rendered, Continuation)
    if backend is not GENERIC and not backend.paid and request.wire.as_chat(request.body):
        yield from (ContinuingWay(kind, as_chat=True) for kind in kinds)
    yield from map(ContinuingWay, kinds)


def _probe_like(request: Request, backend: Backend) -> Request:
    wire = request.wire
    probe = replace(request, body=picked(request.body, *_SETTINGS) | wire.asking(_QUESTION))
    probe = probe.streaming(not backend.continuing.slow_streams).sampling(temperature=0)
    if isinstance(wire, OllamaWire):  # Ollama loads the model again if one of these changes
        given = wire.samplers(request.body)
        loading = (name for name in given if name.startswith(("num_", "use_", "main_")))
        probe = probe.sampling(**picked(given, *loading))
    return probe.limited(_PROBE_TOKENS)


def _routed(request: Request, provider: str, more: Json) -> Request:
    """OpenRouter routes each request anew, and its providers differ in whether they continue."""
    if not provider:
        return request
    given = request.body.get("provider")
    own = given if isinstance(given, dict) else {}
    return request.adding({"provider": own | {"order": [provider]} | more})
