"""One table of everything that the menus can do, and what only a key or a button does."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs import (
    about,
    browser,
    conflict,
    dropping,
    export,
    history,
    id_source,
    identify,
    importing,
    link,
    mine,
    move,
    packs,
    settings,
    start,
    tidy,
)
from ltbias_gui.gui.panels.drawer import Panel
from ltbias_gui.gui.panels.server.panel import ServerTest
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.window import Window
from ltbias_gui.plan.problem import Action

_NO_MENU = ""
_BELOW_PROFILES = ("new", "move", "rename", "duplicate", "delete")
_BESIDE_ADD_LINE = ("packs", "mine", "import", "paste")


class MenuCommand(NamedTuple):
    name: str
    """The name of its QAction."""
    text: str
    run: Callable[[], object]
    keys: str = ""
    needs_profile: bool = True
    within: QWidget | None = None
    """The shortcut works only there, and the command is in that widget's context menu."""


def _table(window: Window) -> dict[str, list[MenuCommand | None]]:
    session, entries, table = window.session, window.entries, window.entries.table

    def dialog(show: Callable[[QWidget, Session], object]) -> Callable[[], None]:
        return partial(window.open_dialog, show)

    def undo() -> None:
        session.finishing.emit()
        session.undo_stack.undo()

    def redo() -> None:
        session.finishing.emit()
        session.undo_stack.redo()

    def duplicate() -> None:
        session.finishing.emit()
        try:
            session.create(f"Duplicate “{session.current.name}”", session.current)
        except LtbiasError as error:
            session.refused.emit(str(error))

    @cache
    def server_test() -> ServerTest:
        test = ServerTest(window, session)
        test.contradicted.connect(window.header.banner.contradict)
        return test

    def test_server() -> None:
        server_test().show()
        server_test().activateWindow()

    def paste() -> None:
        window.open_dialog(importing.show, QApplication.clipboard().text())

    return {
        "&File": [
            MenuCommand("import", "&Import a list…", dialog(importing.pick), "Ctrl+O", False),
            MenuCommand("link", "&Link to SillyTavern…", dialog(link.show), "", False),
            MenuCommand("export", "&Export…", dialog(export.show), "Ctrl+E"),
            MenuCommand("again", "Export &again", dialog(export.again), "F5"),
            None,
            MenuCommand("quit", "&Quit", window.tray.quit, "Ctrl+Q", False),
        ],
        "&Edit": [
            MenuCommand("undo", "&Undo", undo, "Ctrl+Z", False),
            MenuCommand("redo", "&Redo", redo, "Ctrl+Shift+Z Ctrl+Y", False),
            None,
            MenuCommand(
                "toggle", "&Switch on or off", entries.toggle_selected, "Space", True, table
            ),
            MenuCommand("except", "&Not in this profile", entries.except_selected, within=table),
            MenuCommand("copy", "&Copy", entries.copy_selected, "Ctrl+C", within=table),
            MenuCommand("paste", "&Paste a list…", paste, "Ctrl+V", False, table),
            MenuCommand("remove", "&Delete", entries.delete_selected, "Del Backspace", True, table),
        ],
        "&Profile": [
            MenuCommand("new", "&New profile…", dialog(start.new_profile), "Ctrl+N", False),
            MenuCommand(
                "move", "Use this list with another &model or character…", dialog(move.show)
            ),
            MenuCommand("rename", "&Rename…", dialog(settings.rename)),
            MenuCommand("duplicate", "D&uplicate", duplicate, "Ctrl+D"),
            MenuCommand("delete", "&Delete", session.delete),
            None,
            MenuCommand(
                "settings", "&Protected words and settings…", dialog(settings.show), "Ctrl+,"
            ),
            MenuCommand(
                "history", "Earlier &versions…", dialog(history.show), "Ctrl+Shift+H", False
            ),
        ],
        "&Tools": [
            MenuCommand("packs", "Starter &packs…", dialog(packs.show)),
            MenuCommand("mine", "&Find clichés in my chats…", dialog(mine.show), "Ctrl+Shift+M"),
            MenuCommand("tidy", "&Tidy up the list…", dialog(tidy.show)),
            None,
            MenuCommand("identify", "&Identify the model…", dialog(identify.show), "Ctrl+I"),
            MenuCommand("browse", "&Browse a vocabulary…", dialog(browser.show), "Ctrl+T"),
            MenuCommand("server", "Test on my &server…", test_server),
            MenuCommand("relay", "&Relay settings…", window.live.set_up),
            None,
        ],
        "&Help": [
            MenuCommand("help", "&How bias works", dialog(about.primer), "F1", False),
            MenuCommand("about", "&About ltbias", dialog(about.about), "", False),
        ],
        _NO_MENU: [
            MenuCommand("characters", "", dialog(settings.characters)),
            MenuCommand("tokenizer-file", "", dialog(identify.tokenizer_file)),
            MenuCommand("conflict", "", dialog(conflict.show), needs_profile=False),
            MenuCommand("save-copy", "", dialog(export.save_copy), needs_profile=False),
            MenuCommand("before-closing", "", dialog(export.before_closing), needs_profile=False),
            MenuCommand("add", "", entries.add_line.setFocus, "Ctrl+L"),
            MenuCommand("filter", "", entries.filters.line.setFocus, "Ctrl+F"),
            MenuCommand("bias", "", window.edit_bias, "Ctrl+B"),
            *(
                MenuCommand(panel.name.lower(), "", partial(window.show_panel, panel), f"Ctrl+{n}")
                for n, panel in enumerate(Panel)
                if panel is not Panel.ENTRY
            ),
        ],
    }


