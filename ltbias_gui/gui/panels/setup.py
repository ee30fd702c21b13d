"""The profile's model, tokenizer, frontend and server: one line, and the fields that it opens."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton

from ltbias_gui.formats.destinations import suggested_destination
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Box, Combo, label, row, set_tone, shortened, tip
from ltbias_gui.gui.widgets.destination_picker import DestinationPicker
from ltbias_gui.gui.widgets.icons import Icon, Sign
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.plan.problem import Action, Problem
from ltbias_gui.profile import Aim

_TONES = {TokenizerMatch.MATCHES: Tone.OK, TokenizerMatch.MISMATCH: Tone.ERROR}
_LONGEST_MODEL, _LONGEST_TOKENIZER = 32, 22
_AIM_TIP = (
    "How many other words may be hit to suppress yours.\nCareful: hardly any.\n"
    "Balanced: a few in 10,000.\nStrong: up to about 30 in 10,000."
)


class _Find(StrEnum):
    """The choices of tokenizer that open a dialog."""

    IDENTIFY = "Identify the model…"
    FILE = "From a file…"


class SetupLine(QPushButton):
    """It is checked while the fields are open."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model, self.tokenizer, self.destination = label(), label(), label()
        self.verdict, self._arrow = Sign(), Sign(Icon.OPEN, Tone.MUTED)
        self._parts = row(self.model, label("·", Tone.MUTED), self.verdict, self.tokenizer)
        self._parts.addLayout(row(label("·", Tone.MUTED), self.destination, None, self._arrow))
        self._parts.setContentsMargins(10, 5, 6, 5)
        self.setLayout(self._parts)
        for each in (self.model, self.tokenizer, self.destination):
            each.setMinimumWidth(1)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Model, tokenizer, frontend and server")
        self.verdict.hide()
        session.edited.connect(self._show_profile)

    def sizeHint(self) -> QSize:
        return self._parts.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._parts.minimumSize()

    def show_verdict(self, contradiction: Problem | None) -> None:
        """What the server test has proved outranks what the model's name suggests."""
        overview, tone, said = self._session.overview, None, ""
        if contradiction:
            tone, said = Tone.ERROR, contradiction.message
        elif overview and overview.verdict.match is not TokenizerMatch.NOT_NEEDED:
            tone, said = _TONES.get(overview.verdict.match, Tone.WARNING), overview.verdict.message
        self.verdict.setVisible(tone is not None)
        self.verdict.show_tone(tone or Tone.MUTED)
        set_tone(self.tokenizer, Tone.ERROR if tone is Tone.ERROR else Tone.PLAIN)
        self.setToolTip(tip(f"{said}\n\nClick to change any of these.".strip()))

    def _show_profile(self) -> None:
        profile, library = self._session.profile, self._session.library
        if profile is None:
            return
        model, key = library.target(profile)
        if key:
            tokenizer = shortened(library.vocabularies.label(key), _LONGEST_TOKENIZER)
        else:
            tokenizer = "No tokenizer" if model.takes_bias else "Takes no bias"
        self.model.setText(shortened(profile.model, _LONGEST_MODEL) or "No model yet")
        self.tokenizer.setText(tokenizer)
        self.destination.setText(destination_of(profile).label)
        self.setAccessibleDescription(f"{profile.model}, {tokenizer}, {self.destination.text()}")
        self.updateGeometry()


class SetupFields(Box):
    file_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(grid := QGridLayout())
        self._session = session
        self._shown: object = None
        self._model_shown = ""
        self.model = pickers.ModelLine()
        self.tokenizer = Combo("Tokenizer", explanation=pickers.TOKENIZER_TIP)
        self.destination = DestinationPicker()
        self.aim = Combo("Aim", [(aim.value, aim.capitalize()) for aim in Aim], _AIM_TIP)
        for place, (title, field, share) in enumerate(
            (
                ("Model", self.model, 5),
                ("Tokenizer", self.tokenizer, 5),
                ("Frontend and server", self.destination, 12),
                ("Aim", self.aim, 4),
            )
        ):
            grid.addWidget(label(title, Tone.MUTED), 0, place)
            grid.addWidget(field, 1, place)
            grid.setColumnStretch(place, share)
        grid.setVerticalSpacing(2)

        self.model.editingFinished.connect(self._commit_model)
        self.tokenizer.activated.connect(self._pick_tokenizer)
        self.destination.chosen.connect(
            lambda key: session.set_profile("Change destination", destination=key)
        )
        self.aim.activated.connect(lambda: session.set_profile("Change aim", aim=Aim(self.aim.key)))
        session.finishing.connect(self._commit_model)
        session.edited.connect(self._show_profile)
        self._show_profile()

    def _commit_model(self) -> None:
        profile, name = self._session.profile, self.model.text().strip()
        if profile and self._shown and name != self._model_shown:
            self._model_shown = name
            usual = suggested_destination(name, destination_of(profile))
            if usual is not destination_of(profile):
                self._session.noted.emit(f"Going by the model's name, this is for {usual.label}.")
            self._session.edit(
                "Change model", lambda now: replace(for_model(now, name), destination=usual.id)
            )

    def _pick_tokenizer(self) -> None:
        key = self.tokenizer.key
        self.tokenizer.select(self._session.current.tokenizer)
        if key == _Find.FILE:
            self.file_wanted.emit()
        elif key == _Find.IDENTIFY:
            self._session.requested.emit(Action.IDENTIFY)
        else:
            self._session.set_profile("Change tokenizer", tokenizer=key)

    def _show_profile(self) -> None:
        profile, library = self._session.profile, self._session.library
        if profile is None:
            self._shown = None
            return
        own = library.target(profile).model.vocabulary
        items = [
            ("", library.vocabularies.label(own) if own else "No tokenizer"),
            *((each.value, each.value) for each in _Find),
            (None, "Instead of the model's own:"),
            *pickers.vocabulary_items(library),
        ]
        if profile.tokenizer not in dict(items):
            items.append((profile.tokenizer, f"{profile.tokenizer} (missing)"))
        if (shown := (profile.key, profile.model, items)) != self._shown:
            self._shown, self._model_shown = shown, profile.model.strip()
            self.model.setText(profile.model)
            self.model.setCursorPosition(0)
            self.tokenizer.fill(items)
        self.tokenizer.select(profile.tokenizer)
        self.destination.select(destination_of(profile).id)
        self.aim.select(profile.aim.value)
