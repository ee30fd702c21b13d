"""The upper part of the inspector: whether an entry is stopped, how, and at what cost."""

from __future__ import annotations

import textwrap
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.panels.forms import FormRow
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Disclosure,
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
from ltbias_gui.gui.widgets.icons import Icon, Sign
from ltbias_gui.gui.widgets.status import LOOKS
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
        self._examples = label(tone=Tone.MUTED, wrap=True)
        self._others = column()
        self._innocent, self._offers = Flow(spacing=4), Flow(spacing=2)
        self._usual_form = column()
        self.others = Disclosure("", page(self._others))
        self.others.button.clicked.connect(self._list_others)
        first = row(self._sign, self.sentence, grow=self.sentence)
        first.setAlignment(self._sign, Qt.AlignmentFlag.AlignTop)
        self.setLayout(
            column(
                first, self._examples, self._usual_form, self._innocent, self._offers, self.others
            )
        )

    def say(self, text: str, tone: Tone = Tone.MUTED) -> None:
        """In place of an entry."""
        self._fill(None)
        self._sign.setVisible(tone is not Tone.MUTED)
        self._sign.show_tone(tone)
        self.sentence.setText(text)

    def show_entry(self, view: EntryView | None) -> None:
        if view is None:
            self.say("Its tokens appear here once ltbias has the model's tokenizer.")
        elif view != self.view:
            sign, tone = LOOKS[view.status]
            self._sign.show_tone(tone, sign)
            self._sign.show()
            self.sentence.setText(view.sentence)
            self._fill(view)

    def _fill(self, view: EntryView | None) -> None:
        self.view = view
        forms = view.forms if view else ()
        self._examples.setText(f"Such as {quoted(view.examples, 3)}." if view else "")
        self._examples.setVisible(bool(view and view.examples))
        usual = [FormRow(f, self.overridden.emit, brief=True) for f in forms[:1] if f.chips]
        refill(self._usual_form, usual)
        refill(self._innocent, self._spare_buttons(view.innocent) if view else [])
        refill(self._offers, map(self._offer_button, view.offers if view else ()))
        others = len(forms[1:]) + (view.hidden if view else 0)
        self.others.set_title(counted(others, "other spelling"))
        self.others.setVisible(others > 0)
        self._list_others()

    def _list_others(self) -> None:
        rows: list[QWidget] = []
        if (view := self.view) and self.others.is_open:
            rows += (FormRow(form, self.overridden.emit, brief=False) for form in view.forms[1:])
            if view.hidden:
                rows.append(label(f"and {view.hidden:,} rarer ones", Tone.MUTED))
            if view.forms and (safe := view.forms[0].safe):
                rows.append(label(f"Alike, but not hit: {listed(safe, 8)}.", Tone.MUTED, wrap=True))
        refill(self._others, rows)

    def _spare_buttons(self, innocent: tuple[Hit, ...]) -> list[QWidget]:
        made: list[QWidget] = []
        for hit in innocent[:_MOST_INNOCENT]:
            word = hit.word.strip()
            rate = "" if hit.rate is None else f"{rate_text(hit.rate)} in 10,000 words. "
            why = f"{rate}Click to protect “{word}”, so that no entry hits it."
            made.append(pill(word[:_LONGEST_WORD], partial(self._spare, word), why))
        if rest := innocent[_MOST_INNOCENT:]:
            more = label(f"and {len(rest):,} more", Tone.MUTED)
            made.append(named(more, "More collateral", listed([hit.word for hit in rest], 80)))
        return [label("Click to spare:", Tone.MUTED), *made] if made else []

    def _spare(self, word: str) -> None:
        words = (*self._session.current.protected, word)
        self._session.set_profile(f"Protect “{word}”", protected=words)

    def _offer_button(self, fix: Fix) -> QWidget:
        text = textwrap.fill(fix.label, _BUTTON_LINE)
        return QuietButton(text, partial(self.offer_taken.emit, fix), Icon.ARROW)
