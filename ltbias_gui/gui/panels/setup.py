"""The profile's model, tokenizer, frontend and server: one line, which opens their fields."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import label, row, set_tone, shortened, tip
from ltbias_gui.gui.widgets.icons import Icon, Sign
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.plan.problem import Problem

_TONES = {TokenizerMatch.MATCHES: Tone.OK, TokenizerMatch.MISMATCH: Tone.ERROR}
_LONGEST_MODEL, _LONGEST_TOKENIZER = 32, 22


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
