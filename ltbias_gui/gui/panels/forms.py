"""One way to write an entry, drawn as token chips."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import as_html, column, label, literal, named, page, row, tip
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.plan.views import Chip, FormView
from ltbias_gui.profile import Override
from ltbias_gui.text.wording import listed, rate_text
from ltbias_gui.text.words import visible

_MOST_CHIPS, _MOST_WORDS, _LONGEST_CHIP = 24, 5, 24


class TokenChip(QLabel):
    """Filled if the token gets the bias."""

    def __init__(self, chip: Chip, override: Callable[[Override], object]) -> None:
        super().__init__(f"{as_html(chip.shown[:_LONGEST_CHIP])} <small>{chip.token}</small>")
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setProperty("biased", chip.biased)
        self.setToolTip(tip(f"Token {chip.token} {'gets the' if chip.biased else 'has no'} bias."))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        text = f"{'Leave out' if chip.biased else 'Bias'} the token {visible(chip.piece)}"
        wish = Override(chip.token, chip.piece, not chip.biased)
        self.addAction(literal(text)).triggered.connect(lambda: override(wish))


class FormRow(QWidget):
    """Its tick box overrides the plan's choice."""

    def __init__(
        self, form: FormView, override: Callable[[Override], object], *, brief: bool
    ) -> None:
        """If `brief`, the inspector has said why already."""
        super().__init__()
        self.box = named(QCheckBox(), f"Bias {visible(form.text)}", "Tick to bias this spelling.")
        self.box.setMinimumHeight(self.fontMetrics().height() + 4)
        self.box.setChecked(not form.reason)
        chips: list[QWidget] = [TokenChip(chip, override) for chip in form.chips[:_MOST_CHIPS]]
        if len(form.chips) > _MOST_CHIPS:
            chips.append(label("…", Tone.MUTED))
        body = column(
            page(Flow(*chips, spacing=3)) if chips else label(f"“{form.text}”", wrap=True)
        )
        body.setSpacing(2)
        if not brief and (remark := _remark(form)):
            body.addWidget(label(remark, Tone.MUTED, wrap=True))
        layout = row(self.box, body, grow=body)
        layout.setSpacing(2)
        layout.setAlignment(self.box, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        chip = next((chip for chip in form.chips if chip.token == form.token), None)
        if chip and not form.locked:
            wish = Override(chip.token, chip.piece, bool(form.reason))
            self.box.clicked.connect(lambda: override(wish))
        else:
            self.box.hide()


def _remark(form: FormView) -> str:
    said = [f"Left out: {form.reason}."] if form.reason else []
    if form.collateral:
        words = listed([hit.word.strip() for hit in form.collateral], _MOST_WORDS)
        rate = "" if form.rate is None else f" ({rate_text(form.rate)} in 10,000 words)"
        said.append(f"{'Would also hit' if form.reason else 'Also hits'} {words}{rate}.")
    return " ".join(said)
