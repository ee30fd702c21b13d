"""Formats that are little more than a list: .tiktoken, tekken.json and SentencePiece models."""

from __future__ import annotations

from binascii import a2b_base64
from typing import Any

from ltbias_gui.vocab import splits
from ltbias_gui.vocab.piece_model import read_model
from ltbias_gui.vocab.sources import found
from ltbias_gui.vocab.sources.found import Found, UnusableError, by_id, from_pieces, gaps
from ltbias_gui.vocab.table import MAX_TOKENS, Algorithm, Recipe, TokenTable

_KIMI_TOKENS = 163_584


def read_tiktoken(content: bytes) -> Found:
    rows = [line.split() for line in content.splitlines() if line.strip()]
    ranked = {int(rank): a2b_base64(text, strict_mode=True) for text, rank in rows}
    if len(ranked) < max(len(rows), 256):
        raise ValueError("a rank is repeated, or there are fewer tokens than bytes")
    tokens = by_id(ranked)
    recipe = Recipe(Algorithm.BYTES, "kimi-k2" if len(tokens) == _KIMI_TOKENS else "llama3")
    return Found(TokenTable(tokens, gaps(tokens), recipe), caveat=found.guessed_splits())


def read_tekken(document: dict[str, Any]) -> Found:
    config = document["config"]
    size, reserved = config["default_vocab_size"], config["default_num_special_tokens"]
    if not 0 <= reserved < size <= min(MAX_TOKENS, reserved + len(document["vocab"])):
        raise UnusableError("claims a number of tokens that it doesn't hold")
    texts = {token: b"<SPECIAL_%d>" % token for token in range(reserved)}
    for row in (document.get("special_tokens") or [])[:reserved]:
        texts[row["rank"]] = row["token_str"].encode()
    # The file lists more tokens than the model uses.
    for row in document["vocab"][: size - reserved]:
        texts[reserved + row["rank"]] = a2b_base64(row["token_bytes"])
    tokens = by_id(texts)
    known = splits.name_of([config["pattern"]])
    table = TokenTable(
        tokens, gaps(tokens).union(range(reserved)), Recipe(Algorithm.BYTES, known or "tekken")
    )
    return Found(table, caveat="" if known else found.guessed_splits())


def read_sentencepiece(content: bytes) -> Found:
    pieces, model = read_model(content)
    return from_pieces(pieces, lambda: model)
