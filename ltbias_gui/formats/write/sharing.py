"""Formats for other people and for spreadsheets. ltbias reads all of them back."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace

from ltbias_gui import profile_json
from ltbias_gui.backends import plain_number
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.write.export import ExportDraft, Job
from ltbias_gui.formats.write.losses import loss, partial_loss
from ltbias_gui.profile import Entry, Mode

_COLUMNS = (
    *("text", "bias", "mode", "enabled", "inflect", "tags", "note", "vocabulary", "sequence"),
    *("spared", "narration_only"),
)
# The apostrophe is here too, so that a reader can always take exactly one off.
_FORMULA = re.compile(r" *[=+\-@'\t\r\n]")
# A longer line could be taken for prose.
_FEW_WORDS = r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,7}"
_STEPS = ("To use this file in ltbias, import it or drop it on the window.",)


def profile(job: Job) -> ExportDraft:
    # The last export names folders on this computer, which are nobody else's business.
    return ExportDraft(profile_json.dumps(replace(job.profile, last_export=None)), _STEPS)


def plain_text(job: Job) -> ExportDraft:
    entries = job.profile.entries
    kept = [entry for entry in entries if entry.enabled and _fits_a_line(entry)]
    bare = [e for e in kept if e.mode is Mode.PATTERN or re.fullmatch(_FEW_WORDS, e.text)]
    unquoted = {entry.text for entry in bare} - _misread(_lines(kept, {e.text for e in bare}), kept)
    text = _lines(kept, unquoted)
    changed = _misread(text, kept)
    losses = (
        *loss("it is switched off", (e.text for e in entries if not e.enabled)),
        *loss("it is not a line of text", (e.text for e in entries if not _fits_a_line(e))),
        *partial_loss("a plain list can only suppress", (e.text for e in kept if e.bias > 0)),
        *partial_loss(
            "it would be imported changed; use CSV", (e.text for e in kept if e.text in changed)
        ),
    )
    note = "Plain text keeps only the words and patterns: no biases, tags, notes or settings."
    return ExportDraft(text, _STEPS, (note,), losses)


def spreadsheet(job: Job) -> ExportDraft:
    entries = job.profile.entries
    table = io.StringIO()
    csv.writer(table).writerows([_COLUMNS, *map(_row, entries)])
    split = (entry.text for entry in entries if ";" in "".join(entry.tags + entry.spared))
    losses = (
        *partial_loss(
            "your choice of its tokens is lost", (e.text for e in entries if e.overrides)
        ),
        *partial_loss("a semicolon splits its tag or spared wording", split),
    )
    notes = ["An apostrophe in front of a cell keeps it from running as a formula. Leave it there."]
    if job.profile.protected:
        notes.append("Your protected words are not in the file.")
    steps = ("Open this file in any spreadsheet.", *_STEPS)
    # Without the byte order mark, Excel garbles everything outside ASCII.
    return ExportDraft(table.getvalue(), steps, tuple(notes), losses, encoding="utf-8-sig")


def _fits_a_line(entry: Entry) -> bool:
    text = entry.text
    return entry.mode is not Mode.IDS and text.splitlines() == [text] and not text.isspace()


def _lines(entries: list[Entry], unquoted: set[str]) -> str:
    return "".join(f"{e.text}\n" if e.text in unquoted else f'"{e.text}"\n' for e in entries)


def _misread(text: str, entries: list[Entry]) -> set[str]:
    """A plain list has no escapes, so a line may come back as a heading, a pattern or in parts."""
    from ltbias_gui.formats.read.reader import read_text  # noqa: PLC0415 (seam: the readers)

    try:
        read = [row.entry for group in read_text(text).groups for row in group.rows]
    except LtbiasError:
        read = []
    again = {(entry.text, entry.mode is Mode.PATTERN) for entry in read}
    return {e.text for e in entries if (e.text, e.mode is Mode.PATTERN) not in again}


def _row(entry: Entry) -> tuple[object, ...]:
    return (
        _cell(str(list(entry.ids)) if entry.mode is Mode.IDS else entry.text),
        plain_number(entry.bias),
        entry.mode.value,
        _yes_no(entry.enabled),
        _yes_no(entry.inflect),
        _cell(";".join(entry.tags)),
        _cell(entry.note),
        _cell(entry.vocabulary),
        _yes_no(entry.sequence),
        _cell(";".join(entry.spared)),
        _yes_no(entry.narration_only),
    )


def _cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"
