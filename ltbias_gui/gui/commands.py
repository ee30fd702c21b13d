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


class Command(NamedTuple):
    name: str
    """The name of its QAction."""
    text: str
    run: Callable[[], object]
    keys: str = ""
    needs_profile: bool = True
    within: QWidget | None = None
    """The shortcut works only there, and the command is in that widget's context menu."""


def _table(window: Window) -> dict[str, list[Command | None]]:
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
            Command("new", "&New profile…", dialog(start.new_profile), "Ctrl+N", False),
            Command("import", "&Import a list…", dialog(importing.pick), "Ctrl+O", False),
            Command("paste-list", "Import from the &clipboard…", paste, "Ctrl+Shift+V", False),
            None,
            Command("link", "&Link to SillyTavern…", dialog(link.show), "", False),
            Command("export", "&Export…", dialog(export.show), "Ctrl+E"),
            Command("again", "Export &again", dialog(export.again), "F5"),
            Command("update", "&Update all exports", dialog(export.update_all), "Shift+F5"),
            Command("release", "Write a &release…", dialog(release.show)),
            None,
            Command("deleted", "&Deleted profiles…", dialog(history.deleted), "", False),
            Command("folder", "Open the data &folder", dialog(about.data_folder), "", False),
            None,
            Command("quit", "&Quit", window.tray.quit, "Ctrl+Q", False),
        ],
        "&Edit": [
            Command("undo", "&Undo", undo, "Ctrl+Z", False),
            Command("redo", "&Redo", redo, "Ctrl+Shift+Z Ctrl+Y", False),
            None,
            Command("add", "&Add an entry", entries.add_line.setFocus, "Ctrl+L"),
            Command("filter", "&Filter entries", entries.filters.line.setFocus, "Ctrl+F"),
            Command("bias", "Set &bias", window.edit_bias, "Ctrl+B"),
            None,
            Command("toggle", "&Switch on or off", entries.toggle_selected, "Space", within=table),
            Command("except", "&Not for this model", entries.except_selected, within=table),
            Command("copy", "&Copy", entries.copy_selected, "Ctrl+C", within=table),
            Command("paste", "&Paste…", paste, "Ctrl+V", within=table),
            Command("remove", "&Delete", entries.delete_selected, "Del Backspace", within=table),
            Command("all", "Select a&ll", table.selectAll, "Ctrl+A", within=table),
        ],
        "&Profile": [
            Command("rename", "&Rename", window.rename_profile, "F2", within=tree),
            Command("duplicate", "D&uplicate", duplicate, "Ctrl+D", within=tree),
            Command("move", "Use this list with another &model…", dialog(move.show), within=tree),
            Command("delete", "&Delete", session.delete, "Del Backspace", within=tree),
            None,
            Command("settings", "&Protected words and settings…", dialog(settings.show), "Ctrl+,"),
            Command("packs", "Add &starter packs…", dialog(packs.show)),
            Command("tidy", "&Tidy up the list…", dialog(tidy.show)),
            Command("diff", "&Compare with another profile…", dialog(reports.diff)),
            Command("history", "Earlier &versions…", dialog(history.versions), "Ctrl+Shift+H"),
            Command("search", "Search pr&ofiles", window.search_profiles, "Ctrl+P"),
        ],
        "&Tools": [
            Command("mine", "&Find clichés in my chats…", dialog(mine.show), "Ctrl+Shift+M"),
            Command("relay", "&Relay settings…", window.relay.set_up),
            Command("identify", "&Identify the model…", dialog(identify.show), "Ctrl+I"),
            Command("browse", "&Browse a vocabulary…", dialog(browser.show), "Ctrl+T"),
            Command("audit", "&Audit against SillyTavern…", dialog(reports.audit)),
        ],
        "&View": [
            Command("trial", "&Try on text", panel(Panel.TRIAL), "Ctrl+1"),
            Command("problems", "&Problems", panel(Panel.PROBLEMS), "Ctrl+2"),
            Command("server", "Test on my &server", panel(Panel.SERVER), "Ctrl+3"),
            Command("caught", "&Caught live", panel(Panel.CAUGHT), "Ctrl+4"),
            None,
        ],
        "&Help": [
            Command("help", "&How bias works", dialog(about.primer), "F1", False),
            Command("about", "&About ltbias", dialog(about.about), "", False),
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
