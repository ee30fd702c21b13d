"""Use a profile's list with another model or character, after showing what changes."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import suggested_destination
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.dialogs.settings import words_in
from ltbias_gui.gui.dialogs.tokenizer_fix import TokenizerFix
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Banner, Line, button, label
from ltbias_gui.gui.widgets.destination_picker import DestinationPicker
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles import profiles
from ltbias_gui.text import patterns
from ltbias_gui.vocab import Identity

_TITLE = "Use this list with another model or character"


def _cells(change: models.Change) -> tuple[str, ...]:
    gained, lost = "  ".join(change.gained), "  ".join(change.lost)
    return patterns.title(change.text), gained, lost, change.collateral_after


class MoveDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, _TITLE)
        self._original = session.current
        self._move: models.Move | None = None
        self.model = pickers.ModelLine()
        self.model.setText(self._original.model)
        self.model.selectAll()
        self.characters = Line("Only for these characters", "All, or names with commas between")
        self._usual = destination_of(self._original)
        self.destination = DestinationPicker()
        self.destination.select(self._usual.id)
        self.identity = Banner()
        self.fix = TokenizerFix(session, self.job)
        columns = dict.fromkeys(("Entry", "Now stopped", "No longer stopped", "Also stops"), 0)
        self.table = Table("What changes", columns, _cells)
        self.summary = label(tone=Tone.MUTED, wrap=True)
        self.linked = QCheckBox("Keep both in step: a word added to one reaches the other")
        self.linked.setChecked(True)
        self.confirm = button("Add this profile", self._create, primary=True)
        self.model.textChanged.connect(self._follow_name)
        self.destination.chosen.connect(self._keep_destination)
        self.fix.found.connect(self._preview)
        self._preview(session.library.target(self._original).model)
        form = QFormLayout()
        form.addRow("Model", self.model)
        form.addRow("Played in", self.destination)
        form.addRow("Only for these characters", self.characters)
        self.present(
            form,
            self.identity,
            self.fix,
            self.table,
            self.summary,
            self.linked,
            grow=self.table,
            buttons=(None, self.closer("Cancel"), self.confirm),
            size=(660, 500),
        )

    def _keep_destination(self) -> None:
        self._usual = self.destination.destination
        self._preview(self._found)

    def _follow_name(self) -> None:
        self.destination.select(suggested_destination(self.model.text(), self._usual).id)
        self._preview()

    def _preview(self, found: Identity | None = None) -> None:
        library, name = self.session.library, self.model.text().strip()
        self._move, self._found = None, found
        self.confirm.setEnabled(False)
        self.summary.clear()
        self.table.empty_text = "" if name else "Name the model to see what changes."
        self.table.show_rows(())
        self.job.banner.clear()
        self.job.worker.forget(models.move)
        self.fix.show_for(name, found.vocabulary if found else None)
        if name and self.fix.isHidden():
            self.identity.say(*pickers.describe(library, found or library.identify(name)))
        else:
            self.identity.clear()
        if name:
            self.job.run(self._show, models.move, self._original, name, found, self.destination.key)

    def _show(self, move: models.Move) -> None:
        self._move = move
        self.table.empty_text = "Nothing changes."
        self.table.show_rows(move.changes)
        self.summary.setText(move.summary)
        self.confirm.setEnabled(True)

    def _create(self) -> None:
        if self._move is None:
            return
        copy = self._move.profile
        cast = words_in(self.characters.text(), ())
        name = profiles.name_for_model(self._original, ", ".join(cast) or copy.model)
        copy = replace(copy, name=name, characters=cast)
        try:
            self.session.create(_TITLE, copy, self._original if self.linked.isChecked() else None)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
        else:
            self.accept()


def show(parent: QWidget, session: Session) -> None:
    MoveDialog(parent, session)
