"""The list of profiles, grouped by model: which are linked, and whose exports are out of date."""

from __future__ import annotations

import logging
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ltbias_gui.gui.dialogs import export, move
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Line, QuietButton, column, named, tip
from ltbias_gui.gui.widgets.icons import Icon, icon
from ltbias_gui.library.delivery import exporting
from ltbias_gui.profile import Profile, one_line
from ltbias_gui.text.wording import counted, quoted

_KEY = Qt.ItemDataRole.UserRole
_NAME, _LINKED, _TROUBLE = _COLUMNS = range(3)
_REST_MS = 1500
"""Telling which exports are out of date takes a plan for each, so it waits for a pause."""

_log = logging.getLogger(__name__)


class _Row(NamedTuple):
    key: str
    name: str
    model: str
    linked: str
    """These three are sentences, and empty where they don't apply."""
    stale: str
    trouble: str


class Sidebar(QWidget):
    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__()
        self._session = session
        self._rows: list[_Row] = []
        self._items: dict[str, QTreeWidgetItem] = {}
        self.stale: set[str] = set()
        self.search = Line("Search profiles", "Search profiles", "By name, model or a listed word.")
        self.search.offer_clearing()
        self.tree = self._make_tree()
        self.update_all = QuietButton("", self._update_exports)
        self.update_all.set_sign(Icon.REFRESH, Tone.WARNING)
        self.another = QuietButton("Use with another model…", self._another_model, Icon.LINKED)
        self.setLayout(
            column(self.search, self.tree, self.update_all, self.another, *buttons, grow=self.tree)
        )

        # Deferred, since the tree may be in the middle of the rename that changed the list.
        self._refill = QTimer(self, singleShot=True, interval=0)
        self._refill.timeout.connect(self._fill)
        self._worker = Worker(session.library.home, self)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._find_stale)
        self.search.textChanged.connect(self._fill)
        self.tree.currentItemChanged.connect(self._picked)
        self.tree.itemChanged.connect(self._renamed)
        session.listed.connect(self._refill.start)
        session.listed.connect(self._rest.start)
        session.switched.connect(self._refill.start)
        session.closed.connect(self._rest.stop)
        self._rest.start()
        self._fill()

    def rename(self) -> None:
        self.search.clear()
        self._fill()
        if item := self._items.get(self._session.current.key):
            self.tree.editItem(item, _NAME)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._rows:  # icons carry their colours
            self._rows = []
            self._refill.start()
        super().changeEvent(event)

    def _make_tree(self) -> QTreeWidget:
        tree = named(QTreeWidget(), "Profiles")
        tree.setColumnCount(len(_COLUMNS))
        tree.setHeaderHidden(True)
        tree.header().setStretchLastSection(False)
        tree.header().setMinimumSectionSize(0)
        tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        tree.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        tree.setIndentation(12)
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        tree.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        tree.itemDoubleClicked.connect(self._double_clicked)
        return tree

    def _row(self, profile: Profile) -> _Row:
        session, key = self._session, profile.key
        others = quoted(other.name for other in session.listing.linked_with(profile))
        trouble = ""
        if session.listing.find(key) is None:
            trouble = "Its file is missing, can't be read, or is a conflicting copy."
        elif any(conflict.original.key == key for conflict in session.listing.conflicts):
            trouble = "It has a conflicting copy."
        linked = f"Shares its list with {others}." if others else ""
        stale = "Its last export is out of date." if key in self.stale else ""
        return _Row(key, profile.name, profile.model, linked, stale, trouble)

    def _fill(self) -> None:
        self._refill.stop()
        session, wanted = self._session, self.search.text().strip().casefold()
        keys = [profile.key for profile in session.listing.profiles] + list(session.unsaved)
        keys += [session.profile.key] if session.profile else []
        rows = [
            self._row(profile)
            for profile in filter(None, map(session.find, dict.fromkeys(keys)))
            if wanted in f"{profile.name}\n{profile.model}".casefold()
            or any(wanted in entry.text.casefold() for entry in profile.entries)
        ]
        rows.sort(key=lambda row: (row.model.casefold(), row.name.casefold()))
        self.tree.blockSignals(True)
        if rows != self._rows:
            self._rows = rows
            self._build()
        if item := self._items.get(session.profile.key if session.profile else ""):
            self.tree.setCurrentItem(item)
        self.tree.blockSignals(False)
        self.update_all.setText(f"Update {counted(len(self.stale), 'export')}")
        self.update_all.setVisible(bool(self.stale))

    def _build(self) -> None:
        self.tree.clear()
        self._items = {}
        bold = self.font()
        bold.setBold(True)
        for _, group in groupby(self._rows, lambda row: row.model.casefold()):
            rows = list(group)
            heading = QTreeWidgetItem(self.tree, [rows[0].model or "No model yet"])
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFirstColumnSpanned(True)
            heading.setFont(_NAME, bold)
            heading.setToolTip(_NAME, tip(heading.text(_NAME)))
            for row in rows:
                self._items[row.key] = _item(heading, row)
        self.tree.expandAll()

    def _find_stale(self) -> None:
        if any(profile.last_export for profile in self._session.listing.profiles):
            self._worker.run(self._show_stale, _log.warning, exporting.stale_keys)
        else:
            self._show_stale(set())

    def _show_stale(self, keys: set[str]) -> None:
        self._worker.reset()  # gives the vocabularies' memory back
        self.stale = keys
        self._refill.start()

    def _update_exports(self) -> None:
        self._session.finishing.emit()
        export.update_all(self.window(), self._session)

    def _another_model(self) -> None:
        self._session.finishing.emit()
        move.show(self.window(), self._session)

    def _double_clicked(self, item: QTreeWidgetItem) -> None:
        if item.data(_NAME, _KEY):
            self.tree.editItem(item, _NAME)

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        if item and (key := item.data(_NAME, _KEY)):
            self._session.open(key)

    def _renamed(self, item: QTreeWidgetItem) -> None:
        session, key, name = self._session, item.data(_NAME, _KEY), one_line(item.text(_NAME))
        if session.edit("Rename profile", lambda profile: replace(profile, name=name), key):
            renamed = session.find(key)
            if renamed and renamed.name != name:
                session.noted.emit(f"“{name}” is taken, so it is now “{renamed.name}”.")
        self._rows = []
        self._refill.start()


def _item(heading: QTreeWidgetItem, row: _Row) -> QTreeWidgetItem:
    item = QTreeWidgetItem(heading, [row.name])
    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
    item.setData(_NAME, _KEY, row.key)
    if row.linked:
        item.setIcon(_LINKED, icon(Icon.LINKED, Tone.INFO))
    if row.trouble or row.stale:
        item.setIcon(_TROUBLE, icon(Icon.WARNING if row.trouble else Icon.REFRESH, Tone.WARNING))
    about = "\n".join(filter(None, (row.name, row.linked, row.stale, row.trouble)))
    item.setData(_NAME, Qt.ItemDataRole.AccessibleTextRole, about)
    for place in _COLUMNS:
        item.setToolTip(place, tip(about))
    return item
