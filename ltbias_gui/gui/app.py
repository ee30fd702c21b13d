"""Start the application."""

from __future__ import annotations

import gc
import sys
from functools import partial
from types import TracebackType

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ltbias_gui import log
from ltbias_gui.files import DATA
from ltbias_gui.gui import theme
from ltbias_gui.gui.instance import Instance
from ltbias_gui.gui.window import Window
from ltbias_gui.library.library import Library

_PATIENCE_MS = 500


def application() -> QApplication:
    """With the style that the theme is made for. Setting it later would slow the start."""
    return QApplication([sys.argv[0], "-style", "fusion"])


def show_window(app: QApplication, library: Library) -> Window:
    """The window's first half, which shows the list."""
    app.setApplicationName("ltbias")
    app.setDesktopFileName("ltbias")
    app.setWindowIcon(QIcon(str(DATA / "icon.png")))
    window = Window(library, _add_commands)
    # After the widgets are in place: with a style sheet on, each move in the tree restyles them.
    theme.apply(app, window.theme)
    window.show()
    _wait_for_paint(window)
    return window


def open_window(app: QApplication, library: Library) -> Window:
    """The whole window at once."""
    window = show_window(app, library)
    window.complete()
    return window


def _add_commands(window: Window) -> None:
    from ltbias_gui.gui import commands  # noqa: PLC0415 (the seam to the dialogs)

    commands.install(window)


def _wait_for_paint(window: Window) -> None:
    """Clicks and keys wait their turn. A window that starts minimised is never painted."""
    loop = QEventLoop()
    window.painted.connect(loop.quit)
    QTimer.singleShot(_PATIENCE_MS, loop, loop.quit)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def run_window() -> int:
    app = application()
    library = Library()
    instance = Instance(library.home)
    if not instance.claim():
        print("ltbias is open already, so its window has been brought forward.")
        return 0
    window = show_window(app, library)
    window.complete_soon()
    # What has loaded by the first plan stays, so collecting garbage need not pause to look at it.
    window.session.reviewed.connect(gc.freeze, Qt.ConnectionType.SingleShotConnection)
    instance.called.connect(window.reopen)
    app.styleHints().colorSchemeChanged.connect(lambda: window.set_theme(window.theme))
    sys.excepthook = partial(report_fault, window)
    status = app.exec()
    instance.release()
    return status


def report_fault(
    window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Qt would print a slot's error and carry on as if all were well."""
    if isinstance(error, KeyboardInterrupt):
        window.close()
        return
    log.fault("A fault in the window", error)
    window.alerts.tell(theme.Tone.ERROR, log.fault_message(window.session.library.home))
