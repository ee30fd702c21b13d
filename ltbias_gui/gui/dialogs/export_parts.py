"""The two halves of the export dialog: the choice of a way, and that way's details."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QApplication,
    QButtonGroup,
    QGridLayout,
    QPlainTextEdit,
    QRadioButton,
    QTabWidget,
    QWidget,
)

from ltbias_gui.formats.write.export import Extra
from ltbias_gui.formats.write.losses import ExportOutcome, Loss
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Box,
    Disclosure,
    QuietButton,
    column,
    label,
    literal,
    named,
    page,
    row,
    scrolling,
    text_box,
)
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.delivery.exporting_ways import Way
from ltbias_gui.text.wording import counted

_WAYS = {
    Way.LINK: ("Link", "Set up once. Edits count at once, and phrases are stopped too."),
    Way.RELAY: ("Relay", "Stops phrases and patterns too, while ltbias runs."),
    Way.FILE: ("File", "Import or paste it yourself, and again after each edit."),
    Way.PROMPT: ("Prompt text", "A request to the model, which may ignore it."),
}
_SHOWN_CHARACTERS = 60_000
_FIXED_TABS = 2


class WayChoice(Box):
    chosen = Signal()

    def __init__(self) -> None:
        grid = QGridLayout()
        super().__init__(grid)
        grid.setContentsMargins(12, 10, 12, 10)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        self._group = QButtonGroup(self)
        self._buttons = {way: QRadioButton(title) for way, (title, _) in _WAYS.items()}
        self._hints = {way: label(hint, Tone.MUTED, wrap=True) for way, (_, hint) in _WAYS.items()}
        self.counts = {way: label() for way in _WAYS}
        for line, way in enumerate(_WAYS):
            self._group.addButton(self._buttons[way])
            self.counts[way].setAlignment(
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            )
            for place, widget in enumerate(self._line(way)):
                grid.addWidget(widget, line, place)
        self._group.buttonClicked.connect(lambda: self.chosen.emit())

    @property
    def way(self) -> Way:
        return next(way for way, button in self._buttons.items() if button.isChecked())

    def offer(self, ways: Sequence[Way], chosen: Way) -> None:
        for way in _WAYS:
            for widget in self._line(way):
                widget.setVisible(way in ways)
        self._buttons[chosen].setChecked(True)

    def show_outcomes(self, outcomes: dict[Way, ExportOutcome]) -> None:
        for way, count in self.counts.items():
            outcome = outcomes.get(way)
            verb = "covered" if way is Way.PROMPT else "work"
            count.setText(f"{outcome.share} {verb}" if outcome else "")

    def _line(self, way: Way) -> tuple[QWidget, ...]:
        return self._buttons[way], self._hints[way], self.counts[way]


class Details(QTabWidget):
    """The steps, what is left out, and a tab for each text."""

    def __init__(self) -> None:
        super().__init__()
        named(self, "Steps, what is left out, and the exported text")
        self._steps = scrolling("Steps", QWidget())
        self.left_out: Table[Loss] = Table(
            "Entries that don't work in full",
            {"Entry": 28, "Status": 9, "Because": 0},
            lambda each: (each.title, each.status.label, each.reason),
        )
        self.addTab(self._steps, "Steps")
        self.addTab(page(column(self.left_out, margin=0)), "Left out")

    def show_steps(self, steps: Sequence[str], notes: Sequence[str], first: QWidget | None) -> None:
        """`first` is a step with controls of its own, which comes before the others."""
        lines = [*([first] if first else []), *(label(step, wrap=True) for step in steps)]
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setVerticalSpacing(10)
        for number, line in enumerate(lines):
            grid.addWidget(
                label(f"{number + 1}.", Tone.MUTED), number, 0, Qt.AlignmentFlag.AlignTop
            )
            grid.addWidget(line, number, 1, Qt.AlignmentFlag.AlignTop)
        content = column(grid, margin=10)
        if notes:
            written = page(column(*(label(note, Tone.MUTED, wrap=True) for note in notes)))
            content.addWidget(Disclosure(f"{counted(len(notes), 'thing')} to know", written))
        content.addStretch(1)
        if old := self._steps.takeWidget():
            old.deleteLater()  # one of its buttons may be in the middle of a click
        self._steps.setWidget(page(content))

    def show_losses(self, losses: Sequence[Loss] | None) -> None:
        """None while they are not known."""
        self.left_out.empty_text = "" if losses is None else "Nothing is left out."
        self.left_out.show_rows(losses or ())
        self.setTabText(1, f"Left out ({len(losses):,})" if losses else "Left out")

    def show_texts(self, texts: Sequence[Extra]) -> None:
        while (old := self.widget(_FIXED_TABS)) is not None:
            self.removeTab(_FIXED_TABS)
            old.deleteLater()
        for extra in texts:
            self.addTab(_text_page(extra), literal(extra.title))


def _text_page(extra: Extra) -> QWidget:
    box = text_box(extra.title, read_only=True)
    box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    if extra.text.count("\n") > 3:
        box.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    box.setPlainText(extra.text[:_SHOWN_CHARACTERS])
    is_cut = len(extra.text) > _SHOWN_CHARACTERS
    note = label("Only the start is shown here." if is_cut else "", Tone.MUTED)

    def copy() -> None:
        QApplication.clipboard().setText(extra.text)
        note.setText("Copied.")

    return page(column(box, row(note, None, QuietButton("Copy this text", copy)), grow=box))
