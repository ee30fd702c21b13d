"""Hugging Face's tokenizer.json."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ltbias_gui.vocab import splits
from ltbias_gui.vocab.sources import found
from ltbias_gui.vocab.table import Algorithm, Recipe, TokenTable

Json = dict[str, Any]

_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


def read_tokenizer_json(document: Json) -> found.Found:
    model = document["model"]
    vocab = model["vocab"]
    ids = vocab if isinstance(vocab, dict) else {row[0]: i for i, row in enumerate(vocab)}
    steps = [step for key in ("pre_tokenizer", "decoder") for step in _steps(document.get(key))]
    byte_level = any(step["type"] == "ByteLevel" for step in steps)
    to_bytes = found.from_alphabet if byte_level else _piece_reader(model)
    texts = {token: to_bytes(text) for text, token in ids.items()}

    special: set[int] = set()
    added: set[int] = set()
    for row in document.get("added_tokens") or ():
        token, text = row["id"], row["content"]
        marker = found.MARKUP.fullmatch(text) if byte_level else found.is_marker(text.encode())
        row["special"] = bool(row.get("special") or marker)
        (special if row["special"] else added).add(token)
        if row["special"] or token not in texts:
            texts[token] = text.encode()
    if (unknown := ids.get(model.get("unk_token"), model.get("unk_id"))) in texts:
        special.add(unknown)
    if byte_level:
        special |= found.unreachable(ids) - added
    tokens = found.by_id(texts)

    recipe = _plain_recipe(document, ids) if byte_level and not added else None
    table = TokenTable(tokens, found.gaps(tokens) | special, recipe or Recipe(Algorithm.TOKENIZERS))
    if recipe:
        return found.Found(table)
    return found.Found(table, added=frozenset(added), model=lambda: _as_continuation(document))


def _steps(part: Json | None) -> Iterator[Json]:
    if part and part["type"] == "Sequence":
        for key in ("normalizers", "pretokenizers", "decoders"):
            for inner in part.get(key, ()):
                yield from _steps(inner)
    elif part:
        yield part


def _piece_reader(model: Json) -> Callable[[str], bytes]:
    """WordPiece marks the pieces inside a word; older BPE marks those at its end."""
    inside, end = model.get("continuing_subword_prefix"), model.get("end_of_word_suffix")

    def to_bytes(text: str) -> bytes:
        if byte := _BYTE.fullmatch(text):
            return bytes.fromhex(byte[1])
        if inside:
            text = text.removeprefix(inside) if text.startswith(inside) else " " + text
        if end and text.endswith(end):
            text = text.removesuffix(end) + " "
        return text.replace("▁", " ").encode()

    return to_bytes


def _plain_recipe(document: Json, ids: dict[str, int]) -> Recipe | None:
    """A recipe that needs the token list only, which loads in a fraction of the time."""
    patterns: list[str] = []
    for step in _steps(document.get("pre_tokenizer")):
        if step["type"] == "ByteLevel":
            patterns += splits.SPLITS["gpt2"] if step.get("use_regex", True) else ()
        elif step["type"] == "Digits" and step.get("individual_digits"):
            patterns.append(r"\p{N}")
        elif step["type"] == "Split" and step["behavior"] == "Isolated":
            patterns.append(step["pattern"].get("Regex", ""))
        else:
            return None
    name = splits.name_of(patterns)
    normalisers = {step["type"] for step in _steps(document.get("normalizer"))}
    merges = (
        merge.replace(" ", "") if isinstance(merge, str) else "".join(merge)
        for merge in document["model"].get("merges", ())
    )
    if name and normalisers <= {"NFC"} and found.merges_follow_ids(merges, ids):
        return Recipe(Algorithm.BYTES, name, nfc=bool(normalisers))
    return None


def _as_continuation(document: Json) -> bytes:
    """The same tokenizer without what it does at the start and end of a whole text."""
    kept = [s for s in _steps(document.get("normalizer")) if s["type"] not in ("Prepend", "Strip")]
    cutters = list(_steps(document.get("pre_tokenizer")))
    for step in cutters:
        if step["type"] in ("ByteLevel", "Metaspace"):
            step["add_prefix_space"] = False
        if step["type"] == "Metaspace":
            step["prepend_scheme"] = "never"
    if any(step["type"] == "Metaspace" for step in cutters):
        # It would drop the spaces that now have to become marks.
        cutters = [step for step in cutters if step["type"] != "WhitespaceSplit"]
    if "dropout" in document["model"]:
        document["model"]["dropout"] = None
    changes = {
        "normalizer": {"type": "Sequence", "normalizers": kept},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": cutters},
        **dict.fromkeys(("post_processor", "truncation", "padding")),
    }
    return json.dumps(document | changes, separators=(",", ":")).encode()
