"""Caught live: the relay's address, what it stopped, and what the model wrote instead."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from ltbias_gui.backends import BACKENDS
from ltbias_gui.gui.relay import Relay
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Banner,
    ElidedLabel,
    QuietButton,
    button,
    column,
    label,
    page,
)
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.relay.events import Caught, Outcome
from ltbias_gui.text.wording import counted

_WORDS_BEFORE = 2
_OFF = (
    "The relay stands between your frontend and your server. When the model begins one of your "
    "phrases, it takes that back and has something else written."
)
_WAITING = "Nothing caught yet. Send a message from your frontend."


class CaughtPanel(QWidget):
    def __init__(self, relay: Relay) -> None:
        super().__init__()
        self._relay = relay
        self.address = label(tone=Tone.HEADING)
        self.address.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._copy = button("Copy", lambda: self._copy_address(""), "For Text Completion.")
        self._copy_chat = button(
            "Copy with /v1", lambda: self._copy_address("/v1"), "For Chat Completion."
        )
        self._lead = label()
        self._turn_on = button("Turn it on", relay.turn_on)
        settings = QuietButton("Server…", relay.set_up)
        self.banner = Banner()
        self.table = Table[Caught](
            "Caught live",
            {"The model began": 0, "It wrote instead": 0, "Entry": 22, "Time": 6},
            _cells,
            tips=("", "", "", "What the rewind added to the reply's time."),
        )
        self.summary = ElidedLabel(Tone.MUTED)
        controls = self._lead, self.address, self._copy, self._copy_chat, self._turn_on, settings
        parts = page(Flow(*controls)), self.banner, self.table, self.summary
        self.setLayout(column(*parts, grow=self.table, margin=8))
        relay.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        relay = self._relay
        starting = "The relay is starting…" if relay.on else "The relay is off."
        self._lead.setText("Server address for your frontend:" if relay.address else starting)
        self.address.setText(relay.address)
        for widget in self.address, self._copy, self._copy_chat:
            widget.setVisible(bool(relay.address))
        self._turn_on.setVisible(not relay.on)
        problem = relay.error or " ".join(relay.serving.problems)
        if problem != self.banner.text():
            self.banner.say(Tone.WARNING if relay.serving.backend else Tone.ERROR, problem)
        self.table.empty_text = _WAITING if relay.on else _OFF
        if (rows := list(relay.caught)) != self.table.rows:
            self.table.show_rows(rows)
        self.table.viewport().update()
        self.summary.show_text(_summary(relay))
        self.summary.setVisible(bool(self.summary.full_text))

    def _copy_address(self, ending: str) -> None:
        QApplication.clipboard().setText(self._relay.address + ending)
        self._relay.session.noted.emit("Copied. Paste it in place of the server's address.")


def _cells(caught: Caught) -> tuple[str, ...]:
    lead = "…" + " ".join(caught.before.split(" ")[-_WORDS_BEFORE - 1 :]) if caught.before else ""
    if caught.outcome is Outcome.STOPPED:
        instead = f"{lead}{caught.instead}…" if caught.instead else "Nothing; the reply ended"
        seconds = f"{caught.seconds:.1f} s"
    else:
        instead, seconds = caught.outcome.label, ""
    cells = lead + caught.written, instead, caught.entry, seconds
    return tuple(" ".join(cell.split()) for cell in cells)


def _summary(relay: Relay) -> str:
    parts = []
    if relay.replies:
        share = relay.seconds_lost / relay.seconds if relay.seconds else 0
        parts.append(
            f"{relay.stopped:,} stopped in {counted(relay.replies, 'reply', 'replies')}, which "
            f"took {relay.seconds_lost:.1f} s ({share:.0%} of the time)."
        )
    if backend := BACKENDS.get(relay.serving.backend):
        model = f", with {relay.serving.model}" if relay.serving.model else ""
        parts.append(f"Relaying to {backend.label} at {relay.options.server}{model}.")
    return " ".join(parts)
