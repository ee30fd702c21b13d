"""The open profile's entries as table rows, sorted and filtered."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import colours
from ltbias_gui.gui.widgets.basic import tip
from ltbias_gui.gui.widgets.pickers import COLLATERAL_TIP
from ltbias_gui.gui.widgets.tables import DISPLAY, ROOT, TOOLTIP, Index, TableModel
from ltbias_gui.library.editing import retyped, shown_text
from ltbias_gui.plan.views import NOTABLE_RATE, Row
from ltbias_gui.profile import Entry, Mode, bias_label, bias_meaning, parse_bias
from ltbias_gui.text.wording import rate_text

PHRASE, BIAS, HITS, COLLATERAL, CHATS, TAGS = range(6)
_HEADINGS = ("Phrase", "Bias", "Hits", "Collateral", "In chats", "Tags")
_TIPS = (
    "Untick an entry to switch it off. Double-click to edit.",
    "Below 0 makes it rarer, above 0 commoner. “ban” is −100.",
    "The tokens that get the bias (␣ is a space), or in quotes the text that the server bans.",
    COLLATERAL_TIP,
    "How often it occurs in the chats that you searched for clichés.",
    "Your tags, and the included profile that an entry comes from.",
)
_ROLE = Qt.ItemDataRole
_EDIT, _CHECK = _ROLE.EditRole.value, _ROLE.CheckStateRole.value
_COLOUR = _ROLE.ForegroundRole.value
_ANSWERED = frozenset({DISPLAY, TOOLTIP, _EDIT, _CHECK, _COLOUR})
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _PLAIN | Qt.ItemFlag.ItemIsEditable
_FLAGS = {PHRASE: _EDITABLE | Qt.ItemFlag.ItemIsUserCheckable, BIAS: _EDITABLE}
_UNPLANNED = Row("", "", 0.0, 1.0)
_MOST_REMOVALS = 50


class EntryModel(TableModel):
    rows: list[Entry]

    def __init__(self, session: Session) -> None:
        super().__init__(_HEADINGS, _TIPS)
        self.rows = []
        self._session = session
        self._filter = ""
        self._order: tuple[int, bool] | None = None
        session.switched.connect(self._reset)
        session.edited.connect(self._follow)
        session.reviewed.connect(self._follow)

    def set_filter(self, text: str) -> None:
        self._filter = text.strip().casefold()
        self._follow()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order == Qt.SortOrder.DescendingOrder) if column >= 0 else None
        self._follow()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS.get(index.column(), _PLAIN) if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in _ANSWERED:
            return None
        entry, column = self.rows[index.row()], index.column()
        if role == DISPLAY:
            return self._text(entry, column)
        if role == _CHECK:
            checked = Qt.CheckState.Checked if entry.enabled else Qt.CheckState.Unchecked
            return checked if column == PHRASE else None
        if role == _COLOUR:
            return self._colour(entry, column)
        if role == _EDIT:
            return shown_text(entry) if column == PHRASE else f"{entry.bias:g}"
        return tip(self._explanation(entry, column))

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        entry, session = self.rows[index.row()], self._session
        if role == _CHECK:
            on = Qt.CheckState(value) == Qt.CheckState.Checked
            return session.set_fields(f"Switch {'on' if on else 'off'}", [entry], enabled=on)
        if value == self.data(index, _EDIT):
            return True
        try:
            fields = (
                retyped(entry, value) if index.column() == PHRASE else {"bias": parse_bias(value)}
            )
        except LtbiasError as error:
            session.refused.emit(str(error))
            return False
        return session.set_fields("Edit entry", [entry], **fields)

    def _planned(self, entry: Entry) -> Row:
        overview = self._session.overview
        return overview.rows.get(entry.key, _UNPLANNED) if overview else _UNPLANNED

    def _chat_hits(self, entry: Entry) -> int:
        overview = self._session.overview
        return overview.chat_hits.get(entry.key, -1) if overview else -1

    def _text(self, entry: Entry, column: int) -> str:
        if column == PHRASE:
            return (
                f"containing {shown_text(entry)}"
                if entry.mode is Mode.CONTAINING
                else shown_text(entry)
            )
        if column == BIAS:
            return bias_label(entry.bias)
        if column == HITS:
            return self._planned(entry).hits if entry.enabled else "off"
        if column == COLLATERAL:
            row = self._planned(entry)
            return row.collateral
        if column == CHATS:
            return f"{hits:,}" if (hits := self._chat_hits(entry)) >= 0 else ""
        source = self._session.inherited.sources.get(entry.key)
        return ", ".join(((f"from {source}",) if source else ()) + entry.tags)

    def _colour(self, entry: Entry, column: int) -> QColor | None:
        row = self._planned(entry)
        if not entry.enabled or column == TAGS or (column == COLLATERAL and not row.rate):
            return QColor(colours().muted)
        if (column == COLLATERAL and row.rate >= NOTABLE_RATE) or (
            column == HITS and not row.landed
        ):
            return QColor(colours().warning)
        return None

    def _explanation(self, entry: Entry, column: int) -> str:
        text, row = self._text(entry, column), self._planned(entry)
        if column == BIAS:
            return bias_meaning(entry.bias)
        if column == COLLATERAL and row.rate:
            return f"{row.collateral}\n{rate_text(row.rate)} in 10,000 words"
        return f"{text}\n{entry.note}".strip() if column == PHRASE else text

    def _wanted(self) -> list[Entry]:
        entries = list(self._session.entries)
        if wanted := self._filter:
            entries = [
                entry
                for entry in entries
                if wanted in f"{entry.text}\n{entry.note}\n{self._text(entry, TAGS)}".casefold()
            ]
        if self._order:
            column, descending = self._order
            keys: dict[int, Callable[[Entry], Any]] = {
                PHRASE: lambda entry: entry.text.strip().casefold(),
                BIAS: lambda entry: entry.bias,
                HITS: lambda entry: self._planned(entry).landed,
                COLLATERAL: lambda entry: -self._planned(entry).rate,
                CHATS: self._chat_hits,
                TAGS: lambda entry: self._text(entry, TAGS).casefold(),
            }
            entries.sort(key=keys[column], reverse=descending)
        return entries

    def _reset(self) -> None:
        self.beginResetModel()
        self.rows = self._wanted()
        self.endResetModel()

    def _follow(self) -> None:
        """Change only the rows that differ, so that the selection and an open editor survive."""
        wanted = self._wanted()
        places = {entry.key: place for place, entry in enumerate(wanted)}
        runs = groupby(range(len(self.rows)), lambda place: self.rows[place].key not in places)
        removals = [list(run) for gone, run in runs if gone]
        if len(removals) > _MOST_REMOVALS:
            self._reset()
            return
        for run in reversed(removals):
            self.beginRemoveRows(ROOT, run[0], run[-1])
            del self.rows[run[0] : run[-1] + 1]
            self.endRemoveRows()
        if len(wanted) > len(self.rows):
            present = {entry.key for entry in self.rows}
            self.beginInsertRows(ROOT, len(self.rows), len(wanted) - 1)
            self.rows += [entry for entry in wanted if entry.key not in present]
            self.endInsertRows()
        if [entry.key for entry in self.rows] != list(places):
            self.layoutAboutToBeChanged.emit()
            old = self.persistentIndexList()
            new = [self.index(places[self.rows[index.row()].key], index.column()) for index in old]
            self.rows = wanted
            self.changePersistentIndexList(old, new)
            self.layoutChanged.emit()
        self.rows = wanted
        if wanted:
            self.dataChanged.emit(self.index(0, 0), self.index(len(wanted) - 1, TAGS))
