"""What is being typed, or the selected entries: how they fare, and their settings."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QCheckBox, QFormLayout, QLayout, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.panels import across_models
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.explanation import Explanation
from ltbias_gui.gui.panels.uses import Uses
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Box,
    Combo,
    Disclosure,
    ElidedLabel,
    Line,
    QuietButton,
    button,
    column,
    label,
    named,
    page,
    row,
    scrolling,
)
from ltbias_gui.gui.widgets.strength import BiasControl
from ltbias_gui.library.status import preview
from ltbias_gui.plan.problem import Fix, overridden
from ltbias_gui.profile import Entry, Mode, Override
from ltbias_gui.text import patterns
from ltbias_gui.text.typed import shown_text
from ltbias_gui.text.wording import counted, quoted
from ltbias_gui.text.words import visible

_MODES = {
    Mode.WORD: "Every form",
    Mode.EXACT: "Exactly this",
    Mode.CONTAINING: "Tokens containing it",
    Mode.PATTERN: "As a pattern",
}
_WORDED = (Mode.WORD, Mode.PATTERN)
_MODE_TIP = (
    "Every form: with and without a space before it, capitalised or not.\n"
    "Exactly this: only as typed, spaces included.\n"
    "Tokens containing it: every token that holds the text, such as * or —.\n"
    "As a pattern: (her|his) is a choice, and a lone * is a gap of a few words."
)
_OWN_TIP = (
    "This list is shared with other profiles. While this is ticked, changes to the entry stay "
    "here, and a new entry doesn't reach the others."
)
_WORDINGS_TIP = (
    "A word in all its endings, and a phrase however it is worded: “a shiver ran down her spine” "
    "also catches “cold shivers running down Mara's spine”."
)
_NARRATION_TIP = "Characters may still say it, inside quotation marks."
_HINT = "Type a word or select an entry to see whether it is stopped, and what goes with it."
_TWO_COLUMNS = 95
"""The width, in letters, from which the settings stand beside the explanation."""


class Inspector(Box):
    def __init__(self, session: Session, panel: EntriesPanel, counter: Worker) -> None:
        """`counter` is the worker that has the chats in memory."""
        super().__init__(parts := column(margin=1))
        self._session, self._panel, self._line, self._parts = session, panel, panel.add_line, parts
        self._entries: list[Entry] = []
        self._is_draft = True
        self._came_from: QWidget | None = None
        self.title = ElidedLabel(Tone.TITLE)
        self.add = button("Add", panel.add_typed, "Or press Enter.", primary=True)
        self.title.setMinimumHeight(self.add.sizeHint().height())
        self.pattern = label(tone=Tone.MUTED, wrap=True)
        self.explanation = Explanation(session)
        self.forget = QuietButton(
            "Forget my ticks", partial(self._set, "Forget ticks", overrides=())
        )
        self.uses = Uses(session, counter)
        self.across = QuietButton("On all my models…", self._show_across_models)
        heading = row(self.title, self.add, grow=self.title)
        told = (self.pattern, self.explanation, self.forget, self.uses, self.across)
        story = column(heading, *told, None, margin=10)
        parts.addWidget(scrolling("The entry", page(story)), 1)
        parts.addLayout(self._settings())
        parts.setSpacing(0)

        self.bias.chosen.connect(lambda bias: self._set("Set bias", bias=bias))
        self.bias.box.returnPressed.connect(self._go_back)
        self.mode.activated.connect(lambda: self._set("Change match", mode=Mode(self.mode.key)))
        self.inflect.clicked.connect(lambda on: self._set("Change wordings", inflect=on))
        self.narration.clicked.connect(lambda on: self._set("Spare speech", narration_only=on))
        self.uses.spared_changed.connect(lambda spared: self._set("Change wordings", spared=spared))
        self.own.clicked.connect(lambda on: self._set("Change sharing", own=on))
        for box in (self.tags, self.note):
            box.editingFinished.connect(self._commit)
        self.explanation.overridden.connect(self._override)
        self.explanation.offer_taken.connect(self._take_offer)
        panel.focus_changed.connect(self._follow)
        session.finishing.connect(self._commit)
        session.edited.connect(self._show_settings)
        session.listed.connect(self._show_sharing)
        session.reviewed.connect(self._follow)
        self._follow()

    def _settings(self) -> QLayout:
        self.bias = BiasControl()
        self.inflect = named(QCheckBox("Any wording"), "Any wording", _WORDINGS_TIP)
        self.narration = named(QCheckBox("Only in narration"), "Only in narration", _NARRATION_TIP)
        self.own = named(QCheckBox("Only in this profile"), "Only in this profile", _OWN_TIP)
        self.mode = Combo("Match", [(mode.value, text) for mode, text in _MODES.items()], _MODE_TIP)
        self.tags, self.note = Line("Tags"), Line("Note")
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        for title, field in ("Match", self.mode), ("Tags", self.tags), ("Note", self.note):
            form.addRow(title, field)
        self.more = Disclosure("Match, tags and note", page(form))
        layout = column(self.bias, row(self.inflect, self.narration, None), self.own, self.more)
        layout.setContentsMargins(10, 8, 10, 6)
        layout.setSpacing(6)
        layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        return layout

    def edit_bias(self) -> None:
        """Enter leads back to where the user was, so that they can go on typing."""
        self._came_from = QApplication.focusWidget()
        self.bias.box.setFocus()
        self.bias.box.selectAll()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() > self.fontMetrics().averageCharWidth() * _TWO_COLUMNS
        direction = QBoxLayout.Direction
        self._parts.setDirection(direction.LeftToRight if wide else direction.TopToBottom)
        super().resizeEvent(event)

    def _show_across_models(self) -> None:
        across_models.show(self.window(), self._session, self._entries[0])

    def _go_back(self) -> None:
        if self._came_from in (self._line, self._panel.table):
            self._came_from.setFocus()
        self._came_from = None

    def _follow(self) -> None:
        fault, session, explanation = self._show_settings(), self._session, self.explanation
        session.worker.forget(preview.explain)
        single = self._entries[0] if len(self._entries) == 1 else None
        self.uses.show_entry(single and replace(single, key="") if self._is_draft else single)
        models = {(each.model, each.destination) for each in session.listing.profiles}
        self.across.setVisible(single is not None and len(models) > 1)
        if fault:
            explanation.say(fault, Tone.ERROR)
        elif not self._entries:
            explanation.say(_HINT)
        elif len(self._entries) > 1 and self._is_draft:
            explanation.say(f"Enter adds {quoted((entry.text for entry in self._entries), 12)}.")
        elif len(self._entries) > 1:
            explanation.say("These settings change all the selected entries.")
        elif session.overview is None:
            explanation.say(session.plan_error or "Working it out…")
        else:
            done, failed = explanation.show_entry, partial(explanation.say, tone=Tone.ERROR)
            session.worker.run(done, failed, preview.explain, session.planned, self._entries[0])

    def _show_settings(self) -> str:
        """Returns what is wrong with the typed text, if anything."""
        if any(box.isModified() for box in (self.bias.box, self.tags, self.note)):
            return ""  # what is being typed there stays, and so do the entries that it is for
        typing = bool(self._line.text()) and self._session.profile is not None
        selected = self._panel.selected()
        typing &= not (selected and self._panel.table.hasFocus())
        self._is_draft, fault = typing or not selected, ""
        try:
            self._entries = self._line.read().entries if typing else selected
        except LtbiasError as error:
            self._entries, fault = [], str(error)
        entries = self._entries or [self._line.template]
        text = shown_text(entries[0]) if self._entries else "New entries"
        if len(entries) > 1:
            text = counted(len(entries), "entry", "entries")
        title = patterns.title(text) if entries[0].mode is Mode.PATTERN else text
        self.title.show_text(title)
        self.pattern.setText(text)
        self.pattern.setVisible(title != text)
        self.add.setVisible(typing)
        self.forget.setVisible(len(entries) == 1 and bool(entries[0].overrides))
        self._show_values(entries)
        return fault

    def _show_values(self, entries: list[Entry]) -> None:
        def values(field: str, among: list[Entry] = entries) -> set[Any]:
            return set(map(attrgetter(field), among))

        first, modes = entries[0], values("mode")
        if len(values("bias")) == 1:
            self.bias.show_bias(first.bias)
        else:
            self.bias.show_mixed()
        self.mode.setPlaceholderText("Mixed" if len(modes) > 1 else "Token ids")
        self.mode.select("" if len(modes) > 1 else first.mode.value)
        self.mode.setEnabled(Mode.IDS not in modes)
        worded = [entry for entry in entries if entry.mode in _WORDED]
        for box, field in (self.inflect, "inflect"), (self.narration, "narration_only"):
            box.setEnabled(bool(worded))
            _tick(box, values(field, worded))
        self._show_sharing()
        _tick(self.own, values("own"))
        shared = _shared_tags(entries)
        self.tags.setText(", ".join(shared))
        mixed = any(len(tags) > len(shared) for tags in values("tags"))
        self.tags.setPlaceholderText("Mixed; type to add one" if mixed else "With commas between")
        mixed = len(values("note")) > 1
        self.note.setText("" if mixed else first.note)
        self.note.setPlaceholderText("Mixed" if mixed else "")

    def _show_sharing(self) -> None:
        """Token ids hold for one model only, so they are never shared."""
        is_linked = bool(self._session.linked)
        self.own.setVisible(is_linked and all(e.mode is not Mode.IDS for e in self._entries))

    def _set(self, text: str, /, **fields: Any) -> None:
        if self._is_draft:
            self._line.set_fields(**fields)
            self._follow()
        elif not self._session.set_fields(text, self._entries, **fields):
            self._show_settings()

    def _commit(self) -> None:
        self.bias.commit()
        if self.note.isModified():
            self.note.setModified(False)
            self._set("Edit note", note=self.note.text())
        if self.tags.isModified():
            self.tags.setModified(False)
            self._set_tags([tag.strip() for tag in self.tags.text().split(",") if tag.strip()])

    def _set_tags(self, typed: list[str]) -> None:
        """Tags that only some of the entries have stay."""
        if self._is_draft:
            self._set("Edit tags", tags=tuple(dict.fromkeys(typed)))
            return
        shared = _shared_tags(self._entries)
        changes = {
            e.key: {"tags": tuple(dict.fromkeys([*typed, *(t for t in e.tags if t not in shared)]))}
            for e in self._entries
        }
        self._session.fix(Fix("Edit tags", changes=changes))

    def _override(self, override: Override) -> None:
        if self._is_draft:
            self._set("", overrides=overridden(self._line.template, override).overrides)
        elif self._entries:
            text = f"{'Tick' if override.on else 'Untick'} {visible(override.piece)}"
            self._set(text, overrides=overridden(self._entries[0], override).overrides)

    def _take_offer(self, fix: Fix) -> None:
        """An offer that changes what is being typed applies to the entry that it becomes."""
        if self._is_draft and self._entries and (fields := fix.changes.get(self._entries[0].key)):
            self._set(fix.label, **fields)
        elif self._session.fix(fix) and fix.add:
            self._session.noted.emit(f"Added {quoted(entry.text for entry in fix.add)}.")


def _tick(box: QCheckBox, values: set[bool]) -> None:
    box.setTristate(False)
    if len(values) > 1:
        box.setCheckState(Qt.CheckState.PartiallyChecked)
    else:
        box.setCheckState(Qt.CheckState.Checked if True in values else Qt.CheckState.Unchecked)


def _shared_tags(entries: list[Entry]) -> list[str]:
    return [tag for tag in entries[0].tags if all(tag in entry.tags for entry in entries)]
