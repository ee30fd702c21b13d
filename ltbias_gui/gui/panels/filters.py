"""What narrows the table of entries: a text, and one status, tag or source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.panels.entry_model import EntryModel, Filter, own_tags
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import Combo, Line, label, row
from ltbias_gui.plan.statuses import Status

_ALL = "All"
_STATUSES = {
    Status.WORKS: "Working",
    Status.PARTLY: "Partly working",
    Status.NO_EFFECT: "No effect",
    Status.OFF: "Switched off",
}


class Filters(QWidget):
    def __init__(self, session: Session, model: EntryModel) -> None:
        super().__init__()
        self._session, self._model = session, model
        self._groups = {_ALL: Filter()}
        """By their title in the list."""
        self.line = Line("Filter entries", "Filter", "By text, tag or note (Ctrl+F).")
        self.line.offer_clearing()
        self.line.setFixedWidth(self.fontMetrics().averageCharWidth() * 17)
        self.group = Combo("Entries to show", [(_ALL, _ALL)], "Show one status, tag or source.")
        self.shown = label(tone=Tone.MUTED)
        self.setLayout(row(self.shown, self.line, self.group))
        self.line.textChanged.connect(self._apply)
        self.group.activated.connect(self._apply)
        session.switched.connect(self.clear)
        session.reviewed.connect(self._list_groups)

    def clear(self) -> None:
        self.group.select(_ALL)
        self.line.clear()
        self._apply()

    def _apply(self) -> None:
        self._model.set_filter(self._groups[self.group.key]._replace(text=self.line.text().strip()))
        shown, total = len(self._model.rows), len(self._session.entries)
        self.shown.setText(f"{shown:,} of {total:,}")
        self.shown.setVisible(shown < total)

    def _counted_groups(self) -> Iterator[tuple[str, Filter, int]]:
        entries, overview = self._session.entries, self._session.overview
        yield _ALL, Filter(), len(entries)
        for status, title in _STATUSES.items():
            if overview and overview.counts[status]:
                yield title, Filter(status=status), overview.counts[status]
        tags = Counter(tag for entry in entries if entry.tags for tag in own_tags(entry))
        for tag, number in sorted(tags.items()):
            yield f"Tagged {tag}", Filter(tag=tag), number
        if len(sources := Counter(map(self._model.source, entries))) > 1:
            for source, number in sorted(sources.items()):
                yield f"From {source}" if source else "Typed by me", Filter(source=source), number

    def _list_groups(self) -> None:
        """A group that is gone no longer hides anything."""
        chosen, groups = self.group.key, list(self._counted_groups())
        self._groups = {title: wanted for title, wanted, _ in groups}
        self.group.fill((title, f"{title} ({number:,})") for title, _, number in groups)
        self.group.select(chosen if chosen in self._groups else _ALL)
        self._apply()
