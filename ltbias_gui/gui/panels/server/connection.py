"""Where requests go, and the question before any that may cost money."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from ltbias_gui import servers
from ltbias_gui.gui.dialogs.base import confirm
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Line, button, column, row
from ltbias_gui.gui.widgets.job_bar import JobBar
from ltbias_gui.gui.widgets.pickers import storable_address
from ltbias_gui.library import server_test


class Connection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.url = Line(
            "Server address",
            "http://127.0.0.1:5001",
            "Requests go only here, and only when you click.",
        )
        self.url.setText(session.library.settings.get("server", ""))
        self.model = Line(
            "Model on the server",
            "Model, if several",
            "Needed only where the server offers several.",
        )
        self.key = Line(
            "API key", "API key, if any", "Left empty, the saved key or LTBIAS_API_KEY is used."
        )
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.job = JobBar(session.library.home)
        keep = button(
            "Save key",
            self._keep_key,
            "In your system's keyring. With the box empty, forgets the saved key.",
        )
        fields = row(self.url, self.model, self.key, keep)
        for place, share in enumerate((3, 2, 2)):
            fields.setStretch(place, share)
        self.setLayout(column(fields, self.job))
        session.switched.connect(self.job.worker.stop)

    @property
    def address(self) -> server_test.Address:
        url = self.url.text().strip() or self.url.placeholderText()
        return server_test.Address(url, self.key.text().strip(), self.model.text().strip())

    def spend(self, tokens: int, start: Callable[[server_test.Address], object]) -> None:
        address = self.address
        self.session.finishing.emit()
        self.session.remember(server=storable_address(address.url))
        if servers.may_cost_money(address.url):
            text = (
                f"This sends and receives up to about {tokens:,} tokens, "
                f"which {storable_address(address.url)} may charge for."
            )
            confirm(
                self.window(),
                self.session,
                "This may cost money",
                text,
                ("Go ahead", lambda: start(address)),
            )
        else:
            start(address)

    def _keep_key(self) -> None:
        done = (
            "The key is in your system's keyring."
            if self.address.key
            else "No key is saved for this server now."
        )
        self.job.run(
            lambda _: self.job.banner.say("ok", done), server_test.remember_key, self.address
        )
