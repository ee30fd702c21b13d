"""A slow job's progress, its Cancel button and its failure, for a dialog or panel."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from ltbias_gui.files import Home
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, button, column, label, named, page, row

_P = ParamSpec("_P")
_R = TypeVar("_R")
_STEPS = 1000


class JobBar(QWidget):
    def __init__(self, home: Home) -> None:
        super().__init__()
        self.worker = Worker(home, self)
        self.banner = Banner()
        self.cancel = button("Cancel", self.worker.stop)
        self._step = label(tone=Tone.MUTED)
        self._step.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = named(QProgressBar(), "Progress")
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(160)
        self._progress = page(row(self._bar, self._step, self.cancel, grow=self._step))
        self._progress.hide()
        self.setLayout(column(self._progress, self.banner))
        self.worker.progressed.connect(self._show_progress)
        self.worker.idle.connect(self._progress.hide)

    def run(
        self,
        done: Callable[[_R], object],
        function: Callable[Concatenate[Any, _P], _R],
        /,
        *arguments: _P.args,
        **unused: _P.kwargs,
    ) -> None:
        self.worker.run(done, self.banner.fail, function, *arguments, **unused)
        self._begin()

    def stream(
        self,
        each: Callable[[_R], object],
        function: Callable[Concatenate[Any, _P], Iterator[_R]],
        /,
        *arguments: _P.args,
        **unused: _P.kwargs,
    ) -> None:
        self.worker.stream(each, self.banner.fail, function, *arguments, **unused)
        self._begin()

    def _begin(self) -> None:
        self.banner.clear()
        self._show_progress(None, "Working…")
        self._progress.show()

    def _show_progress(self, done: float | None, step: str) -> None:
        self._bar.setRange(0, 0 if done is None else _STEPS)
        self._bar.setValue(round((done or 0) * _STEPS))
        self._step.setText(step)
