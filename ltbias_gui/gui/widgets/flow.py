"""A row that wraps where the window is narrow."""

from __future__ import annotations

from collections.abc import Iterator

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

_Line = list[tuple[QLayoutItem, QSize]]


class Flow(QLayout):
    """Widgets with an expanding size policy share what is left of their line."""

    def __init__(self, *widgets: QWidget, spacing: int = 8) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._measured: _Line | None = None
        self._heights: dict[int, int] = {}
        """By width. Qt asks dozens of times for one change."""
        self._gap = spacing
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self._measured, self._heights = None, {}
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def isEmpty(self) -> bool:
        return not self._shown()

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def invalidate(self) -> None:
        self._measured, self._heights = None, {}
        super().invalidate()

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            heights = [_height(line) + self._gap for line in self._lines(width)]
            self._heights[width] = max(0, sum(heights) - self._gap)
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(self._width(self._shown()), _height(self._shown()))

    def minimumSize(self) -> QSize:
        widths = (item.minimumSize().width() for item, _ in self._shown())
        return QSize(max(widths, default=0), _height(self._shown()))

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        top = area.top()
        for line in self._lines(area.width()):
            growing = [i for i, _ in line if i.expandingDirections() & Qt.Orientation.Horizontal]
            extra = max(0, area.width() - self._width(line)) // max(1, len(growing))
            left, height = area.left(), _height(line)
            for item, size in line:
                width = min(area.width(), size.width() + (extra if item in growing else 0))
                item.setGeometry(
                    QRect(left, top + (height - size.height()) // 2, width, size.height())
                )
                left += width + self._gap
            top += height + self._gap

    def _shown(self) -> _Line:
        if self._measured is None:
            self._measured = [(item, item.sizeHint()) for item in self._items if not item.isEmpty()]
        return self._measured

    def _width(self, line: _Line) -> int:
        return max(0, sum(size.width() + self._gap for _, size in line) - self._gap)

    def _lines(self, width: int) -> Iterator[_Line]:
        line: _Line = []
        left = 0
        for item, size in self._shown():
            if line and left + size.width() > width:
                yield line
                line, left = [], 0
            line.append((item, size))
            left += size.width() + self._gap
        if line:
            yield line


def _height(line: _Line) -> int:
    return max((size.height() for _, size in line), default=0)
