"""What the model began, what it wrote instead, what got through, and what to do about each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import ElidedLabel, QuietButton, button, column, row, tip
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.delivery.activity import Activity, Sighting
from ltbias_gui.library.delivery.remedies import Remedies, Remedy, remedies
from ltbias_gui.relay.events import Outcome
from ltbias_gui.text import patterns

_WORDS_BEFORE = 2
_REMEDIES = ("Cover this wording", "Ban the replacement", "Soften", "Switch off")
_UNCONNECTED = (
    "Link SillyTavern, and this shows each phrase that was stopped, what the model wrote instead, "
    "and what got through. For another frontend, press Relay."
)
_WAITING = "Nothing on your list has come up yet."
_PASTE = "Copied. Paste it in place of the server's address."
_MIKUPAD = "Copied. In mikupad, paste it into the Server box, and keep it to yourself."


class RepliesPanel(QWidget):
    def __init__(self, session: Session, activity: Activity, set_up: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._activity = session, activity
        self.state = ElidedLabel(Tone.MUTED)
        self.table = Table[Sighting](
            "Caught live",
            {"The model began": 0, "It wrote instead": 0, "Entry": 22, "Time": 6},
            _cells,
            tips=("", "", "", "What the rewind added to the reply's time."),
        )
        self._buttons = [button(text, partial(self._apply, n)) for n, text in enumerate(_REMEDIES)]
        self.copying = QMenu(self)
        self.copying.addAction("For Text Completion", partial(self._copy, ""))
        self.copying.addAction("For Chat Completion", partial(self._copy, "/v1"))
        self.copying.addAction("For mikupad, opened as a file", self._copy_for_file)
        self._copier = QuietButton("Copy address", self._offer_copies)
        top = row(
            self.state, *self._buttons, self._copier, QuietButton("Relay…", set_up), grow=self.state
        )
        self.setLayout(column(top, self.table, grow=self.table))
        self.table.on_selection(self._offer)
        session.listed.connect(self._offer)
        self.refresh()

    @property
    def address(self) -> str:
        """For a frontend that is pointed at the relay by hand; empty if there is none."""
        listening = self._activity.listening
        return listening.address if listening and self._is_by_hand else ""

    @property
    def _is_by_hand(self) -> bool:
        return bool(relaying.by_hand(self._session.library).server)

    def refresh(self) -> None:
        """A new row must not take the selection from the one that the user is about to act on."""
        is_wanted = relaying.wanted(self._session.library)
        self.table.empty_text = _WAITING if is_wanted else _UNCONNECTED
        if (rows := self._activity.sightings) != self.table.rows:
            chosen = self.table.selected()
            self.table.show_rows(rows)
            if chosen and chosen[0] in rows:
                self.table.select_row(rows.index(chosen[0]))
        self.table.viewport().update()
        self._offer()

    def _remedies(self) -> Remedies:
        for sighting in self.table.selected()[:1]:
            if profile := self._session.find(sighting.profile):
                return remedies(self._session.library, profile, sighting)
        return Remedies()

    def _offer(self) -> None:
        offered = self._remedies()
        for each, remedy in zip(self._buttons, offered, strict=True):
            each.setVisible(remedy is not None)
            each.setToolTip(tip(remedy.label if remedy else ""))
        self._copier.setVisible(bool(self.address) and not any(offered))
        if self.address and not any(offered):
            self.state.show_text(f"Paste into your frontend: {self.address}")
        elif self.table.rows and not self.table.selected():
            self.state.show_text("Choose a row to ban its replacement, or to ease its entry.")
        else:
            self.state.show_text("")

    def _apply(self, place: int) -> None:
        if remedy := self._remedies()[place]:
            apply(self._session, remedy)

    def _offer_copies(self) -> None:
        self.copying.popup(self._copier.mapToGlobal(self._copier.rect().bottomLeft()))

    def _copy(self, ending: str) -> None:
        QApplication.clipboard().setText(self.address.removesuffix(ending) + ending)
        self._session.noted.emit(_PASTE)

    def _copy_for_file(self) -> None:
        address = relaying.address_for_files(self._session.library, self.address)
        QApplication.clipboard().setText(address)
        self._session.noted.emit(_MIKUPAD)


def apply(session: Session, remedy: Remedy) -> None:
    session.finishing.emit()
    if session.edit(remedy.label, remedy.change, remedy.profile):
        session.noted.emit(f"{remedy.label}: done in “{session.library.name_of(remedy.profile)}”.")


def _cells(sighting: Sighting) -> tuple[str, ...]:
    entry, caught = patterns.title(sighting.entry), sighting.caught
    if caught is None:
        return entry, "Repaired afterwards" if sighting.repaired else "Got through", entry, ""
    lead = "…" + " ".join(caught.before.split(" ")[-_WORDS_BEFORE - 1 :]) if caught.before else ""
    if caught.outcome is Outcome.STOPPED:
        instead = f"{lead}{caught.instead}…" if caught.instead else "Nothing; the reply ended"
        seconds = f"{caught.seconds:.2f} s"
    else:
        instead, seconds = caught.outcome.label, ""
    return tuple(
        " ".join(cell.split()) for cell in (lead + caught.written, instead, entry, seconds)
    )
