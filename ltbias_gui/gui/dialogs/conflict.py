"""A sync tool's conflicting copy of a profile: see how the two differ, and merge them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.dialogs.reports import difference_table
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import button, label
from ltbias_gui.library import editing, profiles
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Profile
from ltbias_gui.store.profiles import Conflict


def show(parent: QWidget, session: Session, conflict: Conflict) -> None:
    def settle(how: Callable[[Library, Conflict], tuple[Profile, Path]]) -> None:
        try:
            profile, kept = how(session.library, conflict)
        except LtbiasError as error:
            dialog.job.banner.fail(str(error))
            return
        dialog.accept()
        session.reload()
        session.open(profile.key)
        session.announced.emit(f"Saved “{profile.name}”. The copy's file is kept as {kept}.")

    session.finishing.emit()
    dialog = Dialog(parent.window(), session, f"Two versions of “{conflict.original.name}”")
    intro = "Merging keeps every word of both. Where they disagree, the newer file wins."
    table = difference_table("In use", "In the copy", "They hold the same.")
    table.show_rows(editing.diff(conflict.original, conflict.copy))
    both = button("Keep both", partial(settle, profiles.keep_both), "As two separate profiles.")
    merge = button("Merge", partial(settle, profiles.merge_conflict), primary=True)
    buttons = (None, dialog.closer("Not now"), both, merge)
    dialog.present(label(intro, wrap=True), table, grow=table, buttons=buttons, size=(660, 420))
