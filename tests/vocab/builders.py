"""Small tokenizer files, written the way their makers' tools write them."""

import base64
import json
import struct

_HIDDEN = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
LETTERS = [chr(256 + _HIDDEN.index(byte) if byte in _HIDDEN else byte) for byte in range(256)]
TOY = [bytes([byte]) for byte in range(256)] + [b"sm", b" sm", b"ir", b"irk"]
TOY_MERGES = ["s m", "Ġ sm", "i r", "ir k"]
SMIRK = [257, 259]


def in_alphabet(token):
    return "".join(LETTERS[byte] for byte in token)


def _string(text):
    raw = text.encode()
    return struct.pack("<Q", len(raw)) + raw


def _value(value):
    if isinstance(value, list):
        items = [_value(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(raw for _, raw in items)
    if isinstance(value, str):
        return 8, _string(value)
    return (
        (6, struct.pack("<f", value)) if isinstance(value, float) else (5, struct.pack("<i", value))
    )


def gguf(keys):
    parts = [b"GGUF" + struct.pack("<IQQ", 3, 0, len(keys))]
    for key, value in keys.items():
        kind, raw = _value(value)
        parts.append(
            _string(key if "." in key else f"tokenizer.ggml.{key}") + struct.pack("<I", kind) + raw
        )
    return b"".join(parts)


def byte_gguf(tokens=TOY, controls=("<|end|>",), **keys):
    return gguf(
        {
            "general.name": "Toy Model",
            "model": "gpt2",
            "pre": "gpt-2",
            "tokens": [*map(in_alphabet, tokens), *controls],
            "token_type": [1] * len(tokens) + [3] * len(controls),
            **({"merges": TOY_MERGES} if tokens is TOY else {}),
            **keys,
        }
    )


def tiktoken(tokens=TOY):
    return b"".join(b"%b %d\n" % (base64.b64encode(text), i) for i, text in enumerate(tokens))


def tekken():
    rows = [{"rank": i, "token_bytes": base64.b64encode(t).decode()} for i, t in enumerate(TOY)]
    config = {"pattern": "", "default_vocab_size": 269, "default_num_special_tokens": 10}
    return json.dumps({"config": config, "vocab": rows}).encode()


def tokenizer_json(merges=TOY_MERGES, extra=()):
    from tokenizers import Tokenizer, models, pre_tokenizers

    vocab = {in_alphabet(text): token for token, text in enumerate([*TOY, *extra])}
    tokenizer = Tokenizer(models.BPE(vocab, [tuple(merge.split()) for merge in merges]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.add_special_tokens(["<|end|>"])
    return tokenizer.to_str().encode()
