"""An on-off switch, for something that starts and stops at once."""

from __future__ import annotations

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from ltbias_gui.gui.theme import colours
from ltbias_gui.gui.widgets.basic import named

_GAP = 6


class Switch(QCheckBox):
    def __init__(self, text: str, explanation: str = "") -> None:
        super().__init__(text)
        named(self, text, explanation)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(
            2 * (line + _GAP) + self.fontMetrics().horizontalAdvance(self.text()), line + 6
        )

    def hitButton(self, place: QPoint) -> bool:
        return self.rect().contains(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, line, on = colours(), self.fontMetrics().height(), self.isChecked()
        track = QRectF(1, (self.height() - line - 2) / 2, 2 * line, line + 2)
        knob = QRectF(track.left() + (line + 1 if on else 3), track.top() + 3, line - 4, line - 4)
        ground = c.accent if on else c.base
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(c.text if self.hasFocus() else c.accent if on else c.muted))
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(track, track.height() / 2, track.height() / 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(c.on_accent if on else c.muted))
            painter.drawEllipse(knob)
            painter.setPen(QColor(c.text if self.isEnabled() else c.muted))
            text = self.rect().adjusted(2 * line + _GAP + 1, 0, 0, 0)
            painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, self.text())
