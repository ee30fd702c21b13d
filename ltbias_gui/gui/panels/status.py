"""The status bar: the plan's totals, the aim, and whether the last export still holds."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QSizePolicy, QStatusBar

from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import Combo, button, label, named, page, row, set_tone, tip
from ltbias_gui.gui.widgets.pickers import COLLATERAL_TIP
from ltbias_gui.library.library import destination_of
from ltbias_gui.profile import Aim
from ltbias_gui.text.wording import counted, rate_text

_AIM_TIP = (
    "How many other words the plan may hit to suppress yours.\nCareful: hardly any.\n"
    "Balanced: a few in 10,000.\nStrong: up to about 30 in 10,000.\n"
    "It allows more for a list that your own chats show to be very common."
)
_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(
        self, session: Session, export_again: Callable[[], object], settings: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session = session
        self.totals = named(label(tone="muted"), "Totals", COLLATERAL_TIP)
        self.totals.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.exported = label()
        self.again = button("Export again", export_again, "Repeat the last export (F5).")
        self.aim = Combo("Aim", [(aim.value, aim.capitalize()) for aim in Aim], _AIM_TIP)
        protect = button("Protected words…", settings, "Names and words that must never be hit.")
        self._controls = page(row(self.exported, self.again, label("Aim"), self.aim, protect))
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 4)
        self.addWidget(self.totals, 1)
        self.addPermanentWidget(self._controls)
        self.aim.activated.connect(lambda: session.set_profile("Change aim", aim=Aim(self.aim.key)))
        session.noted.connect(lambda text: self.showMessage(text, _MESSAGE_MS))
        session.edited.connect(self._follow)
        session.reviewed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        profile, overview = self._session.profile, self._session.overview
        self._controls.setVisible(profile is not None)
        self.totals.setText(self._totals() if profile else "")
        if profile is None:
            return
        self.aim.select(profile.aim.value)
        last, stale = profile.last_export, bool(overview and overview.export_is_stale)
        self.again.setVisible(stale)
        self.exported.setVisible(bool(last and overview))
        if last:
            tone = "warning" if stale else "ok"
            set_tone(self.exported, tone)
            self.exported.setText(f"Export is {'out of date' if stale else 'up to date'}")
            when = last.time[:16].replace("T", " ")
            self.exported.setToolTip(tip(f"Exported {when} to {last.path or 'the clipboard'}"))

    def _totals(self) -> str:
        overview = self._session.overview
        parts = [counted(len(self._session.entries), "entry", "entries")]
        if overview and overview.planned:
            abilities = destination_of(self._session.current).abilities
            cap = abilities.max_ids
            parts.append(f"{overview.ids:,} of {cap:,} ids" if cap else counted(overview.ids, "id"))
            if abilities.strings:
                parts.append(counted(overview.strings, "string ban"))
            blind = any(problem.code == "no-word-list" for problem in overview.problems)
            rate = overview.collateral or (None if blind else overview.collateral)
            parts.append(
                "collateral unknown"
                if rate is None
                else f"collateral {rate_text(rate)} in 10,000 words"
            )
        return "  ·  ".join(parts)
