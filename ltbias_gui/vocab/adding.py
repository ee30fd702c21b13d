"""Taking in a user's tokenizer: read it, recognise it, try it, keep it."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path

import msgspec

from ltbias_gui import __version__
from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import read_cache, write_cache
from ltbias_gui.vocab import recognise
from ltbias_gui.vocab.encoders import encoder_for
from ltbias_gui.vocab.families import Family
from ltbias_gui.vocab.identity import Confidence, Identity
from ltbias_gui.vocab.probe import TEXTS
from ltbias_gui.vocab.sources.detect import read_file
from ltbias_gui.vocab.sources.found import Found
from ltbias_gui.vocab.sources.locate import is_bare_tokenizer, locate
from ltbias_gui.vocab.storage import Storage, VocabularyHeader
from ltbias_gui.vocab.table import TokenTable, fingerprint

_LONGEST_NAME = 120


def add_file(storage: Storage, picked: Path) -> Identity:
    path, name = locate(picked)
    return replace(_add(storage, path, name), tokenizer_only=is_bare_tokenizer(picked, path))


def _add(storage: Storage, path: Path, name: str) -> Identity:
    try:
        stat = path.stat()
    except OSError as error:
        raise LtbiasError(f"Can't read {path}: {cause(error)}.") from error
    stamp = (__version__, path.absolute(), name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    memo = storage.cache / f"identity-{_hash(ascii(stamp).encode())}"
    if remembered := read_cache(memo):
        identity = msgspec.json.decode(remembered, type=Identity)
        if identity.vocabulary and _sound_tokens(storage, identity.vocabulary):
            return identity
    found = read_file(path)
    # A GGUF's own name is often a leftover of its conversion; a blob's file name is a checksum.
    name = found.name if found.name and name.startswith("sha256-") else name
    identity = keep(storage, found, name, str(path), recognise.family_of(found.table))
    write_cache(memo, msgspec.json.encode(identity))
    return identity


def keep(storage: Storage, found: Found, name: str, source: str, family: Family | None) -> Identity:
    name = "".join(filter(str.isprintable, name))[:_LONGEST_NAME].strip()
    member = recognise.as_member(found.table, family) if family else None
    if family and member:
        table, probes, digest = member, family.probes, family.fingerprint
    else:
        table, probes = _try_out(found, source)
        digest = fingerprint(table.tokens, table.core())

    key, family_id = None, family.id if family else None
    if family and (member or not family.fingerprint):
        base = _sound_tokens(storage, family.id)
        if base is None:
            storage.add(VocabularyHeader(family.id, family.label, family.id, digest, probes), table)
        if base is None or recognise.adds_nothing(table, base):
            key = family.id
    if key is None:
        key = f"{family_id or 'file'}-{_hash(table.pack())}"
        label = f"{name or 'Unnamed'} ({family.label if family else 'own tokenizer'})"
        if _sound_tokens(storage, key) is None:
            storage.add(VocabularyHeader(key, label, family_id, digest, probes), table)

    return Identity(
        family=family_id,
        vocabulary=key,
        confidence=Confidence.EXACT,
        reason=f"{_reason(family)} {'' if member else found.caveat}".strip(),
        name=name,
        verified=bool(family and family.fingerprint),
        architecture=found.architecture,
    )


def _reason(family: Family | None) -> str:
    if family is None:
        return "This tokenizer is none that ltbias knows by name, so it is used as the file has it."
    if family.fingerprint:
        return f"The file's tokens are those of the {family.label} tokenizer."
    return (
        f"The file looks like the {family.label} tokenizer and is used as it is. "
        "ltbias has no fingerprint of that family to verify it with."
    )


def _try_out(found: Found, source: str) -> tuple[TokenTable, list[list[int]]]:
    """A tokenizer that can't encode is refused now, not in the middle of an export."""
    try:
        table = replace(found.table, model=found.model())
        probes = encoder_for(table).encode_many(TEXTS)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in tokenizers is not an Exception
        raise LtbiasError(f"The tokenizer in {source} is damaged: it doesn't run.") from error
    if not any(probes):
        raise LtbiasError(f"The tokenizer in {source} has no tokens for ordinary text.")
    return table, probes


def _sound_tokens(storage: Storage, key: str) -> list[bytes] | None:
    """None if the vocabulary is missing or damaged, so that adding its file again mends it."""
    try:
        return storage.table(key).tokens
    except LtbiasError:
        return None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
