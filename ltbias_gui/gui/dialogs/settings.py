"""A profile's protected words, language and included profiles."""

from __future__ import annotations

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Combo, button, column, label, named, row, text_box
from ltbias_gui.text.languages import LANGUAGES, OTHER

_KEY = Qt.ItemDataRole.UserRole


class SettingsDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Protected words and settings")
        profile = session.current
        self.protected = text_box("Protected words", "Such as Seraphina")
        self.protected.setPlainText("\n".join(profile.protected))
        self.includes = named(QListWidget(), "Included profiles")
        for other in session.listing.profiles:
            if other.key != profile.key:
                item = QListWidgetItem(other.name, self.includes)
                item.setData(_KEY, other.key)
                included = other.key in profile.includes
                item.setCheckState(Qt.CheckState.Checked if included else Qt.CheckState.Unchecked)
        languages = [*LANGUAGES.items(), (OTHER, "Another language (no word list)")]
        self.language = Combo("Language", languages, "Which words are checked for collateral.")
        self.language.setMinimumContentsLength(26)
        self.language.select(profile.language if profile.language in LANGUAGES else OTHER)
        self.tuned = QCheckBox("Use the word counts from my chats")
        self.tuned.setChecked(bool(profile.chat_counts))
        self.tuned.setEnabled(bool(profile.chat_counts))
        self.tuned.setToolTip("Tools › Find clichés collects them.")
        left = column(
            label("Protected words", "heading"),
            label(
                "Never hit as collateral. Put your characters' names here, one a line.",
                "muted",
                wrap=True,
            ),
            self.protected,
        )
        right = column(
            label("Include other profiles", "heading"),
            label(
                "Their entries go out with this one's. Where both list a word, this one wins.",
                "muted",
                wrap=True,
            ),
            self.includes,
        )
        body = row(left, right)
        body.setSpacing(16)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.present(
            body,
            row(label("I play in"), self.language, None, self.tuned),
            grow=body,
            buttons=(None, self.closer("Cancel"), button("OK", self._apply, primary=True)),
            size=(700, 420),
        )

    def _apply(self) -> None:
        profile = self.session.current
        words = (word.strip() for word in re.split("[\n,]", self.protected.toPlainText()))
        items = [self.includes.item(number) for number in range(self.includes.count())]
        ticks = {item.data(_KEY): item.checkState() == Qt.CheckState.Checked for item in items}
        kept = [key for key in profile.includes if ticks.get(key, True)]
        if self.session.set_profile(
            "Change settings",
            protected=tuple(dict.fromkeys(filter(None, words))),
            includes=tuple(dict.fromkeys([*kept, *filter(ticks.get, ticks)])),
            language=self.language.key,
            chat_counts=profile.chat_counts * self.tuned.isChecked(),
        ):
            self.accept()


def show(window: QWidget, session: Session) -> None:
    SettingsDialog(window, session)
