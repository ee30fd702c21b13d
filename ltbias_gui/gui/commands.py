"""One table of everything that the menus and shortcuts can do."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs import (
    about,
    browser,
    export,
    history,
    identify,
    importing,
    link,
    mine,
    move,
    packs,
    release,
    reports,
    settings,
    start,
    tidy,
)
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Theme
from ltbias_gui.gui.window import Panel, Window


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
    session, entries, sidebar = window.session, window.entries, window.sidebar
    table, tree = entries.table, sidebar.tree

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

    def paste() -> None:
        window.open_dialog(importing.show, QApplication.clipboard().text())

    def panel(which: Panel) -> Callable[[], None]:
        return partial(window.show_panel, which)

    return {
        "&File": [
            MenuCommand("new", "&New profile…", dialog(start.new_profile), "Ctrl+N", False),
            MenuCommand("import", "&Import a list…", dialog(importing.pick), "Ctrl+O", False),
            MenuCommand("paste-list", "Import from the &clipboard…", paste, "Ctrl+Shift+V", False),
            None,
            MenuCommand("link", "&Link to SillyTavern…", dialog(link.show), "", False),
            MenuCommand("export", "&Export…", dialog(export.show), "Ctrl+E"),
            MenuCommand("again", "Export &again", dialog(export.again), "F5"),
            MenuCommand("update", "&Update all exports", dialog(export.update_all), "Shift+F5"),
            MenuCommand("release", "Write a &release…", dialog(release.show)),
            None,
            MenuCommand("deleted", "&Deleted profiles…", dialog(history.deleted), "", False),
            MenuCommand("folder", "Open the data &folder", dialog(about.data_folder), "", False),
            None,
            MenuCommand("quit", "&Quit", window.tray.quit, "Ctrl+Q", False),
        ],
        "&Edit": [
            MenuCommand("undo", "&Undo", undo, "Ctrl+Z", False),
            MenuCommand("redo", "&Redo", redo, "Ctrl+Shift+Z Ctrl+Y", False),
            None,
            MenuCommand("add", "&Add an entry", entries.add_line.setFocus, "Ctrl+L"),
            MenuCommand("filter", "&Filter entries", entries.filters.line.setFocus, "Ctrl+F"),
            MenuCommand("bias", "Set &bias", window.edit_bias, "Ctrl+B"),
            None,
            MenuCommand(
                "toggle", "&Switch on or off", entries.toggle_selected, "Space", within=table
            ),
            MenuCommand("except", "&Not for this model", entries.except_selected, within=table),
            MenuCommand("copy", "&Copy", entries.copy_selected, "Ctrl+C", within=table),
            MenuCommand("paste", "&Paste…", paste, "Ctrl+V", within=table),
            MenuCommand(
                "remove", "&Delete", entries.delete_selected, "Del Backspace", within=table
            ),
            MenuCommand("all", "Select a&ll", table.selectAll, "Ctrl+A", within=table),
        ],
        "&Profile": [
            MenuCommand("rename", "&Rename", window.rename_profile, "F2", within=tree),
            MenuCommand("duplicate", "D&uplicate", duplicate, "Ctrl+D", within=tree),
            MenuCommand(
                "move", "Use this list with another &model…", dialog(move.show), within=tree
            ),
            MenuCommand("delete", "&Delete", session.delete, "Del Backspace", within=tree),
            None,
            MenuCommand(
                "settings", "&Protected words and settings…", dialog(settings.show), "Ctrl+,"
            ),
            MenuCommand("packs", "Add &starter packs…", dialog(packs.show)),
            MenuCommand("tidy", "&Tidy up the list…", dialog(tidy.show)),
            MenuCommand("diff", "&Compare with another profile…", dialog(reports.diff)),
            MenuCommand("history", "Earlier &versions…", dialog(history.versions), "Ctrl+Shift+H"),
            MenuCommand("search", "Search pr&ofiles", window.search_profiles, "Ctrl+P"),
        ],
        "&Tools": [
            MenuCommand("mine", "&Find clichés in my chats…", dialog(mine.show), "Ctrl+Shift+M"),
            MenuCommand("relay", "&Relay settings…", window.relay.set_up),
            MenuCommand("identify", "&Identify the model…", dialog(identify.show), "Ctrl+I"),
            MenuCommand("browse", "&Browse a vocabulary…", dialog(browser.show), "Ctrl+T"),
            MenuCommand("audit", "&Audit against SillyTavern…", dialog(reports.audit)),
        ],
        "&View": [
            MenuCommand("trial", "&Try on text", panel(Panel.TRIAL), "Ctrl+1"),
            MenuCommand("problems", "&Problems", panel(Panel.PROBLEMS), "Ctrl+2"),
            MenuCommand("server", "Test on my &server", panel(Panel.SERVER), "Ctrl+3"),
            MenuCommand("caught", "&Caught live", panel(Panel.CAUGHT), "Ctrl+4"),
            None,
        ],
        "&Help": [
            MenuCommand("help", "&How bias works", dialog(about.primer), "F1", False),
            MenuCommand("about", "&About ltbias", dialog(about.about), "", False),
        ],
    }


def install(window: Window) -> None:
    session, actions, need_profile = window.session, window.commands, []
    menus = {}
    for title, commands in _table(window).items():
        menu = menus[title] = window.menuBar().addMenu(title)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = actions[command.name] = menu.addAction(command.text)
            action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
            action.triggered.connect(lambda _=False, run=command.run: run())
            if command.within:
                action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
                command.within.addAction(action)
            if command.needs_profile:
                need_profile.append(action)
    _add_themes(window, menus["&View"])
    actions["duplicate"].setShortcutContext(Qt.ShortcutContext.WindowShortcut)

    def follow() -> None:
        stack = session.undo_stack
        for action in need_profile:
            action.setEnabled(session.profile is not None)
        actions["except"].setVisible(bool(session.linked))
        actions["undo"].setText(f"&Undo {stack.undoText()}".strip())
        actions["undo"].setEnabled(stack.canUndo())
        actions["redo"].setText(f"&Redo {stack.redoText()}".strip())
        actions["redo"].setEnabled(stack.canRedo())

    session.switched.connect(follow)
    session.listed.connect(follow)
    session.undo_stack.indexChanged.connect(follow)
    follow()


def _add_themes(window: Window, menu: QMenu) -> None:
    group = QActionGroup(menu)
    for theme in Theme:
        action = menu.addAction(f"{theme.capitalize()} colours")
        action.setCheckable(True)
        action.setChecked(theme is window.theme)
        action.setActionGroup(group)
        action.triggered.connect(lambda _=False, theme=theme: window.set_theme(theme))
