"""Finding tokens by text, id or pattern."""

from __future__ import annotations

import re
import time

from ltbias_gui.errors import LtbiasError
from ltbias_gui.text.expressions import compile_expression
from ltbias_gui.vocab.vocabulary import Vocabulary

PATTERN_SECONDS = 3.0
_SHOWN = str.maketrans({"␣": " ", "▁": " ", "↵": "\n"})
_SPAN = re.compile(r"([0-9]{1,12})(?:\s*(?:-|–|\.\.)\s*([0-9]{1,12}))?")
_SPANS = re.compile(rf"\s*[#\[]?{_SPAN.pattern}(?:[,\s]+{_SPAN.pattern})*\]?\s*")


def search_tokens(vocabulary: Vocabulary, query: str, *, pattern: bool = False) -> list[int]:
    """Best matches first. A number finds the token with that id, then those that hold it."""
    if not query:
        return list(range(len(vocabulary)))
    text = query.translate(_SHOWN)
    if pattern:
        return _by_pattern(vocabulary, text)
    return list(dict.fromkeys(_by_id(len(vocabulary), query) + _by_text(vocabulary, text)))


def _by_id(size: int, query: str) -> list[int]:
    ids: dict[int, None] = {}
    for first, last in _SPAN.findall(query) if _SPANS.fullmatch(query) else ():
        low, high = sorted((int(first), int(last or first)))
        ids |= dict.fromkeys(range(low, min(high + 1, size)))
    return list(ids)


def _by_text(vocabulary: Vocabulary, text: str) -> list[int]:
    pieces = [token.decode(errors="replace").casefold() for token in vocabulary.tokens]
    wanted, typed = text.casefold(), text.encode(errors="replace")

    def distance(token: int) -> tuple[bool, bool, int]:
        word = pieces[token].lstrip(" ")
        return vocabulary.tokens[token] != typed, not word.startswith(wanted.lstrip(" ")), len(word)

    return sorted((token for token, piece in enumerate(pieces) if wanted in piece), key=distance)


def _by_pattern(vocabulary: Vocabulary, pattern: str) -> list[int]:
    try:
        search = compile_expression(f"/{pattern}/").search
    except LtbiasError as error:
        raise LtbiasError(f"The pattern {error}.") from error
    deadline = time.monotonic() + PATTERN_SECONDS
    found = []
    try:
        for token, text in enumerate(vocabulary.tokens):
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            if text and search(text.decode(errors="replace"), timeout=left):
                found.append(token)
    except (TimeoutError, MemoryError) as error:
        raise LtbiasError("The pattern takes too long to search with. Simplify it.") from error
    return found
