"""The open profile's model, tokenizer and destination, and the ways in which it reaches a chat."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QSizePolicy, QWidget

from ltbias_gui.formats.destinations import suggested_destination
from ltbias_gui.gui.panels.headline import HeadlineBanner, Setback
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Combo, column, label, page, row, tip
from ltbias_gui.gui.widgets.destination_picker import DestinationPicker
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.icons import icon, icon_of
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.plan.problem import Action

_TONES = {TokenizerMatch.MATCHES: Tone.OK, TokenizerMatch.MISMATCH: Tone.ERROR}


class _Find(StrEnum):
    """The choices of tokenizer that open a dialog."""

    IDENTIFY = "Identify the model…"
    FILE = "From a file…"


class Header(QWidget):
    file_wanted = Signal()

    def __init__(self, session: Session, export: QWidget) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self._model_shown = ""
        self.profile = Combo("Profile")
        """Stands in for the sidebar in a narrow window."""
        self.model = pickers.ModelLine()
        self.tokenizer = Combo("Tokenizer", explanation=pickers.TOKENIZER_TIP)
        self.tokenizer.setMinimumContentsLength(13)
        self.destination = DestinationPicker()
        self.banner, self.setback = HeadlineBanner(session), Setback(session)
        self.banner.setMinimumHeight(self.model.sizeHint().height() + 14)
        what = row(self.profile, label("Model", Tone.MUTED), self.model, self.tokenizer)
        self.ways = row()
        """For the link and the relay."""
        where = row(self.destination, self.ways, export, grow=self.destination)
        for widget in (self.profile, self.model):
            what.setStretchFactor(widget, 1)
        halves = page(what), page(where)
        for half in halves:
            half.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setLayout(column(Flow(*halves), self.banner, self.setback))

        self.profile.activated.connect(lambda: session.open(self.profile.key))
        self.model.editingFinished.connect(self._commit_model)
        self.tokenizer.activated.connect(self._pick_tokenizer)
        self.destination.chosen.connect(
            lambda key: session.set_profile("Change destination", destination=key)
        )
        session.finishing.connect(self._commit_model)
        session.listed.connect(self._list_profiles)
        session.switched.connect(self._list_profiles)
        session.edited.connect(self._show_profile)
        session.reviewed.connect(self._show_verdict)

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

    def _list_profiles(self) -> None:
        session = self._session
        profiles = {each.key: each for each in (*session.listing.profiles, session.profile) if each}
        self.profile.fill(
            (each.key, f"{each.name} ({each.model})" if each.model else each.name)
            for each in profiles.values()
        )
        self.profile.select(session.profile.key if session.profile else "")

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

    def _show_verdict(self) -> None:
        overview, box = self._session.overview, self.tokenizer
        for number in range(box.count()):
            box.setItemIcon(number, QIcon())
        if overview:
            tone, said = _TONES.get(overview.verdict.match, Tone.WARNING), overview.verdict.message
            if problem := self.banner.contradiction:
                tone, said = Tone.ERROR, problem.message
            box.setItemIcon(box.currentIndex(), icon(icon_of(tone), tone))
            box.setToolTip(tip(f"{said}\n\n{pickers.TOKENIZER_TIP}"))
