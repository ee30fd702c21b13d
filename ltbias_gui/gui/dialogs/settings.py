"""A profile's protected words, cast, language, limits, and the other lists that it uses."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QSpinBox,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Combo,
    Item,
    Line,
    button,
    column,
    label,
    named,
    page,
    row,
    text_box,
)
from ltbias_gui.gui.widgets.check_list import CheckList
from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import Profile
from ltbias_gui.store.reconcile import reconcile
from ltbias_gui.text.languages import AUTO, LANGUAGES, OTHER
from ltbias_gui.text.wording import quoted

_MOST = 1_000_000


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Protected words and settings")
        self._profile = session.current
        self.tabs = QTabWidget()
        self.tabs.addTab(self._names_page(), "Words and names")
        self.tabs.addTab(self._lists_page(), "Other lists")
        self.tabs.addTab(self._limits_page(), "Language and limits")
        self._as_opened = self._values()
        buttons = (None, self.closer("Cancel"), button("OK", self._apply, primary=True))
        self.present(self.tabs, grow=self.tabs, buttons=buttons, size=(620, 440))
        self.protected.setFocus()

    def _names_page(self) -> QWidget:
        profile = self._profile
        self.protected = text_box("Protected words", "One a line, such as Seraphina")
        self.protected.setPlainText("\n".join(profile.protected))
        self.characters = text_box("Characters", "One a line")
        self.characters.setPlainText("\n".join(profile.characters))
        self.persona = Line("Your persona", "The character that you play")
        self.persona.setText(profile.persona)
        left = _section(
            "Protected words", "Never stopped along with a word on your list.", self.protected
        )
        right = _section(
            "Only for these characters",
            "The SillyTavern link picks this profile in their chats. Leave it empty for all chats.",
            self.characters,
            *_heading("Your persona", "For “Don't speak for me”."),
            self.persona,
        )
        body = row(left, right, margin=12)
        body.setSpacing(16)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        return page(body)

    def _lists_page(self) -> QWidget:
        session, profile = self.session, self._profile
        same_list = {profile.key, *(other.key for other in session.linked)} - {*profile.includes}
        names = {p.key: p.name for p in session.listing.profiles if p.key not in same_list}
        for key in profile.includes:
            names.setdefault(key, f"{session.library.name_of(key)} (missing)")
        self.includes = CheckList("Included profiles", names.items(), profile.includes)
        self.linked = QCheckBox("Keep this list in step with the other models")
        self.linked.setChecked(True)
        layout = _section(
            "Also use the entries of",
            "Where both list a word, this profile's entry wins."
            if names
            else "There is no other profile yet.",
            self.includes,
        )
        if session.linked:
            others = quoted(other.name for other in session.linked)
            layout.addWidget(self.linked)
            layout.addWidget(label(f"Edits here also reach {others}.", Tone.MUTED, wrap=True))
        return page(column(layout, margin=12))

    def _limits_page(self) -> QWidget:
        profile = self._profile
        languages = {AUTO: "Tell it from my entries", **LANGUAGES, OTHER: "Another language"}
        languages.setdefault(profile.language, profile.language)
        self.language = Combo("Language", languages.items(), "Whose everyday words are spared.")
        self.language.select(profile.language)
        self.max_ids = _limit("Most token ids", profile.max_ids)
        self.max_strings = _limit("Most string bans", profile.max_strings)
        self.tuned = QCheckBox("Use the word counts from my chats")
        self.tuned.setChecked(bool(profile.chat_counts))
        self.tuned.setEnabled(bool(profile.chat_counts))
        self.tuned.setToolTip("Find clichés collects them.")
        form = QFormLayout()
        form.addRow("Language", self.language)
        form.addRow("", self.tuned)
        form.addRow("Most token ids", self.max_ids)
        form.addRow("Most string bans", self.max_strings)
        hint = "Set a limit only if your server or provider refuses long lists."
        return page(column(form, label(hint, Tone.MUTED, wrap=True), None, margin=12))

    def _values(self) -> dict[str, Any]:
        profile, on = self._profile, self.includes.checked
        return {
            "protected": _words(self.protected.toPlainText(), profile.protected),
            "characters": _words(self.characters.toPlainText(), profile.characters),
            "persona": self.persona.text().strip(),
            "includes": tuple(dict.fromkeys([*(k for k in profile.includes if k in on), *on])),
            "language": self.language.key,
            "max_ids": self.max_ids.value() or None,
            "max_strings": self.max_strings.value() or None,
            "chat_counts": profile.chat_counts if self.tuned.isChecked() else "",
        }

    def _apply(self) -> None:
        """Only what the user changed here, so that edits from elsewhere in the meantime stay."""
        changed = {
            name: new for name, new in self._values().items() if new != self._as_opened[name]
        }

        def change(now: Profile) -> Profile:
            merged = reconcile(self._profile, replace(self._profile, **changed), now)
            return merged if self.linked.isChecked() else profiles.unlinked(merged)

        if self.edit("Change settings", change):
            self.accept()


def _heading(title: str, explanation: str) -> tuple[Item, Item]:
    return label(title, Tone.HEADING), label(explanation, Tone.MUTED, wrap=True)


def _section(title: str, explanation: str, *items: Item) -> QVBoxLayout:
    return column(*_heading(title, explanation), *items, grow=items[0])


def _limit(name: str, value: int | None) -> QSpinBox:
    box = named(QSpinBox(), name)
    box.setRange(0, _MOST)
    box.setSingleStep(50)
    box.setSpecialValueText("No limit of my own")
    box.setValue(min(value or 0, _MOST))
    return box


def _words(text: str, known: tuple[str, ...]) -> tuple[str, ...]:
    """Commas separate too, except in a line that was there already."""
    words: list[str] = []
    for line in text.splitlines():
        words += [line] if line in known else map(str.strip, re.split("[,，、]", line))
    return tuple(dict.fromkeys(filter(None, words)))


def show(parent: QWidget, session: Session) -> None:
    SettingsDialog(parent, session)
