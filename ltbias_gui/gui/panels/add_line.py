"""The line in which entries are typed, and what its text stands for."""

from __future__ import annotations

import re
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Line, on_key
from ltbias_gui.library import editing
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text import patterns

_SEVERAL = re.compile(r"\S\s*[\n\t，、；;]\s*\S|\w[^,]*,[^,]+,")


def may_be_list(text: str) -> bool:
    """Whether to let the import preview ask. One comma is common within a phrase."""
    text = text.strip()
    if "\n" in text:
        return True
    return bool(_SEVERAL.search(text[:1000])) and not (
        text.startswith("[") or patterns.is_pattern(text) or patterns.offered(text)
    )


class AddLine(Line):
    list_pasted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(
            "Add a word, phrase or pattern",
            "Add a word, phrase or pattern…",
            "Press Enter to add. A pattern may hold choices, as in (down|up) (her|his) spine, or "
            "a gap, as in not *, but. You can also paste a whole list here.",
        )
        self._session = session
        self._profile = ""
        self.template = Entry("…", inflect=True)
        """The bias, mode and so on that typed entries get."""
        self.waiting: dict[str, tuple[str, Entry]] = {}
        """By profile key: the text and template that were left half-typed there."""
        on_key(self, "Escape", self.clear)
        self.textEdited.connect(self._catch_list)
        session.switched.connect(self._switch)

    def entries(self) -> list[Entry]:
        """Raises if the text can't be an entry."""
        like, text = self.template, self.text()
        vocabulary = self._session.library.target(self._session.current).vocabulary or ""
        mode = Mode.PATTERN if like.mode is Mode.WORD and patterns.is_pattern(text) else like.mode
        entries = editing.typed_entries(
            text, like.bias, mode, inflect=like.inflect, vocabulary=vocabulary
        )
        return [
            replace(e, tags=like.tags, note=like.note, overrides=like.overrides) for e in entries
        ]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            pasted = QApplication.clipboard().text()
            if len(pasted) > self.maxLength() or may_be_list(pasted):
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
        fresh = Entry("…", self.template.bias, inflect=self.template.inflect)
        text, self.template = self.waiting.pop(self._profile, ("", fresh))
        self.setText(text)
