"""What the user decides about the relay and repair: other frontends, and what may be spent."""

from __future__ import annotations

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, confirm
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Combo,
    Disclosure,
    Line,
    button,
    column,
    label,
    named,
    page,
    row,
)
from ltbias_gui.library.delivery import linking, relaying, repairing
from ltbias_gui.library.delivery.activity import Activity
from ltbias_gui.library.library import destination_of
from ltbias_gui.relay.events import Serving
from ltbias_gui.relay.options import HIGHEST_PORT, MOST_REWINDS
from ltbias_gui.servers.address import parse_address

_SUGGESTED_CAP = 3
_BILLED = "Each rewind is one more request, which is billed for the whole prompt again."
_LINKED = "SillyTavern is linked, and uses the relay by itself whenever ltbias is open."
_UNLINKED = "For SillyTavern, use “Link to SillyTavern” instead. It then needs nothing from here."
_STEPS = (
    "After Save, press “Copy address” below the list, and paste that into the frontend in place of "
    "the server's. mikupad has an address of its own there. The frontend then gets replies only "
    "while ltbias is open."
)
_REPAIR = (
    "When a reply holds something from your list, SillyTavern will ask your model to rewrite just "
    "those sentences. The original stays as a swipe.\n\nSuch a reply costs one or two more short "
    "requests, and a clean one costs nothing. This is for the connection “{}”. You can turn it off "
    "in SillyTavern, under Extensions, ltbias."
)


def _cap_box(value: int, least: int) -> QSpinBox:
    box = named(QSpinBox(minimum=least, maximum=MOST_REWINDS), "Rewinds in one reply")
    box.setValue(value)
    return box


class RewindConsent(Dialog):
    def __init__(self, parent: QWidget, session: Session, serving: Serving) -> None:
        super().__init__(parent, session, "Rewinding may cost money")
        self._server = serving.server
        self.cap = _cap_box(_SUGGESTED_CAP, 1)
        cancel = self.closer("Not now")
        self.present(
            label(f"{serving.server}\n{serving.paid}", wrap=True),
            label(f"To stop a phrase, the relay rewinds the reply. {_BILLED}", wrap=True),
            row(label("Rewinds in one reply, at most:"), self.cap, None),
            buttons=(None, cancel, button("Accept the cost", self._done)),
        )
        cancel.setFocus()

    def _done(self) -> None:
        try:
            relaying.consent(self.session.library, self._server, self.cap.value())
        except LtbiasError as error:
            self.job.banner.fail(str(error))
        else:
            self.accept()


class RelaySetup(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, activity: Activity, for_frontend: bool
    ) -> None:
        super().__init__(parent, session, "Relay")
        library = session.library
        chosen = relaying.by_hand(library)
        self.by_hand = QCheckBox("Another frontend uses the relay, such as mikupad or RisuAI")
        self.server = Line("Server address", "Such as http://127.0.0.1:8080")
        self.server.setText(chosen.server or _likely_server(session))
        self.profile = Combo("Profile", [(p.key, p.name) for p in session.listing.profiles])
        is_pinned = chosen.server and session.listing.find(chosen.profile)
        self.profile.select(chosen.profile if is_pinned else self.profile_key or "")
        self.port = named(QSpinBox(minimum=0, maximum=HIGHEST_PORT), "The relay's port")
        self.port.setSpecialValueText("Any")
        self.port.setValue(chosen.port)
        self.origins = Line(
            "Web pages that may use it",
            "Such as https://risuai.xyz",
            "Only for a frontend that calls your server from the browser. SillyTavern needs none.",
        )
        self.origins.setText(" ".join(chosen.origins))
        more = _form(
            ("The relay's port", page(row(self.port, None))),
            ("Web pages that may use it", self.origins),
        )
        frontend = page(
            column(
                _form(("Its server", self.server), ("Its profile", self.profile)),
                label(_STEPS, Tone.MUTED, wrap=True),
                Disclosure("Port and web pages", more),
            )
        )
        self.by_hand.setChecked(bool(chosen.server) or for_frontend)
        frontend.setEnabled(self.by_hand.isChecked())
        self.by_hand.toggled.connect(frontend.setEnabled)

        asked = (each.server for each in activity.servers.values() if each.paid)
        servers = {
            *library.settings.get("relay_paid", dict[str, int]),
            *(parse_address(each).origin for each in asked),
        }
        self.caps = {each: _cap_box(relaying.cap(library, each), 0) for each in sorted(servers)}
        for box in self.caps.values():
            box.setSpecialValueText("None")
        costs = [
            label(f"Rewinds in one reply, on servers that may cost money. {_BILLED}", wrap=True),
            _form(*((server, page(row(box, None))) for server, box in self.caps.items())),
        ]
        self.present(
            label(_LINKED if linking.links(library) else _UNLINKED, wrap=True),
            self.by_hand,
            frontend,
            *(costs if self.caps else ()),
            None,
            buttons=(None, self.closer("Cancel"), button("Save", self._done, primary=True)),
        )
        self.server.selectAll()
        (self.server if self.by_hand.isChecked() else self.by_hand).setFocus()

    def _done(self) -> None:
        library, server = self.session.library, ""
        try:
            if self.by_hand.isChecked():
                address = parse_address(self.server.text())
                server = address.origin + address.path
            origins = tuple(self.origins.text().replace(",", " ").split())
            chosen = relaying.ByHand(server, self.profile.key, self.port.value(), origins)
            relaying.set_by_hand(library, chosen)
            for origin, box in self.caps.items():
                relaying.consent(library, origin, box.value())
        except LtbiasError as error:
            self.job.banner.fail(str(error))
        else:
            self.accept()


def offer_repair(parent: QWidget, session: Session, profile_key: str) -> None:
    try:
        target = repairing.target(session.library, profile_key)
    except LtbiasError as error:
        session.refused.emit(str(error))
        return

    def turn_on() -> None:
        try:
            target.switch(on=True)
        except LtbiasError as error:
            session.refused.emit(str(error))
        else:
            session.noted.emit("Repair is on, from the next reply.")

    confirm(parent, session, "Repair", _REPAIR.format(target.label), ("Turn on repair", turn_on))


def _form(*rows: tuple[str, QWidget]) -> QWidget:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    for title, field in rows:
        form.addRow(label(title), field)
    return page(form)


def _likely_server(session: Session) -> str:
    """The one that was last relayed to or tested, or else the usual port of the profile's."""
    settings = session.library.settings
    server = destination_of(session.profile).server if session.profile else None
    usual = f"http://127.0.0.1:{server.port}" if server and server.port else ""
    return settings.get("relay_server", str) or settings.get("server", str) or usual
