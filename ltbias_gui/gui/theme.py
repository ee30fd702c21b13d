"""Colours, light and dark. Each colour that means something comes with a sign or a word."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetrics, QPalette
from PySide6.QtWidgets import QApplication

from ltbias_gui.files import DATA


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


class Tone(StrEnum):
    """How a text or a banner looks."""

    PLAIN = ""
    OK = "ok"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
    MUTED = "muted"
    HEADING = "heading"
    TITLE = "title"


class Colours(NamedTuple):
    window: str
    base: str
    button: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_soft: str
    ok: str
    ok_soft: str
    warning: str
    warning_soft: str
    error: str
    error_soft: str

    def strong(self, tone: Tone) -> str:
        """For text and icons."""
        tones = {Tone.OK: self.ok, Tone.WARNING: self.warning, Tone.ERROR: self.error}
        return (tones | {Tone.INFO: self.accent, Tone.MUTED: self.muted}).get(tone, self.text)

    def soft(self, tone: Tone) -> str:
        """For the ground behind them."""
        alarms = {Tone.WARNING: self.warning_soft, Tone.ERROR: self.error_soft}
        return (alarms | {Tone.OK: self.ok_soft, Tone.INFO: self.accent_soft}).get(tone, self.base)


LIGHT = Colours(
    window="#f4f3f7", base="#ffffff", button="#fbfbfd", line="#d3d1dc", text="#201e28",
    muted="#666275", accent="#5b45c2", on_accent="#ffffff", accent_soft="#e8e4fa",
    ok="#1b6e42", ok_soft="#e2f3e9", warning="#8a5300", warning_soft="#fdf0d5",
    error="#b3261e", error_soft="#fce6e4",
)  # fmt: skip
DARK = Colours(
    window="#24232b", base="#1a191f", button="#34323e", line="#474554", text="#e9e7f1",
    muted="#a39fb3", accent="#ab9bff", on_accent="#1a1433", accent_soft="#38325c",
    ok="#7fd6a4", ok_soft="#1e3529", warning="#f0bd66", warning_soft="#40331a",
    error="#ff9d94", error_soft="#482523",
)  # fmt: skip

_current = LIGHT


def colours() -> Colours:
    return _current


def glyph(name: str, c: Colours) -> Path:
    """A picture that `resources/make_icons.py` has drawn in those colours."""
    return DATA / "glyphs" / f"{name}-{'dark' if c is DARK else 'light'}.png"


def apply(app: QApplication, theme: Theme) -> None:
    global _current
    dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    c = _current = DARK if theme is Theme.DARK or (theme is Theme.SYSTEM and dark) else LIGHT
    palette = QPalette(QColor(c.button), QColor(c.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
        (c.base, (role.Base,)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Accent, role.Link)),
        (c.accent_soft, (role.Highlight,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faint = QColor(c.muted)
    faint.setAlpha(150)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faint)
    app.setPalette(palette)
    app.setStyleSheet(_style_sheet(c, app.font()))


def _style_sheet(c: Colours, font: QFont) -> str:
    """Sizes come from the system's font."""
    points, line = QFontInfo(font).pointSizeF(), QFontMetrics(font).height()
    box = line * 2 // 5 * 2
    tones = "".join(
        f'QLabel[tone="{tone}"] {{ color: {c.strong(tone)}; }}'
        for tone in (Tone.OK, Tone.INFO, Tone.WARNING, Tone.ERROR, Tone.MUTED)
    )
    tick, down, up = (f'url("{glyph(name, c).as_posix()}")' for name in ("tick", "down", "up"))
    return f"""
        {tones}
        Box {{ background: {c.base}; border: 1px solid {c.line}; border-radius: 6px; }}
        Box QScrollArea, Box QScrollArea > QWidget > QWidget {{ background: transparent; }}
        QLabel[tone="title"] {{ font-size: {points * 1.4:.1f}pt; font-weight: 600; }}
        QLabel[tone="heading"] {{ font-weight: 600; }}
        QPushButton {{
            background: {c.button}; border: 1px solid {c.line}; border-radius: 5px;
            padding: 5px 12px;
        }}
        QPushButton:hover, QPushButton:checked {{ background: {c.accent_soft}; }}
        QPushButton:focus, QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus {{
            border-color: {c.accent};
        }}
        QPushButton[primary="true"] {{
            background: {c.accent}; border-color: {c.accent}; color: {c.on_accent};
            font-weight: 600;
        }}
        QPushButton[primary="true"]:focus {{ border-color: {c.text}; }}
        QPushButton:disabled {{ background: {c.window}; border-color: {c.line}; color: {c.muted}; }}
        QPushButton[look="pill"] {{ border-radius: {line // 2 + 2}px; padding: 2px 9px; }}
        QPushButton[look="pill"]:checked {{ border-color: {c.accent}; }}
        QPushButton[look="quiet"] {{
            background: transparent; border-color: transparent; color: {c.accent};
            padding: 3px 4px; text-align: left;
        }}
        QPushButton[look="quiet"]:hover {{ background: {c.accent_soft}; }}
        QPushButton[look="quiet"]:focus {{ border-color: {c.accent}; }}
        QPushButton[look="quiet"]:disabled {{ color: {c.muted}; }}
        QPushButton[look="title"] {{ font-weight: 600; }}
        QPushButton[look="title"], QPushButton[look="menu"] {{ padding: 5px 24px 5px 2px; }}
        QPushButton::menu-indicator {{
            image: {down}; width: 10px; height: 10px; subcontrol-position: right center; right: 7px;
        }}
        QPushButton[look="tab"] {{
            background: transparent; color: {c.muted}; padding: 5px 12px;
            border: none; border-radius: 0; border-bottom: 2px solid transparent;
        }}
        QPushButton[look="tab"]:hover, QPushButton[look="tab"]:focus {{
            background: {c.accent_soft};
        }}
        QPushButton[look="tab"]:checked {{ color: {c.text}; border-bottom-color: {c.accent}; }}
        Toast {{ background: {c.text}; color: {c.base}; border-radius: 6px; padding: 7px 12px; }}
        TokenChip {{
            background: {c.window}; border: 1px solid {c.line}; border-radius: 5px;
            padding: 1px 2px;
        }}
        TokenChip[biased="true"] {{
            background: {c.accent}; border-color: {c.accent}; color: {c.on_accent};
        }}
        QCheckBox::indicator:indeterminate {{ background: {c.muted}; }}
        QLineEdit, QAbstractSpinBox {{
            background: {c.base}; border: 1px solid {c.line}; border-radius: 5px; padding: 4px 6px;
        }}
        QAbstractItemView QLineEdit, QAbstractSpinBox QLineEdit {{ padding: 0; border: none; }}
        QAbstractSpinBox {{ min-height: 18px; padding-right: 2px; }}
        QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 18px; }}
        QAbstractSpinBox::up-arrow {{ image: {up}; width: 9px; height: 9px; }}
        QAbstractSpinBox::down-arrow {{ image: {down}; width: 9px; height: 9px; }}
        QComboBox {{
            background: {c.button}; border: 1px solid {c.line}; border-radius: 5px;
            padding: 3px 8px; min-height: 18px; combobox-popup: 0;
        }}
        QComboBox:disabled {{ background: {c.window}; color: {c.muted}; }}
        QComboBox::drop-down {{ border: none; width: 22px; }}
        QComboBox::down-arrow {{ image: {down}; width: 10px; height: 10px; }}
        QComboBox QAbstractItemView {{ background: {c.base}; }}
        QCheckBox::indicator, QAbstractItemView::indicator {{
            background: {c.base}; border: 1px solid {c.muted}; border-radius: 3px;
            width: {box}px; height: {box}px;
        }}
        QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
            background: {c.accent}; border-color: {c.accent}; image: {tick};
        }}
        QRadioButton::indicator {{
            background: {c.base}; border: 1px solid {c.muted}; border-radius: {box // 2 + 1}px;
            width: {box}px; height: {box}px;
        }}
        QRadioButton::indicator:checked {{
            border: 4px solid {c.accent}; width: {box - 6}px; height: {box - 6}px;
        }}
        QCheckBox::indicator:disabled {{ background: {c.line}; border-color: {c.line}; }}
        QAbstractItemView, QTextEdit, QPlainTextEdit {{ border: 1px solid {c.line}; }}
        QAbstractItemView:focus, QTextEdit:focus, QPlainTextEdit:focus {{
            border-color: {c.accent};
        }}
        QListView::item {{ padding: 4px 2px; }}
        QListView::item:selected {{ background: {c.accent_soft}; color: {c.text}; }}
        QHeaderView {{ border: none; background: {c.base}; }}
        QHeaderView::section {{
            background: {c.base}; color: {c.muted}; border: none;
            border-bottom: 1px solid {c.line}; padding: 5px 4px;
        }}
        QTabWidget::pane {{ border: none; padding-top: 6px; }}
        QTabBar::tab {{
            padding: 6px 12px; color: {c.muted}; border-bottom: 2px solid transparent;
        }}
        QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
        QTabBar::tab:focus {{ background: {c.accent_soft}; }}
        QTabBar[look="pill"]::tab {{
            background: {c.button}; color: {c.text}; border: 1px solid {c.line};
            border-radius: {line // 2 + 2}px; padding: 3px 12px; margin-right: 5px;
        }}
        QTabBar[look="pill"]::tab:selected {{
            background: {c.accent_soft}; border-color: {c.accent};
        }}
        QScrollBar {{ background: transparent; width: 10px; height: 10px; }}
        QScrollBar::handle {{
            background: {c.line}; border-radius: 3px; margin: 2px;
            min-height: 28px; min-width: 6px;
        }}
        QScrollBar::handle:horizontal {{ min-width: 28px; min-height: 6px; }}
        QScrollBar::handle:disabled {{ background: transparent; }}
        QScrollBar::handle:hover {{ background: {c.muted}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QAbstractScrollArea::corner {{ border: none; }}
        QMenuBar {{ background: {c.window}; }}
        QMenuBar::item {{ background: transparent; padding: 4px 8px; }}
        QMenuBar::item:selected {{ background: {c.accent_soft}; }}
        QSplitter::handle {{ background: transparent; }}
        QSlider {{ min-height: 20px; }}
        QSlider::groove:horizontal {{ height: 4px; background: {c.line}; border-radius: 2px; }}
        QSlider::handle:horizontal {{
            background: {c.accent}; width: 14px; margin: -6px 0; border-radius: 8px;
            border: 1px solid {c.accent};
        }}
        QSlider::handle:horizontal:focus {{ border-color: {c.text}; }}
        QProgressBar {{ background: {c.line}; border: none; max-height: 6px; border-radius: 3px; }}
        QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
        QToolTip {{ background: {c.base}; color: {c.text}; border: 1px solid {c.line}; }}
    """
