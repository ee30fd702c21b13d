"""One table of everything the menus, shortcuts and buttons can do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui import theme

if TYPE_CHECKING:
    from ltbias_gui.gui.window import Window


class Command(NamedTuple):
    id: str
    text: str
    run: Callable[[], object]
    keys: str = ""
    needs_profile: bool = True
    within: QWidget | None = None
    """The shortcut works only there, and the command is in that widget's context menu."""


def open_dialog(window: Window, name: str, *arguments: Any) -> None:
    """`name` is "module.function" in the dialogs package, which loads on first use."""
    module, function = name.split(".")
    window.session.finishing.emit()
    getattr(import_module(f"{__package__}.dialogs.{module}"), function)(
        window, window.session, *arguments
    )


def _table(window: Window) -> dict[str, list[Command | None]]:
    session, entries, sidebar = window.session, window.entries, window.sidebar
    table, tree = entries.table, sidebar.tree

    def dialog(name: str, *arguments: Any) -> Callable[[], None]:
        return lambda: open_dialog(window, name, *arguments)

    def finished_then(step: Callable[[], None]) -> Callable[[], None]:
        def run() -> None:
            session.finishing.emit()
            step()

        return run

    def duplicate() -> None:
        copy = replace(session.current, last_export=None)
        try:
            session.create(f"Duplicate “{copy.name}”", copy)
        except LtbiasError as error:
            session.refused.emit(str(error))

    def set_bias() -> None:
        window.inspector.bias.box.setFocus()
        window.inspector.bias.box.selectAll()

    def paste() -> None:
        open_dialog(window, "importing.show", QApplication.clipboard().text())

    return {
        "&File": [
            Command("new", "&New profile…", dialog("start.new_profile"), "Ctrl+N", False),
            Command("import", "&Import a list…", dialog("importing.pick"), "Ctrl+O", False),
            Command("paste-list", "Import from the &clipboard…", paste, "Ctrl+Shift+V", False),
            None,
            Command("export", "&Export…", dialog("export.show"), "Ctrl+E"),
            Command("again", "Export &again", dialog("export.again"), "F5"),
            None,
            Command("deleted", "&Deleted profiles…", dialog("history.deleted"), "", False),
            Command("folder", "Open the data &folder", dialog("about.data_folder"), "", False),
            None,
            Command("quit", "&Quit", window.close, "Ctrl+Q", False),
        ],
        "&Edit": [
            Command("undo", "&Undo", finished_then(session.undo_stack.undo), "Ctrl+Z", False),
            Command(
                "redo",
                "&Redo",
                finished_then(session.undo_stack.redo),
                "Ctrl+Shift+Z Ctrl+Y",
                False,
            ),
            None,
            Command("add", "&Add an entry", entries.add_line.setFocus, "Ctrl+L"),
            Command("filter", "&Filter entries", entries.filter.setFocus, "Ctrl+F"),
            None,
            Command("bias", "Set &bias", set_bias, "Ctrl+B", within=table),
            Command("toggle", "&Switch on or off", entries.toggle_selected, "Space", within=table),
            Command("copy", "&Copy", entries.copy_selected, "Ctrl+C", within=table),
            Command("paste", "&Paste…", paste, "Ctrl+V", within=table),
            Command("remove", "&Delete", entries.delete_selected, "Del Backspace", within=table),
            Command("all", "Select a&ll", table.selectAll, "Ctrl+A", within=table),
        ],
        "&Profile": [
            Command("rename", "&Rename", sidebar.rename, "F2", within=tree),
            Command("duplicate", "D&uplicate", finished_then(duplicate), "Ctrl+D", within=tree),
            Command("move", "Copy to another &model…", dialog("move.show"), within=tree),
            Command("delete", "&Delete", session.delete, "Del Backspace", within=tree),
            None,
            Command(
                "settings", "&Protected words and settings…", dialog("settings.show"), "Ctrl+,"
            ),
            Command("packs", "Add &starter packs…", dialog("start.add_packs")),
            Command("diff", "&Compare with another profile…", dialog("reports.diff")),
            Command("history", "Earlier &versions…", dialog("history.versions"), "Ctrl+Shift+H"),
            Command("search", "Search pr&ofiles", sidebar.search.setFocus, "Ctrl+P"),
        ],
        "&Tools": [
            Command("mine", "&Find clichés in my chats…", dialog("mine.show"), "Ctrl+Shift+M"),
            Command("identify", "&Identify the model…", dialog("identify.show"), "Ctrl+I"),
            Command("browse", "&Browse a vocabulary…", dialog("browser.show"), "Ctrl+T"),
            Command("audit", "&Audit against SillyTavern…", dialog("reports.audit")),
        ],
        "&View": [
            Command("problems", "&Problems", lambda: window.show_panel(0), "Ctrl+1"),
            Command("trial", "&Try on text", lambda: window.show_panel(1), "Ctrl+2"),
            Command("server", "Test on my &server", lambda: window.show_panel(2), "Ctrl+3"),
            None,
        ],
        "&Help": [
            Command("help", "&How bias works", dialog("about.primer"), "F1", False),
            Command("about", "&About ltbias", dialog("about.about"), "", False),
        ],
    }


def install(window: Window) -> dict[str, QAction]:
    session, actions, need_profile = window.session, {}, []
    for title, commands in _table(window).items():
        menu = window.menuBar().addMenu(title)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = actions[command.id] = menu.addAction(command.text)
            action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
            action.triggered.connect(lambda _=False, run=command.run: run())
            if command.within:
                action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
                command.within.addAction(action)
            if command.needs_profile:
                need_profile.append(action)
        if title == "&View":
            _add_themes(window, menu)
    actions["duplicate"].setShortcutContext(Qt.ShortcutContext.WindowShortcut)

    def follow() -> None:
        stack = session.undo_stack
        for action in need_profile:
            action.setEnabled(session.profile is not None)
        actions["undo"].setText(f"&Undo {stack.undoText()}".strip())
        actions["undo"].setEnabled(stack.canUndo())
        actions["redo"].setText(f"&Redo {stack.redoText()}".strip())
        actions["redo"].setEnabled(stack.canRedo())

    session.switched.connect(follow)
    session.undo_stack.indexChanged.connect(follow)
    follow()
    return actions


def _add_themes(window: Window, menu: QMenu) -> None:
    group = QActionGroup(menu)
    current = window.session.library.settings.get("theme", "system")
    for name in theme.Theme:
        action = menu.addAction(f"{name.capitalize()} colours")
        action.setCheckable(True)
        action.setChecked(name == current)
        action.setActionGroup(group)
        action.triggered.connect(lambda _=False, name=name: window.set_theme(name))
