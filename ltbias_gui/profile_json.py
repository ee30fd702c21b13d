"""The profile file format, for the store and for sharing. `docs/profile-format.md` describes it."""

from __future__ import annotations

import json
import re
from collections.abc import Container
from dataclasses import fields, replace
from itertools import count
from typing import Any, TypeVar

import msgspec

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import CHATS, Aim, Entry, Mode, Origin, Profile, one_line

FORMAT = "ltbias-profile"
VERSION = 3

_Value = TypeVar("_Value", Entry, Profile)
_ALWAYS_WRITTEN = ("text", "bias", "mode", "key")
_Row = msgspec.defstruct(
    "_Row",
    [(f.name, Any, None if f.name in _ALWAYS_WRITTEN else f.default) for f in fields(Entry)],
    omit_defaults=True,
)
_ROWS: Any = list[_Row]  # type: ignore[valid-type]  # made at import
_ROW_START = '{"text": '
"""No string can hold this, since its quotation marks would be escaped."""
_CHOICES = {"mode": Mode, "aim": Aim, "origin": Origin}
_KIND_NAMES = {
    "str": "text",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "array": "a list",
    "object": "an object",
}
_NEW_IN_2 = {
    *("source", "own"),
    *("model_architecture", "shared_list", "max_ids", "max_strings", "persona", "characters"),
}
_NEW_IN_3 = {"spared", "narration_only", "imports"}
_SOURCE_OF_TAG_IN_1 = {
    "roleplay-cliches": "roleplay-cliches",
    "stock-names": "stock-names",
    "assistant-speak": "assistant-speak",
    "formatting": "formatting",
    "dont-speak-for-me": "dont-speak-for-me",
    "mined": CHATS,
}


class NewerFormatError(LtbiasError):
    """The file is sound, but from a later ltbias. It must be left as it is."""


def dumps(profile: Profile) -> str:
    """One entry a line, with defaults left out, so that the file reads and diffs well."""
    head: dict[str, object] = {"format": FORMAT, "version": VERSION}
    head |= {f.name: getattr(profile, f.name) for f in fields(profile) if f.name != "entries"}
    lines = "".join(f'  "{name}": {_line(value)},\n' for name, value in head.items())
    rows = _line(_rows(profile))[1:-1].replace(f", {_ROW_START}", f",\n    {_ROW_START}")
    rows = f"\n    {rows}" if rows else ""
    return f'{{\n{lines}  "entries": [{rows}\n  ]\n}}\n'


def _line(value: object) -> str:
    try:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    except UnicodeEncodeError:  # such as a path that is not Unicode
        return json.dumps(msgspec.to_builtins(value))


def _rows(profile: Profile) -> list[Any]:
    rows: list[Any] = msgspec.convert(profile.entries, _ROWS, from_attributes=True)
    for row in rows:
        if row.bias == int(row.bias):
            row.bias = int(row.bias)
    return rows


