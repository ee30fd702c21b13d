"""Text to lists and maps: JSON, JSON5 and YAML, each by its library."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import MAX_ENTRIES

MAX_BYTES = 50_000_000
MAX_DEPTH = 64
MAX_JSON5 = 300_000
"""Characters. json5 is pure Python, and reads about 40,000 a second."""


class _Repeat(str):
    """A key that its object has already. It equals no other, so that both rows are kept."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def _as_object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    made: dict[str, Any] = {}
    for key, value in pairs:
        made[_Repeat(key) if key in made else key] = value
    return made


class LimitError(LtbiasError):
    """Unlike other faults, this one is never just a part's."""


def too_deep(source: str) -> LtbiasError:
    return LimitError(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels.")


def too_many(source: str) -> LtbiasError:
    return LimitError(f"{source} has more than the limit of {MAX_ENTRIES:,} entries. Split it up.")


def parse_json(text: str, source: str) -> Any:
    """Strict JSON."""
    try:
        return json.loads(text, object_pairs_hook=_as_object)
    except RecursionError as error:
        raise too_deep(source) from error
    except ValueError as error:
        raise LtbiasError(f"{source} is not valid JSON. {error}.") from error


def parse_json5(text: str, source: str, first_line: int = 1) -> tuple[Any, int]:
    """The value with which the text begins, and the number of line breaks in it."""
    import json5  # noqa: PLC0415 (heavy)

    head = _keeping_escapes(text[:MAX_JSON5].rstrip())
    value, error, end = json5.parse(head, object_pairs_hook=_as_object, consume_trailing=False)
    lines = head.count("\n", 0, end)
    if error:
        why = "a quotation mark, comma or bracket is wrong here. Quotes must be straight"
        if not head[end:].strip():
            why = "it ends too soon" if len(text) <= MAX_JSON5 else "it is not strict JSON"
        raise LtbiasError(f"{source}, line {first_line + lines}: this looks like JSON, but {why}.")
    return value, lines


def unescape(text: str) -> str:
    """The inside of a string that was copied out of code."""
    with suppress(ValueError):
        return str(json.loads('"' + _keeping_escapes(text.replace("\\'", "'")) + '"'))
    return text


def _keeping_escapes(text: str) -> str:
    """A parser would drop the backslash of a regular expression's `\\s`."""
    return re.sub(r"""(\\[\\"'/nrtu])|\\""", lambda found: found[1] or "\\\\", text)


def parse_yaml(text: str, source: str) -> Any:
    """Scalars stay text, so "no" is never false. Aliases could expand without limit."""
    import yaml  # noqa: PLC0415 (heavy)

    loader, depth = getattr(yaml, "CBaseLoader", yaml.BaseLoader), 0
    try:
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise too_deep(source)
            if isinstance(event, yaml.AliasEvent):
                line = getattr(event.start_mark, "line", 0) + 1
                raise LtbiasError(f"{source}, line {line}: YAML aliases aren't read.")
        documents = list(yaml.load_all(text, loader))
    except yaml.YAMLError as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        why = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise LtbiasError(f"{source}, line {line}: this YAML can't be read ({why}).") from error
    return documents[0] if len(documents) == 1 else documents
