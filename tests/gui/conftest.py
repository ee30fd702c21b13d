import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QStyle, QTabBar

from ltbias_gui.gui.app import open_window
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.library.library import Library
from ltbias_gui.profile import Entry, Profile

PATIENCE_MS, NEVER_MS = 60_000, 3_600_000
COUNTING_PAUSE = "ltbias_gui.gui.counting._PAUSE_MS"
LEFT = Qt.MouseButton.LeftButton


class User:
    """Works the window with real clicks and keys."""

    def __init__(self, qtbot, home, monkeypatch):
        self.qtbot, self.home, self._monkeypatch = qtbot, home, monkeypatch
        self.window = None

    def start(self, *entries, model="L3-8B-Stheno-v3.2", **settings):
        """Open the window on a stored profile. Plain strings become entries."""
        made = tuple(Entry(entry) if isinstance(entry, str) else entry for entry in entries)
        Library(self.home).profiles.create(Profile("Noir", model, entries=made, **settings))
        return self.open()

    def open(self):
        for pause in (COUNTING_PAUSE, "ltbias_gui.gui.panels.uses._PAUSE_MS"):
            self._monkeypatch.setattr(pause, NEVER_MS)
        self.window = open_window(QApplication.instance(), Library(self.home))
        self.window.resize(1280, 720)
        self.session = self.window.session
        self.activate(self.window)
        self.wait()
        return self.window

    def close(self):
        window, self.window = self.window, None
        window.live.close()
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def activate(self, top):
        top.activateWindow()
        self.qtbot.waitUntil(top.isActiveWindow)

    def wait(self):
        def calm():
            workers = set(self.window.findChildren(Worker)) - {self.window.counting.worker}
            busy = any(worker.busy for worker in workers)
            return self.session.settled and self.window.live.keeper.is_current and not busy

        QApplication.processEvents()
        self.qtbot.waitUntil(calm, timeout=PATIENCE_MS)
        QApplication.processEvents()
        self.activate(self.top)

    def wait_for_counts(self):
        """Counting takes a process of its own, so it is put off until a test first asks for it."""
        counting, uses = self.window.counting, self.window.inspector.uses
        self.wait()
        if uses.pause.interval() == NEVER_MS:
            self._monkeypatch.setattr(COUNTING_PAUSE, 0)
            uses.pause.setInterval(0)
            counting.count_soon()
        self.qtbot.waitUntil(
            lambda: not (counting.is_behind or counting.worker.busy or uses.pause.isActive()),
            timeout=PATIENCE_MS,
        )

    @property
    def setup(self):
        """The fields for model, tokenizer and destination, opened."""
        header = self.window.header
        if not header.setup.isChecked():
            QTest.mouseClick(header.setup, LEFT)
            QApplication.processEvents()
        return header.fields

    def open_profile(self, name):
        """From the menu at the top left. Returns whether it is listed there."""
        menu = self.window.header.profile.menu()
        menu.popup(self.window.pos())
        found = [each for each in menu.actions() if each.text().partition("\t")[0] == name]
        for action in found:
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        menu.hide()
        QApplication.processEvents()
        self.activate(self.window)
        return bool(found)

    def tab(self, tabs, title):
        bar = tabs if isinstance(tabs, QTabBar) else tabs.tabBar()
        number = [bar.tabText(each) for each in range(bar.count())].index(title)
        assert bar.isTabVisible(number), title
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(number).center())
        self.wait()

    @property
    def top(self):
        """The dialog in front, or else the window."""
        dialogs = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return dialogs[-1] if dialogs else self.window

    def keys(self, sequence):
        for chord in sequence.split():
            combination = QKeySequence(chord)[0]
            target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.top
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            QApplication.processEvents()

    def type(self, text, into=None):
        if into:
            into.setFocus()
            self.keys("Ctrl+A Del")
        for character in text:
            if character.isascii():
                QTest.keyClicks(QApplication.focusWidget(), character)
            else:
                key = Qt.Key.Key_unknown, character, Qt.KeyboardModifier.NoModifier
                QTest.sendKeyEvent(QTest.KeyAction.Click, QApplication.focusWidget(), *key)
        if popup := QApplication.activePopupWidget():
            popup.hide()
        QApplication.processEvents()  # offscreen, a completer's popup has taken the activation
        self.activate(self.top)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.keys("Ctrl+V")
        self.wait()

    def click(self, text, within=None):
        """The first visible button whose text starts so."""
        buttons = (within or self.top).findChildren(QAbstractButton)
        found = next(b for b in buttons if b.isVisible() and b.text().startswith(text))
        assert found.isEnabled(), text
        edge = found.rect().center()
        edge.setX(found.style().pixelMetric(QStyle.PixelMetric.PM_IndicatorWidth) // 2)
        QTest.mouseClick(found, LEFT, pos=edge)
        self.wait()

    def command(self, name):
        self.window.commands[name].trigger()
        self.wait()
        return self.top

    def choose(self, combo, key):
        assert combo.findData(key) >= 0, key
        combo.showPopup()
        view = combo.view()
        view.setCurrentIndex(combo.model().index(combo.findData(key), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.wait()

    def click_row(self, number, view=None, *, column=2, modifier=Qt.KeyboardModifier.NoModifier):
        view = view or self.window.entries.table
        index = view.model().index(number, min(column, view.model().columnCount() - 1))
        view.scrollTo(index)
        view.setFocus()
        QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())

    def untick(self, check_list):
        """The first line, whose text is returned."""
        check_list.setFocus()
        check_list.setCurrentRow(0)
        self.keys("Space")
        return check_list.item(0).text()

    def will_pick(self, path):
        """Answer the system's file dialogs. For saving, a folder takes the suggested name."""

        def save_name(parent, title, suggested):
            return str(path / type(path)(suggested).name if path.is_dir() else path), ""

        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", save_name)
        self._monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def cells(self, column, view=None, role=Qt.ItemDataRole.DisplayRole):
        model = (view or self.window.entries.table).model()
        return [model.index(number, column).data(role) for number in range(model.rowCount())]

    def stored(self):
        """The open profile as another program would find it on disk."""
        return Library(self.home).profiles.get(self.session.current.key)

    def texts(self):
        return [entry.text for entry in self.stored().entries]


@pytest.fixture
def user(qtbot, home, monkeypatch):
    driver = User(qtbot, home, monkeypatch)
    yield driver
    if driver.window:
        driver.session.unsaved.clear()
        driver.close()


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window, kind(QPointF(400, 300), *how))
    user.wait()
    return user.top
