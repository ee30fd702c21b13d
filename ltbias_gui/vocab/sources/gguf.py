"""GGUF model files. Only the header is read, however large the weights are."""

from __future__ import annotations

import json
import struct
from dataclasses import replace
from functools import partial
from typing import IO, Any

from ltbias_gui.vocab import piece_model
from ltbias_gui.vocab.identity import Architecture
from ltbias_gui.vocab.piece_model import BYTE, CONTROL, NORMAL, SPACE, UNKNOWN, USER, Piece
from ltbias_gui.vocab.sources import found
from ltbias_gui.vocab.sources.found import Found, UnusableError
from ltbias_gui.vocab.splits import SPLITS
from ltbias_gui.vocab.table import MAX_TOKENS, Algorithm, Recipe, TokenTable

MAX_HEADER = 128_000_000
_MAX_KEYS = 10_000
_MAX_ITEMS = 3 * MAX_TOKENS
_STRING, _ARRAY = 8, 9
_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_PRE_NAMES = {
    "llama3": "llama-bpe llama3 llama-v3 dbrx smaug-bpe falcon3 lfm2 glm4 glm5 chatglm-bpe",
    "qwen2": "qwen2 deepseek-r1-qwen stablelm2 hunyuan grok-2",
    "qwen35": "qwen35",
    "o200k": "gpt-4o llama4 minimax-m2",
    "tekken": "tekken pixtral",
    "gpt2": "gpt-2 phi-2 mpt olmo exaone4",
    "digits-gpt2": "smollm command-r starcoder refact exaone",
    "deepseek-v3": "deepseek-v3 hunyuan-dense",
    "kimi-k2": "kimi-k2",
    "falcon": "falcon",
    "default": "default",
}
_SPLITS_BY_PRE = {pre: name for name, pres in _PRE_NAMES.items() for pre in pres.split()}
_RECURRENT_LAYERS = (".ssm.", ".wkv.", ".shortconv.", ".kda.")
"""Keys with these describe layers that carry a state, in Mamba, RWKV, LFM2 and their hybrids."""
_ABSURD = "is damaged: its header claims sizes that no model has"


class _Header:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.bytes_left = MAX_HEADER
        self.items_left = _MAX_ITEMS
        self.order = "<"

    def take(self, size: int) -> bytes:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise UnusableError(_ABSURD)
        if len(content := self.file.read(size)) < size:
            raise UnusableError("is cut short. If it is still downloading, wait for the end")
        return content

    def numbers(self, code: str, count: int = 1) -> tuple[Any, ...]:
        raw = self.take(count * struct.calcsize(self.order + code))
        return struct.unpack(f"{self.order}{count}{code}", raw)

    def strings(self, count: int = 1) -> list[bytes]:
        size_of = struct.Struct(self.order + "Q").unpack
        return [self.take(*size_of(self.take(8))) for _ in range(count)]

    def value(self, kind: int, depth: int = 0) -> Any:
        if kind == _STRING:
            return self.strings()[0]
        if kind != _ARRAY:
            return self.numbers(_NUMBERS[kind])[0]
        (kind,), (count,) = self.numbers("I"), self.numbers("Q")
        self.items_left -= count
        most = _MAX_KEYS if kind == _ARRAY else MAX_TOKENS
        if count > most or self.items_left < 0 or depth > 1:
            raise UnusableError(_ABSURD)
        if kind == _ARRAY:
            return [self.value(kind, depth + 1) for _ in range(count)]
        return self.strings(count) if kind == _STRING else self.numbers(_NUMBERS[kind], count)

    def read(self) -> dict[str, Any]:
        version = self.take(8)[4:]
        self.order = "<" if version[0] else ">"
        if struct.unpack(self.order + "I", version)[0] not in (2, 3):
            raise UnusableError("is in a version of GGUF that ltbias can't read")
        _, count = self.numbers("Q", 2)
        if count > _MAX_KEYS:
            raise UnusableError(_ABSURD)
        keys = {}
        for _ in range(count):
            key = self.strings()[0].decode(errors="replace").removeprefix("tokenizer.ggml.")
            keys[key] = self.value(self.numbers("I")[0])
        return keys


def read_gguf(file: IO[bytes]) -> Found:
    keys = _Header(file).read()
    return replace(_tokenizer(keys), architecture=_architecture(keys))


def _architecture(keys: dict[str, Any]) -> Architecture:
    if keys.get("general.architecture") in (b"deepseek4", b"deepseek41"):
        return Architecture.DEEPSEEK_4
    if any(layer in key for key in keys for layer in _RECURRENT_LAYERS):
        return Architecture.RECURRENT
    return Architecture.ORDINARY


