"""The table of entries, with the line that adds to it and the filter."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QLineEdit,
    QWidget,
)

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.panels.entry_model import BIAS, CHATS, PHRASE, TAGS, EntryModel
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Line, column, on_key, row
from ltbias_gui.gui.widgets.tables import TableView
from ltbias_gui.library import editing
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import Entry
from ltbias_gui.text.wording import counted, quoted

_EMPTY = "No entries yet.\n\nType a word above and press Enter, paste a list, or drop a file here."


class AddLine(Line):
    list_pasted = Signal(str)

    def __init__(self) -> None:
        super().__init__(
            "Add a word or phrase",
            "Add a word or phrase…",
            "Press Enter to add. A pattern such as (eye|eyes) (glint|gleam) adds every "
            "combination. You can also paste a whole list here.",
        )
        self.textEdited.connect(self._catch_list)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pasted = (
            QApplication.clipboard().text() if event.matches(QKeySequence.StandardKey.Paste) else ""
        )
        if len(pasted.strip().splitlines()) > 1 or len(pasted) > self.maxLength():
            self.list_pasted.emit(pasted)
        else:
            super().keyPressEvent(event)

    def _catch_list(self, text: str) -> None:
        """For a paste from the context menu, or a drop."""
        if "\n" in text.strip():
            self.clear()
            self.list_pasted.emit(text)


class EntriesPanel(QWidget):
    focus_changed = Signal()
    """What the inspector should show has changed: the typed text or the selection."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.template = Entry("…", inflect=True)
        """The bias, mode and so on that typed entries get."""
        self.add_line = AddLine()
        self.filter = Line("Filter entries", "Filter", "By text, tag or note.")
        self.filter.offer_clearing()
        self.filter.setMaximumWidth(170)
        self.model = EntryModel(session)
        self.table = table = TableView("Entries", self.model, (0, 6, 0, 0, 8, 14), _EMPTY)
        triggers = QAbstractItemView.EditTrigger
        table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.horizontalHeader().setSortIndicatorClearable(True)
        table.setSortingEnabled(True)
        self.setLayout(
            column(row(self.add_line, self.filter, grow=self.add_line), table, grow=table)
        )

        self.add_line.returnPressed.connect(self.add_typed)
        self.add_line.textChanged.connect(self.focus_changed)
        self.filter.textChanged.connect(self._filter)
        table.selectionModel().selectionChanged.connect(self.focus_changed)
        on_key(self.add_line, "Escape", self.add_line.clear)
        for box in (self.add_line, self.filter):
            on_key(box, "Down", self._enter_table)
        on_key(table, "Return Enter", self._edit_current)
        session.finishing.connect(self._commit_editor)
        session.edited.connect(self._show_columns)

    def typed(self) -> list[Entry]:
        """Raises if the add line's text can't be an entry."""
        like, profile = self.template, self._session.current
        vocabulary = self._session.library.target(profile).vocabulary or ""
        entries = editing.typed_entries(
            self.add_line.text(), like.bias, like.mode, inflect=like.inflect, vocabulary=vocabulary
        )
        return [
            replace(e, tags=like.tags, note=like.note, overrides=like.overrides) for e in entries
        ]

    def add_typed(self) -> None:
        session = self._session
        if not self.add_line.text():
            return
        try:
            entries = self.typed()
        except LtbiasError as error:
            session.refused.emit(str(error))
            return
        before = session.current
        what = quoted([entries[0].text]) if len(entries) == 1 else counted(len(entries), "phrase")
        if session.edit(f"Add {what}", lambda profile: editing.adding(profile, entries)):
            if session.current is before:
                session.noted.emit(f"This profile already has {what}.")
            self.template = replace(self.template, note="", overrides=())
            added = {entry.identity for entry in entries}
            self.reveal({entry.key for entry in session.current.entries if entry.identity in added})

    def selected(self) -> list[Entry]:
        return [self.model.rows[number] for number in self.table.selected_rows()]

    def reveal(self, keys: set[str]) -> None:
        self.add_line.clear()
        if not keys <= {entry.key for entry in self.model.rows}:
            self.filter.clear()
        numbers = [number for number, entry in enumerate(self.model.rows) if entry.key in keys]
        if not numbers:
            return
        chosen = set(numbers)
        starts = (number for number in numbers if number - 1 not in chosen)
        ends = (number for number in numbers if number + 1 not in chosen)
        selection = QItemSelection()
        for start, end in zip(starts, ends, strict=True):
            selection.select(self.model.index(start, 0), self.model.index(end, TAGS))
        flag, first = QItemSelectionModel.SelectionFlag, self.model.index(numbers[0], PHRASE)
        self.table.selectionModel().setCurrentIndex(first, flag.NoUpdate)
        self.table.selectionModel().select(selection, flag.ClearAndSelect)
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

    def copy_selected(self) -> None:
        QApplication.clipboard().setText("\n".join(entry.text for entry in self.selected()))

    def _edit_current(self) -> None:
        index = self.table.currentIndex()
        if index.isValid():
            self.table.edit(index if index.column() == BIAS else index.siblingAtColumn(PHRASE))

    def _enter_table(self) -> None:
        self.table.setFocus()
        if not self.selected():
            self.table.select_row(0)

    def _filter(self, text: str) -> None:
        self.table.empty_text = f"No entry matches “{text}”." if text.strip() else _EMPTY
        self.model.set_filter(text)

    def _commit_editor(self) -> None:
        """A cell's editor commits when it loses the focus."""
        if any(editor.hasFocus() for editor in self.table.findChildren(QLineEdit)):
            self.table.setFocus()

    def _show_columns(self) -> None:
        session = self._session
        self.table.setColumnHidden(CHATS, not (session.profile and session.profile.chat_counts))
        tagged = session.inherited.entries or any(entry.tags for entry in session.entries)
        self.table.setColumnHidden(TAGS, not tagged)
