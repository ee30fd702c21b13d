"""The one banner that answers "does my list work?", and a note when an edit has set it back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import SignalInstance

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner
from ltbias_gui.library.status.views import Headline, setback
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.plan.problem import Problem, Severity
from ltbias_gui.plan.views import Row

_EXAMPLES = 3

Offer = tuple[str, Callable[[], object]]


class Witness(Protocol):
    """Knows what has happened in the chat. It is loaded after the banner is first painted."""

    @property
    def changed(self) -> SignalInstance: ...

    def headline(
        self, outlook: Headline, *, is_forecast: bool
    ) -> tuple[Tone, str, list[Offer]]: ...


class HeadlineBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._live: Witness | None = None
        self._shown: object = None
        self.contradiction: Problem | None = None
        """What the server test has proved, which outranks what the model's name suggests."""
        session.reviewed.connect(self._refresh)

    def follow(self, live: Witness) -> None:
        self._live = live
        live.changed.connect(self._refresh)
        self._refresh()

    def contradict(self, problem: Problem | None) -> None:
        self.contradiction = problem
        self._session.reviewed.emit()

    def _refresh(self) -> None:
        session = self._session
        outlook, is_forecast = self._outlook()
        tone, text = Tone(outlook.severity or Tone.OK), outlook.text
        offers: list[Offer] = []
        if self._live and session.profile:
            tone, text, offers = self._live.headline(outlook, is_forecast=is_forecast)
        elif outlook.fix:
            offers = [(outlook.fix.label, partial(session.fix, outlook.fix))]
        if session.plan_error:
            offers.append(("Try again", session.replan))
        # Saying it anew would take a button away from under the pointer.
        if (shown := (tone, text, outlook.fix, [name for name, _ in offers])) != self._shown:
            self._shown = shown
            self.say(tone, text, *offers)

    def _outlook(self) -> tuple[Headline, bool]:
        """What is known of the open profile, and whether that is a forecast."""
        session = self._session
        if problem := self.contradiction:
            return Headline(problem.message, problem.severity, problem.fix), False
        if session.plan_error:
            return Headline(session.plan_error, Severity.ERROR, None), False
        if session.overview is None:
            return Headline("Working out what your list does here…", Severity.INFO, None), False
        headline, verdict = session.overview.headline, session.overview.verdict
        text = "\n".join([headline.text, *map(str, verdict.wrong_ids[:_EXAMPLES])])
        is_fact = verdict.match is TokenizerMatch.MISMATCH or not any(
            session.overview.counts.values()
        )
        return headline._replace(text=text), not is_fact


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
        if edited and (text := setback(self._rows, overview.rows)):
            self.say(Tone.WARNING, text, ("Undo", stack.undo), ("Keep it", self.clear))
        self._rows, self._step = overview.rows, stack.index()
