"""The table of entries, with the line that adds to it and the filters."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QMenu,
    QPushButton,
    QStyledItemDelegate,
    QWidget,
)

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.panels.add_line import AddLine
from ltbias_gui.gui.panels.entry_cells import EntryCells, TokenCells
from ltbias_gui.gui.panels.entry_model import Column, EntryModel, remark
from ltbias_gui.gui.panels.filters import Filters
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, column, next_turn, on_key, row
from ltbias_gui.gui.widgets.strength import strength
from ltbias_gui.gui.widgets.tables import TableView
from ltbias_gui.library.profiles import editing
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import Entry
from ltbias_gui.text.wording import counted, quoted

_EMPTY = "No entries yet.\n\nType a word above and press Enter, paste a list, or drop a file here."
_WIDTHS = (0, 13, 0, 0, 11, 8, 7)
_WITH_ALL_COLUMNS = 105
"""The table's width, in digits, below which Strength and Fiction give their room to the tokens."""


class EntriesPanel(QWidget):
    focus_changed = Signal()
    """What the inspector should show has changed: the typed text or the selection."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.add_line = AddLine(session)
        self.offer, self.pack_update = Banner(), Banner()
        self._declined: set[str] = set()
        self.model = EntryModel(session)
        self.filters = Filters(session, self.model)
        self.table = table = TableView("Entries", self.model, _WIDTHS, _EMPTY)
        triggers = QAbstractItemView.EditTrigger
        table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        table.setItemDelegate(EntryCells(table, self.model))
        tokens = TokenCells(table, lambda place: self.model.planned(self.model.rows[place]))
        table.setItemDelegateForColumn(Column.TOKENS, tokens)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.horizontalHeader().setSortIndicatorClearable(True)
        table.setSortingEnabled(True)
        table.setColumnHidden(Column.STATUS, True)
        table.shares = {Column.PHRASE: 1.15, Column.TOKENS: 1.15, Column.COLLATERAL: 0.8}
        self.sources = QMenu(self)
        """The other ways to add entries."""
        add_from = QPushButton("Add from")
        add_from.setProperty("look", "menu")
        add_from.setMenu(self.sources)
        top = row(self.add_line, add_from, self.filters, grow=self.add_line)
        self.setLayout(column(top, self.offer, self.pack_update, table, grow=table))

        self.add_line.returnPressed.connect(self.add_typed)
        self.add_line.textChanged.connect(self._say_how_read)
        self.add_line.textChanged.connect(self.focus_changed)
        table.selectionModel().selectionChanged.connect(self.focus_changed)
        self.model.modelReset.connect(self.focus_changed)
        for box in (self.add_line, self.filters.line):
            on_key(box, "Down", self._enter_table)
        on_key(table, "Return Enter", self._edit_current)
        session.finishing.connect(self._commit_editor)
        session.edited.connect(self._follow_entries)
        session.reviewed.connect(self._follow_plan)
        session.reviewed.connect(self._offer_pack_update)
        session.counted.connect(self._fit_columns)

    def height_for(self, rows: int) -> int:
        around = self.height() - self.table.viewport().height()
        return around + rows * self.table.verticalHeader().defaultSectionSize()

    def add_typed(self) -> None:
        session, line = self._session, self.add_line
        if not line.text():
            return
        try:
            entries, weighted, _ = line.read()
        except LtbiasError as error:
            self.offer.fail(str(error))
            return
        before, what = session.entries, quoted(entry.text for entry in entries)
        if session.edit(
            f"Add {what}", lambda profile: editing.listing(profile, entries, weighted, **line.asked)
        ):
            if session.entries == before:
                session.noted.emit(f"This profile already has {what}.")
            line.start_anew()
            # Scrolling draws every row anew, which gets a turn of its own.
            next_turn(self, partial(self._reveal_added, entries))

    def _reveal_added(self, entries: list[Entry]) -> None:
        added = {entry.identity for entry in entries}
        self.reveal({entry.key for entry in self._session.entries if entry.identity in added})

    def add_all_typed(self) -> None:
        """Before closing: what was left half-typed goes into the profile that it was typed in."""
        session, line = self._session, self.add_line
        if session.profile is None:
            return
        for key in (*filter(session.find, line.waiting), session.current.key):
            session.open(key)
            if line.text().strip():
                self.add_typed()

    def selected(self) -> list[Entry]:
        return [self.model.rows[number] for number in self.table.selected_rows()]

    def reveal(self, keys: set[str]) -> None:
        if not keys <= {entry.key for entry in self.model.rows}:
            self.filters.clear()
        numbers = [number for number, entry in enumerate(self.model.rows) if entry.key in keys]
        if not numbers:
            return
        chosen = set(numbers)
        starts = (number for number in numbers if number - 1 not in chosen)
        ends = (number for number in numbers if number + 1 not in chosen)
        selection = QItemSelection()
        for start, end in zip(starts, ends, strict=True):
            selection.select(self.model.index(start, 0), self.model.index(end, max(Column)))
        flag, first = QItemSelectionModel.SelectionFlag, self.model.index(numbers[0], 0)
        self.table.selectionModel().setCurrentIndex(first, flag.NoUpdate)
        self.table.selectionModel().select(selection, flag.ClearAndSelect)
        self.table.doItemsLayout()
        self.table.scrollTo(self.model.index(numbers[-1], 0))
        self.table.scrollTo(first)

    def delete_selected(self) -> None:
        if numbers := self.table.selected_rows():
            keys = tuple(entry.key for entry in self.selected())
            self.table.clearSelection()
            self._session.fix(Fix(f"Delete {counted(len(keys), 'entry', 'entries')}", remove=keys))
            self.table.select_row(min(numbers[0], len(self.model.rows) - 1))

    def toggle_selected(self) -> None:
        entries = self.selected()
        on = not all(entry.enabled for entry in entries)
        self._session.set_fields(f"Switch {'on' if on else 'off'}", entries, enabled=on)

    def except_selected(self) -> None:
        """The other profiles that share the list keep them."""
        self._session.set_fields("Not in this profile", self.selected(), own=True, enabled=False)

    def copy_selected(self) -> None:
        QApplication.clipboard().setText("\n".join(entry.text for entry in self.selected()))

    def _say_how_read(self) -> None:
        """What can't be read is said by the inspector, and here only on Enter."""
        try:
            note = self.add_line.read().note if self.add_line.text() else ""
        except LtbiasError:
            note = ""
        if note or self.offer.text():
            self.offer.say(Tone.INFO, note)

    def _offer_pack_update(self) -> None:
        """Once declined, it is left to the Problems tab until the next start."""
        session = self._session
        problems = session.overview.problems if session.overview else ()
        found = next((each for each in problems if each.code == "pack-update"), None)
        if found is None or found.message in self._declined:
            self.pack_update.clear()
            return

        def decline() -> None:
            self._declined.add(found.message)
            self.pack_update.clear()

        take = (found.fix.label, lambda: session.fix(found.fix))
        self.pack_update.say(Tone.INFO, found.message, take, ("Not now", decline))

    def _edit_current(self) -> None:
        index = self.table.currentIndex()
        if index.isValid():
            is_strength = index.column() == Column.STRENGTH
            self.table.edit(index if is_strength else index.siblingAtColumn(Column.PHRASE))

    def _enter_table(self) -> None:
        self.table.setFocus()
        if not self.selected():
            self.table.select_row(0)

    def _commit_editor(self) -> None:
        if editor := self.table.indexWidget(self.table.currentIndex()):
            self.table.commitData(editor)
            self.table.closeEditor(editor, QStyledItemDelegate.EndEditHint.NoHint)

    def _follow_entries(self) -> None:
        entries, table = self._session.entries, self.table
        table.empty_text = "No entry matches the filter." if entries else _EMPTY
        strengths = {"Strength", *map(strength, {entry.bias for entry in entries})}
        table.widths[Column.STRENGTH] = self._digits_for(strengths) + 1
        self._fit_columns()

    def _follow_plan(self) -> None:
        """A column with nothing to show is hidden. While a plan is awaited, they stay."""
        if overview := self._session.overview:
            table, remarks = self.table, set(map(remark, overview.rows.values())) - {""}
            table.widths[Column.STATUS] = self._digits_for(remarks) + 4
            table.setColumnHidden(Column.STATUS, not remarks)
            for each in (Column.TOKENS, Column.COLLATERAL):
                table.setColumnHidden(each, not overview.planned)
        self._fit_columns()

    def _digits_for(self, texts: set[str]) -> float:
        width_of = self.fontMetrics().horizontalAdvance
        return max(map(width_of, texts), default=0) / width_of("0")

    def _fit_columns(self) -> None:
        table, found = self.table, self._session.evidence
        is_narrow = self.width() < _WITH_ALL_COLUMNS * self.fontMetrics().horizontalAdvance("0")
        is_crowded = is_narrow and not table.isColumnHidden(Column.TOKENS)
        table.setColumnHidden(Column.STRENGTH, is_crowded)
        table.setColumnHidden(Column.CHATS, not (found and found.words))
        table.setColumnHidden(Column.FICTION, is_crowded)
        table.fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()
        super().resizeEvent(event)
