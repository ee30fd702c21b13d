"""The import preview's table: a file's groups and rows, to tick and edit."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import Group, ImportRow, Reading
from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.basic import on_key, tip
from ltbias_gui.gui.widgets.icons import Icon, icon
from ltbias_gui.gui.widgets.strength import strength
from ltbias_gui.gui.widgets.tables import DISPLAY, TOOLTIP, Index, TableModel, TableView
from ltbias_gui.library.lists import importing
from ltbias_gui.library.profiles.editing import retyped, shown_text
from ltbias_gui.profile import Entry, Mode, bias_label, parse_bias

PHRASE, STRENGTH, OUTCOME = range(3)
_Role = Qt.ItemDataRole
_State = Qt.CheckState
_MATCHES = {Mode.EXACT: "exactly this", Mode.IDS: "token ids", Mode.PATTERN: "a pattern"}


@dataclass(eq=False)
class _Pick:
    row: ImportRow
    entry: Entry
    on: bool
    edits: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class _Heading:
    group: Group
    picks: list[_Pick]
    is_open: bool

    @property
    def on(self) -> bool:
        return any(pick.on for pick in self.picks)


class ImportRows(TableModel):
    changed = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__(["Phrase", "Strength", "What happens"])
        self._groups: list[_Heading] = []
        self._outcomes: dict[str, str] = {}

    @property
    def entries(self) -> list[Entry]:
        return [pick.entry for each in self._groups for pick in each.picks if pick.on]

    @property
    def left_out(self) -> int:
        return sum(not pick.on for each in self._groups for pick in each.picks)

    def show_reading(self, reading: Reading) -> None:
        """The user's ticks and edits outlast an answer, wherever the row is still the same."""
        before = {
            (each.group.name, pick.row.place, pick.row.entry.text): pick
            for each in self._groups
            for pick in each.picks
            if pick.edits or pick.on == bool(pick.row.doubt or each.group.doubt)
        }
        self._groups = []
        for group in sorted(reading.groups, key=lambda group: bool(group.doubt)):
            picks = [_Pick(row, row.entry, not (row.doubt or group.doubt)) for row in group.rows]
            for pick in picks if before else ():
                if old := before.get((group.name, pick.row.place, pick.entry.text)):
                    pick.on, pick.edits = old.on, old.edits
                    pick.entry = replace(pick.entry, **old.edits)
            is_open = not group.doubt or len(reading.groups) == 1
            self._groups.append(_Heading(group, picks, is_open))
        self._lay_out()

    def show_outcomes(self, outcomes: dict[str, str]) -> None:
        """By entry key, for the rows that won't simply be added."""
        self._outcomes = outcomes
        if self.rows:
            self.dataChanged.emit(self.index(0, PHRASE), self.index(len(self.rows) - 1, OUTCOME))

    def fold(self, number: int) -> bool:
        """False if that row is no heading."""
        if not isinstance(heading := self.rows[number], _Heading):
            return False
        heading.is_open = not heading.is_open
        self._lay_out()
        return True

    def _lay_out(self) -> None:
        self.beginResetModel()
        rows: list[_Heading | _Pick] = []
        for each in self._groups:
            is_needed = each.group.name or each.group.doubt or len(self._groups) > 1
            rows += [each] if is_needed else []
            rows += each.picks if each.is_open else []
        self.rows = rows
        self.endResetModel()

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() == PHRASE:
            flags |= Qt.ItemFlag.ItemIsUserCheckable
        if index.isValid() and index.column() != OUTCOME and type(self.rows[index.row()]) is _Pick:
            flags |= Qt.ItemFlag.ItemIsEditable
        return flags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        item, column = self.rows[index.row()], index.column()
        is_heading = isinstance(item, _Heading)
        if role in (DISPLAY, TOOLTIP):
            text = (self._heading_cells(item) if is_heading else self._cells(item))[column]
            place = "" if is_heading else f" ({item.row.place})"
            return text if role == DISPLAY else tip(text + place)
        if role == _Role.EditRole:
            return shown_text(item.entry) if column == PHRASE else bias_label(item.entry.bias)
        if role == _Role.CheckStateRole and column == PHRASE:
            return _State.Checked if item.on else _State.Unchecked
        if role == _Role.ForegroundRole and (column == OUTCOME or not (is_heading or item.on)):
            return QColor(colours().muted)
        if role == _Role.DecorationRole and column == PHRASE and type(self.rows[0]) is _Heading:
            if not is_heading:
                return QColor(Qt.GlobalColor.transparent)  # indents it
            return icon(Icon.OPEN if item.is_open else Icon.CLOSED, Tone.MUTED)
        if role == _Role.FontRole and is_heading and column == PHRASE:
            font = QFont()
            font.setBold(True)
            return font
        return None

    def _heading_cells(self, heading: _Heading) -> tuple[str, str, str]:
        ticked, doubt = sum(pick.on for pick in heading.picks), heading.group.doubt
        count = f"{ticked:,} of {len(heading.picks):,}"
        why = f"left out: {doubt}" if doubt and not ticked else ""
        return heading.group.name or "Without a heading", count, why

    def _cells(self, pick: _Pick) -> tuple[str, str, str]:
        entry, row = pick.entry, pick.row
        outcome = self._outcomes.get(entry.key, "new" if entry.enabled else "new, switched off")
        if not pick.on:
            outcome = f"left out: {row.doubt}" if row.doubt else "left out"
        written = row.written[1:-1] if re.fullmatch('"[^"]*"', row.written) else row.written
        details = (_MATCHES.get(entry.mode), written and f"from “{written}”")
        said = ", ".join(filter(None, (outcome, *details)))
        return shown_text(entry), strength(entry.bias) if entry.enabled else "off", said

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        item = self.rows[index.row()]
        if role == _Role.CheckStateRole and isinstance(item, _Heading):
            wanted = [] if item.on else importing.rows_of(item.group)
            keys = {row.entry.key for row in wanted}
            for pick in item.picks:
                pick.on = pick.entry.key in keys
        elif role == _Role.CheckStateRole:
            item.on = not item.on
        elif value != self.data(index, _Role.EditRole):
            try:
                is_text = index.column() == PHRASE
                edits = retyped(item.entry, value) if is_text else _strength(value)
                item.entry = replace(item.entry, **edits)
            except LtbiasError as error:
                self.refused.emit(str(error))
                return False
            item.edits, item.on = item.edits | edits, True
        self.changed.emit()
        return True


class ImportTable(TableView):
    """A click on a heading, other than on its tick box, folds its group. So does Ctrl+Right."""

    def __init__(self, rows: ImportRows) -> None:
        super().__init__("What was understood", rows, (0, 15, 0), "Nothing to import.")
        self._rows = rows
        on_key(self, "Ctrl+Left Ctrl+Right", lambda: self._fold(self.currentIndex().row()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if point.x() > 1.5 * self.iconSize().width():
            self._fold(self.rowAt(point.y()))

    def _fold(self, number: int) -> None:
        place = self.verticalScrollBar().value()
        if number >= 0 and self._rows.fold(number):
            self.select_row(number)
            self.verticalScrollBar().setValue(place)


def _strength(text: str) -> dict[str, Any]:
    return {"bias": parse_bias(text), "enabled": True}
