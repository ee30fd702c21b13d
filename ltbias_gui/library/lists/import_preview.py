"""What the window shows of a list before it is imported."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.formats.read.reading import Choices, ImportRow, Numbers, Reading
from ltbias_gui.library.lists import import_updates
from ltbias_gui.library.lists.import_updates import PASTED, ListUpdate, RowState
from ltbias_gui.library.lists.importing import read, source_name
from ltbias_gui.plan import common_entries
from ltbias_gui.profile import DEFAULT_BIAS, Entry, ImportedList, Profile
from ltbias_gui.text.languages import AUTO
from ltbias_gui.text.words import script


class ReadList(NamedTuple):
    reading: Reading
    """Its rows have their source."""
    record: ImportedList
    """The list's name, and the answers with which it was read."""
    common: dict[str, float]
    """By key: the uses in 10,000 words of the rows that are everyday language."""
    is_known: bool
    """The profile had it before."""
    compared: deque[tuple[object, ListUpdate]]
    """The last questions to `compare`, with their answers."""

    def compare(self, profile: Profile, entries: Sequence[Entry]) -> ListUpdate:
        """Remembered, since the preview, its counts and the import mostly ask the same."""
        question = entries, profile.entries, profile.imports
        for asked, update in self.compared:
            if asked == question:
                return update
        update = import_updates.compare(profile, entries, self.record, self.reading.unsure_entries)
        self.compared.append((question, update))
        return update

    def warning(self, entries: Iterable[Entry]) -> str:
        """About those among the entries that are everyday language."""
        texts = {entry.key: entry.text for entry in entries if entry.enabled}
        rates = {texts[key]: rate for key, rate in self.common.items() if key in texts}
        return common_entries.warning(rates) if rates else ""


class ShownGroup(NamedTuple):
    """A group of the preview, and how it starts."""

    name: str
    rows: Sequence[ImportRow]
    doubt: str
    is_ticked: bool
    is_open: bool


def read_for(
    workspace: object, source: Path | str, choices: Choices, profile: Profile | None
) -> ReadList:
    """If the profile had the list before, the answers of that time fill the open ones."""
    reading, name = read(source, choices), source_name(source)
    rows = reading.entries or reading.unsure_entries
    if earlier := profile and import_updates.earlier_import(profile, rows, name):
        answers = replace(
            choices,
            bias=earlier.bias if choices.bias is None else choices.bias,
            inflect=earlier.inflect if choices.inflect is None else choices.inflect,
            numbers=choices.numbers or next((n for n in Numbers if n == earlier.numbers), None),
            commas=earlier.commas if choices.commas is None else choices.commas,
        )
        reading, choices = read(source, answers), answers
    bias = DEFAULT_BIAS if choices.bias is None else choices.bias
    record = ImportedList(
        name, (), bias, bool(choices.inflect), choices.numbers or "", choices.commas
    )
    every = (*reading.entries, *reading.unsure_entries)
    return ReadList(reading, record, everyday(every, profile), bool(earlier), deque(maxlen=2))


def read_and_compare(
    workspace: object, source: Path | str, choices: Choices, profile: Profile | None
) -> ReadList:
    """For the window's worker: compared with a new profile and with this one already."""
    found = read_for(workspace, source, choices, profile)
    for target in filter(None, (Profile(PASTED), profile)):
        found.compare(target, found.reading.entries)
    return found


def everyday(entries: Sequence[Entry], profile: Profile | None) -> dict[str, float]:
    """By key: the uses in 10,000 words of the entries that are everyday language.

    Telling the languages of the Latin alphabet apart is slow, so unless the profile names one,
    they are left to its plan.
    """
    language = profile.language if profile else AUTO
    if language == AUTO and any(script(entry.text) == "LATIN" for entry in entries):
        language = "en"
    return common_entries.among(entries, language)


def shown_groups(reading: Reading, update: ListUpdate) -> list[ShownGroup]:
    """The file's own groups, those in doubt last. A list that comes again is grouped by what has
    become of its rows."""
    shown, placed = [], {row.entry.key for row in update.rows} if update.earlier else set()
    rows = {r.entry.key: r for group in reading.groups if update.earlier for r in group.rows}
    for state in RowState if update.earlier else ():
        found = [
            rows.get(each.entry.key, ImportRow(each.entry, "")) for each in update.having(state)
        ]
        is_news = state in (RowState.NEW, RowState.CHANGED)
        is_open = is_news or state is RowState.GONE
        sure = [replace(row, doubt="") for row in found]
        shown.append(
            ShownGroup(state.capitalize(), sure, "", is_news or state is RowState.SAME, is_open)
        )
    is_open = not reading.entries and sum(len(group.rows) for group in reading.groups) < 200
    for name, listed, doubt in sorted(reading.groups, key=lambda group: bool(group.doubt)):
        if update.earlier:
            listed = tuple(r for r in listed if (doubt or r.doubt) and r.entry.key not in placed)
        shown.append(ShownGroup(name, listed, doubt, not doubt, is_open or not doubt))
    return [group for group in shown if group.rows]
