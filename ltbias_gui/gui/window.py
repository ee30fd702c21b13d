"""The main window: where the parts stand, and how it opens and closes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QSplitter, QStackedWidget, QWidget

from ltbias_gui.gui import live, theme, trial
from ltbias_gui.gui.counting import Counting
from ltbias_gui.gui.dialogs import (
    dropping,
    export,
    id_source,
    identify,
    importing,
    start,
    tidy,
)
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.panels import problems
from ltbias_gui.gui.panels.alerts import Alerts
from ltbias_gui.gui.panels.chats import ChatsPanel
from ltbias_gui.gui.panels.drawer import Drawer, Panel
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.header import Header
from ltbias_gui.gui.panels.inspector import Inspector
from ltbias_gui.gui.panels.server import panel as server
from ltbias_gui.gui.panels.status import StatusLine, Toast
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.widgets.basic import column, page
from ltbias_gui.library.library import Library
from ltbias_gui.plan.problem import Action

_P = ParamSpec("_P")
_NARROWEST, _WIDE, _INSPECTOR = 75, 170, 60
"""Widths in letters. Below the second, the inspector is a tab and the header has two lines."""
_FRAME = QSize(8, 40)
"""Room for the title bar and borders, whose size is not known before the window shows."""
_ROWS_KEPT, _TAB_LINES = 12, 17
"""An open tab gets up to this many lines, but leaves the list that many rows."""


def _splitter(orientation: Qt.Orientation, growing: QWidget, other: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=8)
    splitter.addWidget(growing)
    splitter.addWidget(other)
    splitter.setStretchFactor(0, 1)
    return splitter


class Window(QMainWindow):
    """It is built in two steps, so that the list shows before the rest has loaded."""

    painted = Signal()
    returned = Signal()
    """The user has come back to it, perhaps from a chat."""

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.session = session = Session(library, self)
        session.planning = False
        self.commands: dict[str, QAction] = {}
        self._narrow = False
        self.header = Header(session, self.run)
        self.entries = EntriesPanel(session)
        self._entry_place = column()
        self._entry_page = page(self._entry_place)
        """It holds the inspector, beside the list or as a tab."""
        self.alerts = Alerts(session, lambda: self.open_dialog(export.save_copy))
        self.status = StatusLine(session, partial(self.run, "again"))
        self.drawer = Drawer(self.status)
        self.toast = Toast(self)
        self._lay_out()
        self._restore_layout()
        session.noted.connect(self.toast.say)
        session.open(library.settings.get("profile", ""))
        self.pages.setVisible(session.profile is not None)

    def complete(self) -> None:
        """The second step: the tabs, the link, the relay, and the first plan."""
        session, dialog = self.session, self.open_dialog
        self.live = live.Live(session, self)
        self.tray, self.link = self.live.tray, self.live.link
        self.header.ways.addWidget(self.link)
        self.header.banner.follow(self.live)
        self.counting = Counting(session)
        self.inspector = Inspector(session, self.entries, self.counting.worker)
        self._entry_place.addWidget(self.inspector)
        add = self.drawer.add
        self.caught = add(Panel.CAUGHT, self.live.caught)
        self.trial = add(Panel.TRIAL, trial.TrialPanel(session))
        self.chats = add(Panel.CHATS, ChatsPanel(session, self.counting))
        self.problems = add(Panel.PROBLEMS, problems.ProblemsPanel(session))

        self.chats.reveal_wanted.connect(self.entries.reveal)
        self.live.wants_panel.connect(partial(self.drawer.open, Panel.CAUGHT))
        self.drawer.opened.connect(self._make_room)
        self.problems.counted.connect(self._count_problems)
        self.problems.reveal_wanted.connect(self.entries.reveal)
        self.entries.focus_changed.connect(self._raise_inspector)
        self.entries.add_line.list_pasted.connect(lambda text: dialog(importing.show, text))
        self.header.file_wanted.connect(lambda: dialog(identify.tokenizer_file))
        self.returned.connect(self.counting.count_soon)
        session.requested.connect(self._fulfil)
        session.edited.connect(self._show_page)
        self.setAcceptDrops(True)
        self.pages.show()
        self.entries.add_line.setFocus()
        session.planning = True
        session.replan()

    @cached_property
    def server(self) -> server.ServerTest:
        test = server.ServerTest(self, self.session)
        test.contradicted.connect(self.header.banner.contradict)
        return test

    def _lay_out(self) -> None:
        self._beside = _splitter(Qt.Orientation.Horizontal, self.entries, self._entry_page)
        self._below = _splitter(Qt.Orientation.Vertical, self._beside, self.drawer)
        self.drawer.tabs[Panel.ENTRY].hide()
        self._entry_page.setMinimumWidth(self.fontMetrics().averageCharWidth() * _INSPECTOR)
        self.pages = QStackedWidget()
        self.pages.addWidget(page(column(self.header, self._below, grow=self._below)))
        layout = column(self.alerts, self.pages, grow=self.pages)
        layout.setContentsMargins(10, 4, 10, 6)
        self.setCentralWidget(page(layout))
        self.menuBar().setMinimumHeight(self.fontMetrics().height() + 8)

    def run(self, command: str) -> None:
        self.commands[command].trigger()

    def open_dialog(
        self,
        show: Callable[Concatenate[QWidget, Session, _P], object],
        /,
        *arguments: _P.args,
        **keywords: _P.kwargs,
    ) -> None:
        self.session.finishing.emit()
        show(self, self.session, *arguments, **keywords)

    def show_panel(self, panel: Panel) -> None:
        self.drawer.open(panel)
        (self.trial.text if panel is Panel.TRIAL else self.drawer.tabs[panel]).setFocus()

    def test_server(self) -> None:
        self.server.show()
        self.server.activateWindow()

    def edit_bias(self) -> None:
        if self._narrow:
            self.drawer.open(Panel.ENTRY)
        self.inspector.edit_bias()

    @property
    def theme(self) -> Theme:
        stored = self.session.library.settings.get("theme", "")
        return next((each for each in Theme if each == stored), Theme.SYSTEM)

    def set_theme(self, chosen: Theme) -> None:
        self.session.remember(theme=chosen.value)
        if isinstance(app := QApplication.instance(), QApplication):
            theme.apply(app, chosen)
        self.session.reviewed.emit()  # redraws the marks that carry their own colours

    def _count_problems(self, number: int) -> None:
        self.drawer.tabs[Panel.PROBLEMS].setText(f"Problems ({number})" if number else "Problems")

    def _raise_inspector(self) -> None:
        at_work = self.entries.add_line.hasFocus() or self.entries.table.hasFocus()
        has_subject = (
            self.entries.add_line.text() or self.entries.table.selectionModel().hasSelection()
        )
        if self._narrow and at_work and has_subject:
            self.drawer.open(Panel.ENTRY)

    def _make_room(self) -> None:
        total = sum(self._below.sizes())
        spare = total - self.entries.height_for(_ROWS_KEPT)
        height = max(1, min(spare, self.fontMetrics().height() * _TAB_LINES))
        self._below.setSizes([total - height, height])

    def _fulfil(self, action: Action) -> None:
        dialogs: dict[Action, Callable[[QWidget, Session], object]] = {
            Action.PROMPT_TEXT: export.prompt_text,
            Action.IDENTIFY: identify.show,
            Action.DOWNLOAD: identify.download,
            Action.TIDY: tidy.show,
            Action.NAME_IDS: id_source.show,
        }
        if action is Action.RELAY:
            self.live.offer_relay()
        elif action is Action.REPAIR:
            self.live.offer_repair()
        elif action is Action.TEST_SERVER:
            self.test_server()
        elif action is Action.PROBLEMS:
            self.show_panel(Panel.PROBLEMS)
        else:
            self.open_dialog(dialogs[action])

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_width()
        super().resizeEvent(event)

    def _fit_width(self) -> None:
        narrow = self.width() < _WIDE * self.fontMetrics().averageCharWidth()
        if narrow == self._narrow:
            return
        self._narrow = narrow
        self.header.set_narrow(narrow)
        self.drawer.tabs[Panel.ENTRY].setVisible(narrow)
        if narrow:
            self.drawer.add(Panel.ENTRY, self._entry_page)
            self._raise_inspector()
        else:
            if self.drawer.current is Panel.ENTRY:
                self.drawer.open(None)
            self._beside.addWidget(self._entry_page)
            self._entry_page.show()

    def _show_page(self) -> None:
        profile = self.session.profile
        self.setWindowTitle(f"{profile.name} – ltbias" if profile else "ltbias")
        if profile is None and self.pages.count() == 1:
            self.pages.addWidget(start.Welcome(self.session, partial(self.run, "import")))
        if self.pages.currentIndex() != (wanted := 0 if profile else 1):
            self.pages.setCurrentIndex(wanted)
            (self.entries.add_line if profile else self.pages.widget(1) or self).setFocus()

    def _restore_layout(self) -> None:
        room = self.screen().availableSize() - _FRAME
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * _NARROWEST)
        self.resize(QSize(1320, 760).boundedTo(room))
        stored = self.session.library.settings.get("layout", dict[str, str]())
        window, beside = (
            QByteArray.fromBase64(stored.get(name, "").encode()) for name in ("window", "beside")
        )
        self.restoreGeometry(window)
        self._beside.restoreState(beside)
        self._fit_width()

    def closeEvent(self, event: QCloseEvent) -> None:
        session = self.session
        session.finishing.emit()
        self.entries.add_all_typed()
        session.reload()
        if session.unsaved:
            self.open_dialog(export.before_closing)
            event.ignore()
            return
        if self.tray.keeps_running():
            event.ignore()
            return
        states = {"window": self.saveGeometry(), "beside": self._beside.saveState()}
        layout = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        session.remember(layout=layout, profile=session.profile.key if session.profile else "")
        session.close()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        for worker in self.findChildren(Worker):
            worker.stop()
        event.accept()

    def changeEvent(self, event: QEvent) -> None:
        """A file edited in place sends no folder notice, so look again on coming back."""
        if (
            event.type() == QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self.isVisible()
        ):
            self.session.reload()
            self.returned.emit()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        data = event.mimeData()
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        self.open_dialog(dropping.route, paths, data.text())
