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

_MAX_VALUES = 12 * MAX_ENTRIES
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


class Repeats(dict[str, Any]):
    """An object that names a key twice. Those are two rows, where a dict would keep one."""

    pairs: list[tuple[str, Any]]


def make_object(given: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    pairs = list(given)
    if len(plain := dict(pairs)) == len(pairs):
        return plain
    repeats = Repeats(plain)
    repeats.pairs = pairs
    return repeats


def pairs_of(node: dict[str, Any]) -> list[tuple[str, Any]]:
    return node.pairs if isinstance(node, Repeats) else list(node.items())


class LimitError(LtbiasError):
    """Unlike other faults, this one is never just a part's."""


def too_deep(source: str) -> LtbiasError:
    return LimitError(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels.")


def too_many(source: str) -> LtbiasError:
    return LimitError(f"{source} has more than the limit of {MAX_ENTRIES:,} entries. Split it up.")


def parse_json(text: str, source: str) -> Any:
    """Strict JSON."""
    try:
        document = json.loads(text, object_pairs_hook=make_object)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        why = "it ends too soon" if cut_short else error.msg.removesuffix(" at").lower()
        raise LtbiasError(
            f"{source}, line {error.lineno}, column {error.colno}: this is not valid JSON ({why})."
        ) from error
    except RecursionError as error:
        raise too_deep(source) from error
    except ValueError as error:
        raise LtbiasError(f"{source} holds a number that is too long to read.") from error
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        containers = [node for node in level if isinstance(node, (dict, list))]
        if not containers:
            return document
        level = [v for n in containers for v in (n.values() if isinstance(n, dict) else n)]
    raise too_deep(source)


def parse_near_json(text: str, source: str, start: int = 0) -> tuple[Any, int]:
    """The bracketed value at `start`, or a list of several in a row, and where they end."""
    mended, end = _mend(text, source, start)
    try:
        values = json.loads(mended, object_pairs_hook=make_object)
    except ValueError:
        import json5  # noqa: PLC0415 (heavy)

        if len(mended) > MAX_JSON5:
            raise LtbiasError(
                f"{source} is not strict JSON, and past {MAX_JSON5:,} characters it has to be."
            ) from None
        try:
            values = json5.loads(mended, object_pairs_hook=make_object)
        except ValueError as error:
            lines = int(found[1]) - 1 if (found := re.search(r">:(\d+)", str(error))) else 0
            why = "something here is not a number, a text in quotes, or a name with its value"
            raise _not_json(source, text.count("\n", 0, start) + lines, why) from error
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
            raise _not_json(source, text.count("\n", 0, at if ended else token.end()), why)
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
        if len(parts) > _MAX_VALUES:
            raise too_many(source)
    return "".join(parts) + "]", at


def _as_json5(kind: str, written: str) -> str:
    if kind == "string":  # a regular expression's \s must outlive the parser
        return re.sub(r"""(\\[\\"'/nrtu])|\\""", lambda found: found[1] or "\\\\", written)
    if kind == "colon":
        return ":"
    if kind == "bare" and "," not in written:
        return _PYTHON.get(written, re.sub("[−–]", "-", written))
    return json.dumps(written.strip() if kind == "key" else written)


def _not_json(source: str, lines_before: int, why: str) -> LtbiasError:
    return LtbiasError(f"{source}, line {lines_before + 1}: this looks like JSON, but {why}.")


def unescape(text: str) -> str:
    """The inside of a string that was copied out of code. Unknown escapes stay as they are."""
    with suppress(ValueError):
        return str(json.loads('"' + _as_json5("string", text.replace("\\'", "'")) + '"'))
    return text


def parse_yaml(text: str, source: str) -> Any:
    """Scalars stay text, so "no" is never false. A loader would expand aliases without limit."""
    import yaml  # noqa: PLC0415 (heavy)

    stack: list[list[Any]] = [[]]
    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for count, event in enumerate(events):
            if count > _MAX_VALUES:
                raise too_many(source)
            if isinstance(event, yaml.ScalarEvent):
                absent = not event.style and event.value in ("", "~", "null")
                stack[-1].append(None if absent else event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > MAX_DEPTH:
                    raise too_deep(source)
                stack.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                pairs = zip(map(str, items[::2]), items[1::2], strict=True)
                is_map = isinstance(event, yaml.MappingEndEvent)
                stack[-1].append(make_object(pairs) if is_map else items)
            elif isinstance(event, yaml.AliasEvent):
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise LtbiasError(f"{source}, line {line}: YAML aliases aren't read.")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise LtbiasError(f"{source}, line {line}: not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, ValueError) as error:
        raise LtbiasError(f"{source} holds a character that YAML doesn't allow.") from error
    return stack[0][0] if len(stack[0]) == 1 else stack[0]
