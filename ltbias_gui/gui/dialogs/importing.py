"""Import: show what was understood, and change nothing until the user agrees."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import Merge, Numbers, Reading, merge
from ltbias_gui.gui.dialogs.base import Dialog, pick_files
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Combo,
    Line,
    button,
    label,
    named,
    page,
    row,
    sentence,
    text_box,
)
from ltbias_gui.gui.widgets.pickers import BiasControl
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library import importing
from ltbias_gui.library.editing import shown_text
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import Entry, Mode, bias_label
from ltbias_gui.text.wording import counted

_MATCHES = {
    Mode.WORD: "every form",
    Mode.EXACT: "exactly this",
    Mode.CONTAINING: "containing",
    Mode.IDS: "token ids",
}
_NEW, _MERGE = "new", "merge"


def _cells(item: tuple[Entry, str]) -> tuple[str, ...]:
    entry, outcome = item
    return (
        shown_text(entry),
        bias_label(entry.bias) if entry.enabled else "off",
        _MATCHES[entry.mode],
        outcome,
    )


class ImportDialog(Dialog):
    def __init__(self, window: QWidget, session: Session, source: Path | str) -> None:
        super().__init__(window, session, "Import")
        self._source = source
        self._reading: Reading | None = None
        self._merged: Merge | None = None
        self.heading = label("Reading…", "heading", wrap=True)
        self.notes = text_box("Notes on the file", read_only=True)
        self.notes.setMaximumHeight(self.fontMetrics().height() * 4)
        self.question = Banner()
        self.numbers = Combo(
            "What the numbers mean", [(each.value, each.label) for each in Numbers]
        )
        self.numbers.setPlaceholderText("Choose what the numbers mean")
        self._numbers_row = page(row(label("The numbers are"), self.numbers, grow=self.numbers))
        self.lists = Combo("Which list")
        self.bias = BiasControl(title="Rows without a bias get")
        self.inflect = named(
            QCheckBox("With inflections"), "With inflections", "Also smirks and smirked for smirk."
        )
        columns = {"Phrase": 0, "Bias": 7, "Match": 13, "What happens": 0}
        self.table = Table("What was understood", columns, _cells, "Nothing to import.")
        profile = session.profile
        into = [(_MERGE, f"Add to “{profile.name}”")] if profile else []
        self.into = Combo("Import into", [*into, (_NEW, "Make a new profile")])
        self.into.setMinimumContentsLength(22)
        self.into.select(
            _MERGE if profile and (isinstance(source, str) or not profile.entries) else _NEW
        )
        self.name = Line("New profile's name")
        self.name.setText(source.stem if isinstance(source, Path) else "Pasted list")
        self.theirs_win = QCheckBox("On a conflict, take the imported bias")
        self.confirm = button("Import", self._import, primary=True)

        self.numbers.activated.connect(self._read)
        self.bias.chosen.connect(self._read)
        for signal in (self.lists.activated, self.into.activated, self.theirs_win.clicked):
            signal.connect(self._merge)
        self.present(
            row(self.heading, self.lists, grow=self.heading),
            self.notes,
            self.question,
            self._numbers_row,
            self.table,
            row(self.bias, self.inflect, grow=self.bias),
            row(self.into, self.name, self.theirs_win, None),
            grow=self.table,
            buttons=(None, self.closer("Cancel"), self.confirm),
            size=(820, 600),
        )
        for each in (self.notes, self._numbers_row, self.lists, self.theirs_win):
            each.hide()
        self._read()

    def _read(self) -> None:
        self.confirm.setEnabled(False)
        numbers = Numbers(self.numbers.key) if self.numbers.key and self._reading else None
        self.heading.setText(self._source.name if isinstance(self._source, Path) else "Pasted text")
        self.job.run(self._show, importing.read, self._source, self.bias.value, numbers)

    def _show(self, reading: Reading) -> None:
        if self._reading is None:
            lists = [
                (str(n), f"{each.name or 'Unnamed'} ({len(each.entries):,})")
                for n, each in enumerate(reading.lists)
            ]
            self.lists.fill([("all", "All its lists"), *lists])
            self.lists.setMinimumContentsLength(24)
            self.lists.setVisible(len(lists) > 1)
            self.numbers.select("" if reading.question else reading.numbers or "")
            self._numbers_row.setVisible(bool(reading.numbers or reading.question))
            if reading.profile:
                self.name.setText(reading.profile.name)
                self.into.select(_NEW)
        self._reading = reading
        self.question.say("warning", "" if self.numbers.key else reading.question)
        notes = [sentence(note) for note in reading.notes if note not in self.question.text()]
        self.notes.setPlainText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        self._merge()
        self.confirm.setFocus()

    def _merge(self) -> None:
        if (reading := self._reading) is None:
            return
        adding = self.into.key == _MERGE
        incoming = (
            reading.entries
            if self.lists.key == "all"
            else reading.lists[int(self.lists.key)].entries
        )
        merged = self._merged = merge(
            self.session.current.entries if adding else (),
            incoming,
            replace=self.theirs_win.isChecked(),
        )
        self.table.show_rows(
            [
                (
                    c.other,
                    f"conflict: {bias_label(c.kept.bias) if c.kept.enabled else 'off'} is kept",
                )
                for c in merged.conflicts
            ]
            + [(entry, "new") for entry in merged.added]
            + [(entry, "duplicate: left out") for entry in merged.duplicates]
        )
        counts = (
            f"{len(merged.added):,} new",
            counted(len(merged.duplicates), "duplicate"),
            counted(len(merged.conflicts), "conflict"),
        )
        self.heading.setText(f"{reading.kind[:1].upper()}{reading.kind[1:]}: {', '.join(counts)}")
        self.name.setVisible(not adding)
        self.theirs_win.setVisible(adding and bool(merged.conflicts))
        self.inflect.setVisible(
            any(entry.mode is Mode.WORD for entry in merged.added) and not reading.profile
        )
        self.confirm.setEnabled(bool(incoming or reading.profile) and not self.question.text())

    def _import(self) -> None:
        session, reading, merged = self.session, self._reading, self._merged
        if reading is None or merged is None:
            return
        added = merged.added
        if self.inflect.isChecked():
            added = tuple(replace(entry, inflect=entry.mode is Mode.WORD) for entry in added)
        text = f"Import {counted(len(added), 'entry', 'entries')}"
        if self.into.key == _MERGE:
            entries = merged.entries[: len(merged.entries) - len(added)] + added
            if not session.edit(text, lambda profile: profile.with_entries(entries)):
                return
        else:
            try:
                session.create(
                    text,
                    importing.new_profile(reading, added, self.name.text(), like=session.profile),
                )
            except LtbiasError as error:
                self.job.banner.fail(str(error))
                return
        self.accept()
        if added and all(entry.mode is Mode.IDS and not entry.vocabulary for entry in added):
            session.requested.emit(Action.NAME_IDS.value)
        elif any(entry.origin for entry in added):
            session.noted.emit(
                "Tools › Audit shows what SillyTavern sends for this list by itself."
            )


def show(window: QWidget, session: Session, source: Path | str) -> None:
    ImportDialog(window, session, source)


def pick(window: QWidget, session: Session) -> None:
    for path in pick_files(window, session, "Import a list"):
        show(window, session, path)
