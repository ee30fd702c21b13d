"""The server's address, and the three things to do with it."""

from __future__ import annotations

from PySide6.QtWidgets import QTabWidget, QWidget

from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.server.compare import ComparePage
from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.panels.server.diagnose import DiagnosePage
from ltbias_gui.gui.panels.server.dial import DialPage
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import column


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
