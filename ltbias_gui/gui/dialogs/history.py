"""Getting things back: earlier versions, and deleted profiles."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.dialogs.reports import difference_table
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import button, row
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library import editing
from ltbias_gui.profile import Profile
from ltbias_gui.store.history import Version


def versions(window: QWidget, session: Session) -> None:
    def when(version: Version) -> tuple[str]:
        return (datetime.fromtimestamp(version.time).strftime("%Y-%m-%d  %H:%M:%S"),)

    def chosen() -> Profile | None:
        dialog.job.banner.clear()
        try:
            return next((version.load() for version in times.selected()), None)
        except LtbiasError as error:
            dialog.job.banner.fail(str(error))
            return None

    def show() -> None:
        old = chosen()
        changes.show_rows(editing.diff(old, session.current) if old else ())
        restore.setEnabled(old is not None)

    def go_back() -> None:
        if old := chosen():
            session.edit(
                "Restore earlier version",
                lambda now: replace(old, key=now.key, last_export=now.last_export),
            )
            dialog.accept()

    dialog = Dialog(window, session, "Earlier versions")
    times = Table("Versions", {"Saved": 0}, when, "None yet.")
    times.setFixedWidth(dialog.fontMetrics().horizontalAdvance("0") * 24)
    changes = difference_table("Then", "Now", "Its entries and settings are the same as now.")
    restore = button("Restore this version", go_back, "You can undo this.", primary=True)
    times.on_selection(show)
    body = row(times, changes, grow=changes)
    dialog.present(body, grow=body, buttons=(None, dialog.closer(), restore), size=(880, 520))
    times.show_rows(session.library.profiles.history.versions(session.current.key))
    times.select_row(min(1, len(times.rows) - 1))


def deleted(window: QWidget, session: Session) -> None:
    def cells(profile: Profile) -> tuple[str, ...]:
        return profile.name, profile.model, f"{len(profile.entries):,}"

    def bring_back() -> None:
        for profile in table.selected():
            session.undelete(profile.key)
        dialog.accept()

    dialog = Dialog(window, session, "Deleted profiles")
    table = Table(
        "Deleted profiles", {"Name": 0, "Model": 0, "Entries": 8}, cells, "You haven't deleted any."
    )
    restore = button("Restore", bring_back, primary=True)
    table.on_selection(lambda: restore.setEnabled(bool(table.selected())))
    dialog.present(table, grow=table, buttons=(None, dialog.closer(), restore), size=(620, 380))
    table.show_rows(list(session.library.profiles.deleted()))
    table.select_row(0)
