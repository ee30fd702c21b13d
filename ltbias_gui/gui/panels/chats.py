"""My chats: does the list help, and which of its entries never occur."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.counting import Counting
from ltbias_gui.gui.dialogs.base import pick_folder
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, Combo, column, label, page, row, scrolling
from ltbias_gui.gui.widgets.chart import Bar, BarChart
from ltbias_gui.library import chat_uses
from ltbias_gui.library.lists.evidence import Evidence
from ltbias_gui.mining.trend import Point
from ltbias_gui.plan.problem import Fix
from ltbias_gui.text.wording import counted, rate_text

_TONES = {True: Tone.OK, False: Tone.WARNING, None: Tone.INFO}
_ALREADY_STOPPED = (
    "Too few of your chats are from before this list took effect to tell which entries are "
    "needless."
)
_NO_CHATS = (
    "Link SillyTavern, or show ltbias a folder of chats, to see how often your model writes each "
    "entry, and whether the list helps. The chats never leave this computer."
)


class ChatsPanel(QWidget):
    reveal_wanted = Signal(object)
    """With the set of entry keys to select."""

    def __init__(self, session: Session, counting: Counting) -> None:
        super().__init__()
        self._session, self._counting = session, counting
        self.verdict, self.unused = Banner(), Banner()
        self.chart = BarChart("Listed clichés per 10,000 words")
        self.axis = Combo("Group by", (("time", "Over time"), ("model", "By model")))
        caption = label("Your listed clichés in every 10,000 words", Tone.MUTED, wrap=True)
        self._figure = page(column(row(caption, self.axis, grow=caption), self.chart, None))
        halves = row(column(self.verdict, self.unused, None), self._figure)
        halves.setStretch(0, 1)
        halves.setStretch(1, 1)
        self.setLayout(column(scrolling("My chats", page(halves))))
        self.axis.activated.connect(self._draw)
        session.counted.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        found = self._session.evidence
        self.unused.clear()
        if self._counting.failure:
            self.verdict.fail(self._counting.failure)
        elif found is None:
            self.verdict.say(Tone.INFO, "Counting in your chats…")
        elif found.trend:
            self.verdict.say(_TONES[found.trend.helps], found.trend.verdict)
            self._offer_switching_off(found)
            if not found.trend.before and not found.trend.after:
                self.axis.select("model")
        elif self._session.library.settings.get("links", dict[str, object]):
            self.verdict.say(Tone.INFO, "Your SillyTavern has no replies to count yet.")
        else:
            self.verdict.say(Tone.INFO, _NO_CHATS, ("Choose my chats…", self._choose_chats))
        self._draw()

    def _offer_switching_off(self, found: Evidence) -> None:
        words = f"{found.words:,} words of your chats"
        if found.words < chat_uses.ENOUGH_WORDS:
            self.unused.say(Tone.INFO, f"The {words} are too few to tell what never occurs.")
        elif found.free_words < chat_uses.ENOUGH_WORDS:
            self.unused.say(Tone.INFO, _ALREADY_STOPPED)
        elif keys := found.unused:
            never = counted(len(keys), "entry never occurs", "entries never occur")
            off = Fix(
                "Switch off what never occurs", changes={key: {"enabled": False} for key in keys}
            )
            self.unused.say(
                Tone.INFO,
                f"{never} in {words}.",
                ("Show", lambda: self.reveal_wanted.emit(set(keys))),
                ("Switch them off", lambda: self._session.fix(off, found.profile)),
            )

    def _choose_chats(self) -> None:
        for path in pick_folder(self, self._session, "A folder with your chats"):
            self._session.remember(chats=[str(path)])
            self.verdict.say(Tone.INFO, "Counting in your chats…")
            self._counting.count()

    def _draw(self) -> None:
        trend = self._session.evidence.trend if self._session.evidence else None
        self._figure.setVisible(trend is not None)
        if trend is None:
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
