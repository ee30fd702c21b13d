"""Making a profile: the first-start page, New profile, and the starter packs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QCheckBox, QFormLayout, QFrame, QScrollArea, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Line,
    button,
    column,
    label,
    literal,
    page,
    row,
    tip,
)
from ltbias_gui.library.editing import adding
from ltbias_gui.mining import packs
from ltbias_gui.profile import DEFAULT_DESTINATION, Entry, Profile
from ltbias_gui.text.wording import counted


class PackChoice(QWidget):
    def __init__(self, *, recommend: bool, described: bool = False) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self.persona = Line("Your persona's name", "Your persona's name")
        self.persona.setEnabled(False)
        layout = column()
        layout.setSpacing(4)
        for pack in packs.packs():
            box = self.boxes[pack.id] = QCheckBox(literal(pack.title))
            box.setChecked(recommend and pack.recommended)
            box.setToolTip(tip(pack.description))
            if pack.needs_persona:
                box.toggled.connect(self.persona.setEnabled)
            layout.addLayout(row(box, self.persona if pack.needs_persona else None))
            if described:
                description = label(pack.description, "muted", wrap=True)
                description.setContentsMargins(22, 0, 0, 6)
                layout.addWidget(description)
        self.setLayout(layout)

    def entries(self) -> list[Entry]:
        ticked = (key for key, box in self.boxes.items() if box.isChecked())
        return [entry for key in ticked for entry in packs.pack_entries(key, self.persona.text())]

    def follow_up(self, window: QWidget, session: Session) -> None:
        """What a bias can't do for “don't speak for me” has to be pasted into the frontend."""
        if not self.persona.isEnabled():
            return
        dialog = Dialog(window, session, "Don't speak for me")
        intro = (
            "A mild bias on your name helps. These two do the rest: paste each into SillyTavern."
        )
        parts = column(label(intro, wrap=True))
        for title, text in packs.persona_extras(self.persona.text()):
            body = label(text, wrap=True)
            parts.addWidget(label(title, "heading", wrap=True))
            parts.addLayout(
                row(
                    body, button("Copy", partial(QApplication.clipboard().setText, text)), grow=body
                )
            )
        dialog.present(parts, buttons=(None, dialog.closer()), size=(620, 0))


class ProfileForm(QWidget):
    def __init__(self, session: Session, *, recommend: bool) -> None:
        super().__init__()
        self._session = session
        self.model = pickers.ModelLine()
        self.banner = Banner()
        # Room for the longest answer, so that the form stays put while the name is typed.
        self.banner.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 14)
        self.destination = pickers.destination_combo(without=pickers.NOT_FOR_PLAY)
        self.destination.select(
            session.profile.destination if session.profile else DEFAULT_DESTINATION
        )
        self.name = Line("Profile name", "My clichés")
        self.packs = PackChoice(recommend=recommend)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(10)
        form.setHorizontalSpacing(16)
        form.addRow("&Model", self.model)
        form.addRow("", self.banner)
        form.addRow("&Used in", self.destination)
        form.addRow("&Name", self.name)
        form.addRow("Start with", self.packs)
        self.model.textChanged.connect(self._describe)
        self._describe("")

    def _describe(self, name: str) -> None:
        library = self._session.library
        if name.strip():
            self.banner.say(*pickers.describe(library, library.identify(name)))
        else:
            self.banner.say(
                "info", "Type the name as your server shows it. You can change it later."
            )

    def create_profile(self) -> bool:
        window = self.window().parentWidget() or self.window()
        try:
            name = self.name.text().strip() or self.name.placeholderText()
            empty = Profile(name, self.model.text().strip(), destination=self.destination.key)
            self._session.create(f"New profile “{name}”", adding(empty, self.packs.entries()))
        except LtbiasError as error:
            self.banner.fail(str(error))
            return False
        self.packs.follow_up(window, self._session)
        return True


class Welcome(QScrollArea):
    def __init__(self, session: Session, import_list: Callable[[], object]) -> None:
        super().__init__()
        self.form = ProfileForm(session, recommend=True)
        self.start = button("Create my profile", self.form.create_profile, primary=True)
        intro = (
            "ltbias makes your model drop its pet phrases without taking innocent words along. "
            "Tell it which model you play with, and it has a file for your frontend in a moment."
        )
        card = page(
            column(
                label("Welcome to ltbias", "title"),
                label(intro, "muted", wrap=True),
                label(),
                self.form,
                label(),
                row(button("I have a list to import…", import_list), None, self.start),
            )
        )
        card.setFixedWidth(620)
        self.setWidget(page(column(None, row(None, card, None), None)))
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Welcome")
        self.setFocusProxy(self.form.model)
        for box in (self.form.model, self.form.name):
            box.returnPressed.connect(self.form.create_profile)


def new_profile(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "New profile")
    form = ProfileForm(session, recommend=False)
    form.model.setText(session.profile.model if session.profile else "")

    def finish() -> None:
        if form.create_profile():
            dialog.accept()

    create = button("Create", finish, primary=True)
    dialog.present(form, None, buttons=(None, dialog.closer("Cancel"), create), size=(620, 420))
    form.model.selectAll()
    form.model.setFocus()


def add_packs(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "Starter packs")
    choice = PackChoice(recommend=False, described=True)

    def add() -> None:
        before = len(session.current.entries)
        if session.edit("Add starter packs", lambda profile: adding(profile, choice.entries())):
            added = len(session.current.entries) - before
            session.noted.emit(f"Added {counted(added, 'entry', 'entries')}.")
            dialog.accept()
            choice.follow_up(window, session)

    buttons = (None, dialog.closer("Cancel"), button("Add", add, primary=True))
    dialog.present(choice, buttons=buttons, size=(660, 0))
