"""Tables: the common look, and a read-only one that takes any number of rows at no cost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from ltbias_gui.gui.theme import colours
from ltbias_gui.gui.widgets.basic import tip

_T = TypeVar("_T")
Index = QModelIndex | QPersistentModelIndex
_LEAST_SHARE = 17
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
DISPLAY, TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


class TableModel(QAbstractTableModel):
    numeric: tuple[int, ...] = ()
    """The columns whose headings stand at the right."""

    def __init__(self, headings: Sequence[str], tips: Sequence[str] = ()) -> None:
        super().__init__()
        self._headings = headings
        self._tips = tips
        self.rows: Sequence[Any] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole and section in self.numeric:
            return RIGHT
        if role in (DISPLAY, TOOLTIP) and orientation == Qt.Orientation.Horizontal:
            if role == DISPLAY:
                return self._headings[section]
            return tip(self._tips[section]) if self._tips else None
        return None


class TableView(QTableView):
    """`widths` are in characters; 0 shares out the rest. The user can drag them all."""

    def __init__(self, name: str, model: TableModel, widths: Sequence[float], empty: str) -> None:
        super().__init__()
        self.empty_text = empty
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # A header that follows the selection asks every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(model, header))
        self.setIconSize(QSize(1, 1) * self.fontMetrics().height())
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.widths = list(widths)
        self.shares: dict[int, float] = {}
        """For columns that get more or less of the rest than the others."""
        self._dragged = False
        header.setStretchLastSection(True)
        header.sectionResized.connect(self._resized)

    def fit_columns(self) -> None:
        """Where the room is short, the columns with a width give way to those that share."""
        if self._dragged:
            return
        digit = self.fontMetrics().horizontalAdvance("0")
        shown = {n: width for n, width in enumerate(self.widths) if not self.isColumnHidden(n)}
        fixed = {n: width * digit + 10 for n, width in shown.items() if width}
        # The header is as wide as the viewport, which PySide is slow to hand out the first time.
        room, wanted = self.horizontalHeader().width(), sum(fixed.values())
        shares = {n: self.shares.get(n, 1) for n in shown if n not in fixed}
        sharing, least = sum(shares.values()), digit * _LEAST_SHARE
        scale = max(0.6, min(1, (room - sharing * least) / max(1, wanted)))
        share = max(least // 2, (room - wanted * scale) / (sharing or 1))
        for number in shown:
            width = fixed[number] * scale if number in fixed else share * shares[number]
            self.setColumnWidth(number, int(width))

    def _resized(self) -> None:
        """Once the user has dragged a column, the widths are theirs."""
        if self.horizontalHeader().cursor().shape() == Qt.CursorShape.SplitHCursor:
            self._dragged = True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def select_row(self, number: int) -> None:
        """Qt's own selectRow obeys Ctrl and Shift, which are still down after a shortcut."""
        flag = QItemSelectionModel.SelectionFlag
        index = self.model().index(number, 0)
        self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)

    def selected_rows(self) -> list[int]:
        spans = ((span.top(), span.bottom()) for span in self.selectionModel().selection().toList())
        return sorted({number for top, bottom in spans for number in range(top, bottom + 1)})

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                area = self.viewport().rect().adjusted(24, 8, -24, -8)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area, flags, self.empty_text)


class _CellsModel(TableModel):
    cells: Callable[[Any], Sequence[str]]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP):
            return None
        text = self.cells(self.rows[index.row()])[index.column()]
        return text if role == DISPLAY else tip(text)


class Table(TableView, Generic[_T]):
    def __init__(
        self,
        name: str,
        columns: dict[str, int],
        cells: Callable[[_T], Sequence[str]],
        empty: str = "",
        tips: Sequence[str] = (),
    ) -> None:
        self._model = _CellsModel(list(columns), tips)
        self._model.cells = cells
        super().__init__(name, self._model, list(columns.values()), empty)

    @property
    def rows(self) -> Sequence[_T]:
        return self._model.rows

    def show_rows(self, rows: Sequence[_T]) -> None:
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()

    def selected(self) -> list[_T]:
        return [self.rows[number] for number in self.selected_rows()]

    def on_selection(self, changed: Callable[[], object]) -> None:
        self.selectionModel().selectionChanged.connect(lambda: changed())
        self._model.modelReset.connect(lambda: changed())
