"""Export: the way to use a profile, its steps, and what it leaves out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Merge
from ltbias_gui.formats.write.export import Extra
from ltbias_gui.formats.write.preset import how_to_get_preset
from ltbias_gui.formats.write.writers import write
from ltbias_gui.gui.dialogs import link
from ltbias_gui.gui.dialogs.base import Dialog, confirm, last_folder, pick_files, pick_target
from ltbias_gui.gui.dialogs.export_parts import Details, WayChoice
from ltbias_gui.gui.dialogs.export_release import ReleasePage
from ltbias_gui.gui.dialogs.tokenizer_fix import ProfileTokenizerFix
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Banner,
    Combo,
    QuietButton,
    button,
    column,
    label,
    named,
    page,
    row,
    tip,
)
from ltbias_gui.gui.widgets.destination_picker import DestinationPicker
from ltbias_gui.gui.widgets.icons import Icon
from ltbias_gui.library.delivery import exporting, exporting_ways, linking
from ltbias_gui.library.delivery.exporting import ExportRequest, Prepared, Update
from ltbias_gui.library.delivery.exporting_ways import PROMPT_TEXT, Way, WaysCompared
from ltbias_gui.library.library import destination_of
from ltbias_gui.plan.problem import Action, Fix
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import counted

_KINDS = ("For my frontend", "Plain JSON", "A release")
_FRONTEND, _PLAIN, _RELEASE = range(len(_KINDS))
_IMPORT_THEM = "Now import the new files in your frontend."
_CHAT = "Chat. Each edit counts from the next message, and no preset of yours is changed."
_LINK_STEPS = (
    "Point ltbias at your SillyTavern folder. It puts a small extension there.",
    "Reload SillyTavern's page, once.",
    _CHAT,
)
_RELAY_STEPS = (
    "Give the relay your server's address.",
    "In your frontend, put the address that the relay shows in place of the server's.",
    "Chat, with ltbias running. Each edit counts from the next message.",
)


class ExportDialog(Dialog):
    def __init__(self, window: QWidget, session: Session, destination: Destination) -> None:
        super().__init__(window, session, "Export")
        self._window = window
        self._opened_for = profile = session.current
        self._comparison: WaysCompared | None = None
        last = profile.last_export
        self._merge: dict[str, Path] = {}
        """By format: the user's preset."""
        if last and last.merge_path:
            self._merge[last.destination.partition("/")[0]] = Path(last.merge_path)
        self._wants_newest = True
        self.destination = DestinationPicker(for_play=False)
        self.destination.select(destination.id)
        tags = exporting.tags_of(session.library.resolved(profile))
        items = [("", "All entries"), *((tag, f"Only the tag “{tag}”") for tag in tags)]
        self.tag = Combo("Entries to export", items)
        self.tag.setMinimumContentsLength(18)
        self.ways = WayChoice()
        self.warning = Banner()
        self.tokenizer_fix = ProfileTokenizerFix(session, self.job)
        self._fix_holder = page(column(self.tokenizer_fix))
        self.details = Details()
        self.other = button("", partial(self._send, main=False))
        self.main = button("", self._proceed, primary=True)
        self.kinds = named(QTabBar(drawBase=False, expanding=False), "What to export")
        self.kinds.setProperty("look", "pill")
        for title in _KINDS:
            self.kinds.addTab(title)
        update = QuietButton("Update all exports", self._update_all, Icon.REFRESH)
        update.setToolTip(tip("Writes each profile's last export again, if it is out of date."))
        self._picker = page(row(label("For"), self.destination, grow=self.destination))
        parts = (self._picker, self.ways, self._fix_holder, self.warning, self.details)
        self._single = page(column(*parts, grow=self.details))
        self._sending = page(row(self.other, self.main))
        self.release = ReleasePage(self)
        body = column(self._single, self.release)
        self.present(
            row(self.kinds, None, update),
            body,
            grow=body,
            buttons=(self.tag, None, self.closer(), self._sending, self.release.write),
            size=(680, 540),
        )
        update.setVisible(any(each.last_export for each in session.listing.profiles))
        self.kinds.currentChanged.connect(self._show_kind)
        self.destination.chosen.connect(self._offer_ways)
        self.tag.activated.connect(self._compare)
        self.tokenizer_fix.fixed.connect(self._compare)
        self.ways.chosen.connect(self._show)
        self._show_kind(_FRONTEND)

    @property
    def prepared(self) -> Prepared | None:
        return self._comparison.prepared if self._comparison else None

    @property
    def _profile(self) -> Profile:
        return self.session.find(self._opened_for.key) or self._opened_for

    @property
    def _target(self) -> Destination:
        is_plain = self.kinds.currentIndex() == _PLAIN
        return DESTINATIONS["logit-bias"] if is_plain else self.destination.destination

    @property
    def _preset(self) -> Path | None:
        return self._merge.get(self._target.format)

    def _show_kind(self, kind: int) -> None:
        for widget in (self._single, self._sending, self.tag):
            widget.setVisible(kind != _RELEASE)
        for widget in (self.release, self.release.write):
            widget.setVisible(kind == _RELEASE)
        self._picker.setVisible(kind == _FRONTEND)
        if kind == _RELEASE:
            self.job.worker.forget(exporting_ways.compare)
        else:
            self._offer_ways()

    def _update_all(self) -> None:
        def done(updates: list[Update]) -> None:
            self.session.reload()
            lines = [f"{each.profile}: {each.message}" for each in updates]
            if failed := sum(each.path is None for each in updates):
                tone, end = Tone.WARNING, f"{counted(failed, 'export')} could not be made."
            else:
                tone, end = Tone.OK, _IMPORT_THEM if updates else "No export is out of date."
            self.job.banner.say(tone, "\n".join([*lines, end]))

        self.job.run(done, exporting.update_all)

    def _offer_ways(self) -> None:
        destination = self._target
        likely = exporting_ways.likely_way(self._profile, destination)
        self.ways.offer(exporting_ways.ways_to(destination), likely)
        self.ways.setVisible(destination.for_play and self.kinds.currentIndex() == _FRONTEND)
        self._compare()

    def _compare(self) -> None:
        request = ExportRequest(
            self._target,
            self._preset,
            (self.tag.key,) if self.tag.key else (),
            folder=last_folder(self.session),
            again=self._wants_newest,
        )
        self._receive(None)
        self.job.run(self._receive, exporting_ways.compare, self._profile, request)

    def _receive(self, comparison: WaysCompared | None) -> None:
        self._comparison = comparison
        self.ways.show_outcomes(comparison.outcomes if comparison else {})
        self._show()

    def _show(self) -> None:
        way = self.ways.way
        outcome = self._comparison.outcomes.get(way) if self._comparison else None
        self.details.show_losses(outcome.losses if outcome else None)
        is_export = way in (Way.FILE, Way.PROMPT)
        self.other.setVisible(is_export)
        self.tag.setVisible(is_export and self.tag.count() > 1)
        self.main.setEnabled(not is_export or self.prepared is not None)
        if is_export:
            self._show_export()
        else:
            action, steps = self._instructions(way)
            self.main.setText(action)
            self.details.show_steps(steps, (), None)
            self.details.show_texts(())
        self._show_warning(is_export=is_export)
        self.main.setFocus()

    def _instructions(self, way: Way) -> tuple[str, tuple[str, ...]]:
        """The main button's text, and the steps."""
        library = self.session.library
        if way is Way.RELAY:
            return "Set up the relay…", _RELAY_STEPS
        if linking.folder(library):
            return "Show the link…", (
                "SillyTavern is linked, so there is nothing to export.",
                _CHAT,
            )
        return "Set up the link…", _LINK_STEPS

    def _show_export(self) -> None:
        pasted = self._is_pasted()
        self.main.setText("Copy" if pasted else "Save as…")
        self.other.setText("Save as…" if pasted else "Copy")
        self.other.setEnabled(self.prepared is not None)
        if self.prepared is None:
            self.details.show_steps((), (), self._merge_step())
            self.details.show_texts(())
            return
        made = self.prepared.export
        first = "Press Copy." if pasted else "Save the file."
        self.details.show_steps((first, *made.steps), made.notes, self._merge_step())
        texts = [Extra("Text" if pasted else "File", made.text), *made.extras]
        if made.prompt:
            texts.append(Extra("Prompt text for the rest", made.prompt))
        self.details.show_texts(texts)

    def _show_warning(self, *, is_export: bool) -> None:
        prepared, comparison = self.prepared, self._comparison
        destination = self._target
        takes_ids = destination.needs_plan and destination.abilities.takes_ids
        lacks_tokenizer = takes_ids and not self.tokenizer_fix.isHidden()
        self._fix_holder.setVisible(lacks_tokenizer)
        is_explained = lacks_tokenizer or (destination.merge is Merge.REQUIRED and not self._preset)
        if prepared and (verdict := prepared.mismatch) and (fix := verdict.fix):
            action = (fix.label, partial(_fix, self.session, self._profile, fix, self._compare))
            self.warning.say(Tone.ERROR, verdict.message, action)
        elif is_export and comparison and comparison.refusal and not is_explained:
            self.warning.fail(comparison.refusal)
        elif is_export and prepared and prepared.warnings:
            self.warning.say(Tone.WARNING, "\n".join(prepared.warnings))
        elif destination.ignores_bias:
            self.warning.say(Tone.INFO, destination.ignores_bias.partition(". ")[0] + ".")
        else:
            self.warning.clear()

    def _is_pasted(self) -> bool:
        return (
            self.ways.way is Way.PROMPT or self._target.paste or self.kinds.currentIndex() == _PLAIN
        )

    def _merge_step(self) -> QWidget | None:
        destination = self._target
        if destination.merge is Merge.NONE or self.ways.way is Way.PROMPT:
            return None
        if preset := self.prepared.preset if self.prepared else self._preset:
            text = f"Your samplers are kept: the bias goes into a copy of {preset.name}."
            buttons = [button("Another preset…", self._pick_preset)]
            if destination.merge is Merge.OPTIONAL:
                buttons.append(button("Don't merge", self._drop_preset))
        else:
            need = (
                "It needs" if destination.merge is Merge.REQUIRED else "To keep your samplers, add"
            )
            text = f"{need} your own preset. {how_to_get_preset(destination)}"
            buttons = [button("Merge into my preset…", self._pick_preset)]
        return page(column(label(text, wrap=True), row(*buttons, None)))

    def _pick_preset(self) -> None:
        for path in pick_files(self, self.session, "Your exported preset"):
            self._merge[self._target.format] = path
            self._wants_newest = False
            self._compare()

    def _drop_preset(self) -> None:
        del self._merge[self._target.format]
        self._compare()

    def _proceed(self) -> None:
        way = self.ways.way
        if way in (Way.FILE, Way.PROMPT):
            self._send(main=True)
            return
        self._adopt_destination()
        self.accept()
        if way is Way.LINK:
            link.show(self._window, self.session)
        else:
            self.session.requested.emit(Action.RELAY)

    def _send(self, *, main: bool) -> None:
        if prepared := self.prepared:
            send = self._copy if main == self._is_pasted() else self._save
            proceed = partial(send, prepared)
            _unless_mismatched(self, self.session, self._profile, prepared, proceed, self._compare)

    def _copy(self, prepared: Prepared) -> None:
        self._finish(prepared.for_clipboard())

    def _save(self, prepared: Prepared) -> None:
        """It is made anew, since steps and snippets name the file."""
        if path := pick_target(self, self.session, prepared.export.file_name):
            request = replace(prepared.request, file=path)
            self.job.run(self._finish, exporting.prepare, self._profile, request)

    def _finish(self, prepared: Prepared) -> None:
        self._adopt_destination()
        try:
            done = _deliver(self.session, self._profile, prepared)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        if self._comparison and prepared.path:
            self._receive(self._comparison._replace(prepared=prepared))
        self.details.setCurrentIndex(0)
        self.job.banner.say(Tone.OK, f"{done} The steps say what to do with it.")

    def _adopt_destination(self) -> None:
        destination = self._target
        if destination.for_play and self.kinds.currentIndex() == _FRONTEND:
            self.edit("Change destination", partial(replace, destination=destination.id))


