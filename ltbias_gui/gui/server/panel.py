"""The server's address, and the three things to do with it."""

from __future__ import annotations

from PySide6.QtWidgets import QTabWidget, QWidget

from ltbias_gui.gui.entries import EntriesPanel
from ltbias_gui.gui.server.compare import ComparePage
from ltbias_gui.gui.server.connection import Connection
from ltbias_gui.gui.server.diagnose import DiagnosePage
from ltbias_gui.gui.server.dial import DialPage
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import column


class ServerPanel(QWidget):
    def __init__(self, session: Session, entries: EntriesPanel) -> None:
        super().__init__()
        self.connection = Connection(session)
        self.diagnose = DiagnosePage(self.connection)
        self.compare = ComparePage(self.connection)
        self.dial = DialPage(self.connection, entries)
        self.tabs = QTabWidget()
        for each, title in (
            (self.diagnose, "Diagnose"),
            (self.compare, "Compare"),
            (self.dial, "The dial"),
        ):
            each.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(each, title)
        self.setLayout(column(self.connection, self.tabs, grow=self.tabs))
