"""Finding out what runs at an address, and how it tokenizes. The relay shares this."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import Any
from urllib.parse import quote

from ltbias_gui.backends import GENERIC, OLLAMA, RECOGNISABLE, Backend
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.failure import ServerError, one_line
from ltbias_gui.servers.replies import dig, text_of
from ltbias_gui.servers.transport import CHECK_ADDRESS, Transport

_NO_MODEL = ("None", "inactive")
_LLAMA_SWAP = "llama-swap"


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
        self.may_swap = False
        """The model that was asked for is not the loaded one, and either might answer."""
        self.in_cloud = False
        """Ollama passes this model's requests on to a service."""
        self._newline: list[int] | None = None

    def over(self, transport: Transport) -> Client:
        """The same, asked with another key."""
        other = copy(self)
        other.transport = transport
        return other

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


async def connect(url: str, key: str = "", model: str = "", *, likely_model: str = "") -> Client:
    """The server at `url`. `likely_model` counts only if the server lists that very name."""
    return await meet(Transport(parse_address(url), key), model, likely_model=likely_model)


async def meet(transport: Transport, model: str = "", *, likely_model: str = "") -> Client:
    model = model.strip()
    api, listed = await _model_list(transport, required=not model)
    root, names = api.removesuffix("/v1"), [text_of(dig(row, "id")) for row in listed]
    if dig(listed, 0, "owned_by") == _LLAMA_SWAP:
        return await _behind_llama_swap(Client(transport, api, GENERIC, model, names), likely_model)
    backend = await _recognised(transport, root, dig(listed, 0, "owned_by"))
    offered = model in names
    if backend.loaded:
        names = [await _field_at(transport, root, *backend.loaded)]
    models = [one_line(name) for name in names if name and name not in _NO_MODEL]
    may_swap = offered and model not in names
    # A server that runs one model answers with that one, whatever name it is sent.
    if len(models) == 1 and (backend.tokenize or not model):
        model = models[0]
    client = Client(transport, api, backend, model or _named(models, likely_model), models)
    client.may_swap = may_swap
    if backend is OLLAMA and client.model:
        client.in_cloud = await _is_in_cloud(client)
    return client


async def _recognised(transport: Transport, root: str, owner: Any) -> Backend:
    for backend in RECOGNISABLE:
        may_fit = backend.host in ("", transport.address.host) and backend.owner in ("", owner)
        if may_fit and (not backend.sign or await _field_at(transport, root, *backend.sign)):
            break
    return backend


async def _behind_llama_swap(client: Client, likely_model: str) -> Client:
    """Each model has a server of its own there. Asking that one loads it, so that llama-swap has
    no progress to stream into the reply."""
    client.model = client.model or _named(client.models, likely_model)
    if client.model:
        root = f"{client.root}/upstream/{quote(client.model)}"
        try:
            listed = await client.transport.ask(f"{root}/v1/models", slow=True)
        except ServerError as error:
            if not error.status:
                raise
            return client
        owner = dig(listed, "data", 0, "owned_by")
        client.root, client.backend = root, await _recognised(client.transport, root, owner)
    return client


async def _is_in_cloud(client: Client) -> bool:
    """By the list too, since a copy of a cloud model can have any name."""
    names = client.model, f"{client.model}:latest"
    with suppress(ServerError):
        rows = dig(await client.transport.ask(f"{client.root}/api/tags"), "models") or ()
        if any(dig(row, "remote_host") and dig(row, "name") in names for row in rows):
            return True
    return client.model.lower().endswith((":cloud", "-cloud"))


async def _field_at(transport: Transport, root: str, path: str, name: str) -> str:
    try:
        return one_line(text_of(dig(await transport.ask(root + path), name)))
    except ServerError as error:
        if not error.status:
            raise
        return ""


def _named(models: Sequence[str], likely: str) -> str:
    return next((name for name in models if name.lower() == likely.lower()), "")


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
