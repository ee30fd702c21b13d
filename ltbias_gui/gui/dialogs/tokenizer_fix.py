"""Where a tokenizer is missing, the ways to get it: download, pick the file, ask the server."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from ltbias_gui.gui.dialogs.base import pick_files
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Banner, Line, button, column, row
from ltbias_gui.gui.widgets.job_bar import JobBar
from ltbias_gui.library import lookup, models
from ltbias_gui.library.editing import for_model
from ltbias_gui.vocab import FAMILIES, Confidence, Identity


class ServerQuestion(QWidget):
    """A server's address and key, and the button that asks it for its model."""

    answered = Signal(object)

    def __init__(self, session: Session, job: JobBar) -> None:
        super().__init__()
        self._session, self._job = session, job
        self.url = Line("Server address", "http://127.0.0.1:5001")
        self.url.setText(session.library.settings.get("server", ""))
        self.key = Line("API key", "API key, if it needs one")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.url.returnPressed.connect(self.ask)
        self.setLayout(row(self.url, self.key, button("Ask", self.ask)))
        self.setFocusProxy(self.url)

    def ask(self) -> None:
        url = self.url.text().strip() or self.url.placeholderText()
        self._session.remember(server=pickers.storable_address(url))
        self._job.run(self.answered.emit, models.from_server, url, self.key.text())


class TokenizerFix(QWidget):
    """Hidden while nothing is missing. Progress and failures show in `job`."""

    found = Signal(object)
    """An `Identity`, to give to `for_model` with the name that `show_for` was given."""

    def __init__(self, session: Session, job: JobBar) -> None:
        super().__init__()
        self._session, self._job = session, job
        self._model = ""
        self._missing: str | None = None
        self.banner = Banner()
        self.server = ServerQuestion(session, job)
        self.server.answered.connect(self._arrived)
        self.setLayout(column(self.banner, self.server))
        self.server.hide()
        self.hide()

    def show_for(self, model: str, vocabulary: str | None = None) -> None:
        """`vocabulary` is the key that is wanted, where the name alone doesn't decide."""
        library = self._session.library
        named = library.identify(model)
        self._model, self._missing = model.strip(), vocabulary or named.vocabulary
        if self._missing:
            needed = not library.vocabularies.available(self._missing)
        else:
            needed = bool(self._model) and named.takes_bias
        self.setVisible(needed)
        if not needed:
            return
        if self._missing in FAMILIES:
            text = f"The {FAMILIES[self._missing].label} tokenizer is one small download away."
        elif named.repo:
            text = "This model has a tokenizer of its own, which is one small download away."
        else:
            text = "ltbias doesn't have this model's tokenizer yet. It can look the name up online."
        self.banner.say(
            Tone.WARNING,
            text,
            ("Download it" if named.repo or self._missing in FAMILIES else "Look it up", self._get),
            ("Pick its file…", self._pick),
            ("Ask my server…", self._offer_server),
        )

    def _get(self) -> None:
        self._job.run(self._arrived, lookup.download_for, self._model, self._missing)

    def _pick(self) -> None:
        for path in pick_files(self, self._session, "The model or its tokenizer"):
            self._job.run(self._arrived, models.from_file, path)

    def _offer_server(self) -> None:
        self.server.show()
        self.server.setFocus()

    def _arrived(self, found: Identity) -> None:
        if found.vocabulary is None:
            self._job.banner.say(Tone.WARNING, found.warning or found.reason)
            return
        self.server.hide()
        self.show_for(self._model, found.vocabulary)
        self.found.emit(replace(found, name=self._model or found.name))
        if self.isHidden():
            self._job.banner.say(*pickers.describe(self._session.library, found))


class ProfileTokenizerFix(TokenizerFix):
    """For the profile that is open when it is made, to which it applies what it finds."""

    fixed = Signal()

    def __init__(self, session: Session, job: JobBar) -> None:
        super().__init__(session, job)
        profile = session.current
        self._key = profile.key
        self.show_for(profile.model, session.library.target(profile).vocabulary)
        self.found.connect(self._apply)

    def _apply(self, found: Identity) -> None:
        if found.confidence is Confidence.EXACT:
            self._session.edit(
                "Identify the model",
                lambda profile: for_model(profile, found.name, found),
                self._key,
            )
        self._session.replan()
        self.fixed.emit()
