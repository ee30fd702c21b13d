"""A sync tool's conflicting copy of a profile: see how the two differ, and merge them."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.dialogs.history import difference_table
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import button, label
from ltbias_gui.library.profiles import editing, profiles


def show(parent: QWidget, session: Session) -> None:
    conflict = session.listing.conflicts[0]

    def settle(*, merge: bool) -> None:
        try:
            profile, note = profiles.settle(session.library, conflict, merge=merge)
        except LtbiasError as error:
            dialog.job.banner.fail(str(error))
            return
        dialog.accept()
        session.reload()
        session.open(profile.key)
        session.announced.emit(f"Saved “{profile.name}”. {note}")

    dialog = Dialog(parent, session, f"Two versions of “{conflict.original.name}”")
    intro = "Merging keeps every word of both. Where they disagree, the newer file wins."
    table = difference_table("In use", "In the copy", "They hold the same.")
    table.show_rows(editing.diff(conflict.original, conflict.copy))
    both = button("Keep both", partial(settle, merge=False), "As two separate profiles.")
    merge = button("Merge", partial(settle, merge=True), primary=True)
    buttons = (None, dialog.closer("Not now"), both, merge)
    dialog.present(label(intro, wrap=True), table, grow=table, buttons=buttons, size=(660, 420))
