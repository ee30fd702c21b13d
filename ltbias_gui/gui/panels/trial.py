"""The Try on text panel."""

from __future__ import annotations

from collections import Counter

from PySide6.QtWidgets import QLabel, QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import column, label, row
from ltbias_gui.gui.widgets.marked_text import MarkedText, legend
from ltbias_gui.library import preview
from ltbias_gui.plan.views import Mark, Span


class TrialPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = MarkedText(
            "Text to try", "Paste a reply from your model to see what this profile would hit."
        )
        self.legend = QLabel()
        self.detail = label(tone="muted", wrap=True)
        self.setLayout(column(row(self.legend, None), self.text, self.detail, grow=self.text))
        self.text.textChanged.connect(self._try)
        self.text.cursorPositionChanged.connect(self._explain)
        session.reviewed.connect(self._try)
        self._show([])

    def _try(self) -> None:
        session = self._session
        session.worker.forget(preview.try_text)
        if session.overview and (text := self.text.toPlainText()):
            session.worker.run(self._show, self._fail, preview.try_text, text)
        else:
            self._show([])

    def _show(self, spans: list[Span]) -> None:
        self.text.mark(spans)
        counts = Counter(span.mark for span in spans)
        self.legend.setText(("&nbsp;" * 6).join(legend(mark, counts[mark]) for mark in Mark))
        self._explain()

    def _fail(self, message: str) -> None:
        self._show([])
        self.detail.setText(message)

    def _explain(self) -> None:
        why = self.text.explanation(self.text.textCursor().position())
        self.detail.setText(why or "Point at a marked word, or put the cursor in it, to see why.")
