"""Tidy up: every suggestion in one table, and one button that applies the ticked ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import button, label, page, tip
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.tables import DISPLAY, TOOLTIP, Index, TableModel, TableView
from ltbias_gui.library.profiles import tidying
from ltbias_gui.library.profiles.tidying import Reason, Review, Suggestion
from ltbias_gui.text.typed import shown_text
from ltbias_gui.text.wording import counted

_KINDS = {
    Reason.DUPLICATE: "Listed twice",
    Reason.REDUNDANT: "Covered by another",
    Reason.VARIANTS: "Variants of one phrase",
}
_TICK = Qt.ItemDataRole.CheckStateRole


class _Rows(TableModel):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(["Entries", "What happens"])
        self.ticked: set[int] = set()

    @property
    def chosen(self) -> list[Suggestion]:
        return [self.rows[number] for number in sorted(self.ticked)]

    def show_rows(self, found: Sequence[Suggestion]) -> None:
        self.beginResetModel()
        self.rows, self.ticked = found, set()
        self.endResetModel()

    def numbers(self, reason: Reason) -> set[int]:
        return {number for number, each in enumerate(self.rows) if each.reason is reason}

    def tick(self, numbers: set[int], on: bool) -> None:
        self.ticked = self.ticked | numbers if on else self.ticked - numbers
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, 0))
        self.changed.emit()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        each = self.rows[index.row()]
        if role == _TICK and not index.column():
            return Qt.CheckState.Checked if index.row() in self.ticked else Qt.CheckState.Unchecked
        if role not in (DISPLAY, TOOLTIP):
            return None
        texts = [shown_text(entry) for entry in each.entries]
        if role == TOOLTIP:
            return tip(each.outcome if index.column() else "\n".join(texts[:30]))
        more = f"  (+{len(texts) - 1})" if texts[1:] else ""
        return each.outcome if index.column() else texts[0] + more

    def setData(self, index: Index, value: Any, role: int = _TICK) -> bool:
        self.tick({index.row()}, index.row() not in self.ticked)
        return True


class TidyDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Tidy up")
        self._profile = session.current
        self.heading = label("Looking through the list…", Tone.HEADING, wrap=True)
        self.rows = _Rows()
        self.table = TableView("What can be tidied", self.rows, (32, 0), "")
        self.kinds = {reason: QCheckBox(text) for reason, text in _KINDS.items()}
        self._kinds = page(Flow(*self.kinds.values(), spacing=14))
        self.remark = label(tone=Tone.MUTED, wrap=True)
        self.confirm = button("Tidy up", self._apply, primary=True)
        self.confirm.setEnabled(False)
        for reason, box in self.kinds.items():
            box.clicked.connect(partial(self._tick_kind, reason))
        self.rows.changed.connect(self._count)
        self.present(
            self.heading,
            self._kinds,
            self.table,
            self.remark,
            grow=self.table,
            buttons=(None, self.closer("Cancel"), self.confirm),
            size=(min(860, max(660, window.width() - 40)), 560),
        )
        self._kinds.hide()
        self.job.run(self._show, tidying.harmless, self._profile)

    def _show(self, review: Review) -> None:
        found = review.suggestions
        self.rows.show_rows(found)
        self.table.empty_text = "No entry is listed twice, covered by another, or a variant."
        for reason, box in self.kinds.items():
            box.setText(f"{_KINDS[reason]} ({len(self.rows.numbers(reason)):,})")
            box.setVisible(bool(self.rows.numbers(reason)))
        self._kinds.setVisible(bool(found))
        self.remark.setText(" ".join(review.notes))
        self.remark.setVisible(bool(review.notes))
        self.rows.tick(set(range(len(found))), on=True)

    def _tick_kind(self, reason: Reason) -> None:
        self.rows.tick(self.rows.numbers(reason), self.kinds[reason].isChecked())

    def _count(self) -> None:
        for reason, box in self.kinds.items():
            box.setChecked(bool(self.rows.numbers(reason) & self.rows.ticked))
        before, after = self._profile, tidying.tidied(self._profile, self.rows.chosen)
        text = f"{counted(len(before.entries), 'entry', 'entries')} become {len(after.entries):,}"
        if self.rows.ticked:
            text += ", and stop the same phrases"
        else:
            text = "Tick what to tidy" if self.rows.rows else "This list is tidy"
        self.heading.setText(text)
        self.confirm.setEnabled(bool(self.rows.ticked))

    def _apply(self) -> None:
        if self.edit("Tidy up", partial(tidying.tidied, chosen=self.rows.chosen)):
            self.accept()


def show(window: QWidget, session: Session) -> None:
    TidyDialog(window, session)
