"""The upper part of the inspector: whether an entry is stopped, how, and at what cost."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.panels.forms import FormRow
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Disclosure,
    Item,
    QuietButton,
    column,
    label,
    named,
    page,
    pill,
    refill,
    row,
)
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.icons import STATUS_LOOKS, Icon, Sign
from ltbias_gui.plan.problem import Fix
from ltbias_gui.plan.views import EntryView, Hit
from ltbias_gui.text.wording import counted, listed, quoted, rate_text

_MOST_INNOCENT, _LONGEST_WORD, _BUTTON_LINE = 8, 20, 42


class Explanation(QWidget):
    overridden = Signal(object)
    """With the `Override` that the user wants."""
    offer_taken = Signal(object)
    """With the `Fix`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view: EntryView | None = None
        self.sentence = label(wrap=True)
        self._sign = Sign()
        self._details, self._others = column(), column()
        self.others = Disclosure("", page(self._others))
        self.others.button.clicked.connect(self._list_others)
        first = row(self._sign, self.sentence, grow=self.sentence)
        first.setAlignment(self._sign, Qt.AlignmentFlag.AlignTop)
        self.warning = Banner()
        self.setLayout(column(self.warning, first, self._details, self.others))

    def say(self, text: str, tone: Tone = Tone.MUTED) -> None:
        """In place of an entry."""
        self._fill(None)
        self._sign.setVisible(tone is not Tone.MUTED)
        self._sign.show_tone(tone)
        self.sentence.setText(text)

    def show_entry(self, view: EntryView) -> None:
        if view != self.view:
            sign, tone = STATUS_LOOKS[view.status]
            self._sign.show_tone(tone, sign)
            self._sign.show()
            self.sentence.setText(view.sentence)
            self._fill(view)

    def _fill(self, view: EntryView | None) -> None:
        self.view = view
        if (warning := view.warning if view else "") != self.warning.text():
            self.warning.say(Tone.WARNING, warning)
        refill(self._details, [page(column(*self._parts(view)))] if view else [])
        others = len(view.forms[1:]) + view.hidden if view else 0
        self.others.set_title(counted(others, "other spelling"))
        self.others.setVisible(others > 0)
        self._list_others()

    def _parts(self, view: EntryView) -> Iterator[Item]:
        if view.examples:
            yield label(f"Such as {quoted(view.examples, 3)}.", Tone.MUTED, wrap=True)
        if view.forms and view.forms[0].chips:
            yield FormRow(view.forms[0], self.overridden.emit, brief=True)
        if view.innocent:
            yield Flow(
                label("Also hits (click to spare):", Tone.MUTED),
                *self._spares(view.innocent),
                spacing=4,
            )
        elif view.would_hit:
            words = listed([hit.word.strip() for hit in view.would_hit], _MOST_INNOCENT)
            yield label(f"A plain bias on it would have hit {words}.", Tone.MUTED, wrap=True)
        if view.offers:
            yield Flow(*map(self._offer_button, view.offers), spacing=2)

    def _list_others(self) -> None:
        rows: list[QWidget] = []
        if (view := self.view) and self.others.is_open:
            rows += (FormRow(form, self.overridden.emit, brief=False) for form in view.forms[1:])
            if view.hidden:
                rows.append(label(f"and {view.hidden:,} rarer ones", Tone.MUTED))
            if view.forms and (safe := view.forms[0].safe):
                rows.append(label(f"Alike, but not hit: {listed(safe, 8)}.", Tone.MUTED, wrap=True))
        refill(self._others, rows)

    def _spares(self, innocent: tuple[Hit, ...]) -> Iterator[QWidget]:
        for hit in innocent[:_MOST_INNOCENT]:
            word = hit.word.strip()
            rate = "" if hit.rate is None else f"{rate_text(hit.rate)} in 10,000 words. "
            why = f"{rate}Click to protect “{word}”, so that no entry hits it."
            yield pill(word[:_LONGEST_WORD], partial(self._spare, word), why)
        if rest := innocent[_MOST_INNOCENT:]:
            more = label(f"and {len(rest):,} more", Tone.MUTED)
            yield named(more, "More collateral", listed([hit.word for hit in rest], 80))

    def _spare(self, word: str) -> None:
        words = (*self._session.current.protected, word)
        self._session.set_profile(f"Protect “{word}”", protected=words)

    def _offer_button(self, fix: Fix) -> QWidget:
        text = textwrap.fill(fix.label, _BUTTON_LINE)
        return QuietButton(text, partial(self.offer_taken.emit, fix), Icon.ARROW)
