"""The strip at the top of the window for trouble with the user's files, and for refused edits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Banner, column
from ltbias_gui.library.profiles import profiles
from ltbias_gui.store.profiles import Unreadable


class Alerts(QWidget):
    def __init__(self, session: Session, run: Callable[[str], object]) -> None:
        """`run` runs the command of that name."""
        super().__init__()
        self._session, self._run = session, run
        self._dismissed: set[str] = set()
        self._banners = [Banner() for _ in range(6)]
        self.missing, self.unreadable, self.unsaved, self.conflict = self._banners[:4]
        self.notice, self.refusal = self._banners[4:]
        self.setLayout(column(*self._banners))
        for signal in (session.save_state_changed, session.listed, session.switched):
            signal.connect(self._show_files)
        session.refused.connect(partial(self.tell, Tone.ERROR))
        session.announced.connect(self._announce)
        session.undo_stack.indexChanged.connect(lambda: self._dismiss(self.refusal))
        if problem := session.library.settings.problem():
            self._announce(problem)
        self._show_files()

    def tell(self, tone: Tone, text: str) -> None:
        """Shown until the next edit."""
        self.refusal.say(tone, text, ("Dismiss", partial(self._dismiss, self.refusal)))
        self._fit()

    def _announce(self, text: str) -> None:
        self.notice.say(Tone.INFO, text, ("Dismiss", partial(self._dismiss, self.notice)))
        self._fit()

    def _dismiss(self, banner: Banner) -> None:
        banner.clear()
        self._fit()

    def _fit(self) -> None:
        self.setVisible(any(banner.text() for banner in self._banners))

    def _show_files(self) -> None:
        explained = self._show_missing(), self._show_unreadable()
        session = self._session
        reasons = [each.reason for key, each in session.unsaved.items() if key not in explained]
        if reasons:
            self.unsaved.say(
                Tone.ERROR,
                f"Your changes are still in this window, but not saved. {reasons[0]}",
                ("Try again", session.reload),
                ("Save a copy…", partial(self._run, "save-copy")),
            )
        else:
            self.unsaved.clear()
        self._show_conflict()
        self._fit()

    def _show_missing(self) -> str:
        """Returns the key of the profile that it is about, if any."""
        session = self._session
        for key in session.missing:
            if profile := session.find(key):
                self.missing.say(
                    Tone.WARNING,
                    f"The file of “{profile.name}” was moved or deleted. If it comes back, as it "
                    "does after syncing, your changes will be saved to it.",
                    ("Bring it back", partial(session.undelete, key)),
                )
                return key
        self.missing.clear()
        return ""

    def _show_unreadable(self) -> str:
        """Returns the key of the damaged profile that it is about, if any."""
        session = self._session
        waiting = [bad for bad in session.listing.unreadable if bad.key not in self._dismissed]
        bad = min(waiting, key=lambda bad: bad.key not in session.last_seen, default=None)
        if bad is None:
            self.unreadable.clear()
        elif bad.damaged:
            self._offer_recovery(bad)
            return bad.key
        else:
            self.unreadable.say(Tone.WARNING, bad.message, ("Dismiss", partial(self._skip, bad)))
        return ""

    def _offer_recovery(self, bad: Unreadable) -> None:
        session = self._session
        backup = session.library.profiles.last_good(bad.key)
        text = f"{f'“{backup.name}”' if backup else 'A profile'} can't be read. {bad.message}"
        if bad.key in session.unsaved:
            text += " Your changes here will be saved once it is mended or restored."
        actions = [("Set it aside", partial(self._recover, bad.key, restore=False))]
        if backup:
            actions.insert(
                0, ("Restore from backup", partial(self._recover, bad.key, restore=True))
            )
        self.unreadable.say(Tone.ERROR, text, *actions)

    def _show_conflict(self) -> None:
        if first := next(iter(self._session.listing.conflicts), None):
            review = partial(self._run, "conflict")
            text = f"{profiles.describe_conflict(first)} What is only in the copy is not in use."
            self.conflict.say(Tone.WARNING, text, ("Compare and merge…", review))
        else:
            self.conflict.clear()

    def _skip(self, bad: Unreadable) -> None:
        self._dismissed.add(bad.key)
        self._show_files()

    def _recover(self, key: str, *, restore: bool) -> None:
        session = self._session
        try:
            restored, note = profiles.recover(session.library, key, restore=restore)
        except LtbiasError as error:
            self.tell(Tone.ERROR, str(error))
            return
        session.reload()
        if restored:
            session.open(key)
        self._announce(f"Restored “{restored.name}”. {note}" if restored else note)
