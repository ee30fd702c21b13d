"""Search a vocabulary, and add the tokens that you find."""

from __future__ import annotations

from PySide6.QtWidgets import QCheckBox, QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Combo, Line, button, label, named, row
from ltbias_gui.gui.widgets.strength import BiasControl
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles.editing import adding
from ltbias_gui.profile import MAX_TEXT, Entry, Mode
from ltbias_gui.text import typed
from ltbias_gui.text.wording import counted
from ltbias_gui.text.words import visible

_MOST_ADDED = 5000


class BrowserDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Browse a vocabulary")
        self._tokens: models.Tokens | None = None
        self._key = ""
        library = session.library
        self.vocabulary = Combo(
            "Vocabulary", pickers.vocabulary_items(library, installed=True), pickers.TOKENIZER_TIP
        )
        self.vocabulary.setMinimumContentsLength(18)
        self.vocabulary.setCurrentIndex(
            max(0, self.vocabulary.findData(library.target(session.current).vocabulary))
        )
        self.query = Line("Search", "Text, an id, or a range such as 100-200")
        self.pattern = named(
            QCheckBox("Pattern"), "Pattern", "Search with a regular expression, such as ^␣whisp."
        )
        self.table = Table("Tokens", {"Id": 9, "Token": 0, "Kind": 10}, self._cells)
        self.count = label(tone=Tone.MUTED)
        self.bias = BiasControl()
        self.add = button("Add selected", self._add_selected, primary=True)
        self.add_all = button(
            "Add all that contain it",
            self._add_containing,
            "As one entry, which works on any model.",
        )
        self.query.textChanged.connect(self._search)
        self.pattern.toggled.connect(self._search)
        self.vocabulary.activated.connect(self._search)
        self.table.on_selection(
            lambda: self.add.setEnabled(self.table.selectionModel().hasSelection())
        )
        self.present(
            row(self.vocabulary, self.query, self.pattern, grow=self.query),
            self.table,
            self.bias,
            grow=self.table,
            buttons=(self.count, None, self.closer(), self.add_all, self.add),
            size=(720, 600),
        )
        self.add.setEnabled(False)
        self.query.setFocus()
        self._search()

    def _cells(self, number: int) -> tuple[str, ...]:
        assert self._tokens
        kind = "special" if self._tokens.special[number] else ""
        return str(self._tokens.ids[number]), visible(self._tokens.piece(number)), kind

    def _search(self) -> None:
        key, query, pattern = self.vocabulary.key, self.query.text(), self.pattern.isChecked()
        self.add_all.setEnabled(bool(query) and not pattern)
        self.job.banner.clear()
        self.count.setText("Searching…")

        def show(tokens: models.Tokens) -> None:
            self._tokens, self._key = tokens, key
            self.table.empty_text = "No token matches."
            self.table.show_rows(range(len(tokens.ids)))
            self.count.setText(counted(len(tokens.ids), "token"))

        self.job.worker.run(show, self.job.banner.fail, models.find_tokens, key, query, pattern)

    def _add_selected(self) -> None:
        numbers = self.table.selected_rows()
        if len(numbers) > _MOST_ADDED:
            self.job.banner.fail(f"Add at most {_MOST_ADDED:,} tokens at a time.")
        elif self._tokens and numbers:
            ids = [self._tokens.ids[number] for number in numbers]
            self.job.run(self._add, models.entries_for, self._key, ids, self.bias.value)

    def _add_containing(self) -> None:
        like = Entry("…", self.bias.value, Mode.CONTAINING)
        self._add(typed.read_line(self.query.text()[:MAX_TEXT], like).entries)

    def _add(self, entries: list[Entry]) -> None:
        before = len(self.session.current.entries)
        if self.session.edit("Add tokens", lambda profile: adding(profile, entries)):
            added = len(self.session.current.entries) - before
            self.job.banner.say(Tone.OK, f"Added {counted(added, 'entry', 'entries')}.")


def show(window: QWidget, session: Session) -> None:
    BrowserDialog(window, session)
