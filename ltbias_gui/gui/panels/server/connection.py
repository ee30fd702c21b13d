"""Where requests go, and the question before any that may cost money."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from ltbias_gui.gui.dialogs.base import confirm
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Line, QuietButton, button, page, row
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.gui.widgets.job_bar import JobBar
from ltbias_gui.gui.widgets.pickers import storable_address
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.models import server_test
from ltbias_gui.servers import cost

_USUAL_PORT = 5001


class Connection:
    """The controls that the three pages share. The panel lays them out."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.url = Line(
            "Server address", "", "Left empty, the grey one is tried. Requests go only here."
        )
        self.url.setText(session.library.settings.get("server", str))
        self.model = Line("Model on the server", "Model, if the server has several")
        self.key = Line(
            "API key", "API key, if any", "Left empty, the saved key or LTBIAS_API_KEY is used."
        )
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        keep = button(
            "Save key",
            self._keep_key,
            "In your system's keyring. With the box empty, forgets the saved key.",
        )
        self.details = page(row(self.model, self.key, keep))
        self.details.hide()
        self.more = QuietButton("Key and model", self._toggle_details, Icon.CLOSED)
        self.job = JobBar(session.library.home)
        session.switched.connect(self.job.worker.stop)

    @property
    def endpoint(self) -> server_test.Endpoint:
        url = self.url.text().strip() or self.url.placeholderText()
        return server_test.Endpoint(url, self.key.text().strip(), self.model.text().strip())

    def suggest_address(self) -> None:
        """The usual port of the profile's server."""
        server = destination_of(self.session.profile).server if self.session.profile else None
        self.url.setPlaceholderText(f"http://127.0.0.1:{(server and server.port) or _USUAL_PORT}")

    def spend(self, tokens: int, start: Callable[[server_test.Endpoint], object]) -> None:
        endpoint = self.endpoint
        self.session.finishing.emit()
        self.session.remember(server=storable_address(endpoint.url))
        if cost.may_cost_money(endpoint.url):
            text = (
                f"This sends and receives up to about {tokens:,} tokens, "
                f"which {storable_address(endpoint.url)} may charge for."
            )
            go = "Go ahead", lambda: start(endpoint)
            confirm(self.url.window(), self.session, "This may cost money", text, go)
        else:
            start(endpoint)

    def _toggle_details(self) -> None:
        self.details.setVisible(self.details.isHidden())
        self.more.set_sign(Icon.CLOSED if self.details.isHidden() else Icon.OPEN)

    def _keep_key(self) -> None:
        done = (
            "The key is in your system's keyring."
            if self.endpoint.key
            else "No key is saved for this server now."
        )
        self.job.run(
            lambda _: self.job.banner.say(Tone.OK, done), server_test.remember_key, self.endpoint
        )
