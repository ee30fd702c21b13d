"""Caught live: the relay's address, what it stopped, and what the model wrote instead."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from ltbias_gui.backends import BACKENDS
from ltbias_gui.gui.relay import Relay
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, QuietButton, button, column, label, page, tip
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.relay.events import Caught, Outcome
from ltbias_gui.text import patterns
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
        self._copy = button("Copy", lambda: self._copy_address(""))
        self._copy_chat = button(
            "Copy for Chat Completion", lambda: self._copy_address("/v1"), "With /v1 at its end."
        )
        self._lead = label()
        self._settings = QuietButton("Server…", relay.set_up)
        self.banner = Banner()
        self.table = Table[Caught](
            "Caught live",
            {"The model began": 0, "It wrote instead": 0, "Entry": 22, "Time": 6},
            _cells,
            tips=("", "", "", "What the rewind added to the reply's time."),
        )
        self.summary = label(tone=Tone.MUTED)
        top = self._lead, self.address, self._copy, self._copy_chat, self._settings, self.summary
        self.setLayout(column(page(Flow(*top)), self.banner, self.table, grow=self.table))
        relay.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        relay = self._relay
        starting = "The relay is starting…" if relay.on else "The relay is off."
        self._lead.setText("Paste into your frontend:" if relay.address else starting)
        self.address.setText(relay.address)
        for widget in self.address, self._copy, self._copy_chat:
            widget.setVisible(bool(relay.address))
        problem = relay.error or " ".join(relay.serving.problems)
        if problem != self.banner.text():
            self.banner.say(Tone.WARNING if relay.serving.backend else Tone.ERROR, problem)
        self._settings.setToolTip(tip(_server(relay)))
        self.table.empty_text = f"{_server(relay)} {_WAITING}" if relay.on else _OFF
        if (rows := list(relay.caught)) != self.table.rows:
            self.table.show_rows(rows)
        self.table.viewport().update()
        self.summary.setText(_summary(relay))

    def _copy_address(self, ending: str) -> None:
        QApplication.clipboard().setText(self._relay.address + ending)
        self._relay.session.noted.emit("Copied. Paste it in place of the server's address.")


def _cells(caught: Caught) -> tuple[str, ...]:
    lead = "…" + " ".join(caught.before.split(" ")[-_WORDS_BEFORE - 1 :]) if caught.before else ""
    if caught.outcome is Outcome.STOPPED:
        instead = f"{lead}{caught.instead}…" if caught.instead else "Nothing; the reply ended"
        seconds = f"{caught.seconds:.2f} s"
    else:
        instead, seconds = caught.outcome.label, ""
    cells = lead + caught.written, instead, patterns.title(caught.entry), seconds
    return tuple(" ".join(cell.split()) for cell in cells)


def _summary(relay: Relay) -> str:
    if not relay.seconds:
        return ""
    return (
        f"{relay.stopped:,} stopped in {counted(relay.replies, 'reply', 'replies')}, costing "
        f"{relay.seconds_lost:.1f} s ({relay.seconds_lost / relay.seconds:.0%} of the time)"
    )


def _server(relay: Relay) -> str:
    backend, model = BACKENDS.get(relay.serving.backend), relay.serving.model
    return f"Relaying to {backend.label}{f' with {model}' if model else ''}." if backend else ""
