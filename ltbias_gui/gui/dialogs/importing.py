"""Import: show what was understood, and change nothing until the user agrees."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import Choices, Numbers, Reading
from ltbias_gui.gui.dialogs.base import Dialog, pick_files
from ltbias_gui.gui.dialogs.import_rows import ImportRows, ImportTable
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Combo,
    Disclosure,
    Line,
    button,
    label,
    named,
    page,
    row,
    sentence,
    text_box,
)
from ltbias_gui.gui.widgets.strength import BiasControl, strength
from ltbias_gui.library.lists import importing
from ltbias_gui.library.lists.import_merging import merge
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.text.decoding import LEGACY_ENCODINGS
from ltbias_gui.text.wording import counted

_NEW, _ADD = "new", "add"
_SPLIT, _KEEP = "split", "keep"


class _Question(Combo):
    """Shown only if the file raises it. Until it is answered, it shows what was assumed."""

    def __init__(self, text: str, answers: dict[str, str]) -> None:
        super().__init__(text, answers.items())
        self.answer = ""
        title = label(text)
        title.setMinimumWidth(title.fontMetrics().averageCharWidth() * 18)
        self.line = page(row(title, self, grow=self))
        self.line.hide()
        self.activated.connect(self._answered)

    def _answered(self) -> None:
        self.answer = self.key

    def offer(self, assumed: str | None) -> None:
        if assumed and not self.answer:
            self.select(assumed)
            self.line.show()


class ImportDialog(Dialog):
    def __init__(self, window: QWidget, session: Session, source: Path | str) -> None:
        file_name = source.name if isinstance(source, Path) else importing.PASTED
        super().__init__(window, session, f"Import: {file_name}")
        self._source = source
        self._reading: Reading | None = None
        self._added = 0
        self.heading = label(file_name, Tone.HEADING, wrap=True)
        self.banner = Banner()
        self.encoding = _Question("Read as", LEGACY_ENCODINGS | {"utf-8": "Unicode (UTF-8)"})
        self.numbers = _Question(
            "The numbers are", {n.value: n.label.capitalize() for n in Numbers}
        )
        self.commas = _Question(
            "Commas in a line", {_SPLIT: "Separate its entries", _KEEP: "Are part of the phrase"}
        )
        self.rows = ImportRows()
        self.table = ImportTable(self.rows)
        self.notes = text_box("Notes on the file", read_only=True)
        self.notes.setMaximumHeight(self.fontMetrics().height() * 6)
        self._notes = Disclosure("", self.notes)
        self.bias = BiasControl(title="Rows without a number")
        self.inflect = named(QCheckBox("Endings too"), "Endings", "Also smirks for smirk.")
        profile = session.profile
        into = [(_ADD, f"Add to “{profile.name}”")] if profile else []
        self.into = Combo("Import into", [*into, (_NEW, "Make a new profile")])
        self.into.setMinimumContentsLength(18)
        is_addition = profile and (isinstance(source, str) or not profile.entries)
        self.into.select(_ADD if is_addition else _NEW)
        self.name = Line("New profile's name")
        self.tag = Line("Tag", "Add a tag", "Rows are also tagged with their heading and file.")
        self.theirs_win = QCheckBox("Use the imported strength where mine differs")
        self.confirm = button("Import", self._import, primary=True)

        questions = (self.encoding, self.numbers, self.commas)
        for signal in (*(each.activated for each in questions), self.bias.chosen):
            signal.connect(self._read)
        for signal in (self.rows.changed, self.into.activated, self.theirs_win.clicked):
            signal.connect(self._merge)
        self.rows.refused.connect(self.job.banner.fail)
        self.present(
            self.heading,
            self.banner,
            *(each.line for each in questions),
            self.table,
            self._notes,
            row(self.bias, self.inflect, grow=self.bias),
            row(self.into, self.name, self.tag),
            grow=self.table,
            buttons=(self.theirs_win, None, self.closer("Cancel"), self.confirm),
            size=(min(860, max(660, window.width() - 40)), 640),
        )
        for each in (self._notes, self.theirs_win):
            each.hide()
        self._read()

    def _read(self) -> None:
        self.confirm.setEnabled(False)
        choices = Choices(
            self.bias.value,
            Numbers(self.numbers.answer) if self.numbers.answer else None,
            self.commas.answer == _SPLIT if self.commas.answer else None,
            self.encoding.answer or None,
        )
        self.job.run(self._show, importing.read_job, self._source, choices)

    def _show(self, reading: Reading) -> None:
        if self._reading is None:
            name = importing.name_for(reading, self._source)
            self.name.setText(name)
            if reading.profile:
                self.into.select(_NEW)
        self._reading = reading
        self.encoding.offer(reading.encoding)
        self.numbers.offer(reading.numbers)
        self.commas.offer({True: _SPLIT, False: _KEEP, None: None}[reading.commas])
        self.banner.say(Tone.WARNING, self._caution(reading))
        self.notes.setPlainText("\n".join(map(sentence, reading.notes)))
        self._notes.set_title(f"{counted(len(reading.notes), 'note')} on how this was read")
        self._notes.setVisible(bool(reading.notes and reading.groups))
        self.rows.show_reading(reading)
        biases = {row.entry.bias for group in reading.groups for row in group.rows}
        self.bias.setVisible(not reading.profile and self.bias.value in biases)
        self._merge()
        self.confirm.setFocus()

    def _caution(self, reading: Reading) -> str:
        """The one thing to check before importing."""
        if not reading.groups:
            return reading.notes[-1] if len(reading.notes) == 1 else " ".join(reading.notes)
        if reading.encoding and not self.encoding.answer:
            return "This file doesn't say how its letters are stored. Check that they look right."
        if not reading.entries:
            return "Nothing here is clearly a list of phrases. Tick what you want."
        if reading.commas and not self.commas.answer and not reading.question:
            return "Lines were split at their commas. Check that no phrase was cut in two."
        return reading.question

    def _merge(self) -> None:
        if (reading := self._reading) is None:
            return
        target = self.session.find(self.profile_key or "") if self.into.key == _ADD else None
        own, entries = target.entries if target else (), self.rows.entries
        merged = merge(own, entries, replace=self.theirs_win.isChecked())
        mine = {entry.identity: entry for entry in own}
        outcomes = dict.fromkeys((entry.key for entry in merged.duplicates), "listed already")
        for kept, other in merged.conflicts:
            outcomes[other.key] = f"stays {strength(kept.bias) if kept.enabled else 'off'}"
        for entry in entries if own else ():
            if entry.identity in mine:
                outcomes.setdefault(entry.key, "replaces yours")
        self.rows.show_outcomes(outcomes)
        self._added = len(merged.added)
        counts = {
            "new": self._added,
            "listed already": len(entries) - self._added,
            "left out": self.rows.left_out,
        }
        said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        self.heading.setText(f"{reading.kind}: {said}" if said else reading.kind)
        self.name.setVisible(target is None)
        self.theirs_win.setVisible(any(c.kept.identity in mine for c in merged.conflicts))
        self.inflect.setVisible(not reading.profile and any(e.mode is Mode.WORD for e in entries))
        self.confirm.setEnabled(bool(entries or reading.profile))

    def _import(self) -> None:
        if (reading := self._reading) is None:
            return
        entries, tag, inflect = self.rows.entries, self.tag.text(), self.inflect.isChecked()
        if tag or inflect:
            entries = [*importing.labelled(reading, entries, self._source, [tag], inflect=inflect)]
        text = f"Import {counted(len(entries), 'entry', 'entries')}"
        theirs_win = self.theirs_win.isChecked()

        def add(profile: Profile) -> Profile:
            return profile.with_entries(merge(profile.entries, entries, replace=theirs_win).entries)

        try:
            if self.into.key == _NEW:
                like = self.session.profile
                made = importing.new_profile(reading, entries, self.name.text(), like)
                self.session.create(text, made)
            elif not self.edit(text, add):
                return
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self.accept()
        if entries and all(entry.mode is Mode.IDS and not entry.vocabulary for entry in entries):
            self.session.requested.emit(Action.NAME_IDS)
        else:
            audit = " Tools › Audit shows what SillyTavern sends for this list by itself."
            added = f"Added {counted(self._added, 'entry', 'entries')}."
            self.session.noted.emit(added + (audit if any(e.origin for e in entries) else ""))


def show(window: QWidget, session: Session, source: Path | str) -> None:
    ImportDialog(window, session, source)


def pick(window: QWidget, session: Session) -> None:
    for path in pick_files(window, session, "Import a list"):
        show(window, session, path)
