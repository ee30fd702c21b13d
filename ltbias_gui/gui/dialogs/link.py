"""The link to SillyTavern: its dialog, and the header's button."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, pick_folder
from ltbias_gui.gui.link_keeper import LinkKeeper
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import QuietButton, button, label, named, tip
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.library.delivery import linking

INTRO = (
    "Show ltbias your SillyTavern folder once, and every edit counts from the next message, even "
    "with ltbias closed. It adds a small extension there, and changes none of your settings."
)
CHOOSE_FOLDER = "The folder that SillyTavern is in"


class LinkDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Link to SillyTavern")
        self.intro = label(wrap=True)
        self.profiles = named(QListWidget(), "Profiles that SillyTavern may use")
        self.profiles.itemChanged.connect(self._choose_profiles)
        self.remove = button("Remove the link", self._remove)
        self.choose = button("Choose its folder…", self._choose_folder, primary=True)
        self._show()
        self.present(
            self.intro,
            self.profiles,
            grow=self.profiles,
            buttons=(self.remove, None, self.closer(), self.choose),
        )
        if linking.folder(session.library):
            self.job.run(self._checked, linking.refresh)

    def _show(self) -> None:
        folder = linking.folder(self.session.library)
        for widget in (self.profiles, self.remove):
            widget.setVisible(bool(folder))
        self.choose.setVisible(not folder)
        self.intro.setText(INTRO)
        self.profiles.clear()
        if folder is None:
            return
        self.intro.setText(
            f"Linked to {folder}. At each message, SillyTavern takes the ticked profile that suits "
            "the model and the character; of several, the one edited last. You can pick another "
            "there, under Extensions."
        )
        stored = self.session.listing.profiles
        carried = linking.carried(linking.links(self.session.library)[folder], stored)
        for profile in (*carried, *(each for each in stored if each not in carried)):
            uses = ", ".join((profile.model or "no model yet", *profile.characters))
            item = QListWidgetItem(f"{profile.name} ({uses})")
            item.setData(Qt.ItemDataRole.UserRole, profile.key)
            item.setCheckState(
                Qt.CheckState.Checked if profile in carried else Qt.CheckState.Unchecked
            )
            self.profiles.addItem(item)

    def _choose_folder(self) -> None:
        for path in pick_folder(self, self.session, CHOOSE_FOLDER):
            self._link(path)

    def _link(self, path: Path) -> None:
        self.job.run(self._linked, linking.link, path)

    def _choose_profiles(self) -> None:
        items = map(self.profiles.item, range(self.profiles.count()))
        ticked = (item for item in items if item.checkState() is Qt.CheckState.Checked)
        keys = [item.data(Qt.ItemDataRole.UserRole) for item in ticked]
        if not keys:
            self.job.banner.fail("Keep at least one profile, or remove the link.")
            QTimer.singleShot(0, self, self._show)
        elif folder := linking.folder(self.session.library):
            try:
                everything = len(keys) == self.profiles.count()
                linking.choose(self.session.library, folder, [] if everything else keys)
            except LtbiasError as error:
                self.job.banner.fail(str(error))
            self.session.replan()
            QTimer.singleShot(0, self, self._show)

    def _linked(self, report: linking.LinkReport) -> None:
        self._show()
        self.session.replan()
        tone = Tone.WARNING if report.warnings else Tone.OK
        self.job.banner.say(tone, " ".join((linking.RELOAD, *report.warnings)))

    def _checked(self, reports: list[linking.LinkReport]) -> None:
        for report in reports[:1]:
            if report.failure:
                again = ("Link again", lambda folder=report.folder: self._link(folder))
                self.job.banner.say(Tone.ERROR, report.failure, again)
            else:
                self.job.banner.say(Tone.WARNING, " ".join(report.warnings))

    def _remove(self) -> None:
        self.job.worker.stop()
        try:
            if folder := linking.folder(self.session.library):
                linking.unlink(self.session.library, folder)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self._show()
        self.session.replan()
        self.job.banner.say(Tone.OK, "The link is removed. Reload SillyTavern's page.")


class LinkBadge(QuietButton):
    """Tells whether SillyTavern has the open profile."""

    def __init__(self, session: Session, keeper: LinkKeeper) -> None:
        super().__init__("", lambda: show(self.window(), session))
        self._session, self._keeper = session, keeper
        self.carries_profile = False
        keeper.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        library, profile = self._session.library, self._session.profile
        used = profile and linking.used_for(library, profile, self._session.listing.profiles)
        self.carries_profile = bool(used)
        if not linking.links(library):
            text, tone, explanation = "Link to SillyTavern…", Tone.MUTED, INTRO
        elif self._keeper.failure:
            text, tone, explanation = "Link out of date", Tone.ERROR, self._keeper.failure
        elif not (profile and used):
            text, tone, explanation = "Not linked", Tone.MUTED, "The link leaves this profile out."
        elif used.key != profile.key:
            explanation = f"SillyTavern uses “{used.name}” for this model. Click to untick that."
            text, tone = "Not in use", Tone.WARNING
        else:
            text, tone, explanation = "Linked", Tone.OK, "Edits count from the next message."
        self.setText(text)
        self.setToolTip(tip(explanation))
        self.set_sign(Icon.DOT, tone)


def show(parent: QWidget, session: Session) -> None:
    LinkDialog(parent, session)
