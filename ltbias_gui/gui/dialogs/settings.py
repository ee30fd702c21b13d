"""A profile's protected words, cast, language, limits, and whom it shares its list with."""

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
from ltbias_gui.profile import Profile, one_line
from ltbias_gui.store.reconcile import reconcile
from ltbias_gui.text.languages import AUTO, LANGUAGES, OTHER
from ltbias_gui.text.wording import quoted

_MOST = 1_000_000
_IN_STEP = ""
"""Among the keys of included profiles, it stands for the shared list."""


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Protected words and settings")
        self._profile = session.current
        self.tabs = QTabWidget()
        self.tabs.addTab(self._names_page(), "Words and names")
        self.tabs.addTab(self._limits_page(), "Language and limits")
        self.tabs.addTab(self._sharing_page(), "Shared list")
        self.tabs.setTabVisible(2, bool(session.linked or self._profile.includes))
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

    def _sharing_page(self) -> QWidget:
        """Only for ending it. Lists are shared by using one with another model or character."""
        session, ties = self.session, {}
        if others := quoted(other.name for other in session.linked):
            ties[_IN_STEP] = f"Keep this list in step with {others}"
        for key in self._profile.includes:
            missing = "" if session.listing.find(key) else " (missing)"
            ties[key] = f"Also use the entries of “{session.library.name_of(key)}”{missing}"
        self.sharing = CheckList("Shared lists", ties.items(), ties)
        hint = "Untick a line to end it. The other profiles keep all their entries."
        return page(column(_section("What this profile shares", hint, self.sharing), margin=12))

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
        profile, on = self._profile, self.sharing.checked
        return {
            "protected": words_in(self.protected.toPlainText(), profile.protected),
            "characters": words_in(self.characters.toPlainText(), profile.characters),
            "persona": self.persona.text().strip(),
            "includes": tuple(key for key in profile.includes if key in on),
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

        leaves = bool(self.session.linked) and _IN_STEP not in self.sharing.checked

        def change(now: Profile) -> Profile:
            merged = reconcile(self._profile, replace(self._profile, **changed), now)
            return profiles.unlinked(merged) if leaves else merged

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


def words_in(text: str, known: tuple[str, ...]) -> tuple[str, ...]:
    """Commas separate too, except in a line that was there already."""
    words: list[str] = []
    for line in text.splitlines():
        words += [line] if line in known else map(str.strip, re.split("[,，、]", line))
    return tuple(dict.fromkeys(filter(None, words)))


def show(parent: QWidget, session: Session) -> None:
    SettingsDialog(parent, session)


def characters(parent: QWidget, session: Session) -> None:
    SettingsDialog(parent, session).characters.setFocus()


def rename(parent: QWidget, session: Session) -> None:
    def apply() -> None:
        name = one_line(line.text())
        if dialog.edit("Rename profile", lambda profile: replace(profile, name=name)):
            dialog.accept()
            if (given := session.current.name) != name:
                session.noted.emit(f"“{name}” is taken, so it is now “{given}”.")

    dialog = Dialog(parent, session, "Rename the profile")
    line = Line("Profile name")
    line.setText(session.current.name)
    line.selectAll()
    buttons = (None, dialog.closer("Cancel"), button("Rename", apply, primary=True))
    dialog.present(line, buttons=buttons, size=(420, 0))
    line.setFocus()
