"""Finding a model's tokenizer online by its name. Only on the user's click."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.vocab import FAMILIES, Confidence, Identity, hub, name_key
from ltbias_gui.vocab.names import repo_id

_SLUG = re.compile(r"(?:(?:https?://)?openrouter\.ai/)?([a-z\d-]+/[a-z\d][a-z\d.-]*)(?::[a-z]+)?/?")
_MOST_ANCESTORS = 4
_OTHERWISE = "Pick the model's GGUF or tokenizer file, or ask its server."


class _Listing(NamedTuple):
    """What OpenRouter says of a model."""

    repo: str = ""
    note: str = ""
    warning: str = ""


class _Model(msgspec.Struct):
    id: str
    hugging_face_id: str | None = None


class _Provider(msgspec.Struct):
    provider_name: str
    supported_parameters: list[str] = msgspec.field(default_factory=list)


def download_for(workspace: Workspace, name: str, vocabulary: str | None = None) -> Identity:
    """The one-button fix. `vocabulary` is the key that is missing, if one is known."""
    library = workspace.library
    named = library.identify(name)
    can_learn_more = vocabulary == named.vocabulary and (named.assumed or _SLUG.fullmatch(name))
    if vocabulary not in FAMILIES or can_learn_more:
        return look_up(workspace, name)
    library.vocabularies.download(vocabulary, workspace.progress)
    if vocabulary == named.vocabulary:
        return named
    # It is the user's own pick, and having it proves nothing about the model.
    return Identity(vocabulary, vocabulary, Confidence.LIKELY, "It is downloaded.", name)


def look_up(workspace: Workspace, name: str) -> Identity:
    """By a Hugging Face repository, an OpenRouter slug or a bare name. The name is remembered."""
    name = name.strip()
    if not name_key(name):
        raise LtbiasError("Type the model's name first.")
    if name in FAMILIES and not FAMILIES[name].bundled:
        return workspace.library.vocabularies.download(name, workspace.progress)
    listing = _Listing()
    if slug := _SLUG.fullmatch(name):
        workspace.progress(None, "Asking OpenRouter")
        try:
            listing = _ask_openrouter(slug[1])
        except ServerError as error:
            listing = _Listing(note=f"OpenRouter couldn't be asked. {error.verdict}")
    try:
        found = _search(workspace, name, listing.repo)
    except LtbiasError as error:
        raise LtbiasError(f"{error} {listing.warning or listing.note}".strip()) from error
    return replace(
        found,
        name=repo_id(name) or name,
        reason=f"{found.reason} {listing.note}".strip(),
        warning=listing.warning or found.warning,
        takes_bias=found.takes_bias and not listing.warning,
    )


def _ask_openrouter(slug: str) -> _Listing:
    from ltbias_gui.servers.transport import Transport  # noqa: PLC0415 (seam: the server client)

    ask = Transport(parse_address(os.environ.get("LTBIAS_OPENROUTER", "https://openrouter.ai"))).ask
    try:
        models = msgspec.convert(asyncio.run(ask("/api/v1/models"))["data"], list[_Model])
        model = next((each for each in models if each.id.partition(":")[0] == slug), None)
        if model is None:
            return _Listing()
        hosted = asyncio.run(ask(f"/api/v1/models/{slug}/endpoints"))["data"]["endpoints"]
        providers = msgspec.convert(hosted, list[_Provider])
    except (msgspec.ValidationError, LookupError, TypeError) as error:
        raise ServerError("Its answer can't be read.", _OTHERWISE) from error
    repo = repo_id(model.hugging_face_id or "")
    takers = {each.provider_name for each in providers if "logit_bias" in each.supported_parameters}
    if not takers:
        warning = "No provider on OpenRouter takes a logit bias for it. Use prompt text instead."
        return _Listing(repo, warning=warning)
    names = ", ".join(sorted(takers))
    return _Listing(repo, f"On OpenRouter, allow only the providers that take a bias: {names}.")


def _search(workspace: Workspace, name: str, listed: str) -> Identity:
    library = workspace.library
    named = library.identify(name)
    if name in FAMILIES or not (named.takes_bias or named.repo):
        return named
    failures = []
    try:
        for repo in _repositories(name, listed, named):
            try:
                found = _from_lineage(workspace, repo)
            except hub.NotThereError as error:
                failures.append(error)
                continue
            if found.vocabulary != named.vocabulary or named.assumed:
                library.teach(name, found.vocabulary)
            return replace(
                found,
                warning=named.warning,
                takes_bias=named.takes_bias,
                architecture=named.architecture,
            )
    except hub.NotThereError as error:
        failures.append(error)
    if named.repo:
        with suppress(hub.NotThereError):
            library.vocabularies.download(named.repo, workspace.progress)
            return library.identify(name)
    if named.vocabulary and not named.repo and not repo_id(name):
        return named
    if failures:
        raise failures[0]
    raise LtbiasError(f"Hugging Face has no model named “{name[:100]}”. {_OTHERWISE}")


def _repositories(name: str, listed: str, named: Identity) -> Iterator[str]:
    """The likeliest first. Searching is left until the others have failed."""
    known = named.repo if not named.assumed and not named.family else ""
    if exact := listed or repo_id(name) or known:
        yield exact
    if not listed:
        yield from (repo for repo in hub.search(name) if repo != exact)


def _from_lineage(workspace: Workspace, repo: str) -> Identity:
    """A repository of GGUFs has no tokenizer file, but names the model that it was made from."""
    vocabularies = workspace.library.vocabularies
    try:
        return vocabularies.download(repo, workspace.progress)
    except hub.NotThereError:
        base = repo
        for _ in range(_MOST_ANCESTORS):
            if not (base := hub.base_model(base)):
                break
            with suppress(hub.NotThereError):
                found = vocabularies.download(base, workspace.progress)
                return replace(found, reason=f"It was made from {base}. {found.reason}")
            # Makers gate their own repositories, but those names are well known.
            named = workspace.library.identify(base)
            if named.family and not named.assumed:
                if not vocabularies.available(named.family):
                    vocabularies.download(named.family, workspace.progress)
                return replace(named, reason=f"It was made from {base}. {named.reason}")
        raise
