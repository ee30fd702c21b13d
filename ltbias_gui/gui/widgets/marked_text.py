"""A text box with marked stretches. The one place where code points become Qt's UTF-16 offsets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QHelpEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip

from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.basic import tip
from ltbias_gui.plan.views import Mark, Span

_LOOKS = {
    Mark.MEANT: (Tone.OK, "line-through"),
    Mark.COLLATERAL: (Tone.ERROR, "underline overline"),
    Mark.SLIPS: (Tone.WARNING, "underline"),
}
"""Each mark has its own line as well as its own colour."""


def legend(spans: Iterable[Span]) -> str:
    """Rich text: how often each mark occurs, and how it looks."""
    counts, c = Counter(span.mark for span in spans), colours()
    parts = [
        f'{mark.capitalize()}: {counts[mark]:,} <span style="background: {c.soft(tone)}; '
        f'color: {c.strong(tone)}; text-decoration: {lines}">like this</span>'
        for mark, (tone, lines) in _LOOKS.items()
        if counts[mark]
    ]
    return ("&nbsp;" * 6).join(parts) or "Nothing in this text is on your list, or hit by it."


def _look(mark: Mark) -> QTextCharFormat:
    tone, lines = _LOOKS[mark]
    look = QTextCharFormat()
    look.setBackground(QColor(colours().soft(tone)))
    look.setForeground(QColor(colours().strong(tone)))
    look.setFontStrikeOut("line-through" in lines)
    look.setFontOverline("overline" in lines)
    look.setFontUnderline("underline" in lines)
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