def parse(content: bytes | str, source: str) -> Any:
    """The standard parser takes UTF-16 and a BOM, as editors save them, and tells the line."""
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise LtbiasError(f"{source}{_syntax_fault(error)}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LtbiasError(f"{source}, line {line}: this is not UTF-8. Save it as that.") from error
    except (ValueError, RecursionError) as error:
        raise LtbiasError(f"{source} is not readable JSON text.") from error


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before + after:
        return " is empty"
    reason = error.msg.lower().removesuffix(" at")
    if before.endswith(",") and after.startswith(("]", "}")):
        reason = "there is a comma too many before this bracket"
    elif after.startswith(("//", "#", "`")):
        reason = "JSON can't hold comments or Markdown"
    return f", line {error.lineno}, column {error.colno}: {reason}"


def loads(content: bytes | str, source: str) -> Profile:
    return from_json(parse(content, source), source)


def is_profile(document: object) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def from_json(document: Any, source: str) -> Profile:
    if not is_profile(document):
        raise LtbiasError(f"{source} is not an ltbias profile.")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise LtbiasError(f"{source} has no valid “version”.")
    if version > VERSION:
        raise NewerFormatError(
            f"{source} was saved by a newer ltbias (format {version}). Update ltbias to open it."
        )
    if not isinstance(document.get("entries"), list):
        raise LtbiasError(f"{source}: “entries” must be a list.")
    entries: dict[str, Entry] = {}
    for number, row in enumerate(document["entries"], 1):
        place = f"{source}, entry {number}"
        if not isinstance(row, dict) or "bias" not in row:
            raise LtbiasError(f"{place}: expected an object with “text” and “bias”.")
        entry = _convert({"key": ""} | row, Entry, version, place)
        if not entry.key or entry.key in entries:  # rows get typed and copied by hand
            entry = replace(entry, key=_steady_key(entry, entries))
        entries[entry.key] = entry
    head = document | {"entries": (), "last_export": document.get("last_export") or None}
    profile = _convert(head, Profile, version, source)
    name = one_line(profile.name) or profile.name
    try:
        profile = replace(profile, name=name, entries=tuple(entries.values()))
    except LtbiasError as error:
        raise LtbiasError(f"{source}: {error}") from error
    return _from_format_1(profile) if version == 1 else profile


def _convert(row: dict[str, Any], kind: type[_Value], version: int, place: str) -> _Value:
    if version < 3:  # a format ignores fields that it doesn't know, whatever they hold
        row = {name: value for name, value in row.items() if name not in _NEW_IN_3}
    if version == 1:
        row = {name: value for name, value in row.items() if name not in _NEW_IN_2}
        if row.get("origin") not in list(Origin):
            row.pop("origin", None)
    for name in _CHOICES:
        if isinstance(row.get(name), str):
            row[name] = row[name].strip().lower()
    try:
        return msgspec.convert(row, kind)
    except msgspec.ValidationError as error:
        raise LtbiasError(f"{place}: {_in_words(str(error))}.") from error
    except (LtbiasError, ValueError) as error:
        raise LtbiasError(f"{place}: {error}") from error


def _in_words(message: str) -> str:
    """msgspec's "Expected `float`, got `str` - at `$.bias`" as "“bias” must be a number"."""
    reason, _, path = message.removesuffix("`").partition(" - at `$.")
    if path in _CHOICES:
        return f"“{path}” must be one of {', '.join(filter(None, _CHOICES[path]))}"
    subject = re.sub(r"(.*)\[\d+\]”$", r"each item of \1”", f"“{path}”")
    if expected := re.match(r"Expected `(\w+)", reason):
        return f"{subject} must be {_KIND_NAMES.get(expected[1], expected[1])}"
    if missing := re.match(r"Object missing required field `(\w+)", reason):
        return f"{subject} needs “{missing[1]}”" if path else f"“{missing[1]}” is missing"
    return f"{subject}: {reason.lower()}"


def _steady_key(entry: Entry, taken: Container[str]) -> str:
    """The same at each read, so that every window and process means the same row by it."""
    import hashlib  # noqa: PLC0415 (heavy)

    seeds = (ascii((entry.mode.value, entry.text, number)) for number in count())
    keys = (hashlib.sha256(seed.encode()).hexdigest()[:12] for seed in seeds)
    return next(key for key in keys if key not in taken)


def _from_format_1(profile: Profile) -> Profile:
    """Format 1 showed an entry's source only by its tags and origin, and the persona only as
    the one entry of its pack. Its last export is repeated as it was, until the destination changes.
    """

    def with_source(entry: Entry) -> Entry:
        tagged = (_SOURCE_OF_TAG_IN_1[tag] for tag in entry.tags if tag in _SOURCE_OF_TAG_IN_1)
        source = next(tagged, "SillyTavern" if entry.origin else "")
        return replace(entry, source=source) if source else entry

    entries = tuple(map(with_source, profile.entries))
    persona = next((entry.text for entry in entries if entry.source == "dont-speak-for-me"), "")
    last = profile.last_export
    last = replace(last, profile_destination=profile.destination) if last else None
    return replace(profile, entries=entries, persona=persona, last_export=last)
