"""Downloading a tokenizer, and nothing else, from Hugging Face."""

from __future__ import annotations

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.progress import Progress
from ltbias_gui.vocab.adding import keep
from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Identity
from ltbias_gui.vocab.names import name_key, repo_id
from ltbias_gui.vocab.recognise import family_of
from ltbias_gui.vocab.sources.detect import MAX_FILE, read_file
from ltbias_gui.vocab.sources.locate import FILE_NAMES
from ltbias_gui.vocab.storage import Storage

_OR_PICK = "or pick the model's GGUF or tokenizer.json on your computer"
_SEARCHED = 50
_MOST_NAMESAKES = 3
_SECONDS = 20
_FINAL_REFUSALS = (401, 403, 404, 410, 451)
"""Any other status, such as 429 or 503, says nothing about what the repository holds."""


class NotThereError(LtbiasError):
    """Hugging Face answered, but doesn't have this or won't give it. Another repository may do."""


def base_model(repo: str) -> str:
    """The repository that this one says it was made from, if any; of a merge, the first."""
    try:
        with _asking(repo) as api:
            details = api.model_info(repo, timeout=_SECONDS).card_data
    except NotThereError:
        return ""
    bases = details.get("base_model") if details else None
    return repo_id(str(bases[0] if bases and isinstance(bases, list) else bases))


def search(name: str) -> list[str]:
    """The most used repositories of just this model, in whatever quantisation."""
    wanted = name_key(name)
    with _asking(name) as api:
        from huggingface_hub import get_session, hf_raise_for_status  # noqa: PLC0415 (heavy)

        # `list_models` takes no timeout.
        query: dict[str, str | int] = {"search": wanted, "sort": "downloads", "limit": _SEARCHED}
        answer = get_session().get(f"{api.endpoint}/api/models", params=query, timeout=_SECONDS)
        hf_raise_for_status(answer)
        repos = (each["id"] for each in answer.json())
        return [repo for repo in repos if name_key(repo) == wanted][:_MOST_NAMESAKES]


def download(storage: Storage, wanted: str, progress: Progress) -> Identity:
    repo = FAMILIES[wanted].repo if wanted in FAMILIES else repo_id(wanted)
    if not repo:
        raise LtbiasError(f"“{wanted[:100]}” is not a Hugging Face repository, like owner/model.")
    progress(None, f"Asking Hugging Face for {repo}")
    try:
        with tempfile.TemporaryDirectory(prefix="ltbias-") as folder:
            path = _fetch(repo, Path(folder), progress)
            progress(None, "Checking the tokenizer")
            source = f"{path.name} from {repo}"
            found = read_file(path, source)
    except OSError as error:
        raise LtbiasError(f"Can't store the download from {repo}: {cause(error)}.") from error
    family = family_of(found.table)
    expected = next((each for each in FAMILIES.values() if each.repo.lower() == repo.lower()), None)
    if expected and family is not expected:
        if expected.fingerprint or family:
            raise LtbiasError(
                f"{source} is not the {expected.label} tokenizer, so it was not kept. "
                f"Try another repository, {_OR_PICK}."
            )
        family = expected
    identity = keep(storage, found, repo, source, family)
    storage.note_download(repo, identity.vocabulary or "")
    return replace(identity, name=repo, repo=repo)


def _fetch(repo: str, folder: Path, progress: Progress) -> Path:
    with _asking(repo) as api:
        from huggingface_hub import errors, hf_hub_url  # noqa: PLC0415 (heavy)

        for name in FILE_NAMES:
            try:
                # This fails at once when offline, where a download retries for half a minute.
                api.get_hf_file_metadata(url=hf_hub_url(repo, name, endpoint=api.endpoint))
            except errors.RemoteEntryNotFoundError:
                continue
            reporter = _reporter(progress, f"{name} from {repo}")
            api.hf_hub_download(repo, name, local_dir=folder, tqdm_class=reporter)
            return folder / name
    raise NotThereError(
        f"{repo} has no tokenizer file; repositories of GGUFs seldom do. "
        f"Use the repository of the original model, {_OR_PICK}."
    )


@contextmanager
def _asking(repo: str) -> Iterator[Any]:
    """A client with telemetry off, whose failures come out in plain words."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import HfApi, constants, errors  # noqa: PLC0415 (heavy)

    constants.HF_HUB_DISABLE_TELEMETRY = True  # in case it was imported before
    try:
        yield HfApi(os.environ.get("HF_ENDPOINT"))
    except LtbiasError:
        raise
    except errors.GatedRepoError as error:
        raise NotThereError(
            f"{repo} is gated: its maker wants you to sign in and accept terms. Accept them on "
            f"its page and set HF_TOKEN, use an ungated copy, {_OR_PICK}."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        message = f"Hugging Face has no public repository {repo}. Check the spelling."
        raise NotThereError(message) from error
    except Exception as error:  # its HTTP client, and so its errors, change between versions
        for each in (error, error.__cause__):
            if isinstance(each, errors.HfHubHTTPError):
                status = each.response.status_code
                kind = NotThereError if status in _FINAL_REFUSALS else LtbiasError
                refusal = f"Hugging Face refused {repo} (HTTP {status})."
                raise kind(f"{refusal} Try again later, {_OR_PICK}.") from error
        if isinstance(error, OSError) and error.filename:
            raise LtbiasError(f"Can't store the download from {repo}: {cause(error)}.") from error
        raise LtbiasError(
            f"Can't reach Hugging Face to get {repo}. Check your internet connection, {_OR_PICK}."
        ) from error


def _reporter(progress: Progress, what: str) -> Any:
    """huggingface_hub reports progress only to a class like tqdm."""
    from tqdm import tqdm  # type: ignore[import-untyped]  # noqa: PLC0415 (heavy)

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=True)
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if max(self.n, self.total or 0) > MAX_FILE:
                raise LtbiasError(f"{what} is larger than any tokenizer.")
            progress(min(1, self.n / self.total) if self.total else None, f"Downloading {what}")

    return Reporter
