"""Token tables on disk: the bundled ones, and copies of users' files, which outlive those files."""

from __future__ import annotations

import lzma
import re
import zlib
from dataclasses import replace
from pathlib import Path

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import Home, read_bytes, read_cache, safe_stem, write_atomic, write_cache
from ltbias_gui.vocab.families import FAMILIES, FOLDER
from ltbias_gui.vocab.piece_model import model_from_table
from ltbias_gui.vocab.table import Algorithm, TokenTable

_KEY = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


class NotInstalledError(LtbiasError):
    def __init__(self, key: str) -> None:
        super().__init__(key)  # the one argument, so that it survives pickling
        self.key = key

    def __str__(self) -> str:
        if family := FAMILIES.get(self.key):
            return (
                f"The {family.label} tokenizer doesn't come with ltbias. Download it from Hugging "
                f"Face ({family.repo}), or pick the model's GGUF or tokenizer.json."
            )
        return (
            f'There is no tokenizer "{self.key}" on this computer. '
            "Pick the model's GGUF or tokenizer.json."
        )


class VocabularyHeader(msgspec.Struct, frozen=True):
    """The first line of an added vocabulary's file: all that can be known without loading it."""

    key: str
    label: str
    family: str | None
    fingerprint: str
    probes: list[list[int]]


FAMILY_HEADERS = {
    key: VocabularyHeader(key, each.label, key, each.fingerprint, each.probes)
    for key, each in FAMILIES.items()
}


class Storage:
    def __init__(self, home: Home) -> None:
        self.folder = home.data / "vocabularies"
        self.cache = home.cache / "vocabularies"

    def header(self, key: str) -> VocabularyHeader | None:
        """None if this computer doesn't have the vocabulary."""
        if _is_bundled(key):
            return FAMILY_HEADERS[key]
        if not _KEY.fullmatch(key):
            return None
        try:
            with self._path(key).open("rb") as file:
                header = msgspec.json.decode(file.readline(100_000), type=VocabularyHeader)
        except (OSError, ValueError):
            return None
        return msgspec.structs.replace(header, key=key)

    def added(self) -> list[VocabularyHeader]:
        headers = (self.header(path.stem) for path in sorted(self.folder.glob("*.tokens")))
        return [header for header in headers if header]

    def table(self, key: str) -> TokenTable:
        if _is_bundled(key):
            return self._bundled(key)
        if self.header(key) is None:
            raise NotInstalledError(key)
        path = self._path(key)
        try:
            return TokenTable.unpack(zlib.decompress(read_bytes(path).partition(b"\n")[2]))
        except zlib.error as error:
            raise LtbiasError(
                f"The kept tokenizer {path} is damaged. Pick the model's file or download it again."
            ) from error

    def add(self, header: VocabularyHeader, table: TokenTable) -> None:
        body = zlib.compress(_with_model(table).pack(), 1)
        write_atomic(self._path(header.key), msgspec.json.encode(header) + b"\n" + body)

    def downloaded(self, repo: str) -> str | None:
        """The key of the vocabulary that came from this repository."""
        key = (read_cache(self._download_note(repo)) or b"").decode()
        return key if self.header(key) else None

    def note_download(self, repo: str, key: str) -> None:
        write_cache(self._download_note(repo), key.encode())

    def _download_note(self, repo: str) -> Path:
        return self.folder / "repositories" / safe_stem(repo.lower())

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.tokens"

    def _bundled(self, key: str) -> TokenTable:
        path = FOLDER / f"{key}.xz"
        compressed = read_bytes(path)
        # The end of an xz file holds the checksum of its content, so an update gets a new name.
        cached = self.cache / f"{key}-{compressed[-32:].hex()}.table"
        if packed := read_cache(cached):
            return TokenTable.unpack(packed)
        try:
            packed = lzma.decompress(compressed)
        except lzma.LZMAError as error:
            raise LtbiasError(f"{path} is damaged. Install ltbias again.") from error
        table = _with_model(bare := TokenTable.unpack(packed))
        write_cache(cached, packed if table is bare else table.pack())
        return table


def _is_bundled(key: str) -> bool:
    return key in FAMILIES and FAMILIES[key].bundled


def _with_model(table: TokenTable) -> TokenTable:
    """Writing the model for sentencepiece takes half a second for Gemma, so it is stored."""
    if table.recipe.kind is Algorithm.PIECES:
        return replace(table, model=model_from_table(table))
    return table
