"""Copy a profile to another model, after showing what changes."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Banner, button, label, row
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library import models
from ltbias_gui.profile import MAX_NAME


def _cells(change: models.Change) -> tuple[str, ...]:
    gained, lost = "  ".join(change.gained), "  ".join(change.lost)
    return change.text, gained, lost, change.collateral_before, change.collateral_after


class MoveDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Copy to another model")
        self._move: models.Move | None = None
        self.model = pickers.ModelLine()
        self.identity = Banner()
        columns = dict.fromkeys(
            ("Phrase", "Forms gained", "Forms lost", "Collateral before", "Collateral after"), 0
        )
        self.table = Table(
            "What changes", columns, _cells, "Name the other model to see what changes."
        )
        self.confirm = button("Make the copy", self._create, primary=True)
        self.confirm.setEnabled(False)
        self.model.textChanged.connect(self._preview)
        top = row(label(f"Copy “{session.current.name[:30]}” to"), self.model, grow=self.model)
        buttons = (None, self.closer("Cancel"), self.confirm)
        self.present(
            top, self.identity, self.table, grow=self.table, buttons=buttons, size=(920, 560)
        )

    def _preview(self, name: str) -> None:
        library = self.session.library
        found = library.identify(name)
        self.identity.say(*pickers.describe(library, found))
        self.confirm.setEnabled(False)
        self.table.show_rows(())
        self.job.banner.clear()
        self.job.worker.forget(models.move)
        if found.vocabulary:
            self.job.run(self._show, models.move, self.session.current, name)

    def _show(self, move: models.Move) -> None:
        self._move = move
        self.table.empty_text = "Nothing changes."
        self.table.show_rows(move.changes)
        self.job.banner.say("info", move.summary)
        self.confirm.setEnabled(True)

    def _create(self) -> None:
        if self._move:
            copy = self._move.profile
            try:
                self.session.create(
                    "Copy to another model",
                    replace(copy, name=f"{copy.name} ({copy.model})"[:MAX_NAME]),
                )
            except LtbiasError as error:
                self.job.banner.fail(str(error))
            else:
                self.accept()


def show(window: QWidget, session: Session) -> None:
    MoveDialog(window, session)
