"""“Does it help?”: a sentence, and the profile's clichés in the chats over time or by model."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, Combo, column, label, row, scrolling
from ltbias_gui.gui.widgets.chart import Bar, BarChart
from ltbias_gui.mining.trend import Point, Trend
from ltbias_gui.text.wording import rate_text

_TONES = {True: Tone.OK, False: Tone.WARNING, None: Tone.INFO}


class TrendPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._trend: Trend | None = None
        self.verdict = Banner()
        self.chart = BarChart("Listed clichés per 10,000 words", "Choose your chats first.")
        self.axis = Combo("Group by", (("time", "Over time"), ("model", "By model")))
        self.axis.activated.connect(self._draw)
        caption = label("Your listed clichés in every 10,000 words", Tone.MUTED, wrap=True)
        scroll = scrolling("Chart", self.chart)
        heading = row(caption, self.axis, grow=caption)
        self.setLayout(column(self.verdict, heading, scroll, grow=scroll, margin=8))

    def show_trend(self, trend: Trend | None) -> None:
        self._trend = trend
        self.verdict.clear()
        if trend:
            self.verdict.say(_TONES[trend.helps], trend.verdict)
            if not trend.before and not trend.after:
                self.axis.select("model")
        self._draw()

    def _draw(self) -> None:
        if not (trend := self._trend):
            self.chart.show_bars([])
        elif self.axis.key == "model":
            self.chart.show_bars(_bars(trend.by_model, marked=True))
        else:
            bars = _bars(trend.before, marked=False)
            if trend.since:
                day = f"{trend.since.day} {trend.since:%B %Y}"
                bars.append(Bar("", 0, f"The profile took effect on {day}", divides=True))
            self.chart.show_bars(bars + _bars(trend.after, marked=True))


def _bars(points: Iterable[Point], *, marked: bool) -> list[Bar]:
    return [Bar(point.label, point.rate, rate_text(point.rate), marked) for point in points]
