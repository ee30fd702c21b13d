"""The one banner that answers "does my list work?", and a note when an edit has set it back."""

from __future__ import annotations

from functools import partial

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner
from ltbias_gui.library.status import preview
from ltbias_gui.plan.problem import Fix, Problem
from ltbias_gui.plan.views import Row

_EXAMPLES = 3


class HeadlineBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.contradiction: Problem | None = None
        """What the server test has proved, which outranks what the model's name suggests."""
        session.reviewed.connect(self._follow)

    def contradict(self, problem: Problem | None) -> None:
        self.contradiction = problem
        self._session.reviewed.emit()

    def _follow(self) -> None:
        session = self._session
        if problem := self.contradiction:
            self._say(Tone(problem.severity), problem.message, problem.fix)
        elif session.overview:
            text, severity, fix = session.overview.headline
            text = "\n".join([text, *map(str, session.overview.verdict.wrong_ids[:_EXAMPLES])])
            self._say(Tone(severity) if severity else Tone.OK, text, fix)
        elif session.plan_error:
            self.say(Tone.ERROR, session.plan_error, ("Try again", session.replan))
        else:
            self.say(Tone.INFO, "Working out what your list does here…")

    def _say(self, tone: Tone, text: str, fix: Fix | None) -> None:
        self.say(tone, text, *([(fix.label, partial(self._session.fix, fix))] if fix else []))


class Setback(Banner):
    """Names the entries that the last edit has stopped from working."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: dict[str, Row] = {}
        self._step = 0
        session.undo_stack.indexChanged.connect(self.clear)
        session.reviewed.connect(self._follow)

    def _follow(self) -> None:
        overview, stack = self._session.overview, self._session.undo_stack
        if overview is None:  # another profile or tokenizer, with which all is different
            self._rows = {}
            self.clear()
        if overview is None or overview.rows is self._rows:
            return
        edited = stack.index() > self._step
        if edited and (text := preview.setback(self._rows, overview.rows)):
            self.say(Tone.WARNING, text, ("Undo", stack.undo), ("Keep it", self.clear))
        self._rows, self._step = overview.rows, stack.index()
