"""The button that names the open profile, and its menu of all profiles by model."""

from __future__ import annotations

from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import literal, named, shortened
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import listed

_LONGEST_NAME, _LONGEST_LINE = 26, 60


class ProfileButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.commands: list[QAction] = []
        """They stand below the profiles."""
        named(self, "Profile", "Your profiles, by model.")
        self.setProperty("look", "title")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        session.edited.connect(self._show_name)

    def _show_name(self) -> None:
        if profile := self._session.profile:
            self.setText(literal(shortened(profile.name, _LONGEST_NAME)))

    def _profiles(self) -> list[Profile]:
        """With those whose file is away while they are open or have unsaved edits."""
        session = self._session
        keys = [profile.key for profile in session.listing.profiles]
        keys += [*session.unsaved, session.current.key]
        found = filter(None, map(session.find, dict.fromkeys(keys)))
        return sorted(found, key=lambda each: (each.model.casefold(), each.name.casefold()))

    def _fill(self) -> None:
        menu, session = self.menu(), self._session
        menu.clear()
        for _, group in groupby(self._profiles(), lambda each: each.model.casefold()):
            profiles = list(group)
            model = shortened(profiles[0].model, _LONGEST_LINE) or "No model yet"
            menu.addAction(literal(model)).setEnabled(False)
            for profile in profiles:
                action = menu.addAction(self._title(profile), partial(session.open, profile.key))
                action.setCheckable(True)
                action.setChecked(profile.key == session.current.key)
            menu.addSeparator()
        menu.addActions(self.commands)

    def _title(self, profile: Profile) -> str:
        """What follows the tab stands at the menu's right edge."""
        remarks = [f"only for {listed(profile.characters, 2)}"] if profile.characters else []
        if self._session.listing.linked_with(profile):
            remarks.append("shared list")
        name, remark = (
            shortened(text, _LONGEST_LINE) for text in (profile.name, ", ".join(remarks))
        )
        return literal(f"{name}\t{remark}")
