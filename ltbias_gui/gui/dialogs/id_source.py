"""Which tokenizer bare ids came from."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import button, label
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.models import models
from ltbias_gui.plan.problem import Fix
from ltbias_gui.text.words import visible
from ltbias_gui.vocab import Guess


def show(window: QWidget, session: Session) -> None:
    def cells(guess: Guess) -> tuple[str, ...]:
        return guess.label, "  ".join(visible(piece) or "(no such id)" for piece in guess.sample)

    def list_guesses(guesses: list[Guess]) -> None:
        table.show_rows(guesses)
        table.select_row(0)

    def convert() -> None:
        for guess in table.selected()[:1]:
            dialog.job.run(finish, models.naming_ids, session.current, guess.key)

    def finish(fix: Fix) -> None:
        if session.fix(fix):
            dialog.accept()

    dialog = Dialog(window, session, "Which tokenizer are these ids from?")
    intro = (
        "Bare ids only mean something with the tokenizer that they were made for. The likeliest "
        "is first: pick the row that reads like the words that were meant."
    )
    table = Table("Tokenizers", {"Tokenizer": 22, "The ids read as": 0}, cells)
    use = button("Turn them into this text", convert, primary=True)
    use.setEnabled(False)
    table.on_selection(lambda: use.setEnabled(len(table.selected()) == 1))
    buttons = (None, dialog.closer("Keep the ids"), use)
    dialog.present(label(intro, wrap=True), table, grow=table, buttons=buttons, size=(820, 520))
    dialog.job.run(list_guesses, models.guess_id_source, session.current)
