"""A list of things to tick, by key. Those that start ticked come first."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ltbias_gui.gui.widgets.basic import named


class CheckList(QListWidget):
    def __init__(self, name: str, items: Iterable[tuple[str, str]], on: Collection[str]) -> None:
        super().__init__()
        named(self, name)
        for key, text in sorted(items, key=lambda item: item[0] not in on):
            item = QListWidgetItem(text, self)
            item.setData(Qt.ItemDataRole.UserRole, key)
            item.setCheckState(Qt.CheckState.Checked if key in on else Qt.CheckState.Unchecked)

    @property
    def checked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        on = (item for item in items if item.checkState() == Qt.CheckState.Checked)
        return [item.data(Qt.ItemDataRole.UserRole) for item in on]
