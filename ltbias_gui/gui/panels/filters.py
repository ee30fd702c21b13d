"""What narrows the table of entries: a text, a status, and a tag or source."""

from __future__ import annotations

from collections import Counter
from functools import partial

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.panels.entry_model import EntryModel, Filter, own_tags
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Combo, Line, QuietButton, label, pill
from ltbias_gui.gui.widgets.flow import Flow
from ltbias_gui.plan.problem import Action
from ltbias_gui.plan.result import Status

_TITLES = {
    None: "All",
    Status.WORKS: "Work",
    Status.PARTLY: "Partly",
    Status.NO_EFFECT: "No effect",
    Status.OFF: "Off",
}


class Filters(QWidget):
    """The row of statuses. The panel places `line` beside its own."""

    def __init__(self, session: Session, model: EntryModel) -> None:
        super().__init__()
        self._session, self._model = session, model
        self._status: Status | None = None
        self._groups: dict[str, Filter] = {}
        """The tags and sources, by their title in the list."""
        self.line = Line("Filter entries", "Filter", "By text, tag or note.")
        self.line.offer_clearing()
        self.line.setMaximumWidth(self.fontMetrics().averageCharWidth() * 22)
        self.pills = {status: pill("", partial(self.show_status, status)) for status in _TITLES}
        for each in self.pills.values():
            each.setCheckable(True)
        self.group = Combo("Tag or source", explanation="Show one tag or source alone.")
        self.group.setMinimumContentsLength(14)
        self.group.setProperty("look", "pill")
        self.shown = label(tone=Tone.MUTED)
        self._tidy = QuietButton("Tidy up…", partial(session.requested.emit, Action.TIDY))
        self.setLayout(Flow(*self.pills.values(), self.group, self.shown, self._tidy, spacing=5))
        self.line.textChanged.connect(self._apply)
        self.group.activated.connect(self._apply)
        session.switched.connect(self.clear)
        session.edited.connect(self._list_groups)
        session.reviewed.connect(self._count)

    def clear(self) -> None:
        self.group.setCurrentIndex(0)
        self.line.clear()
        self.show_status(None)

    def show_status(self, status: Status | None) -> None:
        self._status = status
        self._apply()

    def _apply(self) -> None:
        wanted = self._groups.get(self.group.key, Filter())
        self._model.set_filter(wanted._replace(text=self.line.text().strip(), status=self._status))
        self._count()

    def _list_groups(self) -> None:
        """A tag or source that is gone no longer hides anything."""
        entries, chosen = self._session.entries, self.group.key
        tags = sorted({tag for entry in entries for tag in own_tags(entry)})
        sources = sorted(set(map(self._model.source, entries)))
        groups = {f"Tagged {tag}": Filter(tag=tag) for tag in tags}
        if len(sources) > 1:
            groups |= {f"From {s}" if s else "Typed by me": Filter(source=s) for s in sources}
        if groups != self._groups:
            self._groups = groups
            self.group.fill([("", "Any tag or source"), *((title, title) for title in groups)])
            self.group.select(chosen if chosen in groups else "")
            self._apply()
        self.group.setVisible(bool(groups))
        self._count()

    def _count(self) -> None:
        overview, total = self._session.overview, len(self._session.entries)
        counts = Counter(overview.counts if overview else {})
        for status, each in self.pills.items():
            number = counts[status] if status else total
            each.setText(f"{_TITLES[status]} {number:,}")
            each.setChecked(status is self._status)
            each.setVisible(bool(number) or status is self._status)
        shown = len(self._model.rows)
        self.shown.setText(f"{shown:,} of {total:,} shown")
        self.shown.setVisible(shown < total)
        problems = overview.problems if overview else ()
        self._tidy.setVisible(any(each.fix.action is Action.TIDY for each in problems))
        self.setVisible(total > 0)
