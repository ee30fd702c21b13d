"""One entry on each of the user's models, side by side."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.panels.entry_cells import TokenCells
from ltbias_gui.gui.panels.entry_model import also_hits
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import label, shortened
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library.status import preview
from ltbias_gui.library.status.views import OnModel
from ltbias_gui.profile import Entry
from ltbias_gui.text.typed import shown_text

_COLUMNS = {"Model": 0, "Played in": 0, "Tokens": 0, "Also hits": 0, "Status": 18}
_TOKENS = list(_COLUMNS).index("Tokens")
_LONGEST_TITLE = 60


def _cells(on: OnModel) -> tuple[str, ...]:
    tokens = " ".join(on.row.pieces)
    return on.model or on.profile, on.destination, tokens, also_hits(on.row), on.row.note


def show(window: QWidget, session: Session, entry: Entry) -> None:
    dialog = Dialog(window, session, "On all my models")
    table = Table("The entry on each model", _COLUMNS, _cells, "Reading each model's tokenizer…")
    table.setItemDelegateForColumn(_TOKENS, TokenCells(table, lambda place: table.rows[place].row))
    title = label(shortened(shown_text(entry), _LONGEST_TITLE), Tone.TITLE, wrap=True)
    dialog.present(title, table, grow=table, buttons=(None, dialog.closer()), size=(1000, 340))
    dialog.job.run(table.show_rows, preview.across_models, session.planned, entry)
