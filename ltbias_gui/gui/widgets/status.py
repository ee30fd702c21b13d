"""How an entry's status looks, wherever it is shown."""

from __future__ import annotations

from PySide6.QtGui import QIcon

from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.icons import Icon, icon
from ltbias_gui.plan.result import Status

LOOKS = {
    Status.WORKS: (Icon.OK, Tone.OK),
    Status.PARTLY: (Icon.HALF, Tone.WARNING),
    Status.NO_EFFECT: (Icon.RING, Tone.MUTED),
    Status.OFF: (Icon.DASH, Tone.MUTED),
}


def status_icon(status: Status) -> QIcon:
    return icon(*LOOKS[status])
