"""The open profile's entries as table rows, sorted and filtered."""

from __future__ import annotations

from enum import IntEnum
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QIcon

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.basic import tip
from ltbias_gui.gui.widgets.icons import STATUS_LOOKS, Icon, icon
from ltbias_gui.gui.widgets.strength import strength
from ltbias_gui.gui.widgets.tables import DISPLAY, RIGHT, ROOT, Index, TableModel
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.views import NOTABLE_RATE, Row
from ltbias_gui.profile import Entry, Mode, bias_meaning, parse_bias
from ltbias_gui.text import patterns
from ltbias_gui.text.typed import retyped, shown_text
from ltbias_gui.text.wording import rate_text


class Column(IntEnum):
    PHRASE = 0
    STRENGTH = 1
    TOKENS = 2
    COLLATERAL = 3
    STATUS = 4
    CHATS = 5
    FICTION = 6


COLUMNS = tuple(Column)
_HEADINGS = {
    "Entry": "Untick an entry to switch it off. Double-click to edit.",
    "Strength": "What you ask for. Double-click to type a bias: below 0 is rarer, −100 is never.",
    "Tokens": "The pieces that the model writes it in (␣ is a space). Filled ones get the bias.",
    "Also hits": "Collateral: other words that share a biased token, and so are hit along with it. "
    "Where no bias is sent, “spares” names what one would have hit.",
    "Status": "Empty where the entry simply works with this model, frontend and server.",
    "Yours": "How often it occurs in your own chats.",
    "Fiction": "How often people write it, in 10,000 words of fiction. A cliché is near 0.",
}
_UNREMARKABLE = ("works", "off")
_ROLE = Qt.ItemDataRole
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _PLAIN | Qt.ItemFlag.ItemIsEditable
_FLAGS: dict[int, Qt.ItemFlag] = {
    Column.PHRASE: _EDITABLE | Qt.ItemFlag.ItemIsUserCheckable,
    Column.STRENGTH: _EDITABLE,
}
_MOST_REMOVALS = 50


def own_tags(entry: Entry) -> tuple[str, ...]:
    """Without the one that only repeats where the entry came from."""
    file_stem = entry.source.rpartition(".")[0]
    return tuple(tag for tag in entry.tags if tag not in (entry.source, file_stem))


def remark(row: Row) -> str:
    """A status is shown only where there is something to say."""
    return "" if row.note in _UNREMARKABLE else row.note


def also_hits(row: Row) -> str:
    if row.everyday:
        return "everyday language"
    return row.collateral or (f"spares {row.would_hit}" if row.would_hit else "")


def _phrase(entry: Entry) -> str:
    if entry.mode is Mode.WORD and "\n" not in entry.text:
        return entry.text
    if entry.mode is Mode.PATTERN:
        return patterns.title(entry.text)
    return f"containing {shown_text(entry)}" if entry.mode is Mode.CONTAINING else shown_text(entry)


def _rate(rate: float) -> str:
    return rate_text(rate).replace("under ", "<")


class Filter(NamedTuple):
    text: str = ""
    status: Status | None = None
    tag: str | None = None
    source: str | None = None
    """Empty for what the user typed."""


