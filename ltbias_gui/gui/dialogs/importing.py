"""Import: show what was understood, and change nothing until the user agrees."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reading import Choices, Numbers, Reading
from ltbias_gui.gui.dialogs.base import Dialog, pick_files
from ltbias_gui.gui.dialogs.import_rows import ImportRows, ImportTable
from ltbias_gui.gui.dialogs.import_source import SourceText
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
    next_turn,
    page,
    row,
    sentence,
    text_box,
)
from ltbias_gui.gui.widgets.strength import BiasControl
from ltbias_gui.library.lists import import_preview, import_updates, importing
from ltbias_gui.library.lists.import_updates import ListUpdate, RowState
from ltbias_gui.library.profiles import editing
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import MAX_NAME, Mode, Profile
from ltbias_gui.store.reconcile import reconcile
from ltbias_gui.text.decoding import LEGACY_ENCODINGS
from ltbias_gui.text.typed import can_inflect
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
        file_name = source.name if isinstance(source, Path) else import_updates.PASTED
        super().__init__(window, session, f"Import: {file_name}")
        self._source = source
        self._found: import_preview.ReadList | None = None
        self.heading = label(file_name, Tone.HEADING, wrap=True)
        self.banner, self.common = Banner(), Banner()
        self.encoding = _Question("Read as", LEGACY_ENCODINGS | {"utf-8": "Unicode (UTF-8)"})
        self.numbers = _Question(
            "The numbers are", {n.value: n.label.capitalize() for n in Numbers}
        )
        self.commas = _Question(
            "Commas in a line", {_SPLIT: "Separate its entries", _KEEP: "Are part of the phrase"}
        )
        self.rows = ImportRows()
        self.table = ImportTable(self.rows)
        self.text = SourceText()
        sides = QSplitter()
        for side, share in ((self.table, 2), (self.text, 1)):
            sides.addWidget(side)
            sides.setStretchFactor(sides.count() - 1, share)
        sides.setSizes([2000, 1000])
        self.notes = text_box("Notes on the file", read_only=True)
        self.notes.setMaximumHeight(self.fontMetrics().height() * 6)
        self._notes = Disclosure("", self.notes)
        self.bias = BiasControl(title="Rows without a number")
        self.inflect = named(
            QCheckBox("Other wordings too"),
            "Wordings",
            "Also “smirks” for “smirk”, and “his mind is racing” for “her mind raced”.",
        )
        profile = session.profile
        into = [(_ADD, f"Add to “{profile.name}”")] if profile else []
        self.into = Combo("Import into", [*into, (_NEW, "Make a new profile")])
        self.into.setMinimumContentsLength(18)
        is_addition = profile and (isinstance(source, str) or not profile.entries)
        self.into.select(_ADD if is_addition else _NEW)
        self.name = Line("New profile's name")
        self.tag = Line("Tag", "Add a tag", "Rows are also tagged with their heading.")
        self.theirs_win = QCheckBox("Use the imported strength where mine differs")
        self.confirm = button("Import", self._import, primary=True)

        questions = (self.encoding, self.numbers, self.commas)
        answers = (*(each.activated for each in questions), self.bias.chosen, self.inflect.clicked)
        for signal in answers:
            signal.connect(self._read)
        for signal in (self.rows.changed, self.theirs_win.clicked):
            signal.connect(self._show_outcomes)
        self.into.activated.connect(self._show_rows)
        self.table.selectionModel().currentRowChanged.connect(self._show_source)
        self.rows.refused.connect(self.job.banner.fail)
        self.present(
            self.heading,
            self.banner,
            self.common,
            *(each.line for each in questions),
            sides,
            self._notes,
            row(self.bias, self.inflect, grow=self.bias),
            row(self.into, self.name, self.tag),
            grow=sides,
            buttons=(self.theirs_win, None, self.closer("Cancel"), self.confirm),
            size=(min(1040, max(660, window.width() - 40)), 640),
        )
        for each in (self._notes, self.theirs_win, self.text):
            each.hide()
        self._read()

    def _read(self) -> None:
        """The first time, the answers are left open, for those of an earlier import to fill."""
        self.confirm.setEnabled(False)
        choices = Choices(
            self.bias.value if self._found else None,
            Numbers(self.numbers.answer) if self.numbers.answer else None,
            self.commas.answer == _SPLIT if self.commas.answer else None,
            self.encoding.answer or None,
            self.inflect.isChecked() if self._found else None,
        )
        profile = self.session.find(self.profile_key or "")
        self.job.run(self._show, import_preview.read_and_compare, self._source, choices, profile)

    def _show(self, found: import_preview.ReadList) -> None:
        reading, is_first = found.reading, self._found is None
        self._found = found
        if is_first:
            self.name.setText(importing.name_for(reading, self._source))
            self.bias.show_bias(found.record.bias)
            self.inflect.setChecked(found.record.inflect)
            if found.is_known or reading.profile:
                self.into.select(_ADD if found.is_known else _NEW)
        self.encoding.offer(reading.encoding)
        self.numbers.offer(reading.numbers)
        self.commas.offer({True: _SPLIT, False: _KEEP, None: None}[reading.commas])
        self.banner.say(Tone.WARNING, self._caution(reading))
        self.notes.setPlainText("\n".join(map(sentence, reading.notes)))
        self._notes.set_title(f"{counted(len(reading.notes), 'note')} on how this was read")
        self._notes.setVisible(bool(reading.notes and reading.groups))
        unsure = reading.unsure_entries
        self.text.setPlainText(reading.text if unsure else "")
        self.text.setVisible(bool(unsure))
        entries = (*reading.entries, *unsure)
        self.bias.setVisible(
            not reading.profile and any(e.bias == self.bias.value for e in entries)
        )
        self.inflect.setVisible(not reading.profile and any(map(can_inflect, entries)))
        self._show_rows()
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

    def _target(self, reading: Reading) -> Profile:
        listed = self.session.find(self.profile_key or "")
        name = self.name.text().strip() or importing.name_for(reading, self._source)
        if listed and self.into.key == _ADD:
            return listed
        return importing.empty_profile(reading, name[:MAX_NAME], listed)

    def _show_rows(self) -> None:
        if self._found:
            reading = self._found.reading
            update = self._found.compare(self._target(reading), reading.entries)
            self.rows.show_groups(import_preview.shown_groups(reading, update))
            self._show_outcomes()

    def _show_source(self) -> None:
        if (number := self.table.currentIndex().row()) >= 0 and self.text.isVisible():
            self.text.show_row(self.rows.source_row(number))

    def _update(
        self, found: import_preview.ReadList, profile: Profile
    ) -> tuple[ListUpdate, set[str]]:
        """What the ticks do to the profile, and the keys of the rows that take effect. A row that
        was edited here is remembered as the list has it, and added as the user's."""
        ticked = {pick.entry.key for pick in self.rows.picks if pick.on and not pick.edits}
        reading = found.reading
        taken_unsure = (entry for entry in reading.unsure_entries if entry.key in ticked)
        entries = sorted((*reading.entries, *taken_unsure), key=lambda entry: entry.key in ticked)
        update = found.compare(profile, importing.tagged(entries, [self.tag.text()]))
        keeps_mine = not (update.earlier or self.theirs_win.isChecked())
        unchanged = {RowState.SAME, RowState.YOURS} if keeps_mine else {RowState.SAME}
        return update, ticked & update.keys(*set(RowState) - unchanged)

    def _show_outcomes(self) -> None:
        if (found := self._found) is None:
            return
        update, taken = self._update(found, self._target(found.reading))
        picks = self.rows.picks
        added = [
            pick.entry for pick in picks if pick.on and (pick.edits or pick.entry.key in taken)
        ]
        adding = (taken & found.common.keys()) - update.keys(RowState.GONE)
        fresh = [entry for entry in added if entry.key in adding]
        common = {entry.key for entry in fresh if entry.enabled}
        self.rows.show_outcomes(update.rows, taken, common)
        untick = (
            "Untick them" if len(common) > 1 else "Untick it",
            lambda: self.rows.untick(common),
        )
        self.common.say(Tone.WARNING, found.warning(fresh), untick)
        ticked = sum(pick.on for pick in picks)
        new = len(added) - len(taken & update.keys(RowState.YOURS))
        counts = {"new": new, "listed already": ticked - new, "left out": len(picks) - ticked}
        said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        if update.earlier:
            self.heading.setText(f"Since the last import: {update.summary}")
        else:
            self.heading.setText(": ".join(filter(None, (found.reading.kind, said))))
        self.name.setVisible(self.into.key == _NEW)
        self.theirs_win.setVisible(not update.earlier and bool(update.having(RowState.YOURS)))
        self.confirm.setEnabled(bool(ticked or update.earlier or found.reading.profile))

    def _import(self) -> None:
        """With a long list, working it out and storing it each get a turn of the event loop."""
        if (found := self._found) is None:
            return
        self.job.worker.reset()  # so that it has ended by the time that the dialog closes
        before = self._target(found.reading)
        try:
            after = self._imported(found, before)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self.confirm.setEnabled(False)
        next_turn(self, partial(self._store, found, before, after))

    def _imported(self, found: import_preview.ReadList, profile: Profile) -> Profile:
        ticked, tags = [pick for pick in self.rows.picks if pick.on], [self.tag.text()]
        if found.reading.profile and self.into.key == _NEW:
            return profile.with_entries(importing.tagged((pick.entry for pick in ticked), tags))
        update, taken = self._update(found, profile)
        edited = importing.tagged((pick.entry for pick in ticked if pick.edits), tags)
        return editing.adding(update.apply(profile, taken), edited)

    def _store(self, found: import_preview.ReadList, before: Profile, after: Profile) -> None:
        self.confirm.setEnabled(True)
        text = f"Import {found.record.source}"
        try:
            if self.into.key == _NEW:
                self.session.create(text, after)
            elif not self.edit(text, lambda now: reconcile(before, after, now)):
                return
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self.accept()
        ticked = [pick.entry for pick in self.rows.picks if pick.on]
        if ticked and all(entry.mode is Mode.IDS and not entry.vocabulary for entry in ticked):
            self.session.requested.emit(Action.NAME_IDS)
        else:
            added = {e.key for e in self.session.entries} - {e.key for e in before.entries}
            self.session.noted.emit(f"Added {counted(len(added), 'entry', 'entries')}.")


def show(window: QWidget, session: Session, source: Path | str) -> None:
    ImportDialog(window, session, source)


def pick(window: QWidget, session: Session) -> None:
    for path in pick_files(window, session, "Import a list"):
        show(window, session, path)
