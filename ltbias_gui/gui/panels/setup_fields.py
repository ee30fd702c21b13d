"""The fields for the profile's model, tokenizer, frontend, server and aim."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from ltbias_gui.formats.destinations import suggested_destination
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Box, Combo, label
from ltbias_gui.gui.widgets.destination_picker import DestinationPicker
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import Aim

_AIM_TIP = (
    "How many other words may be hit to suppress yours.\nCareful: hardly any.\n"
    "Balanced: a few in 10,000.\nStrong: up to about 30 in 10,000."
)


class _Find(StrEnum):
    """The choices of tokenizer that open a dialog."""

    IDENTIFY = "Identify the model…"
    FILE = "From a file…"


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
