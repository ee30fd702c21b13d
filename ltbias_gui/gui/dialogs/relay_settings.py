"""Which server the relay leads to, and what it may spend there."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Disclosure, Line, button, column, label, named, page, row
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.library import destination_of
from ltbias_gui.relay.options import HIGHEST_PORT, MOST_REWINDS, Options
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.cost import may_cost_money

_SUGGESTED_CAP = 3


class RelaySettings(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, options: Options, start: Callable[[Options], None]
    ) -> None:
        super().__init__(parent, session, "Relay")
        self._start = start
        self.server = Line("Server address", "Such as http://127.0.0.1:8080")
        self.accept_cost = QCheckBox("I accept that. Rewinds in one reply, at most:")
        self.cap = named(QSpinBox(minimum=1, maximum=MOST_REWINDS), "Rewinds in one reply")
        self.port = named(QSpinBox(minimum=0, maximum=HIGHEST_PORT), "The relay's port")
        self.port.setSpecialValueText("Any")
        self.port.setValue(options.port)
        self.origins = Line(
            "Web pages that may use it",
            "Such as https://risuai.xyz",
            "Only for a frontend that calls your server from the browser. SillyTavern needs none.",
        )
        self.origins.setText(" ".join(options.origins))
        cost = "This address may cost money, and each rewind is billed for the whole prompt again."
        self._paid = page(column(label(cost, wrap=True), row(self.accept_cost, self.cap, None)))
        more = QFormLayout()
        more.setContentsMargins(0, 0, 0, 0)
        more.addRow("The relay's port", row(self.port, None))
        more.addRow("Web pages that may use it", self.origins)
        self.server.textChanged.connect(self._show_cost)
        self.server.setText(options.server or _likely_server(session))
        self.server.selectAll()
        self._show_cost()
        self.present(
            label("Where does your model run? Give the address that your frontend uses now."),
            self.server,
            label("The relay talks to this server and to no other.", Tone.MUTED),
            self._paid,
            Disclosure("Port and web pages", page(more)),
            None,
            buttons=(None, self.closer("Cancel"), button("Turn on", self._done, primary=True)),
        )
        self.server.setFocus()

    def _show_cost(self) -> None:
        """What was accepted for one address doesn't carry over to another."""
        paid = may_cost_money(self.server.text())
        known = relaying.remembered(self.session.library, self.server.text()) if paid else None
        self.accept_cost.setChecked(bool(known and known.accept_cost))
        self.cap.setValue((known and known.max_rewinds) or _SUGGESTED_CAP)
        self._paid.setVisible(paid)

    def _done(self) -> None:
        accepted = self.accept_cost.isChecked()
        try:
            address = parse_address(self.server.text())
            options = Options(
                address.origin + address.path,
                self.port.value(),
                tuple(self.origins.text().replace(",", " ").split()),
                self.cap.value() if accepted else None,
                accepted,
            )
            relaying.remember(self.session.library, options)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self.accept()
        self._start(options)


def _likely_server(session: Session) -> str:
    """The one that was last tested, or else the usual port of the profile's."""
    server = destination_of(session.profile).server if session.profile else None
    usual = f"http://127.0.0.1:{server.port}" if server and server.port else ""
    return session.library.settings.get("server", "") or usual