class EntryModel(TableModel):
    rows: list[Entry]
    numeric = (Column.CHATS, Column.FICTION)

    def __init__(self, session: Session) -> None:
        super().__init__(list(_HEADINGS), list(_HEADINGS.values()))
        self.rows = []
        self._session = session
        self._filter = Filter()
        self._most_uses = 1
        self._order: tuple[Column, bool] | None = None
        # In a turn of its own, so that keys wait for an edit or for its drawing, but not for both.
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._change_all)
        session.switched.connect(self._reset)
        session.edited.connect(self._follow)
        session.reviewed.connect(self._follow)
        session.counted.connect(self._follow_counts)

    def set_filter(self, wanted: Filter) -> None:
        if wanted != self._filter:
            self._filter = wanted
            self._follow()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        descending = order == Qt.SortOrder.DescendingOrder
        self._order = (Column(column), descending) if column >= 0 else None
        self._follow()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS.get(index.column(), _PLAIN) if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        entry, column = self.rows[index.row()], COLUMNS[index.column()]
        match role:
            case _ROLE.DisplayRole:
                return self.cell_text(entry, column)
            case _ROLE.CheckStateRole if column is Column.PHRASE:
                return Qt.CheckState.Checked if entry.enabled else Qt.CheckState.Unchecked
            case _ROLE.DecorationRole:
                return self.cell_icon(entry, column)
            case _ROLE.ForegroundRole:
                return QColor(colours().strong(self.cell_tone(entry, column)))
            case _ROLE.AccessibleDescriptionRole if column is Column.PHRASE:
                return ", ".join(self.labels(entry))
            case _ROLE.TextAlignmentRole if column in self.numeric:
                return RIGHT
            case _ROLE.EditRole:
                return shown_text(entry) if column is Column.PHRASE else f"{entry.bias:g}"
            case _ROLE.ToolTipRole:
                return tip(self._explanation(entry, column))
        return None

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        entry, session = self.rows[index.row()], self._session
        if role == _ROLE.CheckStateRole:
            on = Qt.CheckState(value) == Qt.CheckState.Checked
            return session.set_fields(f"Switch {'on' if on else 'off'}", [entry], enabled=on)
        if value == self.data(index, _ROLE.EditRole):
            return True
        try:
            if index.column() == Column.PHRASE:
                fields = retyped(entry, value)
            else:
                fields = {"bias": parse_bias(value)}
        except LtbiasError as error:
            session.refused.emit(str(error))
            return False
        return session.set_fields("Edit entry", [entry], **fields)

    def source(self, entry: Entry) -> str:
        return entry.source or self._session.inherited.sources.get(entry.key, "")

    def labels(self, entry: Entry) -> tuple[str, ...]:
        if included := self._session.inherited.sources.get(entry.key):
            return (f"from {included}", *own_tags(entry))
        tags = own_tags(entry)
        return ("only here", *tags) if entry.own and self._session.linked else tags

    def planned(self, entry: Entry) -> Row | None:
        overview = self._session.overview
        return overview.rows.get(entry.key) if overview else None

    def share_of_uses(self, entry: Entry) -> float:
        """How its count in the chats compares with the highest."""
        return (self._count(entry, Column.CHATS) or 0) / self._most_uses

    def _count(self, entry: Entry, column: Column) -> float | None:
        if found := self._session.evidence:
            return (
                found.hits.get(entry.key) if column is Column.CHATS else found.human.get(entry.key)
            )
        return None

    def _follow_counts(self) -> None:
        found = self._session.evidence
        self._most_uses = max([1, *found.hits.values()]) if found else 1
        self._follow()

    def cell_text(self, entry: Entry, column: Column) -> str:
        row = self.planned(entry)
        match column:
            case Column.PHRASE:
                return _phrase(entry)
            case Column.STRENGTH:
                return strength(entry.bias)
            case Column.STATUS if row:
                return remark(row)
            case Column.TOKENS if row:
                return " ".join(row.pieces)
            case Column.COLLATERAL if row:
                return also_hits(row)
            case Column.CHATS | Column.FICTION if (count := self._count(entry, column)) is not None:
                return f"{count:,}" if column is Column.CHATS else _rate(count)
        return ""

    def cell_icon(self, entry: Entry, column: Column) -> QIcon | None:
        if column is Column.STATUS and (row := self.planned(entry)) and remark(row):
            return icon(*STATUS_LOOKS[row.status])
        if self.cell_tone(entry, column) is Tone.WARNING:
            return icon(Icon.WARNING, Tone.WARNING)
        return None

    def cell_tone(self, entry: Entry, column: Column) -> Tone:
        if not entry.enabled or column is Column.FICTION:
            return Tone.MUTED
        if column is Column.COLLATERAL:
            row = self.planned(entry)
            is_notable = row and (row.everyday or row.rate >= NOTABLE_RATE)
            return Tone.WARNING if is_notable else Tone.MUTED
        return Tone.PLAIN

    def _explanation(self, entry: Entry, column: Column) -> str:
        text, row = self.cell_text(entry, column), self.planned(entry)
        if column is Column.STRENGTH:
            return bias_meaning(entry.bias)
        if column is Column.TOKENS and row and row.biased:
            return f"{text}\nBiased: {' '.join(row.pieces[place] for place in row.biased)}"
        if column is Column.COLLATERAL and row and text.startswith("spares"):
            return f"No bias is sent for it. A plain one would have hit {row.would_hit}."
        if column is Column.COLLATERAL and row and row.rate:
            return f"{text}\n{rate_text(row.rate)} in 10,000 words"
        if column is Column.PHRASE:
            lines = shown_text(entry), entry.note, ", ".join(self.labels(entry))
            return "\n".join(filter(None, lines))
        return text

    def _passes(self, entry: Entry) -> bool:
        """An entry that isn't planned yet passes any status, so that rows don't blink."""
        wanted, row = self._filter, self.planned(entry)
        texts = (entry.text, _phrase(entry), entry.note, *self.labels(entry))
        return (
            (row is None or wanted.status in (None, row.status))
            and (wanted.tag is None or wanted.tag in entry.tags)
            and wanted.source in (None, self.source(entry))
            and wanted.text.casefold() in "\n".join(texts).casefold()
        )

    def _sort_key(self, column: Column, entry: Entry) -> Any:
        if column is Column.PHRASE:
            return _phrase(entry).strip().casefold()
        row = self.planned(entry)
        match column:
            case Column.STRENGTH:
                return entry.bias
            case Column.STATUS:
                return (list(Status).index(row.status), row.note) if row else (0, "")
            case Column.COLLATERAL:
                return (not row.everyday, -row.rate) if row else (True, 0)
            case Column.CHATS | Column.FICTION:
                count = self._count(entry, column)
                return 1 if count is None else -count
        return self.cell_text(entry, column).strip().casefold()

    def _wanted(self) -> list[Entry]:
        entries = list(self._session.entries)
        if self._filter != Filter():
            entries = list(filter(self._passes, entries))
        if self._order:
            column, descending = self._order
            entries.sort(key=partial(self._sort_key, column), reverse=descending)
        return entries

    def _reset(self) -> None:
        self.beginResetModel()
        self.rows = self._wanted()
        self.endResetModel()

    def _follow(self) -> None:
        """Change only the rows that differ, so that the selection and an open editor survive."""
        wanted = self._wanted()
        self._redraw.start()
        if wanted[: len(self.rows)] == self.rows:
            self._append(wanted[len(self.rows) :])
            return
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
            self._append([entry for entry in wanted if entry.key not in present])
        if [entry.key for entry in self.rows] != list(places):
            self.layoutAboutToBeChanged.emit()
            old = self.persistentIndexList()
            new = [self.index(places[self.rows[index.row()].key], index.column()) for index in old]
            self.rows = wanted
            self.changePersistentIndexList(old, new)
            self.layoutChanged.emit()
        self.rows = wanted

    def _append(self, entries: list[Entry]) -> None:
        if entries:
            self.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(entries) - 1)
            self.rows += entries
            self.endInsertRows()

    def _change_all(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, max(Column)))
