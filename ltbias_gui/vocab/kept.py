"""Vocabularies from users' files, kept so that profiles outlive those files."""

from __future__ import annotations

import json
import re
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes, write_atomic
from ltbias_gui.vocab.table import Table

_KEY = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_SUFFIX = ".tokens"


@dataclass(frozen=True)
class Card:
    """The first line of a kept file: all that can be known without loading it."""

    key: str
    label: str
    family: str | None
    fingerprint: str
    probes: list[list[int]]


class Shelf(NamedTuple):
    folder: Path

    def card(self, key: str) -> Card | None:
        if not _KEY.fullmatch(key):
            return None
        try:
            with self._path(key).open("rb") as file:
                return Card(**json.loads(file.readline(100_000)) | {"key": key})
        except (OSError, ValueError, TypeError):
            return None

    def cards(self) -> list[Card]:
        cards = (self.card(path.stem) for path in sorted(self.folder.glob(f"*{_SUFFIX}")))
        return [card for card in cards if card]

    def table(self, key: str) -> Table:
        path = self._path(key)
        try:
            return Table.unpack(zlib.decompress(read_bytes(path).partition(b"\n")[2]))
        except zlib.error as error:
            raise LtbiasError(
                f"The kept tokenizer {path} is damaged. Pick the model's file or download it again."
            ) from error

    def put(self, card: Card, table: Table) -> None:
        line = json.dumps(asdict(card)).encode()
        write_atomic(self._path(card.key), line + b"\n" + zlib.compress(table.pack(), 1))

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}{_SUFFIX}"
