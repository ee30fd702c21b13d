"""The table of entries, with the line that adds to it and the filters."""

from __future__ import annotations

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.panels.add_line import AddLine, may_be_list
from ltbias_gui.gui.panels.entry_model import Column, EntryModel
from ltbias_gui.gui.panels.filters import Filters
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.basic import Banner, column, on_key, row
from ltbias_gui.gui.widgets.strength import strength
from ltbias_gui.gui.widgets.tables import Index, TableView
from ltbias_gui.library.profiles import editing
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import Entry
from ltbias_gui.text import patterns
from ltbias_gui.text.wording import counted, quoted

_EMPTY = "No entries yet.\n\nType a word above and press Enter, paste a list, or drop a file here."
_WIDTHS = (0, 13, 12, 11, 12, 7)
_WITH_STRENGTH = 80
"""The table's width, in digits, below which the phrase gets that column's room."""


class _Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """An entry's tags stand in the room that its phrase leaves."""
        super().paint(painter, option, index)
        if tags := index.data(Qt.ItemDataRole.AccessibleDescriptionRole):
            metrics = option.fontMetrics
            room = option.rect.adjusted(self.sizeHint(option, index).width() + 8, 0, -12, 0)
            if room.width() >= metrics.horizontalAdvance(tags[:10]):
                text = metrics.elidedText(tags, Qt.TextElideMode.ElideRight, room.width())
                painter.setPen(QColor(colours().muted))
                place = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(room, place, text)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """A plan that arrives while a cell is being edited must not put the old text back."""
        if not (isinstance(editor, QLineEdit) and editor.isModified()):
            super().setEditorData(editor, index)


class EntriesPanel(QWidget):
    focus_changed = Signal()
    """What the inspector should show has changed: the typed text or the selection."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.add_line = AddLine(session)
        self.offer = Banner()
        self.model = EntryModel(session)
        self.filters = Filters(session, self.model)
        self.table = table = TableView("Entries", self.model, _WIDTHS, _EMPTY)
        triggers = QAbstractItemView.EditTrigger
        table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        table.setItemDelegate(_Cells(table))
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.horizontalHeader().setSortIndicatorClearable(True)
        table.setSortingEnabled(True)
        top = row(self.add_line, self.filters.line, grow=self.add_line)
        self.setLayout(column(top, self.offer, self.filters, table, grow=table))

        self.add_line.returnPressed.connect(self.add_typed)
        self.add_line.textChanged.connect(self._make_offer)
        self.add_line.textChanged.connect(self.focus_changed)
        table.selectionModel().selectionChanged.connect(self.focus_changed)
        self.model.modelReset.connect(self.focus_changed)
        for box in (self.add_line, self.filters.line):
            on_key(box, "Down", self._enter_table)
        on_key(table, "Return Enter", self._edit_current)
        session.finishing.connect(self._commit_editor)
        session.edited.connect(self._show_columns)
        session.reviewed.connect(self._show_columns)

    def add_typed(self) -> None:
        session, line = self._session, self.add_line
        if not line.text():
            return
        try:
            entries = line.entries()
        except LtbiasError as error:
            self.offer.fail(str(error))
            return
        before, what = session.entries, quoted(entry.text for entry in entries)
        if session.edit(
            f"Add {what}", lambda profile: editing.listing(profile, entries, **line.asked)
        ):
            if session.entries == before:
                session.noted.emit(f"This profile already has {what}.")
            line.start_anew()
            added = {entry.identity for entry in entries}
            self.reveal({entry.key for entry in session.entries if entry.identity in added})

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
        """The other models that share the list keep them."""
        self._session.set_fields("Not for this model", self.selected(), own=True, enabled=False)

    def copy_selected(self) -> None:
        QApplication.clipboard().setText("\n".join(entry.text for entry in self.selected()))

    def _make_offer(self, text: str) -> None:
        if pattern := patterns.offered(text):
            said = f"This reads like the pattern “{pattern}”, where * stands for a few words."
            self.offer.say(Tone.INFO, said, ("Add the pattern", self.add_typed))
        elif may_be_list(text):
            self.offer.say(Tone.INFO, "Are these several entries?", ("Split them…", self._split))
        else:
            self.offer.clear()

    def _split(self) -> None:
        text = self.add_line.text()
        self.add_line.clear()
        self.add_line.list_pasted.emit(text)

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

    def _show_columns(self) -> None:
        profile, entries, table = self._session.profile, self._session.entries, self.table
        table.empty_text = "No entry matches the filter." if entries else _EMPTY
        width_of = self.fontMetrics().horizontalAdvance
        digit = width_of("0")
        if overview := self._session.overview:
            notes = {"no effect", *(row.note for row in overview.rows.values())}
            table.widths[Column.STATUS] = max(map(width_of, notes)) / digit + 4
        strengths = {"Strength", *map(strength, {entry.bias for entry in entries})}
        table.widths[Column.STRENGTH] = max(map(width_of, strengths)) / digit + 1
        table.setColumnHidden(Column.STRENGTH, self.width() < _WITH_STRENGTH * digit)
        table.setColumnHidden(Column.CHATS, not (profile and profile.chat_counts))
        table.fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_columns()
        super().resizeEvent(event)
