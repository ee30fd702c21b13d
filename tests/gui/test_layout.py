"""The list and its tokens keep their room, and nothing claims a result before it has one."""

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from ltbias_gui.gui.app import open_window
from ltbias_gui.gui.panels.drawer import Panel
from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.widgets.tables import TableView
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Entry, Mode, Profile

LAPTOP_HEIGHT = 690
"""What a screen of 768 pixels leaves between the title bar and the taskbar."""
ENTRIES = (
    Entry("tapestry", BAN),
    Entry("and then he said", BAN),
    Entry("not *, but", BAN, Mode.PATTERN),
    Entry("ozone", enabled=False),
)


def test_a_laptop_shows_twelve_rows_with_their_tokens_under_any_tab(user):
    window = user.start(*ENTRIES, destination="sillytavern-text/llamacpp")
    table = window.entries.table
    assert all(user.cells(Column.TOKENS))
    assert user.cells(Column.STATUS)[0] == ""
    for width in (1366, 700):
        window.resize(width, LAPTOP_HEIGHT)
        user.click_row(0)
        for panel, tab in window.drawer.tabs.items():
            if tab.isVisible() and not tab.isChecked():
                user.click(panel.value, window.drawer)
            assert window.height() == LAPTOP_HEIGHT
            assert table.viewport().height() // table.rowHeight(0) >= (12 if width > 700 else 10)
            assert min(map(table.columnWidth, (Column.TOKENS, Column.COLLATERAL))) >= 100
        assert not table.horizontalScrollBar().maximum()
    assert user.cells(Column.COLLATERAL)[0].startswith("tape")
    user.click(Panel.PROBLEMS.value, window.drawer)
    assert window.drawer.current is None


def test_a_phrase_that_needs_no_bias_shows_what_one_would_have_hit(user):
    window = user.start(Entry("barely above a whisper", BAN), destination="relay/llamacpp")
    user.click_row(0)
    user.wait()
    assert user.cells(Column.COLLATERAL)[0].startswith("spares ")
    said = [each.text() for each in window.inspector.findChildren(QLabel) if each.isVisible()]
    assert any(text.startswith("A plain bias") and "above" in text for text in said)


def test_the_menus_hold_at_most_thirty_commands(user):
    menus = [each.menu() for each in user.start().menuBar().actions()]
    assert 20 < sum(not action.isSeparator() for menu in menus for action in menu.actions()) <= 30


@pytest.mark.parametrize("command", ["problems", "chats", "trial", "export", "tidy", "history"])
def test_nothing_says_nothing_while_it_loads(user, home, command):
    Library(home).profiles.create(Profile("Noir", "llama3", entries=ENTRIES))
    window = user.window = open_window(QApplication.instance(), Library(home))
    user.session = window.session
    window.trial.text.setPlainText("A tapestry.")
    window.run(command)
    said = [each.text() for each in window.findChildren(QLabel)]
    said += [each.empty_text for each in user.top.findChildren(TableView) if user.top is not window]
    assert [
        text for text in said if text.startswith(("Nothing", "No ")) and "entries yet" not in text
    ] == []
