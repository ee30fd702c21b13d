"""The main window: where the parts stand, and how it opens and closes."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QMainWindow,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from ltbias_gui.gui import relay, theme, tray, trial
from ltbias_gui.gui.dialogs import (
    dropping,
    export,
    identify,
    importing,
    link,
    mine,
    packs,
    reports,
    settings,
    start,
    tidy,
)
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.panels import caught, problems
from ltbias_gui.gui.panels.alerts import Alerts
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.header import Header
from ltbias_gui.gui.panels.inspector import Inspector
from ltbias_gui.gui.panels.server import panel as server
from ltbias_gui.gui.panels.sidebar import Sidebar
from ltbias_gui.gui.panels.status import StatusBar
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.widgets.basic import QuietButton, button, column, page
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.library.library import Library
from ltbias_gui.plan.problem import Action

_P = ParamSpec("_P")
_W = TypeVar("_W", bound=QWidget)
_NARROWEST, _WITH_INSPECTOR, _WITH_SIDEBAR = 75, 135, 190
"""Widths in letters. Without room for them, the profiles are a list in the header, and the
inspector is a tab."""
_FRAME = QSize(8, 40)
"""Room for the title bar and borders, whose size is not known before the window shows."""


class Panel(Enum):
    """The tabs below the entries, by their titles."""

    TRIAL = "Try on text"
    PROBLEMS = "Problems"
    SERVER = "Test on my server"
    CAUGHT = "Caught live"


def _splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int, int]) -> QSplitter:
    """Each part is a widget, its first size, and its share of any more room."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=10)
    for number, (widget, _, share) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(number, share)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter


