"""How the entries' cells are drawn beyond their text: tags, tokens, and a bar for a count."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ltbias_gui.gui.panels.entry_model import COLUMNS, Column, EntryModel
from ltbias_gui.gui.theme import colours
from ltbias_gui.gui.widgets.tables import RIGHT, Index
from ltbias_gui.plan.views import Row
from ltbias_gui.profile import Entry

_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_PADDING, _GAP, _RADIUS, _MARGIN = 2, 2, 3, 3


class TokenCells(QStyledItemDelegate):
    """For a column of tokens. The cell's text is left to tooltips and screen readers."""

    def __init__(self, table: QTableView, row_at: Callable[[int], Row | None]) -> None:
        super().__init__(table)
        self._table, self._row_at = table, row_at

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        _draw_selection(painter, option, self._table, index)
        if row := self._row_at(index.row()):
            painter.save()
            _draw_tokens(painter, option.rect.adjusted(3, 3, -6, -3), row)
            painter.restore()


class EntryCells(QStyledItemDelegate):
    def __init__(self, table: QTableView, model: EntryModel) -> None:
        super().__init__(table)
        self._table, self._model = table, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Qt asks the model seven questions for a cell, so it draws only those with a tick box
        or the focus."""
        entry, column = self._model.rows[index.row()], COLUMNS[index.column()]
        if column is Column.PHRASE or index == self._table.currentIndex():
            super().paint(painter, option, index)
        else:
            _draw_selection(painter, option, self._table, index)
            self._draw_text(painter, option.rect.adjusted(_MARGIN, 0, -_MARGIN, 0), entry, column)
        if column is Column.PHRASE and (tags := ", ".join(self._model.labels(entry))):
            taken = self.sizeHint(option, index).width()
            _draw_tags(painter, option.rect.adjusted(taken + 8, 0, -12, 0), tags)
        elif column is Column.CHATS and (share := self._model.share_of_uses(entry)):
            _draw_bar(painter, option.rect.adjusted(3, 8, -6, -8), share)

    def _draw_text(self, painter: QPainter, room: QRect, entry: Entry, column: Column) -> None:
        model = self._model
        if not (text := model.cell_text(entry, column)):
            return
        if sign := model.cell_icon(entry, column):
            width = self._table.iconSize().width()
            sign.paint(painter, QRect(room.left(), room.top(), width, room.height()))
            room.setLeft(room.left() + width + 2 * _MARGIN)
        painter.setPen(QColor(colours().strong(model.cell_tone(entry, column))))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, RIGHT if column in model.numeric else _MIDDLE, text)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """A plan that arrives while a cell is being edited must leave its text, and what is
        selected in it, alone."""
        text = index.data(Qt.ItemDataRole.EditRole)
        if not (isinstance(editor, QLineEdit) and (editor.isModified() or editor.text() == text)):
            super().setEditorData(editor, index)


def _draw_selection(
    painter: QPainter, option: QStyleOptionViewItem, table: QTableView, index: Index
) -> None:
    """`option.state` would tell too, but loading its kind slows the start."""
    if table.selectionModel().isSelected(index):
        painter.fillRect(option.rect, option.palette.highlight())


def _draw_tags(painter: QPainter, room: QRect, tags: str) -> None:
    metrics = painter.fontMetrics()
    if room.width() >= metrics.horizontalAdvance(tags[:10]):
        painter.setPen(QColor(colours().muted))
        text = metrics.elidedText(tags, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignRight | _MIDDLE, text)


def _draw_tokens(painter: QPainter, room: QRect, row: Row) -> None:
    """Where they don't all fit, the first biased one is still among those drawn."""
    c, width_of = colours(), painter.fontMetrics().horizontalAdvance
    widths = [width_of(piece) + 2 * _PADDING + _GAP for piece in row.pieces]
    dots, first, wanted = width_of("…") + _GAP, 0, min(row.biased, default=0)
    while first < wanted and sum(widths[first : wanted + 1]) + 2 * dots > room.width():
        first += 1
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(room)
    painter.setPen(QColor(c.muted))
    if first:
        painter.drawText(room, _MIDDLE, "…")
        room = room.adjusted(dots, 0, 0, 0)
    for place in range(first, len(widths)):
        needed = widths[place] + (dots if place + 1 < len(widths) else 0)
        if needed > room.width() and place > first:
            painter.setPen(QColor(c.muted))
            painter.drawText(room, _MIDDLE, "…")
            return
        chip = QRect(room.left(), room.top(), widths[place] - _GAP, room.height())
        ground, ink = (c.accent, c.on_accent) if place in row.biased else (c.window, c.muted)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ground))
        painter.drawRoundedRect(chip, _RADIUS, _RADIUS)
        painter.setPen(QColor(ink))
        painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, row.pieces[place])
        room = room.adjusted(widths[place], 0, 0, 0)


def _draw_bar(painter: QPainter, room: QRect, share: float) -> None:
    """To the left of the number."""
    longest = room.width() - painter.fontMetrics().horizontalAdvance("0,000")
    if longest > 0:
        room.setWidth(max(2, round(longest * share)))
        painter.fillRect(room, QColor(colours().accent))
