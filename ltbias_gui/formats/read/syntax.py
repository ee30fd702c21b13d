"""Text to lists and maps: strict JSON, JSON as people paste it, and YAML."""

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

_END = r"(?=[ \t]*(?:[,:=\]})\n\#]|//|/\*|$))"
_TOKEN = re.compile(
    rf"""(?P<gap>(?:[\s,;]++|(?://|\#)[^\n]*+|/\*(?s:.*?)\*/)*+)(?:
      (?P<set>\{{(?=\s*(?:"[^"\n]*"|'[^'\n]*')\s*[,}}])) | (?P<open>[\[{{(]) | (?P<close>[\]}})])
    | (?P<colon>:|=>?)
    | r?(?P<string>"(?:[^"\\\n]++|\\.)*+"(?!\w)|'(?:[^'\\\n]++|\\.)*+'(?!\w))
    | (?:['“”„‘’`]|"(?=[^"\n]*[“”]))(?P<curly>[^\n]{{0,2000}}?)["'“”‘’`]{_END}
    | (?P<key>[\w$][\w$ .'’-]{{0,200}}+)(?=[:=])
    | (?P<bare>[-+−–]?(?:(?<=[-+−– ])\d+,\d+(?=[ \t]*[}}\n])|[\w.]++(?:(?<=\d[eE])[-+]\d+)?))
    )?""",
    re.VERBOSE,
)
_NEXT_VALUE = {"[": re.compile(r"\[(?![^\W\d])"), "{": re.compile(r"\{"), "(": re.compile(r"\(")}
_PYTHON = {"True": "true", "False": "false", "None": "null", "-inf": "-Infinity"}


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


def parse_near_json(text: str, source: str, start: int = 0) -> tuple[Any, int]:
    """The bracketed value at `start`, or a list of several in a row, and where they end."""
    mended, end = _mend(text, source, start)
    try:
        values = json.loads(mended, object_pairs_hook=_as_object)
    except ValueError:
        import json5  # noqa: PLC0415 (heavy)

        if len(mended) > MAX_JSON5:
            raise _not_json(source, text[:start], "it is too long to mend") from None
        values, error, at = json5.parse(mended, object_pairs_hook=_as_object)
        if error:
            why = "something here is not a number, a text in quotes, or a name with its value"
            raise _not_json(source, text[:start] + mended[:at], why) from None
    return values[0] if len(values) == 1 else values, end


def _mend(text: str, source: str, at: int) -> tuple[str, int]:
    """Supplies what JSON5 insists on: commas, straight quotes, and no Python. Lines stay."""
    parts, closers, after_value = ["["], list[str](), False
    first = text[at]
    while token := _TOKEN.match(text, at):
        kind = token.lastgroup or ""
        is_done = after_value and not closers
        if is_done and not _NEXT_VALUE[first].match(text, token.end("gap")):
            break
        if kind == "gap":
            ended = token.end() == len(text)
            why = "it ends too soon" if ended else "a quotation mark is missing, or one too many"
            raise _not_json(source, text[: at if ended else token.end()], why)
        if kind in ("open", "set"):
            closers.append("}" if kind == "open" and token[kind] == "{" else "]")
            written = "{" if closers[-1] == "}" else "["
        else:
            written = closers.pop() if kind == "close" else _as_json5(kind, token[kind])
        comma = "," if after_value and kind not in ("close", "colon") else ""
        parts.append(comma + "\n" * token["gap"].count("\n") + written)
        after_value, at = kind not in ("open", "set", "colon"), token.end()
        if len(closers) > MAX_DEPTH:
            raise too_deep(source)
    return "".join(parts) + "]", at


def _as_json5(kind: str, written: str) -> str:
    if kind == "string":  # a regular expression's \s must outlive the parser
        return re.sub(r"""(\\[\\"'/nrtu])|\\""", lambda found: found[1] or "\\\\", written)
    if kind == "colon":
        return ":"
    if kind == "bare" and "," not in written:
        return _PYTHON.get(written, re.sub("[−–]", "-", written))
    return json.dumps(written.strip() if kind == "key" else written)


def _not_json(source: str, before: str, why: str) -> LtbiasError:
    line = before.count("\n") + 1
    return LtbiasError(f"{source}, line {line}: this looks like JSON, but {why}.")


def unescape(text: str) -> str:
    """The inside of a string that was copied out of code. Unknown escapes stay as they are."""
    inner = text[1:-1] if text[:1] == '"' else text
    with suppress(ValueError):
        return str(json.loads('"' + _as_json5("string", inner.replace("\\'", "'")) + '"'))
    return text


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
