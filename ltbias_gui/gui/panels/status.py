"""Small news: what goes out, whether the last export holds, and what was just done."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import ElidedLabel, QuietButton, named, row, tip
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.library.library import destination_of
from ltbias_gui.text.languages import LANGUAGES
from ltbias_gui.text.wording import counted, listed

_NOTE_MS = 6000
_NOTE_MARGIN = 48


class StatusLine(QWidget):
    def __init__(self, session: Session, export_again: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.totals = named(ElidedLabel(Tone.MUTED), "Totals")
        self.totals.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.exported = QuietButton("", export_again)
        self.exported.hide()
        self.setLayout(row(self.totals, self.exported, grow=self.totals))
        session.reviewed.connect(self._follow)

    def _follow(self) -> None:
        profile, overview = self._session.profile, self._session.overview
        self.totals.show_text(self._totals())
        last = profile.last_export if profile else None
        self.exported.setVisible(bool(last and overview))
        if last and overview:
            stale = overview.export_is_stale
            self.exported.setText(f"Export is {'out of date' if stale else 'up to date'}")
            self.exported.set_sign(*(Icon.REFRESH, Tone.WARNING) if stale else (Icon.OK, Tone.OK))
            when, where = last.time[:16].replace("T", " "), last.path or "the clipboard"
            self.exported.setToolTip(tip(f"Exported {when} to {where}. Click to repeat it (F5)."))

    def _totals(self) -> str:
        overview = self._session.overview
        if not (overview and self._session.entries):
            return ""
        parts = [listed([LANGUAGES.get(code, "another language") for code in overview.languages])]
        if overview.ids:
            cap = destination_of(self._session.current).abilities.max_ids
            ids = counted(cap or overview.ids, "token id")
            parts.append(f"{overview.ids:,} of {ids}" if cap else ids)
        if overview.strings:
            parts.append(counted(overview.strings, "string ban"))
        return "  ·  ".join(filter(None, parts))


class Toast(QLabel):
    """Says what was just done, for a few seconds, over the foot of the window."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, textFormat=Qt.TextFormat.PlainText)
        self._window = window
        self._timer = QTimer(self, singleShot=True, interval=_NOTE_MS)
        self._timer.timeout.connect(self.hide)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str) -> None:
        room = self._window.rect().adjusted(_NOTE_MARGIN, 0, -_NOTE_MARGIN, -_NOTE_MARGIN)
        self.setText(text)
        self.setWordWrap(False)
        width = min(self.sizeHint().width(), room.width())
        self.setWordWrap(True)
        height = self.heightForWidth(width)
        self.setGeometry(room.center().x() - width // 2, room.bottom() - height, width, height)
        self.raise_()
        self.show()
        self._timer.start()
