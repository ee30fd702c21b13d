"""A bias, said in words first and as a number second."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Combo, ElidedLabel, Line, label, named, row, set_tone
from ltbias_gui.profile import (
    BAN,
    DEFAULT_BIAS,
    FORCE,
    STRING_BAN_BIAS,
    bias_label,
    bias_meaning,
    parse_bias,
)

_STEPS = {"rarer": -2.0, "much rarer": DEFAULT_BIAS, "never": BAN, "commoner": 2.0, "forced": FORCE}
_MUCH = -4
_LOWER = (-100, -50, -20, -15, -10, -8, -7, -6, -5, -4, -3, -2, -1, -0.5)
_STOPS = (*_LOWER, 0, 0.5, 1, 2, 3, 5, 10, 100)
_TIP = (
    "The bias is added to a token's score at every step. −1 makes it about 3 times rarer, "
    "−5 about 150 times, and −100 bans it."
)


def _step(bias: float) -> str:
    if bias > 0:
        return "forced" if bias >= -STRING_BAN_BIAS else "commoner"
    if bias <= _MUCH:
        return "never" if bias <= STRING_BAN_BIAS else "much rarer"
    return "rarer" if bias else "unchanged"


def strength(bias: float) -> str:
    """Such as "never" or "rarer −2"."""
    return _step(bias) if bias in (BAN, 0, FORCE) else f"{_step(bias)} {bias_label(bias)}"


class BiasControl(QWidget):
    """Words to choose from, or a slider, with a box for the exact number."""

    moved = Signal(float)
    chosen = Signal(float)
    """Unlike `moved`, not while the slider is being dragged."""

    def __init__(
        self, bias: float = DEFAULT_BIAS, title: str = "Strength", *, sliding: bool = False
    ) -> None:
        super().__init__()
        self.value = bias
        self.words = Combo("Strength", [(step, step.capitalize()) for step in _STEPS], _TIP)
        self.words.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToContents)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Bias", _TIP)
        self.slider.setRange(0, len(_STOPS) - 1)
        self.slider.setPageStep(3)
        self.box = Line("Bias value", explanation="A number from −100 to 100, or “ban” (Ctrl+B).")
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("−100") + 18)
        self.meaning = ElidedLabel(Tone.MUTED)
        parts = (self.words, self.slider, self.box, self.meaning)
        layout = row(*parts, grow=self.slider if sliding else self.meaning)
        if title:
            layout.insertWidget(0, label(title))
            self.meaning.setMinimumWidth(self.fontMetrics().horizontalAdvance("odds ÷ 150"))
        layout.setSpacing(5)
        self.setLayout(layout)
        (self.words if sliding else self.slider).hide()
        self.show_bias(bias)
        self.words.activated.connect(lambda: self._choose(_STEPS[self.words.key]))
        self.slider.valueChanged.connect(lambda stop: self._choose(float(_STOPS[stop])))
        self.slider.sliderReleased.connect(lambda: self.chosen.emit(self.value))
        self.box.editingFinished.connect(self.commit)

    def show_bias(self, bias: float) -> None:
        self.value = bias
        self.words.setPlaceholderText("Unchanged")
        self.words.select(_step(bias))
        self.slider.blockSignals(True)
        self.slider.setValue(min(range(len(_STOPS)), key=lambda stop: abs(_STOPS[stop] - bias)))
        self.slider.blockSignals(False)
        self.box.setText("−100" if bias == BAN else bias_label(bias))
        self.meaning.show_text(bias_meaning(bias) if 0 < abs(bias) < -STRING_BAN_BIAS else "")
        set_tone(self.meaning, Tone.MUTED)

    def show_mixed(self) -> None:
        self.words.setPlaceholderText("Mixed")
        self.words.setCurrentIndex(-1)
        self.box.setText("")
        self.meaning.show_text("")

    def commit(self) -> None:
        if not self.box.isModified():
            return
        try:
            bias = parse_bias(self.box.text())
        except LtbiasError:
            self.box.setText(bias_label(self.value) if self.words.key else "")
            self.meaning.show_text("−100 to 100")
            set_tone(self.meaning, Tone.ERROR)
        else:
            self._choose(bias)

    def _choose(self, bias: float) -> None:
        self.show_bias(bias)
        self.moved.emit(bias)
        if not self.slider.isSliderDown():
            self.chosen.emit(bias)
