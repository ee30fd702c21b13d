"""The same prompts and seeds with and without the profile, side by side."""

from __future__ import annotations

from PySide6.QtWidgets import QSpinBox, QWidget

from ltbias_gui import servers
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.widgets.basic import Combo, button, column, label, named, row, text_box
from ltbias_gui.gui.widgets.marked_text import MarkedText
from ltbias_gui.library import server_test
from ltbias_gui.plan.views import Mark, Span
from ltbias_gui.servers.comparison import Comparison
from ltbias_gui.text.wording import listed, quoted, rate_text

_SIDES = ("Without the profile", "With it")
_BETWEEN_PROMPTS = "\n---\n"


class ComparePage(QWidget):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self.result: Comparison | None = None
        self.start = button("Write and compare", self._start, primary=True)
        self.rounds = named(
            QSpinBox(minimum=1, maximum=20),
            "Rounds",
            "Times through the prompts. More gives a surer answer.",
        )
        self.pair = Combo("Which reply")
        self.pair.hide()
        self.summary = label(
            "The model answers each prompt twice, with the same seed.", "muted", wrap=True
        )
        self.captions = [label(side, "heading") for side in _SIDES]
        self.texts = [MarkedText(side, read_only=True) for side in _SIDES]
        sides = row(
            *(
                column(caption, text)
                for caption, text in zip(self.captions, self.texts, strict=True)
            )
        )
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        top = row(
            self.start,
            button("Prompts…", self._edit_prompts),
            label("Rounds"),
            self.rounds,
            None,
            self.pair,
        )
        self.setLayout(column(top, self.summary, sides, grow=sides))
        self.pair.currentIndexChanged.connect(self._show_pair)

    def _prompts(self) -> list[str]:
        own = self._connection.session.library.settings.get("prompts", list[str]())
        return own or list(servers.PROMPTS)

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
            "muted",
            wrap=True,
        )
        buttons = (None, dialog.closer("Cancel"), button("OK", keep, primary=True))
        dialog.present(hint, box, grow=box, buttons=buttons, size=(720, 480))

    def _start(self) -> None:
        link, prompts, rounds = self._connection, self._prompts(), self.rounds.value()
        link.spend(
            servers.estimate_tokens("compare", prompts=prompts, rounds=rounds),
            lambda address: link.job.run(
                self._show, server_test.compare, link.session.current, address, prompts, rounds
            ),
        )

    def _show(self, result: Comparison) -> None:
        self.result = result
        swaps = [
            f"“{r.instead}”" + f" for “{r.cliche}”" * bool(r.cliche) for r in result.replacements
        ]
        parts = [result.verdict, f"In their place: {listed(swaps)}." * bool(swaps)]
        if result.new_misspellings is not None:
            parts.append(f"New misspellings: {quoted(result.new_misspellings) or 'none'}.")
        self.summary.setText(" ".join(filter(None, parts)))
        for caption, title, side in zip(
            self.captions, _SIDES, (result.before, result.after), strict=True
        ):
            caption.setText(f"{title}: {rate_text(side.rate)} in 10,000")
            named(caption, title, f"{side.cliches:,} listed clichés in {side.words:,} words")
        self.pair.fill(
            (str(n), f"Reply {n + 1} of {len(result.pairs)}") for n in range(len(result.pairs))
        )
        self.pair.show()

    def _show_pair(self, number: int) -> None:
        if self.result and number >= 0:
            pair = self.result.pairs[number]
            named(self.pair, "Which reply", pair.prompt)
            for box, written in zip(self.texts, (pair.before, pair.after), strict=True):
                box.setPlainText(written.text)
                box.mark(
                    [Span(*span, Mark.SLIPS, "A listed cliché") for span in written.cliches]
                    + [Span(*span, Mark.COLLATERAL, "Looks misspelt") for span in written.misspelt]
                )
