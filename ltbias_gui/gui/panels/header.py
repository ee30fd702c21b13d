"""The top of the window: the profile, what it is played with, Export, and the headline."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.panels.headline import HeadlineBanner, Setback
from ltbias_gui.gui.panels.profile_menu import ProfileButton
from ltbias_gui.gui.panels.setup import SetupLine
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import QuietButton, button, column, literal, row, shortened, tip
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.text.wording import listed

if TYPE_CHECKING:
    from ltbias_gui.gui.panels.setup_fields import SetupFields

_LONGEST_CAST = 28
_CAST_TIP = "Only for these characters: give a character a profile of their own in SillyTavern."


class Header(QWidget):
    def __init__(self, session: Session, run: Callable[[str], object]) -> None:
        """`run` runs the command of that name."""
        super().__init__()
        self._session, self._run = session, run
        self.profile = ProfileButton(session)
        self.characters = QuietButton("", partial(run, "characters"), Icon.PERSON)
        self.characters.setToolTip(tip(_CAST_TIP))
        self.setup = SetupLine(session)
        self.ways = row()
        """For the link's button."""
        self.banner, self.setback = HeadlineBanner(session), Setback(session)
        export = button("Export…", partial(run, "export"), primary=True)
        self.banner.setMinimumHeight(export.sizeHint().height() + 14)
        self._top = row(self.profile, self.characters, self.setup, None, self.ways, export)
        self._below = column()
        self.setLayout(column(self._top, self._below, self.banner, self.setback))

        self.setup.toggled.connect(self._open_fields)
        session.edited.connect(self._show_characters)
        session.reviewed.connect(lambda: self.setup.show_verdict(self.banner.contradiction))

    @cached_property
    def fields(self) -> SetupFields:
        from ltbias_gui.gui.panels.setup_fields import SetupFields  # noqa: PLC0415 (seam)

        fields = SetupFields(self._session)
        fields.hide()
        fields.file_wanted.connect(partial(self._run, "tokenizer-file"))
        self._below.addWidget(fields)
        return fields

    def set_narrow(self, narrow: bool) -> None:
        """The set-up gets a line of its own."""
        self._top.removeWidget(self.setup)
        self._below.removeWidget(self.setup)
        if narrow:
            self._below.insertWidget(0, self.setup)
        else:
            self._top.insertWidget(2, self.setup)

    def _open_fields(self, on: bool) -> None:
        self._session.finishing.emit()
        self.fields.setVisible(on)
        if on:
            self.fields.model.setFocus()

    def _show_characters(self) -> None:
        cast = self._session.profile.characters if self._session.profile else ()
        text = f"Only for {listed(cast, 2)}" if cast else "For all characters"
        self.characters.setText(literal(shortened(text, _LONGEST_CAST)))
