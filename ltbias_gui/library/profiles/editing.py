"""Edits as pure functions of profiles and entries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.profile import Entry, Mode, Profile, bias_label, folded_name, new_key
from ltbias_gui.text.wording import quoted
from ltbias_gui.text.words import is_whole_text
from ltbias_gui.vocab import Architecture, Confidence, Identity, Vocabulary


def adding(profile: Profile, entries: Iterable[Entry]) -> Profile:
    """With the entries that it doesn't have yet."""
    fresh: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        fresh.setdefault(entry.identity, entry)
    for entry in profile.entries if fresh else ():
        fresh.pop(entry.identity, None)
    return profile.with_entries((*profile.entries, *fresh.values()))


def listing(
    profile: Profile, entries: Sequence[Entry], weighted: Iterable[Entry] = (), **asked: Any
) -> Profile:
    """With entries that the user typed. One that is listed already is switched on, becomes the
    user's, and takes the fields that were `asked` for, and the bias of its like in `weighted`."""
    fields = {entry.identity: asked for entry in entries}
    fields |= {entry.identity: asked | {"bias": entry.bias} for entry in weighted}
    changed = [
        replace(entry, enabled=True, source="", **fields[entry.identity])
        for entry in profile.entries
        if entry.identity in fields
    ]
    return adding(profile.updating(changed), entries)


def removing(library: Library, profile: Profile, text: str, *, own: bool = False) -> Profile:
    """Without the entry, protected word, character or include of that name.

    With `own`, an entry that is shared with other models is switched off for this one instead.
    """
    wanted = folded_name(text)
    alike = [entry for entry in profile.entries if folded_name(entry.text) == wanted]
    entries = [entry for entry in profile.entries if entry.text == text]
    smaller = replace(
        profile.without(entry.key for entry in entries),
        protected=tuple(word for word in profile.protected if word != text),
        characters=tuple(name for name in profile.characters if name != text),
        includes=tuple(
            key
            for key in profile.includes
            if key != text and folded_name(library.name_of(key)) != wanted
        ),
    )
    if smaller == profile:
        hint = f" It has {quoted(entry.text for entry in alike)}." if alike else ""
        raise LtbiasError(f"“{profile.name}” has no “{text}” to remove.{hint}")
    if own and profile.shared_list and entries:
        return profile.updating(replace(entry, own=True, enabled=False) for entry in entries)
    return smaller


def for_model(profile: Profile, name: str, found: Identity | None = None) -> Profile:
    """The profile with another model, whose own tokenizer it follows."""
    found = found or Identity()
    proven = found.vocabulary if found.confidence is Confidence.EXACT else None
    profile = replace(profile, model_vocabulary=proven or "", tokenizer="")
    if found.tokenizer_only and profile.model:  # such a file says nothing else about the model
        return profile
    architecture = "" if found.architecture is Architecture.ORDINARY else found.architecture.value
    return replace(profile, model=name.strip(), model_architecture=architecture)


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
    entry = Entry(text, like.bias, Mode.EXACT, like.enabled)
    return replace(entry, tags=like.tags, note=like.note, source=like.source)


class Difference(NamedTuple):
    what: str
    left: str
    right: str


def diff(left: Profile, right: Profile) -> list[Difference]:
    """Where two profiles differ: first their settings, then their entries."""
    entries = sorted(_entry_differences(left, right), key=lambda row: row.what.casefold())
    return setting_differences(left, right) + entries


def setting_differences(left: Profile, right: Profile) -> list[Difference]:
    return [
        Difference(title, str(a), str(b))
        for title, a, b in (
            ("Model", left.model, right.model),
            ("Tokenizer", left.tokenizer or "automatic", right.tokenizer or "automatic"),
            ("Destination", destination_of(left).label, destination_of(right).label),
            ("Aim", left.aim, right.aim),
            ("Language", left.language, right.language),
            ("Protected words", ", ".join(left.protected), ", ".join(right.protected)),
            ("Persona", left.persona, right.persona),
            ("Characters", ", ".join(left.characters), ", ".join(right.characters)),
            ("Most ids", _cap(left.max_ids), _cap(right.max_ids)),
            ("Most strings", _cap(left.max_strings), _cap(right.max_strings)),
        )
        if a != b
    ]


def _cap(limit: int | None) -> str:
    return "no limit" if limit is None else str(limit)


def _entry_differences(left: Profile, right: Profile) -> Iterator[Difference]:
    ours = {entry.identity: entry for entry in left.entries}
    theirs = {entry.identity: entry for entry in right.entries}
    for identity, entry in (theirs | ours).items():
        a, b = ours.get(identity), theirs.get(identity)
        if a != b and _described(a) != _described(b):
            yield Difference(f"“{entry.text}”", _described(a), _described(b))


def _described(entry: Entry | None) -> str:
    if entry is None:
        return "not listed"
    parts = (
        bias_label(entry.bias),
        "" if entry.enabled else "off",
        "" if entry.mode is Mode.WORD else entry.mode.value,
        "inflections" if entry.inflect else "",
        *(f"{'ticked' if each.on else 'unticked'} “{each.piece}”" for each in entry.overrides),
        *(f"#{tag}" for tag in entry.tags),
        entry.note and f"note: {entry.note}",
    )
    return ", ".join(filter(None, parts))
