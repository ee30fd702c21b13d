"""Downloading a tokenizer, and nothing else, from Hugging Face."""

from __future__ import annotations

import io
import os
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.progress import Progress
from ltbias_gui.vocab.adding import keep
from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Identity
from ltbias_gui.vocab.recognise import family_of
from ltbias_gui.vocab.sources.detect import MAX_FILE, read_file
from ltbias_gui.vocab.sources.locate import FILE_NAMES
from ltbias_gui.vocab.storage import Storage

_REPO = re.compile(
    r"(?:(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/)?"
    r"(\w[\w-]*/\w[\w.-]*)(?:/(?:tree|blob|resolve)/.*|/?(?:[?#].*)?)",
    re.ASCII,
)
_OR_PICK = "or pick the model's GGUF or tokenizer.json on your computer"


def download(storage: Storage, wanted: str, progress: Progress) -> Identity:
    repo = _repo_id(wanted.strip())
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


def _repo_id(wanted: str) -> str:
    if wanted in FAMILIES:
        if FAMILIES[wanted].bundled:
            raise LtbiasError(f"The {FAMILIES[wanted].label} tokenizer already comes with ltbias.")
        return FAMILIES[wanted].repo
    if match := _REPO.fullmatch(wanted):
        return match[1]
    raise LtbiasError(
        f'"{wanted[:100]}" is not a Hugging Face repository. Its name looks like owner/model.'
    )


def _fetch(repo: str, folder: Path, progress: Progress) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    constants.HF_HUB_DISABLE_TELEMETRY = True  # in case it was imported before
    endpoint = os.environ.get("HF_ENDPOINT")
    for name in FILE_NAMES:
        reporter = _reporter(progress, f"{name} from {repo}")
        try:
            # This fails at once when offline, where a download retries for half a minute.
            get_hf_file_metadata(hf_hub_url(repo, name, endpoint=endpoint))
            hf_hub_download(repo, name, local_dir=folder, endpoint=endpoint, tqdm_class=reporter)
            return folder / name
        except errors.RemoteEntryNotFoundError:
            continue
        except LtbiasError:
            raise
        except Exception as error:  # its HTTP client, and so its errors, change between versions
            raise LtbiasError(_explain(error, repo)) from error
    raise LtbiasError(
        f"{repo} has no tokenizer file; repositories of GGUFs seldom do. "
        f"Use the repository of the original model, {_OR_PICK}."
    )


def _explain(error: Exception, repo: str) -> str:
    from huggingface_hub import errors  # noqa: PLC0415 (heavy)

    if isinstance(error, errors.GatedRepoError):
        return (
            f"{repo} is gated: its maker wants you to sign in and accept terms. Accept them on "
            f"its page and set HF_TOKEN, use an ungated copy, {_OR_PICK}."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return f"Hugging Face has no public repository {repo}. Check the spelling."
    for each in (error, error.__cause__):
        if isinstance(each, errors.HfHubHTTPError):
            status = each.response.status_code
            return f"Hugging Face refused {repo} (HTTP {status}). Try again later, {_OR_PICK}."
    if isinstance(error, OSError) and error.filename:
        return f"Can't store the download from {repo}: {cause(error)}."
    return f"Can't reach Hugging Face to get {repo}. Check your internet connection, {_OR_PICK}."


def _reporter(progress: Progress, what: str) -> Any:
    """huggingface_hub reports progress only to a class like tqdm."""
    from tqdm import tqdm  # type: ignore[import-untyped]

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
