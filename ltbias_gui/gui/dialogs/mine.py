"""Find clichés in the user's chats."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QTextBrowser, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, pick_files, pick_folder
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import (
    Combo,
    ElidedLabel,
    QuietButton,
    as_html,
    button,
    literal,
    named,
    on_key,
    row,
)
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library import mining
from ltbias_gui.library.profiles.editing import adding
from ltbias_gui.mining.values import Finding, Kind
from ltbias_gui.mining.wordings import entry_for
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import counted, quoted, rate_text

_TOP = 200
_COLUMNS = {"Cliché": 0, "Count": 6, "Over-use": 9, "If added": 15, "Also stops": 17}
_TIPS = (
    "Its wordings are counted and added together.",
    "How often it occurs in these chats.",
    "How many times commoner it is here than in human prose.",
    "Whether it would work with this profile's model and destination.",
    "The innocent words that would go with it.",
)
_TABS = {
    "Phrases and words": (Kind.PHRASE, Kind.WORD),
    "Names": (Kind.NAME,),
    "Sentence shapes": (Kind.CONSTRUCTION,),
}
_EXAMPLE_LINES = 8
_WORDINGS_NAMED = 4


class MineDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Find clichés in my chats")
        self.results: mining.Results | None = None
        self._paths = [Path(path) for path in session.library.settings.get("chats", list[str])]
        self._dismissed: set[str] = set()
        self.source = ElidedLabel()
        self.again = button("Search again", self._run)
        self.model, self.character = Combo("Model"), Combo("Character")
        self.protect = QuietButton("", self._protect)
        self.tune = named(
            QuietButton("Tune my plan", self._tune),
            "Tune the plan",
            "These chats' word counts sharpen the collateral and the order under a cap. "
            "The counts stay on this computer.",
        )
        empty = "Choose your SillyTavern folder, chat files or plain text. They are only read."
        self.tables = [Table(name, _COLUMNS, self._cells, empty, _TIPS) for name in _TABS]
        self.examples = named(QTextBrowser(), "Examples")
        self.examples.setMaximumHeight(_EXAMPLE_LINES * self.fontMetrics().lineSpacing())
        self.add = button("Add (A)", self._add, "Add the selected clichés.", primary=True)
        self.ignore = button("Ignore for good (I)", self._ignore, "Never offer them again.")

        self.tabs = QTabWidget()
        for table in self.tables:
            self.tabs.addTab(table, table.accessibleName())
            table.on_selection(self._show_examples)
            on_key(table, "A Return Enter", self._add)
            on_key(table, "I Del", self._ignore)
        self.tabs.currentChanged.connect(self._enter_tab)
        for combo in (self.model, self.character):
            combo.setMinimumContentsLength(12)
            combo.activated.connect(lambda: self._run())
        self.folder = button(
            "Choose a folder…",
            lambda: self.search(pick_folder(self, session, "SillyTavern's folder")),
            primary=not self._paths,
        )
        files = button(
            "Choose files…", lambda: self.search(pick_files(self, session, "Chats", several=True))
        )
        self.present(
            row(self.folder, files, self.source, self.again, grow=self.source),
            Flow(self.model, self.character, self.protect, self.tune),
            self.tabs,
            self.examples,
            grow=self.tabs,
            buttons=(None, self.closer(), self.ignore, self.add),
            size=(min(900, max(660, window.width() - 40)), 660),
        )
        self._show_source()
        self._show_examples()
        if self._paths:
            self._run()

    @property
    def _profile(self) -> Profile:
        return self.session.find(self.profile_key or "") or self.session.current

    @property
    def _request(self) -> mining.MiningRequest:
        return mining.MiningRequest(self._paths, _TOP, self.model.key, self.character.key)

    @property
    def _found(self) -> list[Finding]:
        return self.results.offered if self.results else []

    def search(self, paths: list[Path]) -> None:
        if paths:
            self._paths = paths
            self.session.remember(chats=[str(path) for path in paths])
            self._show_source()
            self._run()

    def _show_source(self) -> None:
        self.source.show_text(", ".join(path.name for path in self._paths))
        self.again.setVisible(bool(self._paths))
        self._fill_filters((), ())
        self.protect.hide()
        self.tune.hide()

    def _fill_filters(self, models: tuple[str, ...], characters: tuple[str, ...]) -> None:
        for combo, names, every in (
            (self.model, models, "All models"),
            (self.character, characters, "All characters"),
        ):
            key = combo.key
            combo.fill([("", every), *((name, name) for name in names)])
            combo.select(key if key in names else "")
            combo.setVisible(bool(names))

    def _run(self) -> None:
        self.job.worker.reset()
        self.job.run(self._show, mining.search, self._request, self._profile)

    def _show(self, results: mining.Results) -> None:
        self.results = results
        self._dismissed = set(results.listed)
        self.folder.setProperty("primary", False)
        self.folder.style().polish(self.folder)
        self.add.setDefault(True)
        self.job.worker.reset()  # gives the chats' memory back
        chats = results.chats
        self._fill_filters(chats.models, chats.characters)
        names = ", ".join(path.name for path in self._paths)
        self.source.show_text(f"{counted(results.replies, 'reply', 'replies')} in {names}")
        self.job.banner.say(Tone.WARNING, " ".join(chats.notes[:3]))
        self.tune.setVisible(bool(results.replies))
        self._list()
        self._enter_tab()
        self.tabs.currentWidget().setFocus()

    def _tune(self) -> None:
        self.job.run(
            self._tuned, mining.count_for_tuning, self._request, self._profile, self._found
        )

    def _tuned(self, counts: str) -> None:
        self.job.worker.reset()
        if counts and self.edit("Tune to my chats", lambda p: replace(p, chat_counts=counts)):
            self.job.banner.say(Tone.OK, "The plan now follows these chats. Undo takes that back.")

    def _unprotected(self) -> list[str]:
        chats = self.results.chats if self.results else None
        names = chats.characters + chats.personas if chats else ()
        return [name for name in dict.fromkeys(names) if name not in self._profile.protected]

    def _list(self) -> None:
        listed = {entry.identity for entry in self.session.library.resolved(self._profile).entries}
        fresh = [
            found
            for found in self._found
            if found.text not in self._dismissed and entry_for(found).identity not in listed
        ]
        for table, kinds in zip(self.tables, _TABS.values(), strict=True):
            table.empty_text = "Nothing new stands out here."
            table.show_rows([found for found in fresh if found.kind in kinds])
        cast = self._unprotected()
        self.protect.setVisible(bool(cast))
        self.protect.setText(literal(f"Protect {counted(len(cast), 'name')} of my cast"))
        named(self.protect, "Protect my cast", f"So that no bias ever hits {quoted(cast, 12)}.")

    def _cells(self, found: Finding) -> tuple[str, ...]:
        assert self.results
        prospect = self.results.prospects[found.text]
        figures = f"{found.count:,}", f"{rate_text(found.ratio)}×"
        return found.text, *figures, prospect.note, prospect.collateral

    def _selected(self) -> list[Finding]:
        table = self.tabs.currentWidget()
        return table.selected() if isinstance(table, Table) else []

    def _enter_tab(self) -> None:
        table = self.tabs.currentWidget()
        if isinstance(table, Table) and not table.selected():
            table.select_row(0)
        self._show_examples()

    def _show_examples(self) -> None:
        selected = self._selected()
        self.examples.setHtml(_details(selected[0]) if selected else "")
        self.examples.setVisible(bool(selected))
        for action in (self.add, self.ignore):
            action.setEnabled(bool(selected))

    def _add(self) -> None:
        if selected := self._selected():
            entries = [entry_for(found) for found in selected]
            self.edit(f"Add {quoted(e.text for e in entries)}", lambda p: adding(p, entries))
            self._advance()

    def _ignore(self) -> None:
        if not (texts := [found.text for found in self._selected()]):
            return
        try:
            mining.ignore(self.session.library, texts)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self._dismissed.update(texts)
        undo = "Undo", lambda: self._unignore(texts)
        self.job.banner.say(Tone.INFO, f"Ignoring {quoted(texts)}.", undo)
        self._advance()

    def _unignore(self, texts: list[str]) -> None:
        mining.ignore(self.session.library, texts, on=False)
        self._dismissed.difference_update(texts)
        self.job.banner.clear()
        self._list()

    def _advance(self) -> None:
        if isinstance(table := self.tabs.currentWidget(), Table):
            place = next(iter(table.selected_rows()), 0)
            self._list()
            table.select_row(min(place, len(table.rows) - 1))
            table.setFocus()

    def _protect(self) -> None:
        cast = self._unprotected()
        self.edit("Protect my cast", lambda p: replace(p, protected=(*p.protected, *cast)))
        self._list()


def _details(found: Finding) -> str:
    lines = [
        f"{as_html(each.before)}<b>{as_html(each.match)}</b>{as_html(each.after)}"
        for each in found.examples
    ]
    if found.kind is not Kind.CONSTRUCTION and (others := found.variants[1:]):
        lines.insert(0, f"<i>{as_html(f'Also covers {quoted(others, _WORDINGS_NAMED)}.')}</i>")
    return "".join(f'<p style="margin: 3px">{line}</p>' for line in lines)


def show(window: QWidget, session: Session) -> None:
    MineDialog(window, session)
