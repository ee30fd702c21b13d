"""Which family a file's vocabulary belongs to, going by its tokens alone."""

from __future__ import annotations

from msgspec.structs import replace

from ltbias_gui.vocab.families import FAMILIES, Family
from ltbias_gui.vocab.sources.found import MARKUP, is_marker
from ltbias_gui.vocab.table import PLACEHOLDER, TokenTable, fingerprint, ids_in, spans_of

_MOST_ADDED_WORDS = 300
"""With more, it is a vocabulary of its own that merely begins like a known one."""


def family_of(table: TokenTable) -> Family | None:
    # Longest first, since Llama 3 begins with all of cl100k.
    for family in sorted(FAMILIES.values(), key=_demands, reverse=True):
        marked = all(table.tokens[at : at + 1] == [name.encode()] for at, name in family.marks)
        if marked and not family.fingerprint:
            return family
        if marked and fingerprint(table.tokens, family.core) == family.fingerprint:
            return family if _added_words(table, family) <= _MOST_ADDED_WORDS else None
    return None


def as_member(table: TokenTable, family: Family) -> TokenTable | None:
    """The table with its family's recipe; None if only the file's own can encode it."""
    if not family.fingerprint or _added_words(table, family):
        return None
    tokens, recipe = table.tokens, family.recipe
    whole = []
    if recipe.whole:
        seen = {b"", *tokens[recipe.first_byte + 256 : family.core[-1][1]]}
        for token in ids_in(recipe.whole):
            text = tokens[token] if token < len(tokens) else b""
            if text not in seen and text.isascii() and not is_marker(text):
                whole.append(token)
                seen.add(text)
    special = frozenset(range(len(tokens))).difference(ids_in(family.core), whole)
    return TokenTable(tokens, special, replace(recipe, whole=spans_of(whole)))


def adds_nothing(table: TokenTable, base: list[bytes]) -> bool:
    """Whether `base` has every token of the table, free slots aside."""
    padded = base + [b""] * (len(table.tokens) - len(base))
    return all(
        ours == theirs or not ours or (token in table.special and PLACEHOLDER.fullmatch(ours))
        for token, (ours, theirs) in enumerate(zip(table.tokens, padded, strict=False))
    )


def _demands(family: Family) -> tuple[int, int]:
    return family.core[-1][1] if family.core else 0, len(family.marks)


def _added_words(table: TokenTable, family: Family) -> int:
    known = (ids_in(family.core), ids_in(family.recipe.whole), table.special)
    others = (table.tokens[token] for token in set(range(len(table.tokens))).difference(*known))
    return sum(not MARKUP.fullmatch(text.decode(errors="replace")) for text in others if text)
