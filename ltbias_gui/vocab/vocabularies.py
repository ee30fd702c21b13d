"""The vocabularies on this machine: the bundled ones and those that the user added."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.files import Home
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.vocab import probe
from ltbias_gui.vocab.encoders import encoder_for
from ltbias_gui.vocab.families import FAMILIES
from ltbias_gui.vocab.identity import Confidence, Identity
from ltbias_gui.vocab.names import identify_name
from ltbias_gui.vocab.storage import FAMILY_HEADERS, NotInstalledError, Storage, VocabularyHeader
from ltbias_gui.vocab.table import Algorithm
from ltbias_gui.vocab.vocabulary import Vocabulary

_IN_MEMORY = 2
_WITHOUT_DUMMY_SPACE = ("gemma2", "gemma3")


class VocabularyChoice(NamedTuple):
    key: str
    label: str
    available: bool


class Vocabularies:
    def __init__(self, home: Home) -> None:
        self.storage = Storage(home)
        self.load = lru_cache(_IN_MEMORY)(self.read)

    def read(self, key: str) -> Vocabulary:
        """As `load`, for a passing look: the vocabularies in use stay in memory."""
        header = self.storage.header(key)
        if header is None:
            raise NotInstalledError(key)
        table = self.storage.table(key)
        index = f"{key}-{header.fingerprint}-{len(table.tokens)}-{sys.byteorder}.ranks"
        encoder = encoder_for(table, self.storage.cache / index)
        return Vocabulary(
            key=key,
            label=header.label,
            family=header.family,
            fingerprint=header.fingerprint,
            tokens=table.tokens,
            special=table.special,
            encode_many=encoder.encode_many,
            encode_words=encoder.encode_words,
            dummy_space=table.recipe.kind in (Algorithm.PIECES, Algorithm.SENTENCEPIECE)
            and header.family not in _WITHOUT_DUMMY_SPACE,
        )

    def available(self, key: str) -> bool:
        return self.storage.header(key) is not None

    def label(self, key: str) -> str:
        header = self._header(key)
        return header.label if header else key

    def choices(self) -> list[VocabularyChoice]:
        families = [
            VocabularyChoice(key, each.label, self.available(key)) for key, each in FAMILIES.items()
        ]
        added = [
            VocabularyChoice(h.key, h.label, True)
            for h in self.storage.added()
            if h.key not in FAMILIES
        ]
        return families + sorted(added, key=lambda choice: choice.label.casefold())

    def identify(self, name: str, taught: Mapping[str, str], proven: str = "") -> Identity:
        """A model by its name. `proven` is the key that its own file or server showed."""
        named = identify_name(name, taught)
        if proven:
            header = self._header(proven)
            return replace(
                named,
                family=header.family if header else None,
                vocabulary=proven,
                confidence=Confidence.EXACT,
                reason="Its own file or server says so.",
                assumed=False,
            )
        if not named.vocabulary and (key := self.storage.downloaded(named.repo)):
            reason = f"The name points to the tokenizer of {named.repo}."
            if named.assumed:
                reason = f"This model is newer than {named.repo}, whose tokenizer is assumed."
            return replace(named, vocabulary=key, confidence=Confidence.LIKELY, reason=reason)
        return named

    def add_file(self, path: Path) -> Identity:
        """Identify a model file, model folder or tokenizer file, and keep its vocabulary."""
        from ltbias_gui.vocab import adding  # noqa: PLC0415 (seam: the readers of model files)

        return adding.add_file(self.storage, Path(path))

    def download(self, repo: str, progress: Progress = quiet) -> Identity:
        """As `add_file`, from a Hugging Face repository, its address, or a family's id."""
        from ltbias_gui.vocab import hub  # noqa: PLC0415 (seam: the readers of model files)

        return hub.download(self.storage, repo, progress)

    def identify_by_probe(self, tokenize: Callable[[str], list[int]]) -> Identity:
        """`tokenize` gives a server's ids for a text, as a continuation."""
        return probe.identify(tokenize, self.storage.added())

    def _header(self, key: str) -> VocabularyHeader | None:
        return FAMILY_HEADERS.get(key) or self.storage.header(key)
