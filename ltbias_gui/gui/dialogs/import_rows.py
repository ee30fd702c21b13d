"""The import preview's table: a file's groups and rows, to tick and edit."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import ImportRow
from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.basic import on_key, tip
from ltbias_gui.gui.widgets.icons import Icon, icon
from ltbias_gui.gui.widgets.strength import strength
from ltbias_gui.gui.widgets.tables import DISPLAY, TOOLTIP, Index, TableModel, TableView
from ltbias_gui.library.lists.import_preview import ShownGroup
from ltbias_gui.library.lists.import_updates import RowState, RowUpdate
from ltbias_gui.profile import Entry, Mode, bias_label, parse_bias
from ltbias_gui.text.typed import retyped, shown_text

PHRASE, STRENGTH, OUTCOME = range(3)
_Role = Qt.ItemDataRole
_State = Qt.CheckState
_MATCHES = {Mode.EXACT: "exactly this", Mode.IDS: "token ids", Mode.PATTERN: "a pattern"}


@dataclass(eq=False, slots=True)
class Pick:
    row: ImportRow
    entry: Entry
    on: bool
    is_touched: bool = False
    edits: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class _Heading:
    group: ShownGroup
    picks: list[Pick]
    is_open: bool

    @property
    def on(self) -> bool:
        return any(pick.on for pick in self.picks)


class ImportRows(TableModel):
    changed = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__(["Phrase", "Strength", "What happens"])
        self.picks: list[Pick] = []
        self._groups: list[_Heading] = []
        self._updates: dict[str, RowUpdate] = {}
        self._taken: Collection[str] = ()
        self._common: Collection[str] = ()

    def show_groups(self, groups: Iterable[ShownGroup]) -> None:
        """The user's ticks and edits outlast an answer, wherever the row is still the same."""
        before = {(p.row.place, p.row.entry.text): p for p in self.picks if p.is_touched}
        self._groups = []
        for group in groups:
            picks = [Pick(row, row.entry, group.is_ticked and not row.doubt) for row in group.rows]
            for pick in picks if before else ():
                if old := before.get((pick.row.place, pick.entry.text)):
                    pick.on, pick.edits, pick.is_touched = old.on, old.edits, True
                    pick.entry = replace(pick.entry, **old.edits)
            self._groups.append(_Heading(group, picks, group.is_open))
        self.picks = [pick for each in self._groups for pick in each.picks]
        self._lay_out()

    def show_outcomes(
        self, updates: Iterable[RowUpdate], taken: Collection[str], common: Collection[str]
    ) -> None:
        """`taken` and `common` hold the keys of the rows that take effect, and are everyday."""
        self._updates = {update.entry.key: update for update in updates}
        self._taken, self._common = taken, common
        if self.rows:
            self.dataChanged.emit(self.index(0, PHRASE), self.index(len(self.rows) - 1, OUTCOME))

    def untick(self, keys: Collection[str]) -> None:
        self._tick(self.picks, lambda pick: pick.on and pick.entry.key not in keys)

    def _tick(self, picks: Iterable[Pick], is_on: Callable[[Pick], bool]) -> None:
        for pick in picks:
            if (on := is_on(pick)) != pick.on:
                pick.on, pick.is_touched = on, True
        self.changed.emit()

    def fold(self, number: int) -> bool:
        """False if that row is no heading."""
        if not isinstance(heading := self.rows[number], _Heading):
            return False
        heading.is_open = not heading.is_open
        self._lay_out()
        return True

    def source_row(self, number: int) -> ImportRow:
        item = self.rows[number]
        pick: Pick = item.picks[0] if isinstance(item, _Heading) else item
        return pick.row

    def _lay_out(self) -> None:
        self.beginResetModel()
        rows: list[_Heading | Pick] = []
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
        if index.isValid() and index.column() != OUTCOME and type(self.rows[index.row()]) is Pick:
            update = self._updates.get(self.rows[index.row()].entry.key)
            flags |= (
                Qt.ItemFlag.NoItemFlags if update and update.mine else Qt.ItemFlag.ItemIsEditable
            )
        return flags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        item, column = self.rows[index.row()], index.column()
        is_heading = isinstance(item, _Heading)
        if role in (DISPLAY, TOOLTIP):
            text = (self._heading_cells(item) if is_heading else self._cells(item))[column]
            place = "" if is_heading or not item.row.place else f" ({item.row.place})"
            return text if role == DISPLAY else tip(text + place)
        if role == _Role.EditRole:
            return shown_text(item.entry) if column == PHRASE else bias_label(item.entry.bias)
        if role == _Role.CheckStateRole and column == PHRASE:
            return _State.Checked if item.on else _State.Unchecked
        if role == _Role.ForegroundRole and (column == OUTCOME or not (is_heading or item.on)):
            is_common = not is_heading and item.entry.key in self._common
            return QColor(colours().warning if is_common else colours().muted)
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
        return heading.group.name or "Without a heading", count, "" if ticked else doubt

    def _cells(self, pick: Pick) -> tuple[str, str, str]:
        entry, written = pick.entry, pick.row.written
        details = (
            self._outcome(pick),
            entry.key in self._common and "everyday language",
            _MATCHES.get(entry.mode),
            written and f"from “{written}”",
        )
        return shown_text(entry), _strength(entry), " · ".join(each for each in details if each)

    def _outcome(self, pick: Pick) -> str:
        update = self._updates.get(pick.entry.key)
        is_taken = pick.entry.key in self._taken
        if update and update.state is RowState.GONE:
            return "will be removed" if is_taken else "stays; tick to remove it"
        if update and update.mine and update.state is not RowState.SAME:
            mine = update.mine
            yours = "" if mine.identity == pick.entry.identity else f"“{shown_text(mine)}”, "
            return f"replaces {_strength(mine)}" if is_taken else f"stays {yours}{_strength(mine)}"
        if not pick.on and not (update and update.mine):
            return pick.row.doubt or "left out"
        return "new" if is_taken or pick.edits else "listed already"

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        item = self.rows[index.row()]
        if role == _Role.CheckStateRole and isinstance(item, _Heading):
            on, are_all_in_doubt = not item.on, all(pick.row.doubt for pick in item.picks)
            self._tick(item.picks, lambda pick: on and (are_all_in_doubt or not pick.row.doubt))
        elif role == _Role.CheckStateRole:
            self._tick([item], lambda pick: not pick.on)
        elif value != self.data(index, _Role.EditRole):
            try:
                is_text = index.column() == PHRASE
                edits = retyped(item.entry, value) if is_text else _reweighted(value)
                item.entry = replace(item.entry, **edits)
            except LtbiasError as error:
                self.refused.emit(str(error))
                return False
            item.edits, item.is_touched = item.edits | edits, True
            self._tick([item], lambda pick: True)
        return True


class ImportTable(TableView):
    """A click on a heading, other than on its tick box, folds its group. So does Ctrl+Right."""

    def __init__(self, rows: ImportRows) -> None:
        super().__init__("What was understood", rows, (0, 14, 0), "Nothing to import.")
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


def _strength(entry: Entry) -> str:
    return strength(entry.bias) if entry.enabled else "off"


def _reweighted(text: str) -> dict[str, Any]:
    return {"bias": parse_bias(text), "enabled": True}
