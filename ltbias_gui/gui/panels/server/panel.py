"""The server's address, and the three things to do with it."""

from __future__ import annotations

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QDialog, QStackedWidget, QTabBar, QWidget

from ltbias_gui.gui.panels.server.compare import ComparePage
from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.panels.server.diagnose import DiagnosePage
from ltbias_gui.gui.panels.server.dial import DialPage
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import column, label, named, scrolling
from ltbias_gui.gui.widgets.flow import Flow


class ServerTest(QDialog):
    """It stays open beside the window, and keeps its results when closed."""

    contradicted = Signal(object)
    """The `Problem` of a server that has another tokenizer, or None once that is past."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Test on my server")
        link = self.connection = Connection(session)
        self.diagnose = DiagnosePage(link, self.contradicted.emit)
        self.compare = ComparePage(link)
        self.dial = DialPage(link)
        self.tabs = named(QTabBar(drawBase=False, usesScrollButtons=False), "What to try")
        self.tabs.setProperty("look", "pill")
        pages = QStackedWidget()
        for each, title in (self.diagnose, "Check"), (self.compare, "Compare"), (self.dial, "Dial"):
            self.tabs.addTab(title)
            pages.addWidget(scrolling(title, each))
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        top = Flow(self.tabs, label("Server"), link.url, link.more)
        self.setLayout(column(top, link.details, link.job, pages, grow=pages, margin=14))
        self.resize(QSize(860, 560).boundedTo(parent.size()))
        self.finished.connect(link.job.worker.stop)
        session.edited.connect(link.suggest_address)
        link.suggest_address()
