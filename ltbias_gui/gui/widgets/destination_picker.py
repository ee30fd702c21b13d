"""A destination as two short choices: the frontend, and the server behind it."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.formats.destinations import (
    DESTINATIONS,
    Destination,
    Frontend,
    destinations_of,
    with_server,
)
from ltbias_gui.gui.widgets.basic import Combo, column, row
from ltbias_gui.profile import DEFAULT_DESTINATION


class DestinationPicker(QWidget):
    chosen = Signal(str)
    """The destination's id, when the user picks one; not on `select`."""

    def __init__(self, *, for_play: bool = True) -> None:
        """Unless `for_play`, prompt text and the sharing formats are offered too."""
        super().__init__()
        offered = (each for each in DESTINATIONS.values() if each.for_play or not for_play)
        frontends = dict.fromkeys(each.frontend for each in offered)
        self.frontend = Combo(
            "Frontend",
            [(each.name, each.value) for each in frontends],
            "The program that you play in. SillyTavern has two ways to connect, Text Completion "
            "and Chat Completion: its plug icon shows which you use.",
        )
        self.server = Combo("Server", explanation="The program or service that runs the model.")
        self.setLayout(column(row(self.frontend, self.server)))
        self.destination = DESTINATIONS[DEFAULT_DESTINATION]
        self._show(self.destination)
        self.frontend.activated.connect(self._pick_frontend)
        self.server.activated.connect(lambda: self._pick(DESTINATIONS[self.server.key]))

    @property
    def key(self) -> str:
        return self.destination.id

    def select(self, key: str) -> None:
        if key != self.key:
            self._show(DESTINATIONS[key])

    def _pick_frontend(self) -> None:
        """The server stays, if the new frontend can reach it."""
        frontend = Frontend[self.frontend.key]
        if frontend is not self.destination.frontend:
            same = with_server(frontend, self.destination.server)
            self._pick(same or destinations_of(frontend)[0])

    def _pick(self, destination: Destination) -> None:
        if destination is not self.destination:
            self._show(destination)
            self.chosen.emit(destination.id)

    def _show(self, destination: Destination) -> None:
        self.destination = destination
        choices = destinations_of(destination.frontend)
        self.frontend.select(destination.frontend.name)
        self.server.fill([(each.id, each.choice) for each in choices])
        self.server.select(destination.id)
        self.server.setEnabled(len(choices) > 1)
