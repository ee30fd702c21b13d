"""The profile file format, for the store and for sharing. `docs/profile-format.md` describes it."""

from __future__ import annotations

import json
from dataclasses import asdict, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeVar

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Aim, Entry, LastExport, Mode, Override, Profile, new_key

FORMAT = "ltbias-profile"
VERSION = 1

_Choice = TypeVar("_Choice", Aim, Mode)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_PROFILE_TEXTS = (
    "key",
    "model",
    "model_vocabulary",
    "tokenizer",
    "destination",
    "language",
    "chat_counts",
)
_ENTRY_OPTIONS = {
    "enabled": True,
    "inflect": False,
    "tags": (),
    "note": "",
    "ids": (),
    "vocabulary": "",
    "sequence": False,
    "origin": "",
}
_option_values = attrgetter(*_ENTRY_OPTIONS)
_KIND_NAMES = {str: "text", bool: "true or false", int: "a whole number", list: "a list"}


class NewerFormatError(LtbiasError):
    """The file is sound, but from a later ltbias. It must be left as it is."""


def dumps(profile: Profile) -> str:
    """One entry a line, with defaults left out, so that the file reads and diffs well."""
    head: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    head |= {item.name: getattr(profile, item.name) for item in fields(profile)}
    del head["entries"]
    head["last_export"] = profile.last_export and asdict(profile.last_export)
    lines = [f"  {_encode(name)}: {_encode(value)},\n" for name, value in head.items()]
    # One call is much quicker than one for each row. Quotes in text are escaped, so only a row
    # can start this way.
    rows = _encode([_entry_fields(entry) for entry in profile.entries])[1:-1]
    rows = rows and "\n    " + rows.replace('}, {"text": ', '},\n    {"text": ')
    return "{\n" + "".join(lines) + f'  "entries": [{rows}\n  ]\n}}\n'


def _entry_fields(entry: Entry) -> dict[str, Any]:
    bias = int(entry.bias) if entry.bias == int(entry.bias) else entry.bias
    row: dict[str, Any] = {"text": entry.text, "bias": bias, "mode": entry.mode}
    row |= _changed_options(_option_values(entry))
    if entry.overrides:
        row["overrides"] = [asdict(override) for override in entry.overrides]
    row["key"] = entry.key
    return row


@lru_cache(maxsize=64)  # most entries have the same ones
def _changed_options(values: tuple[Any, ...]) -> dict[str, Any]:
    options = zip(_ENTRY_OPTIONS.items(), values, strict=True)
    return {name: value for (name, default), value in options if value != default}


def loads(content: bytes | str, source: str) -> Profile:
    try:
        return from_json(json.loads(content), source)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise LtbiasError(f"{source}, {place}: {error.msg.lower()}.") from error
    except (ValueError, RecursionError) as error:
        raise LtbiasError(f"{source} is not readable JSON text.") from error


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
    entries: dict[str, Entry] = {}
    place = source
    try:
        for number, row in enumerate(_get(document, "entries", list), 1):
            place = f"{source}, entry {number}"
            entry = _entry(row, entries)
            entries[entry.key] = entry
        place = source
        return _profile(document, tuple(entries.values()))
    except (LtbiasError, ValueError) as error:
        raise LtbiasError(f"{place}: {error}") from error


def _profile(document: dict[str, Any], entries: tuple[Entry, ...]) -> Profile:
    export = document.get("last_export")
    return Profile(
        name=_get(document, "name", str),
        aim=_choice(document, "aim", Aim.BALANCED),
        entries=entries,
        protected=_items(document, "protected", str),
        includes=_items(document, "includes", str),
        last_export=(
            LastExport(*(_get(export, item.name, str) for item in fields(LastExport)))
            if export
            else None
        ),
        **{name: _get(document, name, str) for name in _PROFILE_TEXTS if name in document},
    )


def _entry(row: Any, earlier: dict[str, Entry]) -> Entry:
    text = _get(row, "text", str)
    if type(row.get("bias")) not in (int, float):
        raise LtbiasError("“bias” must be a number.")
    key = _get(row, "key", str, "")
    return Entry(
        text=text,
        bias=row["bias"],
        mode=_choice(row, "mode", Mode.WORD),
        enabled=_get(row, "enabled", bool, True),
        inflect=_get(row, "inflect", bool, False),
        tags=_items(row, "tags", str),
        note=_get(row, "note", str, ""),
        ids=_items(row, "ids", int),
        vocabulary=_get(row, "vocabulary", str, ""),
        sequence=_get(row, "sequence", bool, False),
        overrides=tuple(
            Override(_get(item, "token", int), _get(item, "piece", str), _get(item, "on", bool))
            for item in _get(row, "overrides", list, ())
        ),
        origin=_get(row, "origin", str, ""),
        key=key if key and key not in earlier else new_key(),  # rows get copied by hand
    )


def _get(row: Any, name: str, kind: type, default: Any = None) -> Any:
    if not isinstance(row, dict):
        raise LtbiasError(f"expected an object with “{name}”.")
    if name not in row and default is not None:
        return default
    if type(row.get(name)) is not kind:
        raise LtbiasError(f"“{name}” must be {_KIND_NAMES[kind]}.")
    return row[name]


def _choice(row: Any, name: str, default: _Choice) -> _Choice:
    kind, text = type(default), _get(row, name, str, default)
    try:
        return kind(text.strip().lower())
    except ValueError:
        raise LtbiasError(f"“{name}” must be one of {', '.join(kind)}, not “{text}”.") from None


def _items(row: Any, name: str, kind: type) -> tuple[Any, ...]:
    if name not in row:
        return ()
    items = _get(row, name, list)
    if any(type(item) is not kind for item in items):
        raise LtbiasError(f"each item of “{name}” must be {_KIND_NAMES[kind]}.")
    return tuple(items)
