"""Edits as pure functions of profiles and entries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import destination_of
from ltbias_gui.profile import Entry, Mode, Profile, bias_label, new_key
from ltbias_gui.text.words import is_whole_text
from ltbias_gui.vocab import Identity, Vocabulary

_ID_LIST = re.compile(r"\[?\s*[0-9]{1,9}(?:[\s,]+[0-9]{1,9})*[\s,]*\]?")


def typed_entries(
    text: str, bias: float, mode: Mode = Mode.WORD, *, inflect: bool = True, vocabulary: str = ""
) -> list[Entry]:
    """What one typed line stands for: an entry, or all the phrases of a pattern."""
    bracketed = text.strip().startswith("[") and text.strip().endswith("]")
    if mode is Mode.IDS or (mode is Mode.WORD and bracketed and _ID_LIST.fullmatch(text.strip())):
        return [Entry.of_ids(parse_ids(text), bias, vocabulary)]
    if mode is Mode.WORD:
        from ltbias_gui.text import patterns

        phrases = [phrase.strip() for phrase in patterns.expand(text)]
        return [Entry(phrase, bias, inflect=inflect) for phrase in phrases]
    return [Entry(_unshown(text), bias, mode)]


def parse_ids(text: str) -> tuple[int, ...]:
    if not _ID_LIST.fullmatch(text.strip()):
        raise LtbiasError(f"Token ids are whole numbers, such as [1234, 567], not “{text}”.")
    return tuple(map(int, re.findall("[0-9]+", text)))


def shown_text(entry: Entry) -> str:
    """With the spaces that matter made visible. `retyped` takes the same signs back."""
    if entry.mode in (Mode.WORD, Mode.IDS):
        return entry.text.replace("\n", "↵")
    edges = re.sub(r"^ +| +$", lambda spaces: "␣" * len(spaces[0]), entry.text)
    return edges.replace("\n", "↵")


def _unshown(text: str) -> str:
    return text.replace("␣", " ").replace("↵", "\n")


def retyped(entry: Entry, text: str) -> dict[str, object]:
    """The fields that change when the user rewrites an entry's text."""
    if entry.mode is Mode.IDS:
        ids = parse_ids(text)
        return {"text": str(list(ids)), "ids": ids, "overrides": ()}
    if entry.mode is Mode.WORD:
        return {"text": _unshown(text).strip(), "overrides": ()}
    return {"text": _unshown(text), "overrides": ()}


def adding(profile: Profile, entries: Iterable[Entry]) -> Profile:
    """With the entries that it doesn't have yet."""
    fresh: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        fresh.setdefault(entry.identity, entry)
    for entry in profile.entries:
        fresh.pop(entry.identity, None)
    return profile.with_entries((*profile.entries, *fresh.values()))


def for_model(profile: Profile, name: str, found: Identity | None = None) -> Profile:
    """The profile with another model, whose own tokenizer it follows."""
    proven = found.vocabulary if found and found.confidence == "exact" else None
    return replace(profile, model=name.strip(), model_vocabulary=proven or "", tokenizer="")


def token_entries(tokens: Sequence[int], vocabulary: Vocabulary, like: Entry) -> list[Entry]:
    """Tokens as text, which survives a change of model; those that aren't text stay ids."""
    entries, rest = [], []
    for token in tokens:
        content = vocabulary.bytes_of(token)
        if content and token not in vocabulary.special and is_whole_text(content):
            entries.append(_as_text(like, content.decode()))
        else:
            rest.append(token)
    if rest:
        ids = Entry.of_ids(rest, like.bias, vocabulary.key)
        entries.append(replace(ids, enabled=like.enabled, tags=like.tags, note=like.note))
    return entries


def ids_as_text(entry: Entry, source: Vocabulary) -> list[Entry]:
    """An entry of ids, read with the vocabulary that they came from."""
    if entry.sequence and all(source.bytes_of(t) and t not in source.special for t in entry.ids):
        return [_as_text(entry, source.decode(entry.ids))]
    if entry.sequence and len(entry.ids) > 1:
        return [replace(entry, vocabulary=source.key, key=new_key())]
    return token_entries(entry.ids, source, entry)


def _as_text(like: Entry, text: str) -> Entry:
    return Entry(text, like.bias, Mode.EXACT, like.enabled, tags=like.tags, note=like.note)


class Difference(NamedTuple):
    what: str
    left: str
    right: str


def diff(left: Profile, right: Profile) -> list[Difference]:
    """Where two profiles differ: first their settings, then their entries."""
    found = [
        Difference(title, str(a), str(b))
        for title, a, b in (
            ("Model", left.model, right.model),
            ("Tokenizer", left.tokenizer or "automatic", right.tokenizer or "automatic"),
            ("Destination", destination_of(left).label, destination_of(right).label),
            ("Aim", left.aim, right.aim),
            ("Language", left.language, right.language),
            ("Protected words", ", ".join(left.protected), ", ".join(right.protected)),
        )
        if a != b
    ]
    return found + sorted(_entry_differences(left, right), key=lambda row: row.what.casefold())


def _entry_differences(left: Profile, right: Profile) -> Iterator[Difference]:
    ours = {entry.identity: entry for entry in left.entries}
    theirs = {entry.identity: entry for entry in right.entries}
    for identity, entry in (theirs | ours).items():
        a, b = _described(ours.get(identity)), _described(theirs.get(identity))
        if a != b:
            yield Difference(f"“{entry.text}”", a, b)


def _described(entry: Entry | None) -> str:
    if entry is None:
        return "not listed"
    parts = (
        bias_label(entry.bias),
        "" if entry.enabled else "off",
        "" if entry.mode is Mode.WORD else entry.mode.value,
        "inflections" if entry.inflect else "",
        *(f"{'ticked' if tick.on else 'unticked'} “{tick.piece}”" for tick in entry.overrides),
        *(f"#{tag}" for tag in entry.tags),
        entry.note and f"note: {entry.note}",
    )
    return ", ".join(filter(None, parts))
