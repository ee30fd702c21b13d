"""Export: the file as it will be, what it leaves out, and the clicks that import it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTabWidget, QTextBrowser, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS, Destination, Merge
from ltbias_gui.gui.dialogs.base import Dialog, confirm, last_folder, pick_files, pick_target
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets import pickers
from ltbias_gui.gui.widgets.basic import as_html, button, label, literal, named, row, text_box
from ltbias_gui.library import exporting
from ltbias_gui.library.exporting import Prepared
from ltbias_gui.library.library import destination_of
from ltbias_gui.plan.problem import Fix

_SHOWN_CHARACTERS = 60_000
_SHOWN_LINE = 600


def _report(prepared: Prepared) -> str:
    made = prepared.export
    sections = (
        ("To use it", "ol", made.steps),
        ("Good to know", "ul", made.notes),
        ("Left out", "ul", made.losses),
    )
    return "".join(
        f"<h4>{title}</h4><{tag} style='margin-left: -18px'>"
        + "".join(
            f"<li style='margin-bottom: 5px'>{as_html(_cut(item, _SHOWN_LINE))}</li>"
            for item in items
        )
        + f"</{tag}>"
        for title, tag, items in sections
        if items
    )


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"


def _fix(session: Session, fix: Fix, then: Callable[[], object]) -> None:
    if session.fix(fix):
        then()


def _unless_mismatched(
    parent: QWidget,
    session: Session,
    prepared: Prepared,
    proceed: Callable[[], object],
    fixed: Callable[[], object],
) -> None:
    if (verdict := prepared.mismatch) is None or (fix := verdict.fix) is None:
        proceed()
        return
    choices = (fix.label, partial(_fix, session, fix, fixed)), ("Export anyway", proceed)
    confirm(parent, session, "The tokenizer doesn't match", verdict.full_text, *choices)


def _deliver(session: Session, prepared: Prepared, path: Path | None) -> str:
    """Save or copy, remember it, and say what was done."""
    if path:
        exporting.save(prepared, path)
    else:
        QApplication.clipboard().setText(prepared.export.text)
    destination = prepared.destination
    if destination.group not in pickers.NOT_FOR_PLAY:
        session.set_profile("Change destination", destination=destination.id)
    session.record(lambda profile: exporting.remembering(profile, prepared, path))
    return f"Saved as {path}." if path else "Copied to the clipboard."


class ExportDialog(Dialog):
    def __init__(self, window: QWidget, session: Session, destination: Destination) -> None:
        super().__init__(window, session, "Export")
        self.prepared: Prepared | None = None
        last = session.current.last_export
        self._merge = Path(last.merge_path) if last and last.merge_path else None
        self.destination = pickers.destination_combo()
        self.destination.select(destination.id)
        self.destination.setMinimumContentsLength(30)
        self.merge = button(
            "",
            self._toggle_merge,
            "Safest: export your preset from SillyTavern, and ltbias adds the biases to a copy of "
            "it under a new name. Nothing else in it changes.",
        )
        self.texts = named(QTabWidget(), "Exported text")
        self.report = named(QTextBrowser(), "Steps, notes and what was left out")
        self.copy = button("Copy", self._copy)
        self.save = button("Save as…", self._save, primary=True)
        body = row(self.texts, self.report)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.destination.currentIndexChanged.connect(self._prepare)
        top = row(label("For"), self.destination, None, self.merge)
        self.present(
            top,
            body,
            grow=body,
            buttons=(None, self.closer(), self.copy, self.save),
            size=(1000, 620),
        )
        self._prepare()

    def _prepare(self) -> None:
        destination = DESTINATIONS[self.destination.key]
        merge = None if destination.merge is Merge.NONE else self._merge
        self.merge.setVisible(destination.merge is not Merge.NONE)
        self.merge.setText(
            literal(
                f"Don't merge into {_cut(merge.name, 40)}" if merge else "Merge into my preset…"
            )
        )
        self._show(None)
        if destination.ignores_bias:
            self.job.worker.stop()
            prompt = ("Get prompt text", partial(self.destination.select, "authors-note"))
            self.job.banner.say("warning", destination.ignores_bias, prompt)
            return
        profile, folder = self.session.current, last_folder(self.session)
        self.job.run(self._show, exporting.prepare, profile, destination, merge, folder)

    def _toggle_merge(self) -> None:
        if self._merge:
            self._merge = None
        else:
            self._merge = next(iter(pick_files(self, self.session, "Your exported preset")), None)
        self._prepare()

    def _show(self, prepared: Prepared | None) -> None:
        self.prepared = prepared
        for each in (self.copy, self.save):
            each.setEnabled(prepared is not None)
        while (old := self.texts.widget(0)) is not None:
            self.texts.removeTab(0)
            old.deleteLater()
        self.report.setHtml(_report(prepared) if prepared else "")
        if prepared is None:
            return
        made = prepared.export
        first = "Text to paste" if prepared.destination.paste else "File"
        for title, text in (
            (first, made.text),
            *((extra.title, extra.text) for extra in made.extras),
        ):
            box = text_box(title, read_only=True)
            box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
            if text.count("\n") > 3:
                box.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            box.setPlainText(_cut(text, _SHOWN_CHARACTERS))
            self.texts.addTab(box, literal(title))
        if (verdict := prepared.mismatch) and (fix := verdict.fix):
            self.job.banner.say(
                "error",
                verdict.message,
                (fix.label, partial(_fix, self.session, fix, self._prepare)),
            )
        (self.copy if prepared.destination.paste else self.save).setFocus()

    def _copy(self) -> None:
        if self.prepared and (extra := self.texts.currentIndex()) > 0:
            QApplication.clipboard().setText(self.prepared.export.extras[extra - 1].text)
            self.job.banner.say("ok", "Copied to the clipboard.")
        else:
            self._checked(lambda prepared: self._finish(prepared, None))

    def _save(self) -> None:
        def save(prepared: Prepared) -> None:
            if path := pick_target(self, self.session, prepared.export.file_name):
                self._finish(prepared, path)

        self._checked(save)

    def _checked(self, proceed: Callable[[Prepared], object]) -> None:
        if self.prepared:
            _unless_mismatched(
                self, self.session, self.prepared, partial(proceed, self.prepared), self._prepare
            )

    def _finish(self, prepared: Prepared, path: Path | None) -> None:
        try:
            self.job.banner.say(
                "ok", f"{_deliver(self.session, prepared, path)} Now follow the steps above."
            )
        except LtbiasError as error:
            self.job.banner.fail(str(error))


def show(window: QWidget, session: Session) -> None:
    ExportDialog(window, session, destination_of(session.current))


def prompt_text(window: QWidget, session: Session) -> None:
    ExportDialog(window, session, DESTINATIONS["authors-note"])


def again(window: QWidget, session: Session) -> None:
    profile = session.current
    if profile.last_export is None:
        show(window, session)
        return

    def deliver(prepared: Prepared, path: Path | None) -> None:
        try:
            session.noted.emit(_deliver(session, prepared, path))
        except LtbiasError as error:
            session.refused.emit(str(error))

    def ready(result: tuple[Prepared, Path | None]) -> None:
        if session.profile and session.profile.key == profile.key:
            retry = partial(again, window, session)
            _unless_mismatched(window, session, result[0], partial(deliver, *result), retry)

    session.worker.run(ready, session.refused.emit, exporting.prepare_again, profile)


def save_copy(window: QWidget, session: Session) -> None:
    """A way out when the data folder can't be written: each unsaved profile, anywhere else."""
    for _, edited in list(session.unsaved.values()):
        if path := pick_target(window, session, exporting.copy_name(edited)):
            try:
                exporting.save_copy(edited, path)
            except LtbiasError as error:
                session.refused.emit(str(error))
            else:
                session.noted.emit(f"Saved a copy as {path}. Import it to get it back.")


def before_closing(window: QWidget, session: Session) -> None:
    def discard() -> None:
        session.unsaved.clear()
        window.close()

    text = f"Some changes are not saved, and closing loses them. {session.save_error}"
    choices = ("Save a copy…", partial(save_copy, window, session)), ("Close anyway", discard)
    confirm(window, session, "Changes not saved", text, *choices)
