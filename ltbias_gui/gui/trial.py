"""Try on text: what the profile would do to a reply that the user pastes."""

from __future__ import annotations

from PySide6.QtWidgets import QLabel, QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import column, label
from ltbias_gui.gui.widgets.marked_text import MarkedText, legend
from ltbias_gui.library.status import preview
from ltbias_gui.plan.views import Span


class TrialPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = MarkedText(
            "Text to try", "Paste a reply from your model to see what this profile would hit."
        )
        self.legend = QLabel(wordWrap=True)
        self.detail = label(tone=Tone.MUTED, wrap=True)
        self.setLayout(column(self.text, self.legend, self.detail, grow=self.text))
        self.text.textChanged.connect(self._try)
        self.text.cursorPositionChanged.connect(self._explain)
        session.reviewed.connect(self._try)
        self._show(None)

    def _try(self) -> None:
        session = self._session
        session.worker.forget(preview.mark)
        if session.overview and (text := self.text.toPlainText()):
            session.worker.run(self._show, self._fail, preview.mark, session.planned, text)
        else:
            self._fail(session.plan_error)

    def _show(self, spans: list[Span] | None) -> None:
        """None while the text has not been tried."""
        self.text.mark(spans or ())
        self.legend.setText("" if spans is None else legend(spans))
        self.legend.setVisible(spans is not None)
        self._explain()

    def _fail(self, message: str) -> None:
        self._show(None)
        self.detail.setText(message)
        self.detail.setVisible(bool(message))

    def _explain(self) -> None:
        why = self.text.explanation(self.text.textCursor().position())
        self.detail.setText(why)
        self.detail.setVisible(bool(why) and self.text.hasFocus())
