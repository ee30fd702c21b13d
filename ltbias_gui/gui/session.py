"""The open profile: every edit, its undo, its saving and its plan go through here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.jobs import Worker
from ltbias_gui.gui.widgets.basic import literal
from ltbias_gui.library.library import NOTHING_INHERITED, Library
from ltbias_gui.library.profiles import profiles, upkeep
from ltbias_gui.plan.problem import Fix
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.store.reconcile import reconcile
from ltbias_gui.text import typed

if TYPE_CHECKING:
    from ltbias_gui.library.lists.evidence import Evidence
    from ltbias_gui.library.status.views import Overview
    from ltbias_gui.library.workspace import Workspace

_UNDO_LIMIT = 500
_PAINT_MS = 5
"""A pause in which a change is drawn, and keys are handled, before the next slow step."""
_SETTLE_MS = 100
"""Editors and sync tools replace a file in several steps."""

Change = Callable[[Profile], Profile]


class Unsaved(NamedTuple):
    stored: Profile
    edited: Profile
    reason: str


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
    """Only the user opens another profile. If the open one's file goes away, it stays open, and
    its edits wait in `unsaved` until they can be written."""

    listed = Signal()
    """`listing` is new: a profile was stored, by this window or from outside."""
    switched = Signal()
    edited = Signal()
    """The open profile changed, or another was opened."""
    reviewed = Signal()
    """`overview` is new."""
    counted = Signal()
    """`evidence` is new."""
    finishing = Signal()
    """Whatever is being typed must be committed now."""
    save_state_changed = Signal()
    closed = Signal()
    refused = Signal(str)
    noted = Signal(str)
    announced = Signal(str)
    """Something about the user's files, which must stay in view until it is read."""
    requested = Signal(object)
    """A fix asks for one of `problem.Action`."""

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.library = library
        self.undo_stack = QUndoStack(self, undoLimit=_UNDO_LIMIT)
        self.worker = Worker(library.home, self)
        self.listing = library.profiles.listing()
        self.profile: Profile | None = None
        self.inherited = NOTHING_INHERITED
        self.overview: Overview | None = None
        self.evidence: Evidence | None = None
        self.plan_error = ""
        self.unsaved: dict[str, Unsaved] = {}
        self.last_seen: dict[str, Profile] = {}
        """By key: each profile that has been open, as it was last stored."""
        self._overview_job: Callable[[Workspace, Profile], Overview] | None = None
        self._planned_as = ""
        self._vocabulary: str | None = None
        self._replan = QTimer(self, singleShot=True, interval=_PAINT_MS)
        self._replan.timeout.connect(self._plan)
        self._reread = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._reread.timeout.connect(self._look_again)
        self._watcher = QFileSystemWatcher(self)
        self._watcher.directoryChanged.connect(lambda: self._reread.start())
        self._watcher.fileChanged.connect(lambda: self._reread.start())
        self._watch()
        library.announce = self.announced.emit

    @property
    def current(self) -> Profile:
        assert self.profile, "only called while a profile is open"
        return self.profile

    @property
    def planned(self) -> Profile:
        """The open profile with the destination that it is planned for; see `plan_as`."""
        return replace(self.current, destination=self._planned_as or self.current.destination)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.profile.entries + self.inherited.entries if self.profile else ()

    @property
    def linked(self) -> list[Profile]:
        """The other profiles that share the open one's list."""
        return self.listing.linked_with(self.profile) if self.profile else []

    @property
    def missing(self) -> list[str]:
        """The keys of profiles whose file is gone, while they are open or have unsaved edits."""
        keys = [self.profile.key, *self.unsaved] if self.profile else [*self.unsaved]
        return [key for key in keys if not os.path.lexists(self.library.profiles.path(key))]

    @property
    def planning(self) -> bool:
        return self._overview_job is not None

    @property
    def settled(self) -> bool:
        return not self._replan.isActive() and not self.worker.busy

    def find(self, key: str) -> Profile | None:
        """A profile as this window knows it, even if its file is away."""
        if key in self.unsaved:
            return self.unsaved[key].edited
        copies = (each.copy for each in self.listing.conflicts if each.copy.key == key)
        return self.listing.find(key) or next(copies, None) or self.last_seen.get(key)

    def open(self, key: str) -> None:
        """Open that profile, or else the first there is."""
        if self.profile and self.profile.key == key:
            return
        self.finishing.emit()
        self._show(self.find(key) or next(iter(self.listing.profiles), None))

    def edit(self, text: str, change: Change, key: str | None = None) -> bool:
        """Make one undoable edit. A refusal is shown, and changes nothing.

        `key` is the profile that the edit was begun on, if another may be open by now.
        """
        try:
            before = self._editable(key)
            after = change(before)
        except LtbiasError as error:
            self.refused.emit(str(error))
            return False
        if after != before:
            self._carry(before, after)
            self.undo_stack.push(
                _Step(text, partial(self._redo, before, after), partial(self._redo, after, before))
            )
        return True

    def fix(self, fix: Fix, key: str | None = None) -> bool:
        if fix.action:
            self.requested.emit(fix.action)
            return True

        def apply(profile: Profile) -> Profile:
            return fix.apply(profile, self.library.inheritance(profile).entries)

        return self.edit(fix.label, apply, key)

    def set_fields(self, text: str, entries: Iterable[Entry], /, **fields: Any) -> bool:
        entries = list(entries)
        try:
            for entry in entries if "mode" in fields else ():
                typed.checked(replace(entry, **fields))
        except LtbiasError as error:
            self.refused.emit(str(error))
            return False
        return self.fix(Fix(text, changes={entry.key: fields for entry in entries}))

    def set_profile(self, text: str, /, **fields: Any) -> bool:
        return self.fix(Fix(text, settings=fields))

    def create(self, text: str, profile: Profile, linked_to: Profile | None = None) -> None:
        """Raises if it can't be stored, so that the caller can keep what the user typed."""
        key = profiles.create(self.library, profile, linked_to).key
        self._refresh()
        self.open(key)
        self._push_existence(text, key, exists=True)

    def delete(self) -> None:
        self.finishing.emit()
        key, name = self.current.key, self.current.name
        if self._delete(key):
            self._push_existence(f"Delete “{name}”", key, exists=False)
            self.noted.emit(f"Deleted “{name}”. Undo brings it back, as does Earlier versions.")

    def undelete(self, key: str) -> None:
        """Bring back a profile that was deleted, or whose file is gone."""
        if self._undelete(key):
            self._push_existence("Restore profile", key, exists=True)

    def remember(self, **settings: Any) -> None:
        """Conveniences, such as the last folder. Failing to keep them is not worth a message."""
        with suppress(LtbiasError):
            self.library.settings.set(**settings)

    def reload(self) -> None:
        """Take in what others have stored, and write the edits that have been waiting."""
        for stored, edited, _ in list(self.unsaved.values()):
            self._save(stored, edited)
        self._refresh()
        if self.profile is None and self.listing.profiles:
            self.open("")

    def warm_up(self) -> None:
        """Let the worker start while the window is still loading."""
        if self.profile:
            self._vocabulary = self.library.target(self.profile).vocabulary
            self.worker.start()

    def start_planning(self) -> None:
        # A seam: the list takes input before the planner has loaded.
        from ltbias_gui.library.status import preview  # noqa: PLC0415

        self._overview_job = preview.overview
        self._changed()

    def plan_as(self, destination: str) -> None:
        """Plan for this destination, such as the relay, without storing it. "" goes back."""
        self._planned_as = destination
        self._changed()

    def replan(self) -> None:
        """For when something outside the profile has changed its plan."""
        self._vocabulary = None
        self._changed()

    def close(self) -> None:
        self._replan.stop()
        self._reread.stop()
        self.closed.emit()
        for source in (self._watcher, self.undo_stack, self):
            source.blockSignals(True)
        self.worker.stop()
        upkeep.clean(self.library)

    def _look_again(self) -> None:
        """A save that fails stirs the folder too, and must not be tried again and again."""
        if self.library.profiles.listing() is self.listing:
            self._watch()
        else:
            self.reload()

    def _editable(self, key: str | None) -> Profile:
        if profile := self.find(key or self.current.key):
            return profile
        raise LtbiasError("The profile that this was meant for has been deleted.")

    def _show(self, profile: Profile | None) -> None:
        self.profile, self.overview, self.evidence = profile, None, None
        self._follow()
        self.switched.emit()
        self.counted.emit()
        self.reviewed.emit()
        self._changed()

    def _redo(self, before: Profile, after: Profile) -> None:
        self.last_seen.setdefault(before.key, before)
        self.open(before.key)
        self._carry(before, after)

    def _carry(self, before: Profile, after: Profile) -> None:
        shown = self.find(before.key) or before
        stored = self.unsaved[before.key].stored if before.key in self.unsaved else shown
        self._save(stored, reconcile(before, after, shown))
        self._refresh()

    def _save(self, stored: Profile, edited: Profile) -> None:
        try:
            self.last_seen[edited.key] = profiles.save(self.library, stored, edited)
        except LtbiasError as error:
            self.unsaved[edited.key] = Unsaved(stored, edited, str(error))
        else:
            self.unsaved.pop(edited.key, None)
        self.save_state_changed.emit()

    def _push_existence(self, text: str, key: str, *, exists: bool) -> None:
        add, remove = partial(self._undelete, key), partial(self._delete, key)
        self.undo_stack.push(_Step(text, add, remove) if exists else _Step(text, remove, add))

    def _delete(self, key: str) -> bool:
        try:
            consequence = profiles.delete(self.library, self._stored_whole(key))
        except LtbiasError as error:
            self.refused.emit(str(error))
            return False
        self._refresh()
        self.last_seen.pop(key, None)
        if self.profile and self.profile.key == key:
            self._show(next(iter(self.listing.profiles), None))
        if consequence:
            self.announced.emit(consequence)
        return True

    def _stored_whole(self, key: str) -> Profile:
        """The profile in its file, with the edits that were waiting. Undo needs all of it there."""
        profile = self.library.profiles.bring_back(key)
        if key in self.unsaved:
            stored, edited, _ = self.unsaved[key]
            profile = profiles.save(self.library, stored, edited)
            del self.unsaved[key]
            self.save_state_changed.emit()
        return profile

    def _undelete(self, key: str) -> bool:
        try:
            self.library.profiles.bring_back(key)
        except LtbiasError as error:
            self.refused.emit(str(error))
            return False
        self.reload()
        self.open(key)
        return True

    def _refresh(self) -> None:
        shown = self.profile, self.inherited
        old, self.listing = self.listing, self.library.profiles.listing()
        self.profile = self.profile and (self.find(self.profile.key) or self.profile)
        self._follow()
        if (self.profile, self.inherited) != shown:
            self._changed()
        if self.listing != old:
            self.listed.emit()

    def _follow(self) -> None:
        self.inherited = NOTHING_INHERITED
        if self.profile:
            self.inherited = self.library.inheritance(self.profile)
            if stored := self.listing.find(self.profile.key):
                self.last_seen[stored.key] = stored
        self._watch()

    def _watch(self) -> None:
        """The files too, since a folder gives no notice of a file that is edited in place."""
        folder = self.library.profiles.folder
        paths = {
            str(path) for path in (folder.parent, folder, *folder.glob("*.json")) if path.exists()
        }
        if fresh := paths - {*self._watcher.files(), *self._watcher.directories()}:
            self._watcher.addPaths(sorted(fresh))

    def _changed(self) -> None:
        self.edited.emit()
        if self._overview_job:
            self.worker.forget(self._overview_job)
            self._replan.start()

    def _plan(self) -> None:
        if self.profile is None or self._overview_job is None:
            return
        vocabulary = self.library.target(self.profile).vocabulary
        if vocabulary != self._vocabulary:
            self._vocabulary, self.overview, self.plan_error = vocabulary, None, ""
            self.worker.reset()  # gives all of the old vocabulary's memory back
            self.reviewed.emit()
        self.worker.run(self._review, self._review_failed, self._overview_job, self.planned)

    def _review(self, overview: Overview | None, error: str = "") -> None:
        self.overview, self.plan_error = overview, error
        self.reviewed.emit()

    def _review_failed(self, error: str) -> None:
        self._review(None, error)
