"""A curator's release: tick tokenizers and frontends, and get every file in one folder."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ltbias_gui.formats.destinations import DESTINATIONS
from ltbias_gui.gui.dialogs.base import Dialog, pick_folder
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import button, column, label, row
from ltbias_gui.gui.widgets.check_list import CheckList
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.delivery import releasing
from ltbias_gui.library.delivery.releasing import Release, ReleasedFile
from ltbias_gui.text.wording import counted


class ReleaseDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Write a release")
        self._profile = session.current
        settings = session.library.settings
        self.tokenizers = CheckList(
            "Tokenizers",
            ((c.key, c.label) for c in session.library.vocabularies.choices() if c.available),
            settings.get("release_tokenizers", releasing.usual_vocabularies(session.library)),
        )
        self.destinations = CheckList(
            "Frontends",
            ((id, DESTINATIONS[id].label) for id in releasing.OFFERED_DESTINATIONS),
            settings.get("release_destinations", list(releasing.USUAL_DESTINATIONS)),
        )
        self.files: Table[ReleasedFile] = Table(
            "The release's files",
            dict(zip(releasing.COLUMNS[:-1], (0, 0, 16), strict=True)),
            lambda file: file.cells,
            "How many entries work in each file shows here.",
        )
        lists = row(
            column(label("Tokenizers", Tone.HEADING), self.tokenizers),
            column(label("Frontends", Tone.HEADING), self.destinations),
        )
        body = column(lists, self.files)
        self.present(
            label(f"“{self._profile.name}” for other people: a file for each pair.", wrap=True),
            body,
            grow=body,
            buttons=(None, self.closer(), button("Write to a folder…", self._write, primary=True)),
            size=(660, 620),
        )

    def _write(self) -> None:
        tokenizers, ids = self.tokenizers.checked, self.destinations.checked
        for folder in pick_folder(self, self.session, "A folder for the release"):
            self.session.remember(release_tokenizers=tokenizers, release_destinations=ids)
            profile = self.session.find(self._profile.key) or self._profile
            destinations = [DESTINATIONS[id] for id in ids]
            self.job.run(self._show, releasing.release, profile, tokenizers, destinations, folder)

    def _show(self, release: Release) -> None:
        self.files.show_rows(release.files)
        done = f"Wrote {counted(len(release.files), 'export')}, and this table as {release.table}."
        self.job.banner.say(
            Tone.WARNING if release.notes else Tone.OK, "\n".join([done, *release.notes])
        )


def show(window: QWidget, session: Session) -> None:
    ReleaseDialog(window, session)
