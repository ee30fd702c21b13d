"""Making a profile: the first-start page, the sample that ends it, and New profile."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, suggested_destination
from ltbias_gui.gui.dialogs import link
from ltbias_gui.gui.dialogs.base import Dialog, pick_folder
from ltbias_gui.gui.dialogs.packs import PackChoice
from ltbias_gui.gui.dialogs.tokenizer_fix import TokenizerFix
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.trial import TrialPanel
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
from ltbias_gui.library import linking, models
from ltbias_gui.library.editing import for_model
from ltbias_gui.library.library import destination_of
from ltbias_gui.link.folder import Setup
from ltbias_gui.plan.problem import Action
from ltbias_gui.profile import DEFAULT_DESTINATION, Profile
from ltbias_gui.text.wording import counted
from ltbias_gui.vocab import Identity

SAMPLE = (
    "Kael leaned in the doorway with a smirk, a mischievous glint in his eyes. “You came,” he "
    "murmured, his voice barely above a whisper.\n\nA shiver ran down her spine. Dust motes danced "
    "in the lamplight, and the silence between them was palpable, a testament to all they had left "
    "unsaid. She put the kettle on and asked about the ferry."
)
_PAGE_CHARACTERS = 92


class ProfileForm(QWidget):
    def __init__(self, session: Session, job: JobBar, *, recommend: bool) -> None:
        super().__init__()
        self._session, self._job = session, job
        self._found: Identity | None = None
        self._setup: Setup | None = None
        self._usual = (
            destination_of(session.profile)
            if session.profile
            else DESTINATIONS[DEFAULT_DESTINATION]
        )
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

    def fill_in(self, setup: Setup) -> None:
        self._setup = setup
        if destination := linking.destination_for(setup):
            self.destination.select(destination.id)
            self._keep_destination()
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
        count = len(self.packs.ticked)
        title = f"Start with {counted(count, 'pack')} of clichés" if count else "Starter packs"
        self.pack_section.set_title(title)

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

    def _ask_server(self) -> None:
        def answered(found: Identity) -> None:
            self.model.setText(found.name)
            self._describe(found)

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
        self.form.model.textChanged.connect(self._lead)
        self._lead()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.job.worker.stop()
        super().hideEvent(event)

    def _lead(self) -> None:
        """One main button at a time: the link, until there is something to create."""
        is_ready = self.offer.isHidden() or bool(self.form.model.text())
        for each, primary in ((self.link, not is_ready), (self.start, is_ready)):
            each.setProperty("primary", primary)
            each.style().polish(each)

    def _choose_folder(self) -> None:
        for path in pick_folder(self, self._session, link.CHOOSE_FOLDER):
            self.job.run(self._linked, linking.set_up, path)

    def _linked(self, setup: Setup) -> None:
        spared = f" It spares the names of your {counted(len(setup.cast), 'character')}."
        self.linked.say(Tone.OK, f"Linked to {setup.folder}.{spared if setup.cast else ''}")
        self.offer.hide()
        self.question.setText("Is this what you play with?")
        self.form.fill_in(setup)
        self._lead()
        self.form.model.setFocus()

    def _create(self) -> None:
        if self.form.create_profile():
            sample = SampleDialog(self.window(), self._session)
            if not linking.folder(self._session.library):
                self.form.packs.follow_up(sample, self._session)


class SampleDialog(Dialog):
    """The new profile at work on a made-up reply, and the one step that is left."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "See it work")
        self.trial = TrialPanel(session)
        self.trial.text.setPlainText(SAMPLE)
        self.next_step = Banner()
        if linking.folder(session.library):
            self.next_step.say(Tone.INFO, linking.RELOAD)
        else:
            self.next_step.say(Tone.INFO, "To use it in your chats, press Export next.")
        self.headline = Banner()
        session.reviewed.connect(self._show_headline)
        done = button("Done", self.accept, primary=True)
        self.present(
            label("This is what your profile does to a typical reply. You can type here too."),
            self.trial,
            self.headline,
            self.next_step,
            grow=self.trial,
            buttons=(None, done),
            size=(660, 420),
        )
        done.setFocus()

    def _show_headline(self) -> None:
        """Only where something stands between the profile and the chat."""
        overview = self.session.overview
        fix = overview.headline.fix if overview else None
        if overview is None or fix is None or fix.action is Action.PROBLEMS:
            self.headline.clear()
            return

        def take() -> None:
            self.accept()
            self.session.fix(fix, self.profile_key)

        self.headline.say(Tone.WARNING, overview.headline.text, (fix.label, take))


def new_profile(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "New profile")
    form = ProfileForm(session, dialog.job, recommend=False)
    form.fields.addRow("&Name", form.name)
    form.model.setText(session.profile.model if session.profile else "")

    def finish() -> None:
        if form.create_profile():
            dialog.accept()
            form.packs.follow_up(window, session)

    create = button("Create", finish, primary=True)
    dialog.present(form, None, buttons=(None, dialog.closer("Cancel"), create), size=(660, 300))
    form.model.selectAll()
    form.model.setFocus()
