"""Find out the model's tokenizer from its file, its server or Hugging Face, or teach its name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, pick_files, pick_folder
from ltbias_gui.gui.dialogs.tokenizer_fix import ServerQuestion
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Combo, Item, Line, button, column, label, page, row
from ltbias_gui.library import lookup, models
from ltbias_gui.library.editing import for_model
from ltbias_gui.vocab import Identity

_ONLINE_TAB = 2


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
        self.repo = Line("Name to look up", "Such as owner/model")
        self.repo.setText(profile.model)
        self.family = Combo("Tokenizer", pickers.vocabulary_items(library), pickers.TOKENIZER_TIP)
        self.family.setPlaceholderText("Choose its tokenizer")
        self.family.select(library.target(profile).vocabulary or "")
        self.use = button("Use it", self._use, primary=True)
        self.use.setEnabled(False)
        self.tabs = QTabWidget()
        self._add_tab(
            "Its file",
            "A GGUF, a model folder, or a tokenizer file. Only the vocabulary is read, and it is "
            "kept, so the model may be deleted later. You can also drop it on the main window.",
            button("Choose a file…", lambda: self._pick(pick_files)),
            button("Choose a folder…", lambda: self._pick(pick_folder)),
            None,
        )
        self._add_tab(
            "Its server",
            "ltbias asks your running server for the model's name and has it tokenize a test "
            "phrase. Nothing is sent to any other address.",
            self.server,
        )
        self._add_tab(
            "Online",
            "Looks up a Hugging Face repository, an OpenRouter model or a bare name on "
            "huggingface.co and openrouter.ai, and downloads only its tokenizer.",
            self.repo,
            button("Look it up", self._look_up),
        )
        self._add_tab(
            "I know it",
            f"Tell ltbias once which tokenizer “{profile.model}” has. Every profile for a model of "
            "that name will follow.",
            self.family,
            button("Remember", lambda: self._teach(self.family.key or None)),
            button("Forget", lambda: self._teach(None)),
        )
        self.repo.returnPressed.connect(self._look_up)
        self.present(self.tabs, None, buttons=(None, self.closer(), self.use), size=(660, 300))

    def _add_tab(self, title: str, text: str, *controls: Item) -> None:
        layout = column(label(text, wrap=True), row(*controls), None)
        layout.setContentsMargins(0, 12, 0, 0)
        self.tabs.addTab(page(layout), title)

    def _pick(self, picker: Callable[[QWidget, Session, str], list[Path]]) -> None:
        for path in picker(self, self.session, "The model or its tokenizer"):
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
            if found.vocabulary:
                self.session.noted.emit(f"{found.reason} {found.warning}".strip())
                self._use()

        self.tabs.setCurrentIndex(_ONLINE_TAB)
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
        self.session.replan()
        self.accept()

    def _use(self) -> None:
        if (found := self._found) is None:
            return
        if self._as_tokenizer:
            self.session.set_profile("Change tokenizer", tokenizer=found.vocabulary or "")
        else:
            self.session.edit("Change model", lambda p: for_model(p, found.name or p.model, found))
        self.session.replan()
        self.accept()


def show(window: QWidget, session: Session) -> None:
    IdentifyDialog(window, session)


def download(window: QWidget, session: Session) -> None:
    IdentifyDialog(window, session).download()


def tokenizer_file(window: QWidget, session: Session) -> None:
    for path in pick_files(window, session, "A tokenizer file or GGUF"):
        IdentifyDialog(window, session, as_tokenizer=True).read(path)
