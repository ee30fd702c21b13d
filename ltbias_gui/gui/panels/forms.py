"""An entry's forms, drawn as token chips with their route and collateral."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ltbias_gui.gui.theme import colours
from ltbias_gui.gui.widgets.basic import on_key, tip
from ltbias_gui.gui.widgets.tables import DISPLAY, ROOT, TOOLTIP, Index, paint_empty
from ltbias_gui.plan.views import NOTABLE_RATE, Chip, EntryView, FormView
from ltbias_gui.text.wording import rate_text
from ltbias_gui.text.words import visible

_ROUTE_TIPS = {
    "whole token": "This form is one token, so the bias lands on exactly it.",
    "first piece": "This form is several tokens. The first gets the bias, before the word begins.",
    "key word": "The phrase's most telling word gets the bias, wherever it is written.",
    "string ban": "The server watches for this text, and rewrites when it appears.",
    "skipped": "Nothing is sent for this form.",
}
_CHECK, _SPOKEN = Qt.ItemDataRole.CheckStateRole.value, Qt.ItemDataRole.AccessibleTextRole.value
_WRAP = Qt.TextFlag.TextWordWrap.value
_MARGIN, _INDENT, _GAP = 6, 30, 3
_WORDS_FIRST, _WORDS_LATER = 16, 5


class Remark(NamedTuple):
    text: str
    warns: bool = False


def _lines(form: FormView, said: set[object]) -> Iterator[Remark]:
    """The words under a form. What an earlier form has said is not repeated."""
    first, subject = not said, form.string if form.token is None else form.token
    if form.reason and form.reason not in said:
        yield Remark(f"{form.reason[0].upper()}{form.reason[1:]}. {form.advice}".strip())
    elif form.string and not form.reason and form.token is None and subject not in said:
        yield Remark(f"The server bans the text “{form.string}”.")
    if subject not in said:
        most = _WORDS_FIRST if first else _WORDS_LATER
        words = ", ".join(hit.word for hit in form.collateral[:most]) + "…" * (
            len(form.collateral) > most
        )
        if form.rate is None:
            yield Remark(
                f"No word list. Tokens spelt alike: {visible(words).replace(',␣', ', ') or 'none'}",
                True,
            )
        elif words:
            verb = "Would also hit" if form.reason else "Also hits"
            notable = form.rate >= NOTABLE_RATE and not form.reason
            yield Remark(f"{verb} {words} ({rate_text(form.rate)} in 10,000 words)", notable)
        elif first and not form.reason:
            yield Remark("Hits no other words.")
        if first and form.kin and not form.reason:
            yield Remark(f"Goes with it: {', '.join(form.kin)}")
        if first and form.safe:
            yield Remark(f"Safe from it: {', '.join(form.safe)}")
    said.update((subject, form.reason))


class _Model(QAbstractListModel):
    def __init__(self, view: FormsView) -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._view.forms)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.isValid() and not self._view.forms[index.row()].locked:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        return flags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        form = self._view.forms[index.row()]
        if role == _CHECK and not form.locked:
            return Qt.CheckState.Unchecked if form.reason else Qt.CheckState.Checked
        if role == _SPOKEN:
            lines = (line.text for line in self._view.lines[index.row()])
            return ". ".join([visible(form.text), form.route, *lines])
        if role == TOOLTIP:
            words = ", ".join(hit.word for hit in form.collateral)
            why = f"Why: {form.reason}." if form.reason else ""
            parts = (_ROUTE_TIPS[form.route], why, words and f"Shared with: {words}")
            return tip("\n\n".join(filter(None, parts)))
        return None

    def setData(self, index: Index, value: Any, role: int = _CHECK) -> bool:
        self._view.toggle(index.row())
        return True


class _Layout(NamedTuple):
    chips: list[tuple[QRect, Chip | None, str]]
    lines: list[tuple[QRect, Remark]]
    height: int


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: FormsView) -> None:
        super().__init__(view)
        self._view = view
        self._small = QFont(view.font())
        self._small.setPointSizeF(self._small.pointSizeF() * 0.85)
        self.layouts: dict[tuple[int, int], _Layout] = {}

    def layout(self, number: int) -> _Layout:
        width = self._view.viewport().width()
        if (number, width) not in self.layouts:
            self.layouts[number, width] = self._lay_out(number, width - _MARGIN)
        return self.layouts[number, width]

    def _lay_out(self, number: int, right: int) -> _Layout:
        form = self._view.forms[number]
        metrics, small = self._view.fontMetrics(), QFontMetrics(self._small)
        edge, height = right - small.horizontalAdvance(form.route) - _MARGIN, metrics.height() + 6
        chips = []
        x, y = _INDENT, _MARGIN
        for chip in form.chips or (None,):
            text = chip.shown if chip else f"“{form.text}”"
            extra = 12 + (small.horizontalAdvance(str(chip.token)) + 5 if chip else 0)
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, edge - _INDENT - extra)
            width = metrics.horizontalAdvance(text) + extra
            if x > _INDENT and x + width > edge:
                x, y = _INDENT, y + height + _GAP
            chips.append((QRect(x, y, width, height), chip, text))
            x += width + _GAP
        y += height
        lines = []
        for line in self._view.lines[number]:
            area = QRect(_INDENT, y + _GAP, right - _INDENT, 10_000)
            area.setHeight(metrics.boundingRect(area, _WRAP, line.text).height())
            lines.append((area, line))
            y = area.bottom()
        return _Layout(chips, lines, y + _MARGIN)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_INDENT, self.layout(index.row()).height)

    def _box_option(self, option: QStyleOptionViewItem) -> QStyleOptionViewItem:
        """The same option, cut down to the line of chips that the tick box stands beside."""
        box = QStyleOptionViewItem(option)
        box.rect = QRect(
            _MARGIN - 2,
            option.rect.top() + _MARGIN,
            _INDENT - _MARGIN,
            self._view.fontMetrics().height() + 6,
        )
        box.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        return box

    def editorEvent(
        self, event: Any, model: Any, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        return super().editorEvent(event, model, self._box_option(option), index)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, form, layout = colours(), self._view.forms[index.row()], self.layout(index.row())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect, QColor(c.window))
        super().paint(painter, self._box_option(option), index)
        painter.save()
        painter.translate(0, option.rect.top())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle = Qt.AlignmentFlag.AlignVCenter
        for area, chip, text in layout.chips:
            filled = bool(chip and chip.biased)
            painter.setPen(QColor(c.accent if filled else c.line))
            painter.setBrush(QColor(c.accent if filled else c.window))
            painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            painter.setPen(QColor(c.on_accent if filled else c.text))
            painter.setFont(self._view.font())
            painter.drawText(area.adjusted(6, 0, 0, 0), middle, text)
            painter.setPen(QColor(c.on_accent if filled else c.muted))
            painter.setFont(self._small)
            number = str(chip.token) if chip else ""
            painter.drawText(
                area.adjusted(0, 1, -6, 0), middle | Qt.AlignmentFlag.AlignRight, number
            )
        painter.setPen(QColor(c.warning if form.reason else c.ok))
        top = QRect(
            0, _MARGIN, self._view.viewport().width() - _MARGIN, layout.chips[0][0].height()
        )
        painter.drawText(top, middle | Qt.AlignmentFlag.AlignRight, form.route)
        painter.setFont(self._view.font())
        for area, line in layout.lines:
            painter.setPen(QColor(c.warning if line.warns else c.muted))
            painter.drawText(area, _WRAP, line.text)
        painter.restore()


class FormsView(QListView):
    ticked = Signal(int, str, bool)
    """A token, its text, and whether the user wants it biased."""

    def __init__(self) -> None:
        super().__init__()
        self.forms: tuple[FormView, ...] = ()
        self.lines: list[list[Remark]] = []
        self.empty_text = ""
        self._key = ""
        self._model, self._delegate = _Model(self), _Delegate(self)
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setAccessibleName("Forms and their tokens")
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()  # it always has its room, so that the chips don't reflow
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        on_key(self, "Space", lambda: self.toggle(self.currentIndex().row()))

    def show_entry(self, view: EntryView | None, empty_text: str = "") -> None:
        place = self.currentIndex().row(), self.verticalScrollBar().value()
        same, self._key = bool(view and view.key == self._key), view.key if view else ""
        self._model.beginResetModel()
        self.forms, self.empty_text = view.forms if view else (), empty_text
        said: set[object] = set()
        self.lines = [list(_lines(form, said)) for form in self.forms]
        if view and view.hidden:
            self.lines[-1].append(
                Remark(f"…and {view.hidden:,} rarer ones. The export lists them.")
            )
        self._delegate.layouts.clear()
        self._model.endResetModel()
        if same:
            self.setCurrentIndex(self._model.index(place[0]))
            self.doItemsLayout()
            self.verticalScrollBar().setValue(place[1])

    def toggle(self, number: int) -> None:
        if 0 <= number < len(self.forms) and not (form := self.forms[number]).locked:
            self.setCurrentIndex(self._model.index(number))
            chip = next(chip for chip in form.chips if chip.token == form.token)
            self.ticked.emit(chip.token, chip.piece, bool(form.reason))

    def current_form(self) -> FormView | None:
        return self.forms[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_empty(self, self.empty_text)
