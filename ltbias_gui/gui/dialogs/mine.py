"""Find clichés in the user's chats, and see whether the profile helps."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QTabWidget, QTextBrowser, QWidget

from ltbias_gui.errors import LtbiasError
from ltbias_gui.gui.dialogs.base import Dialog, pick_files, pick_folder
from ltbias_gui.gui.session import PAINT_MS, Session
from ltbias_gui.gui.widgets.basic import (
    Combo,
    as_html,
    button,
    column,
    label,
    named,
    on_key,
    page,
    row,
    scrolling,
)
from ltbias_gui.gui.widgets.chart import Bar, BarChart
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.library import mining
from ltbias_gui.library.editing import adding
from ltbias_gui.mining import Candidate
from ltbias_gui.text.wording import counted, quoted, rate_text

_TOP = 200
_COLUMNS = {"Cliché": 0, "Count": 7, "Over-use": 10, "Can be stopped": 20}
_TIPS = (
    "Versions with his, her or my are counted and added together.",
    "How often it occurs in these chats.",
    "How many times commoner it is here than in human prose.",
    "How well your destination can suppress it without hitting other words.",
)


class MineDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session, "Find clichés in my chats")
        self.findings: mining.Findings | None = None
        self._paths = [Path(path) for path in session.library.settings.get("chats", list[str]())]
        self._dismissed: set[str] = set()
        self.source = label(tone="muted")
        self.source.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.again = button("Search again", lambda: self.search(self._paths))
        self.model, self.character = Combo("Model"), Combo("Character")
        self.tune = named(
            QCheckBox("Tune this profile's plan to these chats"),
            "Tune the plan",
            "Their word counts sharpen the collateral and the order under a cap, and each entry "
            "shows its hits. The counts stay on this computer.",
        )
        self.tune.setChecked(True)
        empty = "Choose your SillyTavern folder, chat files or plain text. They are only read."
        self.tables = [
            Table(name, _COLUMNS, self._cells, empty, _TIPS)
            for name in ("Phrases and words", "Names")
        ]
        self.examples = named(QTextBrowser(), "Examples")
        self.examples.setPlaceholderText("Examples from your chats appear here.")
        self.chart = BarChart("Listed clichés per 10,000 words", "Nothing to chart yet.")
        self.axis = Combo("Group by", (("time", "Over time"), ("model", "By model")))
        self.add = button(
            "Add (A)", self._add, "Add the selected clichés to the profile.", primary=True
        )
        self.ignore = button("Ignore for good (I)", self._ignore, "Never offer them again.")
        self.protect = button("Protect my cast", self._protect)
        self.protect.hide()

        self.tabs = QTabWidget()
        for table in self.tables:
            self.tabs.addTab(table, table.accessibleName())
            table.on_selection(self._show_examples)
            on_key(table, "A Return Enter", self._add)
            on_key(table, "I Del", self._ignore)
        scroll = scrolling("Chart", self.chart)
        caption = label("Uses of this profile's suppressed entries in 10,000 words", "muted")
        self.tabs.addTab(
            page(column(row(caption, None, self.axis), scroll, margin=4)), "Does it help?"
        )
        self.tabs.currentChanged.connect(self._show_examples)
        self.axis.activated.connect(self._draw)
        for combo in (self.model, self.character):
            combo.setMinimumContentsLength(18)
            combo.activated.connect(lambda: self._run())
        body = row(self.tabs, self.examples)
        body.setStretch(0, 5)
        body.setStretch(1, 3)
        self.present(
            row(
                button(
                    "Choose a folder…",
                    lambda: self.search(pick_folder(self, session, "SillyTavern's folder")),
                ),
                button(
                    "Choose files…",
                    lambda: self.search(pick_files(self, session, "Chats", several=True)),
                ),
                self.source,
                self.again,
                grow=self.source,
            ),
            row(self.model, self.character, None, self.tune),
            body,
            grow=body,
            buttons=(self.protect, None, self.closer(), self.ignore, self.add),
            size=(1060, 640),
        )
        self._show_source()
        self._show_examples()

    def search(self, paths: list[Path]) -> None:
        if paths:
            self._paths = paths
            self.session.remember(chats=[str(path) for path in paths])
            self._show_source()
            self._run()

    def _show_source(self) -> None:
        self.source.setText(", ".join(path.name for path in self._paths))
        self.again.setVisible(bool(self._paths))
        self._fill_filters((), ())

    def _fill_filters(self, models: tuple[str, ...], characters: tuple[str, ...]) -> None:
        for combo, names, every in (
            (self.model, models, "All models"),
            (self.character, characters, "All characters"),
        ):
            key = combo.key
            combo.fill([("", every), *((name, name) for name in names)])
            combo.select(key if key in names else "")
            combo.setEnabled(bool(names))

    def _run(self) -> None:
        request = mining.Request(
            self._paths, _TOP, self.model.key, self.character.key, self.tune.isChecked()
        )
        self.job.worker.reset()
        self.job.run(self._show, mining.mine, request, self.session.current)

    def _show(self, found: mining.Findings) -> None:
        self.findings = found
        self.job.worker.reset()  # gives the chats' memory back
        chats = found.chats
        if found.counts:  # after the list is drawn, since saving a long profile takes a moment
            tune = partial(self.session.set_profile, "Tune to my chats", chat_counts=found.counts)
            QTimer.singleShot(PAINT_MS, self.session, tune)
        self._fill_filters(chats.models, chats.characters)
        read = f"Read {counted(found.replies, 'reply', 'replies')}."
        self.job.banner.say("warning" if chats.notes else "ok", " ".join([read, *chats.notes[:3]]))
        self._list()
        self._draw()
        self.tables[0].select_row(0)
        self.tables[0].setFocus()

    def _unprotected(self) -> list[str]:
        chats = self.findings.chats if self.findings else None
        names = chats.characters + chats.personas if chats else ()
        return [name for name in dict.fromkeys(names) if name not in self.session.current.protected]

    def _list(self) -> None:
        listed = {entry.text.casefold() for entry in self.session.entries} | self._dismissed
        found = self.findings.candidates if self.findings else []
        fresh = [candidate for candidate in found if candidate.text.casefold() not in listed]
        for table, names in zip(self.tables, (False, True), strict=True):
            table.empty_text = "Nothing new stands out here."
            table.show_rows(
                [candidate for candidate in fresh if (candidate.kind == "name") == names]
            )
        cast = self._unprotected()
        self.protect.setVisible(bool(cast))
        self.protect.setText(f"Protect {counted(len(cast), 'name')} of my cast")
        named(self.protect, "Protect my cast", f"So that no bias ever hits {quoted(cast, 12)}.")

    def _cells(self, found: Candidate) -> tuple[str, ...]:
        reach = self.findings.reach.get(found.text, "") if self.findings else ""
        more = f"  (+{counted(len(found.variants) - 1, 'variant')})" * (len(found.variants) > 1)
        return found.text + more, f"{found.count:,}", f"{rate_text(found.ratio)}×", reach

    def _selected(self) -> list[Candidate]:
        table = self.tabs.currentWidget()
        return table.selected() if isinstance(table, Table) else []

    def _show_examples(self) -> None:
        selected = self._selected()
        self.examples.setHtml(
            "".join(
                f"<p>{as_html(each.before)}<b>{as_html(each.match)}</b>{as_html(each.after)}</p>"
                for each in (selected[0].examples if selected else ())
            )
        )
        self.examples.setHidden(self.tabs.currentIndex() >= len(self.tables))
        for action in (self.add, self.ignore):
            action.setEnabled(bool(selected))

    def _draw(self) -> None:
        if usage := self.findings and self.findings.usage:
            if not usage.by_month:
                self.axis.select("model")
            points = usage.by_month if self.axis.key == "time" else usage.by_model
            self.chart.show_bars(
                [Bar(p.label, p.rate, rate_text(p.rate), marked=True) for p in points]
            )

    def _add(self) -> None:
        if selected := self._selected():
            entries = [entry for found in selected for entry in mining.entries_for(found)]
            self.session.edit(
                f"Add {quoted(found.text for found in selected)}", lambda p: adding(p, entries)
            )
            self._advance()

    def _ignore(self) -> None:
        texts = [found.text for found in self._selected()]
        try:
            mining.ignore(self.session.library, texts)
        except LtbiasError as error:
            self.job.banner.fail(str(error))
            return
        self._dismissed.update(map(str.casefold, texts))
        self.job.banner.say(
            "info", f"Ignoring {quoted(texts)}.", ("Undo", lambda: self._unignore(texts))
        )
        self._advance()

    def _unignore(self, texts: list[str]) -> None:
        mining.ignore(self.session.library, texts, on=False)
        self._dismissed.difference_update(map(str.casefold, texts))
        self.job.banner.clear()
        self._list()

    def _advance(self) -> None:
        if isinstance(table := self.tabs.currentWidget(), Table):
            place = next(iter(table.selected_rows()), 0)
            self._list()
            table.select_row(min(place, len(table.rows) - 1))
            table.setFocus()

    def _protect(self) -> None:
        words = (*self.session.current.protected, *self._unprotected())
        self.session.set_profile("Protect my cast", protected=words)
        self._list()


def show(window: QWidget, session: Session) -> None:
    MineDialog(window, session)
