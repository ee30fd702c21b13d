"""From what the user picked to the file that has the tokenizer."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import read_bytes
from ltbias_gui.vocab.names import name_key

FILE_NAMES = ("tokenizer.json", "tokenizer.model", "tekken.json", "spiece.model", "tiktoken.model")
TOKENIZER_ENDINGS = (".json", ".model", ".tiktoken")
KINDS = "a GGUF model, tokenizer.json, tokenizer.model, tekken.json or a .tiktoken file"

_PART = re.compile(r"-\d{5}(?=-of-\d{5})")
_ENDINGS = re.compile(r"(-\d{5}-of-\d{5})?(\.(gguf|tokenizer|json|model|tiktoken|xz))+$", re.I)
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_LARGEST_MANIFEST = 100_000


def locate(path: Path) -> tuple[Path, str]:
    """The file to read, and the model's name as far as the path tells."""
    try:
        if path.is_dir():
            path = _in_folder(path)
        size = path.stat().st_size
        if not path.is_file():
            raise LtbiasError(f"{path} is not an ordinary file.")
        if size < _LARGEST_MANIFEST and (blob := _ollama_blob(path)):
            return blob, f"{path.absolute().parent.name}:{path.name}"
        first = path.with_name(_PART.sub("-00001", path.name))
        named_by_folder = path.name.removesuffix(".xz") in FILE_NAMES
        name = path.absolute().parent.name if named_by_folder else _ENDINGS.sub("", path.name)
        return first if first.is_file() else path, name
    except OSError as error:
        raise LtbiasError(f"Can't read {path}: {cause(error)}.") from error
    except ValueError as error:
        raise LtbiasError(f"{str(path)!r} can't be the name of a file.") from error


def is_bare_tokenizer(picked: Path, located: Path) -> bool:
    """Whether it is a tokenizer file apart from its model, so that its path names no model."""
    is_tokenizer = located.name.lower().removesuffix(".xz").endswith(TOKENIZER_ENDINGS)
    return is_tokenizer and picked == located and not located.with_name("config.json").exists()


def _in_folder(folder: Path) -> Path:
    files = {path.name.lower().removesuffix(".xz"): path for path in sorted(folder.iterdir())}
    for name in FILE_NAMES:
        if name in files:
            return files[name]
    others = [
        path
        for name, path in files.items()
        if re.search(r"\.(gguf|tiktoken)$|tokenizer\.model\.v\w+$", name) and "mmproj" not in name
    ]
    if not others:
        raise LtbiasError(f"There is no tokenizer in {folder}. ltbias looks for {KINDS}.")
    if len({name_key(path.name) for path in others}) > 1:
        raise LtbiasError(f"{folder} holds more than one model. Pick the file of the one you use.")
    return others[0]


def _ollama_blob(path: Path) -> Path | None:
    try:
        layers = json.loads(read_bytes(path))["layers"]
        digests = [str(x["digest"]) for x in layers if x["mediaType"].endswith(".image.model")]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if not digests or not _DIGEST.fullmatch(digests[0]):
        raise LtbiasError(f"{path} is an Ollama manifest that names no model file.")
    name = digests[0].replace(":", "-")
    for folder in path.absolute().parents:
        if folder.name == "manifests" and (blob := folder.parent / "blobs" / name).is_file():
            return blob
    raise LtbiasError(
        f"{path} is an Ollama manifest, but its model file, blobs/{name}, is not there. "
        "Pick the manifest inside Ollama's own models folder."
    )
