"""The same prompts and seeds with and without the profile, side by side."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from ltbias_gui.formats.destinations import through_relay
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Combo,
    QuietButton,
    button,
    column,
    label,
    named,
    row,
    text_box,
)
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.marked_text import MarkedText
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.models import server_test
from ltbias_gui.plan.views import Mark, Span
from ltbias_gui.servers import cost
from ltbias_gui.servers.comparison import Comparison
from ltbias_gui.servers.marking import Text
from ltbias_gui.servers.prompts import PROMPTS
from ltbias_gui.text.wording import counted, listed, quoted

_SIDES = ("Without the profile", "With it")
_BETWEEN_PROMPTS = "\n---\n"
_HINT = "The model answers each prompt twice, and your clichés are marked in both replies."


class ComparePage(QWidget):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._replies: list[Text] = []
        """By turns without the profile and with it."""
        self.start = button("Write and compare", self._start, primary=True)
        self.rounds = named(
            QSpinBox(minimum=1, maximum=20, prefix="Rounds: "),
            "Rounds",
            "Times through the prompts. More gives a surer answer.",
        )
        self.relayed = named(
            QCheckBox("Use the relay"),
            "Use the relay",
            "The second reply is written through a relay, which can stop any phrase.",
        )
        self.pair = Combo("Which reply")
        self.summary = label(wrap=True)
        self.captions = [label(tone=Tone.HEADING, wrap=True) for _ in _SIDES]
        self.texts = [MarkedText(side, read_only=True) for side in _SIDES]
        sides = row()
        for caption, text in zip(self.captions, self.texts, strict=True):
            sides.addLayout(column(caption, text, grow=text), 1)
        prompts = QuietButton("Prompts…", self._edit_prompts)
        top = Flow(self.start, self.rounds, self.relayed, prompts, self.pair)
        self.setLayout(column(top, self.summary, sides, grow=sides))
        self.pair.currentIndexChanged.connect(self._show_pair)
        connection.session.switched.connect(self._clear)
        connection.session.edited.connect(self._follow_destination)
        self._clear()
        self._follow_destination()

    def _follow_destination(self) -> None:
        profile = self._connection.session.profile
        always = bool(profile and destination_of(profile).abilities.rewinds)
        if always or not self.relayed.isEnabled():
            self.relayed.setChecked(always)
        self.relayed.setEnabled(not always)

    def _prompts(self) -> list[str]:
        own = self._connection.session.library.settings.get("prompts", list[str])
        return own or list(PROMPTS)

    def _edit_prompts(self) -> None:
        session = self._connection.session
        dialog = Dialog(self.window(), session, "Prompts")
        box = text_box("Prompts")
        box.setPlainText(_BETWEEN_PROMPTS.join(self._prompts()))

        def keep() -> None:
            parts = box.toPlainText().split(_BETWEEN_PROMPTS)
            session.remember(prompts=[part.strip() for part in parts if part.strip()])
            dialog.accept()

        hint = label(
            "Put a line with --- between prompts. Empty the box to get the built-in ones.",
            Tone.MUTED,
            wrap=True,
        )
        buttons = (None, dialog.closer("Cancel"), button("OK", keep, primary=True))
        dialog.present(hint, box, grow=box, buttons=buttons, size=(640, 480))

    def _start(self) -> None:
        tokens = cost.comparison_tokens(self._prompts(), self.rounds.value())
        self._connection.spend(tokens, self._run)

    def _run(self, endpoint: server_test.Endpoint) -> None:
        self._clear()
        profile = self._connection.session.current
        if self.relayed.isChecked():
            profile = replace(profile, destination=through_relay(destination_of(profile)).id)
        self._connection.job.stream(
            self._take, server_test.compare, profile, endpoint, self._prompts(), self.rounds.value()
        )

    def _clear(self) -> None:
        self._replies = []
        self.pair.clear()
        self.pair.hide()
        self.summary.setText(_HINT)
        self._show_totals()
        self._show_pair()

    def _take(self, part: Text | Comparison) -> None:
        if isinstance(part, Comparison):
            self.summary.setText(_summary(part))
            return
        self._replies.append(part)
        number, side = divmod(len(self._replies) - 1, len(_SIDES))
        if side == 0:
            self.pair.addItem(f"Reply {number + 1}")
            self.pair.show()
        # The newest whole pair is shown, unless the user has gone back to read another.
        elif self.pair.currentIndex() == number - 1:
            self.pair.setCurrentIndex(number)
        if self.pair.currentIndex() == number:
            self._show_pair()
        self._show_totals()

    def _show_totals(self) -> None:
        for side, (caption, title) in enumerate(zip(self.captions, _SIDES, strict=True)):
            replies = self._replies[side :: len(_SIDES)]
            cliches = counted(sum(len(reply.cliches) for reply in replies), "cliché")
            words = counted(sum(reply.words for reply in replies), "word")
            caption.setText(f"{title}: {cliches} in {words}" if replies else title)

    def _show_pair(self) -> None:
        replies = self._replies[len(_SIDES) * max(self.pair.currentIndex(), 0) :]
        for box in self.texts:
            box.clear()
        for box, written in zip(self.texts, replies, strict=False):
            box.setPlainText(written.text)
            box.mark(
                [Span(*span, Mark.SLIPS, "A listed cliché") for span in written.cliches]
                + [Span(*span, Mark.COLLATERAL, "Looks misspelt") for span in written.misspelt]
            )


def _summary(result: Comparison) -> str:
    parts = [result.verdict]
    if swaps := [
        f"“{swap.instead}” for “{swap.cliche}”" if swap.cliche else f"“{swap.instead}”"
        for swap in result.replacements
    ]:
        parts.append(f"In their place: {listed(swaps)}.")
    if result.new_misspellings is not None:
        parts.append(f"New misspellings: {quoted(result.new_misspellings) or 'none'}.")
    return " ".join(parts)
