"""The model's odds for the next token, moving live with the bias and the temperature."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from ltbias_gui import servers
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.widgets.basic import Combo, Line, button, column, label, named, row
from ltbias_gui.gui.widgets.chart import Bar, BarChart
from ltbias_gui.gui.widgets.pickers import BiasControl
from ltbias_gui.library import server_test
from ltbias_gui.library.editing import adding
from ltbias_gui.profile import Entry, bias_label
from ltbias_gui.servers.dial import EXAMPLE, mildest_bias, probabilities
from ltbias_gui.text.words import visible

_MOST_BARS = 8
_HEAT_STEPS = 20


class DialPage(QWidget):
    def __init__(self, connection: Connection, entries: EntriesPanel) -> None:
        super().__init__()
        self._connection, self._entries = connection, entries
        self._dial = server_test.Dial(EXAMPLE, {})
        self.text = Line("Start of a sentence", "Her voice was barely above a")
        self.start = button("Ask the model", self._start, primary=True)
        self.caption = label(tone="muted", wrap=True)
        self.chart = BarChart("Chance of each next token")
        self.token = Combo("Token to bias", explanation="Or click its bar.")
        self.bias = BiasControl(0)
        self.heat = named(
            QSlider(Qt.Orientation.Horizontal),
            "Temperature",
            "Higher evens the odds out; lower sharpens them.",
        )
        self.heat.setRange(1, 2 * _HEAT_STEPS)
        self.heat.setValue(_HEAT_STEPS)
        self.heat_value = label()
        self.target = named(
            QDoubleSpinBox(minimum=0.1, maximum=50, decimals=1, value=1, suffix="%"),
            "Wanted chance",
        )
        self.use = button("", self._use, "Give the entry the mildest bias that gets there.")
        self.setLayout(
            column(
                row(self.text, self.start, grow=self.text),
                self.caption,
                self.chart,
                row(self.token, self.bias, grow=self.bias),
                row(
                    label("Temperature"),
                    self.heat,
                    self.heat_value,
                    label("   To get below"),
                    self.target,
                    self.use,
                    grow=self.heat,
                ),
                grow=self.chart,
            )
        )
        self.text.returnPressed.connect(self._start)
        self.chart.clicked.connect(lambda number: self.token.setCurrentIndex(self._shown()[number]))
        for signal in (
            self.bias.moved,
            self.heat.valueChanged,
            self.target.valueChanged,
            self.token.currentIndexChanged,
        ):
            signal.connect(self._draw)
        connection.session.switched.connect(lambda: self._show(server_test.Dial(EXAMPLE, {})))
        self._show(self._dial)

    def _start(self) -> None:
        link, text = self._connection, self.text.text() or self.text.placeholderText()
        link.spend(
            servers.estimate_tokens("dial", text=text),
            lambda address: link.job.run(
                self._show, server_test.dial, link.session.current, address, text
            ),
        )

    def _show(self, dial: server_test.Dial) -> None:
        self._dial = dial
        found, selected = dial.distribution, {entry.key for entry in self._entries.selected()}
        source = "A made-up example, not a model" if found.example else "Your model's own odds"
        chat = " This server only chats, so it was asked to go on from there." * found.chat
        self.caption.setText(f"{source}: what comes after “{found.text}”?{chat}")
        self.token.fill(
            (str(number), visible(each.text)) for number, each in enumerate(found.tokens)
        )
        owned = sorted(dial.owners, key=lambda number: selected.isdisjoint(dial.owners[number]))
        self.token.setCurrentIndex(owned[0] if owned else 0)
        self._draw()

    def _biased(self) -> set[int]:
        """The chosen token, with the others of the same entry."""
        chosen, owners = self.token.currentIndex(), self._dial.owners
        return {chosen} | {
            n for n, keys in owners.items() if set(keys) & set(owners.get(chosen, ()))
        }

    def _shown(self) -> list[int]:
        biased = self._biased()
        ranked = sorted(range(len(self._dial.distribution.tokens)), key=lambda n: n not in biased)
        return sorted(ranked[:_MOST_BARS])

    def _mildest(self) -> float | None:
        heat = self.heat.value() / _HEAT_STEPS
        return mildest_bias(
            self._dial.distribution, self._biased(), self.target.value() / 100, heat
        )

    def _draw(self) -> None:
        found, biased, heat = (
            self._dial.distribution,
            self._biased(),
            self.heat.value() / _HEAT_STEPS,
        )
        now, was = (probabilities(found, biased, bias, heat) for bias in (self.bias.value, 0))
        bars = []
        for number in self._shown():
            token, marked = found.tokens[number], number in biased
            score = f"  {token.logit + self.bias.value * marked:.1f}" * found.example
            text = f"{now[number]:.1%}" + f" (was {was[number]:.1%})" * bool(
                marked and self.bias.value
            )
            name = f"{'► ' * marked}{visible(token.text)}{score}"
            bars.append(
                Bar(name, now[number], text, marked, was[number] if self.bias.value else None)
            )
        self.chart.show_bars(bars, max(was, default=1))
        self.heat_value.setText(f"{heat:.2f}")
        mildest = self._mildest()
        self.use.setEnabled(bool(mildest))
        self.use.setText(
            f"Use {bias_label(mildest)}"
            if mildest
            else "Already there"
            if mildest == 0
            else "Not possible"
        )

    def _use(self) -> None:
        session, found, chosen = (
            self._connection.session,
            self._dial.distribution,
            self.token.currentIndex(),
        )
        if not (bias := self._mildest()):
            return
        self.bias.show_bias(bias)
        self._draw()
        if found.example:
            return
        word = Entry(found.tokens[chosen].text.strip() or "…", bias)
        keys = self._dial.owners.get(chosen, ())
        if owners := [e for e in session.entries if e.key in keys or e.identity == word.identity]:
            session.set_fields("Set bias", owners, bias=bias)
        elif found.tokens[chosen].text.strip():
            session.edit(f"Add “{word.text}”", lambda profile: adding(profile, [word]))
