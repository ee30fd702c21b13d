"""Find out the model's tokenizer from its file, its server or Hugging Face, or teach its name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, pick_files, pick_folder
from ltbias_gui.gui.dialogs.tokenizer_fix import PICK_FILE, ServerQuestion
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Combo, Line, button, label, row
from ltbias_gui.library.models import lookup, models
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.vocab import Confidence, Identity

_FILES = "A GGUF, a model's folder or a tokenizer file"
_KEPT = "Only the vocabulary is read, and it is kept, so the model may be deleted later."
_ONLINE = "Asks huggingface.co and openrouter.ai, and downloads only the tokenizer."
_TAUGHT = "Every profile for a model of this name will follow."


class IdentifyDialog(Dialog):
    def __init__(self, window: QWidget, session: Session, *, as_tokenizer: bool = False) -> None:
        super().__init__(
            window, session, "Use a tokenizer file" if as_tokenizer else "Identify the model"
        )
        self._as_tokenizer = as_tokenizer
        self._found: Identity | None = None
        library, profile = session.library, session.current
        self.server = ServerQuestion(session, self.job)
        self.server.answered.connect(self._show)
        self.repo = Line(
            "Name to look up", "A Hugging Face repository, an OpenRouter model or a bare name"
        )
        self.repo.setText(profile.model)
        self.family = Combo("Tokenizer", pickers.vocabulary_items(library), pickers.TOKENIZER_TIP)
        self.family.setPlaceholderText("Choose its tokenizer")
        self.family.select(library.target(profile).vocabulary or "")
        self.use = button("Use it", self._use, primary=True)
        self.use.setEnabled(False)
        file = button("Choose a file…", lambda: self._pick(pick_files), _KEPT)
        folder = button("Choose a folder…", lambda: self._pick(pick_folder), _KEPT)
        remember = button("Remember", lambda: self._teach(self.family.key or None), _TAUGHT)
        forget = button("Forget", lambda: self._teach(None))
        ways = QFormLayout()
        ways.addRow("Its file", row(file, folder, label(_FILES, Tone.MUTED), None))
        ways.addRow("Its server", self.server)
        ways.addRow("Its name", row(self.repo, button("Look it up", self._look_up, _ONLINE)))
        ways.addRow("I know it", row(self.family, remember, forget, grow=self.family))
        self.repo.returnPressed.connect(self._look_up)
        intro = label("Any one of these tells ltbias which tokenizer the model has.", wrap=True)
        self.present(intro, ways, None, buttons=(None, self.closer(), self.use), size=(660, 300))

    def _pick(self, picker: Callable[[QWidget, Session, str], list[Path]]) -> None:
        for path in picker(self, self.session, PICK_FILE):
            self.read(path)

    def read(self, path: Path) -> None:
        self.use.setEnabled(False)
        self.job.run(self._show, models.from_file, path)

    def _look_up(self) -> None:
        self.use.setEnabled(False)
        self.job.run(self._show, lookup.look_up, self.repo.text())

    def download(self) -> None:
        """Get the tokenizer that the profile lacks, and close if that is all it takes."""
        profile = self.session.current

        def arrived(found: Identity) -> None:
            self._show(replace(found, name=profile.model))
            if found.vocabulary is None:
                return
            self.session.noted.emit(f"{found.reason} {found.warning}".strip())
            if found.confidence is Confidence.EXACT:
                self._use()
            else:
                self._finish()

        missing = self.session.library.target(profile).vocabulary
        self.job.run(arrived, lookup.download_for, profile.model, missing)

    def _show(self, found: Identity) -> None:
        self._found = found
        self.job.banner.say(*pickers.describe(self.session.library, found))
        self.use.setEnabled(bool(found.vocabulary or found.name))
        self.use.setFocus()

    def _teach(self, vocabulary: str | None) -> None:
        try:
            self.session.library.teach(self.session.current.model, vocabulary)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self.session.edit("Follow the model's tokenizer", lambda p: for_model(p, p.model))
        self._finish()

    def _use(self) -> None:
        if (found := self._found) is None:
            return
        if self._as_tokenizer:
            self.session.set_profile("Change tokenizer", tokenizer=found.vocabulary or "")
        else:
            self.session.edit("Change model", lambda p: for_model(p, found.name or p.model, found))
        self._finish()

    def _finish(self) -> None:
        self.session.replan()
        self.accept()


def show(window: QWidget, session: Session) -> None:
    IdentifyDialog(window, session)


def download(window: QWidget, session: Session) -> None:
    IdentifyDialog(window, session).download()


def tokenizer_file(window: QWidget, session: Session) -> None:
    for path in pick_files(window, session, "A tokenizer file or GGUF"):
        IdentifyDialog(window, session, as_tokenizer=True).read(path)
