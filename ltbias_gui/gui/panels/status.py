"""The status bar: what goes out, the languages, the aim, and whether the last export holds."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Combo, QuietButton, label, named, page, row, set_tone, tip
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.library.delivery import exporting
from ltbias_gui.library.library import destination_of
from ltbias_gui.profile import Aim
from ltbias_gui.text.languages import LANGUAGES
from ltbias_gui.text.wording import counted, listed

_AIM_TIP = (
    "How many other words the plan may hit to suppress yours.\nCareful: hardly any.\n"
    "Balanced: a few in 10,000.\nStrong: up to about 30 in 10,000."
)
_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(
        self, session: Session, export_again: Callable[[], object], settings: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session = session
        self.totals = named(label(tone=Tone.MUTED, wrap=True), "Totals")
        """For a while after an action, it says what was done instead."""
        self.exported = QuietButton("", export_again)
        self.aim = Combo("Aim", [(aim.value, f"Aim: {aim}") for aim in Aim], _AIM_TIP)
        self.aim.setMinimumContentsLength(12)
        protect = QuietButton("Protected words…", settings)
        protect.setToolTip(tip("Names and words that must never be hit, and other settings."))
        self._controls = page(row(self.exported, protect, self.aim))
        self._noting = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 4)
        self.addPermanentWidget(self.totals, 1)
        self.addPermanentWidget(self._controls)
        self.aim.activated.connect(lambda: session.set_profile("Change aim", aim=Aim(self.aim.key)))
        self._noting.timeout.connect(self._follow)
        session.noted.connect(self._note)
        session.edited.connect(self._follow)
        session.reviewed.connect(self._follow)
        self._follow()

    def _note(self, text: str) -> None:
        self._noting.start()
        self.totals.setText(text)
        set_tone(self.totals, Tone.INFO)

    def _follow(self) -> None:
        profile, overview = self._session.profile, self._session.overview
        self._controls.setVisible(profile is not None)
        if not self._noting.isActive():
            self.totals.setText(self._totals())
            set_tone(self.totals, Tone.MUTED)
        if profile is None:
            return
        self.aim.select(profile.aim.value)
        last = profile.last_export if overview and exporting.can_repeat(profile) else None
        self.exported.setVisible(bool(last and overview))
        if last and overview:
            stale = overview.export_is_stale
            self.exported.setText(f"Export is {'out of date' if stale else 'up to date'}")
            self.exported.set_sign(*(Icon.REFRESH, Tone.WARNING) if stale else (Icon.OK, Tone.OK))
            when, where = last.time[:16].replace("T", " "), last.path or "the clipboard"
            self.exported.setToolTip(tip(f"Exported {when} to {where}. Click to repeat it (F5)."))

    def _totals(self) -> str:
        overview = self._session.overview
        if not (overview and self._session.entries):
            return ""
        parts = [listed([LANGUAGES.get(code, "another language") for code in overview.languages])]
        if overview.ids:
            cap = destination_of(self._session.current).abilities.max_ids
            ids = counted(cap or overview.ids, "token id")
            parts.append(f"{overview.ids:,} of {ids}" if cap else ids)
        if overview.strings:
            parts.append(counted(overview.strings, "string ban"))
        return "  ·  ".join(filter(None, parts))
