"""The line in which entries are typed, and what its text stands for."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Line, on_key
from ltbias_gui.profile import Entry
from ltbias_gui.text import typed


class AddLine(Line):
    list_pasted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(
            "Add a word, phrase or pattern",
            "Add a word or phrase…",
            "Press Enter to add (Ctrl+L leads here). It may hold choices, as in his/her eyes, a "
            "gap, as in not X, but Y, or a bias, as in smirk: -3. You can also paste a whole list.",
        )
        self._session = session
        self._profile = ""
        self.template = Entry("…", inflect=True)
        """The bias, mode and so on that typed entries get."""
        self.asked: dict[str, Any] = {}
        """What the user has set for this very text. An entry that is listed already takes it."""
        self.waiting: dict[str, tuple[str, Entry]] = {}
        """By profile key: the text and template that were left half-typed there."""
        on_key(self, "Escape", self.start_anew)
        self.textEdited.connect(self._catch_list)
        session.switched.connect(self._switch)

    def read(self) -> typed.TypedLine:
        """Raises if the text can't be an entry."""
        vocabulary = self._session.library.target(self._session.current).vocabulary or ""
        line, like = typed.read_line(self.text(), self.template, vocabulary), self.template
        narrowed = partial(replace, spared=like.spared, narration_only=like.narration_only)
        return line._replace(entries=list(map(narrowed, line.entries)))

    def set_fields(self, **fields: Any) -> None:
        self.template = replace(self.template, **fields)
        if self.text():
            self.asked |= fields

    def start_anew(self) -> None:
        """What was meant for the last entry alone is forgotten."""
        self.template = replace(
            self.template, note="", overrides=(), own=False, spared=(), narration_only=False
        )
        self.asked = {}
        self.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            pasted = QApplication.clipboard().text()
            if typed.is_several(pasted):
                self.list_pasted.emit(pasted)
                return
        super().keyPressEvent(event)

    def _catch_list(self, text: str) -> None:
        """For a paste from the context menu, or a drop."""
        if "\n" in text.strip():
            self.clear()
            self.list_pasted.emit(text)

    def _switch(self) -> None:
        if self.text():
            self.waiting[self._profile] = self.text(), self.template
        self._profile = self._session.profile.key if self._session.profile else ""
        fresh = Entry("…", self.template.bias, inflect=True)
        text, self.template = self.waiting.pop(self._profile, ("", fresh))
        self.asked = {}
        self.setText(text)
