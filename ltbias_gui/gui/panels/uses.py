"""The inspector's evidence: how often an entry is written, real sentences, and what it spares."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QWidget

from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Disclosure,
    QuietButton,
    as_html,
    column,
    label,
    named,
    page,
    pill,
    refill,
    row,
    shortened,
)
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.library.lists import evidence
from ltbias_gui.mining.values import Example
from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.wording import counted, rate_text
from ltbias_gui.text.words import fold

_PAUSE_MS = 200
"""The chats are searched once the user has stopped typing."""
_SHOWN_AT_ONCE, _LONGEST_WORDING, _CONTEXT = 3, 34, 45


class Uses(QWidget):
    spared_changed = Signal(object)
    """With the wordings that the entry is to leave alone from now on."""

    def __init__(self, session: Session, worker: Worker) -> None:
        super().__init__()
        self._session, self._worker = session, worker
        self._entry: Entry | None = None
        self.found: evidence.EntryEvidence | None = None
        self.counts = label(tone=Tone.HEADING, wrap=True)
        self._first, self._rest, self._spared = column(), column(), column()
        self.more = Disclosure("", page(self._rest))
        self.setLayout(column(self.counts, self._first, self.more, self._spared))
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.pause.timeout.connect(self._search)
        session.counted.connect(self.pause.start)
        session.closed.connect(self.pause.stop)
        self.hide()

    def show_entry(self, entry: Entry | None) -> None:
        if entry == self._entry:
            return
        if not (entry and self._entry and entry.text == self._entry.text):
            self._show(None)
        self._entry = entry
        self._worker.forget(evidence.examples)
        self.pause.start()

    def _search(self) -> None:
        profile = self._session.profile
        if profile and self._entry and self._entry.mode is not Mode.IDS:
            self._worker.run(self._show, self._fail, evidence.examples, profile, self._entry)

    def _fail(self, message: str) -> None:
        self._show(None)
        self.counts.setText(message)
        self.show()

    def _show(self, found: evidence.EntryEvidence | None) -> None:
        if found and found == self.found:
            return
        self.found = found
        lines = [self._sentence(found, each) for each in found.examples] if found else []
        first, rest = lines[:_SHOWN_AT_ONCE], lines[_SHOWN_AT_ONCE:]
        self.counts.setText(_counts(found) if found else "")
        refill(self._first, first)
        refill(self._rest, rest)
        self.more.set_title(counted(len(rest), "more sentence"))
        self.more.setVisible(bool(rest))
        spared = found.entry.spared if found else ()
        refill(self._spared, [page(Flow(*self._spared_pills(spared), spacing=4))] if spared else [])
        self.setVisible(bool(self.counts.text() or spared))

    def _sentence(self, found: evidence.EntryEvidence, example: Example) -> QWidget:
        before = shortened(example.before[::-1], _CONTEXT)[::-1]
        after = shortened(example.after, _CONTEXT)
        text = QLabel(f"{as_html(before)}<b>{as_html(example.match)}</b>{as_html(after)}")
        text.setTextFormat(Qt.TextFormat.RichText)
        text.setWordWrap(True)
        text.setMinimumWidth(1)
        layout = row(text, grow=text)
        if fold(example.match) != fold(found.entry.text):
            spared = (*found.entry.spared, example.match)
            spare = QuietButton("Allow", partial(self.spared_changed.emit, spared))
            why = f"Take the wording “{example.match}” out of this entry."
            layout.addWidget(named(spare, f"Allow “{example.match}”", why))
            layout.setAlignment(spare, Qt.AlignmentFlag.AlignTop)
        return page(layout)

    def _spared_pills(self, spared: tuple[str, ...]) -> Iterator[QWidget]:
        yield label("Allowed:", Tone.MUTED)
        for wording in spared:
            others = tuple(each for each in spared if each != wording)
            yield pill(
                f"{shortened(wording, _LONGEST_WORDING)}  ×",
                partial(self.spared_changed.emit, others),
                f"Click to catch “{wording}” again.",
            )


def _counts(found: evidence.EntryEvidence) -> str:
    said = []
    if found.hits:
        rate = rate_text(10_000 * found.hits / found.words)
        said.append(f"{counted(found.hits, 'time')} in your chats, or {rate} in 10,000 words.")
    elif found.hits is not None:
        said.append(f"Never in the {found.words:,} words of your chats.")
    if found.human:
        said.append(f"In human fiction: {rate_text(found.human)} in 10,000 words.")
    elif found.human is not None:
        said.append("Human fiction hardly ever has it.")
    return " ".join(said)
