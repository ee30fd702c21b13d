"""The Problems panel: what will go wrong, in plain words, each with its fix."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Disclosure,
    column,
    label,
    page,
    refill,
    scrolling,
)
from ltbias_gui.plan.problem import Problem, Severity
from ltbias_gui.text.wording import counted

_MOST_SHOWN = 25


class ProblemsPanel(QWidget):
    counted = Signal(int)
    reveal_wanted = Signal(object)
    """With the set of entry keys to select."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._problems: list[Problem] = []
        self.banners: list[Banner] = []
        self._serious, self._tips = column(), column()
        self._summary = label(tone=Tone.MUTED)
        self.tips = Disclosure("", page(self._tips))
        self.tips.hide()
        content = column(self._serious, self._summary, self.tips, None)
        for layout in (content, self._serious, self._tips):
            layout.setSpacing(4)
        self.setLayout(column(scrolling("Problems", page(content))))
        session.reviewed.connect(self._follow)

    def _follow(self) -> None:
        """What the headline's button deals with is not said again."""
        overview = self._session.overview
        problems = overview.problems if overview else ()
        fix = overview.headline.fix if overview else None
        listed = [problem for problem in problems if problem.fix != fix]
        serious = [problem for problem in listed if problem.severity is not Severity.INFO]
        tips = [problem for problem in listed if problem.severity is Severity.INFO]
        if len(serious) > _MOST_SHOWN:
            self._summary.setText(f"{len(serious) - _MOST_SHOWN} more appear as you fix these.")
        else:
            self._summary.setText("Nothing else is wrong." if overview and not serious else "")
        self._summary.setVisible(bool(self._summary.text()))
        if listed != self._problems:
            self._problems = listed
            self.counted.emit(len(serious))
            self.banners = [Banner() for _ in serious[:_MOST_SHOWN]]
            mild = [Banner() for _ in tips[:_MOST_SHOWN]]
            refill(self._serious, self.banners)
            refill(self._tips, mild)
            for banners, each in ((self.banners, serious), (mild, tips)):
                for banner, problem in zip(banners, each, strict=False):
                    self._say(banner, problem)
            self.tips.set_title(counted(len(mild), "tip"))
            self.tips.setVisible(bool(tips))

    def _say(self, banner: Banner, problem: Problem) -> None:
        show = ("Show", partial(self.reveal_wanted.emit, set(problem.entries)))
        fix = (problem.fix.label, partial(self._session.fix, problem.fix))
        actions = (show, fix) if problem.entries else (fix,)
        banner.say(Tone(problem.severity), problem.message, *actions)
