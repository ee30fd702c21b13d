"""The model's odds for the next token, moving live with the bias and the temperature."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from ltbias_gui.gui.panels.server.connection import Connection
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Combo, Line, button, column, label, named, row
from ltbias_gui.gui.widgets.chart import Bar, BarChart
from ltbias_gui.gui.widgets.strength import BiasControl
from ltbias_gui.library.models import server_test
from ltbias_gui.library.profiles.editing import adding
from ltbias_gui.profile import Entry, bias_label
from ltbias_gui.servers import cost
from ltbias_gui.servers.dial import EXAMPLE, mildest_bias, probabilities
from ltbias_gui.text.wording import quoted
from ltbias_gui.text.words import visible

_MOST_BARS = 8
_HEAT_STEPS = 20


class DialPage(QWidget):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._dial = server_test.Dial(EXAMPLE, {})
        self.text = Line("Start of a sentence", "Her voice was barely above a")
        self.start = button("Ask the model", self._start, primary=True)
        self.caption = label(tone=Tone.MUTED, wrap=True)
        self.chart = BarChart("Chance of each next token")
        self.token = Combo("Token to bias", explanation="Or click its bar.")
        self.bias = BiasControl(0, "Bias", sliding=True)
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
        self.use = button("", self._use, "Give this word the mildest bias that gets there.")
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
                    label("To get below"),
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
            cost.dial_tokens(text),
            lambda endpoint: link.job.run(
                self._show, server_test.dial, link.session.current, endpoint, text
            ),
        )

    def _show(self, dial: server_test.Dial) -> None:
        self._dial = dial
        found = dial.distribution
        source = "A made-up example, not a model" if found.example else "Your model's own odds"
        caption = f"{source}: what comes after “{found.text}”?"
        if found.chat:
            caption += " This server only chats, so it was asked to go on from there."
        self.caption.setText(caption)
        self.token.fill(
            (str(number), visible(each.text)) for number, each in enumerate(found.tokens)
        )
        self.token.setCurrentIndex(min(dial.owners, default=0))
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

    @property
    def _temperature(self) -> float:
        return self.heat.value() / _HEAT_STEPS

    def _mildest(self) -> float | None:
        target = self.target.value() / 100
        return mildest_bias(self._dial.distribution, self._biased(), target, self._temperature)

    def _draw(self) -> None:
        found, biased, bias = self._dial.distribution, self._biased(), self.bias.value
        now, was = (probabilities(found, biased, each, self._temperature) for each in (bias, 0))
        bars = []
        for number in self._shown():
            token, marked = found.tokens[number], number in biased
            name, text = visible(token.text), f"{now[number]:.1%}"
            if found.example:
                name += f"  {token.logit + (bias if marked else 0):.1f}"
            if marked and bias:
                text += f" (was {was[number]:.1%})"
            bars.append(Bar(name, now[number], text, marked, was[number] if bias else None))
        self.chart.show_bars(bars, max(was, default=1))
        self.heat_value.setText(f"{self._temperature:.2f}")
        mildest = self._mildest()
        self.use.setEnabled(bool(mildest))
        if mildest:
            self.use.setText(f"Use {bias_label(mildest)}")
        else:
            self.use.setText("Already there" if mildest == 0 else "Not possible")

    def _use(self) -> None:
        if bias := self._mildest():
            self.bias.show_bias(bias)
            self._draw()
            self._connection.job.banner.say(Tone.INFO, self._keep(bias))

    def _keep(self, bias: float) -> str:
        """Put the bias into the profile, and say what that did."""
        session, found = self._connection.session, self._dial.distribution
        chosen = self.token.currentIndex()
        if found.example:
            return "This is only the example, so your list is unchanged. Ask the model first."
        if not (text := found.tokens[chosen].text.strip()):
            return "That token is only a space or a line break, so your list is unchanged."
        word, keys = Entry(text, bias), self._dial.owners.get(chosen, ())
        if owners := [e for e in session.entries if e.key in keys or e.identity == word.identity]:
            done = session.set_fields("Set bias", owners, bias=bias)
            outcome = f"Set {quoted(entry.text for entry in owners)} to {bias_label(bias)}."
        else:
            done = session.edit(f"Add “{text}”", lambda profile: adding(profile, [word]))
            outcome = f"Added “{text}” to your list, at {bias_label(bias)}."
        return outcome if done else ""
