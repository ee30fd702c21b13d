"""The Problems panel: what will go wrong, in plain words, each with its fix."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Banner, button, column, label, page, row
from ltbias_gui.plan.problem import Problem, Severity
from ltbias_gui.text.wording import counted

_MOST_SHOWN = 25


class ProblemsPanel(QScrollArea):
    counted = Signal(int)
    reveal_wanted = Signal(object)
    """With the set of entry keys to select."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._problems: tuple[Problem, ...] | None = None
        self._tips_shown = False
        self.banners: list[Banner] = []
        self.setAccessibleName("Problems")
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        session.reviewed.connect(self._follow)

    def _follow(self) -> None:
        overview = self._session.overview
        problems = overview.problems if overview else None
        if problems != self._problems:
            self._problems = problems
            self._fill()

    def _toggle_tips(self) -> None:
        self._tips_shown = not self._tips_shown
        self._fill()

    def _fill(self) -> None:
        problems = self._problems or ()
        serious = [problem for problem in problems if problem.severity is not Severity.INFO]
        tips = [problem for problem in problems if problem.severity is Severity.INFO]
        self.counted.emit(len(serious))
        shown = serious[:_MOST_SHOWN] + tips * self._tips_shown
        self.banners = [Banner() for _ in shown]
        summary = "" if serious or self._problems is None else "Nothing is wrong with this profile."
        if len(serious) > _MOST_SHOWN:
            summary = f"{len(serious) - _MOST_SHOWN} more appear as you fix these."
        footer: list[QWidget] = [label(summary, "muted")] if summary else []
        if tips:
            text = f"{'Hide' if self._tips_shown else 'Show'} {counted(len(tips), 'tip')}"
            footer.append(
                button(text, self._toggle_tips, "Milder side effects, and ways around a ban.")
            )
        layout = column(*self.banners, row(*footer, None), None)
        layout.setContentsMargins(0, 6, 4, 0)
        layout.setSpacing(4)
        scrolled = self.verticalScrollBar().value()
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()  # one of its buttons may be what brought us here
        self.setWidget(page(layout))
        for banner, problem in zip(self.banners, shown, strict=True):
            self._say(banner, problem)
        self.verticalScrollBar().setValue(scrolled)

    def _say(self, banner: Banner, problem: Problem) -> None:
        actions = [(problem.fix.label, partial(self._session.fix, problem.fix))]
        show = [("Show", partial(self.reveal_wanted.emit, set(problem.entries)))]
        banner.say(problem.severity.value, problem.message, *show * bool(problem.entries), *actions)
