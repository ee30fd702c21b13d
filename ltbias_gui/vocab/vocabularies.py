"""The vocabularies on this machine: the bundled ones and those that the user added."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import Home, read_bytes, read_cache, write_cache
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.vocab import probe
from ltbias_gui.vocab.families import FAMILIES, FOLDER
from ltbias_gui.vocab.identity import Identity
from ltbias_gui.vocab.kept import Shelf
from ltbias_gui.vocab.table import Table
from ltbias_gui.vocab.vocabulary import Vocabulary

_IN_MEMORY = 2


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


class Choice(NamedTuple):
    key: str
    label: str
    available: bool


class Vocabularies:
    def __init__(self, home: Home) -> None:
        self.shelf = Shelf(home.data / "vocabularies")
        self.cache = home.cache / "vocabularies"
        self._loaded: dict[str, Vocabulary] = {}

    def load(self, key: str) -> Vocabulary:
        vocabulary = self._loaded.get(key)
        if vocabulary is None:
            vocabulary = self.read(key)
        others = [item for item in self._loaded.items() if item[0] != key]
        self._loaded = dict([*others, (key, vocabulary)][-_IN_MEMORY:])
        return vocabulary

    def read(self, key: str) -> Vocabulary:
        """As `load`, for a passing look: the vocabularies in use stay in memory."""
        from ltbias_gui.vocab.encoders import encoder_for

        if _is_bundled(key):
            family: str | None = key
            table, fingerprint = self._bundled_table(key), FAMILIES[key].fingerprint
        elif card := self.shelf.card(key):
            table, fingerprint, family = self.shelf.table(key), card.fingerprint, card.family
        else:
            raise NotInstalledError(key)
        return Vocabulary(
            key=key,
            label=self.label(key),
            family=family,
            fingerprint=fingerprint,
            tokens=table.tokens,
            special=table.special,
            encode_many=encoder_for(table),
        )

    def available(self, key: str) -> bool:
        return _is_bundled(key) or self.shelf.card(key) is not None

    def label(self, key: str) -> str:
        known = FAMILIES.get(key) or self.shelf.card(key)
        return known.label if known else key

    def choices(self) -> list[Choice]:
        families = [Choice(key, each.label, self.available(key)) for key, each in FAMILIES.items()]
        kept = [Choice(c.key, c.label, True) for c in self.shelf.cards() if c.key not in FAMILIES]
        return families + sorted(kept, key=lambda choice: choice.label.casefold())

    def add_file(self, path: Path) -> Identity:
        """Identify a model file, model folder or tokenizer file, and keep its vocabulary."""
        from ltbias_gui.vocab.adding import add_file

        return add_file(self, Path(path))

    def download(self, repo: str, progress: Progress = quiet) -> Identity:
        """As `add_file`, from a Hugging Face repository, its address, or a family's id."""
        from ltbias_gui.vocab.hub import download

        return download(self, repo, progress)

    def identify_by_probe(self, tokenize: Callable[[str], list[int]]) -> Identity:
        """`tokenize` gives a server's ids for a text, as a continuation."""
        return probe.identify(tokenize, self.shelf.cards())

    def _bundled_table(self, key: str) -> Table:
        path = FOLDER / f"{key}.xz"
        compressed = read_bytes(path)
        # The end of an xz file holds the checksum of its content, so an update gets a new name.
        cached = self.cache / f"{key}-{compressed[-32:].hex()}"
        packed = read_cache(cached)
        if packed is None:
            import lzma

            try:
                packed = lzma.decompress(compressed)
            except lzma.LZMAError as error:
                raise LtbiasError(f"{path} is damaged. Install ltbias again.") from error
            write_cache(cached, packed)
        return Table.unpack(packed)


def _is_bundled(key: str) -> bool:
    return key in FAMILIES and FAMILIES[key].bundled
