"""Dialogs that are one table: the audit, a diff, and where bare ids came from."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Combo, button, label, row
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles import editing
from ltbias_gui.library.status import preview
from ltbias_gui.plan.audit import Audit, AuditRow, AuditSide
from ltbias_gui.plan.problem import Fix
from ltbias_gui.text.wording import rate_text
from ltbias_gui.text.words import visible
from ltbias_gui.vocab import Guess


def audit(window: QWidget, session: Session) -> None:
    def side(sent: AuditSide) -> tuple[str, str]:
        return (
            sent.sends,
            f"{rate_text(sent.rate)}: {sent.collateral}" if sent.rate >= 0.01 else sent.collateral,
        )

    def cells(found: AuditRow) -> tuple[str, ...]:
        return found.text, *side(found.theirs), *side(found.ours)

    def show(found: Audit) -> None:
        table.show_rows(found.rows)
        summary.setText(found.summary)

    dialog = Dialog(window, session, "Audit against SillyTavern")
    summary = label("Given text, SillyTavern biases every one of its tokens.", wrap=True)
    columns = dict.fromkeys(
        ("Phrase", "SillyTavern biases", "and so hits", "ltbias biases", "and so also hits"), 0
    )
    hits = "Other words per 10,000, and the commonest of them."
    table = Table(
        "Audit", columns, cells, "No entries.", ("", "␣ is a space.", hits, "␣ is a space.", hits)
    )
    dialog.present(summary, table, grow=table, buttons=(None, dialog.closer()), size=(1100, 600))
    dialog.job.run(show, preview.audit, session.current)


def difference_table(left: str, right: str, empty: str) -> Table[editing.Difference]:
    return Table("Differences", {"What": 0, left: 0, right: 0}, tuple, empty)


def diff(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "Compare profiles")
    others = {p.key: p for p in session.listing.profiles if p.key != session.current.key}
    choice = Combo("Other profile", [(key, profile.name) for key, profile in others.items()])
    empty = "They are the same." if others else "There is no other profile to compare with."
    table = difference_table("This profile", "The other", empty)

    def show() -> None:
        if other := others.get(choice.key):
            table.show_rows(editing.diff(*map(session.library.resolved, (session.current, other))))

    choice.currentIndexChanged.connect(show)
    top = row(label(f"Compare “{session.current.name[:30]}” with"), choice, grow=choice)
    dialog.present(top, table, grow=table, buttons=(None, dialog.closer()), size=(820, 520))
    show()


def id_source(window: QWidget, session: Session) -> None:
    def cells(guess: Guess) -> tuple[str, ...]:
        return guess.label, "  ".join(visible(piece) or "(no such id)" for piece in guess.sample)

    def show(guesses: list[Guess]) -> None:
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
    dialog.job.run(show, models.guess_id_source, session.current)
