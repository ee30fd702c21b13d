"""YAML with every scalar kept as text, so that the word "no" never turns into false."""

from __future__ import annotations

from typing import Any

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.draft import Draft
from ltbias_gui.formats.read.loose_json import make_object
from ltbias_gui.formats.read.text import MAX_DEPTH, too_deep
from ltbias_gui.profile import MAX_ENTRIES


def parse_yaml(draft: Draft, text: str) -> Any:
    """Built from events, because a loader would recurse and expand aliases without limit."""
    import yaml

    stack: list[list[Any]] = [[]]
    try:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for count, event in enumerate(yaml.parse(text, loader)):
            if count > 12 * MAX_ENTRIES:
                draft.expect(count)
            if isinstance(event, yaml.ScalarEvent):
                absent = not event.style and event.value in ("", "~", "null")
                stack[-1].append(None if absent else event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > MAX_DEPTH:
                    raise too_deep(draft.source)
                stack.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                if isinstance(event, yaml.MappingEndEvent):
                    pairs = zip(map(str, items[::2]), items[1::2], strict=True)
                    stack[-1].append(make_object(list(pairs)))
                else:
                    stack[-1].append(items)
            elif isinstance(event, yaml.AliasEvent):
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise draft.refusal(line, "YAML aliases aren't read. Put text with * in quotes.")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise draft.refusal(line, f"this is not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, ValueError) as error:
        raise LtbiasError(f"{draft.source} holds a character that YAML doesn't allow.") from error
    return stack[0][0] if len(stack[0]) == 1 else stack[0]
