"""Finding out what runs at an address, and how it tokenizes. The relay shares this."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ltbias_gui.backends import RECOGNISABLE, Backend
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.failure import ServerError, one_line
from ltbias_gui.servers.replies import dig, text_of
from ltbias_gui.servers.transport import CHECK_ADDRESS, Transport

_NO_MODEL = ("None", "inactive")


class Client:
    """A server as it was when `connect` asked. Connect again to notice another model."""

    def __init__(
        self, transport: Transport, api: str, backend: Backend, model: str, models: Sequence[str]
    ) -> None:
        self.transport = transport
        self.api = api
        """The path of the OpenAI-style routes, such as "/v1"."""
        self.root = api.removesuffix("/v1")
        """The path of the server's own routes, usually empty."""
        self.backend = backend
        self.model = model
        """Empty if none is loaded, or if there are several and none was named."""
        self.models = tuple(models)
        self._newline: list[int] | None = None

    async def post(self, path: str, body: dict[str, Any], *, slow: bool = False) -> Any:
        """Ask this model, by name if it has one."""
        naming = {"model": self.model} if self.model else {}
        return await self.transport.ask(path, naming | body, slow=slow)

    async def can_tokenize(self) -> bool:
        """Asks the server, since older builds and gateways lack their backend's route."""
        try:
            return self.backend.tokenize is not None and bool(await self._newline_ids())
        except ServerError as error:
            if error.no_such_route or error.bad_request or error.status == 200:
                return False
            raise

    async def tokenize(self, text: str) -> list[int]:
        """`text` as a continuation: without a start token or SentencePiece's dummy space."""
        newline = await self._newline_ids()
        added = len(newline) - 1
        if added > 0:
            ids = await self._encode("\n" + text)
            if ids[: added + 1] == newline:
                return ids[added + 1 :]
        # Where a newline merges with the text, the tokenizer is one that adds no space.
        return (await self._encode(text))[max(added, 0) :] if text else []

    def unreadable(self, wanted: str) -> ServerError:
        return ServerError(
            f"{self.transport.origin} answered, but with no {wanted} that ltbias can read.",
            "Check that a model is loaded, and that this is its OpenAI-compatible address.",
        )

    async def _newline_ids(self) -> list[int]:
        if self._newline is None:
            self._newline = await self._encode("\n")
        return self._newline

    async def _encode(self, text: str) -> list[int]:
        if not (route := self.backend.tokenize):
            raise ServerError(
                f"This server ({self.backend.label}) has no route that shows how it splits text.",
                "Go by the model's name or file instead.",
            )
        reply = await self.post(self.root + route.path, {route.text_field: text, **route.options})
        ids = dig(reply, route.ids_field)
        if not isinstance(ids, list) or any(type(token) is not int for token in ids):
            raise self.unreadable("token ids")
        return ids


async def connect(
    url: str, key: str = "", model: str = "", *, likely_model: str = "", proxied: bool = True
) -> Client:
    """The server at `url`. `likely_model` counts only if the server lists that very name."""
    transport = Transport(parse_address(url), key, proxied=proxied)
    model = model.strip()
    api, listed = await _model_list(transport, required=not model)
    root = api.removesuffix("/v1")

    async def field_at(path: str, name: str) -> str:
        try:
            return one_line(text_of(dig(await transport.ask(root + path), name)))
        except ServerError as error:
            if not error.status:
                raise
            return ""

    host, owner = transport.address.host, dig(listed, 0, "owned_by")
    for backend in RECOGNISABLE:
        may_fit = backend.host in ("", host) and backend.owner in ("", owner)
        if may_fit and (not backend.sign or await field_at(*backend.sign)):
            break
    if backend.loaded:
        names = [await field_at(*backend.loaded)]
    else:
        names = [text_of(dig(row, "id")) for row in listed]
    models = [one_line(name) for name in names if name and name not in _NO_MODEL]
    # A server that runs one model answers with that one, whatever name it is sent.
    if len(models) == 1 and (backend.tokenize or not model):
        model = models[0]
    elif not model:
        model = next((name for name in models if name.lower() == likely_model.lower()), "")
    return Client(transport, api, backend, model, models)


async def _model_list(transport: Transport, *, required: bool) -> tuple[str, list[Any]]:
    """Where the OpenAI-style routes are, and the models listed there."""
    failure = None
    for api in transport.address.api_paths:
        try:
            reply = await transport.ask(f"{api}/models")
        except ServerError as error:
            if error.status == 200:  # a web page, as many sites send for any unknown route
                failure = failure or error
            elif not error.no_such_route:
                raise failure or error from None
            continue
        listed = reply if isinstance(reply, list) else reply.get("data", False)
        if listed is None or isinstance(listed, list):  # Ollama without models says null
            return api, listed or []
    if failure or required:
        raise failure or ServerError(
            f"{transport.origin} answers, but has no list of models.",
            f"{CHECK_ADDRESS} If it is, say which model to use.",
            404,
        )
    return transport.address.path or "/v1", []
