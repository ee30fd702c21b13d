"""What all dialogs share. They open without a nested event loop, and end their jobs on closing."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QPushButton, QWidget

from ltbias_gui.gui.session import Change, Session
from ltbias_gui.gui.widgets.basic import Item, button, column, label, row
from ltbias_gui.gui.widgets.job_bar import JobBar


class Dialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent)
        self.session = session
        self.profile_key = session.profile.key if session.profile else None
        self.job = JobBar(session.library.home)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.finished.connect(self.job.worker.stop)
        session.refused.connect(self.job.banner.fail)

    def edit(self, text: str, change: Change) -> bool:
        """Edit the profile that the dialog was opened for. `change` gets it as it is by now."""
        return self.session.edit(text, change, self.profile_key)

    def closer(self, text: str = "Close") -> QPushButton:
        return button(text, self.reject)

    def present(
        self,
        *body: Item,
        buttons: tuple[Item, ...],
        grow: Item = None,
        size: tuple[int, int] = (560, 0),
    ) -> None:
        layout = column(*body, self.job, row(*buttons), grow=grow, margin=14)
        self.setLayout(layout)
        room = self.screen().availableSize()
        width, height = size
        height = height or layout.totalHeightForWidth(width)
        self.resize(min(width, room.width() - 40), min(height, room.height() - 60))
        self.open()


def confirm(
    parent: QWidget,
    session: Session,
    title: str,
    text: str,
    *choices: tuple[str, Callable[[], object]],
) -> None:
    """The first choice is the safe one, and the default."""
    dialog = Dialog(parent, session, title)

    def choose(action: Callable[[], object]) -> Callable[[], None]:
        def chosen() -> None:
            dialog.accept()
            action()

        return chosen

    buttons = [button(name, choose(act), primary=not n) for n, (name, act) in enumerate(choices)]
    dialog.present(
        label(text, wrap=True),
        buttons=(None, dialog.closer("Cancel"), *reversed(buttons)),
        size=(620, 0),
    )
    buttons[0].setFocus()


def last_folder(session: Session) -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (session.library.settings.get("folder", str), documents)
    return next((Path(each) for each in folders if each and Path(each).is_dir()), Path.home())


def pick_files(
    parent: QWidget, session: Session, title: str, *, several: bool = False
) -> list[Path]:
    start = str(last_folder(session))
    if several:
        return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, start)[0]]
    name = QFileDialog.getOpenFileName(parent, title, start)[0]
    return [Path(name)] if name else []


def pick_folder(parent: QWidget, session: Session, title: str) -> list[Path]:
    name = QFileDialog.getExistingDirectory(parent, title, str(last_folder(session)))
    return [Path(name)] if name else []


def pick_target(parent: QWidget, session: Session, file_name: str) -> Path | None:
    name = QFileDialog.getSaveFileName(parent, "Save", str(last_folder(session) / file_name))[0]
    if name:
        session.remember(folder=str(Path(name).parent))
    return Path(name) if name else None
