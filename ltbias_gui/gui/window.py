"""The main window: where the parts stand, and how it opens and closes."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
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

from ltbias_gui.gui import theme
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
from ltbias_gui.gui.panels.alerts import Alerts
from ltbias_gui.gui.panels.caught import CaughtPanel
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.header import Header
from ltbias_gui.gui.panels.inspector import Inspector
from ltbias_gui.gui.panels.problems import ProblemsPanel
from ltbias_gui.gui.panels.server.panel import ServerPanel
from ltbias_gui.gui.panels.sidebar import Sidebar
from ltbias_gui.gui.panels.status import StatusBar
from ltbias_gui.gui.relay import Relay, RelaySwitch
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.tray import Tray
from ltbias_gui.gui.trial import TrialPanel
from ltbias_gui.gui.widgets.basic import QuietButton, button, column, page
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.library.library import Library
from ltbias_gui.plan.problem import Action

_P = ParamSpec("_P")
_NARROWEST, _WITH_INSPECTOR, _WITH_SIDEBAR = 75, 135, 190
"""Widths in letters. Without room for them, the profiles are a list in the header, and the
inspector is a tab."""
_FRAME = QSize(8, 40)
"""Room for the title bar and borders, whose size is not known before the window shows."""
_DIALOG_FOR: dict[Action, Callable[[QWidget, Session], object]] = {
    Action.PROMPT_TEXT: export.prompt_text,
    Action.IDENTIFY: identify.show,
    Action.DOWNLOAD: identify.download,
    Action.TIDY: tidy.show,
    Action.NAME_IDS: reports.id_source,
}


class Panel(Enum):
    """The tabs below the entries, by their titles."""

    TRIAL = "Try on text"
    PROBLEMS = "Problems"
    SERVER = "Test on my server"
    CAUGHT = "Caught live"


_PANEL_FOR = {Action.TEST_SERVER: Panel.SERVER, Action.PROBLEMS: Panel.PROBLEMS}


def _splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int, int]) -> QSplitter:
    """Each part is a widget, its first size, and its share of any more room."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=10)
    for number, (widget, _, share) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(number, share)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter


class Window(QMainWindow):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.session = session = Session(library, self)
        self.commands: dict[str, QAction] = {}
        dialog = self.opener
        self.sidebar = Sidebar(
            session,
            QuietButton("New profile…", dialog(start.new_profile), Icon.ADD),
            QuietButton("Import a list…", dialog(importing.pick), Icon.FILE),
            QuietButton("Starter packs…", dialog(packs.show), Icon.LIST),
            QuietButton("Find clichés…", dialog(mine.show), Icon.SEARCH),
        )
        self.relay = Relay(session, self)
        self.tray = Tray(self, self.relay)
        self.link = link.LinkButton(session)
        export_button = button("Export…", dialog(export.show), primary=True)
        self.header = Header(session, self.link, RelaySwitch(self.relay), export_button)
        self.entries = EntriesPanel(session)
        self.inspector = Inspector(session, self.entries)
        self.problems = ProblemsPanel(session)
        self.alerts = Alerts(session, dialog(export.save_copy))
        self.status = StatusBar(session, dialog(export.again), dialog(settings.show))
        self._usual_rows: list[int] = []
        self._narrow = False
        self.trial = TrialPanel(session)
        self.server = ServerPanel(session)
        self.caught = CaughtPanel(self.relay)
        self._pages = {
            Panel.TRIAL: self.trial,
            Panel.PROBLEMS: self.problems,
            Panel.SERVER: self.server,
            Panel.CAUGHT: self.caught,
        }
        self.panels = QTabWidget()
        for panel, widget in self._pages.items():
            self.panels.addTab(widget, panel.value)
        self._lay_out()
        self._prepare_panel()

        self.panels.currentChanged.connect(self._prepare_panel)
        self.server.contradicted.connect(self.header.banner.contradict)
        self.relay.wants_panel.connect(lambda: self.panels.setCurrentWidget(self.caught))
        self.problems.counted.connect(self._count_problems)
        self.entries.focus_changed.connect(self._raise_inspector)
        self.problems.reveal_wanted.connect(self.entries.reveal)
        self.header.file_wanted.connect(dialog(identify.tokenizer_file))
        self.entries.add_line.list_pasted.connect(
            lambda text: self.open_dialog(importing.show, text)
        )
        session.requested.connect(self._fulfil)
        session.edited.connect(self._show_page)
        self.setAcceptDrops(True)
        self._restore_layout()
        session.open(library.settings.get("profile", ""))
        if session.profile:
            self.entries.add_line.setFocus()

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

    def open_dialog(
        self,
        show: Callable[Concatenate[QWidget, Session, _P], object],
        /,
        *arguments: _P.args,
        **keywords: _P.kwargs,
    ) -> None:
        self.session.finishing.emit()
        show(self, self.session, *arguments, **keywords)

    def opener(self, show: Callable[[QWidget, Session], object]) -> Callable[[], None]:
        return lambda: self.open_dialog(show)

    def show_panel(self, panel: Panel) -> None:
        self.panels.setCurrentWidget(self._pages[panel])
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
        """Not over the server test, whose dial follows the selection."""
        at_work = self.entries.add_line.hasFocus() or self.entries.table.hasFocus()
        if self._narrow and at_work and not self.server.isVisible():
            self.panels.setCurrentWidget(self.inspector)

    def _prepare_panel(self) -> None:
        """A hidden page must not hold the tabs at its own size, and the server test needs room."""
        current, policy = self.panels.currentWidget(), QSizePolicy.Policy
        for widget in self._pages.values():
            own = policy.Preferred if widget is current else policy.Ignored
            widget.setSizePolicy(own, own)
        self.panels.updateGeometry()
        total = sum(self._rows.sizes())
        if current is self.server and not self._usual_rows:
            self._usual_rows = self._rows.sizes()
            self._rows.setSizes([total // 3, total - total // 3])
        elif current is not self.server and self._usual_rows:
            self._rows.setSizes(self._usual_rows)
            self._usual_rows = []

    def _fulfil(self, action: Action) -> None:
        if action is Action.RELAY:
            self.relay.turn_on()
        elif action in _PANEL_FOR:
            self.show_panel(_PANEL_FOR[action])
        else:
            self.open_dialog(_DIALOG_FOR[action])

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
                self._body.setSizes([680, 340])
                self.inspector.show()
            if not self._usual_rows:
                self._rows.setSizes([560, 440] if narrow else [740, 260])

    def _show_page(self) -> None:
        profile = self.session.profile
        self.setWindowTitle(f"{profile.name} – ltbias" if profile else "ltbias")
        if profile is None and self.pages.count() == 1:
            self.pages.addWidget(start.Welcome(self.session, self.opener(importing.pick)))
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
