"""The open profile: every edit, its undo, its saving and its plan go through here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.widgets.basic import literal
from ltbias_gui.library import preview
from ltbias_gui.library.library import Inheritance, Library
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.store.reconcile import reconcile

_NOTHING_INHERITED = Inheritance((), {}, (), ())
_UNDO_LIMIT = 500
PAINT_MS = 5
"""A pause in which a change is drawn, and keys are handled, before the next slow step."""
_FIRST_PAINT_MS = 30
"""A new worker waits this long, so that it doesn't compete with the window that is opening."""


class _Step(QUndoCommand):
    """A step that has been done already when it is pushed."""

    def __init__(self, text: str, redo: Callable[[], object], undo: Callable[[], object]) -> None:
        super().__init__(literal(text))
        self._redo, self._undo = redo, undo
        self._pushed = False

    def redo(self) -> None:
        if self._pushed:
            self._redo()
        self._pushed = True

    def undo(self) -> None:
        self._undo()


class Session(QObject):
    listed = Signal()
    """The list of profiles changed."""
    switched = Signal()
    edited = Signal()
    """The open profile changed, or another was opened."""
    reviewed = Signal()
    """`overview` is new."""
    finishing = Signal()
    """Whatever is being typed must be committed now."""
    save_state_changed = Signal()
    refused = Signal(str)
    noted = Signal(str)
    requested = Signal(str)
    """A fix asks for one of `problem.Action`."""

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.library = library
        self.undo_stack = QUndoStack(self, undoLimit=_UNDO_LIMIT)
        self.worker = Worker(library.home, self)
        self.listing = library.profiles.listing()
        self.profile: Profile | None = None
        self.inherited = _NOTHING_INHERITED
        self.overview: preview.Overview | None = None
        self.plan_error = ""
        self.save_error = ""
        self.unsaved: dict[str, tuple[Profile, Profile]] = {}
        """By key: each profile that couldn't be written, as stored and as edited."""
        self._vocabulary: str | None = None
        self._replan = QTimer(self, singleShot=True, interval=0)
        self._replan.timeout.connect(self._plan)
        self._reread = QTimer(self, singleShot=True, interval=100)
        self._reread.timeout.connect(self.reload)
        self._watcher = QFileSystemWatcher(self)
        self._watcher.directoryChanged.connect(lambda: self._reread.start())
        self._watch()

    @property
    def current(self) -> Profile:
        assert self.profile, "only called while a profile is open"
        return self.profile

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.profile.entries + self.inherited.entries if self.profile else ()

    @property
    def settled(self) -> bool:
        return not self._replan.isActive() and not self.worker.busy

    def open(self, key: str) -> None:
        """Open that profile, or else the first there is."""
        if self.profile and self.profile.key == key and self._find(key):
            return
        self.finishing.emit()
        self.profile = self._find(key) or next(iter(self.listing.profiles), None)
        self.overview = None
        self._inherit()
        self.switched.emit()
        self.reviewed.emit()
        self._changed()

    def edit(self, text: str, change: Callable[[Profile], Profile]) -> bool:
        """Make one undoable edit. A refusal is shown, and changes nothing."""
        before = self.current
        try:
            after = change(before)
        except LtbiasError as error:
            self.refused.emit(str(error))
            return False
        if after != before:
            self._carry(before, after)
            self.undo_stack.push(
                _Step(text, lambda: self._carry(before, after), lambda: self._carry(after, before))
            )
        return True

    def fix(self, fix: Fix) -> bool:
        if fix.action:
            self.requested.emit(fix.action.value)
            return True
        return self.edit(fix.label, lambda profile: fix.apply(profile, self.inherited.entries))

    def set_fields(self, text: str, entries: Iterable[Entry], /, **fields: Any) -> bool:
        return self.fix(Fix(text, changes={entry.key: fields for entry in entries}))

    def set_profile(self, text: str, /, **fields: Any) -> bool:
        return self.fix(Fix(text, settings=fields))

    def record(self, change: Callable[[Profile], Profile]) -> None:
        """Store something that is no step to undo, such as the last export."""
        self._carry(self.current, change(self.current))

    def create(self, text: str, profile: Profile) -> None:
        """Raises if it can't be stored, so that the caller can keep what the user typed."""
        key = self.library.profiles.create(profile).key
        self._relist(key)
        self.undo_stack.push(_Step(text, lambda: self._undelete(key), lambda: self._delete(key)))

    def delete(self) -> None:
        self.finishing.emit()
        key, name = self.current.key, self.current.name
        if self._delete(key):
            step = _Step(f"Delete “{name}”", lambda: self._delete(key), lambda: self._undelete(key))
            self.undo_stack.push(step)
            self.noted.emit(f"Deleted “{name}”. Undo brings it back, as does Deleted profiles.")

    def undelete(self, key: str) -> None:
        if self._undelete(key):
            step = _Step("Restore profile", lambda: self._undelete(key), lambda: self._delete(key))
            self.undo_stack.push(step)

    def remember(self, **settings: Any) -> None:
        """Conveniences, such as the last folder. Failing to keep them is not worth a message."""
        with suppress(LtbiasError):
            self.library.settings.set(**settings)

    def retry_saving(self) -> None:
        for stored, edited in list(self.unsaved.values()):
            self._save(stored, edited)
        self.reload()

    def reload(self) -> None:
        """Take in what another window or the command line has stored."""
        self._relist(self.profile.key if self.profile else "")
        if self.profile:
            shown = self.profile, self.inherited
            self.profile = self._find(self.profile.key) or self.profile
            self._inherit()
            if (self.profile, self.inherited) != shown:
                self._changed()

    def replan(self) -> None:
        """For when something outside the profile has changed its plan."""
        self._vocabulary = None
        self._changed()

    def close(self) -> None:
        self._replan.stop()
        self._reread.stop()
        for source in (self._watcher, self.undo_stack, self):
            source.blockSignals(True)
        self.worker.stop()

    def _find(self, key: str) -> Profile | None:
        if key in self.unsaved:
            return self.unsaved[key][1]
        return next((profile for profile in self.listing.profiles if profile.key == key), None)

    def _carry(self, before: Profile, after: Profile) -> None:
        self.open(after.key)
        if self.profile is None or self.profile.key != after.key:  # deleted from elsewhere
            self.profile = before
        stored = self.unsaved[after.key][0] if after.key in self.unsaved else self.profile
        self.profile = self._save(stored, reconcile(before, after, self.profile))
        self._relist(after.key)
        self._inherit()
        self._changed()

    def _save(self, stored: Profile, edited: Profile) -> Profile:
        try:
            saved = self.library.profiles.save(stored, edited)
        except LtbiasError as error:
            self.unsaved[edited.key] = stored, edited
            self.save_error, saved = str(error), edited
        else:
            self.unsaved.pop(edited.key, None)
        self.save_state_changed.emit()
        return saved

    def _delete(self, key: str) -> bool:
        return self._shelve(self.library.profiles.delete, key)

    def _undelete(self, key: str) -> bool:
        return self._shelve(self.library.profiles.undelete, key)

    def _shelve(self, move: Callable[[str], object], key: str) -> bool:
        try:
            if key in self.unsaved:
                self.library.profiles.save(*self.unsaved[key])
                del self.unsaved[key]
                self.save_state_changed.emit()
            move(key)
        except LtbiasError as error:
            self.refused.emit(str(error))
            return False
        self._relist(key)
        return True

    def _relist(self, key: str) -> None:
        old, self.listing = self.listing, self.library.profiles.listing()
        self._watch()
        if old.outline != self.listing.outline:
            self.listed.emit()
        if self.profile or self.listing.profiles:
            self.open(key)

    def _watch(self) -> None:
        folder = self.library.profiles.folder
        if not self._watcher.directories() and folder.is_dir():
            self._watcher.addPath(str(folder))

    def _inherit(self) -> None:
        profile = self.profile
        self.inherited = self.library.inheritance(profile) if profile else _NOTHING_INHERITED

    def _changed(self) -> None:
        self.edited.emit()
        self.worker.forget(preview.overview)
        self._replan.start(PAINT_MS if self._vocabulary else _FIRST_PAINT_MS)

    def _plan(self) -> None:
        if self.profile is None:
            return
        vocabulary = self.library.target(self.profile).vocabulary
        if vocabulary != self._vocabulary:
            self._vocabulary, self.overview, self.plan_error = vocabulary, None, ""
            self.worker.reset()  # gives all of the old vocabulary's memory back
            self.reviewed.emit()
        self.worker.run(self._review, self._review_failed, preview.overview, self.profile)

    def _review(self, overview: preview.Overview | None, error: str = "") -> None:
        self.overview, self.plan_error = overview, error
        self.reviewed.emit()

    def _review_failed(self, error: str) -> None:
        self._review(None, error)
