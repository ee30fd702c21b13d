"""SentencePiece's model file, read and written by its own protocol buffer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ltbias_gui.vocab.table import TokenTable, ids_in

NORMAL, UNKNOWN, CONTROL, USER, UNUSED, BYTE = range(1, 7)
"""The kinds of piece. GGUF numbers its tokens' types alike."""

Piece = tuple[bytes, float, int]
"""Its text as the file has it, its score and its kind."""

SPACE = "▁".encode()


def read_model(content: bytes) -> tuple[list[Piece], bytes]:
    """Its pieces, and the model as it encodes a continuation. Raises ValueError if damaged."""
    from google.protobuf.message import DecodeError  # noqa: PLC0415 (heavy)

    model = _new_model()
    try:
        model.ParseFromString(content)
    except DecodeError as error:
        raise ValueError(str(error)) from error
    if not (model.pieces and model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
        raise ValueError("pieces, trainer settings or normaliser missing")
    pieces = [(str.encode(each.piece), each.score, each.type) for each in model.pieces]
    return pieces, _as_continuation(model)


def write_model(pieces: Iterable[Piece], *, byte_fallback: bool, unigram: bool = False) -> bytes:
    model = _new_model()
    for text, score, kind in pieces:
        model.pieces.add(piece=text.decode(errors="backslashreplace"), score=score, type=kind)
    model.trainer_spec.model_type = "UNIGRAM" if unigram else "BPE"
    model.trainer_spec.byte_fallback = byte_fallback
    return _as_continuation(model)


def _new_model() -> Any:
    from sentencepiece import sentencepiece_model_pb2  # noqa: PLC0415 (heavy)

    return sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]  # made at import


def _as_continuation(model: Any) -> bytes:
    """Without the dummy space in front, and without squeezing spaces."""
    model.normalizer_spec.add_dummy_prefix = False
    model.normalizer_spec.remove_extra_whitespaces = False
    return bytes(model.SerializeToString())


def model_from_table(table: TokenTable) -> bytes:
    """The model that a "pieces" recipe stands for."""
    recipe = table.recipe
    whole = set(ids_in(recipe.whole))
    unknown = min(table.special)

    def piece(token: int, text: bytes) -> Piece:
        if token in table.special:
            return b"<\t%d>" % token, 0, UNKNOWN if token == unknown else CONTROL
        if 0 <= token - recipe.first_byte < 256:
            return b"<0x%02X>" % text[0], 0, BYTE
        score = -1e9 if recipe.spaces_last and not text.strip(b" ") else -token
        return text.replace(b" ", SPACE), score, USER if token in whole else NORMAL

    return write_model((piece(*each) for each in enumerate(table.tokens)), byte_fallback=True)
