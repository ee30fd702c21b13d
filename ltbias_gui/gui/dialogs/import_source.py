"""The text that is being imported, beside the preview, with the chosen row's line marked."""

from __future__ import annotations

from PySide6.QtGui import QColor, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from ltbias_gui.formats.read.reading import ImportRow
from ltbias_gui.gui.theme import colours
from ltbias_gui.gui.widgets.basic import named


class SourceText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        named(self, "The source text")
        self.setReadOnly(True)
        self.setTabChangesFocus(True)

    def show_row(self, row: ImportRow) -> None:
        """Rows of JSON and YAML have no line, so their text is looked for."""
        if row.line:
            block = self.document().findBlockByNumber(row.line - 1)
        else:
            block = self.document().find(row.written or row.entry.text).block()
        if not block.isValid():
            self.setExtraSelections([])
            return
        self.setTextCursor(QTextCursor(block))
        self.centerCursor()
        marked = QTextEdit.ExtraSelection()
        marked.cursor = QTextCursor(block)
        marked.cursor.movePosition(
            QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor
        )
        marked.format.setBackground(QColor(colours().accent_soft))
        marked.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections([marked])
