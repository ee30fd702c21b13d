"""The model, tokenizer and destination of the open profile, and whether they fit together."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import Banner, Combo, button, column, label, row
from ltbias_gui.library.editing import for_model
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.tokenizer_match import Match
from ltbias_gui.plan.problem import Action

_FROM_FILE = "…"
_STRAYS_SHOWN = 3
_TONES = {Match.MATCHES: "ok", Match.MISMATCH: "error"}


class Header(QWidget):
    file_wanted = Signal()

    def __init__(self, session: Session, export: QWidget) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.model = pickers.ModelLine()
        self.tokenizer = Combo("Tokenizer", explanation=pickers.TOKENIZER_TIP)
        self.destination = pickers.destination_combo(without=pickers.NOT_FOR_PLAY)
        self.banner = Banner()
        self.banner.setMinimumHeight(export.sizeHint().height() + 12)
        identify = button(
            "Identify…",
            lambda: session.requested.emit(Action.IDENTIFY.value),
            "Be sure of the tokenizer: read it from the model's file, its server or Hugging Face.",
        )
        top = row(
            label("Model"),
            self.model,
            identify,
            label("Tokenizer"),
            self.tokenizer,
            label("For"),
            self.destination,
        )
        for widget, share in ((self.model, 5), (self.tokenizer, 4), (self.destination, 5)):
            top.setStretchFactor(widget, share)
        bottom = row(self.banner, export, grow=self.banner)
        bottom.setAlignment(export, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(top, bottom))

        self.model.editingFinished.connect(self._commit_model)
        self.tokenizer.activated.connect(self._pick_tokenizer)
        self.destination.activated.connect(
            lambda: session.set_profile("Change destination", destination=self.destination.key)
        )
        session.finishing.connect(self._commit_model)
        session.edited.connect(self._show_profile)
        session.reviewed.connect(self._show_verdict)

    def _commit_model(self) -> None:
        profile, name = self._session.profile, self.model.text().strip()
        if profile and self._shown and name != profile.model:
            self._session.edit("Change model", lambda profile: for_model(profile, name))

    def _pick_tokenizer(self) -> None:
        key = self.tokenizer.key
        self.tokenizer.select(self._session.current.tokenizer)
        if key == _FROM_FILE:
            self.file_wanted.emit()
        else:
            self._session.set_profile("Change tokenizer", tokenizer=key)

    def _show_profile(self) -> None:
        profile, library = self._session.profile, self._session.library
        if profile is None:
            self._shown = None
            return
        own = library.target(profile).model.vocabulary
        items = [
            ("", f"Auto: {library.vocabularies.label(own) if own else 'unknown'}"),
            *pickers.vocabulary_items(library),
            (_FROM_FILE, "From a file…"),
        ]
        if profile.tokenizer not in dict(items):
            items.append((profile.tokenizer, f"{profile.tokenizer} (missing)"))
        if (shown := (profile.key, profile.model, items)) != self._shown:
            self._shown = shown
            self.model.setText(profile.model)
            self.model.setCursorPosition(0)
            self.tokenizer.fill(items)
        self.tokenizer.select(profile.tokenizer)
        self.destination.select(destination_of(profile).id)

    def _show_verdict(self) -> None:
        session = self._session
        if session.overview is None:
            if session.plan_error:
                self.banner.say("error", session.plan_error, ("Try again", session.replan))
            else:
                self.banner.say("info", "Loading the tokenizer…")
            return
        verdict = session.overview.verdict
        tone, fix = _TONES.get(verdict.match, "warning"), verdict.fix
        text = "\n".join([verdict.message, *map(str, verdict.strays[:_STRAYS_SHOWN])])
        deaf = [
            p for p in session.overview.problems if p.code in ("bias-ignored", "model-ignores-bias")
        ]
        if deaf and verdict.match is Match.MATCHES:
            tone, text, fix = deaf[0].severity.value, deaf[0].message, deaf[0].fix
        self.banner.say(tone, text, *([(fix.label, lambda: session.fix(fix))] if fix else []))