def _tokenizer(keys: dict[str, Any]) -> Found:
    if not keys.get("tokens"):
        if keys.get("split.no"):
            raise UnusableError(
                "is a later part of a split model. The tokenizer is in the -00001-of- part"
            )
        raise UnusableError(
            "holds no tokenizer. It may be an adapter or an image projector: pick the model itself"
        )
    texts = keys["tokens"]
    kinds = keys.get("token_type") or [NORMAL] * len(texts)
    name = keys.get("general.name", b"").decode(errors="replace")
    model = keys.get("model", b"").decode(errors="replace")
    if len(kinds) != len(texts) or not isinstance(texts[0], bytes):
        raise UnusableError("is damaged: its token lists don't agree")
    if model == "gpt2":
        return _byte_level(keys, list(kinds), name)
    if model not in ("llama", "gemma4", "t5"):
        raise UnusableError(
            f"has a kind of tokenizer that ltbias can't run ({model[:40] or 'unnamed'}). "
            "Use the model's tokenizer.json instead"
        )
    scores = keys.get("scores", ())
    if len(set(scores)) < 2:  # Gemma 4 gives all the same score
        scores = range(0, -len(texts), -1)
    pieces = list(zip(texts, scores, kinds, strict=True))
    return found.from_pieces(pieces, lambda: _piece_model(pieces, unigram=model == "t5"), name)


def _piece_model(pieces: list[Piece], *, unigram: bool) -> bytes:
    # llama.cpp takes empty and repeated pieces and any number of unknowns; sentencepiece doesn't.
    runnable, seen = [], {b""}
    for token, (text, score, kind) in enumerate(pieces):
        text = text.replace(b" ", SPACE)
        usable = kind in (NORMAL, USER, BYTE) and text not in seen
        if usable and not (kind == USER and found.is_marker(text)):
            runnable.append((text, score, kind))
        else:
            runnable.append((b"<\t%d>" % token, 0.0, CONTROL))
        seen.add(text)
    runnable.append((b"<\tunknown>", 0.0, UNKNOWN))
    has_bytes = any(kind == BYTE for _, _, kind in runnable)
    return piece_model.write_model(runnable, byte_fallback=has_bytes, unigram=unigram)


def _byte_level(keys: dict[str, Any], kinds: list[int], name: str) -> Found:
    texts = [text.decode(errors="replace") for text in keys["tokens"]]
    tokens = [
        found.from_alphabet(text) if kind == NORMAL else text.encode()
        for text, kind in zip(texts, kinds, strict=True)
    ]
    added = {i for i, k in enumerate(kinds) if k == USER and not found.MARKUP.fullmatch(texts[i])}
    ids = {text: token for token, text in enumerate(texts)}
    unusual = found.unreachable(ids).union(i for i, k in enumerate(kinds) if k != NORMAL)
    special = found.gaps(tokens) | (unusual - added)
    pre = keys.get("pre", b"default").decode(errors="replace")
    splits = _SPLITS_BY_PRE.get(pre, "llama3")
    caveat = "" if pre in _SPLITS_BY_PRE else found.guessed_splits(pre[:40])
    merges = [merge.decode(errors="replace") for merge in keys.get("merges", ())]
    results = (result for merge in merges if (result := merge.replace(" ", "")) in ids)
    if not added and (not merges or found.merges_follow_ids(results, ids)):
        return Found(TokenTable(tokens, special, Recipe(Algorithm.BYTES, splits)), name, caveat)
    model = partial(_tokenizer_json, ids, merges, {i: texts[i] for i in sorted(added)}, splits)
    return Found(
        TokenTable(tokens, special, Recipe(Algorithm.TOKENIZERS)),
        name,
        caveat,
        frozenset(added),
        model,
    )


def _tokenizer_json(
    ids: dict[str, int], merges: list[str], added: dict[int, str], splits: str
) -> bytes:
    """For a vocabulary whose ids alone don't say how to encode."""
    cutters: list[dict[str, Any]] = [
        {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
        for pattern in SPLITS[splits]
    ]
    off = dict.fromkeys(("add_prefix_space", "trim_offsets", "use_regex"), False)
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    document = {
        "added_tokens": [{"id": token, "content": text, **plain} for token, text in added.items()],
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [*cutters, {"type": "ByteLevel", **off}],
        },
        "model": {"type": "BPE", "vocab": ids, "merges": merges},
    }
    return json.dumps(document).encode()
