"""The settings and the preview of what is being typed, or of the selected entries."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QSizePolicy, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.panels.entries import EntriesPanel
from ltbias_gui.gui.panels.forms import FormsView
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.widgets.basic import (
    Combo,
    Line,
    button,
    column,
    label,
    literal,
    named,
    page,
    row,
    tip,
)
from ltbias_gui.gui.widgets.pickers import BiasControl
from ltbias_gui.library import preview
from ltbias_gui.library.editing import shown_text
from ltbias_gui.plan.problem import Fix, ticked
from ltbias_gui.plan.views import EntryView
from ltbias_gui.profile import Entry, Mode, Override
from ltbias_gui.text.wording import counted
from ltbias_gui.text.words import visible

_MODES = (
    (Mode.WORD.value, "Every form"),
    (Mode.EXACT.value, "Exactly this"),
    (Mode.CONTAINING.value, "Tokens containing it"),
)
_MODE_TIP = (
    "Every form: with and without a space before it, capitalised or not.\n"
    "Exactly this: only as typed, spaces included.\n"
    "Tokens containing it: every token that holds the text, such as * or —."
)
_HINT = "Type a word or select an entry to see its tokens, and which other words go with them."
_PROTECT_OFFERS = 8


class Inspector(QWidget):
    def __init__(self, session: Session, panel: EntriesPanel) -> None:
        super().__init__()
        self._session, self._panel = session, panel
        self._entries: list[Entry] = []
        self._is_draft = True
        self.title = label(tone="title")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.add = button("Add", panel.add_typed, "Or press Enter.", primary=True)
        self.title.setMinimumHeight(self.add.sizeHint().height())
        self.bias = BiasControl()
        self.mode = Combo("Match", _MODES, _MODE_TIP)
        self.mode.setPlaceholderText("Token ids")
        self.inflect = named(
            QCheckBox("Inflections"),
            "Inflections",
            "Also smirks, smirked and smirking. English only.",
        )
        self.tags = Line("Tags", "Tags, with commas")
        self.note = Line("Note", "Note")
        self._more = page(row(self.tags, self.note))
        self._more.hide()
        more = button(
            "Notes", lambda: self._more.setVisible(self._more.isHidden()), "Tags and a note."
        )
        more.setCheckable(True)
        self.forms = FormsView()
        self.forms.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.forms.ticked.connect(self._tick)
        self.forms.customContextMenuRequested.connect(self._menu)
        self.setLayout(
            column(
                row(self.title, self.add, grow=self.title),
                self.bias,
                row(self.mode, self.inflect, more, grow=self.mode),
                self._more,
                self.forms,
                grow=self.forms,
            )
        )

        self.bias.chosen.connect(lambda bias: self._set("Set bias", bias=bias))
        self.mode.activated.connect(lambda: self._set("Change match", mode=Mode(self.mode.key)))
        self.inflect.clicked.connect(lambda on: self._set("Change inflections", inflect=on))
        for box in (self.tags, self.note):
            box.editingFinished.connect(self._commit)
        panel.focus_changed.connect(self._follow)
        session.finishing.connect(self._commit)
        session.edited.connect(self._show_settings)
        session.reviewed.connect(self._follow)

    def edit_bias(self) -> None:
        self.bias.box.setFocus()
        self.bias.box.selectAll()

    def _follow(self) -> None:
        fault = self._show_settings()
        session = self._session
        session.worker.forget(preview.inspect)
        if fault or not self._entries:
            self.forms.show_entry(None, fault or _HINT)
        elif len(self._entries) > 1 and not self._is_draft:
            self.forms.show_entry(None, "The settings above change all the selected entries.")
        elif session.overview is None:
            self.forms.show_entry(None, session.plan_error or "Loading the tokenizer…")
        else:
            failed = partial(self.forms.show_entry, None)
            session.worker.run(self._show_forms, failed, preview.inspect, self._entries[0])

    def _show_forms(self, view: EntryView | None) -> None:
        self.forms.show_entry(view, "Tokens appear here once ltbias has the model's tokenizer.")

    def _show_settings(self) -> str:
        """Returns what is wrong with the typed text, if anything."""
        panel, fault = self._panel, ""
        typing = bool(panel.add_line.text()) and self._session.profile is not None
        self._entries = [] if typing else panel.selected()
        self._is_draft = not self._entries
        try:
            self._entries = panel.typed() if typing else self._entries
        except LtbiasError as error:
            fault = str(error)
        entries = self._entries
        like = panel.template if self._is_draft else entries[0]
        title = shown_text(entries[0]) if entries else "New entries"
        if len(entries) > 1:
            title = (
                f"{title} + {len(entries) - 1:,} more"
                if typing
                else counted(len(entries), "entry", "entries")
            )
        self.title.setText(
            self.title.fontMetrics().elidedText(
                title, Qt.TextElideMode.ElideMiddle, self.width() - 80
            )
        )
        self.title.setToolTip(tip(title))
        self.add.setVisible(typing)
        self.bias.show_bias(like.bias)
        self.mode.select(like.mode.value)
        self.mode.setEnabled(all(entry.mode is not Mode.IDS for entry in entries))
        self.inflect.setChecked(like.inflect and like.mode is Mode.WORD)
        self.inflect.setEnabled(like.mode is Mode.WORD)
        self.tags.setText(", ".join(self._shared_tags()))
        self.note.setText(like.note if self._is_draft or len(entries) == 1 else "")
        return fault

    def _shared_tags(self) -> list[str]:
        entries = [self._panel.template] if self._is_draft else self._entries
        return [tag for tag in entries[0].tags if all(tag in entry.tags for entry in entries)]

    def _set(self, text: str, /, **fields: Any) -> None:
        if self._is_draft:
            self._panel.template = replace(self._panel.template, **fields)
            self._follow()
        elif not self._session.set_fields(text, self._entries, **fields):
            self._show_settings()

    def _commit(self) -> None:
        self.bias.commit()
        if self.note.isModified():
            self.note.setModified(False)
            self._set("Edit note", note=self.note.text())
        if self.tags.isModified():
            self.tags.setModified(False)
            typed = [tag.strip() for tag in self.tags.text().split(",") if tag.strip()]
            if self._is_draft:
                self._set("Edit tags", tags=tuple(dict.fromkeys(typed)))
                return
            shared = self._shared_tags()  # tags that only some of the entries have stay
            changes = {
                e.key: {
                    "tags": tuple(dict.fromkeys([*typed, *(t for t in e.tags if t not in shared)]))
                }
                for e in self._entries
            }
            self._session.fix(Fix("Edit tags", changes=changes))

    def _tick(self, token: int, piece: str, on: bool) -> None:
        tick = Override(token, piece, on)
        if self._is_draft:
            self._set("", overrides=ticked(self._panel.template, tick).overrides)
        else:
            text = f"{'Tick' if on else 'Untick'} {visible(piece)}"
            self._session.fix(Fix(text, ticks=((self._entries[0].key, tick),)))

    def _menu(self, place: QPoint) -> None:
        """The rarer wishes: a later piece, protecting a word, or the planner's own choice again."""
        if (form := self.forms.current_form()) is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for chip in form.chips:
            text = f"{'Untick' if chip.biased else 'Tick'} the token {visible(chip.piece)}"
            menu.addAction(
                literal(text), partial(self._tick, chip.token, chip.piece, not chip.biased)
            )
        menu.addSeparator()
        for hit in form.collateral[:_PROTECT_OFFERS]:
            words = (*self._session.current.protected, hit.word)
            text = f"Protect “{hit.word}”"
            menu.addAction(literal(text), partial(self._session.set_profile, text, protected=words))
        if self._entries[0].overrides:
            menu.addSeparator()
            menu.addAction("Forget my ticks", partial(self._set, "Forget ticks", overrides=()))
        menu.popup(self.forms.viewport().mapToGlobal(place))
