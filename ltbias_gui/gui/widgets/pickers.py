"""Controls for a profile's model, tokenizer, destination and bias, used in several places."""

from __future__ import annotations

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter

from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Line
from ltbias_gui.library.library import Library
from ltbias_gui.vocab import Identity, known_names
from ltbias_gui.vocab.identity import Confidence

TOKENIZER_TIP = (
    "A tokenizer cuts text into numbered pieces called tokens. Each family of models has its own, "
    "and a bias only works with the right numbers."
)


class ModelLine(Line):
    def __init__(self) -> None:
        explanation = "The model's name, as your server or its download page gives it."
        super().__init__("Model", "Such as Cydonia-24B or gpt-4o", explanation)
        self._completer = QCompleter(known_names(), self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(self._completer)
        self._completer.activated.connect(self.editingFinished)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter on a suggested name picks it, and must not also submit the form."""
        popup = self._completer.popup()
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and popup and popup.isVisible() and popup.currentIndex().isValid():
            event.ignore()
        else:
            super().keyPressEvent(event)


def describe(library: Library, found: Identity) -> tuple[Tone, str]:
    """A banner's tone and text for what is known about a model."""
    if found.vocabulary is None:
        return Tone.WARNING, found.warning or f"Can't tell its tokenizer. {found.reason}"
    sure = "Exactly" if found.confidence is Confidence.EXACT else "Likely"
    label = library.vocabularies.label(found.vocabulary)
    text = f"{'Assumed to be' if found.assumed else sure} {label}. {found.reason}"
    if not library.vocabularies.available(found.vocabulary):
        text += " That tokenizer is one small download away."
    tone = Tone.WARNING if found.warning or found.assumed else Tone.OK
    return tone, f"{text} {found.warning}".strip()


def storable_address(url: str) -> str:
    """Without a password or query, which may hold a key."""
    return re.sub(r"[^/]*@", "", url).partition("?")[0]


def vocabulary_items(library: Library, *, installed: bool = False) -> list[tuple[str | None, str]]:
    return [
        (choice.key, choice.label if choice.available else f"{choice.label} (to download)")
        for choice in library.vocabularies.choices()
        if choice.available or not installed
    ]
