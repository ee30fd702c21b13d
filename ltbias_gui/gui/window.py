"""The main window: where the parts stand, and how it opens and closes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QSplitter, QStackedWidget, QWidget

from ltbias_gui.gui import theme
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.panels.alerts import Alerts
from ltbias_gui.gui.panels.drawer import Drawer, Panel
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.header import Header
from ltbias_gui.gui.panels.status import StatusLine, Toast
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.widgets.basic import column, page
from ltbias_gui.library.library import Library

_P = ParamSpec("_P")
_NARROWEST, _WIDE, _INSPECTOR = 75, 170, 60
"""Widths in letters. Below the second, the inspector is a tab and the header has two lines."""
_FRAME = QSize(8, 40)
"""Room for the title bar and borders, whose size is not known before the window shows."""
_ROWS_KEPT, _TAB_LINES = 12, 17
"""An open tab gets up to this many lines, but leaves the list that many rows."""
_SLOW_TO_LOAD = (
    "ltbias_gui.plan.routing",
    "regex",
    "ltbias_gui.text.matcher",
    "ltbias_gui.library.delivery.exporting",
    "ltbias_gui.plan.explain",
    "ltbias_gui.library.chat_uses",
    "ltbias_gui.library.delivery.linking",
    "ltbias_gui.library.status.preview",
    "ltbias_gui.gui.live",
    "asyncio",
    "filelock",
    "ltbias_gui.gui.dialogs.export",
    "ltbias_gui.gui.dialogs.dropping",
    "ltbias_gui.gui.commands",
)
"""Loaded one at a time ahead of the second step, so that no pause is long enough to be felt."""


def _splitter(orientation: Qt.Orientation, growing: QWidget, other: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=8)
    splitter.addWidget(growing)
    splitter.addWidget(other)
    splitter.setStretchFactor(0, 1)
    return splitter


class Window(QMainWindow):
    """It is built in two steps, so that the list takes input before the rest has loaded."""

    painted = Signal()
    received = Signal(object, str)
    """With the files or the text that the user dropped or pasted."""
    returned = Signal()
    """The user has come back to it, perhaps from a chat."""

    def __init__(self, library: Library, add_commands: Callable[[Window], object]) -> None:
        super().__init__()
        self._add_commands = add_commands
        self.session = session = Session(library, self)
        self.commands: dict[str, QAction] = {}
        self._narrow = False
        self.header = Header(session, self.run)
        self.entries = EntriesPanel(session)
        self._entry_place = column()
        self._entry_page = page(self._entry_place)
        """It holds the inspector, beside the list or as a tab."""
        self.alerts = Alerts(session, self.run)
        self.status = StatusLine(session, partial(self.run, "again"))
        self.drawer = Drawer(self.status)
        self.toast = Toast(self)
        self._lay_out()
        self._restore_layout()
        session.noted.connect(self.toast.say)
        session.edited.connect(self._show_title)
        self.drawer.opened.connect(self._make_room)
        self.entries.focus_changed.connect(self._raise_inspector)
        self.entries.add_line.list_pasted.connect(partial(self._take_in, []))
        self.entries.sources.aboutToShow.connect(self.complete)
        session.open(library.settings.get("profile", str))
        self.pages.setVisible(session.profile is not None)
        self.entries.add_line.setFocus()

    def complete_soon(self) -> None:
        """Take the second step between the user's keys."""
        loads = (partial(import_module, name) for name in _SLOW_TO_LOAD)
        waiting: list[Callable[[], object]] = [self.session.warm_up, *loads]

        def load() -> None:
            if waiting and self.session.profile:
                waiting.pop(0)()
            else:
                timer.stop()
                self.complete()

        timer = QTimer(self, interval=1)
        timer.timeout.connect(load)
        timer.start()

    def complete(self) -> None:
        """The second step: the inspector, the tabs, the menus, the link, and the first plan."""
        if self.session.planning:
            return
        # The seam: this is where the window loads the planner and the dialogs.
        from ltbias_gui.gui import counting, follower, live, trial  # noqa: PLC0415
        from ltbias_gui.gui.panels import chats, inspector, problems  # noqa: PLC0415

        session, add = self.session, self.drawer.add
        self.live = live.Live(session, self)
        self.tray, self.link = self.live.tray, self.live.link
        self.header.ways.addWidget(self.link)
        self.header.banner.follow(self.live)
        self.follower = follower.Follower(session, self.live)
        self.counting = counting.Counting(session)
        self.inspector = inspector.Inspector(session, self.entries, self.counting.worker)
        self._entry_place.addWidget(self.inspector)
        self.caught = add(Panel.CAUGHT, self.live.caught)
        self.trial = add(Panel.TRIAL, trial.TrialPanel(session))
        self.chats = add(Panel.CHATS, chats.ChatsPanel(session, self.counting))
        self.problems = add(Panel.PROBLEMS, problems.ProblemsPanel(session))
        self._add_commands(self)

        self.live.wants_panel.connect(partial(self.drawer.open, Panel.CAUGHT))
        self.chats.reveal_wanted.connect(self.entries.reveal)
        self.problems.reveal_wanted.connect(self.entries.reveal)
        self.problems.counted.connect(self._count_problems)
        self.returned.connect(self.counting.count_soon)
        self.drawer.open(self.drawer.current)
        self.setAcceptDrops(True)
        self.pages.show()
        session.start_planning()

    def reopen(self) -> None:
        self.complete()
        self.tray.reopen()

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
        self.complete()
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

    def edit_bias(self) -> None:
        if self._narrow:
            self.drawer.open(Panel.ENTRY)
        self.inspector.edit_bias()

    @property
    def theme(self) -> Theme:
        stored = self.session.library.settings.get("theme", str)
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

    def _show_title(self) -> None:
        profile = self.session.profile
        self.setWindowTitle(f"{profile.name} – ltbias" if profile else "ltbias")

    def _restore_layout(self) -> None:
        room = self.screen().availableSize() - _FRAME
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * _NARROWEST)
        self.resize(QSize(1320, 760).boundedTo(room))
        stored = self.session.library.settings.get("layout", dict[str, str])
        window, beside = (
            QByteArray.fromBase64(stored.get(name, "").encode()) for name in ("window", "beside")
        )
        self.restoreGeometry(window)
        self._beside.restoreState(beside)
        self._fit_width()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.complete()
        session = self.session
        session.finishing.emit()
        self.entries.add_all_typed()
        session.reload()
        if session.unsaved:
            self.run("before-closing")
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
        self._take_in(paths, data.text())

    def _take_in(self, paths: list[Path], text: str) -> None:
        self.complete()
        self.received.emit(paths, text)
