"""Find out which vocabulary a model has, look into it, and move a profile to another."""

from __future__ import annotations

from array import array
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import existing_path
from ltbias_gui.library.profiles.editing import for_model, ids_as_text, token_entries
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.problem import Fix
from ltbias_gui.plan.result import EntryPlan
from ltbias_gui.plan.statuses import Route
from ltbias_gui.profile import Entry, Mode, Profile
from ltbias_gui.servers import keys
from ltbias_gui.text.wording import counted, rate_text
from ltbias_gui.text.words import visible
from ltbias_gui.vocab import Confidence, Guess, Identity, rank_vocabularies, search_tokens
from ltbias_gui.vocab.sources.locate import TOKENIZER_ENDINGS


def from_name_or_path(workspace: Workspace, text: str) -> tuple[str, Identity]:
    """A model name, a vocabulary's key or a path; returned with the name to show for it."""
    library = workspace.library
    if library.vocabularies.available(text):
        return text, replace(library.identify(text), vocabulary=text, confidence=Confidence.EXACT)
    if path := existing_path(text):
        found = from_file(workspace, path)
        return found.name or path.name, found
    if text.endswith((*TOKENIZER_ENDINGS, ".xz")):
        raise LtbiasError(f"Can't read {text}: no such file.")
    return text, library.identify(text)


def from_file(workspace: Workspace, path: Path) -> Identity:
    workspace.progress(None, f"Reading {path.name}")
    return workspace.library.vocabularies.add_file(path)


def from_server(workspace: Workspace, url: str, key: str = "", model: str = "") -> Identity:
    """What the server's tokenize route shows outranks the model's name."""
    from ltbias_gui.servers.server import connect  # noqa: PLC0415 (seam: the server client)

    workspace.progress(None, "Asking the server")
    server = connect(url, key or keys.load_key(url), model)
    named = workspace.library.identify(server.model)
    found, how = named, "has no route that tokenizes, so only the name tells"
    if server.can_tokenize:
        found = workspace.library.vocabularies.identify_by_probe(server.tokenize)
        how = "was asked to tokenize a test phrase"
    runs = f"runs {server.model} and " if server.model else ""
    warning = found.warning
    if not server.backend.abilities.takes_ids:
        warning = f"{server.backend.no_bias}. Use the relay, or export prompt text."
    reason = f"{server.backend.label} {runs}{how}. {found.reason}"
    return replace(
        found, name=server.model, reason=reason, warning=warning, architecture=named.architecture
    )


def guess_id_source(workspace: Workspace, profile: Profile) -> list[Guess]:
    workspace.progress(None, "Reading the ids in each vocabulary")
    ids = [token for entry in _unnamed_ids(profile) for token in entry.ids]
    return rank_vocabularies(ids, workspace.library.vocabularies)


def naming_ids(workspace: Workspace, profile: Profile, vocabulary: str) -> Fix:
    """Turn the ids that name no tokenizer into text, as `vocabulary` reads them."""
    source = workspace.library.vocabularies.read(vocabulary)
    entries = _unnamed_ids(profile)
    texts = tuple(new for entry in entries for new in ids_as_text(entry, source))
    return Fix("Turn ids into text", remove=tuple(entry.key for entry in entries), add=texts)


def _unnamed_ids(profile: Profile) -> list[Entry]:
    return [entry for entry in profile.entries if entry.mode is Mode.IDS and not entry.vocabulary]


class Change(NamedTuple):
    text: str
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    collateral_before: str
    collateral_after: str


class Move(NamedTuple):
    profile: Profile
    """The copy; not stored yet."""
    changes: tuple[Change, ...]
    collateral_before: float | None
    collateral_after: float | None
    missing: str
    """Why the other model has no tokenizer yet; empty if it has one."""

    @property
    def summary(self) -> str:
        if self.missing:
            return f"The copy has no token ids yet. {self.missing}"
        gained = sum(len(change.gained) for change in self.changes)
        lost = sum(len(change.lost) for change in self.changes)
        rates = (self.collateral_before, self.collateral_after)
        before, after = ("unknown" if rate is None else rate_text(rate) for rate in rates)
        return (
            f"{counted(gained, 'more spelling')} stopped, and {lost:,} no longer. "
            "Other words hit, in 10,000: "
            f"{before} before, {after} after."
        )


def move(
    workspace: Workspace,
    profile: Profile,
    model: str,
    found: Identity | None = None,
    destination: str = "",
) -> Move:
    """A copy for another model. Ids that name no tokenizer are taken to be the old model's."""
    vocabularies = workspace.library.vocabularies
    old = workspace.library.target(profile).vocabulary or ""
    keys = {entry.vocabulary or old for entry in profile.entries if entry.mode is Mode.IDS}
    sources = {key: vocabularies.read(key) for key in keys if vocabularies.available(key)}
    entries: list[Entry] = []
    for entry in profile.entries:
        source = sources.get(entry.vocabulary or old) if entry.mode is Mode.IDS else None
        entries += ids_as_text(entry, source) if source else [entry]
    as_text = replace(profile, entries=tuple(entries), last_export=None)
    copy = replace(as_text, model="", destination=destination or profile.destination)
    copy = for_model(copy, model, found)
    from ltbias_gui.library.status import preview  # noqa: PLC0415 (seam: an export needs none)

    before, rows_before = workspace.plan(as_text), preview.rows(workspace, as_text)
    after, rows_after = workspace.plan(copy), preview.rows(workspace, copy)
    changes = []
    for key, row in rows_after.items():
        had, has = _reached(before.by_key.get(key)), _reached(after.by_key.get(key))
        was = rows_before[key].collateral if key in rows_before else ""
        if had != has or was != row.collateral:
            gained, lost = tuple(sorted(has - had)), tuple(sorted(had - has))
            changes.append(Change(row.text, gained, lost, was, row.collateral))
    changes.sort(key=lambda change: -len(change.lost))
    missing = "" if after.vocabulary else workspace.verdict(copy, after).message
    return Move(copy, tuple(changes), before.collateral, after.collateral, missing)


def _reached(planned: EntryPlan | None) -> set[str]:
    forms = planned.forms if planned else ()
    return {visible(f.text) for f in forms if f.route is not Route.SKIPPED and f.share >= 0.01}


class Tokens(NamedTuple):
    """Search results, packed so that 260,000 of them cross between processes in no time."""

    ids: array[int]
    text: str
    ends: array[int]
    special: bytes

    def piece(self, row: int) -> str:
        return self.text[self.ends[row - 1] if row else 0 : self.ends[row]]


def find_tokens(workspace: Workspace, key: str, query: str, pattern: bool = False) -> Tokens:
    vocabulary = workspace.library.vocabularies.load(key)
    ids = search_tokens(vocabulary, query, pattern=pattern)
    pieces = [vocabulary.piece(token) for token in ids]
    special = bytes(token in vocabulary.special for token in ids)
    return Tokens(
        array("i", ids), "".join(pieces), array("i", accumulate(map(len, pieces))), special
    )


def entries_for(workspace: Workspace, key: str, tokens: list[int], bias: float) -> list[Entry]:
    vocabulary = workspace.library.vocabularies.load(key)
    return token_entries(tokens, vocabulary, Entry.of_ids(tokens, bias, key))
