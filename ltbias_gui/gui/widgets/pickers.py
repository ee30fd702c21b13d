"""Controls for a profile's model, tokenizer, destination and bias, used in several places."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QSlider, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, PROMPT_TEXT, SHARING
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Combo, Line, column, label, named, row, set_tone
from ltbias_gui.library.library import Library
from ltbias_gui.profile import DEFAULT_BIAS, bias_label, bias_meaning, parse_bias
from ltbias_gui.vocab import Identity, known_names

NOT_FOR_PLAY = (PROMPT_TEXT, SHARING)
TOKENIZER_TIP = (
    "A tokenizer cuts text into numbered pieces called tokens. Each family of models has its own, "
    "and a bias only works with the right numbers."
)
COLLATERAL_TIP = "Collateral: other words that share a biased token, and so are hit along with it."
_STOPS = (
    -100,
    -50,
    -20,
    -15,
    -10,
    -8,
    -7,
    -6,
    -5,
    -4,
    -3,
    -2,
    -1,
    -0.5,
    0,
    0.5,
    1,
    2,
    3,
    5,
    10,
    100,
)


class ModelLine(Line):
    def __init__(self) -> None:
        explanation = "The model's name, as your server or its download page gives it."
        super().__init__("Model", "Such as Cydonia-24B or gpt-4o", explanation)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.completer() is None:
            completer = QCompleter(known_names(), self)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            self.setCompleter(completer)
            completer.activated.connect(self.editingFinished)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter on a suggested name picks it, and must not also submit the form."""
        popup = self.completer() and self.completer().popup()
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and popup and popup.isVisible() and popup.currentIndex().isValid():
            event.ignore()
        else:
            super().keyPressEvent(event)


def describe(library: Library, found: Identity) -> tuple[Tone, str]:
    """A banner's tone and text for what is known about a model."""
    if found.vocabulary is None:
        return Tone.WARNING, found.warning or f"Can't tell its tokenizer. {found.reason}"
    sure = "Exactly" if found.confidence == "exact" else "Likely"
    text = f"{sure} {library.vocabularies.label(found.vocabulary)}. {found.reason}"
    if not library.vocabularies.available(found.vocabulary):
        text += " That tokenizer is one small download away."
    return (Tone.WARNING, f"{text} {found.warning}") if found.warning else (Tone.OK, text)


def storable_address(url: str) -> str:
    """Without a password or query, which may hold a key."""
    return re.sub(r"[^/]*@", "", url).partition("?")[0]


def destination_combo(without: Collection[str] = ()) -> Combo:
    def items() -> Iterator[tuple[str | None, str]]:
        for group, rows in groupby(DESTINATIONS.values(), lambda each: each.group):
            if group not in without:
                yield None, f"— {group} —"
                for each in rows:
                    note = (
                        "experimental" if each.experimental else "no bias" * bool(each.ignores_bias)
                    )
                    yield each.id, f"{each.label} ({note})" if note else each.label

    return Combo("Destination", items(), "The program you play in, and the server behind it.")


def vocabulary_items(library: Library, *, installed: bool = False) -> list[tuple[str | None, str]]:
    return [
        (choice.key, choice.label if choice.available else f"{choice.label} (to download)")
        for choice in library.vocabularies.choices()
        if choice.available or not installed
    ]


class BiasControl(QWidget):
    """A slider with a box for exact values, and what the number means."""

    moved = Signal(float)
    chosen = Signal(float)
    """Unlike `moved`, not while the slider is being dragged."""

    def __init__(self, bias: float = DEFAULT_BIAS, title: str = "Bias") -> None:
        super().__init__()
        explanation = (
            "The bias is added to a token's score at every step. −1 makes it about 3 times rarer, "
            "−5 about 150 times, and −100 bans it."
        )
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Bias", explanation)
        self.slider.setRange(0, len(_STOPS) - 1)
        self.slider.setPageStep(3)
        self.box = Line("Bias value", explanation="A number from −100 to 100, or “ban”.")
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("−00.00") + 18)
        self.meaning = label(tone=Tone.MUTED)
        self.meaning.setMinimumWidth(self.fontMetrics().horizontalAdvance("odds ÷ 3,300,000"))
        self.setLayout(
            column(row(label(title), self.slider, self.box, self.meaning, grow=self.slider))
        )
        self.value = bias
        self.show_bias(bias)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(lambda: self.chosen.emit(self.value))
        self.box.editingFinished.connect(self.commit)

    def show_bias(self, bias: float) -> None:
        self.value = bias
        self.slider.blockSignals(True)
        self.slider.setValue(min(range(len(_STOPS)), key=lambda stop: abs(_STOPS[stop] - bias)))
        self.slider.blockSignals(False)
        self.box.setText(bias_label(bias))
        self.meaning.setText(bias_meaning(bias))
        set_tone(self.meaning, Tone.MUTED)

    def commit(self) -> None:
        if not self.box.isModified():
            return
        try:
            self.show_bias(parse_bias(self.box.text()))
        except LtbiasError:
            self.box.setText(bias_label(self.value))
            self.meaning.setText("only −100 to 100")
            set_tone(self.meaning, Tone.ERROR)
        else:
            self.moved.emit(self.value)
            self.chosen.emit(self.value)

    def _slid(self, stop: int) -> None:
        self.show_bias(float(_STOPS[stop]))
        self.moved.emit(self.value)
        if not self.slider.isSliderDown():
            self.chosen.emit(self.value)