def install(window: Window) -> None:
    session, actions, need_profile = window.session, window.commands, []
    for title, commands in _table(window).items():
        menu = window.menuBar().addMenu(title) if title else None
        for command in commands:
            if command is None:
                assert menu
                menu.addSeparator()
                continue
            action = actions[command.name] = _action(window, command)
            (menu or window).addAction(action)
            if command.needs_profile:
                need_profile.append(action)
        if menu and title == "&Tools":
            _add_themes(window, menu.addMenu("&Colours"))
    window.header.profile.commands = [actions[name] for name in _BELOW_PROFILES]
    window.entries.sources.addActions([actions[name] for name in _BESIDE_ADD_LINE])

    def follow() -> None:
        stack = session.undo_stack
        for action in need_profile:
            action.setEnabled(session.profile is not None)
        actions["except"].setVisible(bool(session.linked))
        actions["undo"].setText(f"&Undo {stack.undoText()}".strip())
        actions["undo"].setEnabled(stack.canUndo())
        actions["redo"].setText(f"&Redo {stack.redoText()}".strip())
        actions["redo"].setEnabled(stack.canRedo())

    window.received.connect(lambda paths, text: window.open_dialog(dropping.route, paths, text))
    session.requested.connect(partial(_fulfil, window))
    session.edited.connect(partial(_show_page, window))
    session.switched.connect(follow)
    session.listed.connect(follow)
    session.undo_stack.indexChanged.connect(follow)
    follow()


def _fulfil(window: Window, action: Action) -> None:
    """Open the place where a problem's fix is done."""
    places: dict[Action, Callable[[], object]] = {
        Action.PROMPT_TEXT: partial(window.open_dialog, export.prompt_text),
        Action.DOWNLOAD: partial(window.open_dialog, identify.download),
        Action.NAME_IDS: partial(window.open_dialog, id_source.show),
        Action.IDENTIFY: partial(window.run, "identify"),
        Action.TIDY: partial(window.run, "tidy"),
        Action.TEST_SERVER: partial(window.run, "server"),
        Action.PROBLEMS: partial(window.run, "problems"),
        Action.RELAY: window.live.offer_relay,
        Action.REPAIR: window.live.offer_repair,
    }
    places[action]()


def _show_page(window: Window) -> None:
    """The first-start page stands in for the list while there is no profile."""
    profile, pages = window.session.profile, window.pages
    if profile is None and pages.count() == 1:
        pages.addWidget(start.Welcome(window.session, partial(window.run, "import")))
    if pages.currentIndex() != (wanted := 0 if profile else 1):
        pages.setCurrentIndex(wanted)
        if focused := window.entries.add_line if profile else pages.currentWidget():
            focused.setFocus()


def _action(window: Window, command: MenuCommand) -> QAction:
    action = QAction(command.text, window)
    action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
    action.triggered.connect(lambda: command.run())
    if command.within:
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        command.within.addAction(action)
    return action


def _add_themes(window: Window, menu: QMenu) -> None:
    group = QActionGroup(menu)
    for theme in Theme:
        action = menu.addAction(theme.capitalize())
        action.setCheckable(True)
        action.setChecked(theme is window.theme)
        action.setActionGroup(group)
        action.triggered.connect(lambda _=False, theme=theme: window.set_theme(theme))