def show(window: QWidget, session: Session) -> None:
    ExportDialog(window, session, destination_of(session.current))


def prompt_text(window: QWidget, session: Session) -> None:
    ExportDialog(window, session, PROMPT_TEXT)


def again(window: QWidget, session: Session) -> None:
    profile = session.current
    if not exporting.can_repeat(profile):
        show(window, session)
        return

    def deliver(prepared: Prepared) -> None:
        try:
            done = _deliver(session, profile, prepared)
        except LtbiasError as error:
            session.refused.emit(str(error))
        else:
            session.announced.emit(" ".join([done, *prepared.remarks]))

    def ready(prepared: Prepared) -> None:
        retry = partial(again, window, session)
        _unless_mismatched(window, session, profile, prepared, partial(deliver, prepared), retry)

    request = exporting.repeated(profile)
    session.worker.run(ready, session.refused.emit, exporting.prepare, profile, request)


def save_copy(window: QWidget, session: Session) -> None:
    """A way out when the data folder can't be written: each unsaved profile, anywhere else."""
    for unsaved in list(session.unsaved.values()):
        copy = write(DESTINATIONS["ltbias"], unsaved.edited, None)
        if path := pick_target(window, session, copy.file_name):
            try:
                session.library.user_files.write(path, copy.content)
            except LtbiasError as error:
                session.refused.emit(str(error))
            else:
                session.noted.emit(f"Saved a copy as {path}. Import it to get it back.")


