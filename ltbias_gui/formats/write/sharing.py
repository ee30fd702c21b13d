"""Formats for other people and for spreadsheets. ltbias reads all of them back."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.write.export import Draft, Job, plain_number
from ltbias_gui.formats.write.losses import loss, partial_loss
from ltbias_gui.profile import Entry, Mode

_COLUMNS = ("text", "bias", "mode", "enabled", "inflect", "tags", "note", "vocabulary", "sequence")
# The apostrophe is here too, so that a reader can always take exactly one off.
_FORMULA = re.compile(r" *[=+\-@'\t\r\n]")
# A longer line could be taken for prose.
_FEW_WORDS = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,7}")
_STEPS = ("To use this file in ltbias, import it or drop it on the window.",)


def profile(job: Job) -> Draft:
    # The last export names folders on this computer, which are nobody else's business.
    text = profile_json.dumps(replace(job.profile, last_export=None))
    note = "The profiles that this one includes are not in the file. Export them too."
    return Draft(text, _STEPS, (note,) if job.profile.includes else ())


def plain_text(job: Job) -> Draft:
    entries = job.profile.entries
    kept = [entry for entry in entries if entry.enabled and _fits_a_line(entry)]
    text = "".join(f"{_line(entry.text, is_first=entry is kept[0])}\n" for entry in kept)
    losses = (
        "Plain text keeps only the words: no biases, match modes, tags, notes or settings.",
        *loss("Left out (switched off)", (e.text for e in entries if not e.enabled)),
        *loss("Left out (not a line of text)", (e.text for e in entries if not _fits_a_line(e))),
        *loss("Favored here, but a plain list suppresses", (e.text for e in kept if e.bias > 0)),
        *_misread(text, kept),
    )
    return Draft(text, _STEPS, losses=losses)


def spreadsheet(job: Job) -> Draft:
    entries = job.profile.entries
    table = io.StringIO()
    csv.writer(table).writerows([_COLUMNS, *map(_row, entries)])
    losses = (
        *partial_loss("Ticks on single tokens are lost", (e.text for e in entries if e.overrides)),
        *partial_loss("Protected words are lost", job.profile.protected),
        *partial_loss(
            "A semicolon splits these tags", (t for e in entries for t in e.tags if ";" in t)
        ),
    )
    note = "An apostrophe in front of a cell keeps it from running as a formula. Leave it there."
    steps = ("Open this file in any spreadsheet.", *_STEPS)
    # Without the byte order mark, Excel garbles everything outside ASCII.
    return Draft(table.getvalue(), steps, (note,), losses, encoding="utf-8-sig")


def _fits_a_line(entry: Entry) -> bool:
    text = entry.text
    return entry.mode is not Mode.IDS and text.splitlines() == [text] and not text.isspace()


def _line(text: str, *, is_first: bool) -> str:
    is_bare = _FEW_WORDS.fullmatch(text) and not (is_first and _looks_like_a_title(text))
    return text if is_bare else f'"{text}"'


def _looks_like_a_title(text: str) -> bool:
    from ltbias_gui.formats.read.headings import role_of, title_words

    return bool(role_of(text) or title_words(text))


def _misread(text: str, entries: list[Entry]) -> tuple[str, ...]:
    """A plain list has no escapes, so stray quotes and brackets can defeat the quoting."""
    from ltbias_gui.formats.read import read_text

    try:
        again = {entry.text for entry in read_text(text, "this list").entries}
    except LtbiasError as error:
        return (f"Use CSV, since ltbias could not import this again: {error}",)
    return loss(
        "Use CSV, or these come back changed", (e.text for e in entries if e.text not in again)
    )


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
    )


def _cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"
