"""A curator's release: tick tokenizers and frontends, and get every file in one folder."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ltbias_gui.formats.destinations import DESTINATIONS
from ltbias_gui.gui.dialogs.base import Dialog, pick_folder
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import button, column, label, row
from ltbias_gui.gui.widgets.check_list import CheckList
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.delivery import releasing
from ltbias_gui.library.delivery.releasing import Release, ReleasedFile
from ltbias_gui.text.wording import counted


class ReleasePage(QWidget):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__()
        self._dialog, self._profile = dialog, dialog.session.current
        library = dialog.session.library
        self.tokenizers = CheckList(
            "Tokenizers",
            ((c.key, c.label) for c in library.vocabularies.choices() if c.available),
            library.settings.get(
                "release_tokenizers", list[str], releasing.usual_vocabularies(library)
            ),
        )
        self.destinations = CheckList(
            "Frontends",
            ((id, DESTINATIONS[id].label) for id in releasing.OFFERED_DESTINATIONS),
            library.settings.get(
                "release_destinations", list[str], list(releasing.USUAL_DESTINATIONS)
            ),
        )
        self.files: Table[ReleasedFile] = Table(
            "The release's files",
            dict(zip(releasing.COLUMNS[:-1], (0, 0, 16), strict=True)),
            lambda file: file.cells,
            "How many entries work in each file shows here.",
        )
        self.write = button("Write to a folder…", self._write, primary=True)
        """The dialog places it among its own buttons."""
        lists = row(
            column(label("Tokenizers", Tone.HEADING), self.tokenizers),
            column(label("Frontends", Tone.HEADING), self.destinations),
        )
        intro = label("Your list for other people: a file for each tokenizer and frontend.")
        self.setLayout(column(intro, lists, self.files))

    def _write(self) -> None:
        session, job = self._dialog.session, self._dialog.job
        tokenizers, ids = self.tokenizers.checked, self.destinations.checked
        for folder in pick_folder(self, session, "A folder for the release"):
            session.remember(release_tokenizers=tokenizers, release_destinations=ids)
            profile = session.find(self._profile.key) or self._profile
            destinations = [DESTINATIONS[id] for id in ids]
            job.run(self._show, releasing.release, profile, tokenizers, destinations, folder)

    def _show(self, release: Release) -> None:
        self.files.show_rows(release.files)
        done = f"Wrote {counted(len(release.files), 'export')}, and this table as {release.table}."
        self._dialog.job.banner.say(
            Tone.WARNING if release.notes else Tone.OK, "\n".join([done, *release.notes])
        )
