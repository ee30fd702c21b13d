"""Where a tokenizer is missing, the ways to get it: download, pick the file, ask the server."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from ltbias_gui.gui.dialogs.base import pick_files
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Banner, Line, QuietButton, button, column, row
from ltbias_gui.gui.widgets.job_bar import JobBar
from ltbias_gui.library.models import lookup, models
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.vocab import FAMILIES, Confidence, Identity

PICK_FILE = "The model or its tokenizer"


class ServerQuestion(QWidget):
    """A server's address and key, and the button that asks it for its model."""

    answered = Signal(object)

    def __init__(self, session: Session, job: JobBar) -> None:
        super().__init__()
        self._session, self._job = session, job
        self.url = Line("Server address", "http://127.0.0.1:5001")
        self.url.setText(session.library.settings.get("server", str))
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
        self._proven: str | None = None
        """The key that the model's server showed, which may still have to be downloaded."""
        self.banner = Banner()
        self.server = ServerQuestion(session, job)
        self.server.answered.connect(self.prove)
        pick = QuietButton("Pick its file instead…", self._pick)
        ask = QuietButton("Ask my server…", self._offer_server)
        self.setLayout(column(self.banner, row(None, pick, ask), self.server))
        self.server.hide()
        self.hide()

    def show_for(self, model: str, vocabulary: str | None = None) -> None:
        """`vocabulary` is the key that is wanted, where the name alone doesn't decide."""
        library = self._session.library
        named = library.identify(model)
        self._model, self._missing = model.strip(), vocabulary or named.vocabulary
        if vocabulary is None:
            self._proven = None
        if self._missing:
            self.setVisible(not library.vocabularies.available(self._missing))
        else:
            self.setVisible(bool(self._model) and named.takes_bias)
        action = "Download it"
        if named.assumed and self._missing == named.vocabulary:
            text = "This model is newer than ltbias. Its tokenizer is one small download away."
        elif self._missing in FAMILIES:
            text = f"The {FAMILIES[self._missing].label} tokenizer is one small download away."
        elif named.repo:
            text = "This model has a tokenizer of its own, which is one small download away."
        else:
            text, action = "ltbias doesn't know this model's tokenizer yet.", "Look it up online"
        self.banner.say(Tone.WARNING, text, (action, self._download))

    def prove(self, found: Identity) -> None:
        """Take what the model's file, server or repository showed."""
        if found.vocabulary is None:
            self._job.banner.say(Tone.WARNING, f"{found.reason} {found.warning}".strip())
            return
        self.server.hide()
        self._proven = found.vocabulary if found.confidence is Confidence.EXACT else None
        self.show_for(self._model, found.vocabulary)
        warning = found.warning or self._session.library.identify(self._model).warning
        self.found.emit(replace(found, name=self._model or found.name, warning=warning))

    def _download(self) -> None:
        self._job.run(self._downloaded, lookup.download_for, self._model, self._missing)

    def _downloaded(self, found: Identity) -> None:
        if self._proven:
            found = self._session.library.vocabularies.identify(self._model, {}, self._proven)
        self.prove(found)

    def _pick(self) -> None:
        for path in pick_files(self, self._session, PICK_FILE):
            self._job.run(self.prove, models.from_file, path)

    def _offer_server(self) -> None:
        self.server.show()
        self.server.setFocus()
        if self.server.url.text():
            self.server.ask()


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
        session = self._session
        if found.confidence is Confidence.EXACT:
            session.edit("Identify the model", lambda p: for_model(p, found.name, found), self._key)
        session.replan()
        self.fixed.emit()
        if self.isHidden():
            self._job.banner.say(*pickers.describe(session.library, found))
