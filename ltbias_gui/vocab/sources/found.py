"""What every reader returns, and the steps that several share."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ltbias_gui.vocab.identity import Architecture
from ltbias_gui.vocab.piece_model import BYTE, NORMAL, SPACE, USER, Piece
from ltbias_gui.vocab.table import MAX_TOKENS, PLACEHOLDER, Algorithm, Recipe, TokenTable

MARKUP = re.compile(r"<[^\n]+>|\[[^\n]+\]")
"""In a byte-level vocabulary, an added token of this form is a chat marker, not text."""
_CHAT_MARK = re.compile(
    rb"<\|.*>|<.*\|>|<(start|end)_of_\w+>|<\w+_token>|<mask>|<2mass>|\[(multimodal|@BOS@|toxic.*)\]"
)

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_SHIFTED = [byte for byte in range(256) if byte not in _PRINTABLE]
_ALPHABET = {byte: byte for byte in _PRINTABLE} | {256 + n: b for n, b in enumerate(_SHIFTED)}
_FOREIGN = re.compile(f"[^{re.escape(''.join(map(chr, _ALPHABET)))}]")


class UnusableError(Exception):
    """Why a file can't be used, as the rest of a sentence that begins with its name."""


@dataclass(frozen=True)
class Found:
    table: TokenTable
    name: str = ""
    """The model's, if the file says."""
    caveat: str = ""
    """What had to be guessed. It doesn't apply if the family turns out to be known."""
    added: frozenset[int] = frozenset()
    """Ids that are put on top of the vocabulary, though they aren't special."""
    model: Callable[[], bytes] = bytes
    """Makes the table's model, which takes time and which a known family doesn't need."""
    architecture: Architecture = Architecture.ORDINARY


def guessed_splits(how: str = "the file doesn't say") -> str:
    return (
        f"ltbias doesn't know its way of cutting up text ({how}), so ids for numbers and "
        "punctuation may differ from the model's."
    )


def from_alphabet(token: str) -> bytes:
    """Byte-level files write each byte as a printable character."""
    try:
        return codecs.charmap_encode(token, "strict", _ALPHABET)[0]
    except UnicodeEncodeError:
        return token.encode(errors="replace")


def unreachable(ids: Mapping[str, int]) -> set[int]:
    """Tokens outside that alphabet, which merging never makes. Command R has such emoji."""
    return {token for text, token in ids.items() if _FOREIGN.search(text)}


def by_id(tokens: Mapping[int, bytes]) -> list[bytes]:
    if not tokens:
        raise UnusableError("holds no tokens")
    if min(tokens) < 0 or max(tokens) >= MAX_TOKENS:
        raise UnusableError(f"has token ids outside the range 0 to {MAX_TOKENS:,}")
    return [tokens.get(token, b"") for token in range(max(tokens) + 1)]


def gaps(tokens: Sequence[bytes]) -> frozenset[int]:
    return frozenset(token for token, text in enumerate(tokens) if not text)


def merges_follow_ids(merges: Iterable[str], ids: Mapping[str, int]) -> bool:
    """Whether the ids alone say in which order to merge. A merge is given as its result."""
    order = [ids[result] for result in merges]
    return bool(order) and order == sorted(order)


def is_marker(piece: bytes) -> bool:
    """Gemma types chat markers and free slots like its HTML tags, which are ordinary text."""
    return bool(_CHAT_MARK.fullmatch(piece) or PLACEHOLDER.fullmatch(piece))


def from_pieces(pieces: Sequence[Piece], model: Callable[[], bytes], name: str = "") -> Found:
    tokens, special, added = [], set(), set()
    for token, (text, _, kind) in enumerate(pieces):
        tokens.append(bytes([int(text[3:5], 16)]) if kind == BYTE else text.replace(SPACE, b" "))
        if kind == USER and not is_marker(text):
            added.add(token)
        elif kind not in (NORMAL, BYTE):
            special.add(token)
    table = TokenTable(tokens, frozenset(special), Recipe(Algorithm.SENTENCEPIECE))
    return Found(table, name, added=frozenset(added), model=model)
