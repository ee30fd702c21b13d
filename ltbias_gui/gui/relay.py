"""The relay as the window sees it: a process of its own that follows the open profile."""

from __future__ import annotations

from collections import deque

import msgspec
from PySide6.QtCore import QObject, QProcess, Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.backends import BACKENDS
from ltbias_gui.formats.destinations import Frontend, through_relay, with_server
from ltbias_gui.gui.dialogs.relay_settings import RelaySettings
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.switch import Switch
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.library import destination_of
from ltbias_gui.relay.events import Caught, Event, Listening, Outcome, Replied, Serving
from ltbias_gui.relay.options import Options

_KEPT = 500
_EVENT = msgspec.json.Decoder(Event)


class Relay(QObject):
    changed = Signal()
    wants_panel = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.session, self._window = session, parent
        self.options = relaying.remembered(session.library)
        self.address = ""
        """Empty until it accepts requests."""
        self.serving = Serving()
        self.error = ""
        """Why it has stopped by itself."""
        self.caught: deque[Caught] = deque(maxlen=_KEPT)
        """The latest first. Like all chat text, it is never stored."""
        self.replies = self.stopped = 0
        self.seconds = self.seconds_lost = 0.0
        self._process: QProcess | None = None
        self._planned_as = ""
        # A frontend that is set to the relay's address gets no reply without it.
        self._resume = session.library.settings.get("relay_on", False)
        session.edited.connect(self._follow)

    @property
    def on(self) -> bool:
        return self._process is not None

    def turn_on(self) -> None:
        """It asks for the server's address the first time."""
        self.wants_panel.emit()
        self.options = relaying.remembered(self.session.library)
        if not self.options.server:
            self.set_up()
        elif not self.on:
            self._start(self.options)
        self.changed.emit()

    def set_up(self) -> None:
        RelaySettings(self._window, self.session, self.options, self._start)

    def turn_off(self) -> None:
        self.close()
        self.session.remember(relay_on=False)
        self._update()

    def close(self) -> None:
        """End the process. If it was on, it comes back with the next window."""
        process, self._process = self._process, None
        self.address, self.serving = "", Serving()
        if process:
            process.blockSignals(True)
            process.closeWriteChannel()
            if not process.waitForFinished(2000):
                process.kill()
                process.waitForFinished(2000)
            process.deleteLater()

    def _start(self, options: Options) -> None:
        self.close()
        self.options, self.error = options, ""
        if self.session.profile:
            process = self._process = QProcess(self)
            process.readyReadStandardOutput.connect(self._read)
            process.finished.connect(self._died)
            process.errorOccurred.connect(self._died)
            program, *arguments = relaying.command(self.session.profile, options)
            self.session.remember(relay_on=True)
            process.start(program, arguments)
        self._update()

    def _follow(self) -> None:
        if not self.session.profile:
            return
        if self._process:
            self._process.write(f"{self.session.profile.key}\n".encode())
        elif self._resume and self.options.server:
            self._resume = False
            self._start(self.options)

    def _read(self) -> None:
        while self._process and self._process.canReadLine():
            match event := _EVENT.decode(self._process.readLine().data()):
                case Listening():
                    self.address = event.address
                case Serving():
                    self.serving = event
                case Caught():
                    self.caught.appendleft(event)
                    self.stopped += 1 if event.outcome is Outcome.STOPPED else 0
                case Replied():
                    self.replies += 1
                    self.seconds += event.seconds
                    self.seconds_lost += event.seconds_lost
        self._update()

    def _died(self) -> None:
        if self._process:
            said = bytes(self._process.readAllStandardError().data()).decode(errors="replace")
            refusal = said.partition("ltbias: ")[2].strip()
            self.error = refusal or "The relay stopped unexpectedly. Turn it on again."
            self.turn_off()
            self.wants_panel.emit()

    def _update(self) -> None:
        if (destination := self._destination()) != self._planned_as:
            self._planned_as = destination
            self.session.plan_as(destination)
        self.changed.emit()

    def _destination(self) -> str:
        """The window shows what works through the relay only while that can rewind."""
        if not self.on or not self.session.profile or not self.options.most_rewinds:
            return ""
        if self.serving.backend and not self.serving.rewinds:
            return ""
        backend = BACKENDS.get(self.serving.backend)
        found = with_server(Frontend.RELAY, backend) if backend else None
        return (found or through_relay(destination_of(self.session.profile))).id


class RelaySwitch(Switch):
    def __init__(self, relay: Relay) -> None:
        super().__init__(
            "Relay",
            "Stands between your frontend and your server, and has the model write something "
            "else whenever it begins one of your phrases.",
        )
        self.clicked.connect(lambda on: relay.turn_on() if on else relay.turn_off())
        relay.changed.connect(lambda: self.setChecked(relay.on))
        self.setChecked(relay.on)
