"""The list of profiles, grouped by model."""

from __future__ import annotations

from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem, QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Line, column, named, tip

_KEY = Qt.ItemDataRole.UserRole


class Sidebar(QWidget):
    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__()
        self._session = session
        self._items: dict[str, QTreeWidgetItem] = {}
        self.search = Line("Search profiles", "Search profiles", "By name, model or a listed word.")
        self.search.offer_clearing()
        self.tree = named(QTreeWidget(), "Profiles")
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        triggers = QAbstractItemView.EditTrigger
        self.tree.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self.setLayout(column(self.search, self.tree, *buttons, grow=self.tree))

        # Deferred, since the tree may be in the middle of the rename that changed the list.
        self._refill = QTimer(self, singleShot=True, interval=0)
        self._refill.timeout.connect(self._fill)
        self.search.textChanged.connect(self._fill)
        self.tree.currentItemChanged.connect(self._picked)
        self.tree.itemChanged.connect(self._renamed)
        session.listed.connect(self._refill.start)
        session.switched.connect(self._mark_current)
        self._fill()

    def rename(self) -> None:
        self.search.clear()
        self._fill()
        if item := self._items.get(self._session.current.key):
            self.tree.editItem(item)

    def _fill(self) -> None:
        self._refill.stop()
        wanted = self.search.text().strip().casefold()
        shown = [
            profile
            for profile in self._session.listing.profiles
            if wanted in f"{profile.name}\n{profile.model}".casefold()
            or any(wanted in entry.text.casefold() for entry in profile.entries)
        ]
        self.tree.blockSignals(True)
        self.tree.clear()
        self._items = {}
        bold = self.font()
        bold.setBold(True)
        for _, group in groupby(shown, lambda profile: profile.model.casefold()):
            profiles = list(group)
            heading = QTreeWidgetItem(self.tree, [profiles[0].model or "No model yet"])
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFont(0, bold)
            heading.setToolTip(0, tip(heading.text(0)))
            for profile in profiles:
                item = self._items[profile.key] = QTreeWidgetItem(heading, [profile.name])
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setData(0, _KEY, profile.key)
                item.setToolTip(0, tip(profile.name))
        self.tree.expandAll()
        self.tree.blockSignals(False)
        self._mark_current()

    def _mark_current(self) -> None:
        profile = self._session.profile
        if item := self._items.get(profile.key if profile else ""):
            self.tree.blockSignals(True)
            self.tree.setCurrentItem(item)
            self.tree.blockSignals(False)

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        if item and (key := item.data(0, _KEY)):
            self._session.open(key)

    def _renamed(self, item: QTreeWidgetItem) -> None:
        self._session.open(item.data(0, _KEY))
        name = item.text(0).strip()
        if (
            self._session.set_profile("Rename profile", name=name)
            and self._session.current.name != name
        ):
            self._session.noted.emit(
                f"“{name}” is taken, so it is now “{self._session.current.name}”."
            )
        self._refill.start()
