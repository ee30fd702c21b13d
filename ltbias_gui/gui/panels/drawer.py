"""The tabs below the list. They stay folded away until one is clicked."""

from __future__ import annotations

from enum import Enum
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ltbias_gui.gui.widgets.basic import button, column, row

_W = TypeVar("_W", bound=QWidget)
_LEAST_LINES = 7
_ANY_HEIGHT = 2**24 - 1
"""What Qt takes for no limit."""


class Panel(Enum):
    """The tabs, by their titles."""

    ENTRY = "Entry"
    """Only in a narrow window, which has no room for it beside the list."""
    CAUGHT = "Replies"
    TRIAL = "Try on text"
    CHATS = "My chats"
    PROBLEMS = "Problems"


class Drawer(QWidget):
    opened = Signal()
    """It was folded until now."""

    def __init__(self, status: QWidget) -> None:
        super().__init__()
        self.current: Panel | None = None
        self._pages_by_tab: dict[Panel, QWidget] = {}
        self.tabs = {panel: button(panel.value, partial(self._toggle, panel)) for panel in Panel}
        for tab in self.tabs.values():
            tab.setCheckable(True)
            tab.setProperty("look", "tab")
            tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._bar = row(*self.tabs.values(), status, grow=status)
        self._bar.setSpacing(0)
        self._pages = QStackedWidget()
        self._pages.setMinimumSize(1, self.fontMetrics().height() * _LEAST_LINES)
        layout = column(self._bar, self._pages, grow=self._pages)
        layout.setSpacing(4)
        self.setLayout(layout)
        self.open(None)

    def add(self, panel: Panel, page: _W) -> _W:
        self._pages_by_tab[panel] = page
        self._pages.addWidget(page)
        return page

    def open(self, panel: Panel | None) -> None:
        """None folds it away."""
        was_folded, self.current = self.current is None, panel
        for each, tab in self.tabs.items():
            tab.setChecked(each is panel)
        if panel in self._pages_by_tab:
            self._pages.setCurrentWidget(self._pages_by_tab[panel])
        self._pages.setVisible(panel is not None)
        self.setMaximumHeight(_ANY_HEIGHT if panel else self.fontMetrics().height() * 2)
        if panel and was_folded:
            self.opened.emit()

    def _toggle(self, panel: Panel) -> None:
        self.open(None if panel is self.current else panel)
