import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
    QTextEdit,
    QWidget,
)

from ltbias_gui.gui.theme import Theme
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Profile

INPUTS = (
    QLineEdit,
    QComboBox,
    QAbstractItemView,
    QSlider,
    QAbstractSpinBox,
    QTextEdit,
    QPlainTextEdit,
)
DIALOGS = [
    "new",
    "export",
    "rename",
    "move",
    "settings",
    "packs",
    "server",
    "tidy",
    "link",
    "relay",
    "history",
    "mine",
    "identify",
    "browse",
    "help",
    "about",
    "paste",
]


def assert_accessible(top):
    controls = [each for each in top.findChildren(QWidget) if isinstance(each, INPUTS)]
    inner = (QComboBox, QAbstractSpinBox)
    for each in controls:
        if (
            each.window() is top
            and not isinstance(each, QHeaderView)
            and not isinstance(each.parent(), inner)
        ):
            assert each.accessibleName(), each
    for each in top.findChildren(QLabel):
        if "<b>" in each.text():
            assert each.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_part_fits_a_small_screen_and_names_its_controls(user, theme):
    window = user.start("<b>smirk</b> " * 30, model="<b>llama-3</b>" + "x" * 300)
    window.set_theme(Theme(theme))
    window.resize(700, 720)
    user.click_row(0)
    user.wait()
    for keys in ("Ctrl+4", "Ctrl+3", "Ctrl+2", "Ctrl+1"):
        user.keys(keys)
    assert user.setup.isVisible()
    for name in (None, *DIALOGS):
        top = user.command(name) if name else window
        assert_accessible(top)
        assert top.minimumSizeHint().width() <= 700, name
        assert top.minimumSizeHint().height() <= 720, name
        if name:
            user.keys("Escape")
            user.wait()
            assert user.top is window


@pytest.mark.parametrize("points", [9, 13])
def test_no_width_or_font_cuts_the_list_or_the_inspector_off(user, qapp, request, points):
    usual, font = qapp.font(), qapp.font()
    font.setPointSize(points)
    qapp.setFont(font)
    request.addfinalizer(lambda: qapp.setFont(usual))
    window = user.start("couldn't help but wonder", destination="sillytavern-text/llamacpp")
    user.click_row(0)
    for width in (700, 900, 1280):
        window.resize(width, 760)
        user.activate(window)
        user.wait()
        assert window.width() == width
        assert window.inspector.explanation.sentence.isVisible()
        for area in (window.entries.table, window.inspector.findChild(QScrollArea)):
            assert not area.horizontalScrollBar().maximum(), width


def test_a_narrow_window_keeps_everything_in_reach(user, home):
    Library(home).profiles.create(Profile("Zed", "zz"))
    window = user.start("smirk")
    window.resize(700, 720)
    user.click_row(0)
    user.wait()
    assert window.width() == 700
    assert window.inspector.explanation.sentence.isVisible()
    assert not window.entries.table.horizontalScrollBar().maximum()
    user.keys("Ctrl+2 Ctrl+B")
    user.type("ban")
    user.keys("Return")
    assert user.stored().entries[0].bias == BAN
    user.open_profile("Zed")
    assert user.session.current.name == "Zed"
    window.resize(1280, 720)
    user.wait()
    assert window.inspector.isVisible()
