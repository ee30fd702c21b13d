"""A small chart of horizontal bars, each with its name and value written beside it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.theme import colours


class Bar(NamedTuple):
    name: str
    value: float
    text: str
    marked: bool = False
    was: float | None = None
    """Drawn as a line, to compare with."""
    divides: bool = False
    """In place of a bar: the text, and a rule across the chart."""


class BarChart(QWidget):
    clicked = Signal(int)

    def __init__(self, name: str, empty: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.bars: Sequence[Bar] = ()
        self._empty = empty
        self._top = 1.0

    def show_bars(self, bars: Sequence[Bar], top: float = 0.0) -> None:
        self.bars = bars
        self._top = max([top, *(bar.value for bar in bars)]) or 1.0
        self.setAccessibleDescription(", ".join(f"{bar.name}: {bar.text}" for bar in bars))
        self.setMinimumHeight(len(bars) * self.fontMetrics().height())
        self.update()

    def bar_height(self) -> float:
        return min(self.height() / max(len(self.bars), 1), self.fontMetrics().height() + 12)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (number := int(event.position().y() / self.bar_height())) < len(self.bars):
            self.clicked.emit(number)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, painter, metrics = colours(), QPainter(self), self.fontMetrics()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.bars:
            painter.setPen(QColor(c.muted))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._empty
            )
            return
        left = min(
            self.width() // 3, max(metrics.horizontalAdvance(bar.name) for bar in self.bars) + 14
        )
        room = self.width() - left - metrics.horizontalAdvance("00.0% (was 00.0%)") - 8
        height, middle = self.bar_height(), Qt.AlignmentFlag.AlignVCenter
        for number, bar in enumerate(self.bars):
            top = number * height
            if bar.divides:
                painter.setPen(QColor(c.accent))
                painter.drawText(QRectF(left, top, self.width(), height), middle, bar.text)
                end, y = left + metrics.horizontalAdvance(bar.text) + 8, round(top + height / 2)
                painter.drawLine(0, y, left - 8, y)
                painter.drawLine(end, y, self.width(), y)
                continue
            width = max(1.0, room * bar.value / self._top)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(c.accent if bar.marked else c.line))
            painter.drawRoundedRect(QRectF(left, top + height * 0.15, width, height * 0.7), 3, 3)
            if bar.was is not None:
                line = room * min(1.0, bar.was / self._top)
                painter.fillRect(QRectF(left + line - 1, top + 1, 2, height - 2), QColor(c.muted))
                width = max(width, line)
            painter.setPen(QColor(c.text))
            name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, left - 8)
            painter.drawText(
                QRectF(0, top, left - 8, height), middle | Qt.AlignmentFlag.AlignRight, name
            )
            painter.drawText(QRectF(left + width + 6, top, self.width(), height), middle, bar.text)
