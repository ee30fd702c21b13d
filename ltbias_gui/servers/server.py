"""Finding out what runs at an address, and asking it to tokenize and to write."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ltbias_gui.backends import Abilities
from ltbias_gui.servers.address import Address, parse_address
from ltbias_gui.servers.kinds import KINDS, Kind
from ltbias_gui.servers.replies import Reply, dig, read_reply, text_of
from ltbias_gui.servers.transport import ServerError, Transport, one_line

_DISPENSABLE = ("max_tokens", "temperature", "seed", "top_p", "top_k", "min_p")
_NO_MODEL = ("None", "inactive")
_NAMES_SHOWN = 5


class Server:
    def __init__(
        self, transport: Transport, api: str, row: Kind, model: str, models: Sequence[str]
    ) -> None:
        self.row = row
        self.model = model
        """Empty if none is loaded, or if there are several and none was named."""
        self.models = tuple(models)
        self._transport = transport
        self._api = api
        self._refused: set[str] = set()
        self._only_chat: bool | None = None

    @property
    def kind(self) -> str:
        return self.row.id

    @property
    def label(self) -> str:
        return self.row.label

    @property
    def abilities(self) -> Abilities:
        return self.row.abilities

    @cached_property
    def can_tokenize(self) -> bool:
        """Asks the server, since older builds and gateways lack their kind's route."""
        try:
            return self.row.tokenize is not None and bool(self._newline)
        except ServerError as error:
            if error.no_such_route or error.bad_request or error.status == 200:
                return False
            raise

    def tokenize(self, text: str) -> list[int]:
        """`text` as a continuation: without a start token or SentencePiece's dummy space."""
        added = len(self._newline) - 1
        if added > 0:
            ids = self._encode("\n" + text)
            if ids[: added + 1] == self._newline:
                return ids[added + 1 :]
        # Where a newline merges with the text, the tokenizer is one that adds no space.
        return self._encode(text)[max(added, 0) :] if text else []

    @cached_property
    def _newline(self) -> list[int]:
        return self._encode("\n")

    def _encode(self, text: str) -> list[int]:
        if not (route := self.row.tokenize):
            raise ServerError(
                f"This server ({self.label}) has no route that shows how it splits text.",
                "Go by the model's name or file instead.",
            )
        body = {**self._naming(), route.text_field: text, **route.options}
        reply = self._transport.ask(self._api.removesuffix("/v1") + route.path, body)
        ids = dig(reply, route.ids_field)
        if not isinstance(ids, list) or any(type(token) is not int for token in ids):
            raise self._strange("token ids")
        return ids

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
        extra: Mapping[str, float] | None = None,
    ) -> Reply:
        """One reply. `chat` is a preference: a server with only the other route gets that."""
        body: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature, "seed": seed}
        body |= extra or {}
        if biases:
            # Some APIs type the values as integers, and refuse -5.0.
            body["logit_bias"] = {
                str(token): int(bias) if bias == int(bias) else bias
                for token, bias in biases.items()
            }
        if strings and self.row.strings_field:
            body[self.row.strings_field] = list(strings)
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

    def send(self, prompt: str, body: Mapping[str, Any], *, chat: bool) -> Reply:
        """One reply from just this route. A mere setting that the server refuses is left out."""
        if not self.model and len(self.models) > 1:
            names = ", ".join(self.models[:_NAMES_SHOWN])
            raise ServerError(
                f"This server offers {len(self.models):,} models, such as {names}.",
                "Say which one to use, spelt as the server spells it.",
            )
        path = self._api + ("/chat/completions" if chat else "/completions")
        asked = {"messages": [{"role": "user", "content": prompt}]} if chat else {"prompt": prompt}
        while True:
            kept = {name: value for name, value in body.items() if name not in self._refused}
            if "max_tokens" in self._refused:
                kept["max_completion_tokens"] = body["max_tokens"]
            try:
                answer = self._transport.ask(path, {**self._naming(), **asked, **kept}, slow=True)
            except ServerError as error:
                if not (setting := self._blamed_setting(error, kept)):
                    raise
                self._refused.add(setting)
            else:
                if reply := read_reply(answer):
                    return reply
                raise self._strange("text")

    def _blamed_setting(self, error: ServerError, sent: Mapping[str, Any]) -> str | None:
        # An error about the bias may echo the whole request, settings and all.
        if not error.bad_request or "logit_bias" in sent or self.row.strings_field in sent:
            return None
        named = set(re.findall(r"\w+", error.said))
        if "max_completion_tokens" not in named:  # never go on without a limit
            named.discard("max_tokens")
        return next((name for name in _DISPENSABLE if name in named and name in sent), None)

    def _naming(self) -> dict[str, str]:
        return {"model": self.model} if self.model else {}

    def _strange(self, wanted: str) -> ServerError:
        return ServerError(
            f"{self._transport.origin} answered, but with no {wanted} that ltbias can read.",
            "Check that a model is loaded, and that this is its OpenAI-compatible address.",
        )


def connect(url: str, key: str = "", model: str = "", *, likely_model: str = "") -> Server:
    """The server at `url`. `likely_model` counts only if the server lists that very name."""
    address = parse_address(url)
    transport = Transport(address, key)
    model = model.strip()
    api, cards = _model_list(transport, address, required=not model)
    root = api.removesuffix("/v1")

    def field_at(path: str, name: str) -> str:
        try:
            return one_line(text_of(dig(transport.ask(root + path), name)))
        except ServerError as error:
            if not error.status:
                raise
            return ""

    owner = dig(cards, 0, "owned_by")
    row = next(
        row
        for row in KINDS
        if row.host in ("", address.host)
        and row.owner in ("", owner)
        and (not row.sign or field_at(*row.sign))
    )
    names = [field_at(*row.loaded)] if row.loaded else [text_of(dig(c, "id")) for c in cards]
    models = [one_line(name) for name in names if name and name not in _NO_MODEL]
    # A server that runs one model answers with that one, whatever name it is sent.
    if len(models) == 1 and (row.tokenize or not model):
        model = models[0]
    elif not model:
        model = next((name for name in models if name.lower() == likely_model.lower()), "")
    return Server(transport, api, row, model, models)


def _model_list(transport: Transport, address: Address, *, required: bool) -> tuple[str, list[Any]]:
    """Where the OpenAI-style routes are, and the models listed there."""
    failure = None
    for api in address.api_paths:
        try:
            reply = transport.ask(f"{api}/models")
        except ServerError as error:
            if error.status == 200:  # a web page, as many sites send for any unknown route
                failure = failure or error
            elif not error.no_such_route:
                raise failure or error from None
            continue
        cards = reply if isinstance(reply, list) else reply.get("data", False)
        if cards is None or isinstance(cards, list):  # Ollama without models says null
            return api, cards or []
    if failure or required:
        raise failure or ServerError(
            f"{address.origin} answers, but has no list of models.",
            "Check that this is the model server's address and port, not the frontend's. "
            "If it is, say which model to use.",
        )
    return address.path or "/v1", []
