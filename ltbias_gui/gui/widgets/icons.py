"""Icons, drawn in the theme's colours, so that no symbol or emoji font is needed."""

from __future__ import annotations

from enum import Enum
from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.plan.statuses import Status

_RING = '<circle cx="8" cy="8" r="6.2"/>'
_PIXELS = 64


class Icon(Enum):
    """The value is SVG on a grid of 16."""

    OK = _RING + '<path d="M5.2 8.3 7.2 10.2 10.8 6"/>'
    INFO = _RING + '<path d="M8 7.6V11M8 5.1v.1"/>'
    WARNING = '<path d="M8 2.2 14.4 13.4H1.6ZM8 6.6V9.2M8 11.3v.1"/>'
    ERROR = _RING + '<path d="M5.8 5.8 10.2 10.2M10.2 5.8 5.8 10.2"/>'
    HALF = _RING + '<path d="M8 1.8A6.2 6.2 0 0 0 8 14.2Z" fill="currentColor"/>'
    RING = _RING
    DOT = '<circle cx="8" cy="8" r="3.2" fill="currentColor"/>'
    DASH = '<path d="M4.5 8h7"/>'
    OPEN = '<path d="M4 6 8 10 12 6"/>'
    CLOSED = '<path d="M6 4 10 8 6 12"/>'
    ARROW = '<path d="M2.5 8h11M9.5 4l4 4-4 4"/>'
    ADD = '<path d="M8 3v10M3 8h10"/>'
    PERSON = '<circle cx="8" cy="5" r="2.8"/><path d="M2.8 14a5.2 4 0 0 1 10.4 0"/>'
    REFRESH = '<path d="M13.2 9A5.3 5.3 0 1 1 12.4 5M13 2v3.4H9.6"/>'


STATUS_LOOKS = {
    Status.WORKS: (Icon.OK, Tone.OK),
    Status.PARTLY: (Icon.HALF, Tone.WARNING),
    Status.NO_EFFECT: (Icon.RING, Tone.MUTED),
    Status.OFF: (Icon.DASH, Tone.MUTED),
}
_OF_TONE = {Tone.OK: Icon.OK, Tone.WARNING: Icon.WARNING, Tone.ERROR: Icon.ERROR}


def _drawing(sign: Icon, tone: Tone) -> bytes:
    colour = colours().strong(tone)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><g color="{colour}" '
        f'fill="none" stroke="{colour}" stroke-width="1.5" stroke-linecap="round" '
        f'stroke-linejoin="round">{sign.value}</g></svg>'
    ).encode()


def icon(sign: Icon, tone: Tone = Tone.MUTED) -> QIcon:
    """For items, menus and buttons. Ask again when the theme changes."""
    return _icon(_drawing(sign, tone))


@cache
def _icon(drawing: bytes) -> QIcon:
    picture = QPixmap(_PIXELS, _PIXELS)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(drawing).render(painter)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)  # or Qt tints it
    return made


def icon_of(tone: Tone) -> Icon:
    return _OF_TONE.get(tone, Icon.INFO)


class Sign(QWidget):
    """An icon that stands alone. It follows the theme and the font."""

    def __init__(self, sign: Icon = Icon.INFO, tone: Tone = Tone.INFO) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.show_tone(tone, sign)

    def show_tone(self, tone: Tone, sign: Icon | None = None) -> None:
        self.sign, self.tone = sign or icon_of(tone), tone
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, 1) * (self.fontMetrics().height() + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            QSvgRenderer(_drawing(self.sign, self.tone)).render(painter)
