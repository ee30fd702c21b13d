"""The Problems panel: what will go wrong, in plain words, each with its fix."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, column, label, page, refill, scrolling
from ltbias_gui.plan.problem import Problem, Severity

_MOST_SHOWN = 25


class ProblemsPanel(QWidget):
    counted = Signal(int)
    reveal_wanted = Signal(object)
    """With the set of entry keys to select."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._problems: list[Problem] = []
        self._shown: list[Problem] = []
        self.banners: list[Banner] = []
        self._list = column()
        self._list.setSpacing(4)
        self._summary = label(tone=Tone.MUTED)
        self.setLayout(column(scrolling("Problems", page(column(self._list, self._summary, None)))))
        session.reviewed.connect(self._follow)

    def _follow(self) -> None:
        """What the headline's button deals with is not said again."""
        overview = self._session.overview
        problems = overview.problems if overview else ()
        fix = overview.headline.fix if overview else None
        listed = [problem for problem in problems if problem.fix != fix]
        if more := len(listed[_MOST_SHOWN:]):
            self._summary.setText(f"{more:,} more appear as you fix these.")
        elif overview and not listed:
            self._summary.setText("Nothing else is wrong." if fix else "Nothing is wrong.")
        else:
            self._summary.clear()
        if listed != self._problems:
            self._problems = listed
            self.counted.emit(sum(problem.severity is not Severity.INFO for problem in listed))
            self._show_problems()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_problems()
        super().showEvent(event)

    def _show_problems(self) -> None:
        """Banners are slow to make, so not while the tab is closed."""
        if self.isVisible() and self._shown != self._problems:
            self._shown = self._problems
            self.banners = [Banner() for _ in self._shown[:_MOST_SHOWN]]
            refill(self._list, self.banners)
            for banner, problem in zip(self.banners, self._shown, strict=False):
                self._say(banner, problem)

    def _say(self, banner: Banner, problem: Problem) -> None:
        show = ("Show", partial(self.reveal_wanted.emit, set(problem.entries)))
        fix = (problem.fix.label, partial(self._session.fix, problem.fix))
        actions = (show, fix) if problem.entries else (fix,)
        banner.say(Tone(problem.severity), problem.message, *actions)
