"""What the extension's marks.js needs to find the same matches: the rules and the entries."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry
from ltbias_gui.text import kinds, markup, units
from ltbias_gui.text.cast import PERSONA_PACK
from ltbias_gui.text.expression_tree import tree_of
from ltbias_gui.text.phrases import Gap, Phrase
from ltbias_gui.text.sought import Sought

_T = TypeVar("_T", bound=Hashable)


def page_table(
    wanted: Iterable[Sought], protected: Iterable[Phrase], refused: Iterable[tuple[Entry, str]]
) -> dict[str, Any]:
    """A phrase is a row of numbers: what it needs and its lead, in `contexts`, then for each step
    its place in `gaps` and in `forms`."""
    contexts, gaps, forms = dict[str, int](), dict[Gap, int](), dict[str, int]()

    def row(phrase: Phrase) -> list[int]:
        numbers = [_number(contexts, phrase.needs), _number(contexts, phrase.lead)]
        for step in phrase.steps:
            numbers += _number(gaps, step.gap), _number(forms, " ".join(step.forms))
        return numbers

    entries, skipped = [], list(refused)
    for each in wanted:
        entry = each.entry
        try:
            extras = _extras(each)
        except LtbiasError as error:
            skipped.append((entry, f"The pattern “{entry.text}” {error}."))
            continue
        entries.append([entry.key, entry.text, entry.bias, [*map(row, each.phrases)], *extras])
    safe = [row(phrase) for phrase in protected]
    return {
        "rules": _rules(),
        "entries": entries,
        "protected": safe,
        "contexts": list(contexts),
        "gaps": [list(gap) for gap in gaps],
        "forms": list(forms),
        "skipped": [{"key": entry.key, "text": entry.text, "why": why} for entry, why in skipped],
    }


def _extras(wanted: Sought) -> list[dict[str, Any]]:
    """What few entries have."""
    extras = {
        "expression": wanted.expression and tree_of(wanted.expression),
        "isMarkup": wanted.is_markup,
        "exact": wanted.exact,
        "spared": sorted(wanted.spared),
        "narrationOnly": wanted.entry.narration_only,
        "countsInNames": wanted.entry.source == PERSONA_PACK,
    }
    present = {name: value for name, value in extras.items() if value}
    return [present] if present else []


def _rules() -> dict[str, Any]:
    by_kind = defaultdict(list)
    for word, kind in kinds.listed().items():
        by_kind[kind].append(word)
    return {
        "opener": markup.OPENER,
        "markup": markup.MARKUP,
        "emphasis": markup.EMPHASIS,
        "speech": markup.SPEECH,
        "unit": units.UNIT,
        "lookBack": units.LOOK_BACK,
        "kinds": {kind: " ".join(words) for kind, words in by_kind.items()},
        "guesses": [list(guess) for guess in kinds.GUESSES],
        "nameKinds": kinds.TELLING,
    }


def _number(known: dict[_T, int], value: _T) -> int:
    return known.setdefault(value, len(known))