class Window(QMainWindow):
    """It is built in two steps, so that the list shows before the rest has loaded."""

    painted = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.session = session = Session(library, self)
        session.planning = False
        self.commands: dict[str, QAction] = {}
        self._usual_rows: list[int] = []
        self._narrow = False
        dialog = self.open_dialog
        self.sidebar = Sidebar(
            session,
            QuietButton("New profile…", lambda: dialog(start.new_profile), Icon.ADD),
            QuietButton("Import a list…", lambda: dialog(importing.pick), Icon.FILE),
            QuietButton("Starter packs…", lambda: dialog(packs.show), Icon.LIST),
            QuietButton("Find clichés…", lambda: dialog(mine.show), Icon.SEARCH),
        )
        self.header = Header(session, button("Export…", lambda: dialog(export.show), primary=True))
        self.entries = EntriesPanel(session)
        self.inspector = Inspector(session, self.entries)
        self.alerts = Alerts(session, lambda: dialog(export.save_copy))
        self.status = StatusBar(
            session, lambda: dialog(export.again), lambda: dialog(settings.show)
        )
        self.panels = QTabWidget()
        self._tabs: dict[Panel, QWidget] = {}
        self._lay_out()
        self._restore_layout()
        session.open(library.settings.get("profile", ""))
        self.pages.setVisible(session.profile is not None)

    def complete(self) -> None:
        """The second step: the tabs, the link, the relay, and the first plan."""
        session, dialog = self.session, self.open_dialog
        self.relay = relay.Relay(session, self)
        self.tray = tray.Tray(self, self.relay)
        self.link = link.LinkButton(session)
        self.header.ways.addWidget(self.link)
        self.header.ways.addWidget(relay.RelaySwitch(self.relay))
        self.trial = self._add_tab(Panel.TRIAL, trial.TrialPanel(session))
        self.problems = self._add_tab(Panel.PROBLEMS, problems.ProblemsPanel(session))
        self.server = self._add_tab(Panel.SERVER, server.ServerPanel(session))
        self.caught = self._add_tab(Panel.CAUGHT, caught.CaughtPanel(self.relay))
        self._prepare_panel()

        self.panels.currentChanged.connect(self._prepare_panel)
        self.server.contradicted.connect(self.header.banner.contradict)
        self.relay.wants_panel.connect(lambda: self.panels.setCurrentWidget(self.caught))
        self.problems.counted.connect(self._count_problems)
        self.problems.reveal_wanted.connect(self.entries.reveal)
        self.entries.focus_changed.connect(self._raise_inspector)
        self.entries.add_line.list_pasted.connect(lambda text: dialog(importing.show, text))
        self.header.file_wanted.connect(lambda: dialog(identify.tokenizer_file))
        session.requested.connect(self._fulfil)
        session.edited.connect(self._show_page)
        self.setAcceptDrops(True)
        self.pages.show()
        self.entries.add_line.setFocus()
        session.planning = True
        session.replan()

    def _add_tab(self, panel: Panel, widget: _W) -> _W:
        self._tabs[panel] = widget
        self.panels.addTab(widget, panel.value)
        return widget

    def _lay_out(self) -> None:
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._body = _splitter(across, (self.entries, 720, 2), (self.inspector, 340, 1))
        self._rows = _splitter(down, (self._body, 420, 3), (self.panels, 150, 1))
        work = page(column(self.header, self._rows, grow=self._rows))
        whole = _splitter(across, (self.sidebar, 190, 0), (work, 1060, 1))
        self._splitters = {"down": self._rows, "inspector": self._body, "whole": whole}
        self.pages = QStackedWidget()
        self.pages.addWidget(whole)
        layout = column(self.alerts, self.pages, grow=self.pages)
        layout.setContentsMargins(10, 8, 10, 4)
        self.setCentralWidget(page(layout))
        self.setStatusBar(self.status)
        self.menuBar().setMinimumHeight(self.fontMetrics().height() + 8)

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
        self.panels.setCurrentWidget(self._tabs[panel])
        (self.trial.text if panel is Panel.TRIAL else self.panels.tabBar()).setFocus()

    def edit_bias(self) -> None:
        if self._narrow:
            self.panels.setCurrentWidget(self.inspector)
        self.inspector.edit_bias()

    def search_profiles(self) -> None:
        if self.sidebar.isHidden():
            self.header.profile.showPopup()
        else:
            self.sidebar.search.setFocus()

    def rename_profile(self) -> None:
        self.sidebar.show()
        self.sidebar.rename()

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
        title = f"Problems ({number})" if number else "Problems"
        self.panels.setTabText(self.panels.indexOf(self.problems), title)

    def _raise_inspector(self) -> None:
        """Not over the server test, whose dial follows the selection, or the relay's log."""
        at_work = self.entries.add_line.hasFocus() or self.entries.table.hasFocus()
        if self._narrow and at_work and not self._usual_rows:
            self.panels.setCurrentWidget(self.inspector)

    def _prepare_panel(self) -> None:
        """A hidden page must not hold the tabs at its own size, and the last two need room."""
        current, policy = self.panels.currentWidget(), QSizePolicy.Policy
        for widget in self._tabs.values():
            own = policy.Preferred if widget is current else policy.Ignored
            widget.setSizePolicy(own, own)
        self.panels.updateGeometry()
        total = sum(self._rows.sizes())
        needs_room = current in (self.server, self.caught)
        if needs_room and not self._usual_rows:
            self._usual_rows = self._rows.sizes()
            self._rows.setSizes([total * 2 // 5, total * 3 // 5])
        elif not needs_room and self._usual_rows:
            self._rows.setSizes(self._usual_rows)
            self._usual_rows = []

    def _fulfil(self, action: Action) -> None:
        panels = {Action.TEST_SERVER: Panel.SERVER, Action.PROBLEMS: Panel.PROBLEMS}
        dialogs: dict[Action, Callable[[QWidget, Session], object]] = {
            Action.PROMPT_TEXT: export.prompt_text,
            Action.IDENTIFY: identify.show,
            Action.DOWNLOAD: identify.download,
            Action.TIDY: tidy.show,
            Action.NAME_IDS: reports.id_source,
        }
        if action is Action.RELAY:
            self.relay.turn_on()
        elif action in panels:
            self.show_panel(panels[action])
        else:
            self.open_dialog(dialogs[action])

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_width()
        super().resizeEvent(event)

    def _fit_width(self) -> None:
        letters = self.width() / self.fontMetrics().averageCharWidth()
        self.sidebar.setHidden(letters < _WITH_SIDEBAR)
        self.header.profile.setVisible(letters < _WITH_SIDEBAR)
        if (narrow := letters < _WITH_INSPECTOR) != self._narrow:
            self._narrow = narrow
            if narrow:
                self.panels.insertTab(0, self.inspector, "Entry")
                self._raise_inspector()
            else:
                self._body.addWidget(self.inspector)
                self._body.setSizes([720, 340])
                self.inspector.show()
            if not self._usual_rows:
                self._rows.setSizes([620, 380] if narrow else [740, 260])

    def _show_page(self) -> None:
        profile = self.session.profile
        self.setWindowTitle(f"{profile.name} – ltbias" if profile else "ltbias")
        if profile is None and self.pages.count() == 1:
            self.pages.addWidget(
                start.Welcome(self.session, lambda: self.open_dialog(importing.pick))
            )
        if self.pages.currentIndex() != (wanted := 0 if profile else 1):
            self.pages.setCurrentIndex(wanted)
            (self.entries.add_line if profile else self.pages.widget(1) or self).setFocus()

    def _restore_layout(self) -> None:
        room = self.screen().availableSize() - _FRAME
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * _NARROWEST)
        self.resize(QSize(1280, 720).boundedTo(room))
        stored = self.session.library.settings.get("layout", dict[str, str]())
        states = {
            name: QByteArray.fromBase64(str(state).encode()) for name, state in stored.items()
        }
        self.restoreGeometry(states.get("window", QByteArray()))
        self._fit_width()
        for name, splitter in self._splitters.items():
            splitter.restoreState(states.get(name, QByteArray()))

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
        self.panels.setCurrentIndex(0)
        states = {name: splitter.saveState() for name, splitter in self._splitters.items()}
        states["window"] = self.saveGeometry()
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
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        data = event.mimeData()
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        self.open_dialog(dropping.route, paths, data.text())
