"""Closing the window would end the relay in the middle of a chat, so it stays in the tray."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from ltbias_gui.gui.dialogs.base import confirm
from ltbias_gui.gui.relay_process import RelayProcess
from ltbias_gui.gui.session import Session
from ltbias_gui.library.delivery import relaying


class Tray(QObject):
    def __init__(
        self, window: QWidget, session: Session, relay: RelayProcess, end: Callable[[], object]
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._relay, self._end = window, session, relay, end
        self._quitting = False

    def keeps_running(self) -> bool:
        """For the window's close event, which is to be ignored if so."""
        app = QGuiApplication.instance()
        logging_out = isinstance(app, QGuiApplication) and app.isSavingSession()
        is_serving = self._relay.process is not None and not self._quitting and not logging_out
        if is_serving and QSystemTrayIcon.isSystemTrayAvailable():
            self.icon.show()
            self.icon.showMessage("ltbias", "The relay keeps running. Quit from this icon.")
            self._window.hide()
            return True
        if is_serving and relaying.by_hand(self._session.library).server:
            confirm(  # a linked SillyTavern goes on without the relay, and needs no question
                self._window,
                self._session,
                "The relay is on",
                "If you quit, a frontend that has the relay's address gets no replies until ltbias "
                "is open again, or until you give it the server's own address.",
                ("Keep it running", self._window.showMinimized),
                ("Quit", self.quit),
            )
            return True
        self._end()
        return False

    def quit(self) -> None:
        self._window.show()  # Qt ends only when a visible window closes
        self._quitting = True
        self._window.close()
        self._quitting = False

    def reopen(self) -> None:
        window = self._window
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.show()
        window.raise_()
        window.activateWindow()
        if QSystemTrayIcon.isSystemTrayAvailable():
            self.icon.hide()

    @cached_property
    def icon(self) -> QSystemTrayIcon:
        menu = QMenu(self._window)
        menu.addAction("Open ltbias", self.reopen)
        menu.addAction("Quit", self.quit)
        icon = QSystemTrayIcon(QGuiApplication.windowIcon(), self)
        icon.setToolTip("ltbias: the relay is on")
        icon.setContextMenu(menu)
        icon.activated.connect(self._activated)
        return icon

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is not QSystemTrayIcon.ActivationReason.Context:
            self.reopen()
