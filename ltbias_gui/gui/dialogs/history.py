"""Getting things back: earlier versions, and deleted profiles."""

from __future__ import annotations

from datetime import date

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.dialogs.reports import difference_table
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Line, button, column, label
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.profiles import editing
from ltbias_gui.library.profiles import versions as history
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import quoted


def _cells(step: history.VersionStep) -> tuple[str, ...]:
    saved = step.saved
    day = "Today" if saved.date() == date.today() else f"{saved:%Y-%m-%d}"
    return f"{day} {saved:%H:%M}", step.change, step.name


class VersionsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Earlier versions")
        self._profile = session.current
        self._steps: list[history.VersionStep] = []
        self._earlier: Profile | None = None
        columns = {"Saved": 16, "What changed": 0, "Name": 16}
        self.table = Table("Versions", columns, _cells)
        self.changes = difference_table("Then", "Now", "This is how the profile is now.")
        self.name = Line("The version's name", "Name this version to keep it for good")
        self.restore = button("Restore this version", self._restore, primary=True)
        self.restore.setEnabled(False)
        self.restore.setDefault(False)  # Enter after typing a name must not restore
        linked = quoted(other.name for other in session.linked)
        effect = f"Restoring also changes {linked}. " if linked else ""
        body = column(self.table, self.name, self.changes)
        body.setStretch(0, 3)
        body.setStretch(2, 2)
        hint = label(f"{effect}You can undo a restore.", Tone.MUTED, wrap=True)
        self.present(
            body, hint, grow=body, buttons=(None, self.closer(), self.restore), size=(660, 560)
        )
        self.table.on_selection(self._show)
        self.name.textEdited.connect(self._rename)
        self.job.run(self._list, history.all_steps, self._profile)

    def _list(self, steps: list[history.VersionStep]) -> None:
        self._steps = steps
        self.table.show_rows(steps)
        self.table.select_row(min(1, len(steps) - 1))

    def _show(self) -> None:
        step = next(iter(self.table.selected()), None)
        self.name.setEnabled(step is not None)
        self.name.setText(step.name if step else "")
        self.job.banner.clear()
        try:
            self._earlier = step.version.load() if step else None
        except LtbiasError as error:
            self._earlier = None
            self.job.banner.fail(str(error))
        self.changes.show_rows(editing.diff(self._earlier, self._profile) if self._earlier else ())
        self.restore.setEnabled(self._earlier is not None and self.table.selected_rows() != [0])

    def _rename(self, name: str) -> None:
        for number in self.table.selected_rows()[:1]:
            try:
                self._steps[number] = history.name_step(self._steps[number], name)
            except LtbiasError as error:
                self.job.banner.fail(str(error))
            self.table.viewport().update()

    def _restore(self) -> None:
        if earlier := self._earlier:
            self.edit("Restore earlier version", lambda now: history.restored(now, earlier))
            self.accept()


def versions(parent: QWidget, session: Session) -> None:
    VersionsDialog(parent, session)


def deleted(parent: QWidget, session: Session) -> None:
    def cells(profile: Profile) -> tuple[str, ...]:
        return profile.name, profile.model, f"{len(profile.entries):,}"

    def bring_back() -> None:
        chosen = table.selected()
        dialog.accept()
        for profile in chosen:
            session.undelete(profile.key)

    dialog = Dialog(parent, session, "Deleted profiles")
    table = Table(
        "Deleted profiles", {"Name": 0, "Model": 0, "Entries": 8}, cells, "You haven't deleted any."
    )
    restore = button("Restore", bring_back, primary=True)
    table.on_selection(lambda: restore.setEnabled(bool(table.selected())))
    dialog.present(table, grow=table, buttons=(None, dialog.closer(), restore), size=(620, 380))
    table.show_rows(session.library.profiles.gone())
    table.select_row(0)
