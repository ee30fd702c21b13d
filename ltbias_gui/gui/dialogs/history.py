"""Earlier versions, deleted profiles and other profiles, each beside the open one."""

from __future__ import annotations

from datetime import date

from PySide6.QtWidgets import QTabWidget, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Line, button, column, label, page
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.profiles import editing, versions
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import quoted

VERSIONS, DELETED, OTHERS = range(3)


def difference_table(left: str, right: str, empty: str) -> Table[editing.Difference]:
    return Table("Differences", {"What": 0, left: 0, right: 0}, tuple, empty)


def _step_cells(step: versions.VersionStep) -> tuple[str, ...]:
    saved = step.saved
    day = "Today" if saved.date() == date.today() else f"{saved:%Y-%m-%d}"
    return f"{day} {saved:%H:%M}", step.change, step.name


def _profile_table(name: str, profiles: list[Profile], empty: str) -> Table[Profile]:
    def cells(profile: Profile) -> tuple[str, ...]:
        return profile.name, profile.model, f"{len(profile.entries):,}"

    table = Table(name, {"Name": 0, "Model": 0, "Entries": 8}, cells, empty)
    table.show_rows(profiles)
    table.select_row(0)
    return table


class VersionsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Earlier versions")
        self._profile = session.profile
        self._steps: list[versions.VersionStep] = []
        self._chosen: Profile | None = None
        others = [each for each in session.listing.profiles if each.key != self.profile_key]
        columns = {"Saved": 16, "What changed": 0, "Name": 16}
        self.table = Table("Versions", columns, _step_cells, "Reading the versions…")
        self.name = Line("The version's name", "Name this version to keep it for good")
        self.deleted = _profile_table(
            "Deleted profiles", session.library.profiles.gone(), "You haven't deleted any."
        )
        self.others = _profile_table("Other profiles", others, "There is no other profile.")
        self.tabs = QTabWidget()
        self.tabs.addTab(page(column(self.table, self.name)), "This profile")
        self.tabs.addTab(self.deleted, "Deleted profiles")
        self.tabs.addTab(self.others, "Compare with another")
        self.changes = difference_table("The selected one", "The open profile", "")
        self._hint = label(tone=Tone.MUTED, wrap=True)
        self.restore = button("Restore", self._restore, primary=True)
        self.restore.setDefault(False)  # Enter after typing a name must not restore
        body = column(self.tabs, self.changes)
        body.setStretch(0, 3)
        body.setStretch(1, 2)
        buttons = (None, self.closer(), self.restore)
        self.present(body, self._hint, grow=body, buttons=buttons, size=(680, 580))

        for table in (self.table, self.deleted, self.others):
            table.on_selection(self._show)
        self.tabs.currentChanged.connect(self._show)
        self.name.textEdited.connect(self._rename)
        if self._profile:
            self.job.run(self._list, versions.all_steps, self._profile)
        else:
            self.changes.hide()
            for tab in (VERSIONS, OTHERS):
                self.tabs.setTabVisible(tab, False)
        self._show()

    def _list(self, steps: list[versions.VersionStep]) -> None:
        self._steps = steps
        self.table.show_rows(steps)
        self.table.select_row(min(1, len(steps) - 1))

    def _selected(self, tab: int) -> Profile | None:
        if tab != VERSIONS:
            return next(iter((self.deleted if tab == DELETED else self.others).selected()), None)
        step = next(iter(self.table.selected()), None)
        self.name.setEnabled(step is not None)
        self.name.setText(step.name if step else "")
        try:
            return step.version.load() if step else None
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return None

    def _show(self) -> None:
        tab = self.tabs.currentIndex()
        self.job.banner.clear()
        chosen = self._chosen = self._selected(tab)
        pair = (chosen, self._profile) if chosen and self._profile else ()
        self.changes.empty_text = "They hold the same." if pair else ""
        self.changes.show_rows(
            editing.diff(*map(self.session.library.resolved, pair)) if pair else ()
        )
        is_present = tab == VERSIONS and self.table.selected_rows() == [0]
        self.restore.setText("Restore this version" if tab == VERSIONS else "Restore")
        self.restore.setEnabled(chosen is not None and not is_present)
        self.restore.setVisible(tab != OTHERS)
        linked = quoted(other.name for other in self.session.linked) if tab == VERSIONS else ""
        effect = f"Restoring also changes {linked}. " if linked else ""
        self._hint.setText("" if tab == OTHERS else f"{effect}You can undo a restore.")

    def _rename(self, name: str) -> None:
        for number in self.table.selected_rows()[:1]:
            try:
                self._steps[number] = versions.name_step(self._steps[number], name)
            except LtbiasError as error:
                self.job.banner.fail(str(error))
            self.table.viewport().update()

    def _restore(self) -> None:
        if self.tabs.currentIndex() == DELETED:
            for profile in self.deleted.selected():
                self.session.undelete(profile.key)
        elif earlier := self._chosen:
            self.edit("Restore earlier version", lambda now: versions.restored(now, earlier))
        self.accept()


def show(parent: QWidget, session: Session) -> None:
    VersionsDialog(parent, session)
