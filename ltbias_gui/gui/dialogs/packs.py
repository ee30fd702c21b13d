"""Choosing starter packs, each of which can be read before it is ticked."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Line, button, column, label, named, row
from ltbias_gui.gui.widgets.strength import strength
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.lists.pack_updates import with_pack
from ltbias_gui.mining import packs
from ltbias_gui.profile import MAX_NAME, Entry, Profile
from ltbias_gui.text.cast import PERSONA_PACK
from ltbias_gui.text.wording import counted


class PackChoice(QWidget):
    """The packs beside the description and entries of the one that is highlighted."""

    def __init__(self, *, recommend: bool, profile: Profile | None = None) -> None:
        super().__init__()
        self._packs = packs.packs()
        self.list = named(QListWidget(), "Starter packs")
        added = {entry.source for entry in profile.entries} if profile else set()
        for pack in self._packs:
            title = f"{pack.title} (added)" if pack.id in added else pack.title
            item = QListWidgetItem(title, self.list)
            item.setSizeHint(QSize(0, 2 * self.fontMetrics().height()))
            item.setCheckState(_state(recommend and pack.recommended))
        self.persona = Line("Your persona's name", "Your persona's name")
        self.persona.setText(profile.persona if profile else "")
        self.persona.setMaxLength(MAX_NAME)
        self.description = label(tone=Tone.MUTED, wrap=True)
        self.contents = Table("What the pack holds", {"Cliché": 0, "Strength": 12}, _cells)
        shown = column(self.description, self.contents, grow=self.contents)
        layout = row()
        layout.addLayout(column(self.list, self.persona, grow=self.list), 2)
        layout.addLayout(shown, 4)
        self.setLayout(layout)
        self.list.currentRowChanged.connect(self._show_pack)
        self.list.itemChanged.connect(self._follow_tick)
        self.persona.textChanged.connect(self._show_pack)
        self.list.setCurrentRow(0)

    @property
    def ticked(self) -> list[str]:
        states = (self.list.item(number).checkState() for number in range(len(self._packs)))
        return [p.id for p, state in zip(self._packs, states, strict=True) if state == _state(True)]

    def tick(self, id: str, on: bool = True) -> None:
        self.list.item([pack.id for pack in self._packs].index(id)).setCheckState(_state(on))

    def apply(self, profile: Profile) -> Profile:
        """Raises if “Don't speak for me” is ticked without a name."""
        if PERSONA_PACK in self.ticked:
            profile = replace(profile, persona=" ".join(self.persona.text().split()))
        return reduce(with_pack, self.ticked, profile)

    def follow_up(self, parent: QWidget, session: Session) -> None:
        """What a bias can't do for “Don't speak for me”, to paste into the frontend."""
        if PERSONA_PACK not in self.ticked:
            return
        dialog = Dialog(parent, session, "Don't speak for me")
        intro = "A mild bias on your name helps, and these two do the rest. Paste each in."
        parts = column(label(intro, wrap=True))
        for title, text in packs.persona_extras(self.persona.text()):
            body = label(text, wrap=True)
            copy = button("Copy", partial(QApplication.clipboard().setText, text))
            parts.addWidget(label(title, Tone.HEADING, wrap=True))
            parts.addLayout(row(body, copy, grow=body))
        dialog.present(parts, buttons=(None, dialog.closer()), size=(620, 0))

    def _follow_tick(self, item: QListWidgetItem) -> None:
        self.list.setCurrentItem(item)
        self._show_pack()

    def _show_pack(self) -> None:
        pack = self._packs[self.list.currentRow()]
        self.description.setText(pack.description)
        name = self.persona.text().strip() or "(your persona's name)"
        self.contents.show_rows(packs.pack_entries(pack.id, name))
        self.persona.setVisible(pack.needs_persona or PERSONA_PACK in self.ticked)


def _state(on: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if on else Qt.CheckState.Unchecked


def _cells(entry: Entry) -> tuple[str, str]:
    where = " (in narration)" if entry.narration_only else ""
    return entry.text + where, strength(entry.bias)


def show(parent: QWidget, session: Session) -> None:
    dialog = Dialog(parent, session, "Starter packs")
    choice = PackChoice(recommend=False, profile=session.current)

    def add() -> None:
        before = {entry.key for entry in session.current.entries}
        if dialog.edit("Add starter packs", choice.apply):
            added = sum(entry.key not in before for entry in session.current.entries)
            session.noted.emit(f"Added {counted(added, 'entry', 'entries')}.")
            dialog.accept()
            choice.follow_up(parent, session)

    go = button("Add", add, primary=True)
    go.setEnabled(False)
    choice.list.itemChanged.connect(lambda: go.setEnabled(bool(choice.ticked)))
    intro = label("Click a pack to read it, and tick those that you want.", wrap=True)
    buttons = (None, dialog.closer("Cancel"), go)
    dialog.present(intro, choice, grow=choice, buttons=buttons, size=(680, 520))
