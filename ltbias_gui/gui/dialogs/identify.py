"""Find out the model's tokenizer from its file, its server or Hugging Face, or teach its name."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, pick_files, pick_folder
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Combo, Item, Line, button, column, label, page, row
from ltbias_gui.library import models
from ltbias_gui.library.editing import for_model
from ltbias_gui.vocab import FAMILIES, Identity

_HUB_TAB = 2


class IdentifyDialog(Dialog):
    def __init__(self, window: QWidget, session: Session, *, as_tokenizer: bool = False) -> None:
        super().__init__(
            window, session, "Use a tokenizer file" if as_tokenizer else "Identify the model"
        )
        self._as_tokenizer = as_tokenizer
        self._found: Identity | None = None
        library, profile = session.library, session.current
        self.url = Line("Server address", "http://127.0.0.1:5001")
        self.url.setText(library.settings.get("server", ""))
        self.key = Line("API key", "API key, if it needs one")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.repo = Line("Hugging Face repository", "owner/model")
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
            self.url,
            self.key,
            button("Ask", self._ask_server),
        )
        self._add_tab(
            "Hugging Face",
            "Downloads only a repository's tokenizer files, a few megabytes, from huggingface.co.",
            self.repo,
            button("Download", self._download),
        )
        self._add_tab(
            "I know it",
            f"Tell ltbias once which tokenizer “{profile.model}” has. Every profile for a model of "
            "that name will follow.",
            self.family,
            button("Remember", lambda: self._teach(self.family.key or None)),
            button("Forget", lambda: self._teach(None)),
        )
        self.url.returnPressed.connect(self._ask_server)
        self.repo.returnPressed.connect(self._download)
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

    def _ask_server(self) -> None:
        url = self.url.text().strip() or self.url.placeholderText()
        self.use.setEnabled(False)
        self.session.remember(server=pickers.storable_address(url))
        self.job.run(self._show, models.from_server, url, self.key.text())

    def _download(self) -> None:
        self.use.setEnabled(False)
        self.job.run(self._show, models.from_hub, self.repo.text().strip())

    def download_family(self, family: str) -> None:
        """The profile already names this family, so it only has to be planned again."""

        def arrived(found: Identity) -> None:
            self.session.replan()
            self._show(found)
            if self.session.library.vocabularies.available(family):
                self.session.noted.emit(found.reason)
                self.accept()

        self.tabs.setCurrentIndex(_HUB_TAB)
        self.repo.setText(FAMILIES[family].repo)
        self.job.run(arrived, models.from_hub, family)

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
    IdentifyDialog(window, session).download_family(
        session.library.target(session.current).vocabulary or ""
    )


def tokenizer_file(window: QWidget, session: Session) -> None:
    for path in pick_files(window, session, "A tokenizer file or GGUF"):
        IdentifyDialog(window, session, as_tokenizer=True).read(path)
