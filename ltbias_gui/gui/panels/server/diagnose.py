"""Does this server apply the profile? A verdict for each link of the chain."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ltbias_gui import servers
from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.widgets.basic import Banner, button, column, label, page, row, scrolling
from ltbias_gui.library import server_test
from ltbias_gui.servers.checks import TITLES, Diagnosis

_VERDICTS = {True: ("ok", "Yes. "), False: ("error", "No. "), None: ("info", "")}


class DiagnosePage(QWidget):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self.start = button("Test my server", self._start, primary=True)
        self.banners = [Banner() for _ in TITLES]
        hint = label(
            "A few short requests show whether your bias really arrives.", "muted", wrap=True
        )
        results = column(*self.banners, None)
        results.setSpacing(4)
        scroll = scrolling("Verdicts", page(results))
        self.setLayout(column(row(self.start, hint, grow=hint), scroll, grow=scroll))
        connection.session.switched.connect(self._clear)

    def _clear(self) -> None:
        for banner in self.banners:
            banner.clear()

    def _start(self) -> None:
        link = self._connection
        self._clear()
        link.spend(
            servers.estimate_tokens("diagnose"),
            lambda address: link.job.run(
                self._show, server_test.diagnose, link.session.current, address
            ),
        )

    def _show(self, diagnosis: Diagnosis) -> None:
        checks = diagnosis.checks if diagnosis.reachable else diagnosis.checks[:1]
        for banner, check in zip(self.banners, checks, strict=False):
            tone, answer = _VERDICTS[check.passed]
            banner.say(tone, f"{check.title}? {answer}{check.verdict} {check.advice}".strip())
