"""Does this server apply the profile? A verdict for each link of the chain."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import button, column, label, literal, row
from ltbias_gui.gui.widgets.icons import Sign
from ltbias_gui.library.models import server_test
from ltbias_gui.plan.problem import Problem
from ltbias_gui.servers import cost
from ltbias_gui.servers.checks import Check, Question

_HINT = (
    "A few short requests show whether the server has your tokenizer, obeys a ban, reads a long "
    "list to its end and applies string bans. Many accept a bias and ignore it."
)
_TONES = {False: Tone.ERROR, None: Tone.INFO, True: Tone.OK}
"""Worst first."""


class _Verdict(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sign = Sign()
        self.text = label(wrap=True)
        layout = row(self.sign, self.text, grow=self.text)
        layout.setAlignment(self.sign, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.hide()

    def show_check(self, check: Check) -> None:
        self.sign.show_tone(_TONES[check.passed])
        about = f"{check.title}? " if check.passed is None else ""
        self.text.setText(f"{about}{check.verdict} {check.advice}".strip())
        self.show()


class DiagnosePage(QWidget):
    def __init__(
        self, connection: Connection, contradict: Callable[[Problem | None], object]
    ) -> None:
        super().__init__()
        self._connection, self._contradict = connection, contradict
        self.report: server_test.ServerReport | None = None
        self._tested = self._subject()
        self.start = button("Test my server", self._start, primary=True)
        self.mend = button("", self._mend)
        self.summary = label(tone=Tone.MUTED, wrap=True)
        self.verdicts = [_Verdict() for _ in Question]
        top = row(self.start, self.summary, self.mend, grow=self.summary)
        self.setLayout(column(top, *self.verdicts, None))
        connection.session.edited.connect(self._drop_if_outdated)
        self._clear()

    def _subject(self) -> tuple[str, ...]:
        """What a verdict is about. Adding an entry doesn't outdate it."""
        p = self._connection.session.profile
        return (p.key, p.model, p.model_vocabulary, p.tokenizer, p.destination) if p else ()

    def _drop_if_outdated(self) -> None:
        if self.report and self._subject() != self._tested:
            self._clear()

    def _clear(self) -> None:
        self.report = None
        self.summary.setText(_HINT)
        for each in self.mend, *self.verdicts:
            each.hide()
        self._contradict(None)

    def _start(self) -> None:
        self._connection.spend(cost.diagnosis_tokens(), self._run)

    def _run(self, endpoint: server_test.Endpoint) -> None:
        self._clear()
        self._tested = self._subject()
        link = self._connection
        link.job.run(self._show, server_test.diagnose, link.session.current, endpoint)

    def _show(self, report: server_test.ServerReport) -> None:
        self.report, found = report, report.diagnosis
        checks = found.checks if found.passed(Question.REACHABLE) else found.checks[:1]
        worst_first = sorted(checks, key=lambda check: list(_TONES).index(check.passed))
        for verdict, check in zip(self.verdicts, worst_first, strict=False):
            verdict.show_check(check)
        if found.failed:
            self.summary.setText("Your profile doesn't work here as it is.")
        elif found.passed(Question.BIAS) and found.passed(Question.TOKENIZER):
            self.summary.setText("Your bias arrives, and hits what it should.")
        else:
            self.summary.setText("Nothing failed, but not everything could be tested.")
        if report.fix:
            self.mend.setText(literal(report.fix.label))
            self.mend.show()
        self._contradict(report.mismatch)
        self._drop_if_outdated()

    def _mend(self) -> None:
        if self.report and self.report.fix:
            self._connection.session.fix(self.report.fix)
