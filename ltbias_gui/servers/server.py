"""A server for jobs that ask one thing at a time, and wait for it."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ltbias_gui.servers import client, cost
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.replies import ServerReply, read_reply

_DISPENSABLE = ("max_tokens", "temperature", "seed", "top_p", "top_k", "min_p")
_NAMES_SHOWN = 5


class Server:
    def __init__(self, connected: client.Client) -> None:
        self.backend = connected.backend
        self.model = connected.model
        self._client = connected
        self._refused: set[str] = set()
        self._only_chat: bool | None = None

    @cached_property
    def can_tokenize(self) -> bool:
        return asyncio.run(self._client.can_tokenize())

    def why_paid(self, *, keyed: bool) -> str:
        return cost.why_paid(self._client, self.model, keyed=keyed)

    def tokenize(self, text: str) -> list[int]:
        return asyncio.run(self._client.tokenize(text))

    def write(
        self,
        prompt: str,
        max_tokens: int,
        *,
        chat: bool,
        temperature: float,
        seed: int = 1,
        biases: Mapping[int, float] | None = None,
        strings: Sequence[str] = (),
        regexes: Sequence[str] = (),
        extra: Mapping[str, float] | None = None,
    ) -> ServerReply:
        """One reply. `chat` is a preference: a server with only the other route gets that."""
        body: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature, "seed": seed}
        body |= extra or {}
        # A gateway in front of an OpenAI-style route may know only the map of ids.
        dialect = self.backend._replace(bias_pairs=False)
        body |= dialect.request_fields(biases or {}, strings, regexes)
        if self._only_chat is not None:
            return self.send(prompt, body, chat=self._only_chat)
        try:
            return self.send(prompt, body, chat=chat)
        except ServerError as error:
            if not (error.no_such_route or "chat template" in error.said):
                raise
            try:
                reply = self.send(prompt, body, chat=not chat)
            except ServerError:
                raise error from None
            self._only_chat = not chat
            return reply

    def send(self, prompt: str, body: Mapping[str, Any], *, chat: bool) -> ServerReply:
        """One reply from just this route. A mere setting that the server refuses is left out."""
        if not self.model and len(self._client.models) > 1:
            names = ", ".join(self._client.models[:_NAMES_SHOWN])
            raise ServerError(
                f"This server offers {len(self._client.models):,} models, such as {names}.",
                "Say which one to use, spelt as the server spells it.",
            )
        path = self._client.api + ("/chat/completions" if chat else "/completions")
        asked = {"messages": [{"role": "user", "content": prompt}]} if chat else {"prompt": prompt}
        while True:
            kept = {name: value for name, value in body.items() if name not in self._refused}
            if "max_tokens" in self._refused:
                kept["max_completion_tokens"] = body["max_tokens"]
            try:
                answer = asyncio.run(self._client.post(path, asked | kept, slow=True))
            except ServerError as error:
                if not (setting := self._blamed_setting(error, kept)):
                    raise
                self._refused.add(setting)
            else:
                if reply := read_reply(answer):
                    return reply
                raise self._client.unreadable("text")

    def _blamed_setting(self, error: ServerError, sent: Mapping[str, Any]) -> str | None:
        if error.no_such_route and "seed" in sent and self.backend.bias_fields.keys() & sent:
            return "seed"  # OpenRouter was asked for a provider that takes every field
        # An error about the bias may echo the whole request, settings and all.
        if not error.bad_request or "logit_bias" in sent or self.backend.strings_field in sent:
            return None
        named = set(re.findall(r"\w+", error.said))
        if "max_completion_tokens" not in named:  # never go on without a limit
            named.discard("max_tokens")
        return next((name for name in _DISPENSABLE if name in named and name in sent), None)


def connect(url: str, key: str = "", model: str = "", *, likely_model: str = "") -> Server:
    return Server(asyncio.run(client.connect(url, key, model, likely_model=likely_model)))
