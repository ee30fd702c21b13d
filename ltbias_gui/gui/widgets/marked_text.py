"""A text box with marked stretches. The one place where code points become Qt's UTF-16 offsets."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QHelpEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip

from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.basic import tip
from ltbias_gui.plan.views import Mark, Span

_TONES = {Mark.MEANT: Tone.OK, Mark.COLLATERAL: Tone.ERROR, Mark.SLIPS: Tone.WARNING}


def legend(mark: Mark, count: int) -> str:
    """Rich text: a sample of the mark's look, what it means, and how often it occurs."""
    c, tone = colours(), _TONES[mark]
    lines = {
        Mark.MEANT: "line-through",
        Mark.COLLATERAL: "underline overline",
        Mark.SLIPS: "underline",
    }
    style = f"background: {c.soft(tone)}; color: {c.strong(tone)}; text-decoration: {lines[mark]}"
    return f'<span style="{style}">&nbsp;abc&nbsp;</span> {mark.value}: {count:,}'


def _look(mark: Mark) -> QTextCharFormat:
    """Each mark has its own line as well as its own colour."""
    look = QTextCharFormat()
    look.setBackground(QColor(colours().soft(_TONES[mark])))
    look.setForeground(QColor(colours().strong(_TONES[mark])))
    look.setFontStrikeOut(mark is Mark.MEANT)
    look.setFontOverline(mark is Mark.COLLATERAL)
    look.setFontUnderline(mark is not Mark.MEANT)
    return look


class MarkedText(QPlainTextEdit):
    def __init__(self, name: str, placeholder: str = "", *, read_only: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setReadOnly(read_only)
        self.setTabChangesFocus(True)
        self.spans: list[Span] = []
        """With Qt's offsets."""

    def mark(self, spans: Iterable[Span]) -> None:
        units = [
            0,
            *accumulate(2 if character > "\uffff" else 1 for character in self.toPlainText()),
        ]
        self.spans = [
            span._replace(start=units[span.start], end=units[span.end])
            for span in spans
            if span.end < len(units)
        ]
        looks = {mark: _look(mark) for mark in Mark}
        selections = []
        for span in self.spans:
            cursor = QTextCursor(self.document())
            cursor.setPosition(span.start)
            cursor.setPosition(span.end, QTextCursor.MoveMode.KeepAnchor)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, looks[span.mark]
            selections.append(selection)
        self.setExtraSelections(selections)

    def explanation(self, position: int) -> str:
        span = next((span for span in self.spans if span.start <= position <= span.end), None)
        return f"{span.mark.capitalize()}. {span.why}" if span and span.why else ""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            position = self.cursorForPosition(event.pos()).position()
            QToolTip.showText(event.globalPos(), tip(self.explanation(position)), self)
            return True
        return super().viewportEvent(event)
