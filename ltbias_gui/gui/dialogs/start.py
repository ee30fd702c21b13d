"""Making a profile: the first-start page, and New profile."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QLocale, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QPushButton, QScrollArea, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, suggested_destination
from ltbias_gui.gui.dialogs import link
from ltbias_gui.gui.dialogs.base import Dialog, pick_folder
from ltbias_gui.gui.dialogs.packs import PackChoice
from ltbias_gui.gui.dialogs.tokenizer_fix import TokenizerFix
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Box,
    Disclosure,
    Line,
    QuietButton,
    button,
    column,
    label,
    page,
    row,
)
from ltbias_gui.gui.widgets.destination_picker import DestinationPicker
from ltbias_gui.gui.widgets.job_bar import JobBar
from ltbias_gui.library.delivery import linking
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.link.folder import TavernSetup
from ltbias_gui.mining.packs import packs
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import counted
from ltbias_gui.vocab import Identity

_CHINESE_PACK = "chinese-cliches"
_ANY_SERVER = DESTINATIONS["sillytavern-text"]
"""A guess at the server that went unnoticed would promise string bans that it may not have."""
_EXPORT_NEXT = "Your profile is ready. To use it in your chats, press Export."
_NO_BIAS_THERE = "SillyTavern sends no bias to your source, so the link will ask in the prompt."
_NOT_SERVED = "It will work once SillyTavern's API is Text Completion or Chat Completion."
_PACKS_NAMED = 3
_PAGE_CHARACTERS = 92


class ProfileForm(QWidget):
    described = Signal()
    """What is known of the model has changed."""

    def __init__(self, session: Session, job: JobBar, *, recommend: bool) -> None:
        super().__init__()
        self._session, self._job = session, job
        self._found: Identity | None = None
        self._setup: TavernSetup | None = None
        self._usual = destination_of(session.profile) if session.profile else _ANY_SERVER
        self._is_destination_known = False
        self.model = pickers.ModelLine()
        self.identity = Banner()
        self.fix = TokenizerFix(session, job)
        self.destination = DestinationPicker()
        self.name = Line("Profile name", "My clichés")
        self.packs = PackChoice(recommend=recommend)
        self.pack_section = Disclosure("", self.packs)
        self.fields = QFormLayout()
        self.fields.addRow("&Model", self.model)
        self.fields.addRow("&Used in", self.destination)
        self.setLayout(column(self.fields, self.identity, self.fix, self.pack_section))
        self.model.textChanged.connect(lambda: self._describe())
        self.fix.found.connect(self._describe)
        self.destination.chosen.connect(self._keep_destination)
        self.packs.list.itemChanged.connect(self._count_packs)
        self._count_packs()
        self._describe()

    @property
    def first_step(self) -> QPushButton | None:
        """The button that gets what the profile still lacks."""
        banner = self.identity if self.fix.isHidden() else self.fix.banner
        return next(iter(banner.buttons), None)

    def suggest_packs(self, language: str) -> None:
        is_chinese = language == "zh"
        for pack in packs():
            if pack.recommended:
                self.packs.tick(pack.id, not is_chinese)
        self.packs.tick(_CHINESE_PACK, is_chinese)

    def fill_in(self, setup: TavernSetup) -> None:
        self._setup = setup
        if destination := linking.destination_for(setup):
            self.destination.select(destination.id)
            self._keep_destination()
        if setup.language:
            self.suggest_packs(setup.language)
        self.packs.persona.setText(setup.persona)
        self.model.setText(setup.model or self.model.text())
        self._describe()

    def create_profile(self) -> bool:
        name = self.name.text().strip() or self.name.placeholderText()
        try:
            profile = Profile(name, destination=self.destination.key)
            profile = self.packs.apply(for_model(profile, self.model.text(), self._found))
            if self._setup:
                profile = linking.sparing_cast(profile, self._setup)
            self._session.create(f"New profile “{name}”", profile)
        except LtbiasError as error:
            self._job.banner.fail(str(error))
            return False
        return True

    def _keep_destination(self) -> None:
        self._is_destination_known = True

    def _count_packs(self) -> None:
        titles = [pack.title for pack in packs() if pack.id in self.packs.ticked]
        chosen = ", ".join(titles) if len(titles) <= _PACKS_NAMED else counted(len(titles), "pack")
        self.pack_section.set_title(f"Start with: {chosen}" if titles else "Starter packs")

    def _describe(self, found: Identity | None = None) -> None:
        library, name = self._session.library, self.model.text().strip()
        self._found = found
        self.fix.show_for(name, found.vocabulary if found else None)
        if not self._is_destination_known:
            self.destination.select(suggested_destination(name, self._usual).id)
        if name and self.fix.isHidden():
            self.identity.say(*pickers.describe(library, found or library.identify(name)))
        elif not name and self._setup and self._setup.address:
            text = "The folder doesn't say which model you use. Type its name, or ask the server."
            self.identity.say(Tone.INFO, text, ("Ask my server", self._ask_server))
        else:
            self.identity.clear()
        self.described.emit()

    def _ask_server(self) -> None:
        def answered(found: Identity) -> None:
            self.model.setText(found.name)
            self.fix.prove(found)

        assert self._setup
        self._job.run(answered, models.from_server, self._setup.address)


class Welcome(QScrollArea):
    def __init__(self, session: Session, import_list: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.job = JobBar(session.library.home)
        self.form = ProfileForm(session, self.job, recommend=True)
        self.link = button("Link to SillyTavern…", self._choose_folder, primary=True)
        self.start = button("Create my profile", self._create, primary=True)
        self.offer = Box(
            column(
                label("Do you play in SillyTavern?", Tone.HEADING),
                label(link.INTRO, Tone.MUTED, wrap=True),
                row(None, self.link),
                margin=14,
            )
        )
        self.linked = Banner()
        self.question = label("Or say what you play with", Tone.HEADING)
        intro = "Your model drops its pet phrases, and keeps every innocent word."
        layout = column(
            label("Welcome to ltbias", Tone.TITLE),
            label(intro, Tone.MUTED, wrap=True),
            self.offer,
            self.linked,
            self.question,
            self.form,
            self.job,
            row(QuietButton("I have a list to import…", import_list), None, self.start),
            margin=14,
        )
        layout.setSpacing(14)
        content = page(layout)
        content.setMaximumWidth(self.fontMetrics().averageCharWidth() * _PAGE_CHARACTERS)
        centred = row(None, content, None)
        centred.setStretchFactor(content, 100)
        self.setWidget(page(column(None, centred, None)))
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Welcome")
        self.setFocusProxy(self.form.model)
        self.form.model.returnPressed.connect(self._create)
        self.form.described.connect(self._lead)
        if QLocale().language() is QLocale.Language.Chinese:
            self.form.suggest_packs("zh")
        self._lead()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.job.worker.stop()
        super().hideEvent(event)

    def _lead(self) -> None:
        """One main button at a time: the link, then what the model lacks, then Create."""
        has_begun = self.offer.isHidden() or self.form.model.text()
        main = (self.form.first_step or self.start) if has_begun else self.link
        for each in (self.link, self.start, main):
            each.setProperty("primary", each is main)
            each.style().polish(each)

    def _choose_folder(self) -> None:
        for path in pick_folder(self, self._session, link.CHOOSE_FOLDER):
            self.job.run(self._linked, linking.set_up, path)

    def _linked(self, setup: TavernSetup) -> None:
        tone, note = Tone.OK, "Your characters' names will be spared." if setup.cast else ""
        if linking.destination_for(setup) is None:
            tone, note = Tone.WARNING, _NO_BIAS_THERE if setup.connection else _NOT_SERVED
        self.linked.say(tone, f"Linked to {setup.folder}. {note}".strip())
        self.offer.hide()
        self.question.setText("Is this what you play with?")
        self.form.fill_in(setup)
        self.form.model.setFocus()

    def _create(self) -> None:
        session = self._session
        if not self.form.create_profile():
            return
        if linking.folder(session.library):
            session.announced.emit(linking.RELOAD)
        else:
            session.announced.emit(_EXPORT_NEXT)
            self.form.packs.follow_up(self.window(), session)


def new_profile(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "New profile")
    form = ProfileForm(session, dialog.job, recommend=False)
    form.fields.insertRow(0, "&Name", form.name)
    QWidget.setTabOrder(form.name, form.model)
    if session.profile:
        form.model.setText(session.profile.model)
        if session.profile.model_vocabulary:
            form.fix.prove(session.library.target(session.profile).model)

    def fit() -> None:
        dialog.resize(dialog.width(), dialog.heightForWidth(dialog.width()))

    def finish() -> None:
        if form.create_profile():
            dialog.accept()
            form.packs.follow_up(window, session)

    create = button("Create", finish, primary=True)
    dialog.present(form, None, buttons=(None, dialog.closer("Cancel"), create), size=(660, 0))
    for changed in (form.described, form.pack_section.button.clicked):
        changed.connect(lambda: QTimer.singleShot(0, dialog, fit))
    form.model.selectAll()
    form.model.setFocus()