def before_closing(window: QWidget, session: Session) -> None:
    def discard() -> None:
        session.unsaved.clear()
        window.close()

    reason = next(iter(session.unsaved.values())).reason
    text = f"Some changes are not saved, and closing loses them. {reason}"
    choices = ("Save a copy…", partial(save_copy, window, session)), ("Close anyway", discard)
    confirm(window, session, "Changes not saved", text, *choices)


def _deliver(session: Session, profile: Profile, prepared: Prepared) -> str:
    if prepared.path:
        done = exporting.save(session.library, profile, prepared)
    else:
        QApplication.clipboard().setText(prepared.export.text)
        exporting.remember(session.library, profile, prepared)
        done = "Copied to the clipboard."
    session.reload()
    return done


def _fix(session: Session, profile: Profile, fix: Fix, then: Callable[[], object]) -> None:
    if session.fix(fix, profile.key):
        then()


def _unless_mismatched(
    parent: QWidget,
    session: Session,
    profile: Profile,
    prepared: Prepared,
    proceed: Callable[[], object],
    fixed: Callable[[], object],
) -> None:
    if (verdict := prepared.mismatch) is None or (fix := verdict.fix) is None:
        proceed()
        return
    choices = (fix.label, partial(_fix, session, profile, fix, fixed)), ("Export anyway", proceed)
    confirm(parent, session, "The tokenizer doesn't match", verdict.full_text, *choices)
